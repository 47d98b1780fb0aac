"""Ridge regression for a block of labels and every α, by one conjugate-gradient run."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from mlc_core.compiling import kernel
from mlc_core.solvers import lanes
from mlc_core.solvers.lanes import load, spread, store
from mlc_core.solvers.products import Csr, add_row, block_product, parts, row_dot

MAX_ITERATIONS = 1000


def fit_ridge(
    X: sp.csr_array,
    Xt: sp.csr_array,
    Y: np.ndarray,
    alphas: Sequence[float],
    tolerance: float = 5e-3,
) -> tuple[list[np.ndarray], np.ndarray]:
    """Minimise ‖y − Xw − b‖² + α‖w‖² for each of Y's (at most 32) columns.

    Returns a (features, labels) array of weights for each α, and intercepts (alphas, labels).
    """
    (rows, features), labels = X.shape, Y.shape[1]
    mean = (Xt @ np.full(rows, 1 / rows, np.float32)).astype(np.float32)
    prior = Y.mean(axis=0)
    targets = lanes.block(rows, Y - prior)

    # Centring X is a rank-one correction of its Gram matrix, on whichever side is smaller.
    if rows <= features:
        correction = np.ones(rows, np.float32), (X @ mean).astype(np.float32)
        duals = _solve_shifted(parts(Xt), correction, targets, alphas, tolerance)
        solutions = [_block_times(Xt, dual) for dual in duals]
    else:
        correction = rows * mean, mean
        solutions = _solve_shifted(
            parts(X), correction, _block_times(Xt, targets), alphas, tolerance / 2
        )
    weights = [solution[:, :labels] for solution in solutions]
    return weights, np.array([prior - mean @ w for w in weights], np.float32)


def _block_times(matrix: sp.csr_array, block: np.ndarray) -> np.ndarray:
    out = lanes.block(matrix.shape[0])
    block_product(parts(matrix), block, out)
    return out


def _solve_shifted(
    A: Csr,
    correction: tuple[np.ndarray, np.ndarray],
    right: np.ndarray,
    alphas: Sequence[float],
    tolerance: float,
) -> list[np.ndarray]:
    """Solve (AᵀA − u vᵀ + α I) x = right for each α.

    Shifted systems share their Krylov space: each one's residual is the smallest α's times a
    number ζ, so only that system needs matrix products.
    """
    size, smallest = len(right), min(alphas)
    shifts = (np.array(alphas, float) - smallest)[:, None]
    residual, image = lanes.block(size, right), lanes.block(size)
    directions = [lanes.block(size, right) for _ in alphas]
    solutions = [lanes.block(size) for _ in alphas]
    lead = directions[int(np.argmin(alphas))]
    sums = lanes.block(1)

    norm = np.einsum("ij,ij->j", right, right).astype(float)
    goal = tolerance**2 * norm
    zeta = zeta_before = np.ones((len(alphas), lanes.WIDTH))
    step_before, momentum = np.ones(lanes.WIDTH), np.zeros(lanes.WIDTH)
    for _ in range(MAX_ITERATIONS):
        if not (going := norm > goal).any():
            break
        _apply(A, *correction, smallest, lead, image, sums)
        going &= sums[0] > 0
        step = _ratio(norm, sums[0], going)
        _reduce_residual(residual, image, _lanes(step), sums)
        denominator = step * momentum * (zeta_before - zeta) + zeta_before * step_before * (
            1 + shifts * step
        )
        growth = _ratio(zeta_before * step_before, denominator, going & (zeta > 1e-20))
        momentum = _ratio(sums[0], norm, going)
        norm = np.where(going, sums[0], 0.0)
        zeta, zeta_before, step_before = zeta * growth, zeta, step
        for index, (solution, direction) in enumerate(zip(solutions, directions, strict=True)):
            factors = _lanes(step * growth[index], zeta[index], momentum * growth[index] ** 2)
            _advance(solution, direction, residual, factors)
    return solutions


def _ratio(top: np.ndarray, bottom: np.ndarray, where: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros(where.shape), where=where)


def _lanes(*values: np.ndarray) -> np.ndarray:
    return np.array(values, np.float32)


@kernel
def _apply(
    A: Csr,
    u: np.ndarray,
    v: np.ndarray,
    alpha: float,
    x: np.ndarray,
    image: np.ndarray,
    sums: np.ndarray,
) -> None:
    """image = (AᵀA − u vᵀ + α I) x, and sums = x · image."""
    along_v = spread(0)
    for index in range(len(x)):
        along_v = along_v + load(x, index) * v[index]
    for index in range(len(x)):
        store(image, index, load(x, index) * alpha - along_v * u[index])
    for row in range(len(A[0]) - 1):
        add_row(A, row, row_dot(A, row, x), image)
    total = spread(0)
    for index in range(len(x)):
        total = total + load(x, index) * load(image, index)
    store(sums, 0, total)


@kernel
def _reduce_residual(
    residual: np.ndarray, image: np.ndarray, step: np.ndarray, sums: np.ndarray
) -> None:
    total = spread(0)
    for index in range(len(residual)):
        value = load(residual, index) - load(image, index) * load(step, 0)
        store(residual, index, value)
        total = total + value * value
    store(sums, 0, total)


@kernel
def _advance(
    solution: np.ndarray, direction: np.ndarray, residual: np.ndarray, factors: np.ndarray
) -> None:
    step, zeta, momentum = load(factors, 0), load(factors, 1), load(factors, 2)
    for index in range(len(solution)):
        old = load(direction, index)
        store(solution, index, load(solution, index) + old * step)
        store(direction, index, load(residual, index) * zeta + old * momentum)
