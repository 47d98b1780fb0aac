"""L2-penalised linear classifiers for all labels at once, by preconditioned L-BFGS.

Each label has its own history, step length and end; they share only the two matrix products of
an iteration. Vectors are stored a label a row.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from mlc_core.compiling import kernel
from mlc_core.executor import even_chunks, in_threads, row_chunks
from mlc_core.solvers.losses import loss_along, signs_of
from mlc_core.solvers.products import dense_times, times, transposed
from mlc_core.solvers.subspace import leading_eigenvectors
from mlc_core.storable import storable

HISTORY = 8
MAX_ITERATIONS = 300
LABELS_A_BATCH = 256
PRECONDITIONER_RANK = 160
PRECONDITIONER_ROWS = 4000
_VALUES_A_PIECE = 250_000


@storable("design")
@dataclass(frozen=True, eq=False)
class Design:
    """The columns [sparse − offset, dense], without ever forming the first part."""

    sparse: sp.csr_array
    offset: np.ndarray
    dense: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.dense), len(self.offset) + self.dense.shape[1]

    def take(self, rows: np.ndarray | slice) -> Design:
        return Design(self.sparse[rows], self.offset, self.dense[rows])

    def margins(self, weights: np.ndarray) -> np.ndarray:
        """(labels, columns) to (labels, rows)."""
        split = len(self.offset)
        # BLAS is quicker with the tall matrix on the left, even counting the copy.
        result = dense_times(self.dense, weights[:, split:].T, "F")
        if split:
            first = weights[:, :split]
            result += times(self.sparse, first.T, "F") - first @ self.offset
        return result.T

    def pull(self, slopes: np.ndarray) -> np.ndarray:
        """(labels, rows) to (labels, columns)."""
        if not len(self.offset):
            return dense_times(slopes, self.dense)
        first = times(self._sparse_transposed, slopes.T, "F").T
        first -= np.outer(slopes.sum(axis=1), self.offset)
        return np.hstack([first, dense_times(slopes, self.dense)])

    @cached_property
    def _sparse_transposed(self) -> sp.csr_array:
        return transposed(self.sparse)


@dataclass(frozen=True)
class Stacked:
    """One design's rows, then another's, without copying either."""

    upper: Design
    lower: Design

    @property
    def shape(self) -> tuple[int, int]:
        return self.upper.shape[0] + self.lower.shape[0], self.upper.shape[1]

    def margins(self, weights: np.ndarray) -> np.ndarray:
        return np.hstack([self.upper.margins(weights), self.lower.margins(weights)])

    def pull(self, slopes: np.ndarray) -> np.ndarray:
        rows = self.upper.shape[0]
        return self.upper.pull(slopes[:, :rows]) + self.lower.pull(slopes[:, rows:])


@storable("spectrum")
@dataclass(frozen=True, eq=False)
class Spectrum:
    """The strongest directions (columns, rank) of a design, with their mean squares."""

    values: np.ndarray
    vectors: np.ndarray


def spectrum_of(design: Design, seed: int = 0) -> Spectrum:
    """Correlated columns make a few directions very steep; knowing them saves most iterations."""
    rows, columns = design.shape
    sample = design.take(slice(None, None, -(-rows // PRECONDITIONER_ROWS)))

    def multiply(basis: np.ndarray) -> np.ndarray:
        product = sample.pull(sample.margins(np.ascontiguousarray(basis.T)))
        return np.ascontiguousarray(product.T) / np.float32(sample.shape[0])

    return Spectrum(*leading_eigenvectors(multiply, columns, PRECONDITIONER_RANK, seed, 1))


def fit_penalised(
    design: Design | Stacked,
    Y: np.ndarray,
    penalty: float,
    spectrum: Spectrum,
    start: np.ndarray | None = None,
    hinge: bool = False,
    tolerance: float = 1e-3,
    report: Callable[[float], None] = lambda share: None,
) -> tuple[np.ndarray, float]:
    """Minimise mean loss + penalty · ‖θ‖² for each column of the boolean Y (rows, labels).

    A label is done when a step gains less than `tolerance` of its objective. Returns the weights
    (labels, columns) and the labels' mean objective.
    """
    labels = Y.shape[1]
    weights = np.zeros((labels, design.shape[1]), np.float32) if start is None else start.copy()
    objectives = np.zeros(labels)
    for batch in row_chunks(labels, LABELS_A_BATCH):
        signs = signs_of(Y[:, batch].T)
        search = _Search(design, signs, penalty, spectrum, hinge, weights[batch], objectives[batch])
        going = np.arange(len(signs))
        for iteration in range(MAX_ITERATIONS):
            going = going[search.step(going, iteration) > tolerance]
            unfinished = len(going) * 0.9**iteration
            report((batch.stop - unfinished) / labels)
            if not len(going):
                break
    return weights, float(objectives.mean())


class _Search:
    """The state of one batch of labels. `weights` and `objectives` are updated in place."""

    def __init__(
        self,
        design: Design | Stacked,
        signs: np.ndarray,
        penalty: float,
        spectrum: Spectrum,
        hinge: bool,
        weights: np.ndarray,
        objectives: np.ndarray,
    ) -> None:
        self.design, self.signs, self.penalty, self.spectrum = design, signs, penalty, spectrum
        self.hinge, self.weights, self.objectives = hinge, weights, objectives
        labels, columns = weights.shape
        self.margins = design.margins(weights) if weights.any() else np.zeros_like(signs)
        self.slopes, self.curvature = np.empty_like(signs), np.empty(labels)
        self.moves, self.turns = np.empty((2, labels, HISTORY, columns), np.float32)
        self.gradients = np.zeros_like(weights)
        everyone = np.arange(labels)
        self._advance(everyone, np.zeros_like(weights), np.zeros_like(signs), 0)

    def step(self, going: np.ndarray, iteration: int) -> np.ndarray:
        """One iteration for these labels; returns the share of its objective that each gained."""
        direction = self.design.pull(self.slopes[going])

        def aim(some: slice) -> None:
            labels, vectors = going[some], direction[some]
            vectors += np.float32(2 * self.penalty) * self.weights[labels]
            shares = np.zeros((len(labels), HISTORY), np.float32)
            history = labels, iteration, self.moves, self.turns, shares
            _first_loop(vectors, self.gradients, *history)
            vectors[:] = self._precondition(
                vectors, self.curvature[labels, None].astype(np.float32)
            )
            _second_loop(vectors, *history)

        in_threads(aim, self._shares_of(going))
        before = self.objectives[going]
        self._advance(going, direction, self.design.margins(direction), iteration)
        return 1 - self.objectives[going] / before

    def _shares_of(self, going: np.ndarray) -> list[slice]:
        """Pieces that are worth a thread."""
        return even_chunks(len(going), max(8, _VALUES_A_PIECE // sum(self.design.shape)))

    def _precondition(self, vectors: np.ndarray, curvature: np.ndarray) -> np.ndarray:
        """Divide by the Hessian that the label would have if all its rows curved alike."""
        values, basis = self.spectrum.values, self.spectrum.vectors
        ridge = np.float32(2 * self.penalty)
        rest = 1 / (curvature * values[-1] * np.float32(0.5) + ridge)
        extra = (vectors @ basis) * (1 / (curvature * values + ridge) - rest)
        return vectors * rest + extra @ basis.T

    def _advance(
        self, going: np.ndarray, direction: np.ndarray, change: np.ndarray, iteration: int
    ) -> None:
        state = self.weights, self.margins, self.slopes, self.curvature, self.objectives, self.moves
        problem = self.signs, self.penalty, self.hinge, iteration % HISTORY
        in_threads(
            lambda c: _line_search(going[c], direction[c], change[c], *problem, *state),
            self._shares_of(going),
        )


@kernel
def _dot(left: np.ndarray, right: np.ndarray) -> float:
    total = np.float32(0)
    for index in range(len(left)):
        total += left[index] * right[index]
    return float(total)


@kernel
def _add(target: np.ndarray, factor: float, source: np.ndarray) -> None:
    for index in range(len(target)):
        target[index] += np.float32(factor) * source[index]


@kernel
def _first_loop(
    vectors: np.ndarray,
    gradients: np.ndarray,
    going: np.ndarray,
    iteration: int,
    moves: np.ndarray,
    turns: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Record how the gradient turned, then run the first half of the two-loop recursion."""
    for slot, label in enumerate(going):
        vector, newest = vectors[slot], (iteration - 1) % HISTORY
        for index in range(len(vector)):
            turns[label, newest, index] = vector[index] - gradients[label, index]
            gradients[label, index] = vector[index]
        for past in range(iteration - 1, max(iteration - HISTORY, 0) - 1, -1):
            move, turn = moves[label, past % HISTORY], turns[label, past % HISTORY]
            overlap = _dot(move, turn)
            if overlap > 0:
                shares[slot, past % HISTORY] = _dot(move, vector) / overlap
                _add(vector, -float(shares[slot, past % HISTORY]), turn)


