"""A linear SVM with the squared hinge loss, by dual coordinate descent on a block of labels."""

import numpy as np
import scipy.sparse as sp

from mlc_core.compiling import kernel
from mlc_core.solvers import lanes
from mlc_core.solvers.lanes import any_above, load, maximum, spread, store
from mlc_core.solvers.losses import signs_of
from mlc_core.solvers.products import Csr, add_row, parts, row_dot

# A row this far beyond every label's margin is left out of the next epochs.
SAFE_MARGIN = 0.15
FULL_EPOCH_EVERY = 4
# Rates are smoothed as if this many typical rows were added on each side.
SMOOTHING = np.float32(10)


def fit_svm(
    X: sp.csr_array,
    Y: np.ndarray,
    C: float,
    scales: np.ndarray | None = None,
    seed: int = 0,
    epochs: int = 8,
) -> tuple[np.ndarray, np.ndarray]:
    """Minimise ½(‖w‖² + b²) + C Σ max(0, 1 − y (x·w + b))² for Y's (at most 32) columns.

    With `scales` (features, labels), each label sees its features multiplied by them; the weights
    that come back apply to the unscaled features. Returns (features, labels) and (labels,).
    """
    (rows, features), labels = X.shape, Y.shape[1]
    matrix = parts(X)
    # Spare lanes have sign 0 and never ask for an update.
    signs = lanes.block(rows, signs_of(Y))
    squares = lanes.block(0) if scales is None else lanes.block(features, scales**2)
    weights, bias, duals = lanes.block(features), lanes.block(1), lanes.block(rows)
    active = np.ones(rows, bool)
    random = np.random.default_rng(seed)
    for epoch in range(epochs):
        if epoch % FULL_EPOCH_EVERY == 1:
            active[:] = True
        order = random.permutation(np.flatnonzero(active))
        _epoch(matrix, order, signs, squares, 0.5 / C, duals, weights, bias, active)
    return weights[:, :labels], bias[0, :labels]


@kernel
def _epoch(
    matrix: Csr,
    order: np.ndarray,
    signs: np.ndarray,
    squares: np.ndarray,
    softness: float,
    duals: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
    active: np.ndarray,
) -> None:
    indptr, indices, data = matrix
    for row in order:
        sign, dual = load(signs, row), load(duals, row)
        margin = row_dot(matrix, row, weights) + load(bias, 0)
        wanted = sign * (sign - margin) - dual * softness
        if not any_above(maximum(wanted, dual), 0):
            active[row] = any_above(wanted + sign * sign * SAFE_MARGIN, 0)
            continue
        entries = range(indptr[row], indptr[row + 1])
        if len(squares):
            length = spread(0)
            for entry in entries:
                length = length + load(squares, indices[entry]) * (data[entry] * data[entry])
        else:
            plain = np.float32(0)
            for entry in entries:
                plain += data[entry] * data[entry]
            length = spread(plain)
        new = maximum(dual + wanted / (length + (1 + softness)), 0)
        move = (new - dual) * sign
        store(duals, row, new)
        store(bias, 0, load(bias, 0) + move)
        if len(squares):
            for entry in range(indptr[row], indptr[row + 1]):
                feature = indices[entry]
                push = move * load(squares, feature) * data[entry]
                store(weights, feature, load(weights, feature) + push)
        else:
            add_row(matrix, row, move, weights)


def telling_scales(X: sp.csr_array, Y: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """(features, labels): how much more often a feature occurs with a label than without it.

    The size of the log ratio of the two smoothed rates, as in naive Bayes. `frequencies` counts
    the rows that have each feature.
    """
    with_label = lanes.block(X.shape[1])
    _count_with_label(parts(X), lanes.block(len(Y), Y), with_label)
    positives = Y.sum(axis=0, dtype=np.float32)
    inside = with_label[:, : Y.shape[1]]
    outside = frequencies.astype(np.float32)[:, None] - inside
    base_rate = ((frequencies + 1) / np.float32(len(Y) + 1)).astype(np.float32)[:, None]
    ratio = (inside + SMOOTHING * base_rate) / (outside + SMOOTHING * base_rate + 1)
    ratio *= (len(Y) - positives + SMOOTHING) / (positives + SMOOTHING)
    return np.abs(np.log(ratio, out=ratio), out=ratio)


@kernel
def _count_with_label(matrix: Csr, truth: np.ndarray, counts: np.ndarray) -> None:
    indptr, indices, _ = matrix
    for row in range(len(truth)):
        has = load(truth, row)
        if any_above(has, 0):
            for entry in range(indptr[row], indptr[row + 1]):
                store(counts, indices[entry], load(counts, indices[entry]) + has)
