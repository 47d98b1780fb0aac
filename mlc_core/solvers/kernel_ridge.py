"""Ridge regression on Gaussian similarities to landmark rows (the Nyström method)."""

import numpy as np
import scipy.linalg as la
import scipy.sparse as sp

from mlc_core.executor import in_threads, row_chunks
from mlc_core.solvers.products import is_dense, times

ROWS_A_CHUNK = 2048
# Keeps the landmarks' own similarities positive definite in float32, even with copies among them.
JITTER = 1e-3


def squared_distances(X: sp.csr_array, landmarks: sp.csr_array) -> np.ndarray:
    """(rows, landmarks); `landmarks` is (features, landmarks)."""
    distances = X.toarray() @ landmarks.toarray() if is_dense(landmarks) else times(X, landmarks)
    distances *= -2
    distances += X.power(2).sum(axis=1)[:, None]
    distances += landmarks.power(2).sum(axis=0)
    return np.maximum(distances, 0, out=distances)


def similarities(X: sp.csr_array, landmarks: sp.csr_array, gamma: float) -> np.ndarray:
    values = squared_distances(X, landmarks)
    values *= np.float32(-gamma)
    return np.exp(values, out=values)


def fit_kernel_ridge(
    X: sp.csr_array, Y: sp.csr_array, landmarks: sp.csr_array, gamma: float, alpha: float
) -> tuple[np.ndarray, np.ndarray]:
    """Returns weights (landmarks, labels) for `similarities`, and intercepts (labels,)."""
    own = similarities(landmarks.T.tocsr(), landmarks, gamma)
    diagonal = np.diag_indices_from(own)
    own[diagonal] += JITTER
    prior = (Y.sum(axis=0) / Y.shape[0]).astype(np.float32)
    if landmarks.shape[1] == X.shape[0]:
        own[diagonal] += alpha
        return la.cho_solve(la.cho_factor(own), Y.toarray() - prior), prior
    whitener = np.ascontiguousarray(la.lapack.strtri(la.cholesky(own))[0])

    def sums(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        white = similarities(X[rows], landmarks, gamma) @ whitener
        return white.T @ white, white.T @ (Y[rows].toarray() - prior)

    gram, right = alpha * np.eye(len(own)), np.zeros((len(own), Y.shape[1]))
    chunks = row_chunks(X.shape[0], ROWS_A_CHUNK)
    for some in row_chunks(len(chunks), 8):
        for chunk_gram, chunk_right in in_threads(sums, chunks[some]):
            gram += chunk_gram
            right += chunk_right
    return (whitener @ la.solve(gram, right, assume_a="sym")).astype(np.float32), prior
