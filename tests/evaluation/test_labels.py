import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import average_precision_score, f1_score, precision_recall_fscore_support

from mlc_core.evaluation import labels, moves


@pytest.fixture
def one_label():
    random = np.random.default_rng(0)
    scores = random.random(500).astype(np.float32)
    return random.random(500) < scores, scores


def test_the_table_matches_scikit_learn(blend_run):
    point = blend_run.point.changed(p=0.3)
    table = labels.label_table(blend_run, point)
    truth, given = blend_run.truth("validation"), blend_run.predictions("validation", point)
    wanted = precision_recall_fscore_support(truth, given, average=None, zero_division=0)
    for name, values in zip(("precision", "recall", "f1", "support"), wanted, strict=True):
        assert table[name] == pytest.approx(values)
    assert (table["missed"] == (truth & ~given).sum(axis=0)).all()
    assert (table["extra"] == (given & ~truth).sum(axis=0)).all()


def test_average_precision_matches_scikit_learn_with_ties():
    random = np.random.default_rng(0)
    truth = random.random((80, 70)) < 0.3
    truth[:, 0], truth[:, 1] = False, True
    scores = (random.normal(size=truth.shape) + truth).round(1).astype(np.float32)
    found = labels.average_precisions(truth, scores)
    assert np.isnan(found[0])
    assert found[1:] == pytest.approx(
        average_precision_score(truth[:, 1:], scores[:, 1:], average=None)
    )


def test_a_threshold_from_the_curve_gives_the_figures_shown_there(blend_run):
    label = int(blend_run.truth("validation").sum(axis=0).argmax())
    name = blend_run.label_names[label]
    curve = labels.threshold_curve(*labels.label_scores(blend_run, blend_run.point, label))
    assert curve["micro_recall"][0] == 1
    for place, threshold in enumerate(curve["p"].tolist()):
        point = moves.with_threshold(blend_run.point, name, threshold)
        assert labels.label_table(blend_run, point)["f1"][label] == curve["micro_f1"][place]
    assert moves.with_threshold(point, name, None) == blend_run.point


def test_the_best_threshold_is_short_and_still_the_best(one_label):
    truth, scores = one_label
    threshold = labels.best_own_threshold(truth, scores)
    assert threshold == round(threshold, 6)
    best = max((2 * truth[scores >= s].sum() / ((scores >= s).sum() + truth.sum())) for s in scores)
    assert f1_score(truth, scores >= threshold) == pytest.approx(best)


def test_calibration_matches_scikit_learn(one_label):
    share, score = calibration_curve(*one_label, n_bins=10, strategy="uniform")
    bins = labels.calibration(*one_label)
    assert bins["share"] == pytest.approx(share)
    assert bins["score"] == pytest.approx(score)


def test_the_histogram_counts_scores_outside_0_to_1(one_label):
    truth, scores = one_label
    counts = labels.histogram(truth, 3 * scores - 1)
    assert (counts["with"].sum(), counts["without"].sum()) == (truth.sum(), (~truth).sum())
