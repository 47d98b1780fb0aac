"""The largest values of each row, and with them a document's most similar training documents."""

import numpy as np
import scipy.sparse as sp

from mlc_core.compiling import exact_kernel, kernel
from mlc_core.executor import in_threads, row_chunks
from mlc_core.solvers.lanes import WIDTH, any_above, load, maximum, store
from mlc_core.solvers.products import Csr, is_dense, parts, require_match

QUERIES_A_TASK = 256
# A feature that this share of the documents has is quicker to add as a dense row.
COMMON_SHARE = 0.25


@exact_kernel
def _bar(values: np.ndarray, floor: float, k: int) -> float:
    """`floor`, or a higher value that k of the values exceed, and few more.

    Each of k groups whose largest value passes a bar has a value of its own that does.
    """
    blocks = 1 + 2 * k // WIDTH
    if len(values) < 2 * blocks * WIDTH:
        return floor
    tops = np.empty(blocks * WIDTH, np.float32)
    tops[:] = floor
    for start in range(0, len(values) // WIDTH - blocks + 1, blocks):
        for block in range(blocks):
            store(tops, block, maximum(load(values, start + block), load(tops, block)))
    bar, low, high = floor, tops[0], tops[0]
    for group in range(len(tops)):
        low, high = min(low, tops[group]), max(high, tops[group])
    for _ in range(10):
        middle, count = (low + high) / np.float32(2), 0
        for group in range(len(tops)):
            count += tops[group] > middle
        bar, low, high = (middle, middle, high) if count >= k else (bar, low, middle)
    return bar


@exact_kernel
def _select(values: np.ndarray, floor: float, found: np.ndarray, best: np.ndarray) -> None:
    """The largest values above `floor`, falling, the earlier first among equals; −1 for none."""
    last = len(found) - 1
    found[:], best[:] = -1, _bar(values, floor, len(found))
    for start in range(0, len(values), WIDTH):
        if start + WIDTH <= len(values) and not any_above(load(values, start // WIDTH), best[last]):
            continue
        for index in range(start, min(start + WIDTH, len(values))):
            if values[index] > best[last]:
                slot = last
                while slot > 0 and best[slot - 1] < values[index]:
                    found[slot], best[slot] = found[slot - 1], best[slot - 1]
                    slot -= 1
                found[slot], best[slot] = index, values[index]


@exact_kernel
def _select_rows(matrix: np.ndarray, floor: float, found: np.ndarray, best: np.ndarray) -> None:
    for row in range(len(matrix)):
        _select(matrix[row], floor, found[row], best[row])


def largest(matrix: np.ndarray, k: int, floor: float = -np.inf) -> tuple[np.ndarray, np.ndarray]:
    """Columns and values (rows, k) of each row's largest values above `floor`; −1 for none."""
    found, best = np.empty((len(matrix), k), np.int32), np.empty((len(matrix), k), np.float32)
    _select_rows(np.ascontiguousarray(matrix, np.float32), floor, found, best)
    return found, best


@kernel
def _search(
    queries: Csr,
    first: int,
    index: Csr,
    places: np.ndarray,
    common: np.ndarray,
    found: np.ndarray,
    best: np.ndarray,
) -> None:
    """places: (features,) each one's row in `common`, or −1 where `index` serves."""
    indptr, indices, data = queries
    starts, documents, values = index
    similarity = np.empty(common.shape[1], np.float32)
    for query in range(len(found)):
        similarity[:] = 0
        for entry in range(indptr[first + query], indptr[first + query + 1]):
            feature, value = indices[entry], data[entry]
            place = places[feature]
            if place >= 0:
                for document in range(len(similarity)):
                    similarity[document] += value * common[place, document]
            else:
                for posting in range(starts[feature], starts[feature + 1]):
                    similarity[documents[posting]] += value * values[posting]
        _select(similarity, 0.0, found[query], best[query])


def _common_rows(index: sp.csr_array, queries: int) -> tuple[np.ndarray, np.ndarray]:
    """`_search`'s places and dense rows; none for a few queries, which they would not repay."""
    features, documents = index.shape
    places = np.full(features, -1)
    if queries < QUERIES_A_TASK:
        return places, np.empty((0, documents), np.float32)
    common = np.flatnonzero(np.diff(index.indptr) > COMMON_SHARE * documents)
    places[common] = np.arange(len(common))
    return places, index[common].toarray().astype(np.float32, copy=False)


def nearest(queries: sp.csr_array, index: sp.csr_array, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The k largest positive dot products of each query with `index` (features, documents).

    Returns document numbers (−1 where there are fewer) and similarities, each (queries, k).
    """
    require_match(queries, index)
    count = queries.shape[0]
    found, best = np.empty((count, k), np.int32), np.empty((count, k), np.float32)
    if is_dense(index):
        dense = index.toarray()

        def search(rows: slice) -> None:
            found[rows], best[rows] = largest(queries[rows].toarray() @ dense, k, 0.0)
    else:
        asked, postings = parts(queries), parts(index)
        places, common = _common_rows(index, count)

        def search(rows: slice) -> None:
            _search(asked, rows.start, postings, places, common, found[rows], best[rows])

    in_threads(search, row_chunks(count, QUERIES_A_TASK))
    return found, best


@kernel
def _vote(found: np.ndarray, best: np.ndarray, k: int, labels: Csr, votes: np.ndarray) -> None:
    indptr, indices, _ = labels
    for query in range(len(found)):
        total = np.float32(0)
        for slot in range(k):
            total += best[query, slot]
        for slot in range(k):
            neighbour = found[query, slot]
            if neighbour >= 0:
                for entry in range(indptr[neighbour], indptr[neighbour + 1]):
                    votes[query, indices[entry]] += best[query, slot] / total


def vote(found: np.ndarray, best: np.ndarray, k: int, labels: sp.csr_array) -> np.ndarray:
    """(queries, labels): the share of the first k neighbours' similarity that has each label."""
    votes = np.zeros((len(found), labels.shape[1]), np.float32)
    _vote(found, best, min(k, found.shape[1]), parts(labels), votes)
    return votes
