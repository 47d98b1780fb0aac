"""Which label is given when another is missed."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run


@dataclass(frozen=True)
class Confusion:
    """Pairs of label numbers, the most frequent first. Each array is (pairs,).

    documents: how many lack their true label `missed` and were wrongly `given` the other.
    """

    missed: np.ndarray
    given: np.ndarray
    documents: np.ndarray

    def __len__(self) -> int:
        return len(self.documents)

    def pairs(self, count: int, label: int | None = None) -> list[tuple[int, int, int]]:
        """The first (missed, given, documents), of all or of those in which `label` takes part."""
        kept = np.arange(len(self))
        if label is not None:
            kept = kept[(self.missed == label) | (self.given == label)]
        return [
            (int(self.missed[i]), int(self.given[i]), int(self.documents[i])) for i in kept[:count]
        ]

    def grid(self, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The missed and given labels of the leading pairs, `size` of each, and their counts."""
        rows, columns = (
            labels[np.sort(np.unique(labels, return_index=True)[1])[:size]]
            for labels in (self.missed, self.given)
        )
        if not len(self):
            return rows, columns, np.zeros((0, 0), int)
        counts = sp.csr_array((self.documents, (self.missed, self.given)))
        return rows, columns, counts[rows][:, columns].toarray()


def confusion(run: Run, point: OperatingPoint) -> Confusion:
    truth, given = run.truth("validation"), run.predictions("validation", point)
    missed = truth & ~given
    rows = missed.any(axis=1)
    lacking, extra = (
        sp.csr_array(wrong, dtype=np.int32) for wrong in (missed[rows], given[rows] & ~truth[rows])
    )
    counts = (lacking.T @ extra).tocoo()
    order = np.lexsort((counts.col, counts.row, -counts.data))
    return Confusion(counts.row[order], counts.col[order], counts.data[order])
