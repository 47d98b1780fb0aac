"""Listing documents with their labels, on a page or in a file."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from mlc_core.data import export
from mlc_core.data.dataset import Dataset
from mlc_core.evaluation.selection import PARTS, SCORED_PARTS, compared, part_numbers
from mlc_core.executor import row_chunks
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run

# A download scores at most this many rows that the run keeps no scores for.
MAX_SCORED_ON_DEMAND = 20_000
PREVIEW_CHARACTERS, PREVIEW_FEATURES = 300, 8


def predict_rows(
    run: Run, point: OperatingPoint, rows: np.ndarray, label: int | None = None
) -> tuple[sp.csr_array, np.ndarray]:
    """Boolean (rows, labels), and the label's or the top score. Rows that the run keeps no scores
    for are scored now, by the final model."""
    parts, decision = part_numbers(run)[rows], run.decision(point)
    predicted, confidence = [], []
    for chunk in row_chunks(len(rows), 5000):
        some = rows[chunk]
        scores = np.empty((len(some), len(run.label_names)), np.float32)
        for number, part in enumerate(SCORED_PARTS):
            if (inside := parts[chunk] == number).any():
                places = np.searchsorted(run.rows(part), some[inside])
                scores[inside] = run.scores(part, point)[places]
        if (fresh := parts[chunk] >= len(SCORED_PARTS)).any():
            scores[fresh] = run.model(point).scores(run.dataset.documents.take(some[fresh]))
        predicted.append(sp.csr_array(decision.apply(scores)))
        confidence.append(scores.max(axis=1) if label is None else scores[:, label])
    return sp.vstack(predicted, format="csr"), np.concatenate(confidence)


def previews(
    dataset: Dataset, rows: np.ndarray, limit: int = PREVIEW_CHARACTERS, terms: Sequence[str] = ()
) -> list[str]:
    """One line for each row: how its text starts, or else its first features. A text that has the
    first of the searched `terms` only further on is shown from there."""
    documents = dataset.documents.take(rows)
    if documents.texts is not None:
        return [_excerpt(text.as_py(), limit, terms) for text in documents.texts]
    X, lines = documents.features, []
    assert X is not None
    for start, end in pairwise(X.indptr.tolist()):
        shown = range(start, min(end, start + PREVIEW_FEATURES))
        cells = [f"{documents.feature_name(X.indices[at])} = {X.data[at]:.3g}" for at in shown]
        lines.append(", ".join(cells + ["…"] * (len(shown) < end - start)))
    return lines


def _excerpt(text: str, limit: int, terms: Sequence[str]) -> str:
    found = re.search(re.escape(terms[0]), text, re.IGNORECASE) if terms else None
    start = max(found.start() - limit // 3, 0) if found and found.end() > limit else 0
    line = " ".join(text[start : start + limit].split())
    return "…" * (start > 0) + line + "…" * (len(text) > start + limit)


def true_labels(dataset: Dataset, rows: np.ndarray) -> list[list[str]]:
    return export.label_lists(dataset.labels[rows], dataset.label_names)


def own_columns(dataset: Dataset) -> dict[str, pa.LargeStringArray]:
    """The user's columns, without those that hold the labels."""
    labels = set(dataset.reading.label_columns or ())
    return {name: cells for name, cells in dataset.columns.items() if name not in labels}


def outcomes_by_name(
    run: Run, rows: np.ndarray, predicted: sp.csr_array, first: Collection[int | None] = ()
) -> list[dict[str, list[str]]]:
    """For each row, its right, missed and extra labels; for an untagged one, the predicted.

    The labels in `first` lead their lists.
    """
    names = run.label_names
    leading = {names[label] for label in first if label is not None}
    lists = {
        kind: export.label_lists(labels, names)
        for kind, labels in compared(run, rows, predicted).items()
    }
    return [
        {
            kind: sorted(found[at], key=lambda name: name not in leading)
            for kind, found in lists.items()
        }
        if run.dataset.tagged[row]
        else {"predicted": export.label_lists(predicted[[at]], names)[0]}
        for at, row in enumerate(rows)
    ]


def can_predict_all(run: Run, rows: np.ndarray) -> bool:
    return bool(np.sum(part_numbers(run)[rows] >= len(SCORED_PARTS)) <= MAX_SCORED_ON_DEMAND)


def selection_file(
    run: Run, point: OperatingPoint, rows: np.ndarray, label: int | None = None
) -> bytes:
    """A CSV file of these rows; without predictions unless `can_predict_all`."""
    dataset, names = run.dataset, run.label_names
    columns: dict[str, Any] = {
        name: cells.take(rows) for name, cells in own_columns(dataset).items()
    }
    if dataset.documents.texts is not None and not columns:
        columns["text"] = dataset.documents.texts.take(rows)

    def cells(labels: sp.csr_array) -> list[str]:
        return export.label_cells(export.label_lists(labels, names), names)

    added: dict[str, Any] = {
        "document": rows + 1,
        "part": pa.array(PARTS).take(part_numbers(run)[rows]),
        "true_labels": cells(dataset.labels[rows]),
    }
    if can_predict_all(run, rows):
        predicted, confidence = predict_rows(run, point, rows, label)
        by_outcome = compared(run, rows, predicted)
        added |= {
            "predicted_labels": cells(predicted),
            "missed_labels": cells(by_outcome["missed"]),
            "extra_labels": cells(by_outcome["extra"]),
            "confidence": confidence.astype(float).round(4),
        }
    for name, values in added.items():
        while name in columns:
            name += "_"
        columns[name] = values
    return export.write_table(columns)
