"""Numeric columns, made fit for linear models without making sparse ones dense."""

from dataclasses import dataclass, field

import numpy as np
import scipy.sparse as sp

from mlc_core.data.dataset import feature_name
from mlc_core.errors import WorkbenchError
from mlc_core.features.source import Source
from mlc_core.features.tfidf import inverse_frequencies, weigh
from mlc_core.storable import ADDED, storable

# With fewer columns, or a larger share of them filled, data is measurements, not a bag of words.
MIN_BAG_COLUMNS, MAX_BAG_DENSITY = 100, 0.25
# Standardised values are cut here, so that one outlier cannot outweigh a row.
MAX_DEVIATIONS = 6.0


def column_sums(X: sp.csr_array, values: np.ndarray | None = None) -> np.ndarray:
    """Per column, the float64 sum of one value for each stored entry; by default their count."""
    return np.bincount(X.indices, values, X.shape[1])


def column_moments(X: sp.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Means and variances."""
    mean = column_sums(X, X.data) / X.shape[0]
    squares = column_sums(X, np.square(X.data, dtype=float)) / X.shape[0]
    return mean, np.maximum(squares - mean**2, 0)


def scale_columns(X: sp.csr_array, factors: np.ndarray) -> sp.csr_array:
    data = X.data * factors.astype(np.float32)[X.indices]
    return sp.csr_array((data, X.indices, X.indptr), X.shape)


def unit_rows(X: sp.csr_array) -> sp.csr_array:
    rows, columns = np.arange(X.shape[0]), np.arange(X.shape[1])
    return weigh(X, rows, columns, np.ones(X.shape[1]), False, 1.0)


@storable("numbers")
@dataclass(frozen=True, eq=False)
class Numbers:
    """The columns as given, but a missing value is the training mean and the mostly non-zero
    columns are `centred`, which keeps float32 precise where values lie far from 0."""

    mean: np.ndarray
    centred: np.ndarray
    feature_names: tuple[str, ...] | None
    first_feature: int = field(default=1, metadata=ADDED)

    @property
    def width(self) -> int:
        return len(self.mean)

    def names(self, columns: np.ndarray) -> list[str]:
        return [feature_name(at, self.feature_names, self.first_feature) for at in columns]

    def transform(self, source: Source) -> sp.csr_array:
        X = source.numbers()
        if X.shape[1] != self.width:
            raise WorkbenchError(
                f"The model needs {self.width} features, and these documents have {X.shape[1]}."
            )
        missing = ~np.isfinite(X.data)
        X.data[missing] = self.mean[X.indices[missing]]
        if not len(self.centred):
            return X
        means = sp.csr_array(
            (self.mean[self.centred], self.centred, [0, len(self.centred)]), (1, self.width)
        )
        return X - sp.csr_array(np.ones((X.shape[0], 1), np.float32)) @ means

    def is_sound(self) -> bool:
        return bool(((self.centred >= 0) & (self.centred < self.width)).all())


def fit_numbers(source: Source, centre: np.ndarray | bool = True) -> Numbers:
    X = source.numbers()
    known = np.isfinite(X.data)
    mean = column_sums(X, np.where(known, X.data, 0)) / np.maximum(
        X.shape[0] - column_sums(X, ~known), 1
    )
    centred = np.flatnonzero(centre & (column_sums(X) > X.shape[0] / 2)).astype(np.int32)
    given = source.documents
    return Numbers(mean.astype(np.float32), centred, given.feature_names, given.first_feature)


@storable("scaled numbers")
@dataclass(frozen=True, eq=False)
class ScaledNumbers:
    """Measurements are standardised. Word-like columns (many, sparse, never negative) are scaled
    to unit rows, after TF-IDF if they are counts. Rows have a norm of about `length`."""

    numbers: Numbers
    is_measurement: np.ndarray
    factors: np.ndarray
    are_counts: bool
    length: float

    @property
    def width(self) -> int:
        return self.numbers.width

    def names(self, columns: np.ndarray) -> list[str]:
        return self.numbers.names(columns)

    def transform(self, source: Source) -> sp.csr_array:
        X = self.numbers.transform(source)
        rows, columns = np.arange(X.shape[0]), np.arange(self.width)
        bag = np.where(self.is_measurement, -1, columns)
        result = weigh(X, rows, bag, self.factors, self.are_counts, self.length)
        if self.is_measurement.any():
            table = weigh(
                X, rows, np.where(self.is_measurement, columns, -1), self.factors, False, 0
            )
            np.clip(table.data, -MAX_DEVIATIONS, MAX_DEVIATIONS, out=table.data)
            result = result + table * np.float32(self.length / np.sqrt(self.is_measurement.sum()))
        return result

    def is_sound(self) -> bool:
        shapes = {self.is_measurement.shape, self.factors.shape, (self.width,)}
        return len(shapes) == 1 and self.numbers.is_sound()


def measurement_columns(X: sp.csr_array) -> np.ndarray:
    """Boolean (columns,): which ones hold measurements rather than word-like counts."""
    if X.shape[1] < MIN_BAG_COLUMNS:
        return np.ones(X.shape[1], bool)
    usual = column_sums(X) > X.shape[0] / 2
    if X.nnz > X.shape[0] * X.shape[1] * MAX_BAG_DENSITY:
        return np.ones(X.shape[1], bool)
    # In a bag, common words have values like the rest; a price beside one-hot columns has not.
    typical = np.median(np.abs(np.nan_to_num(X.data[:: X.nnz // 100_000 + 1]))) if X.nnz else 0
    stands_out = column_sums(X, np.abs(X.data) > 20 * typical) > column_sums(X) / 2
    has_negatives = column_sums(X, ~(X.data >= 0)) > 0
    return (usual & has_negatives) | (stands_out & (column_sums(X) > X.shape[0] / 20))


def fit_scaled_numbers(source: Source, length: float = 1.0) -> ScaledNumbers:
    is_measurement = measurement_columns(source.numbers())
    numbers = fit_numbers(source, is_measurement)
    X = numbers.transform(source)
    words = X.data[~is_measurement[X.indices]]
    are_counts = bool((words == np.rint(np.abs(words))).all())
    factors = inverse_frequencies(column_sums(X), X.shape[0]) if are_counts else np.ones(X.shape[1])
    if is_measurement.any():
        deviation = np.sqrt(column_moments(X)[1])
        standard = np.divide(1, deviation, out=np.zeros(X.shape[1]), where=deviation > 0)
        factors = np.where(is_measurement, standard, factors)
    return ScaledNumbers(numbers, is_measurement, factors.astype(np.float32), are_counts, length)
