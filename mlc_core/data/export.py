"""Tables to download. No cell of theirs runs as a formula in a spreadsheet."""

import io
import re
from collections.abc import Mapping, Sequence
from typing import IO, Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from mlc_core.data.dataset import Dataset, label_cells, label_lists
from mlc_core.errors import WorkbenchError

Columns = Mapping[str, Any]

_NUMBER = r"^[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?$"
# Apostrophes in front count, so that taking one off again restores any text.
_FORMULA = r"^'*[\s]*[-=+@]"
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_575, 16_384, 32_767


def _is_formula(cells: pa.Array) -> pa.Array:
    risky = pc.match_substring_regex(cells, _FORMULA)
    return pc.and_not(risky, pc.match_substring_regex(cells, _NUMBER))


def guarded(cells: pa.Array) -> pa.Array:
    """With an apostrophe before each cell that a spreadsheet would take for a formula."""
    return pc.if_else(_is_formula(cells), pc.utf8_replace_slice(cells, 0, 0, "'"), cells)


def unguarded(cells: pa.Array) -> pa.Array:
    """Undo `guarded`, in a column that could have come from it."""
    marked = pc.starts_with(cells, "'")
    if not pc.any(marked).as_py() or not pc.any(_is_formula(cells.filter(marked))).as_py():
        return cells
    formula = _is_formula(cells)
    if pc.any(pc.and_not(formula, marked)).as_py():
        return cells
    return pc.if_else(formula, pc.utf8_replace_slice(cells, 0, 1, ""), cells)


def _as_array(values: Any) -> pa.Array:
    if isinstance(values, pa.Array):
        return values
    try:
        array = pa.array(values, from_pandas=True)
    except pa.ArrowException:
        return pa.array([None if value is None else str(value) for value in values])
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _csv_cells(values: Any, alone: bool) -> pa.Array:
    array = _as_array(values)
    cells = array.cast(pa.large_string()).fill_null("")
    if pa.types.is_integer(array.type) or pa.types.is_floating(array.type):
        return cells
    cells = guarded(cells)
    # Semicolons and tabs too: a spreadsheet that splits at them would start a new cell there.
    needs_quotes = pc.match_substring_regex(cells, '[",;\t\r\n]' + "|^$" * alone)
    quote, nothing = (pa.scalar(text, pa.large_string()) for text in ('"', ""))
    wrapped = pc.binary_join_element_wise(
        quote, pc.replace_substring(cells, '"', '""'), quote, nothing
    )
    return pc.if_else(needs_quotes, wrapped, cells)


class CsvWriter:
    """Writes chunks of rows under one header to a binary stream, as UTF-8."""

    def __init__(self, stream: IO[bytes], byte_order_mark: bool = False) -> None:
        self.stream = stream
        self.names: list[str] | None = None
        if byte_order_mark:
            stream.write("\ufeff".encode())

    def write(self, columns: Columns) -> None:
        if self.names is None:
            self.names = list(columns)
            self._write_rows([[name] for name in self.names])
        self._write_rows([columns[name] for name in self.names])

    def _write_rows(self, columns: Sequence[Any]) -> None:
        cells = [_csv_cells(values, len(columns) == 1) for values in columns]
        rows = pc.binary_join_element_wise(*cells, pa.scalar(",", pa.large_string()))
        self.stream.write("".join(row + "\n" for row in rows.to_pylist()).encode())


def write_table(columns: Columns, format: Literal["csv", "xlsx"] = "csv") -> bytes:
    """Columns may be lists, NumPy or Arrow arrays, or pandas series."""
    stream = io.BytesIO()
    if format == "xlsx":
        _write_workbook(columns, stream)
    else:
        # Without the mark, Excel garbles accents.
        CsvWriter(stream, byte_order_mark=True).write(columns)
    return stream.getvalue()


def _write_workbook(columns: Columns, stream: IO[bytes]) -> None:
    import xlsxwriter

    lists = [[name, *_as_array(values).to_pylist()] for name, values in columns.items()]
    longest = max(len(cell) for cells in lists for cell in cells if isinstance(cell, str))
    if len(lists[0]) - 1 > _SHEET_ROWS or len(lists) > _SHEET_COLUMNS or longest > _CELL_CHARACTERS:
        raise WorkbenchError(
            f"An Excel sheet holds {_SHEET_ROWS:,} rows, {_SHEET_COLUMNS:,} columns and "
            f"{_CELL_CHARACTERS:,} characters a cell, and this table is larger, so take it as CSV."
        )
    with xlsxwriter.Workbook(stream, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for column, cells in enumerate(lists):
            for row, cell in enumerate(cells):
                if isinstance(cell, str) and row and _survives_as_number(cell):
                    cell = float(cell)
                if isinstance(cell, int | float):
                    sheet.write(row, column, cell)
                elif cell:
                    sheet.write_string(row, column, str(cell))


def _survives_as_number(cell: str) -> bool:
    """True of 12 and -1.5, but not of 007, 1.10 or a 16-digit id."""
    return len(cell) < 15 and bool(
        re.fullmatch(r"0|-?[1-9][0-9]*|-?(0|[1-9][0-9]*)\.[0-9]{0,3}[1-9][0-9]*(?<!0)", cell)
    )


def training_columns(dataset: Dataset, labels: sp.csr_array | None = None) -> dict[str, Any]:
    """The training file's rows as a table that reads back, with `labels` in place of its own.

    Rows that are not tagged yet have `?` for their labels.
    """
    rows = np.flatnonzero(dataset.in_training_file)
    documents, reading = dataset.documents, dataset.reading
    old = set(reading.label_columns or ())
    columns = {name: cells.take(rows) for name, cells in dataset.columns.items() if name not in old}
    if documents.texts is not None and not columns:
        columns["text"] = documents.texts.take(rows)
    if (features := documents.features) is not None:
        names = list(map(documents.feature_name, range(features.shape[1])))
        encoded = sum(map(len, reading.categories.values()))
        absent = [
            at for at, name in enumerate(names[: len(names) - encoded]) if name not in columns
        ]
        if len(rows) * len(absent) > 50_000_000:
            raise WorkbenchError("These features are too many to write as a table of every cell.")
        values = features[rows][:, absent].toarray()
        columns |= {names[at]: values[:, place] for place, at in enumerate(absent)}
    sets = label_lists(
        sp.csr_array(dataset.labels if labels is None else labels)[rows], dataset.label_names
    )
    cells = label_cells(sets, dataset.label_names)
    name = "labels" if "labels" not in columns else "corrected labels"
    columns[name] = [
        cell if tags or tagged else "?"
        for cell, tags, tagged in zip(cells, sets, dataset.tagged[rows], strict=True)
    ]
    return columns
