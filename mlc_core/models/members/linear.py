"""Members whose score is a weighted sum of the features."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy.sparse as sp

from mlc_core.data.dataset import Documents, as_texts
from mlc_core.executor import row_chunks
from mlc_core.features.numeric import column_sums, unit_rows
from mlc_core.features.source import Source
from mlc_core.features.tfidf import Tfidf
from mlc_core.models.member_settings import (
    CentroidSettings,
    LogisticSettings,
    NamesSettings,
    RidgeSettings,
    SvmSettings,
)
from mlc_core.models.members.base import Examples, truth_of
from mlc_core.solvers.l1_logistic import CERTAIN, fit_l1_logistic
from mlc_core.solvers.lanes import WIDTH
from mlc_core.solvers.losses import to_probabilities
from mlc_core.solvers.products import times, transposed
from mlc_core.solvers.ridge import fit_ridge
from mlc_core.solvers.svm import fit_svm, telling_scales
from mlc_core.storable import storable

# An SVM's margin times this is roughly a logit.
MARGIN_TO_LOGIT = np.float32(3)
# SVM weights below this are dropped: most are, and they would dwarf the rest of a model.
SMALLEST_WEIGHT = 0.01


@storable("linear")
@dataclass(frozen=True, eq=False)
class Linear:
    """For each value: `inputs(X) @ weights + bias`, through the logistic function if `logistic`.

    weights: dense or sparse (features, labels) each; bias: (values, labels).
    """

    weights: tuple[np.ndarray | sp.csr_array, ...]
    bias: np.ndarray
    logistic: bool = False
    reads: Literal["values", "unit rows", "presence"] = "values"

    def inputs(self, X: sp.csr_array) -> sp.csr_array:
        if self.reads == "presence":
            return sp.csr_array((np.ones_like(X.data), X.indices, X.indptr), X.shape)
        return unit_rows(X) if self.reads == "unit rows" else X

    def score(self, X: sp.csr_array) -> tuple[np.ndarray, ...]:
        X = self.inputs(X)
        scores = []
        for weights, bias in zip(self.weights, self.bias, strict=True):
            sums = times(X, weights)
            sums += bias
            scores.append(to_probabilities(sums) if self.logistic else sums)
        return tuple(scores)

    def is_sound(self, features: int, labels: int) -> bool:
        shapes_fit = all(weights.shape == (features, labels) for weights in self.weights)
        return shapes_fit and self.bias.shape == (len(self.weights), labels)


def _stacked(by_block: list[sp.csr_array]) -> sp.csr_array:
    """Blocks of (labels, features) to one (features, labels)."""
    return transposed(sp.vstack(by_block, format="csr"))


def _logistic_block(
    Xt: sp.csr_array, by_label: sp.csr_array, Cs: tuple[float, ...], labels: slice
) -> tuple:
    return fit_l1_logistic(Xt, truth_of(by_label, labels), Cs)


def fit_logistic(settings: LogisticSettings, examples: Examples) -> Linear:
    labels = examples.labels.shape[1]
    # Most of the work is for one label at a time, so small blocks cost little and spread better.
    blocks = row_chunks(labels, int(np.clip(labels // 8, 4, WIDTH)))
    shared = examples.Xt, examples.by_label, settings.C
    # Common labels take longest, and must not be left for one core at the end.
    order = np.argsort([-examples.by_label[block].nnz for block in blocks], kind="stable")
    results = examples.executor.map(
        _logistic_block, shared, [blocks[at] for at in order], examples.progress
    )
    weights, bias = zip(*(results[at] for at in np.argsort(order)), strict=True)
    by_value = zip(*weights, strict=True)
    return Linear(
        tuple(_stacked(list(value)) for value in by_value), np.hstack(bias), logistic=True
    )


def _ridge_block(
    X: sp.csr_array,
    Xt: sp.csr_array,
    by_label: sp.csr_array,
    alphas: tuple[float, ...],
    labels: slice,
) -> tuple:
    return fit_ridge(X, Xt, truth_of(by_label, labels), alphas)


def fit_ridges(settings: RidgeSettings, examples: Examples) -> Linear:
    blocks = row_chunks(examples.labels.shape[1], WIDTH)
    shared = examples.X, examples.Xt, examples.by_label, settings.alpha
    results = examples.executor.map(_ridge_block, shared, blocks, examples.progress)
    # Popping frees each value's blocks as soon as they are joined.
    weights = tuple(np.hstack([block.pop(0) for block, _ in results]) for _ in settings.alpha)
    return Linear(weights, np.hstack([bias for _, bias in results]))


def _svm_block(
    X: sp.csr_array,
    by_label: sp.csr_array,
    frequencies: np.ndarray | None,
    seed: int,
    task: tuple[float, slice],
) -> tuple[sp.csr_array, np.ndarray]:
    C, labels = task
    Y = truth_of(by_label, labels)
    scales = None if frequencies is None else telling_scales(X, Y, frequencies)
    weights, bias = fit_svm(X, Y, C, scales, seed)
    varies = Y.any(axis=0) & ~Y.all(axis=0)
    features, columns = np.nonzero((np.abs(weights) >= SMALLEST_WEIGHT) & varies)
    place = columns.astype(np.int32), features.astype(np.int32)
    kept = sp.csr_array((weights[features, columns] * MARGIN_TO_LOGIT, place), weights.shape[::-1])
    return kept, np.where(varies, bias * MARGIN_TO_LOGIT, np.where(Y[0], CERTAIN, -CERTAIN))


def fit_svms(settings: SvmSettings, examples: Examples) -> Linear:
    blocks = row_chunks(examples.labels.shape[1], WIDTH)
    frequencies = column_sums(examples.X) if settings.emphasis else None
    shared = examples.X, examples.by_label, frequencies, examples.seed
    tasks = [(C, block) for C in settings.C for block in blocks]
    results = examples.executor.map(_svm_block, shared, tasks, examples.progress)
    by_value = [results[chunk] for chunk in row_chunks(len(results), len(blocks))]
    weights = tuple(_stacked([block for block, _ in value]) for value in by_value)
    bias = np.array([np.concatenate([bias for _, bias in value]) for value in by_value], np.float32)
    return Linear(weights, bias, logistic=True)


def fit_centroids(settings: CentroidSettings, examples: Examples) -> Linear:
    centroids = unit_rows(examples.by_label.astype(np.float32) @ examples.X)
    bias = np.zeros((1, centroids.shape[0]), np.float32)
    return Linear((transposed(centroids),), bias, reads="unit rows")


def fit_names(settings: NamesSettings, examples: Examples) -> Linear:
    """Scores the share of a label's name, rarer terms counting more, that a document contains."""
    spaced = (name.replace("_", " ").replace("-", " ") for name in examples.label_names)
    names = Source.of(Documents(as_texts(spaced)))
    labels = len(examples.label_names)
    blocks = [
        block.transform(names)
        if isinstance(block, Tfidf)
        else sp.csr_array((labels, block.width), dtype=np.float32)
        for block in examples.view.blocks
    ]
    shares = unit_rows(sp.hstack(blocks, format="csr"))
    shares.data **= 2
    if examples.view.directions is not None:
        shares = sp.csr_array((labels, 0), dtype=np.float32)
    shares.resize(labels, examples.view.width)
    return Linear((transposed(shares),), np.zeros((1, labels), np.float32), reads="presence")
