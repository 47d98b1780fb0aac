"""A small network that gives a probability for a (document, label) pair."""

from dataclasses import dataclass

import numpy as np

from mlc_core.compiling import kernel
from mlc_core.solvers.lanes import WIDTH, load, maximum, store
from mlc_core.storable import storable

HIDDEN = WIDTH
BATCH = 512
STEPS = 3000
EPOCHS = 16
# Adam's ε, for slopes that are summed over a batch. It also keeps a rare label's own weights small.
EPS = 0.1
RATE = 0.01


@storable("network")
@dataclass(frozen=True, eq=False)
class Network:
    """logit = relu(x · inner + by_label[label]) · outer + x · direct. x holds a constant 1."""

    inner: np.ndarray
    by_label: np.ndarray
    outer: np.ndarray
    direct: np.ndarray

    def logits(self, inputs: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """(pairs,) from float32 inputs (pairs, size) and each pair's label."""
        size, label_count = inputs.shape[1], max(len(self.by_label), labels.max(initial=0) + 1)
        arrays = self.inner, self.by_label, self.outer, self.direct
        # Kernels do not check bounds, and a model file may hold anything.
        if tuple(array.shape for array in arrays) != _shapes(size, label_count):
            raise ValueError("The network does not fit these inputs.")
        weights = tuple(np.array(array, np.float32, order="C") for array in arrays)
        hidden, logits = np.empty((BATCH, HIDDEN), np.float32), np.empty(len(inputs), np.float32)
        _forward(np.ascontiguousarray(inputs), labels.astype(np.int64), weights, hidden, logits)
        return logits


def _shapes(size: int, label_count: int) -> tuple[tuple[int, ...], ...]:
    return (size, HIDDEN), (label_count, HIDDEN), (HIDDEN,), (size,)


def fit_network(
    inputs: np.ndarray,
    labels: np.ndarray,
    truth: np.ndarray,
    emphasis: np.ndarray,
    label_count: int,
    decay: float,
    seed: int,
) -> Network:
    """Minimise log loss by Adam with weight decay. Pairs are drawn in proportion to `emphasis`
    and weighted back, which spends the steps on the uncertain ones without biasing the result."""
    random = np.random.default_rng(seed)
    size = inputs.shape[1]
    shapes = _shapes(size, label_count)
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    values, slopes, mean, square = np.zeros((4, ends[-1]), np.float32)
    weights, gradient = (
        tuple(map(np.reshape, np.split(flat, ends[:-1]), shapes, strict=True))
        for flat in (values, slopes)
    )
    network = Network(*weights)
    network.inner[:] = random.normal(0, size**-0.5, shapes[0])
    network.outer[:] = random.normal(0, 0.1, HIDDEN)
    steps = int(np.clip(EPOCHS * emphasis.sum() / BATCH, 300, STEPS))
    cumulative = np.cumsum(emphasis, dtype=float)
    count = steps * BATCH
    draws = random.permutation(
        np.searchsorted(cumulative, (np.arange(count) + 0.5) * cumulative[-1] / count)
    )
    pairs = inputs, labels.astype(np.int64), truth, emphasis.astype(np.float32)
    batch = np.empty((BATCH, size), np.float32), np.empty(BATCH, np.int64)
    hidden, logits = np.empty((BATCH, HIDDEN), np.float32), np.empty(BATCH, np.float32)
    for step, drawn in enumerate(draws.reshape(steps, BATCH), 1):
        rate = RATE * min(step / 20, 1 - step / steps)
        _slopes(drawn, *pairs, weights, *batch, hidden, logits, gradient)
        _adam(values, slopes, mean, square, step, decay, rate)
    return network


@kernel
def _forward(
    inputs: np.ndarray, labels: np.ndarray, weights: tuple, hidden: np.ndarray, logits: np.ndarray
) -> None:
    """`hidden` (BATCH, HIDDEN) is left with the last batch's values."""
    inner, by_label, outer, direct = weights
    for row in range(len(inputs)):
        total, logit = load(by_label, labels[row]), np.float32(0)
        for column in range(len(direct)):
            total = total + load(inner, column) * inputs[row, column]
        store(hidden, row % BATCH, maximum(total, 0))
        for column in range(len(direct)):
            logit += inputs[row, column] * direct[column]
        for unit in range(HIDDEN):
            logit += hidden[row % BATCH, unit] * outer[unit]
        logits[row] = logit


@kernel
def _slopes(
    drawn: np.ndarray,
    all_inputs: np.ndarray,
    all_labels: np.ndarray,
    truth: np.ndarray,
    emphasis: np.ndarray,
    weights: tuple,
    inputs: np.ndarray,
    labels: np.ndarray,
    hidden: np.ndarray,
    logits: np.ndarray,
    gradient: tuple,
) -> None:
    """Add the drawn pairs' gradient to `gradient`; the four arrays before it are scratch."""
    inner, by_label, outer, direct = gradient
    for row in range(BATCH):
        labels[row] = all_labels[drawn[row]]
        for column in range(len(direct)):
            inputs[row, column] = all_inputs[drawn[row], column]
    _forward(inputs, labels, weights, hidden, logits)
    for row in range(BATCH):
        miss = 1 / (1 + np.exp(-max(logits[row], -80))) - truth[drawn[row]]
        error = np.float32(miss / emphasis[drawn[row]])
        for column in range(len(direct)):
            direct[column] += error * inputs[row, column]
        for unit in range(HIDDEN):
            outer[unit] += error * hidden[row, unit]
            hidden[row, unit] = error * weights[2][unit] * np.float32(hidden[row, unit] > 0)
        store(by_label, labels[row], load(by_label, labels[row]) + load(hidden, row))
    for column in range(len(direct)):
        total = load(inner, column)
        for row in range(BATCH):
            total = total + load(hidden, row) * inputs[row, column]
        store(inner, column, total)


@kernel
def _adam(
    values: np.ndarray,
    slopes: np.ndarray,
    mean: np.ndarray,
    square: np.ndarray,
    step: int,
    decay: float,
    rate: float,
) -> None:
    """One step, which leaves `slopes` at zero."""
    length, shrink = (
        np.float32(rate * np.sqrt(1 - 0.99**step) / (1 - 0.9**step)),
        np.float32(rate * decay),
    )
    for index in range(len(values)):
        # The tiny constant keeps idle entries out of the slow subnormal range.
        slope, slopes[index] = slopes[index] + np.float32(1e-12), 0
        mean[index] += np.float32(0.1) * (slope - mean[index])
        square[index] += np.float32(0.01) * (slope * slope - square[index])
        move = length * mean[index] / (np.sqrt(square[index]) + np.float32(EPS))
        values[index] -= move + shrink * values[index]
