"""L1 logistic regression: proximal Newton on a working set, warm-started from one C to the next."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from mlc_core.compiling import kernel
from mlc_core.solvers import lanes
from mlc_core.solvers.losses import loss_along, signs_of
from mlc_core.solvers.products import Csr, block_product, parts

MAX_ROUNDS = 200
NEWTON_STEPS = 2
MAX_PASSES = 30
# The logit of a label that is always on; its negative gives a probability of exactly 0.
CERTAIN = 50.0


def fit_l1_logistic(
    Xt: sp.csr_array, Y: np.ndarray, Cs: Sequence[float], tolerance: float = 0.1
) -> tuple[list[sp.csr_array], np.ndarray]:
    """Minimise ‖w‖₁ + C Σ log loss, with a free intercept, for Y's (at most 32) columns.

    Stops when no weight's optimality condition is off by more than `tolerance` of the penalty.
    Returns sparse (labels, features) weights for each C, and intercepts (Cs, labels).
    """
    (features, rows), labels = Xt.shape, Y.shape[1]
    columns = parts(Xt)
    signs = signs_of(Y.T)
    positives = Y.sum(axis=0)
    varies = (positives > 0) & (positives < rows)
    odds = np.maximum(positives, 1) / np.maximum(rows - positives, 1)
    bias = np.where(varies, np.log(odds), np.where(positives, CERTAIN, -CERTAIN))
    weights = np.zeros((labels, features), np.float32)
    margins = np.repeat(bias.astype(np.float32)[:, None], rows, axis=1)
    slopes = lanes.block(rows, positives / rows - Y)
    gradients = lanes.block(features)
    block_product(columns, slopes, gradients)
    state = gradients, weights, bias, margins, slopes
    buffers = (
        np.empty((2, features), np.uint32),
        np.empty(features, np.float32),
        np.empty((4, features)),
        np.zeros((3, rows), np.float32),
    )

    solutions: dict[float, tuple[sp.csr_array, np.ndarray]] = {}
    for C in sorted(set(Cs)):
        going = varies.copy()
        for _ in range(MAX_ROUNDS):
            _round(columns, signs, 1 / C, tolerance, going, *state, *buffers)
            if not going.any():
                break
            # The one pass over the whole matrix serves all labels at once.
            block_product(columns, slopes, gradients)
        solutions[C] = sp.csr_array(weights), bias.astype(np.float32)
    return [solutions[C][0] for C in Cs], np.array([solutions[C][1] for C in Cs])


@kernel
def _violation(weight: float, gradient: float, penalty: float) -> float:
    if weight == 0:
        return abs(gradient) - penalty
    return abs(gradient + penalty) if weight > 0 else abs(gradient - penalty)


@kernel
def _round(
    columns: Csr,
    signs: np.ndarray,
    penalty: float,
    tolerance: float,
    going: np.ndarray,
    gradients: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
    margins: np.ndarray,
    slopes: np.ndarray,
    sets: np.ndarray,
    excess: np.ndarray,
    by_slot: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """For each unfinished label, choose a working set and improve its weights."""
    features, rows = weights.shape[1], margins.shape[1]
    working, outside = sets[0], sets[1]
    for label in range(len(going)):
        if not going[label]:
            continue
        size, wanting, worst = 0, 0, 0.0
        for feature in range(features):
            weight, gradient = weights[label, feature], gradients[feature, label]
            if weight == 0 and abs(gradient) <= penalty:
                continue
            violation = _violation(weight, gradient, penalty)
            worst = max(worst, violation)
            if weight != 0:
                working[size] = feature
                size += 1
            else:
                outside[wanting], excess[wanting] = feature, violation
                wanting += 1
        if worst <= tolerance * penalty:
            going[label] = False
            continue
        # Admit about the worst `room` offenders: the set may double each round.
        room, bar = max(size, 24), 0.0
        if wanting > room:
            low, high = 0.0, worst
            for _ in range(14):
                bar = (low + high) / 2
                count = 0
                for index in range(wanting):
                    count += excess[index] > bar
                low, high = (bar, high) if count > room else (low, bar)
            bar = low
        for index in range(wanting):
            if excess[index] >= bar:
                working[size] = outside[index]
                size += 1
        goal = max(0.5 * tolerance * penalty, 0.1 * worst)
        bias[label], going[label] = _newton(
            columns, working[:size], signs[label], penalty, goal,
            weights[label], bias[label], margins[label], by_slot, scratch,
        )  # fmt: skip
        for row in range(rows):
            slopes[row, label] = scratch[0, row]


@kernel
def _newton(
    columns: Csr,
    working: np.ndarray,
    signs: np.ndarray,
    penalty: float,
    goal: float,
    weights: np.ndarray,
    bias: float,
    margins: np.ndarray,
    by_slot: np.ndarray,
    scratch: np.ndarray,
) -> tuple[float, bool]:
    """A few damped Newton steps. Returns the intercept, and whether anything moved."""
    indptr, indices, data = columns
    slopes, curvatures, change = scratch[0], scratch[1], scratch[2]
    size = len(working)
    gradient, diagonal, mean, target = by_slot[0], by_slot[1], by_slot[2], by_slot[3]
    loss = loss_along(margins, change, 0.0, signs, False, slopes, curvatures)
    moved = False
    for _ in range(NEWTON_STEPS):
        total_slope, total_curvature = 0.0, 1e-12
        for row in range(len(margins)):
            total_slope += slopes[row]
            total_curvature += curvatures[row]
        # Centring each column under the curvatures takes the intercept out of the problem.
        worst = abs(total_slope)
        for slot in range(size):
            feature = working[slot]
            slope = first = second = np.float32(0)
            for entry in range(indptr[feature], indptr[feature + 1]):
                weighted = curvatures[indices[entry]] * data[entry]
                slope += slopes[indices[entry]] * data[entry]
                first += weighted
                second += weighted * data[entry]
            worst = max(worst, _violation(weights[feature], slope, penalty))
            mean[slot] = first / total_curvature
            gradient[slot] = slope - mean[slot] * total_slope
            diagonal[slot] = max(second - first * mean[slot], 1e-5 * second + 1e-12)
        if moved and worst <= goal:
            break

        for slot in range(size):
            target[slot] = weights[working[slot]]
        change[:] = 0
        shift = _descend(
            columns, working, curvatures, total_curvature, gradient, diagonal, mean,
            penalty, max(0.5 * goal, 0.1 * worst), target, change,
        )  # fmt: skip
        bias_step = -total_slope / total_curvature - shift
        expected = 0.0
        for row in range(len(margins)):
            change[row] += np.float32(bias_step)
            expected += slopes[row] * change[row]
        for slot in range(size):
            expected += penalty * (abs(target[slot]) - abs(weights[working[slot]]))

        step = 1.0
        while True:
            trial = loss_along(margins, change, step, signs, False, slopes, curvatures)
            gain = trial - loss
            for slot in range(size):
                old = weights[working[slot]]
                gain += penalty * (abs(old + step * (target[slot] - old)) - abs(old))
            # The last term allows for the rounding of float32 losses.
            if gain <= 0.01 * step * expected + 1e-7 * loss:
                break
            step /= 2
            if step < 1e-9:
                return bias, moved
        for slot in range(size):
            old = weights[working[slot]]
            weights[working[slot]] = old + step * (target[slot] - old)
        for row in range(len(margins)):
            margins[row] += np.float32(step) * change[row]
        bias, loss, moved = bias + step * bias_step, trial, True
    return bias, moved


@kernel
def _descend(
    columns: Csr,
    working: np.ndarray,
    curvatures: np.ndarray,
    total_curvature: float,
    gradient: np.ndarray,
    diagonal: np.ndarray,
    mean: np.ndarray,
    penalty: float,
    goal: float,
    target: np.ndarray,
    change: np.ndarray,
) -> float:
    """Coordinate descent on the quadratic model. Returns the weighted mean of `change`."""
    indptr, indices, data = columns
    shift = 0.0
    for _ in range(MAX_PASSES):
        worst = 0.0
        for slot in range(len(working)):
            feature = working[slot]
            pull = np.float32(0)
            for entry in range(indptr[feature], indptr[feature + 1]):
                pull += data[entry] * curvatures[indices[entry]] * change[indices[entry]]
            slope = gradient[slot] + pull - mean[slot] * shift * total_curvature
            free = target[slot] - slope / diagonal[slot]
            new = np.sign(free) * max(abs(free) - penalty / diagonal[slot], 0.0)
            move = new - target[slot]
            # Moves far below the goal are not worth a pass over the column.
            if abs(move) * diagonal[slot] < 0.2 * goal and (new != 0 or move == 0):
                continue
            worst = max(worst, abs(move) * diagonal[slot])
            target[slot] = new
            shift += move * mean[slot]
            for entry in range(indptr[feature], indptr[feature + 1]):
                change[indices[entry]] += np.float32(move) * data[entry]
        if worst <= goal:
            break
    return shift
