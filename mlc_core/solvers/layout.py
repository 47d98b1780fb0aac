"""Places on a plane for a matrix's rows, such that similar ones lie close together."""

import numpy as np
import scipy.sparse as sp

from mlc_core.compiling import kernel
from mlc_core.solvers.neighbours import nearest
from mlc_core.solvers.products import transposed

NEIGHBOURS, REPULSIONS, EPOCHS = 10, 5, 150


def lay_out(X: sp.csr_array) -> np.ndarray:
    """(rows, 2), for rows of length 1. Each is drawn to its nearest, and pushed from strangers."""
    found, _ = nearest(X, transposed(X), min(NEIGHBOURS + 1, X.shape[0]))
    random = np.random.default_rng(0)
    places = random.normal(size=(len(found), 2))
    # Averaging over neighbours first lets a cluster start in one piece.
    linked = np.where(found >= 0, found, np.arange(len(found))[:, None])
    for _ in range(10):
        places = places[linked].mean(axis=1)
    places = 3 * (places - places.mean(axis=0)) / (places.std() or 1)
    places += random.normal(scale=0.1, size=places.shape)
    for rate in np.linspace(0.5, 0, EPOCHS, endpoint=False):
        strangers = random.integers(len(found), size=(len(found), NEIGHBOURS * REPULSIONS))
        _move(places, linked, strangers, rate)
    return places.astype(np.float32)


@kernel
def _move(places: np.ndarray, linked: np.ndarray, strangers: np.ndarray, rate: float) -> None:
    """One pass of gradient steps, where two points d apart are alike by 1 / (1 + d²)."""
    for row in range(len(places)):
        for other in linked[row]:
            x, y = places[row, 0] - places[other, 0], places[row, 1] - places[other, 1]
            pull = rate / (1 + x * x + y * y)
            places[row, 0] -= pull * x
            places[row, 1] -= pull * y
            places[other, 0] += pull * x
            places[other, 1] += pull * y
        for other in strangers[row]:
            x, y = places[row, 0] - places[other, 0], places[row, 1] - places[other, 1]
            square = x * x + y * y
            push = 2 * rate / ((0.05 + square) * (1 + square))
            places[row, 0] += push * x
            places[row, 1] += push * y
