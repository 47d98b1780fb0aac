"""The leading eigenvectors of a covariance matrix that is known only through its products."""

from collections.abc import Callable

import numpy as np
import scipy.linalg as la

from mlc_core.executor import in_threads, row_chunks
from mlc_core.progress import SILENT, Progress
from mlc_core.solvers.eigen import eigenpairs
from mlc_core.solvers.products import dense_times

OVERSAMPLING = 16
# In float32, an eigenvalue this far below the largest may be rounding alone.
NOISE = 1e-5
_COLUMNS_A_PIECE = 208


def leading_eigenvectors(
    multiply: Callable[[np.ndarray], np.ndarray],
    size: int,
    k: int,
    seed: int = 0,
    iterations: int = 3,
    progress: Progress = SILENT,
) -> tuple[np.ndarray, np.ndarray]:
    """Falling eigenvalues (k,) and eigenvectors (size, k); fewer where the rank is lower.

    Exact where k is most of `size`, or `size` is small; otherwise by randomised subspace iteration.
    """
    if size <= max(1.5 * k, 400):
        return _leading(la.eigh(multiply(np.eye(size, dtype=np.float32)), driver="evd"), k)
    random = np.random.default_rng(seed)
    basis = random.random((size, k + OVERSAMPLING), np.float32) - np.float32(0.5)
    for iteration in range(iterations):
        basis = _orthonormal(multiply(basis))
        progress.report((iteration + 1) / (iterations + 2))
    projected = _symmetric_product(basis, multiply(basis))
    values, rotation = _leading(eigenpairs(projected, _gram(basis)), k)
    return values, dense_times(basis, rotation)


def _leading(rising: tuple[np.ndarray, np.ndarray], k: int) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = rising
    keep = np.flatnonzero(values > NOISE * max(values[-1], 1e-20))[::-1][:k]
    return values[keep], np.ascontiguousarray(vectors[:, keep], np.float32)


def _over_a_triangle(work: Callable[[slice], object], size: int) -> None:
    """`work` on each piece of a triangular matrix's columns, the tallest first."""
    in_threads(work, row_chunks(size, _COLUMNS_A_PIECE)[::-1])


def _symmetric_product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """leftᵀ right, where that is symmetric, so that only one half needs computing."""
    out = np.empty((left.shape[1],) * 2, np.float32)

    def one(c: slice) -> None:
        np.matmul(left[:, : c.stop].T, right[:, c], out[: c.stop, c])
        out[c, : c.start] = out[: c.start, c].T
        out[c, c] = np.triu(out[c, c]) + np.triu(out[c, c], 1).T

    _over_a_triangle(one, len(out))
    return out


def _gram(basis: np.ndarray) -> np.ndarray:
    """basisᵀ basis, lifted just enough to be positive definite in float32."""
    gram = _symmetric_product(basis, basis)
    gram[np.diag_indices_from(gram)] += 1e-6 * max(np.abs(gram).sum(axis=1).max(), 1)
    return gram


def _orthonormal(basis: np.ndarray) -> np.ndarray:
    """Nearly so, by Cholesky: several times as fast as a QR factorisation."""
    basis /= np.maximum(np.sqrt(np.einsum("ij,ij->j", basis, basis)), np.float32(1e-20))
    factor = la.cholesky(_gram(basis).T, lower=True, overwrite_a=True, check_finite=False)
    inverse, _ = la.lapack.strtri(factor, lower=True, overwrite_c=True)
    out = np.empty_like(basis)
    _over_a_triangle(
        lambda c: np.matmul(basis[:, : c.stop], inverse[c, : c.stop].T, out[:, c]), len(inverse)
    )
    return out
