"""Test and prediction files line up with the training file."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest

from mlc_core.data import chunks
from mlc_core.data.export import write_table
from mlc_core.data.read import read_chunks, read_dataset, read_frame, read_like
from mlc_core.data.reading import Reading
from mlc_core.errors import WorkbenchError
from tests.data.files import (
    CLEAN,
    TAGS,
    TEXTS,
    assert_features,
    read,
    table,
    tags_of,
    texts_of,
    upload,
)

NUMERIC = "id,size,colour,labels\n1,1.5,red,a\n2,2.5,blue,b\n3,4,red,a;b\n"


def like(training, content, name="new.csv", **options):
    reading = Reading.model_validate_json(training.reading.model_dump_json())
    return read_like(upload(content, name), reading, training.label_names, **options)


UNLABELLED = {
    "lines.txt": "\n".join(TEXTS),
    "headed.txt": "\n".join(["text", *TEXTS]),
    "one.csv": "\n".join(["Text", *TEXTS]),
    "bare.csv": table(None, lambda n, t, g: f'"{t}"'),
    "unquoted.csv": "\n".join(TEXTS),
    "renamed.csv": table("ref,Message,team", lambda n, t, g: f'{n},"{t}",t{n % 2}'),
    "sheet.xlsx": write_table({"note": ["x"] * 6, "TEXT": TEXTS}, "xlsx"),
    "list.json": json.dumps(TEXTS),
    "blank.csv": table("id,text,labels", lambda n, t, g: f'{n},"{t}",'),
}


@pytest.mark.parametrize("name", UNLABELLED)
def test_prediction_files_need_no_labels(name):
    dataset = like(read(CLEAN), UNLABELLED[name], name)
    assert texts_of(dataset) == TEXTS
    assert dataset.label_names == ("billing", "damage", "late")
    assert not dataset.tagged.any()
    with pytest.raises(WorkbenchError, match=r"no labels|is tagged"):
        like(read(CLEAN), UNLABELLED[name], name, need_labels=True)


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    "texts",
    [
        ["Late"],
        ["Hi, it is late"],
        ["Hi, it is late", "Oh, it broke"],
        ["my text", "help me now please"],
        ["meet at 10:30", "by 11:00"],
    ],
)
def test_a_few_short_lines_are_all_documents(texts, name):
    assert texts_of(like(read(CLEAN), "\n".join(texts), name)) == texts


def test_an_empty_text_keeps_its_row():
    assert texts_of(like(read(CLEAN), "one two\n\nthree four\n", "a.txt")) == [
        "one two",
        "",
        "three four",
    ]
    assert texts_of(like(read(CLEAN), 'text\none two\n""\nthree four\n')) == [
        "one two",
        "",
        "three four",
    ]


@pytest.mark.parametrize(
    "content",
    [
        table("LABELS;Text", lambda n, t, g: f"{','.join(g).upper()};{t}"),
        table(
            "text,late,damage,billing",
            lambda n, t, g: (
                f'"{t}",' + ",".join("x" * (x in g) for x in ("late", "damage", "billing"))
            ),
        ),
        table(None, lambda n, t, g: " ".join([*(f"__label__{x}" for x in g), t])),
        CLEAN.partition("\n")[2],
    ],
)
def test_labels_line_up_by_name_in_any_layout(content):
    dataset = like(read(CLEAN), content, need_labels=True)
    assert (texts_of(dataset), tags_of(dataset)) == (TEXTS, TAGS)


def test_a_test_file_follows_with_its_new_labels_last():
    dataset = read(NUMERIC, test="labels;colour;size\nzebra|A;green;0,5\nb;BLUE;7\n")
    assert dataset.label_names == ("a", "b", "zebra")
    assert dataset.in_test_file.tolist() == [False] * 3 + [True] * 2
    assert_features(dataset, [[1.5, 0, 1], [2.5, 1, 0], [4, 0, 1], [0.5, 0, 0], [7, 1, 0]])
    assert tags_of(dataset)[3:] == [["a", "zebra"], ["b"]]
    assert any("“green”" in note for note in dataset.notes)


def test_a_missing_feature_column_is_refused():
    with pytest.raises(WorkbenchError, match=r"new.csv lacks the column “size”"):
        like(read(NUMERIC), "id,colour\n1,red\n")


@pytest.mark.parametrize(
    "training, test, expected",
    [
        ("1 1:1 3:2\n", "1 2:5\n", [0, 5, 0]),
        ("1 1:1 3:2\n", "1 0:4 1:5 9:1\n", [5, 0, 0]),
        ("1 0:1 2:2\n", "1 1:5\n", [0, 5, 0]),
        ("1 1:1 3:2\n", "2:5\n", [0, 5, 0]),
    ],
)
def test_libsvm_features_keep_their_numbers(training, test, expected):
    assert_features(read(training, "a.txt", test=test), [[1, 0, 2], expected])


def test_the_reading_of_numbered_features_is_small():
    assert len(read("1 1:1 300000:2\n", "a.txt").reading.model_dump_json()) < 1000


def test_arff_attributes_line_up_by_name():
    def arff(order, row):
        kinds = {"on": "{0,1}", "x": "real", "c": "{p,q,r}"}
        return (
            "@relation r\n"
            + "".join(f"@attribute {n} {kinds[n]}\n" for n in order)
            + f"@data\n{row}\n"
        )

    dataset = read(
        arff(["on", "x", "c"], "1,2,q"),
        "a.arff",
        label_count=1,
        test=arff(["c", "x", "on"], "r,3,?"),
    )
    assert_features(dataset, [[2, 0, 1, 0], [3, 0, 0, 1]])
    assert dataset.tagged.tolist() == [True, False]
    assert_features(like(dataset, "c,x\np,9\n"), [[9, 1, 0, 0]])


def test_unlabelled_documents_are_appended_as_untagged():
    dataset = read_dataset(
        upload(CLEAN), unlabelled=upload("one more text\nand another", "more.txt")
    )
    assert (
        texts_of(dataset)[6:]
        == dataset.columns["text"][6:].to_pylist()
        == ["one more text", "and another"]
    )
    assert dataset.tagged.tolist() == [True] * 6 + [False] * 2
    assert not dataset.in_test_file.any()


def test_a_data_frame_is_guessed_once_and_then_lined_up():
    frame = pd.DataFrame(
        {
            "size": [1.5, np.nan, 3],
            "colour": pd.Categorical(["red", "blue", "red"]),
            "new": [True, False, True],
        }
    )
    documents, reading = read_frame(frame)
    assert documents.feature_names == ("size", "new", "colour=blue", "colour=red")
    np.testing.assert_array_equal(
        documents.features.toarray(), [[1.5, 1, 0, 1], [np.nan, 0, 1, 0], [3, 1, 0, 1]]
    )
    later, _ = read_frame(frame.iloc[[2], ::-1], reading)
    assert later.features.toarray().tolist() == [[3, 1, 0, 1]]


STORIES = [f'story {n}, "quoted"\nover two lines' for n in range(300)]
LARGE = {
    "a.csv": (CLEAN, "A title\n\n" + pd.DataFrame({"text": STORIES}).to_csv()),
    "a.csv.gz": (
        CLEAN,
        gzip.compress(
            pd.DataFrame({"id": 1, "text": STORIES}).to_csv(index=False).encode("utf-16")
        ),
    ),
    "a.txt": (CLEAN, "".join(f"line number {n}\n" + "\n" * (n % 7 == 0) for n in range(300))),
    "a.jsonl": (
        CLEAN,
        "\n".join(
            json.dumps({"text": t, **({"late key": "v"} if n > 250 else {})})
            for n, t in enumerate(STORIES)
        ),
    ),
    "a.svm": ("1 0:1 5:2\n", "300 6 2\n" + "".join(f"1 {n % 6}:{n + 1}\n" for n in range(300))),
    "a.arff": (
        NUMERIC,
        "@relation r\n@attribute size real\n@attribute colour {red,blue}\n@data\n"
        + "".join(f"{n},red\n" for n in range(300)),
    ),
}


@pytest.mark.parametrize("name", LARGE)
def test_chunks_add_up_to_the_whole_file(name, monkeypatch):
    monkeypatch.setattr(chunks, "PART_BYTES", 500)
    training, content = read(LARGE[name][0]), LARGE[name][1]
    whole = like(training, content, name)
    parts = list(read_chunks(upload(content, name), training.reading, training.label_names, 40))
    assert len(parts) > 5 and max(map(len, parts)) <= 40
    for column, cells in whole.columns.items():
        assert [
            cell for part in parts for cell in part.columns[column].to_pylist()
        ] == cells.to_pylist()
    if whole.documents.features is not None:
        assert_features(whole, np.vstack([part.documents.features.toarray() for part in parts]))


def test_a_late_chunk_names_the_line_in_the_file(monkeypatch):
    monkeypatch.setattr(chunks, "PART_BYTES", 200)
    training, content = read(NUMERIC), "size,colour\n" + "1.5,red\n" * 200 + "big,red\n"
    with pytest.raises(WorkbenchError, match="line 202,"):
        list(read_chunks(upload(content), training.reading, training.label_names))


@pytest.mark.parametrize(
    "content, expected",
    [
        ("x,y\n1.250,2.125\n", [1.25, 2.125]),
        ('[{"x": 1.250, "y": 2.125}]', [1.25, 2.125]),
        ("x;y\n1.250;2.125\n", [1250, 2125]),
        ('x,y\n"1,250","2,125"\n', [1.25, 2.125]),
    ],
)
def test_a_decimal_comma_carries_over_only_where_it_can(content, expected):
    training = read("x;y;labels\n1,25;2,5;a\n3,5;4,75;b\n5,5;1,5;a|b\n")
    assert_features(like(training, content), [expected])
