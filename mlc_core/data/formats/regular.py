"""The quick way through a well-formed delimited file: array operations, a part at a time.

Small parts stay in the processor's cache, and fresh memory costs more than the splitting does.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlc_core.data import limits
from mlc_core.data.export import unguarded
from mlc_core.data.table import pooled_array, tidy
from mlc_core.data.text import Text
from mlc_core.executor import in_relay
from mlc_core.storable import text_buffers, texts_from_buffers

_QUOTE, _APOSTROPHE, _LINE_FEED = b"\"'\n"
_PART_BYTES = 3 << 19
# A quotation mark that stays open for this many bytes is taken to be astray.
_LONGEST_RECORD = 1 << 23


class Rows(NamedTuple):
    """columns: tidy cells. lines: each row's first line. spans_lines: some row has several."""

    columns: list[pa.LargeStringArray]
    lines: np.ndarray
    spans_lines: bool


class _Irregular(Exception):
    pass


def read_regular(
    source: Text, offset: int, first_line: int, separator: str, width: int
) -> Rows | None:
    """The rows from byte `offset` on; None if one is uneven or a quotation mark is astray."""
    # Freeing one large block makes glibc reuse smaller ones, and not map each afresh.
    np.empty(30 << 20, np.uint8)
    pieces = _whole_records(source.parts(max(_PART_BYTES, width << 13), offset))
    columns = _Columns(width, source.size, first_line)
    try:
        in_relay(partial(_split, ord(separator), width), pieces, columns.add)
    except _Irregular:
        return None
    return columns.finished()


class _Piece(NamedTuple):
    """Bytes that end with a line feed, and which of them are quotation marks."""

    values: np.ndarray
    is_quote: np.ndarray
    has_apostrophe: bool


class _Cells(NamedTuple):
    """A piece's cells, one column after another: their bytes, and their `bounds` in those.

    lines: each row's line, counted from 0. guarded: some cell starts with an apostrophe.
    """

    text: np.ndarray
    bounds: np.ndarray
    lines: np.ndarray
    line_count: int
    piece_size: int
    guarded: bool


def _whole_records(parts: Iterable[bytes]) -> Iterator[_Piece]:
    """Pieces that end outside quotation marks."""
    held = b""
    for part in parts:
        part = held + part + b"\n" * (not part.endswith(b"\n"))
        values, end = np.frombuffer(part, np.uint8), len(part)
        is_quote = values == _QUOTE
        if np.count_nonzero(is_quote) % 2:
            marks, feeds = np.flatnonzero(is_quote), np.flatnonzero(values == _LINE_FEED)
            end = feeds[np.searchsorted(marks, feeds) % 2 == 0].max(initial=-1) + 1
        if end:
            yield _Piece(values[:end], is_quote[:end], part.find(b"'", 0, end) >= 0)
        if len(held := part[end:]) > _LONGEST_RECORD:
            break
    if held:
        raise _Irregular


