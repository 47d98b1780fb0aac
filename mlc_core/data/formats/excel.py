"""Excel and OpenDocument workbooks."""

import io
import re
from dataclasses import replace
from functools import partial

import numpy as np

from mlc_core.data import limits
from mlc_core.data.formats.header import find_start, skipped_note
from mlc_core.data.formats.values import cell_text, text_column
from mlc_core.data.sources import File, archive_files
from mlc_core.data.table import Request, Table, make_table
from mlc_core.data.vocabulary import is_column_name
from mlc_core.data.wording import listed, quoted
from mlc_core.errors import WorkbenchError

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def read_excel(data: bytes, request: Request) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    name, chosen = request.name, request.choices.sheet
    if data.startswith(b"PK"):
        _check_extent(data, name)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = tuple(book.sheet_names)
        request.check_sheet(names, "sheet")
        sheets = {
            sheet: book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for sheet in (names if chosen is None else [chosen])
        }
    except CalamineError as error:
        raise WorkbenchError(
            f"{name} is damaged, locked or not a workbook, so save it again as .xlsx or .csv."
        ) from error
    sheet = max(sheets, key=lambda sheet: _promise(sheet, sheets[sheet], request))
    rows = sheets[sheet]
    top = [list(map(cell_text, row)) for row in rows[: 100 + (request.choices.header_row or 0)]]
    start, has_header = find_start(top, request)
    body = rows[start + has_header :]
    table = make_table(
        name,
        top[start] if has_header else None,
        [text_column([row[place] for row in body]) for place in range(len(top[start]))],
        np.arange(len(body)) + start + has_header + 1,
        "row",
        sheet=sheet,
        sheets=names,
        header_row=start + 1 if has_header else 0,
    )
    notes = skipped_note(top, start, name)
    if others := [other for other in sheets if other != sheet and sheets[other]]:
        notes.insert(0, f"Read the sheet {quoted(sheet)} of {name}, and not {listed(others)}.")
    return replace(table, notes=notes + table.notes)


def _promise(sheet: str, rows: list[list], request: Request) -> tuple:
    """Higher for a sheet of documents than for a cover, a key or a summary."""
    top = {cell for row in rows[:15] for cell in row if isinstance(cell, str)}
    fits = request.has_known_column(top)
    size = sum(len(str(cell)) for row in rows[:5000] for cell in row)
    weight = 1 + 2 * min(sum(map(is_column_name, top)), 2)
    return bool(rows), fits, request.sheet_rank(sheet), size * weight


def _check_extent(data: bytes, name: str) -> None:
    """A sheet is read as one full rectangle, so a single far cell could fill the memory."""
    packed = File(name, partial(io.BytesIO, data), len(data))
    for path, part in archive_files(packed, limits.unpacked_limit(len(data))).items():
        rows = columns = 0
        for block in part.blocks():
            if "sheet" in path.lower() and (cells := _FILLED_CELL.findall(block)):
                letters = max({column for column, _ in cells}, key=lambda c: (len(c), c))
                width = sum((letter - 64) * 26**at for at, letter in enumerate(letters[::-1]))
                rows, columns = max(rows, *(int(row) for _, row in cells)), max(columns, width)
        limits.check_limit(name, rows * columns, limits.MAX_SHEET_CELLS, "cells in one sheet")
