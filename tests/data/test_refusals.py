"""Bad input gets one sentence that names the file and the place."""

import gzip
import io
import random
import tracemalloc

import pytest
import xlsxwriter

from mlc_core.data import limits
from mlc_core.data.read import read_dataset
from mlc_core.errors import WorkbenchError
from tests.data.files import CLEAN, read
from tests.data.test_tables import SAME, zipped

ARFF = """@relation 'a: -C 1'
@attribute on {0,1}
@attribute x numeric
@attribute c {p,q,r}
@data
1,2,p
"""
ENTITIES = (
    '<?xml version="1.0"?><!DOCTYPE l [<!ENTITY a "on">]><labels><label name="&a;"/></labels>'
)


def far_cell():
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD1048576", "far")
    return stream.getvalue()


BAD = [
    ("a.csv", "", "no rows"),
    ("a.csv", "text\nsome words here\n", "--label-columns"),
    ("a.csv", CLEAN + '7,"never closed,late\n', "line 8.*quotation mark"),
    ("a.csv", CLEAN + "7,Sorry, but it is late again and again,late\n", "line 8.*4 cells"),
    ("a.csv", "x,y,labels\n" + "1.5,2,a\n" * 9 + "oops,3,b\n", "line 11, column “x”.*“oops”"),
    (
        "a.csv",
        'text,a,b\n"two\nlines here",1,0\n'
        + "some more words,0,1\n" * 40
        + "last one here,maybe,1\n",
        "line 44, column “a”",
    ),
    ("a.csv", "x,labels\n1e99,a\n2,b\n", "line 2.*too large"),
    ("a.csv", "1,-1\n-1,1\n1,1\n", "only ticks"),
    ("a.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "not text"),
    ("a.csv", "<!DOCTYPE html><html></html>", "web page"),
    ("a.csv", "," * 200_000, "limit is 100,000"),
    ("a.gz", gzip.compress(CLEAN.encode())[:-20], "cut short"),
    ("a.zip", zipped(a_csv=CLEAN)[:-30], "cut short"),
    ("a.zip", zipped(a_csv=CLEAN, b_csv=CLEAN), "“a.csv” and “b.csv”.*--archive-member"),
    ("a.xlsx", far_cell(), "cells in one sheet"),
    ("a.xlsx", b"\xd0\xcf\x11\xe0" + bytes(600), "not a workbook"),
    ("a.parquet", b"PAR1" + bytes(50), "Parquet"),
    ("a.jsonl", '{"text": "a b c"}\n{"text": "d\n{"text": "e"}\n', "line 2.*JSON"),
    ("a.json", "[" * 100_000, "nesting"),
    ("a.json", "[" * 60 + "]" * 60, "nesting"),
    ("a.txt", "1 1:1\n2 1000000000000:1\n", "line 2.*limit of 10,000,000"),
    ("a.txt", "1 1:1\n2 2:1\n2 99999999999999999999999:1\n", "line 3"),
    ("a.txt", "1 1:1\n2 2:1 2:3\n", "line 2.*twice"),
    ("a.txt", "1 1:1\n1 2:1\n2 2:1 3\n", "line 3.*number:value"),
    ("a.txt", "2 1000000000000 3\n1 1:1\n2 2:1\n", "limit is 10,000,000"),
    ("a.txt", "5 3 3\n1 1:1\n2 2:1\n", "announces 5 rows"),
    ("a.arff", ARFF + "1,2\n", "line 7.*2 values for 3"),
    ("a.arff", ARFF + "1,x,p\n", "line 7.*“x” is not a number"),
    ("a.arff", ARFF + "1,2,z\n", "line 7.*“z” is not a declared value"),
    ("a.arff", ARFF + "2,2,p\n", "line 7.*“2” is not a declared value"),
    ("a.arff", ARFF + "{1000000000000 1}\n", "line 7.*no attribute number"),
    ("a.arff", ARFF + "{0 1,1\n", "line 7.*sparse row"),
    ("a.arff", ARFF.replace(": -C 1", ""), "--labels.*--label-count"),
    ("a.arff", ARFF.replace("-C 1", "-C 9"), "too few for 9 labels"),
]


@pytest.mark.parametrize("name, content, cause", BAD, ids=[cause for *_, cause in BAD])
def test_bad_input(name, content, cause):
    with pytest.raises(WorkbenchError, match=cause) as caught:
        read(content, name)
    assert name in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_missing_file(tmp_path):
    with pytest.raises(WorkbenchError, match="does not exist"):
        read_dataset(tmp_path / "nothing.csv")


def test_xml_entities_are_not_expanded():
    with pytest.raises(WorkbenchError, match="entities"):
        read(ARFF, "a.arff", labels=ENTITIES)


def test_an_upload_does_not_look_for_files_beside_it(tmp_path):
    (tmp_path / "a.xml").write_text('<labels><label name="on"/></labels>')
    (path := tmp_path / "a.arff").write_text(ARFF.replace(": -C 1", ""))
    assert read_dataset(path).label_names == ("on",)
    with pytest.raises(WorkbenchError, match="--labels"):
        read(path.read_text(), str(path))


def test_too_many_labels(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LABELS", 10)
    with pytest.raises(WorkbenchError, match="30 different labels and the limit is 10,"):
        read("text,labels\n" + "".join(f"some words here,l{n}\n" for n in range(30)))


def test_a_bomb_is_refused_in_little_memory(monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 4 * limits.MEGABYTE)
    bomb = gzip.compress(b"a" * limits.MEGABYTE) * 300
    tracemalloc.start()
    with pytest.raises(WorkbenchError, match="unpacks to more than the limit"):
        read(bomb, "a.csv.gz")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * limits.MEGABYTE


@pytest.mark.parametrize("seed", range(4))
def test_mangled_files_are_read_or_refused_but_never_crash(seed):
    chance = random.Random(seed)
    files = [
        *SAME.items(),
        ("a.arff", ARFF + "{0 1,2 q}\n"),
        ("a.txt", "2 3 2\n0,1 0:1 2:3\n 1:2\n"),
    ]
    outcomes = set()
    for name, content in files:
        data = bytearray(content.encode() if isinstance(content, str) else content)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(data) + 1)
            data[at : at + chance.choice([0, 1, 5, 500])] = chance.choice(
                [b"", b'"', b",", b"\n", b"{", b"?", b":", b"9"]
            )
        try:
            dataset = read(bytes(data), name)
        except WorkbenchError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert dataset.labels.shape == (len(dataset), len(dataset.label_names))
    assert outcomes == {"read", "refused"}
