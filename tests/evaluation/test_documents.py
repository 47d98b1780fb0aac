import csv
import io
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from mlc_core.data.dataset import Dataset, Documents, as_features, as_texts
from mlc_core.data.sample import sample_dataset
from mlc_core.evaluation import documents, text_search
from mlc_core.evaluation.nearest import NeighbourIndex
from mlc_core.evaluation.scored import cuts, score_row, score_text
from mlc_core.evaluation.selection import Filter, select
from mlc_core.models.decision import RULES, Decision
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset


@pytest.fixture(scope="module")
def run():
    """Two folds, so that every part has rows; the last 20 rows are untagged."""
    dataset = sample_dataset(300)
    texts = as_texts(['=HYPERLINK("x") 50% (a+b)', *dataset.documents.texts.to_pylist()[1:]])
    tagged = np.arange(300) < 280
    labels = dataset.labels.toarray() & tagged[:, None]
    dataset = Dataset.from_labels("d", Documents(texts), labels, dataset.label_names)
    members = [{"kind": "logistic", "C": [6]}, {"kind": "neighbours", "k": [5]}]
    settings = preset().changed({"members": members, "split": {"folds": 2}})
    return train(replace(dataset, tagged=tagged), settings)


def read(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


@pytest.mark.parametrize("part", ["validation", "test"])
def test_filters_agree_with_a_row_by_row_reading(run, part):
    point = run.point.changed(rule="threshold", p=0.2)
    truth, predicted = run.truth(part), run.predictions(part, point)
    scores, common = run.scores(part, point), np.argsort(-truth.sum(axis=0))[:2].tolist()
    options = [None, common[0]], [None, "any", "missed", "extra", "none"], [None, common[1]]
    for label, error, given, (low, high) in product(*options, [(0, 1), (0.1, 0.8)]):
        expected = []
        for at, row in enumerate(run.rows(part)):
            true, found = set(np.flatnonzero(truth[at])), set(np.flatnonzero(predicted[at]))
            scope = true | found if label is None else {label}
            missed, extra = (true - found) & scope, (found - true) & scope
            kinds = {"any": missed | extra, "missed": missed, "extra": extra, None: True}
            confidence = scores[at].max() if label is None else scores[at, label]
            if (
                kinds.get(error, not missed | extra)
                and (label is None or label in true | found)
                and (given is None or given in found - true)
                and low <= confidence <= high
            ):
                expected.append(row)
        wanted = Filter(part, "", label, error, given, (low, high))
        assert select(run, point, wanted).tolist() == expected, wanted


def test_orders(run):
    truth, scores = run.truth("validation"), run.scores("validation")
    wrong = (np.abs(truth - scores) * (truth != run.predictions("validation"))).sum(axis=1)
    top = scores.max(axis=1)
    for order, rising in {"worst": -wrong, "confident": -top, "unsure": top}.items():
        places = np.searchsorted(
            run.rows("validation"), select(run, run.point, Filter(order=order))
        )
        assert len(places) == len(truth)
        assert (np.diff(rising[places]) > -1e-5).all()


def test_search_wants_every_word_in_any_case_and_takes_signs_literally(run):
    texts = [text.lower() for text in run.dataset.documents.texts.to_pylist()]

    def found(search):
        return select(run, run.point, Filter("all", search)).tolist()

    both = [row for row, text in enumerate(texts) if "my" in text and "order" in text]
    phrase = [row for row, text in enumerate(texts) if "my order" in text]
    assert 0 < len(phrase) < len(both)
    assert (found("ORDER  my"), found('"My order"'), found("“my order")) == (both, phrase, phrase)
    assert (found("(a+b)"), found(".*"), len(found(' "" '))) == ([0], [], 300)


def test_without_a_text_the_names_of_non_zero_features_are_searched():
    bag = Documents(None, as_features([[1, 0], [2, 1], [0, 0]]), ("Apple", "pear"))
    dataset, rows = Dataset.from_labels("d", bag, np.ones((3, 1)), ["a"]), np.arange(3)
    found = [text_search.matches(dataset, rows, s).tolist() for s in ("apple", "app pear", "fig")]
    assert found == [[True, True, False], [False, True, False], [False, False, False]]
    assert documents.previews(dataset, rows) == ["Apple = 1", "Apple = 2, pear = 1", ""]


def test_an_excerpt_shows_the_searched_word():
    texts = as_texts(["filler " * 99 + "Needle\nend"])
    dataset = Dataset.from_labels("d", Documents(texts), [[1]], ["a"])
    (line,) = documents.previews(dataset, np.array([0]), 60, ["needle"])
    assert line.startswith("…") and line.endswith("Needle end")


def test_the_download_has_every_row_with_the_runs_predictions(run):
    lines = read(documents.selection_file(run, run.point, np.arange(300)))
    names = np.array(run.label_names)
    assert lines[0]["text"].startswith("'=HYPERLINK")
    for part in "validation", "test":
        for row, true, found in zip(
            run.rows(part), run.truth(part), run.predictions(part), strict=True
        ):
            assert lines[row]["part"] == part
            assert lines[row]["predicted_labels"] == ";".join(names[found])
            assert lines[row]["missed_labels"] == ";".join(names[true & ~found])
            assert lines[row]["extra_labels"] == ";".join(names[found & ~true])
    untagged = run.model().predict(run.dataset.documents.take(np.arange(280, 300)))
    assert untagged.any()
    assert [line["predicted_labels"] for line in lines[280:]] == [
        ";".join(names[p]) for p in untagged
    ]
    assert {(line["part"], line["extra_labels"]) for line in lines[280:]} == {("untagged", "")}


def test_a_download_too_large_to_score_keeps_its_rows(run, monkeypatch):
    monkeypatch.setattr(documents, "MAX_SCORED_ON_DEMAND", 5)
    lines = read(documents.selection_file(run, run.point, np.arange(300)))
    assert len(lines) == 300 and "predicted_labels" not in lines[0]


def test_a_row_is_explained_by_the_fit_that_scored_it(run):
    for part, place in [("test", 0), *(("validation", at) for at in range(8))]:
        scored = score_row(run, run.point, int(run.rows(part)[place]))
        unedited = scored.with_text(scored.document.texts[0].as_py())
        assert unedited.scores == pytest.approx(run.scores(part)[place], abs=1e-4)
        for name, scores in run.member_scores(part).items():
            assert scored.members[name] == pytest.approx(scores[place], abs=1e-5)


def test_a_typed_text_gets_the_final_models_scores_and_no_errors(run):
    scored = score_text(run, run.point, "I want a refund")
    assert scored.scores == pytest.approx(run.model().scores(scored.document)[0])
    assert set(scored.outcomes) <= {"", "predicted"}


@pytest.mark.parametrize("rule", RULES)
def test_a_label_is_given_just_above_its_cut_and_not_just_below(rule):
    decision = Decision.plain(rule, 2 if rule == "top_k" else 0.4, 6)
    for scores in np.random.default_rng(0).random((10, 6), np.float32):
        for label, cut in enumerate(cuts(decision, scores, np.arange(6))):
            around = np.tile(scores, (2, 1))
            around[:, label] = cut - 1e-4, cut + 1e-4
            assert decision.apply(around)[:, label].tolist() == [False, True]


def test_a_cut_follows_a_labels_own_threshold_and_is_absent_for_an_unlearnable_one():
    decision = replace(Decision.plain("2", 0.5, 4), learnable=np.array([True, True, True, False]))
    decision.own[2] = 0.9
    found = cuts(decision, np.array([0.8, 0.1, 0.3, 0.7], np.float32), np.arange(1, 4))
    assert found == pytest.approx([0.4, 0.9, np.nan], abs=1e-4, nan_ok=True)


@pytest.mark.parametrize("kind", ["neighbours", "ridge"])
def test_neighbours_are_other_rows_that_the_scoring_fit_learned_from(run, kind):
    run = train(run.dataset, run.settings.changed({"members": [{"kind": kind}]}))
    for row in int(run.split.folds[1][-1]), int(run.split.training[5]):
        document = run.dataset.documents.take(np.array([row]))
        rows, cosines = NeighbourIndex.for_row(run, row).nearest(document, 5, row)
        assert len(rows) == 5 and row not in rows
        assert np.isin(rows, run.fitted_rows(run.fit_number(row))).all()
        assert (np.diff(cosines) <= 0).all()
    rows, cosines = NeighbourIndex.for_row(run, None).nearest(document, 1)
    assert (rows[0], cosines[0]) == (row, pytest.approx(1, abs=1e-5))
