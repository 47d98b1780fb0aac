"""What every kind of member is given, and what it gives back."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import scipy.sparse as sp

from mlc_core.executor import Executor, Threads
from mlc_core.features.source import Once
from mlc_core.features.views import View
from mlc_core.progress import SILENT, Progress
from mlc_core.solvers.products import transposed


class Member(Protocol):
    """One fitted family, such as ridge at three values of α; each value has its own name."""

    def score(self, X: sp.csr_array) -> tuple[np.ndarray, ...]:
        """Float32 (rows, labels) for each value; the dictionary's is (λ, rows, labels)."""

    def is_sound(self, features: int, labels: int) -> bool:
        """Whether its arrays fit together; checked for files from elsewhere."""


@dataclass(frozen=True, eq=False)
class Examples:
    """The rows that a member learns from: X (rows, features) and boolean labels (rows, labels)."""

    X: sp.csr_array
    labels: sp.csr_array
    label_names: tuple[str, ...] = ()
    view: View = field(default_factory=lambda: View(()))
    seed: int = 0
    executor: Executor = field(default_factory=Threads)
    progress: Progress = SILENT
    shared: Once = field(default_factory=Once)

    @property
    def Xt(self) -> sp.csr_array:
        return self.shared.get("Xt", lambda: transposed(self.X))

    @property
    def by_label(self) -> sp.csr_array:
        """(labels, rows), from which `truth_of` cuts blocks."""
        return self.shared.get("by label", lambda: transposed(self.labels))


def truth_of(by_label: sp.csr_array, labels: slice | np.ndarray) -> np.ndarray:
    """Boolean (rows, labels) for a block of labels."""
    return by_label[labels].T.toarray(order="C")