@kernel
def _second_loop(
    vectors: np.ndarray,
    going: np.ndarray,
    iteration: int,
    moves: np.ndarray,
    turns: np.ndarray,
    shares: np.ndarray,
) -> None:
    for slot, label in enumerate(going):
        for past in range(max(iteration - HISTORY, 0), iteration):
            move, turn = moves[label, past % HISTORY], turns[label, past % HISTORY]
            overlap = _dot(move, turn)
            if overlap > 0:
                back = _dot(turn, vectors[slot]) / overlap
                _add(vectors[slot], shares[slot, past % HISTORY] - back, move)


@kernel
def _line_search(
    going: np.ndarray,
    directions: np.ndarray,
    changes: np.ndarray,
    signs: np.ndarray,
    penalty: float,
    hinge: bool,
    newest: int,
    weights: np.ndarray,
    margins: np.ndarray,
    slopes: np.ndarray,
    curvature: np.ndarray,
    objectives: np.ndarray,
    moves: np.ndarray,
) -> None:
    """Go to the minimum along each direction: with the margins' change known, that is cheap."""
    rows = margins.shape[1]
    curvatures = np.empty(rows, np.float32)
    for slot, label in enumerate(going):
        direction, change, slope = directions[slot], changes[slot], slopes[label]
        across, length = _dot(weights[label], direction), _dot(direction, direction)
        # Directions point uphill, so steps are negative; Newton is kept inside a bracket.
        step, low, high = -1.0, -np.inf, 0.0
        for attempt in range(20):
            loss = loss_along(margins[label], change, step, signs[label], hinge, slope, curvatures)
            first = _dot(slope, change) / rows + 2 * penalty * (across + step * length)
            bend = np.float32(0)
            for row in range(rows):
                bend += curvatures[row] * change[row] * change[row]
            second = bend / rows + 2 * penalty * length
            if second <= 0 or abs(first) <= 0.01 * abs(step) * second or attempt == 19:
                break
            low, high = (low, step) if first > 0 else (step, high)
            newton = max(step - first / second, 4 * step)
            step = newton if low < newton < high else (low + high) / 2
        _add(weights[label], step, direction)
        _add(margins[label], step, change)
        moves[label, newest] = 0
        _add(moves[label, newest], step, direction)
        total = 0.0
        for row in range(rows):
            total += curvatures[row]
            slope[row] /= np.float32(rows)
        curvature[label] = total / rows
        objectives[label] = loss / rows + penalty * _dot(weights[label], weights[label])