def _split(separator: int, width: int, piece: _Piece) -> _Cells:
    values, is_special = piece.values, piece.is_quote
    same = values == separator
    is_special |= same
    is_special |= np.equal(values, _LINE_FEED, out=same)
    ends = np.flatnonzero(is_special)
    kinds = values[ends]
    is_mark, is_feed = kinds == _QUOTE, kinds == _LINE_FEED
    line_count = int(np.count_nonzero(is_feed))
    if line_count * width > max(limits.MAX_CELLS // 20, len(values)):
        raise _Irregular
    lines, quoted = np.arange(line_count), None
    if is_mark.any():
        marks = ends[is_mark]
        opening, closing = marks[::2], marks[1::2]
        # Place -1 is the last line feed, which so stands before the first byte too.
        if not (is_special[opening - 1] & is_special[closing + 1]).all():
            raise _Irregular
        outside = ~(np.logical_xor.accumulate(is_mark) | is_mark)
        if not (ends_a_row := outside[is_feed]).all():
            lines = lines[np.roll(ends_a_row, 1)]
        ends, is_feed = ends[outside], is_feed[outside]
        quoted = values[ends - 1] == _QUOTE
        if len(doubled := opening[values[opening - 1] == _QUOTE]):
            values, ends = _without(doubled, values, ends)
    # Seen as strings, the piece is a cell, what parts it from the next, that cell, and so on.
    bounds = np.zeros(2 * len(ends), np.int64)
    np.add(ends[:-1], 1, out=bounds[2::2])
    bounds[1::2] = ends
    if quoted is not None:
        bounds[::2] += quoted
        bounds[1::2] -= quoted
    strings, places = texts_from_buffers(bounds, values), _places_by_column(ends, is_feed, width)
    cells = pc.take(strings, places, boundscheck=False)
    bounds, text = text_buffers(tidy(cells))
    guarded = piece.has_apostrophe and _APOSTROPHE in text.take(bounds, mode="clip")
    return _Cells(text, bounds, lines, line_count, len(piece.values), guarded)


def _without(
    unwanted: np.ndarray, values: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The bytes less those at `unwanted`, and the moved `places`. Quicker than `np.delete`."""
    stretches = texts_from_buffers(
        np.r_[0, np.c_[unwanted, unwanted + 1].ravel(), len(values)], values
    )
    kept = stretches.take(np.arange(0, len(stretches), 2))
    between = np.diff(np.r_[0, np.searchsorted(places, unwanted), len(places)])
    return text_buffers(kept)[1], places - np.repeat(np.arange(len(between)), between)


def _places_by_column(ends: np.ndarray, is_last: np.ndarray, width: int) -> np.ndarray:
    """Twice each cell's number, column by column. An empty line's one cell fills its row."""
    lasts = np.flatnonzero(is_last).astype(np.int32)
    places = 2 * lasts + np.arange(2 - 2 * width, 1, 2, dtype=np.int32)[:, None]
    if len(ends) != len(lasts) * width or not is_last[width - 1 :: width].all():
        short = np.diff(lasts, prepend=-1) != width
        alone = lasts[short]
        if not (is_last[alone - 1] & (np.r_[0, ends + 1][alone] == ends[alone])).all():
            raise _Irregular
        places[:, short] = 2 * alone
    return places.ravel()


class _Growing:
    """An array that is appended to."""

    def __init__(self, start: np.ndarray) -> None:
        self.values, self.used = start, len(start)

    def room(self, count: int, share_read: float) -> np.ndarray:
        """The next `count` places, to be filled."""
        start, self.used = self.used, self.used + count
        if self.used > len(self.values):
            expected = 1.2 * self.used / share_read
            size = int(min(expected, self.used + max(start, (1 << 28) / self.values.itemsize)))
            larger = pooled_array(size, self.values.dtype)
            larger[:start] = self.values[:start]
            self.values = larger
        return self.values[start : self.used]


class _Columns:
    """The cells of the pieces so far, from a file of `size` bytes."""

    def __init__(self, width: int, size: int, first_line: int) -> None:
        self.texts = [_Growing(np.zeros(0, np.uint8)) for _ in range(width)]
        self.ends = [_Growing(np.zeros(1, np.int64)) for _ in range(width)]
        self.lines: list[np.ndarray] = []
        self.size, self.bytes_read, self.next_line = size, 0, first_line
        self.guarded = self.spans_lines = False

    def add(self, cells: _Cells) -> None:
        self.bytes_read += cells.piece_size
        rows, share_read = len(cells.lines), min(self.bytes_read / self.size, 1)
        by_column, edges = cells.bounds[1:].reshape(-1, rows), cells.bounds[::rows].tolist()
        for place, (text, end) in enumerate(zip(self.texts, self.ends, strict=True)):
            low, high = edges[place : place + 2]
            np.add(by_column[place], text.used - low, out=end.room(rows, share_read))
            text.room(high - low, share_read)[:] = cells.text[low:high]
        self.lines.append(cells.lines + self.next_line)
        self.next_line += cells.line_count
        self.guarded |= cells.guarded
        self.spans_lines |= rows < cells.line_count
        too_many_cells = self.next_line * len(self.texts) > max(limits.MAX_CELLS, self.size)
        # The slow way words the refusal.
        if too_many_cells or self.next_line > limits.MAX_ROWS:
            raise _Irregular

    def finished(self) -> Rows:
        columns = [
            texts_from_buffers(end.values[: end.used], text.values[: text.used])
            for end, text in zip(self.ends, self.texts, strict=True)
        ]
        columns = list(map(unguarded, columns)) if self.guarded else columns
        return Rows(columns, np.concatenate(self.lines), self.spans_lines)
