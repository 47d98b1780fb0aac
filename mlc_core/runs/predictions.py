"""A model's answers for new documents, as the command line and the Predict page give them."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlc_core.data.dataset import Dataset, Documents, as_texts
from mlc_core.errors import WorkbenchError

if TYPE_CHECKING:
    from mlc_core.models.model import Model

LABELS_COLUMN = "predicted_labels"
SCORES_COLUMN = "predicted_scores"
SCORE_PREFIX = "score_"
_DECIMALS = 4
_PAIRS_A_BATCH = 4_000_000


def scored_batches(model: Model, documents: Documents) -> Iterator[tuple[slice, np.ndarray]]:
    """Rows and their scores, few enough at a time that memory does not grow with the file."""
    size = max(_PAIRS_A_BATCH // len(model.label_names), 1)
    for start in range(0, len(documents), size):
        rows = slice(start, min(start + size, len(documents)))
        yield rows, model.scores(documents.take(np.arange(rows.start, rows.stop)))


def model_figures(model: Model, dataset: Dataset) -> dict[str, float]:
    """On the tagged rows of a file from `read_like`. A label new to the model counts as missed."""
    from mlc_core.metrics import figures

    tagged = np.flatnonzero(dataset.tagged)
    if not len(tagged):
        raise WorkbenchError(f"{dataset.name} has no tagged rows to score.")
    truth = dataset.labels[tagged].toarray()
    predicted = np.zeros_like(truth)
    known = [dataset.label_names.index(name) for name in model.label_names]
    for rows, scores in scored_batches(model, dataset.documents.take(tagged)):
        predicted[rows, known] = model.decide(scores)
    return figures(truth, predicted)


def predictions_table(
    columns: Mapping[str, pa.Array],
    label_names: Sequence[str],
    scores: np.ndarray,
    predicted: np.ndarray,
    *,
    every_score: bool = False,
) -> dict[str, pa.Array]:
    """The user's columns, then each row's labels and their scores, best first and joined by `;`.

    Where a label's name holds `;`, the labels are JSON lists instead.
    scores, predicted: (rows, labels), from `model.scores` and `model.decide`.
    every_score: also one column for each label.
    The result suits `mlc_core.data.export.write_table`.
    """
    rows, labels = np.nonzero(predicted)
    order = np.lexsort((-scores[rows, labels], rows))
    rows, labels = rows[order], labels[order]
    bounds = np.searchsorted(rows, np.arange(len(scores) + 1))

    def joined(values: pa.Array) -> pa.Array:
        lists = pa.LargeListArray.from_arrays(bounds, values.cast(pa.large_string()))
        return pc.binary_join(lists, pa.scalar(";", pa.large_string()))

    names = pa.array(label_names, pa.large_string()).take(labels)
    if _need_lists(label_names):
        sets = pa.LargeListArray.from_arrays(bounds, names).to_pylist()
        cells = as_texts(json.dumps(own, ensure_ascii=False) if own else "" for own in sets)
    else:
        cells = joined(names)
    added = {LABELS_COLUMN: cells, SCORES_COLUMN: joined(_rounded(scores[rows, labels]))}
    if every_score:
        for index, name in enumerate(label_names):
            added[SCORE_PREFIX + name] = _rounded(scores[:, index])

    # A file that was labelled before keeps its earlier predictions, under another name.
    own = {}
    for name, values in columns.items():
        free = name
        while free in added or free in own or (free != name and free in columns):
            free += "_earlier"
        own[free] = values
    return own | added


def labels_in(cells: Iterable[str], label_names: Sequence[str]) -> list[list[str]]:
    """Each row's labels, from cells of the LABELS_COLUMN."""
    as_lists = _need_lists(label_names)
    return [(json.loads(cell) if as_lists else cell.split(";")) if cell else [] for cell in cells]


def _need_lists(label_names: Sequence[str]) -> bool:
    return any(";" in name for name in label_names)


def _rounded(scores: np.ndarray) -> pa.Array:
    return pa.array(scores.astype(np.float64).round(_DECIMALS))
