"""New documents with a model's labels, ready to check by eye and to download."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlc_core.data import export
from mlc_core.data.dataset import Dataset, Documents, as_texts, label_cells, label_lists
from mlc_core.errors import WorkbenchError
from mlc_core.evaluation.documents import previews
from mlc_core.models.model import Model
from mlc_core.runs.predictions import (
    LABELS_COLUMN,
    SCORES_COLUMN,
    labels_in,
    predictions_table,
    scored_batches,
)

# Scores for every label are held in memory whole; the command line streams any number.
MAX_EVERY_SCORE = 20_000_000


@dataclass(frozen=True, eq=False)
class Review:
    """rows: those of `dataset` that the model labelled; each array follows them.

    answers: the columns that `mlc predict` adds.
    certainty: of the row's closest call: a given label's score, or 1 − a withheld label's.
    closest, closest_given: that label's number, and whether it was given.
    label_counts: (labels,) how many rows got each.
    """

    dataset: Dataset
    label_names: tuple[str, ...]
    rows: np.ndarray
    answers: pa.Table
    certainty: np.ndarray
    closest: np.ndarray
    closest_given: np.ndarray
    label_counts: np.ndarray

    @cached_property
    def least_certain_first(self) -> np.ndarray:
        """Positions in `rows`."""
        return np.argsort(self.certainty, kind="stable")

    @property
    def without_label(self) -> int:
        return int(np.sum(pc.equal(self.answers[LABELS_COLUMN], "").to_numpy()))

    @cached_property
    def fits_a_sheet(self) -> bool:
        columns = self.dataset.columns.values()
        longest = max((pc.max(pc.utf8_length(cells)).as_py() or 0 for cells in columns), default=0)
        return (
            len(self.dataset) <= export._SHEET_ROWS
            and len(columns) + self.answers.num_columns + 2 <= export._SHEET_COLUMNS
            and longest <= export._CELL_CHARACTERS
        )

    def shown(self, places: np.ndarray) -> dict[str, Any]:
        """Some positions in `rows` as a table to read. Rows are counted from 1."""
        answers = self.answers.select([LABELS_COLUMN, SCORES_COLUMN]).take(places).to_pydict()
        calls = zip(self.closest[places], self.closest_given[places], strict=True)
        return {
            "Row": self.rows[places] + 1,
            "Document": previews(self.dataset, self.rows[places]),
            "Labels": [
                "; ".join(names) for names in labels_in(answers[LABELS_COLUMN], self.label_names)
            ],
            "Scores": [
                "; ".join(f"{float(score):.2f}" for score in cell.split(";") if score)
                for cell in answers[SCORES_COLUMN]
            ],
            "Certainty": self.certainty[places],
            "Closest call": [
                f"{'gave' if given else 'withheld'} {self.label_names[label]}"
                for label, given in calls
            ],
        }

    def file(self, format: Literal["csv", "xlsx"], least_certain_first: bool = False) -> bytes:
        """Every row with the user's own columns; those that were not labelled stay as they are."""
        dataset = self.dataset
        place = np.full(len(dataset), -1)
        place[self.rows] = np.arange(len(self.rows))
        by_model = place >= 0
        answers = self.answers.append_column(
            "certainty", pa.array(self.certainty.astype(float).round(4))
        ).take(pa.array(place, mask=~by_model))
        added = dict(zip(answers.column_names, answers.columns, strict=True))
        if not by_model.all():
            added["filled_labels"] = self._filled_labels()
        own = dataset.columns or {"row": pa.array(np.arange(len(dataset)) + 1)}
        taken = {*own, *added}
        names = [_earlier(name, taken) if name in added else name for name in own]
        table = pa.table([*own.values(), *added.values()], [*names, *added])
        if least_certain_first:
            table = table.take(
                np.r_[self.rows[self.least_certain_first], np.flatnonzero(~by_model)]
            )
        columns = (column.combine_chunks() for column in table.columns)
        return export.write_table(dict(zip(table.column_names, columns, strict=True)), format)

    def _filled_labels(self) -> pa.LargeStringArray:
        """The user's labels, and the model's in its rows, as cells that read back."""
        sets = label_lists(self.dataset.labels, self.dataset.label_names)
        predicted = labels_in(self.answers[LABELS_COLUMN].to_pylist(), self.label_names)
        for row, names in zip(self.rows, predicted, strict=True):
            sets[row] = names
        return as_texts(label_cells(sets, self.dataset.label_names))


def _earlier(name: str, taken: set[str]) -> str:
    """A file that was labelled before keeps those columns, as `mlc predict` names them."""
    return _earlier(f"{name}_earlier", taken) if name in taken else name


def review(
    model: Model,
    dataset: Dataset,
    *,
    only_untagged: bool = False,
    every_score: bool = False,
    report: Callable[[float], object] = lambda share: None,
) -> Review:
    """Label all rows, or fill in those that are not tagged yet. `report` is told the share done."""
    rows = np.flatnonzero(~dataset.tagged) if only_untagged else np.arange(len(dataset))
    if not len(rows):
        raise WorkbenchError(f"{dataset.name} has no rows to label.")
    if every_score and len(rows) * len(model.label_names) > MAX_EVERY_SCORE:
        raise WorkbenchError(
            f"Every label's score would be more than {MAX_EVERY_SCORE:,} cells, so leave them out "
            "or use mlc predict --scores."
        )
    tables, calls, counts = [], [], np.zeros(len(model.label_names), int)
    documents = dataset.documents.take(rows) if only_untagged else dataset.documents
    for batch, scores in scored_batches(model, documents):
        given = model.decide(scores)
        columns = predictions_table({}, model.label_names, scores, given, every_score=every_score)
        tables.append(pa.table(columns))
        calls.append(closest_calls(scores, given))
        counts += given.sum(axis=0)
        report(batch.stop / len(rows))
    certainty, closest, closest_given = map(np.concatenate, zip(*calls, strict=True))
    answers = pa.concat_tables(tables)
    return Review(
        dataset, model.label_names, rows, answers, certainty, closest, closest_given, counts
    )


def closest_calls(scores: np.ndarray, given: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each row, the decision that its scores back least: how far, which label, and if given.

    The distance to the rule's cut would not do: a rule that forces a top label, however weak,
    is never near its cut.
    """
    backing = np.where(given, scores, 1 - scores)
    closest = np.arange(len(scores)), backing.argmin(axis=1)
    return backing[closest].clip(0, 1), closest[1], given[closest]


def to_fill(dataset: Dataset) -> Dataset:
    """The training file's rows, and any others that are not tagged yet."""
    kept = ~dataset.in_test_file | ~dataset.tagged
    return dataset if kept.all() else dataset.take(np.flatnonzero(kept))


def typed_documents(text: str) -> Dataset:
    """One document a line."""
    texts = as_texts(line.strip() for line in text.split("\n") if line.strip())
    dataset = Dataset.from_labels("typed", Documents(texts), np.zeros((len(texts), 0)), ())
    return replace(dataset, tagged=~dataset.tagged, columns={"text": texts})


def reads_only_text(model: Model) -> bool:
    reading = model.reading
    return not (reading.number_columns or reading.category_columns or reading.feature_count)


def encoder_of(model: Model) -> str | None:
    """The sentence encoder that scoring would load, and download if it is not here."""
    return next((name for fitted in model.fit.members for name in fitted.view.encoders()), None)
