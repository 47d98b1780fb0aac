"""Finding documents by their text, labels and errors, and listing them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from mlc_core.data import export
from mlc_core.data.dataset import Dataset
from mlc_core.evaluation.memory import remember
from mlc_core.executor import in_threads, row_chunks
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Part, Run

PARTS = "validation", "test", "training", "untagged", "unused"
SCORED_PARTS: tuple[Part, ...] = "validation", "test"
# A download scores at most this many rows that the run keeps no scores for.
MAX_SCORED_ON_DEMAND = 20_000
PREVIEW_CHARACTERS, PREVIEW_FEATURES = 300, 8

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


def _searched_columns(dataset: Dataset) -> list[pa.Array]:
    """The text, and any column of ids."""
    ids = [dataset.columns[name] for name in dataset.reading.id_columns if name in dataset.columns]
    return ids if dataset.documents.texts is None else [dataset.documents.texts, *ids]


def search_terms(search: str) -> list[str]:
    stretches = search.replace("“", '"').replace("”", '"').split('"')
    return [*filter(None, stretches[1::2]), *" ".join(stretches[::2]).split()]


def matches(dataset: Dataset, rows: np.ndarray, search: str) -> np.ndarray:
    """Boolean (rows,), for rising `rows`."""
    terms, columns = search_terms(search), _searched_columns(dataset)
    if not terms or not len(rows):
        return np.ones(len(rows), bool)

    by_feature = {term: _with_feature(dataset, term) for term in terms}

    def in_chunk(chunk: slice) -> np.ndarray:
        found = np.ones(chunk.stop - chunk.start, bool)
        for term in terms:
            left = rows[chunk][found]
            anywhere = by_feature[term][left]
            for cells in columns:
                hits = pc.match_substring(cells.take(left), term, ignore_case=True)
                anywhere |= np.asarray(hits.fill_null(False))
            found[found] = anywhere
        return found

    return np.concatenate(in_threads(in_chunk, row_chunks(len(rows), 20_000)))


def _with_feature(dataset: Dataset, term: str) -> np.ndarray:
    """Without a text, the words are the names of a row's non-zero features."""
    documents = dataset.documents
    if documents.texts is not None or documents.features is None:
        return np.zeros(len(dataset), bool)
    return has(documents.features[:, documents.find_features(term)], None)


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


def compared(run: Run, rows: np.ndarray, predicted: sp.csr_array) -> dict[str, sp.csr_array]:
    """An untagged row has no truth, so nothing of it is right, missed or extra."""
    truth = run.dataset.labels[rows]
    judged = sp.csr_array(predicted.multiply(run.dataset.tagged[rows][:, None]))
    judged.eliminate_zeros()
    return {"right": truth.multiply(judged), "missed": truth > judged, "extra": judged > truth}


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
