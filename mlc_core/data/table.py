"""What a format's reader hands over: cells, before any column has a role."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from mlc_core.data import limits
from mlc_core.data.dataset import as_texts
from mlc_core.data.reading import Question, Reading
from mlc_core.data.vocabulary import named_for
from mlc_core.data.wording import counted, listed, quoted
from mlc_core.errors import WorkbenchError
from mlc_core.storable import text_buffers

_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|totale|итого|合计|合計):?")
_COMBINING = r"[\x{300}-\x{36f}\x{1160}-\x{11ff}\x{3099}\x{309a}]"


@dataclass(frozen=True)
class Request:
    """What a reader is told beside the file's contents.

    choices: the options that are settled for this file.
    training: the training file's reading, if this file must line up with it.
    labels_apart: the labels are in another file.
    partial: these are only some of the file's rows.
    is_training_file: this later file is the training file itself, so another sheet is meant.
    """

    name: str
    suffix: str
    choices: Reading
    training: Reading | None = None
    labels_apart: bool = False
    partial: bool = False
    is_training_file: bool = False

    @cached_property
    def known_columns(self) -> set[str]:
        """The `name_key` of each column of the training file."""
        return set(map(name_key, self.training.columns if self.training else ()))

    def has_known_column(self, names: Iterable[str]) -> bool:
        return not self.known_columns.isdisjoint(map(name_key, names))

    def sheet_rank(self, sheet: str) -> tuple[bool, bool, bool, int]:
        """Higher for the sheet, or JSON list, that its name makes the likelier one to read."""
        training = self.training
        named = named_for(sheet, "test" if training else "train")
        trained_on = training is not None and sheet == training.sheet
        chosen = training is not None and sheet == training.corrections().get("sheet")
        return not (trained_on and self.is_training_file), named == 2, chosen, named

    def check_sheet(self, sheets: tuple[str, ...], noun: str) -> None:
        if (chosen := self.choices.sheet) is not None and chosen not in sheets:
            raise Question(
                f"{self.name} has no {noun} {quoted(chosen)}, so give {{option}} one of "
                f"{listed(sheets)}.",
                "sheet",
                sheets=sheets,
            )


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of text, and for numeric formats a matrix (NaN where a value is missing).

    lines: (rows,) each row's place in the file, in `unit`s.
    found: the Reading fields that the format settled.
    matrix_names: None where the matrix's columns are only numbered.
    order: all names in the file's order, where some are in the matrix.
    nominal: the values that the file declares for some columns.
    """

    name: str
    columns: dict[str, pa.LargeStringArray]
    lines: np.ndarray
    found: dict[str, Any] = field(default_factory=dict)
    unit: str = "line"
    has_header: bool = True
    matrix: sp.csr_array | None = None
    matrix_names: tuple[str, ...] | None = None
    order: tuple[str, ...] = ()
    nominal: dict[str, tuple[str, ...]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return self.order or tuple(self.columns)

    @cached_property
    def in_matrix(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.matrix_names or ())}

    def cells(self, name: str) -> pa.LargeStringArray:
        if name in self.columns:
            return self.columns[name]
        assert self.matrix is not None
        values = self.matrix[:, [self.in_matrix[name]]].toarray().ravel()
        return pa.array(values, from_pandas=True).cast(pa.large_string()).fill_null("")

    def find(self, name: str) -> str | None:
        """The column of that name, whatever its letter case and spacing."""
        exact = name in self.columns or name in self.in_matrix
        return name if exact else self._by_key.get(name_key(name))

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {name_key(name): name for name in reversed(self.names)}

    def take(self, rows: np.ndarray) -> Table:
        return replace(
            self,
            columns={name: cells.take(rows) for name, cells in self.columns.items()},
            lines=self.lines[rows],
            matrix=None if self.matrix is None else self.matrix[rows],
        )

    def bad_cell(self, row: int, column: str, complaint: str, option: str) -> Question:
        value = quoted(self.cells(column)[row].as_py())
        place = f"{self.name}, {self.unit} {self.lines[row]}, column {quoted(column)}"
        return Question(f"{place}: {value} {complaint}.", option)


def name_key(name: str) -> str:
    """Equal for spellings that differ only in letter case and spacing."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", name).translate(_FULL_WIDTH)
    return " ".join(name.casefold().split())


def mask(flags: pa.Array) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)


def pooled_array(shape: int | tuple[int, ...], dtype: Any) -> np.ndarray:
    """As `np.empty`, in Arrow's memory, whose large pages are far cheaper to touch first."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    return np.frombuffer(pa.allocate_buffer(size), dtype).reshape(shape)


def _bounds(cells: pa.LargeStringArray) -> np.ndarray:
    return np.frombuffer(cells.buffers()[1] or b"", np.int64)[cells.offset :][: len(cells) + 1]


def filled(cells: pa.LargeStringArray) -> np.ndarray:
    bounds = _bounds(cells)
    return bounds[1:] > bounds[:-1]


