"""The cases and real sets beside the repository."""

import json
import re

import pytest

from mlc_core.data.read import Upload, read_dataset
from mlc_core.data.summary import inspect_summary, inspect_text
from mlc_core.errors import WorkbenchError
from tests.data.files import tags_of, texts_of


def test_every_case_reads_as_expected(shared):
    folder = shared / "inputs"
    for name, expected in json.loads((folder / "expected.json").read_text("utf-8")).items():
        labels = expected.get("labels_file") and folder / expected["labels_file"]
        if mentions := expected.get("refusal_mentions"):
            with pytest.raises(WorkbenchError, match=".*".join(map(re.escape, mentions))):
                read_dataset(folder / name, labels=labels)
            continue
        dataset = read_dataset(folder / name, labels=labels)
        keys = set(expected) - {"why", "labels_file"}
        assert {key: inspect_summary(dataset)[key] for key in keys} == {
            key: expected[key] for key in keys
        }, name
        assert inspect_text(dataset).startswith(f"{name}: {expected['rows']} rows")


@pytest.mark.parametrize(
    "training, rows, test_rows, labels, features",
    [
        ("banking/train.csv", 1658, 413, 48, None),
        ("goemotions/train.csv", 43410, 5427, 28, None),
        ("reuters/train.csv", 7770, 3019, 90, None),
        ("tmc2007/tmc2007-500-train.arff", 21519, 7077, 22, 500),
        ("bibtex/bibtex-train.arff", 4880, 2515, 159, 1836),
        ("delicious/delicious-train.arff", 12920, 3185, 983, 500),
        ("enron/enron-train.arff", 1123, 579, 53, 1001),
        ("emotions/emotions-train.arff", 391, 202, 6, 72),
        ("yeast/yeast-train.arff", 1500, 917, 14, 103),
        ("flags/flags-train.arff", 129, 65, 7, 43),
        ("cooking/cooking.train", 12404, 3000, 736, None),
        ("meka/Music.arff", 592, 0, 6, 71),
        ("meka/Imdb.arff.bz2", 120919, 0, 28, 1001),
    ],
)
def test_real_sets(shared, training, rows, test_rows, labels, features):
    test = shared / "data" / training.replace(".train", ".valid").replace("train", "test")
    summary = inspect_summary(
        read_dataset(shared / "data" / training, test=test if test_rows else None)
    )
    found = summary["rows"], summary["test_rows"], len(summary["label_counts"]), summary["features"]
    assert found == (rows + test_rows, test_rows, labels, features)
    assert summary["untagged_rows"] == 0


def test_goemotions_original_equals_its_conversion(shared):
    folder = shared / "data" / "goemotions"
    original = read_dataset(folder / "original/train.tsv", labels=folder / "original/labels.txt")
    converted = read_dataset(folder / "train.csv")
    assert (texts_of(original), tags_of(original)) == (texts_of(converted), tags_of(converted))


def test_question_marks_mean_not_tagged_yet(shared):
    assert not read_dataset(shared / "data/meka/Music_missing_classes.arff").tagged.any()


def test_the_siam_label_matrix(shared):
    texts = Upload("texts.txt", b"".join(b"%d~report\n" % n for n in range(7077)))
    dataset = read_dataset(texts, labels=shared / "data/siam2007/TestTruth.csv")
    assert dataset.label_names == tuple(str(n) for n in range(1, 23))
    assert tags_of(dataset)[:2] == [["19"], ["10", "19", "5"]]
