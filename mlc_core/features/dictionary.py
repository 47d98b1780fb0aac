"""Steps 1 to 6 of the dictionary method: normalise, PCA, encode, standardise."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from mlc_core.compiling import kernel
from mlc_core.executor import even_chunks, in_threads, row_chunks
from mlc_core.features.numeric import column_moments, scale_columns
from mlc_core.progress import SILENT, ChartPoint, Progress
from mlc_core.solvers.lbfgs import Design
from mlc_core.solvers.omp import learn_dictionary
from mlc_core.solvers.products import dense_times, is_dense, times, transposed
from mlc_core.solvers.subspace import leading_eigenvectors
from mlc_core.storable import storable

# Standardising fewer values than this would leave little more than their order.
MIN_CONTRAST_VALUES = 3
ROWS_A_CHUNK = 4096


def _reciprocal_root(values: np.ndarray) -> np.ndarray:
    return np.divide(1, np.sqrt(values), out=np.zeros(len(values)), where=values > 0)


@storable("standardiser")
@dataclass(frozen=True, eq=False)
class Standardiser:
    """x · scale − offset, for each column."""

    scale: np.ndarray
    offset: np.ndarray

    @classmethod
    def of_ranges(cls, X: sp.csr_array, epsilon: float) -> Standardiser:
        """Step 1: map each range to [−1, 1], then standardise; a constant column becomes 0."""
        mean, variance = column_moments(X)
        spans = (
            (X.max(axis=0).toarray() - X.min(axis=0).toarray()).astype(float) if X.nnz else 0 * mean
        )
        stretch = np.divide(2, spans, out=np.zeros(len(mean)), where=spans > 0)
        scale = stretch * _reciprocal_root(stretch**2 * variance + epsilon)
        return cls(scale.astype(np.float32), (scale * mean).astype(np.float32))

    @classmethod
    def of_columns(cls, values: np.ndarray, epsilon: float) -> Standardiser:
        """Step 6."""
        pieces = in_threads(lambda rows: _moments(values[rows]), even_chunks(len(values), 4096))
        sums, squares = np.sum(pieces, axis=0)
        mean = sums / len(values)
        variance = squares / len(values) - mean**2
        scale = _reciprocal_root(np.where(variance > 1e-10 * mean**2, variance, 0) + epsilon)
        return cls(scale.astype(np.float32), (scale * mean).astype(np.float32))

    def apply(self, values: np.ndarray) -> np.ndarray:
        """In place."""

        def one(rows: slice) -> None:
            values[rows] *= self.scale
            values[rows] -= self.offset

        in_threads(one, row_chunks(len(values), 64))
        return values


def _moments(values: np.ndarray) -> np.ndarray:
    """(2, columns) the sums, and the sums of squares."""
    totals = np.zeros((2, values.shape[1]))
    _add_moments(values, *totals)
    return totals


@kernel
def _add_moments(values: np.ndarray, sums: np.ndarray, squares: np.ndarray) -> None:
    for row in range(len(values)):
        for column in range(values.shape[1]):
            value = float(values[row, column])
            sums[column] += value
            squares[column] += value * value


@kernel
def _finish_rows(values: np.ndarray, floor: float, contrast: bool, epsilon: float) -> None:
    """Raise values to `floor`, then standardise each row if `contrast`."""
    size = values.shape[1]
    for row in range(len(values)):
        line = values[row]
        total = squares = 0.0
        for index in range(size):
            line[index] = max(line[index], np.float32(floor))
            total += line[index]
            squares += float(line[index]) ** 2
        if contrast and size >= MIN_CONTRAST_VALUES:
            spread = max(squares / size - (total / size) ** 2, 0.0) + epsilon
            mean, factor = np.float32(total / size), np.float32(spread**-0.5 if spread else 0.0)
            for index in range(size):
                line[index] = (line[index] - mean) * factor


@storable("pca")
@dataclass(frozen=True, eq=False)
class Pca:
    """Steps 1 and 2. components: (features, k); variances: (k,)."""

    normaliser: Standardiser
    components: np.ndarray
    variances: np.ndarray

    def transform(self, X: sp.csr_array) -> np.ndarray:
        values = times(scale_columns(X, self.normaliser.scale), self.components)
        values -= self.normaliser.offset @ self.components
        return values


def fit_pca(
    X: sp.csr_array, k: int, epsilon: float, seed: int = 0, progress: Progress = SILENT
) -> Pca:
    """k is lowered to the data's rank. Step 1 is affine, so it stays implicit and X sparse."""
    normaliser = Standardiser.of_ranges(X, epsilon)
    rows, features = X.shape
    if not normaliser.scale.any():
        return Pca(normaliser, np.zeros((features, 1), np.float32), np.zeros(1, np.float32))
    A, mean = scale_columns(X, normaliser.scale * np.float32(rows**-0.5)), normaliser.offset
    At = transposed(A)

    def covariance_times(basis: np.ndarray) -> np.ndarray:
        if is_dense(A):
            chunks = (A[chunk].toarray() for chunk in row_chunks(rows, ROWS_A_CHUNK))
            products = (dense_times(chunk.T, dense_times(chunk, basis)) for chunk in chunks)
            return sum(products, np.zeros_like(basis)) - np.outer(mean, mean @ basis)
        product, means = np.empty_like(basis), mean @ basis

        def one(columns: slice) -> None:
            uncentred = times(At, times(A, basis[:, columns]))
            product[:, columns] = uncentred - np.outer(mean, means[columns])

        in_threads(one, row_chunks(basis.shape[1], 32))
        return product

    k = min(k, features, max(rows - 1, 1))
    variances, components = leading_eigenvectors(
        covariance_times, features, k, seed, progress=progress
    )
    # An eigenvector's sign is arbitrary, and contrast normalisation depends on it.
    components *= np.sign(components[np.abs(components).argmax(axis=0), np.arange(len(variances))])
    return Pca(normaliser, components, variances)


