"""Products of a matrix with weights, spread over the cores."""

from typing import Any, Literal

import numpy as np
import scipy.sparse as sp

from mlc_core.compiling import kernel
from mlc_core.executor import even_chunks, in_threads, one_blas_thread, row_chunks
from mlc_core.solvers import lanes
from mlc_core.solvers.lanes import load, spread, store

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]
# A result that will be read by columns is cheaper to turn piece by piece, while it is in the cache.
Order = Literal["C", "F"]

# Above this share of non-zeros, BLAS on dense chunks beats the sparse kernels.
DENSE_SHARE = 0.25
_DENSE_PIECE = 832


def parts(matrix: sp.csr_array) -> Csr:
    """The form that kernels take. Unsigned indices spare Numba its test for negative ones."""
    return (
        matrix.indptr.astype(np.uint64),
        matrix.indices.astype(np.int32, copy=False).view(np.uint32),
        matrix.data.astype(np.float32, copy=False),
    )


def require_match(left: sp.csr_array, right: np.ndarray | sp.csr_array) -> None:
    """Kernels do not check bounds, so their callers do."""
    if left.shape[1] != right.shape[0]:
        raise ValueError(f"Cannot multiply shapes {left.shape} and {right.shape}.")


def transposed(matrix: sp.csr_array) -> sp.csr_array:
    return matrix.T.tocsr()


def is_dense(matrix: sp.csr_array) -> bool:
    return bool(matrix.nnz > DENSE_SHARE * matrix.shape[0] * matrix.shape[1])


@kernel
def row_dot(matrix: Csr, row: int, weights: np.ndarray) -> Any:
    """One sparse row times a block of weights, as lanes."""
    indptr, indices, data = matrix
    total = spread(0)
    for entry in range(indptr[row], indptr[row + 1]):
        total = total + load(weights, indices[entry]) * data[entry]
    return total


@kernel
def add_row(matrix: Csr, row: int, factor: Any, weights: np.ndarray) -> None:
    """Add the outer product of one sparse row and the lanes `factor` to a block of weights."""
    indptr, indices, data = matrix
    for entry in range(indptr[row], indptr[row + 1]):
        store(weights, indices[entry], load(weights, indices[entry]) + factor * data[entry])


@kernel
def block_product(matrix: Csr, weights: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(out)):
        store(out, row, row_dot(matrix, row, weights))


@kernel
def _sparse_product(matrix: Csr, weights: Csr, first: int, out: np.ndarray) -> None:
    indptr, indices, data = matrix
    starts, columns, values = weights
    for row in range(len(out)):
        totals = out[row]
        for entry in range(indptr[first + row], indptr[first + row + 1]):
            feature, value = indices[entry], data[entry]
            for weight in range(starts[feature], starts[feature + 1]):
                totals[columns[weight]] += value * values[weight]


@one_blas_thread()
def dense_times(left: np.ndarray, right: np.ndarray, order: Order = "C") -> np.ndarray:
    """`left @ right`, in pieces along the result's longer side."""
    out = np.empty((len(left), right.shape[1]), np.result_type(left, right), order)
    chunks = even_chunks(max(out.shape), _DENSE_PIECE)
    if len(left) >= right.shape[1]:
        pieces = [(left[c], right, out[c]) for c in chunks]
    else:
        pieces = [(left, right[:, c], out[:, c]) for c in chunks]
    if order == "C":
        in_threads(lambda piece: np.matmul(*piece), pieces)
    else:
        in_threads(lambda piece: np.copyto(piece[2], piece[0] @ piece[1]), pieces)
    return out


def times(
    matrix: sp.csr_array, weights: np.ndarray | sp.csr_array, order: Order = "C"
) -> np.ndarray:
    """Dense float32 `matrix @ weights`. A row's result does not depend on the other rows."""
    require_match(matrix, weights)
    out = np.zeros((matrix.shape[0], weights.shape[1]), np.float32, order)
    indptr, indices, data = rows = parts(matrix)
    if sp.issparse(weights):
        sparse = parts(weights)
        in_threads(
            lambda c: _sparse_product(rows, sparse, c.start, out[c]), row_chunks(len(out), 2048)
        )
        return out
    if matrix.nnz < matrix.shape[1]:
        # A few documents should not pay for copying every feature's weights.
        used, renumbered = np.unique(indices, return_inverse=True)
        rows, weights = (indptr, renumbered.astype(np.uint32), data), weights[used]

    def one_block(columns: slice) -> None:
        result = lanes.block(len(out))
        block_product(rows, lanes.block(len(weights), weights[:, columns]), result)
        out[:, columns] = result[:, : columns.stop - columns.start]

    in_threads(one_block, row_chunks(weights.shape[1], lanes.WIDTH))
    return out
