"""The training documents that are most like a given one."""

from dataclasses import dataclass

import numpy as np

from mlc_core.data.dataset import Documents
from mlc_core.evaluation.memory import remember
from mlc_core.features.numeric import unit_rows
from mlc_core.features.source import Source
from mlc_core.features.views import View, text_view
from mlc_core.models.members.neighbours import Neighbours
from mlc_core.models.run import Run
from mlc_core.solvers.products import transposed

# A run without a neighbours member searches at most this many training rows.
MAX_INDEXED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class NeighbourIndex:
    """The training rows of one fit; `rows` are those that can be found, of `fitted` in all."""

    view: View
    member: Neighbours
    rows: np.ndarray
    fitted: int

    @classmethod
    def for_row(cls, run: Run, row: int | None) -> NeighbourIndex:
        """Of the fit that scored the row, or the final one; by its neighbours member, if any."""
        number = len(run.split.folds) if row is None else run.fit_number(row)
        return remember(run, ("neighbour index", number), lambda: cls._of_fit(run, number))

    @classmethod
    def _of_fit(cls, run: Run, number: int) -> NeighbourIndex:
        everything = run.fitted_rows(number)
        for fitted in run.fits[number].members:
            if isinstance(fitted.member, Neighbours):
                return cls(fitted.view, fitted.member, everything, len(everything))
        rows = everything[:: (len(everything) - 1) // MAX_INDEXED_ROWS + 1]
        source = Source.of(run.dataset.documents.take(rows))
        view = text_view(source, "words")
        index = transposed(unit_rows(view.transform(source)))
        return cls(view, Neighbours((1,), index, run.dataset.labels[rows]), rows, len(everything))

    def nearest(
        self, document: Documents, count: int, except_row: int | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The data set's row numbers and their cosines, the nearest first."""
        X = self.view.transform(Source.of(document))
        (found,), (cosines,) = self.member.search(X, count + 1)
        keep = (found >= 0) & (self.rows[found] != except_row)
        return self.rows[found[keep]][:count], cosines[keep][:count]
