"""A small network that gives a probability for a (document, label) pair."""

from dataclasses import dataclass

import numpy as np

from mlc_core.compiling import kernel
from mlc_core.solvers.losses import to_probabilities
from mlc_core.storable import storable

HIDDEN = 32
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

    def forward(self, inputs: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The hidden values (pairs, HIDDEN) and logits (pairs,)."""
        hidden = inputs @ self.inner
        hidden += self.by_label[labels]
        np.maximum(hidden, 0, out=hidden)
        return hidden, hidden @ self.outer + inputs @ self.direct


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
    shapes = (size, HIDDEN), (label_count, HIDDEN), (HIDDEN,), (size,)
    ends = np.cumsum([np.prod(shape) for shape in shapes])

    def as_network(flat: np.ndarray) -> Network:
        return Network(
            *(
                part.reshape(shape)
                for part, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True)
            )
        )

    values, slopes, mean, square = np.zeros((4, ends[-1]), np.float32)
    network, gradient = as_network(values), as_network(slopes)
    network.inner[:] = random.normal(0, size**-0.5, shapes[0])
    network.outer[:] = random.normal(0, 0.1, HIDDEN)
    steps = int(np.clip(EPOCHS * emphasis.sum() / BATCH, 300, STEPS))
    cumulative = np.cumsum(emphasis, dtype=float)
    count = steps * BATCH
    draws = random.permutation(
        np.searchsorted(cumulative, (np.arange(count) + 0.5) * cumulative[-1] / count)
    )
    for step, batch in enumerate(draws.reshape(steps, BATCH), 1):
        x = inputs[batch]
        hidden, logits = network.forward(x, labels[batch])
        error = (to_probabilities(logits) - truth[batch]) / emphasis[batch]
        back = np.outer(error, network.outer)
        back *= hidden > 0
        np.matmul(x.T, back, out=gradient.inner)
        np.matmul(error, hidden, out=gradient.outer)
        np.matmul(error, x, out=gradient.direct)
        _sum_by_label(back, labels[batch], gradient.by_label)
        _adam(values, slopes, mean, square, step, decay, RATE * min(step / 20, 1 - step / steps))
    return network


@kernel
def _sum_by_label(rows: np.ndarray, labels: np.ndarray, sums: np.ndarray) -> None:
    sums[:] = 0
    for row in range(len(rows)):
        for unit in range(rows.shape[1]):
            sums[labels[row], unit] += rows[row, unit]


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
    length, shrink = (
        np.float32(rate * np.sqrt(1 - 0.99**step) / (1 - 0.9**step)),
        np.float32(rate * decay),
    )
    for index in range(len(values)):
        # The tiny constant keeps idle entries out of the slow subnormal range.
        slope = slopes[index] + np.float32(1e-12)
        mean[index] += np.float32(0.1) * (slope - mean[index])
        square[index] += np.float32(0.01) * (slope * slope - square[index])
        move = length * mean[index] / (np.sqrt(square[index]) + np.float32(EPS))
        values[index] -= move + shrink * values[index]
