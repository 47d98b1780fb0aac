"""The words, or numeric features, that tell a model most about a label."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from mlc_core.data.dataset import Documents, as_features, as_texts
from mlc_core.features.numeric import column_sums
from mlc_core.features.terms import count_terms
from mlc_core.models.model import Model
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run
from mlc_core.models.stacking import Mix

ROWS_WITH_LABEL, ROWS_WITHOUT_LABEL = 400, 1200
CHARACTERS_READ = 5000
CANDIDATES_A_WORD = 2


def linear_mix(model: Model) -> Mix:
    """The model's combiner; for the shared stacker, which is a network, the members' mean."""
    if isinstance(model.combiner, Mix):
        return model.combiner
    return Mix.by_hand(dict.fromkeys(model.combiner.names, 1.0), len(model.label_names))


def telling_words(
    run: Run, point: OperatingPoint | None, label: int, count: int = 15
) -> list[tuple[str, float]]:
    """Up to `count` whole words or feature names with their strengths, the strongest first.

    The candidates are those that go most with the label in the training rows. A strength is how
    much the word, alone in a document, raises the label's score in the final model. It is negative
    for a measurement whose low values speak for the label.
    """
    learning = run.split.learning
    has_label = run.dataset.labels[:, [label]].toarray()[learning, 0]
    positives = _spread(learning[has_label], ROWS_WITH_LABEL)
    others = _spread(learning[~has_label], ROWS_WITHOUT_LABEL)
    if not len(positives):
        return []
    sample = run.dataset.documents.take(np.r_[positives, others])
    wanted = CANDIDATES_A_WORD * count
    words = [] if sample.texts is None else _typical_words(sample.texts, len(positives), wanted)
    names, signs, texts, features = list(words), [1.0] * len(words), ["", *words], None
    if sample.features is not None:
        columns, values, directions, blank = _typical_values(
            sample.features, len(positives), wanted
        )
        probes = np.tile(blank, (len(texts) + len(columns), 1))
        probes[len(texts) + np.arange(len(columns)), columns] = values
        features = as_features(probes)
        names += [sample.feature_name(column) for column in columns]
        signs += directions.tolist()
        texts += [""] * len(columns)

    model = run.model(point)
    alone = Documents(None if sample.texts is None else as_texts(texts), features)
    scores = linear_mix(model).combine(model.member_scores(alone))[:, label]
    gains = scores[1:] - scores[0]
    best = np.argsort(-gains, kind="stable")[:count]
    return [(names[at], signs[at] * float(gains[at])) for at in best if gains[at] > 0]


def _spread(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[:: len(rows) // most + 1]


def _typical_words(texts: pa.LargeStringArray, positives: int, count: int) -> list[str]:
    """The words that set the first `positives` texts apart from the rest."""
    counted = count_terms(pc.utf8_slice_codeunits(texts, 0, CHARACTERS_READ), "words")
    inside = column_sums(counted.counts[:positives]) / positives
    outside = column_sums(counted.counts[positives:]) / max(len(texts) - positives, 1)
    # The arcsine steadies the variance, so that rare and common words compete fairly.
    gap = np.arcsin(np.sqrt(inside)) - np.arcsin(np.sqrt(outside))
    best = np.argsort(-gap, kind="stable")[:count]
    return counted.terms.take(best[gap[best] > 0]).to_pylist()


def _typical_values(X: sp.csr_array, positives: int, count: int) -> tuple[np.ndarray, ...]:
    """The columns that set the first `positives` rows apart, their usual value there, whether that
    is high (1) or low (−1), and a row that says nothing: missing values are read as the mean."""
    known = np.isfinite(X.data)
    filled = sp.csr_array((np.where(known, X.data, 0).astype(float), X.indices, X.indptr), X.shape)
    missing = sp.csr_array((~known, X.indices, X.indptr), X.shape)

    def mean(matrix: sp.csr_array, rows: slice) -> np.ndarray:
        present = matrix[rows].shape[0] - missing[rows].sum(axis=0)
        return matrix[rows].sum(axis=0) / np.maximum(present, 1)

    inside, overall = mean(filled, slice(positives)), mean(filled, slice(None))
    spread = np.sqrt(np.maximum(mean(filled**2, slice(None)) - overall**2, 1e-12))
    usual = column_sums(X) > X.shape[0] / 2
    gap = (inside - overall) / spread
    telling = np.where(usual, np.abs(gap), gap)
    best = np.argsort(-telling, kind="stable")[:count]
    best = best[telling[best] > 0]
    where_present = filled[:positives].sum(axis=0) / np.maximum(column_sums(X[:positives]), 1)
    values = np.where(usual, inside, where_present)
    return best, values[best], np.sign(gap[best]), np.where(usual, np.nan, 0).astype(np.float32)
