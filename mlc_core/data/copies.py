"""Which documents are copies of one another."""

import numpy as np
import pyarrow as pa

from mlc_core.data.dataset import Documents
from mlc_core.storable import text_buffers


def copy_numbers(documents: Documents) -> np.ndarray:
    """(rows,) numbers from 0 that are equal for identical documents."""
    texts, features = documents.texts, documents.features
    numbers = np.zeros(len(documents), np.int64) if texts is None else _text_numbers(texts)
    if features is None:
        return numbers
    # A wrapping sum of well-mixed (column, value) pairs identifies a row.
    pairs = _mixed(features.indices.astype(np.uint64) << 32 | features.data.view(np.uint32))
    sums = np.diff(np.r_[np.uint64(0), np.cumsum(pairs)][features.indptr])
    return np.unique(sums + numbers.astype(np.uint64), return_inverse=True)[1]


def _mixed(values: np.ndarray) -> np.ndarray:
    """In place."""
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
        values *= np.uint64(multiplier)
        values ^= values >> 31
    return values


def _text_numbers(texts: pa.LargeStringArray) -> np.ndarray:
    """In order of first appearance."""
    first, alike = np.arange(len(texts)), _look_alike(texts)
    codes = texts.take(alike).dictionary_encode().indices.to_numpy()
    first[alike] = alike[np.unique(codes, return_index=True)[1]][codes]
    return np.cumsum(first == np.arange(len(texts)))[first] - 1


def _look_alike(texts: pa.LargeStringArray) -> np.ndarray:
    """The rows that match another in length, start, middle and end; only they can be copies."""
    bounds, data = text_buffers(texts)
    keys = np.diff(bounds).astype(np.uint64)
    if len(long := np.flatnonzero(keys >= 8)):
        eights = np.ndarray(len(data) - 7, np.uint64, data, strides=(1,))
        start, end, marks = bounds[long], bounds[long + 1] - 8, keys[long]
        for places in start, (start + end) // 2, end:
            marks = _mixed(marks) + eights[places]
        keys[long] = marks
    order = np.argsort(keys)
    same = np.flatnonzero(np.diff(keys[order]) == 0)
    alike = np.zeros(len(keys), bool)
    alike[order[same]] = alike[order[same + 1]] = True
    return np.flatnonzero(alike)
