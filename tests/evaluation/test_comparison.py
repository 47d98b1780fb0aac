from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

from mlc_core import metrics
from mlc_core.data.dataset import Dataset
from mlc_core.errors import WorkbenchError
from mlc_core.evaluation import moves
from mlc_core.evaluation.comparison import compare
from mlc_core.models.pipeline import train


def as_trained(first, second, part="validation"):
    return compare(first, first.point, second, second.point, part)


def test_a_run_does_not_differ_from_itself(blend_run):
    comparison = as_trained(blend_run, blend_run)
    for average in metrics.AVERAGES:
        gap = comparison.difference(average)
        assert (gap.value, gap.low, gap.high, gap.clear) == (0, 0, 0, False)
    assert not len(comparison.changed_documents()[0])


def test_the_interval_is_that_of_paired_rows(blend_run):
    worse = blend_run.point.changed(p=0.05)
    comparison = compare(blend_run, worse, blend_run, blend_run.point)
    truth = comparison.first.truth
    first, second = (
        f1_score(truth.T, side.given.T, average=None, zero_division=1)
        for side in (comparison.first, comparison.second)
    )
    gap, by_row = comparison.difference("example"), second - first
    assert gap.clear
    assert gap.value == pytest.approx(by_row.mean())
    assert gap.high - gap.value == pytest.approx(1.96 * by_row.std() / len(by_row) ** 0.5, rel=0.1)


def test_changes_add_up_to_the_figures(blend_run):
    alone = moves.mixed(blend_run.point, {"neighbours k=1": 1})
    comparison = compare(blend_run, alone, blend_run, blend_run.point)
    places, gains = comparison.changed_documents()
    first, second = comparison.first.figures, comparison.second.figures
    fewer = (first["hamming_error"] - second["hamming_error"]) * comparison.first.truth.size
    assert gains.sum() == round(fewer)
    change = comparison.label_changes()["change"].mean()
    assert change == pytest.approx(second["macro_f1"] - first["macro_f1"])
    for true, only_a, only_b, gain in zip(*comparison.label_lists(places), gains, strict=True):
        right_in_a, right_in_b = (
            sum(1 if x in true else -1 for x in only) for only in (only_a, only_b)
        )
        assert gain == right_in_b - right_in_a


def test_different_holdouts_are_compared_on_their_shared_rows(blend_run, dictionary_run):
    comparison = as_trained(blend_run, dictionary_run)
    shared = np.intersect1d(blend_run.rows("validation"), dictionary_run.rows("validation"))
    assert comparison.rows.tolist() == shared.tolist()
    assert len(shared) < len(blend_run.rows("validation"))
    for side in (comparison.first, comparison.second):
        assert (side.truth == blend_run.dataset.labels[shared].toarray()).all()


def test_holdouts_with_few_shared_rows_are_refused(blend_run):
    other = train(blend_run.dataset, blend_run.settings.changed({"seed": 1}))
    with pytest.raises(WorkbenchError, match="validation rows in common"):
        as_trained(blend_run, other)


def test_a_corrected_label_leaves_only_the_test_rows_comparable(blend_run):
    data, labels = blend_run.dataset, blend_run.dataset.labels.toarray()
    labels[blend_run.rows("validation")[0], 0] ^= True
    corrected = Dataset.from_labels("corrected", data.documents, labels, data.label_names)
    other = replace(blend_run, dataset=corrected)
    with pytest.raises(WorkbenchError, match="different documents or labels"):
        as_trained(blend_run, other)
    assert len(as_trained(blend_run, other, "test").rows) == len(blend_run.split.test)
