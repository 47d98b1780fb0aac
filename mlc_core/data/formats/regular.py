"""The quick way through a well-formed delimited file: Arrow's parser, a slice at a time.

Small slices reuse the same memory, and fresh memory costs more than the parsing does.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.csv

from mlc_core.data import limits
from mlc_core.data.threads import in_threads
from mlc_core.storable import text_buffers, texts_from_buffers

_SLICE = 1 << 21
_QUOTE, _LINE_FEED = b'"\n'


class _Growing:
    """An array that is appended to."""

    def __init__(self, dtype: type) -> None:
        self.values: np.ndarray = np.empty(0, dtype)
        self.used = 0

    def extend(self, more: np.ndarray, share_read: float) -> None:
        end = self.used + len(more)
        if end > len(self.values):
            expected = min(1.2 * end / share_read, end + (1 << 28) / self.values.itemsize)
            larger = np.empty(int(expected), self.values.dtype)
            larger[: self.used] = self.values[: self.used]
            self.values = larger
        self.values[self.used : end], self.used = more, end


def read_regular(
    data: bytes, offset: int, first_line: int, separator: str, width: int
) -> tuple[list[pa.LargeStringArray], np.ndarray] | None:
    """The columns and each row's line; None if a row is uneven or a quotation mark is astray."""
    texts = [_Growing(np.uint8) for _ in range(width)]
    ends = [_Growing(np.int64) for _ in range(width)]
    lines: list[np.ndarray] = []
    done = 0
    for parsed in in_threads(partial(_parse, separator, width), _slices(data, offset, width)):
        if parsed is None:
            return None
        columns, own_lines, line_count, size = parsed
        share_read = (done := done + size) / (len(data) - offset)
        for (bounds, text), all_text, all_ends in zip(columns, texts, ends, strict=True):
            all_ends.extend((bounds[1:] if lines else bounds) + all_text.used, share_read)
            all_text.extend(text, share_read)
        lines.append(own_lines + first_line)
        first_line += line_count
        if first_line * width > max(limits.MAX_CELLS, len(data)):
            return None
    cells = [
        texts_from_buffers(end.values[: end.used], text.values[: text.used])
        for end, text in zip(ends, texts, strict=True)
    ]
    return cells, np.concatenate(lines)


def _slices(data: bytes, start: int, width: int) -> Iterator[np.ndarray]:
    """Whole lines that hold an even number of quotation marks."""
    whole = np.frombuffer(data, np.uint8)
    while start < len(data):
        end = data.find(b"\n", start + max(_SLICE, width << 12)) + 1 or len(data)
        marks = np.count_nonzero(whole[start:end] == _QUOTE)
        while marks % 2 and end < len(data):
            closing = data.find(b'"', end) % (len(data) + 1)
            further = data.find(b"\n", closing) + 1 or len(data)
            marks, end = marks + data.count(b'"', end, further), further
        yield whole[start:end]
        start = end


def _parse(separator: str, width: int, piece: np.ndarray) -> tuple | None:
    """Each column's buffers, each row's line counted from 0, the lines and the bytes."""
    marks = np.flatnonzero(piece == _QUOTE)
    # Arrow takes a stray quotation mark in silence, and may swallow the rows after it.
    opening, closing = marks[::2], marks[1::2]
    beside = np.r_[piece[opening[opening > 0] - 1], piece[closing[closing < len(piece) - 1] + 1]]
    if len(marks) % 2 or not np.isin(beside, [_QUOTE, _LINE_FEED, ord(separator)]).all():
        return None
    is_feed = piece == _LINE_FEED
    line_count = int(np.count_nonzero(is_feed)) + (piece[-1] != _LINE_FEED)
    if line_count * width > max(limits.MAX_CELLS // 20, len(piece)):
        return None
    names = [str(place) for place in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(piece)),
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=len(piece) + 1, use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid, OverflowError:
        return None
    lines = np.arange(table.num_rows)
    if table.num_rows < line_count:
        ends_a_row = np.searchsorted(marks, np.flatnonzero(is_feed)) % 2 == 0
        lines = np.r_[0, np.flatnonzero(ends_a_row) + 1][: table.num_rows]
    arrays = (c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns)
    return [text_buffers(array) for array in arrays], lines, line_count, len(piece)
