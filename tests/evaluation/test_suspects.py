from dataclasses import replace

import numpy as np
import pytest

from mlc_core.data import splits
from mlc_core.data.dataset import Dataset, Documents, as_texts
from mlc_core.data.export import label_lists, training_columns
from mlc_core.data.read import read_dataset
from mlc_core.data.sources import Upload
from mlc_core.evaluation import corrections
from mlc_core.evaluation import suspects as module
from mlc_core.evaluation.suspects import Suspects, find_suspects
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset
from mlc_core.progress import Progress

NAMES = ["apple", "brick", "cloud", "drum"]
SETTINGS = preset("blend").changed({"members": [{"kind": "logistic", "C": [6]}]})


def spelled_out(rows=300):
    """A text names its labels, but for one flipped label in every 20th row."""
    truth = np.random.default_rng(0).random((rows, 4)) < 0.4
    texts = [" ".join([f"note{row}", *np.array(NAMES)[on]]) for row, on in enumerate(truth)]
    flipped = [(row, row // 20 % 4) for row in range(0, rows, 20)]
    for pair in flipped:
        truth[pair] ^= True
    return Dataset.from_labels("notes", Documents(as_texts(texts)), truth, NAMES), flipped


@pytest.fixture(scope="module")
def found():
    run = train(spelled_out()[0], SETTINGS)
    return run, find_suspects(run)


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(module, "MAX_ROWS_FOR_REPEATS", 0)


def test_wrong_labels_come_first_and_test_rows_never(found):
    run, suspects = found
    flipped = [pair for pair in spelled_out()[1] if pair[0] not in run.split.test]
    assert 0 < len(flipped) < 15
    assert sorted(zip(suspects.rows, suspects.labels, strict=True)) == flipped
    assert (suspects.given == run.dataset.labels[suspects.rows, suspects.labels]).all()
    assert (suspects.given == (suspects.scores < 0.5)).all()
    assert suspects.judged == suspects.eligible == 300 - len(run.split.test)


def test_no_judge_sees_a_test_row_an_untagged_row_or_the_row_that_it_judges(monkeypatch, quick):
    dataset = replace(spelled_out()[0], tagged=np.arange(300) >= 10, dates=np.arange(300))
    run, judges, events = train(dataset, SETTINGS.changed({"split": {"keep_order": True}})), [], []

    def recorded(*arguments, **options):
        judges.append(train(*arguments, **options))
        return judges[-1]

    monkeypatch.setattr(module, "train", recorded)
    suspects = find_suspects(run, Progress(events.append))
    (judge,) = judges
    assert judge.dataset.documents.texts.equals(dataset.documents.texts.take(run.split.learning))
    for number, fold in enumerate(judge.split.folds):
        assert not np.isin(fold, judge.fitted_rows(number)).any()
    assert suspects.judged == len(run.split.learning)
    assert events[-1].fraction == pytest.approx(1)


def test_past_the_limit_on_scored_rows_a_sample_is_judged_and_counted(found, monkeypatch):
    monkeypatch.setattr(splits, "SCORED_ROW_RANGE", (10, 100))
    suspects = find_suspects(found[0])
    # Three folds of a third of the limit each.
    assert (suspects.judged, suspects.eligible) == (3 * 33, 240)
    assert 0 < len(suspects) < len(found[1])
    assert np.isin(suspects.rows, found[1].rows).all()


def test_the_dictionary_method_can_judge(quick):
    settings = preset("dictionary").changed({"dictionary": {"k": 6, "d": 8}})
    dataset, flipped = spelled_out()
    suspects = find_suspects(train(dataset, settings))
    assert (suspects.rows[0], suspects.labels[0]) in flipped


@pytest.mark.parametrize("rows", [3, 12])
def test_a_handful_of_rows_can_be_judged(rows, quick):
    suspects = find_suspects(train(spelled_out(rows)[0], SETTINGS))
    assert 0 < suspects.judged <= suspects.eligible <= rows


def test_only_accepted_changes_reach_the_file_and_the_new_data_set(found):
    run, suspects = found
    before = run.dataset.labels.toarray()
    accepted = [int(suspects.given.argmax()), int(suspects.given.argmin())]
    verdicts = {
        corrections.verdict_key(suspects, at): at in accepted for at in [0, 1, 2, *accepted]
    }
    expected = before.copy()
    expected[suspects.rows[accepted], suspects.labels[accepted]] ^= True

    dataset = corrections.corrected_dataset(run, suspects, verdicts)
    assert (dataset.labels.toarray() == expected).all() and dataset.labels.nnz == expected.sum()
    assert (run.dataset.labels.toarray() == before).all()
    file = read_dataset(Upload("c.csv", corrections.corrected_file(run, suspects, verdicts)))
    assert label_lists(file.labels, file.label_names) == label_lists(dataset.labels, NAMES)


def test_corrections_that_would_move_the_split_keep_the_test_rows():
    # Rows that lose their one rare label are no longer kept in training.
    labels = np.c_[np.eye(20), np.ones(20)]
    texts = as_texts(f"note{row}" for row in range(20))
    dataset = Dataset.from_labels("d", Documents(texts), labels, [f"l{n}" for n in range(21)])
    run = train(dataset, SETTINGS)
    rows = run.split.learning[:8]
    suspects = Suspects(rows, rows, np.ones(8, bool), np.zeros(8), 16, 16)
    verdicts = {corrections.verdict_key(suspects, at): True for at in range(8)}
    corrected = corrections.corrected_dataset(run, suspects, verdicts)
    assert corrected.pinned_test.any() and not corrected.in_test_file.any()
    assert len(training_columns(corrected)["labels"]) == 20
    assert corrected.content_id != replace(corrected, pinned_test=None).content_id
    assert train(corrected, run.settings).split.test.tolist() == run.split.test.tolist()
