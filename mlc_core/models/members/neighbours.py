"""The member in which a document's most similar training documents vote."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from mlc_core.features.numeric import unit_rows
from mlc_core.models.member_settings import NeighboursSettings
from mlc_core.models.members.base import Examples
from mlc_core.solvers.neighbours import nearest, vote
from mlc_core.solvers.products import transposed
from mlc_core.storable import storable


@storable("neighbours")
@dataclass(frozen=True, eq=False)
class Neighbours:
    """index: the unit training rows, as (features, rows); labels: (rows, labels)."""

    ks: tuple[int, ...]
    index: sp.csr_array
    labels: sp.csr_array

    def search(self, X: sp.csr_array, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Positions among the fit's rows (−1 for none) and cosines, each (rows, k)."""
        return nearest(unit_rows(X), self.index, min(k, self.index.shape[1]))

    def score(self, X: sp.csr_array) -> tuple[np.ndarray, ...]:
        found, similarities = self.search(X, max(self.ks))
        return tuple(vote(found, similarities, k, self.labels) for k in self.ks)

    def is_sound(self, features: int, labels: int) -> bool:
        rows = self.index.shape[1]
        shapes_fit = (self.index.shape[0], *self.labels.shape) == (features, rows, labels)
        return shapes_fit and rows > 0 and min(self.ks) > 0


def fit_neighbours(settings: NeighboursSettings, examples: Examples) -> Neighbours:
    return Neighbours(settings.k, transposed(unit_rows(examples.X)), examples.labels)
