"""Lines and tokens of the numeric formats, cut up by Arrow a block at a time."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from mlc_core.data.table import filled, mask
from mlc_core.data.wording import quoted
from mlc_core.errors import WorkbenchError

_BLOCK = 1 << 20

Complain = Callable[[int, str], WorkbenchError]


def split_lines(data: bytes) -> pa.LargeStringArray:
    """The lines, each with its line feed, sharing the bytes."""
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1
    offsets = np.r_[0, ends, [len(data)] * (data[-1:] not in b"\n")].astype(np.int64)
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, *map(pa.py_buffer, (offsets, data)))


def line_blocks(data: bytes, start: int = 0) -> Iterator[tuple[int, bytes]]:
    """Whole lines from byte `start` on, with the number of each block's first line."""
    line = data.count(b"\n", 0, start) + 1
    while start < len(data):
        end = data.find(b"\n", start + _BLOCK) + 1 or len(data)
        yield line, (block := data[start:end])
        line += block.count(b"\n")
        start = end


def words_of(lines: pa.LargeStringArray) -> tuple[pa.LargeStringArray, np.ndarray]:
    """All words, and the line of each."""
    words, rows = flattened(pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines)))
    real = filled(words)
    return (words, rows) if real.all() else (words.filter(real), rows[real])


def flattened(lists: pa.ListArray) -> tuple[pa.LargeStringArray, np.ndarray]:
    lengths = pc.list_value_length(lists).to_numpy()
    return lists.flatten(), np.repeat(np.arange(len(lists), dtype=np.int32), lengths)


def places_in_row(rows: np.ndarray) -> np.ndarray:
    """0, 1, 2, ... within each run of a sorted array."""
    counts = np.bincount(rows)
    return np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)


def complainer(name: str, first_line: int, rows: np.ndarray) -> Complain:
    """Makes the refusal for the token at some place, where `rows` holds each token's line."""
    return lambda at, cause: WorkbenchError(f"{name}, line {first_line + rows[at]}: {cause}.")


def parse_numbers(
    tokens: pa.LargeStringArray, complain: Complain, whole: bool = False
) -> np.ndarray:
    """int64 feature numbers, or float32 values with NaN for null."""
    kind, noun = ("int64", "a feature number") if whole else ("float32", "a number")
    try:
        numbers = mask(tokens.cast(kind))
    except pa.ArrowInvalid:
        # Arrow does not say which token it was, so halve the range until one is left.
        low, high = 0, len(tokens)
        while high - low > 1:
            middle = (low + high) // 2
            try:
                tokens[low:middle].cast(kind)
                low = middle
            except pa.ArrowInvalid:
                high = middle
    else:
        if not (wrong := numbers < 0 if whole else np.isinf(numbers)).any():
            return numbers
        low, noun = int(wrong.argmax()), noun if whole else "a number of usable size"
    raise complain(low, f"{quoted(tokens[low].as_py())} is not {noun}, so correct it")


def sparse_block(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]
) -> sp.csr_array:
    """From entries in the order of their rows."""
    indptr = np.r_[0, np.cumsum(np.bincount(rows, minlength=shape[0]))].astype(np.int32)
    block = sp.csr_array((values.astype(np.float32), columns.astype(np.int32), indptr), shape)
    block.eliminate_zeros()
    block.sort_indices()
    return block


def refuse_repeats(block: sp.csr_array, name: str, lines: np.ndarray, noun: str) -> None:
    if not block.has_canonical_format:
        entries = block.tocoo()
        twice = (np.diff(entries.col) == 0) & (np.diff(entries.row) == 0)
        line = lines[entries.row[twice.argmax()]]
        raise WorkbenchError(f"{name}, line {line}: {noun} is given twice, so remove one.")


def stacked(blocks: Sequence[sp.csr_array], width: int) -> sp.csr_array:
    wide = [sp.csr_array((b.data, b.indices, b.indptr), (b.shape[0], width)) for b in blocks]
    return sp.vstack(wide, format="csr")
