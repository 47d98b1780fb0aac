import csv
import io
import zipfile

import numpy as np
import pyarrow as pa
import pytest
from python_calamine import CalamineWorkbook

from mlc_core.data.export import CsvWriter, write_table
from mlc_core.errors import WorkbenchError

CELLS = ["=1+1", "+cmd", "-x", "@sum", "\t=1", "-1.5", "007", "a;=b"]


def test_csv_guards_formulas_but_not_numbers():
    data = write_table({"=head": CELLS, "score": np.full(8, -0.25)}, "csv")
    first, second = zip(*csv.reader(io.StringIO(data.decode("utf-8-sig"))), strict=True)
    assert first == ("'=head", "'=1+1", "'+cmd", "'-x", "'@sum", "'\t=1", "-1.5", "007", "a;=b")
    assert set(second[1:]) == {"-0.25"}


def test_a_workbook_holds_no_formula():
    data = write_table({"=head": pa.chunked_array([CELLS[:2], CELLS[2:]])}, "xlsx")
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml")
    rows = (
        CalamineWorkbook.from_filelike(io.BytesIO(data))
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert [row[0] for row in rows] == ["=head", *CELLS[:5], -1.5, *CELLS[6:]]


def test_a_cell_too_long_for_excel_is_not_cut():
    with pytest.raises(WorkbenchError, match="CSV"):
        write_table({"text": ["x" * 40_000]}, "xlsx")


def test_chunks_share_one_header():
    writer = CsvWriter(stream := io.BytesIO())
    writer.write({"a": ["x"], "b": [1]})
    writer.write({"a": [None], "b": [2]})
    assert stream.getvalue() == b"a,b\nx,1\n,2\n"
