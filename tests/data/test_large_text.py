"""A file that is read a part at a time reads as it would whole."""

import csv
import io
import random
import unicodedata

import pytest

from mlc_core.data.formats.delimited import records
from mlc_core.data.formats.regular import read_regular
from mlc_core.data.sources import open_source
from mlc_core.data.text import Text
from mlc_core.errors import WorkbenchError
from tests.data.files import read, texts_of, upload


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr("mlc_core.data.text._LARGE_BYTES", 100)
    monkeypatch.setattr("mlc_core.data.text._TOP_BYTES", 1000)
    monkeypatch.setattr("mlc_core.data.formats.regular._PART_BYTES", 1)


def quickly(content, width):
    return read_regular(Text(open_source(upload(content)), "utf-8"), 0, 1, ",", width)


@pytest.mark.parametrize("seed", range(16))
def test_the_quick_way_agrees_with_the_slow_one(seed):
    chance, width = random.Random(seed), seed % 4 + 1
    pieces = ["word", "é", '"', ",", "\n", " ", "7"]
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n", quoting=seed // 4 % 2)
    for _ in range(4000):
        cells = ["".join(chance.choices(pieces, k=chance.randint(0, 6))) for _ in range(width)]
        writer.writerow([] if chance.random() < 0.05 else cells)
    content = out.getvalue() + ",".join(["end"] * width) + "\n" * (seed // 8)
    rows = quickly(content, width)
    lines, expected = zip(*records(content, ","), strict=True)
    padded = [tuple(cell.strip() for cell in (row * width)[:width]) for row in expected]
    assert list(zip(*(column.to_pylist() for column in rows.columns), strict=True)) == padded
    assert tuple(rows.lines) == lines


@pytest.mark.parametrize("odd", ["a", "a,b,c", "a\nb,c,d", 'a 5" nail,b', '"a"b,c', '"a,b'])
def test_an_odd_row_is_left_to_the_slow_way(odd):
    assert quickly("x,y\n" * 9000 + odd + "\nx,y\n", 2) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_accents_that_first_appear_late(encoding, line_end):
    texts = [f"The parcel number {at} came late" for at in range(3000)]
    texts += [f"Où est le colis numéro {at} ? Déjà très énervé" for at in range(20)]
    lines = ["text,labels", *(f"{text},late" for text in texts)]
    assert texts_of(read(line_end.join(lines).encode(encoding))) == texts


def test_a_late_bad_byte_is_named_with_its_line():
    content = "text,labels\n" + "Où est le colis numéro sept,late\n" * 9000
    with pytest.raises(WorkbenchError, match="line 9002: this is not utf-8"):
        read(content.encode() + b"bad \xff,late\n")


def test_accents_kana_and_hangul_are_composed():
    texts = [
        "un café très serré",
        "ありがとうございます",
        "감사합니다 정말",
        "( ͡° ͜ʖ ͡°) so so",
        "plain words",
    ]
    content = "text,labels\n" + "".join(f"{text},kind\n" for text in texts)
    assert texts_of(read(unicodedata.normalize("NFD", content))) == texts
