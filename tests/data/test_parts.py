"""One file that holds both the training and the test rows."""

import io
import json
import zipfile

import pandas as pd
import pytest

from mlc_core.data.read import read_like
from mlc_core.errors import WorkbenchError
from tests.data.files import CLEAN, read, upload


def frame(part, rows):
    texts = [f"A message of the {part} part, number {row}" for row in range(rows)]
    return pd.DataFrame({"text": texts, "labels": ["a", "a;b"] * (rows // 2)})


def workbook(**sizes):
    with pd.ExcelWriter(stream := io.BytesIO(), engine="xlsxwriter") as book:
        for name, rows in sizes.items():
            frame(name, rows).to_excel(book, sheet_name=name, index=False)
    return stream.getvalue()


def archive(**sizes):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as packed:
        for name, rows in sizes.items():
            packed.writestr(f"{name}.csv", frame(name, rows).to_csv(index=False))
    return stream.getvalue()


def lists(**sizes):
    return json.dumps({name: frame(name, rows).to_dict("records") for name, rows in sizes.items()})


def sizes_of(dataset):
    return (~dataset.in_test_file).sum(), dataset.in_test_file.sum()


@pytest.mark.parametrize(
    "pack, sizes, options",
    [
        (workbook, {"train": 30, "test": 10}, {"sheet": "train"}),
        (workbook, {"train": 30, "holdout": 10}, {}),
        (workbook, {"first": 30, "second": 10}, {"sheet": "first"}),
        (lists, {"test": 10, "train": 30, "dev": 40}, {}),
        (lists, {"old": 30, "new": 10}, {"sheet": "old"}),
        (archive, {"train_latest": 30, "holdout": 10}, {}),
        (archive, {"train_latest": 30, "dev": 4, "testing": 10}, {}),
        (archive, {"train": 30, "dev": 10}, {"archive_member": "train.csv"}),
    ],
)
def test_the_test_part_is_not_the_training_part(pack, sizes, options):
    content = pack(**sizes)
    assert sizes_of(read(content, "both", test=content, **options)) == (30, 10)


def test_a_chosen_sheet_carries_over_unless_one_is_named_for_the_test():
    training = read(workbook(main=10, old=30), "a.xlsx", sheet="main")
    for sizes, rows in ({"latest": 30, "main": 4}, 4), ({"main": 30, "test": 6}, 6):
        later = upload(workbook(**sizes), "b.xlsx")
        assert len(read_like(later, training.reading, training.label_names)) == rows


def test_a_test_archive_that_leaves_a_choice_is_to_be_unpacked():
    with pytest.raises(WorkbenchError, match="unpack it"):
        read(CLEAN, test=archive(one=4, other=4))


def test_test_rows_that_training_has_are_noted():
    dataset = read(CLEAN, test=CLEAN.replace("kettle", "pot"))
    assert "5 of the 6 test rows" in dataset.notes[-1]


def test_batches_of_like_records_are_joined_and_other_lists_left_out():
    value = json.loads(lists(may=10, june=20)) | {"label_set": [{"name": "a"}, {"name": "b"}]}
    dataset = read(json.dumps(value), "f.json")
    assert len(dataset) == 30
    assert dataset.notes[0] == "Joined the lists “may” and “june” of f.json, and not “label_set”."
