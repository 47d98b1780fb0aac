"""Multi-label LIBSVM, with or without the extreme-classification header."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from mlc_core.data import limits
from mlc_core.data.formats import tokens
from mlc_core.data.table import NoRows, Request, Table, mask
from mlc_core.data.text import Text
from mlc_core.data.wording import counted, quoted
from mlc_core.errors import WorkbenchError
from mlc_core.executor import in_relay

SIZE_LINE = re.compile(rb"\s*(\d{1,18}) +(\d{1,18}) +(\d{1,18}) *(?:\n|\Z)")
_ROW = re.compile(r"\s*([^\s:,]+(\s*,\s*[^\s:,]+)*|[\d\s]+?)?(\s*(?<!\S)(qid|-?\d+):[^\s,;]*)+\s*")


def looks_like_libsvm(lines: list[str]) -> bool:
    rows = [" ".join(line.partition("#")[0].split()[:40]) for line in lines]
    rows = [row for row in rows if row.strip() and not re.fullmatch(r"[-+\d,\s]+", row)]
    return sum(bool(_ROW.fullmatch(row)) for row in rows) > len(rows) / 2


def read_libsvm(text: Text, request: Request) -> Table:
    data = text.whole
    name, sizes = request.name, SIZE_LINE.match(data)
    line_blocks = tokens.line_blocks(data, sizes.end() if sizes else 0)
    parts: list[tuple] = []
    in_relay(lambda part: _read_block(part[0], part[1], name), line_blocks, parts.append)
    if not parts:
        raise NoRows(name)
    blocks, lowests, labels, numbers, used = zip(*parts, strict=True)
    matrix = tokens.stacked(blocks, max(block.shape[1] for block in blocks))
    rows = np.flatnonzero(np.concatenate(used))
    lowest = min(lowests)
    first, count = min(lowest, 1), matrix.shape[1] - min(lowest, 1)
    if sizes:
        declared_rows, count, label_count = map(int, sizes.groups())
        limits.check_limit(name, count, limits.MAX_FEATURES, "features")
        limits.check_limit(name, label_count, limits.MAX_LABELS, "labels")
        first = int(lowest > 0 and matrix.shape[1] > count)
        if request.partial or len(rows) < declared_rows <= matrix.shape[0]:
            rows = np.arange(matrix.shape[0] if request.partial else declared_rows)
        elif len(rows) != declared_rows:
            raise WorkbenchError(
                f"{name}, line 1: it announces {counted(declared_rows, 'row')} and there are "
                f"{len(rows):,}, so correct that line or fetch the whole file."
            )
        if matrix.shape[1] - first > count:
            raise WorkbenchError(
                f"{name}, line 1: it announces {counted(count, 'feature')} and feature "
                f"{matrix.shape[1] - 1:,} is used, so correct that line."
            )
    if not len(rows):
        raise NoRows(name)
    matrix = sp.csr_array(
        (matrix.data, matrix.indices - np.int32(first), matrix.indptr),
        (matrix.shape[0], max(count, 1)),
    )
    found = {"label_columns": ("labels",), "label_separator": ",", "first_feature": first}
    columns = {"labels": pa.concat_arrays(labels)}
    table = Table(name, columns, np.concatenate(numbers), found, matrix=matrix)
    return table if len(rows) == len(table) else table.take(rows)


def _read_block(first_line: int, block: bytes, name: str) -> tuple:
    """The features, their lowest number, and each line's labels, number and being a row."""
    if b"#" in block or b"qid:" in block:
        block = re.sub(rb"(?m)^[ \t]*#.*|[ \t]#.*|qid:\S*", b"", block)
    lines = tokens.split_lines(block if block.endswith(b"\n") else block + b"\n")
    words, rows = tokens.words_of(lines)
    halves = pc.split_pattern(words, ":", max_splits=1)
    starts, pieces = halves.offsets.to_numpy(), halves.flatten()
    is_pair = np.diff(starts) == 2
    if (late := is_pair[:-1] & ~is_pair[1:] & (rows[:-1] == rows[1:])).any():
        at = int(late.argmax()) + 1
        cause = f"{quoted(words[at].as_py())} is not of the form number:value, so correct it"
        raise tokens.complainer(name, first_line, rows)(at, cause)

    pairs, pair_rows = starts[:-1][is_pair], rows[is_pair]
    complain = tokens.complainer(name, first_line, pair_rows)
    columns = tokens.parse_numbers(pieces.take(pairs), complain, whole=True)
    values = tokens.parse_numbers(pieces.take(pairs + 1), complain)
    if (highest := int(columns.max(initial=0))) > limits.MAX_FEATURES:
        cause = f"feature number {highest:,} is past the limit of {limits.MAX_FEATURES:,}"
        raise complain(int(columns.argmax()), cause + ", so number the features from 1 up")
    numbers = first_line + np.arange(len(lines))
    matrix = tokens.sparse_block(values, pair_rows, columns, (len(lines), highest + 1))
    tokens.refuse_repeats(matrix, name, numbers, "a feature")

    bounds = np.r_[0, np.cumsum(np.bincount(rows[~is_pair], minlength=len(lines)))]
    label_lists = pa.LargeListArray.from_arrays(bounds, words.filter(~is_pair))
    labels = pc.binary_join(label_lists, pa.scalar(",", pa.large_string()))
    # scikit-learn writes a row with no labels and no features as one space.
    used = (np.bincount(rows, minlength=len(lines)) > 0) | mask(pc.equal(lines, " \n"))
    lowest = int(columns.min(initial=1))
    return matrix, lowest, pc.replace_substring(labels, ",,", ","), numbers, used
