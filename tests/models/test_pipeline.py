import json
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
from threadpoolctl import threadpool_limits

from mlc_core.data.dataset import Dataset, Documents, as_features, as_texts
from mlc_core.data.sample import sample_dataset
from mlc_core.errors import WorkbenchError
from mlc_core.models import dictionary_fits, estimate
from mlc_core.models.members import FITTERS
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset
from mlc_core.progress import Progress
from mlc_core.storable import flatten, rebuild

SMALL = {"dictionary": {"k": 80, "d": 100}}
METHODS = {
    "auto": preset(),
    "blend": preset("blend"),
    "dictionary": preset("dictionary").changed(SMALL),
}


@pytest.fixture(scope="module")
def dataset():
    sample, rows = sample_dataset(), np.arange(800)
    return Dataset.from_labels(
        "part", sample.documents.take(rows), sample.labels[rows], sample.label_names
    )


@pytest.fixture(scope="module", params=METHODS)
def run(request, dataset):
    return train(dataset, METHODS[request.param])


def test_the_stored_model_gives_the_runs_test_predictions(run):
    model = rebuild(*flatten(run.model()))
    model.check()
    test = run.dataset.documents.take(run.rows("test"))
    np.testing.assert_allclose(model.scores(test), run.scores("test"), atol=1e-6)
    np.testing.assert_array_equal(model.predict(test), run.predictions("test"))
    assert model.predict(test.take(np.arange(0))).shape == (0, len(run.label_names))
    assert run.figures("test")["micro_f1"] > 0.5


def test_each_validation_row_has_the_model_that_scored_it_and_never_saw_it(run):
    for position in 0, 1, 57:
        row = run.rows("validation")[position]
        assert row not in run.fitted_rows(run.fit_number(row))
        scores = run.model(row=row).scores(run.dataset.documents.take(np.array([row])))
        np.testing.assert_allclose(scores[0], run.scores("validation")[position], atol=1e-4)


def test_the_same_seed_gives_the_same_result_and_progress_only_rises(run):
    events = []
    again = train(run.dataset, run.settings, progress=Progress(events.append))
    np.testing.assert_array_equal(again.scores("test"), run.scores("test"))
    fractions = [event.fraction for event in events]
    assert fractions == sorted(fractions) and fractions[-1] == pytest.approx(1)
    assert any(event.point for event in events)


def test_the_number_of_blas_threads_changes_nothing(run):
    for threads in 1, 3:
        with threadpool_limits(threads):
            again = train(run.dataset, run.settings)
        np.testing.assert_array_equal(again.scores("test"), run.scores("test"))


def test_the_test_rows_choose_nothing(run):
    in_file = np.arange(800) >= 650
    dataset = replace(run.dataset, in_test_file=in_file)
    texts = dataset.documents.texts.to_pylist()
    scrambled = replace(
        dataset,
        documents=Documents(as_texts(texts[:650] + [f"other words {n}" for n in range(150)])),
        labels=dataset.labels[np.r_[:650, :150]],
    )
    one, other = train(dataset, run.settings), train(scrambled, run.settings)
    assert one.point == other.point
    np.testing.assert_array_equal(one.scores("validation"), other.scores("validation"))


def test_rare_labels_at_random_show_no_skill_on_validation_rows():
    """Fails if the stacker counts a validation row's own labels as going together."""
    random = np.random.default_rng(0)
    first, second = random.integers(0, 300, 900), random.integers(300, 312, 900)
    labels = np.eye(312, dtype=bool)[first] | np.eye(312, dtype=bool)[second]
    texts = as_texts(f"key{a} n{row}" for row, a in enumerate(first))
    run = train(
        Dataset.from_labels("noise", Documents(texts), labels, map(str, range(312))), preset()
    )
    guesses = run.scores("validation")[:, 300:].argmax(axis=1) + 300
    assert np.mean(guesses == second[run.rows("validation")]) < 0.14


def test_untagged_rows_are_neither_learned_nor_scored(dataset):
    run = train(replace(dataset, tagged=np.arange(800) < 500), METHODS["blend"])
    assert np.r_[run.split.learning, run.split.test].max() < 500


def awkward_sets():
    random = np.random.default_rng(0)
    labels = np.column_stack([np.ones(40), np.zeros(40), np.arange(40) == 7, np.arange(40) % 2])
    texts = ["" if row % 9 == 0 else f"{'odd' if row % 2 else 'even'} n{row}" for row in range(40)]
    numbers = np.column_stack(
        [np.full(40, 5.0), labels[:, 3] + random.normal(0, 0.1, 40), np.zeros(40)]
    )
    numbers[4, 1] = np.nan
    yield Documents(as_texts(texts)), labels
    yield Documents(features=as_features(numbers)), labels
    yield Documents(as_texts(texts), as_features(numbers)), labels
    yield Documents(features=as_features(numbers[:, 1:2])), labels
    yield Documents(as_texts("?" * row for row in range(40))), labels
    for rows in 2, 3, 6:
        yield Documents(as_texts(texts[1 : rows + 1])), labels[1 : rows + 1]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("documents", "labels"), list(awkward_sets()))
def test_awkward_data_trains(method, documents, labels):
    dataset = Dataset.from_labels("awkward", documents, labels, ("always", "never", "once", "odd"))
    run = train(dataset, preset(method))
    assert all(
        np.isfinite(list(run.figures(part).values())).all() for part in ("validation", "test")
    )
    predicted = run.model().predict(documents)
    assert not predicted[:, 1].any()
    assert predicted[:, 0].mean() > 0.85


