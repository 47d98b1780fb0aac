"""Choosing documents by their part, text, labels and errors."""

from dataclasses import dataclass
from typing import Literal, cast

import numpy as np
import scipy.sparse as sp

from mlc_core.evaluation.memory import remember
from mlc_core.evaluation.text_search import matches
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Part, Run

PARTS = "validation", "test", "training", "untagged", "unused"
SCORED_PARTS: tuple[Part, ...] = "validation", "test"
Error = Literal["any", "missed", "extra", "none"]
Order = Literal["worst", "file", "confident", "unsure"]


@dataclass(frozen=True)
class Filter:
    """Which documents, in which order. `error`, `given`, `confidence` and any order but the file's
    need stored scores, so they hold only for the validation and the test part.

    part: one of PARTS, or "all".
    search: words that must all occur, in any case; a "quoted phrase" counts as one.
    label: the document has it, or was given it; `error` and `confidence` are then about this label.
    given: a label that the document was wrongly given.
    confidence: bounds on the label's score, or else on the document's top score; 0 and 1 are open.
    """

    part: str = "validation"
    search: str = ""
    label: int | None = None
    error: Error | None = None
    given: int | None = None
    confidence: tuple[float, float] = (0.0, 1.0)
    order: Order = "file"


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What became of some rows. The matrices are boolean (rows, labels), the rest (rows,).

    top: the highest score. worst: how far the mistakes' scores are from the truth, summed.
    """

    right: sp.csr_array
    missed: sp.csr_array
    extra: sp.csr_array
    top: np.ndarray
    worst: np.ndarray

    @classmethod
    def of(cls, run: Run, point: OperatingPoint, part: Part) -> Outcomes:
        scores, predicted = run.scores(part, point), sp.csr_array(run.predictions(part, point))
        right, missed, extra = compared(run, run.rows(part), predicted).values()
        worst = np.zeros(len(scores), np.float32)
        for wrong, target in (missed, 1), (extra, 0):
            rows, labels = wrong.nonzero()
            np.add.at(worst, rows, np.abs(target - scores[rows, labels]))
        return cls(right, missed, extra, scores.max(axis=1), worst)

    def flags(self, label: int | None) -> tuple[np.ndarray, ...]:
        """Which rows have a right, a missed and an extra label: this one, or any."""
        return tuple(has(matrix, label) for matrix in (self.right, self.missed, self.extra))


def has(labels: sp.csr_array, label: int | None) -> np.ndarray:
    """Boolean (rows,): which rows have this label, or any."""
    if label is None:
        return np.diff(labels.indptr) > 0
    return labels[:, [label]].toarray()[:, 0]


def part_numbers(run: Run) -> np.ndarray:
    """(rows,) positions in PARTS."""
    return remember(run, "part numbers", lambda: _part_numbers(run))


def _part_numbers(run: Run) -> np.ndarray:
    parts = np.where(run.dataset.tagged, PARTS.index("unused"), PARTS.index("untagged"))
    parts[run.split.learning] = PARTS.index("training")
    for part in SCORED_PARTS:
        parts[run.rows(part)] = PARTS.index(part)
    return parts.astype(np.int8)


def part_sizes(run: Run) -> dict[str, int]:
    """The parts that have rows, and "all" if there are several."""
    counts = np.bincount(part_numbers(run), minlength=len(PARTS)).tolist()
    sizes = {part: count for part, count in zip(PARTS, counts, strict=True) if count}
    return sizes | {"all": len(run.dataset)} if len(sizes) > 1 else sizes


def rows_of(run: Run, part: str) -> np.ndarray:
    if part == "all":
        return np.arange(len(run.dataset))
    return np.flatnonzero(part_numbers(run) == PARTS.index(part))


def select(
    run: Run, point: OperatingPoint, wanted: Filter, outcomes: Outcomes | None = None
) -> np.ndarray:
    """The data set's row numbers. `outcomes` spares working the part's out again."""
    if wanted.part not in SCORED_PARTS:
        rows = rows_of(run, wanted.part)
        if wanted.label is not None:
            rows = rows[has(run.dataset.labels, wanted.label)[rows]]
        return rows[matches(run.dataset, rows, wanted.search)]

    part = cast(Part, wanted.part)
    outcomes = outcomes or Outcomes.of(run, point, part)
    right, missed, extra = outcomes.flags(wanted.label)
    kinds = {"missed": missed, "extra": extra, "any": missed | extra, "none": ~(missed | extra)}
    keep = kinds[wanted.error].copy() if wanted.error else np.ones(len(right), bool)
    confidence, worst = outcomes.top, outcomes.worst
    if wanted.label is not None:
        keep &= right | missed | extra
        confidence = run.scores(part, point)[:, wanted.label]
        worst = np.where(missed | extra, np.abs(missed - confidence), 0)
    if wanted.given is not None:
        keep &= has(outcomes.extra, wanted.given)
    low, high = wanted.confidence
    keep &= ((confidence >= low) | (low <= 0)) & ((confidence <= high) | (high >= 1))
    places = np.flatnonzero(keep)
    places = places[matches(run.dataset, run.rows(part)[places], wanted.search)]
    if wanted.order != "file":
        key = {"worst": -worst, "confident": -confidence, "unsure": confidence}[wanted.order]
        places = places[np.argsort(key[places], kind="stable")]
    return run.rows(part)[places]


def compared(run: Run, rows: np.ndarray, predicted: sp.csr_array) -> dict[str, sp.csr_array]:
    """An untagged row has no truth, so nothing of it is right, missed or extra."""
    truth = run.dataset.labels[rows]
    judged = sp.csr_array(predicted.multiply(run.dataset.tagged[rows][:, None]))
    judged.eliminate_zeros()
    return {"right": truth.multiply(judged), "missed": truth > judged, "extra": judged > truth}
