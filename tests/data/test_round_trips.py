"""Write seeded random data in each format, read it back and compare."""

import csv
import io
import json
import random
from dataclasses import replace

import arff
import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.datasets import dump_svmlight_file

from mlc_core.data.dataset import Dataset, Documents, as_texts, label_matrix
from mlc_core.data.export import training_columns, write_table
from mlc_core.data.formats.delimited import records
from tests.data.files import assert_features, read, tags_of, texts_of

pytestmark = pytest.mark.parametrize("seed", range(12))

PIECES = [
    "word",
    "é",
    "漢字",
    '"',
    '""',
    "'",
    ",",
    ";",
    "|",
    "\t",
    "\n",
    "\\",
    "=",
    "-",
    "%",
    "{",
    " ",
]


def random_texts(seed, rows=25, pieces=PIECES):
    chance = random.Random(seed)
    return [
        "".join(chance.choices(pieces, k=chance.randint(1, 12))).strip() + " and so on"
        for _ in range(rows)
    ]


def random_tags(seed, names=("a", "b c", "007", "NA"), rows=25):
    chance = random.Random(seed)
    return [
        sorted(chance.sample(names, chance.randint(n in (0, rows - 1), 3))) for n in range(rows)
    ]


def random_matrix(seed, width=9):
    chance = np.random.default_rng(seed)
    values = chance.normal(size=(25, width)) * 10.0 ** chance.integers(-8, 8, (25, width))
    values = (values * (chance.random((25, width)) < 0.4)).astype(np.float32)
    values[0] = 1
    return values, chance.random((25, 3)) < 0.4


def stripped(texts):
    return [text.strip() for text in texts]


def test_delimited(seed, monkeypatch):
    monkeypatch.setattr("mlc_core.data.formats.regular._PART_BYTES", 1)
    separator, texts, tags = ",;\t|"[seed % 4], random_texts(seed, 900), random_tags(seed, rows=900)
    rows = [["text", "labels"], *([t, ";".join(g)] for t, g in zip(texts, tags, strict=True))]
    quoting = [csv.QUOTE_MINIMAL, csv.QUOTE_ALL][seed // 4 % 2]
    csv.writer(out := io.StringIO(), delimiter=separator, quoting=quoting).writerows(rows)
    dataset = read(out.getvalue(), merge_rows=False)
    assert (texts_of(dataset), tags_of(dataset)) == (stripped(texts), tags)
    by_hand = [cells for _, cells in records(out.getvalue().replace("\r\n", "\n"), separator)]
    assert by_hand == rows


@pytest.mark.parametrize("write", [repr, json.dumps])
def test_lists_in_cells(seed, write):
    tags = random_tags(seed, ("it's", 'say "hi"', "a, b", "c;d", "é", "back\\slash", "[x]"))
    csv.writer(out := io.StringIO()).writerows(
        [["text", "tags"], *(["some words", write(g)] for g in tags)]
    )
    assert tags_of(read(out.getvalue(), merge_rows=False)) == tags


def test_json_lines(seed):
    texts, tags = random_texts(seed), random_tags(seed)
    lines = [json.dumps({"text": t, "labels": g}) for t, g in zip(texts, tags, strict=True)]
    dataset = read("\n".join(lines), "file.jsonl")
    assert (texts_of(dataset), tags_of(dataset)) == (stripped(texts), tags)


def test_fasttext(seed):
    texts = stripped(random_texts(seed, pieces=[piece for piece in PIECES if piece != "\n"]))
    tags = random_tags(seed, ("a", "b,c", "007", "NA"))
    marks = [" ".join(f"__label__{tag}" for tag in row) for row in tags]
    lines = [" ".join(pair[:: 1 - seed % 2 * 2]) for pair in zip(marks, texts, strict=True)]
    dataset = read("\n".join(lines), "file.txt")
    assert (texts_of(dataset), tags_of(dataset)) == (texts, tags)


def test_siam(seed):
    texts = stripped(random_texts(seed, pieces=["word", "~", ",", '"', " ", ";"]))
    labels = random_matrix(seed)[1]
    dataset = read(
        "".join(f"{n}~{text}\n" for n, text in enumerate(texts)),
        "file.txt",
        labels="\r".join(",".join(map(str, row)) for row in labels * 2 - 1),
    )
    assert texts_of(dataset) == texts
    assert (dataset.labels.toarray() == labels).all()


@pytest.mark.parametrize("width", [9, 600])
def test_jrs(seed, width):
    values = np.random.default_rng(seed).integers(-1000, 1000, (25, width)).clip(0)
    tags = [row or ["2"] for row in random_tags(seed, ("1", "2", "40", "83"))]
    content = "\n".join("\t".join(map(str, row)) for row in values)
    dataset = read(content, labels="\n".join(map(",".join, tags)))
    assert_features(dataset, values)
    assert tags_of(dataset) == tags


def test_libsvm(seed):
    values, labels = random_matrix(seed)
    dump_svmlight_file(
        values, labels, out := io.BytesIO(), zero_based=seed % 2 == 1, multilabel=True
    )
    dataset = read(b"25 9 3\n" * (seed % 4 == 1) + out.getvalue(), "file.txt")
    assert_features(dataset, values)
    assert (dataset.labels.toarray() == labels).all()


def test_arff(seed):
    values, labels = random_matrix(seed)
    values[3, 2] = np.nan
    colours = [["red", "dark, blue", "it's"][n % 3] for n in range(25)] if seed % 4 > 1 else None
    attributes = [(f"label {n}", ["0", "1"]) for n in range(3)] + [
        (f"f{n}", "REAL") for n in range(9)
    ]
    rows = [
        [*(str(int(on)) for on in tags), *(None if np.isnan(v) else float(v) for v in row)]
        for tags, row in zip(labels, values, strict=True)
    ]
    if colours:
        attributes += [("colour", colours[:3]), ("story", "STRING")]
        rows = [[*row, *more] for row, *more in zip(rows, colours, random_texts(seed), strict=True)]
        values = np.c_[values, np.eye(3)[np.arange(25) % 3]]
    if seed % 2:
        rows = [{at: v for at, v in enumerate(row) if v not in ("0", 0, "red")} for row in rows]
    dataset = read(
        arff.dumps({"relation": "x: -C 3", "attributes": attributes, "data": rows}), "a.arff"
    )
    assert_features(dataset, values)
    assert (dataset.labels.toarray() == labels).all()
    if colours:
        assert texts_of(dataset) == stripped(random_texts(seed))


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_an_exported_training_file(seed, kind):
    names = ("-x", "=sum", "007", "NA", ["a b", "Food, drink"][seed % 2])
    texts, tags = (
        stripped(random_texts(seed, pieces=[*PIECES, "@", "+", "'="])),
        random_tags(seed, names),
    )
    dataset = Dataset.from_labels("a", Documents(as_texts(texts)), label_matrix(tags, names), names)
    dataset = replace(
        dataset, tagged=np.array([bool(row) or n % 2 == 0 for n, row in enumerate(tags)])
    )
    back = read(
        write_table(training_columns(dataset, sp.csr_array(dataset.labels)), kind), f"a.{kind}"
    )
    assert (texts_of(back), tags_of(back)) == (texts, tags)
    assert (back.tagged == dataset.tagged).all()