@pytest.mark.parametrize("method", METHODS)
def test_wide_sparse_input_stays_sparse(method):
    import tracemalloc

    random = np.random.default_rng(0)
    X = sp.random_array((3000, 100_000), density=1e-4, rng=random)
    dataset = Dataset.from_labels(
        "wide", Documents(features=as_features(X)), random.random((3000, 2)) < 0.3, "ab"
    )
    tracemalloc.start()
    train(dataset, METHODS[method].changed({"split": {"folds": 1}}))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * 100_000 * 4 / 2


def test_no_labels_at_all_is_refused(dataset):
    with pytest.raises(WorkbenchError, match="No training row has a label"):
        train(replace(dataset, labels=sp.csr_array(dataset.labels.shape, dtype=bool)), preset())


def test_an_added_member_keeps_the_others_and_changes_no_result(dataset, monkeypatch):
    first = rebuild(*flatten(train(dataset, METHODS["blend"])))
    settings = METHODS["blend"].changed({"centroid": {}})
    fresh = train(dataset, settings)
    for kind in "logistic", "ridge", "neighbours":
        monkeypatch.delitem(FITTERS, kind)
    np.testing.assert_array_equal(
        train(dataset, settings, reuse=[first]).scores("test"), fresh.scores("test")
    )
    with pytest.raises(KeyError):
        train(dataset, settings.changed({"seed": 1}), reuse=[first])


def test_a_new_d_keeps_the_pca_and_a_new_penalty_the_dictionary(dataset):
    def features(run):
        return run.fits[0].members[0].member.features

    settings = METHODS["dictionary"].changed({"dictionary": {"penalty": 0.1}})
    first = train(dataset, settings)
    # A run that took everything over must still pass the stages on.
    first = train(dataset, settings, reuse=[first])
    other_d = train(dataset, settings.changed({"dictionary": {"d": 30}}), reuse=[first])
    assert features(other_d).pca is features(first).pca and len(features(other_d).layers[0]) == 30
    lower = settings.changed({"dictionary": {"penalty": 0.01}})
    other_penalty = train(dataset, lower, reuse=[first])
    assert features(other_penalty).layers[0] is features(first).layers[0]
    np.testing.assert_array_equal(
        other_penalty.scores("test"), train(dataset, lower).scores("test")
    )


def test_a_new_penalty_borrows_the_encodings_and_stores_no_second_copy(dataset, monkeypatch):
    def designs(run):
        return json.dumps(flatten(run)[0]).count('"class": "design"')

    settings, lower = (
        METHODS["dictionary"].changed({"dictionary": {"penalty": value}}) for value in (0.1, 0.01)
    )
    first, fresh = rebuild(*flatten(train(dataset, settings))), train(dataset, lower)
    monkeypatch.delattr("mlc_core.features.dictionary.encode")
    second = train(dataset, lower, reuse=[first])
    for part in "validation", "test":
        np.testing.assert_array_equal(second.scores(part), fresh.scores(part))
    assert (designs(first), designs(second)) == (3, 0)


@pytest.mark.parametrize("goal", ["micro_f1", "macro_f1", "example_f1", "recall_floor"])
def test_the_decision_serves_its_goal(dataset, goal):
    balanced = train(dataset, preset())
    figures = train(
        dataset, preset().changed({"decision": {"goal": goal}}), reuse=[balanced]
    ).figures("validation")
    if goal == "recall_floor":
        assert 0.9 <= figures["micro_recall"] < 0.93
    else:
        assert figures[goal] >= balanced.figures("validation")[goal] - 0.004


def test_auto_leaves_documents_without_labels_where_the_data_does(dataset):
    kept = sp.csr_array(dataset.labels.toarray()[:, :3])
    run = train(Dataset.from_labels("sparse", dataset.documents, kept, "abc"), preset())
    blank = ~run.truth("test").any(axis=1)
    assert blank.mean() > 0.4
    assert (~run.predictions("test")[blank].any(axis=1)).mean() > 0.85


def test_a_run_that_cannot_fit_is_refused_naming_the_setting(dataset, monkeypatch):
    monkeypatch.setattr(estimate, "usable_memory", lambda: 1e6)
    with pytest.raises(WorkbenchError, match=r"[MG]B.*lower [kd] or"):
        train(dataset, preset("dictionary"))


def test_a_model_whose_parts_do_not_fit_is_refused(run):
    with pytest.raises(WorkbenchError, match="damaged"):
        replace(run.model(), label_names=run.label_names[1:]).check()


@pytest.mark.parametrize("folds", [1, 2])
def test_the_baseline_alongside_shares_the_view_and_changes_no_result(dataset, monkeypatch, folds):
    settings = METHODS["dictionary"].changed({"split": {"folds": folds}})
    events = []
    together = train(dataset, settings, progress=Progress(events.append))
    stages = {event.stage for event in events}
    assert "PCA" in stages and not any("baseline" in stage for stage in stages)
    assert any("baseline" in event.point.chart for event in events if event.point)
    monkeypatch.setattr(dictionary_fits, "_MOST_BYTES_ALONGSIDE", 0)
    in_turn = train(dataset, settings)
    for fit in together.fits:
        method, baseline = fit.members
        assert method.view is baseline.view
    np.testing.assert_equal(together.fit_scores, in_turn.fit_scores)
