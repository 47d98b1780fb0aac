from dataclasses import replace

import numpy as np
import pytest

from mlc_core.data.copies import copy_numbers
from mlc_core.data.dataset import Dataset, Documents, as_features, as_texts
from mlc_core.data.splits import SplitSettings, split_rows
from mlc_core.errors import WorkbenchError


def data(rows=100, distinct=None, labels=None, **fields):
    texts = as_texts(f"text {n % (distinct or rows)}" for n in range(rows))
    labels = np.ones((rows, 1)) if labels is None else labels
    names = [str(n) for n in range(labels.shape[1])]
    return replace(Dataset.from_labels("a", Documents(texts), labels, names), **fields)


def parts(split):
    return split.training, split.validation, split.test


def test_the_default_split_is_a_seeded_partition():
    split = split_rows(data(), SplitSettings())
    assert list(map(len, parts(split))) == [64, 16, 20]
    assert sorted(np.concatenate(parts(split))) == list(range(100))
    assert (split.test == split_rows(data(), SplitSettings()).test).all()
    assert (split.test != split_rows(data(), SplitSettings(), seed=1).test).any()


def test_the_test_files_documents_do_not_change_the_shuffle():
    in_test_file = np.arange(100) >= 80
    unlike, alike = (data(distinct=n, in_test_file=in_test_file) for n in (100, 85))
    validation = split_rows(unlike, SplitSettings()).validation
    assert (split_rows(alike, SplitSettings()).validation == validation).all()


@pytest.mark.parametrize("dataset", [data(distinct=25), data(groups=np.arange(100) % 25)])
@pytest.mark.parametrize("keep_order", [False, True])
def test_copies_and_groups_stay_in_one_part(dataset, keep_order):
    split = split_rows(dataset, SplitSettings(keep_order=keep_order))
    assert sum(len(set(rows % 25)) for rows in parts(split)) == 25


@pytest.mark.parametrize("seed", range(5))
def test_a_labels_only_example_trains(seed):
    split = split_rows(data(labels=np.eye(100)[:, :30]), SplitSettings(), seed)
    assert set(range(30)) <= set(split.training)


def test_the_latest_rows_are_held_out():
    assert split_rows(data(), SplitSettings(keep_order=True)).test.tolist() == list(range(80, 100))
    split = split_rows(data(dates=-np.arange(100.0)), SplitSettings(folds=5))
    assert (split.test.tolist(), split.validation.tolist()) == (
        list(range(20)),
        list(range(20, 36)),
    )


def test_untagged_rows_are_in_no_part_and_a_test_file_is_the_test_part():
    rows = np.arange(100)
    split = split_rows(data(tagged=rows % 10 > 0, in_test_file=rows >= 90), SplitSettings())
    assert split.test.tolist() == list(range(91, 100))
    assert (split.learning % 10 > 0).all() and len(split.learning) == 81


def test_folds_take_turns():
    split = split_rows(data(), SplitSettings(folds=5))
    assert list(map(len, split.folds)) == [16] * 5
    assert (split.validation == split.learning).all()


@pytest.mark.parametrize("rows", range(2, 8))
@pytest.mark.parametrize("folds", [1, 5])
def test_every_fit_of_a_tiny_set_has_rows(rows, folds):
    split = split_rows(data(rows), SplitSettings(folds=folds))
    assert split.folds and all(len(split.rows_fitted_for(at)) for at in range(len(split.folds)))


@pytest.mark.parametrize("dataset", [data(1), data(distinct=1)])
def test_nothing_to_hold_out(dataset):
    with pytest.raises(WorkbenchError):
        split_rows(dataset, SplitSettings())


def test_copies_of_numeric_rows():
    numbers = copy_numbers(Documents(None, as_features([[1, 2], [2, 1], [0, 0], [1, 2], [0, 0]])))
    assert len(set(numbers)) == 3 and numbers[0] == numbers[3] and numbers[2] == numbers[4]


@pytest.mark.parametrize("repeats", [200, 400, 900])
@pytest.mark.parametrize("choices", [{}, {"folds": 2}, {"folds": 5}, {"keep_order": True}])
def test_a_much_repeated_document_stays_in_training(repeats, choices):
    others = 1000 - repeats
    texts = as_texts(f"text {min(row, others)}" for row in range(1000))
    for seed in range(8):
        dataset = data(1000, documents=Documents(texts))
        split = split_rows(dataset, SplitSettings(**choices), seed)
        assert set(range(others, 1000)) <= set(split.training)
        assert len(split.test) == 0.2 * others
        assert list(map(len, split.folds)) == [0.16 * others] * choices.get("folds", 1)


def test_a_group_that_would_swamp_a_part_stays_in_training():
    for seed in range(8):
        split = split_rows(data(groups=np.minimum(np.arange(100), 50)), SplitSettings(), seed)
        assert list(map(len, parts(split))) == [82, 8, 10]


def test_validation_units_are_numbered_as_they_appear():
    assert split_rows(data(), SplitSettings()).units is None
    assert (
        split_rows(data(groups=np.arange(100) % 50), SplitSettings()).units.tolist()
        == [*range(8)] * 2
    )
