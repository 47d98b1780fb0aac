"""Two runs side by side, only ever on rows that both of them held out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlc_core import metrics
from mlc_core.data.dataset import fingerprint
from mlc_core.errors import WorkbenchError
from mlc_core.evaluation import bootstrap
from mlc_core.evaluation.curves import Curve, p_values
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Part, Run

# Two different holdouts must have this many rows in common.
MIN_SHARED_ROWS = 30


@dataclass(frozen=True, eq=False)
class Side:
    """One run at one point, on the shared rows; `positions` are their places in its part."""

    run: Run
    point: OperatingPoint
    part: Part
    positions: np.ndarray

    def _shared(self, values: np.ndarray) -> np.ndarray:
        return values if len(values) == len(self.positions) else values[self.positions]

    @cached_property
    def truth(self) -> np.ndarray:
        return self._shared(self.run.truth(self.part))

    @cached_property
    def given(self) -> np.ndarray:
        return self._shared(self.run.predictions(self.part, self.point))

    @cached_property
    def figures(self) -> dict[str, float]:
        return metrics.figures(self.truth, self.given)

    def curve(self) -> Curve:
        scores = self._shared(self.run.scores(self.part, self.point))
        grid = np.union1d(p_values(self.run, self.point.rule), [self.point.p])
        return self.run.decision(self.point).curve(self.truth, scores, grid)


@dataclass(frozen=True)
class Difference:
    """The second run's figure less the first's, with its 95% paired bootstrap interval."""

    value: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        return self.low > 0 or self.high < 0

    def in_favour_of_leader(self) -> Difference:
        """The leading run's figure less the other's."""
        return self if self.value >= 0 else Difference(-self.value, -self.high, -self.low)


@dataclass(frozen=True, eq=False)
class Comparison:
    first: Side
    second: Side

    @property
    def rows(self) -> np.ndarray:
        """The shared rows, as the second run's data set numbers them."""
        return self.second.run.rows(self.second.part)[self.second.positions]

    def difference(self, average: str) -> Difference:
        first, second = (
            bootstrap.draw_figures(
                side.truth, side.given, np.array([0.5]), average, blocks=400, draws=1000
            )["f1"]
            for side in (self.first, self.second)
        )
        name, margin = f"{average}_f1", float(bootstrap.margin(second - first)[0])
        value = self.second.figures[name] - self.first.figures[name]
        return Difference(value, value - margin, value + margin)

    def label_changes(self) -> dict[str, np.ndarray]:
        """(labels,) arrays: "support", the F1 of the "first" and the "second", and its "change"."""
        first, second = (
            metrics.label_rates(side.truth, side.given)["f1"] for side in (self.first, self.second)
        )
        support = self.first.truth.sum(axis=0)
        return {"support": support, "first": first, "second": second, "change": second - first}

    def changed_documents(self) -> tuple[np.ndarray, np.ndarray]:
        """Places among `rows` whose labels differ, the largest change first, and how many fewer
        mistakes the second run makes on each."""
        places = np.flatnonzero((self.first.given != self.second.given).any(axis=1))
        first, second = (
            (side.given[places] != side.truth[places]).sum(axis=1)
            for side in (self.first, self.second)
        )
        order = np.argsort(-np.abs(first - second), kind="stable")
        return places[order], (first - second)[order]

    def label_lists(self, places: np.ndarray) -> list[list[list[str]]]:
        """For these places among `rows`: the true labels, and those that only one run gives."""
        names = np.array(self.first.run.label_names, object)
        first, second = self.first.given[places], self.second.given[places]
        matrices = self.first.truth[places], first & ~second, second & ~first
        return [[names[row].tolist() for row in matrix] for matrix in matrices]


def compare(
    first: Run,
    first_point: OperatingPoint,
    second: Run,
    second_point: OperatingPoint,
    part: Part = "validation",
) -> Comparison:
    """Refuses runs that have no fair rows to be compared on."""
    places = _shared_places(first, second, part)
    return Comparison(
        Side(first, first_point, part, places[0]), Side(second, second_point, part, places[1])
    )


def _shared_places(first: Run, second: Run, part: Part) -> tuple[np.ndarray, np.ndarray]:
    rows = first.rows(part), second.rows(part)
    if not min(map(len, rows)):
        raise WorkbenchError(f"One of these runs has no {part} rows.")
    if first.dataset.content_id != second.dataset.content_id:
        # Correcting or removing training rows makes another data set with the same test rows.
        if len(rows[0]) != len(rows[1]) or _content(first, part) != _content(second, part):
            raise WorkbenchError(
                f"These runs have different documents or labels in their {part} rows, so their "
                "figures cannot be compared."
            )
        return np.arange(len(rows[0])), np.arange(len(rows[1]))
    shared, in_first, in_second = np.intersect1d(*rows, return_indices=True)
    if len(shared) < min(MIN_SHARED_ROWS, *map(len, rows)):
        raise WorkbenchError(
            f"These runs have only {len(shared)} {part} rows in common, too few to compare them "
            "on; train them with the same seed and split."
        )
    return in_first, in_second


def _content(run: Run, part: Part) -> str:
    documents = run.dataset.documents.take(run.rows(part))
    return fingerprint(documents, run.truth(part), run.label_names)