def contrasted(values: np.ndarray, contrast: bool, epsilon: float) -> np.ndarray:
    """Step 3, in place."""
    _finish_rows(values, -np.inf, contrast, epsilon)
    return values


def encode(points: np.ndarray, atoms: np.ndarray, contrast: bool, epsilon: float) -> np.ndarray:
    """Step 5: max(Dᵀs, 0), contrast-normalised."""
    encodings = dense_times(points, atoms.T)
    in_threads(
        lambda rows: _finish_rows(encodings[rows], 0.0, contrast, epsilon),
        row_chunks(len(points), 1024),
    )
    return encodings


def fit_atoms(
    points: np.ndarray,
    d: int,
    q: int,
    iterations: int,
    seed: int = 0,
    progress: Progress = SILENT,
    layer: int = 1,
) -> np.ndarray:
    """Step 4: unit atoms (d, k). d is lowered to the number of rows."""
    chart = "Dictionary error" if layer == 1 else f"Dictionary error, layer {layer}"
    rounds = learn_dictionary(points, min(d, len(points)), q, iterations, seed)
    for number, state in enumerate(rounds, 1):
        progress.report(number / iterations, ChartPoint(chart, "Iteration", number, state.error))
    return state.atoms


@storable("dictionary features")
@dataclass(frozen=True, eq=False)
class DictionaryFeatures:
    """The classifier's columns: step 1's output if `normalised`, then the PCA values if
    `with_pca`, then each layer's encodings, then a constant 1 for the penalised bias."""

    normaliser: Standardiser
    pca: Pca | None
    layers: tuple[np.ndarray, ...]
    normalised: bool
    with_pca: bool
    contrast: bool
    epsilon: float
    sparse_standardiser: Standardiser
    dense_standardiser: Standardiser

    def points(self, X: sp.csr_array) -> np.ndarray:
        """S, (rows, k)."""
        assert self.pca is not None
        return contrasted(self.pca.transform(X), self.contrast, self.epsilon)

    def joined(self, X: sp.csr_array, points: np.ndarray | None = None) -> np.ndarray:
        """The dense columns before step 6. `points` spares computing S again."""
        widths = [len(atoms) for atoms in self.layers]
        if self.with_pca and self.pca is not None:
            widths.insert(0, self.pca.components.shape[1])
        values = np.empty((X.shape[0], sum(widths) + 1), np.float32)
        if not widths:
            return np.ones_like(values)
        below = self.points(X) if points is None else points

        def one(rows: slice) -> None:
            stages = [below[rows]]
            values[rows, -1] = 1
            for atoms in self.layers:
                stages.append(encode(stages[-1], atoms, self.contrast, self.epsilon))
            np.concatenate(stages[-len(widths) :], axis=1, out=values[rows, :-1])

        # Small chunks reuse the same memory; fresh pages cost more than the arithmetic.
        in_threads(one, even_chunks(X.shape[0], 512))
        return values

    def design(self, X: sp.csr_array, joined: np.ndarray | None = None) -> Design:
        dense = self.dense_standardiser.apply(self.joined(X) if joined is None else joined)
        if not self.normalised:
            return Design(
                sp.csr_array((X.shape[0], 0), dtype=np.float32), np.zeros(0, np.float32), dense
            )
        both = self.sparse_standardiser
        return Design(scale_columns(X, both.scale), both.offset, dense)


def join_features(
    X: sp.csr_array,
    normaliser: Standardiser,
    pca: Pca | None,
    layers: tuple[np.ndarray, ...],
    points: np.ndarray | None,
    classifier_input: str,
    contrast: bool,
    epsilon: float,
) -> tuple[DictionaryFeatures, Design]:
    """Learn step 6 on these rows; returns the finished features and these rows' design."""
    wanted = classifier_input.split("+")
    again = _reciprocal_root(normaliser.scale.astype(float) ** 2 * column_moments(X)[1] + epsilon)
    # The baseline is step 1's output as it is; joined with encodings it passes step 6 too.
    again = (again if layers else np.ones_like(again)).astype(np.float32)
    both = Standardiser(normaliser.scale * again, normaliser.offset * again)
    options = "normalised" in wanted, "pca" in wanted, contrast, epsilon
    features = DictionaryFeatures(normaliser, pca, layers, *options, both, both)
    joined = features.joined(X, points)
    standardiser = Standardiser.of_columns(joined, epsilon)
    standardiser.scale[-1], standardiser.offset[-1] = 1, 0
    features = replace(features, dense_standardiser=standardiser)
    return features, features.design(X, joined)