def joined(columns: Sequence[pa.LargeStringArray], glue: str) -> pa.LargeStringArray:
    """Each row's filled cells, joined."""
    whole = columns[0]
    for cells in columns[1:]:
        between = pc.if_else(filled(whole) & filled(cells), glue, "").cast(pa.large_string())
        whole = pc.binary_join_element_wise(whole, cells, between)
    return whole


def tidy(cells: pa.LargeStringArray) -> pa.LargeStringArray:
    """Without spaces around each cell, and with accents composed."""
    if not len(data := np.frombuffer(cells.buffers()[2] or b"", np.int8)):
        return cells
    # As signed bytes, whatever is not ASCII is below zero.
    if (lowest := data.min()) <= ord(" "):
        # For an empty cell these are its neighbours' bytes, which are looked at anyway.
        bounds = _bounds(cells)
        edges = data.take(np.concatenate([bounds[:-1], bounds[1:] - 1]), mode="clip")
        cells = pc.utf8_trim_whitespace(cells) if (edges <= ord(" ")).any() else cells
    return _composed(cells) if lowest < 0 else cells


def _composed(cells: pa.LargeStringArray) -> pa.LargeStringArray:
    bounds, data = text_buffers(cells)
    # Every combining mark starts with one of four bytes, which few texts have.
    starts = np.flatnonzero((data | 1 == 0xCD) | (data | 2 == 0xE3))
    rows = np.flatnonzero(np.diff(np.searchsorted(starts, bounds))) if len(starts) else starts
    rows = rows[mask(pc.match_substring_regex(cells.take(rows), _COMBINING))]
    texts = cells.take(rows).to_pylist()
    composed = [unicodedata.normalize("NFC", text) for text in texts]
    if composed == texts:
        return cells
    return pc.replace_with_mask(cells, np.isin(np.arange(len(cells)), rows), as_texts(composed))


def column_names(header: Iterable[str]) -> list[str]:
    """Distinct names: a blank one is called by its place, and a repeated one is numbered."""
    names: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for place, cell in enumerate(header, 1):
        name = stem = " ".join(unicodedata.normalize("NFC", cell).split()) or f"column {place}"
        while name in names:
            repeats[stem] = repeats.get(stem, 1) + 1
            name = f"{stem} ({repeats[stem]})"
        names[name] = None
    return list(names)


def is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"column \d+|Unnamed: \d+(\.\d+)?", name))


class NoRows(WorkbenchError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} has no rows of data, so choose a file that holds documents.")


def make_table(
    name: str,
    header: Sequence[str] | None,
    cells: Sequence[pa.LargeStringArray],
    lines: np.ndarray,
    unit: str = "line",
    keep_empty_rows: bool = False,
    keep_columns: bool = False,
    are_tidy: bool = False,
    **found: Any,
) -> Table:
    """Tidy cells, without empty rows, nameless empty columns or repeats of the header."""
    limits.check_limit(name, len(cells), limits.MAX_COLUMNS, "columns")
    given = [cell.strip() for cell in header] if header else [""] * len(cells)
    columns, used = {}, np.zeros(len(lines), bool)
    tidied = cells if are_tidy else map(tidy, cells)
    for column, title, values in zip(column_names(given), given, tidied, strict=True):
        has_value = filled(values)
        used |= has_value
        if title or keep_columns or has_value.any():
            columns[column] = values
    if not columns or not len(lines):
        raise NoRows(name)
    table = Table(name, columns, lines, found, unit, header is not None)
    if keep_empty_rows:
        used[:] = True
    elif empty := int((~used[: len(used) - used[::-1].argmax()]).sum()):
        table.notes.append(f"Skipped {counted(empty, 'empty row')} in {name}.")
    if header and len(columns) > 1 and len(repeats := _header_repeats(columns)):
        used[repeats] = False
        table.notes.append(f"Skipped {counted(len(repeats), 'repeat')} of the header in {name}.")
    if header and unit != "record" and used.sum() > 2:
        last = np.flatnonzero(used)[-1]
        if _is_total([text for cells in columns.values() if (text := cells[last].as_py())]):
            used[last] = False
            table.notes.append(f"Skipped the row of totals at the end of {name}.")
    if not used.any():
        raise NoRows(name)
    return table if used.all() else table.take(np.flatnonzero(used))


def _is_total(cells: Sequence[str]) -> bool:
    figures = all(re.fullmatch(r"[-\d., ]+", cell) for cell in cells[1:])
    return bool(_TOTAL.fullmatch(cells[0])) and figures and not set(cells[1:]) <= {"0", "1"}


def _header_repeats(columns: Mapping[str, pa.LargeStringArray]) -> np.ndarray:
    named = [name for name in columns if not is_unnamed(name) and not name.isdigit()]
    if len(named) < 2:
        return np.zeros(0, int)
    rows = np.flatnonzero(np.diff(_bounds(columns[named[0]])) == len(named[0].encode()))
    for name in named:
        if len(rows):
            rows = rows[mask(pc.equal(columns[name].take(rows), name))]
    return rows
