"""The member that bends: ridge regression on a document's similarities to training documents."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from mlc_core.executor import in_threads, row_chunks
from mlc_core.features.numeric import column_moments
from mlc_core.models.member_settings import KernelSettings
from mlc_core.models.members.base import Examples
from mlc_core.solvers.kernel_ridge import ROWS_A_CHUNK, fit_kernel_ridge, similarities
from mlc_core.solvers.products import transposed
from mlc_core.storable import storable


@storable("kernel")
@dataclass(frozen=True, eq=False)
class Kernel:
    """landmarks: (features, landmarks); weights: (values, landmarks, labels); bias: (labels,)."""

    landmarks: sp.csr_array
    gammas: tuple[float, ...]
    weights: np.ndarray
    bias: np.ndarray

    def score(self, X: sp.csr_array) -> tuple[np.ndarray, ...]:
        scores = np.empty((len(self.gammas), X.shape[0], len(self.bias)), np.float32)

        def one(rows: slice) -> None:
            for out, gamma, weights in zip(scores, self.gammas, self.weights, strict=True):
                out[rows] = similarities(X[rows], self.landmarks, gamma) @ weights + self.bias

        in_threads(one, row_chunks(X.shape[0], ROWS_A_CHUNK))
        return tuple(scores)

    def is_sound(self, features: int, labels: int) -> bool:
        expected = len(self.gammas), self.landmarks.shape[1], labels
        return (self.landmarks.shape[0], self.weights.shape, self.bias.shape) == (
            features,
            expected,
            (labels,),
        )


def fit_kernel(settings: KernelSettings, examples: Examples) -> Kernel:
    X = examples.X
    chosen = np.sort(
        np.random.default_rng(examples.seed).permutation(X.shape[0])[: settings.landmarks]
    )
    landmarks = transposed(X[chosen])
    mean_squared_distance = 2 * column_moments(X)[1].sum() or 1.0
    gammas = tuple(float(gamma / mean_squared_distance) for gamma in settings.gamma)
    weights = []
    for gamma in gammas:
        solution, bias = fit_kernel_ridge(X, examples.labels, landmarks, gamma, settings.alpha)
        weights.append(solution)
        examples.progress.report(len(weights) / len(gammas))
    return Kernel(landmarks, gammas, np.array(weights, np.float32), bias)
