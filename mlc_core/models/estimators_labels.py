"""The forms in which Python callers give labels, and get them back."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array

from mlc_core.data.dataset import as_texts, label_lists, label_matrix
from mlc_core.data.labels import from_names, indicator, is_list
from mlc_core.data.table import Table
from mlc_core.errors import WorkbenchError

_COLLECTIONS = list, tuple, set, frozenset, np.ndarray


@dataclass(frozen=True, eq=False)
class LabelForm:
    """classes: (labels,) the caller's own values, or an indicator matrix's column numbers."""

    kind: Literal["lists", "dense", "sparse", "one a row"]
    classes: np.ndarray
    dtype: np.dtype | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(str, self.classes))

    @property
    def one_a_row(self) -> bool:
        return self.kind == "one a row"

    @property
    def is_matrix(self) -> bool:
        return self.kind in ("dense", "sparse")

    @property
    def is_unnamed(self) -> bool:
        return self.is_matrix and self.classes.dtype.kind == "i"

    def write(self, predicted: np.ndarray) -> Any:
        """From boolean (rows, labels)."""
        if self.kind == "lists":
            return label_lists(sp.csr_array(predicted), self.classes.tolist())
        if self.one_a_row:
            return self.classes[predicted.argmax(axis=1)]
        matrix = predicted.astype(self.dtype)
        return sp.csr_array(matrix) if self.kind == "sparse" else matrix

    def lined_up(self, y: Any, rows: int) -> np.ndarray:
        """Other rows' labels as boolean (rows, these labels and then any new ones)."""
        labels, form = read_labels(y, rows, self)
        if form.is_unnamed or (form.is_matrix and self.is_unnamed):
            if labels.shape[1] != len(self.classes):
                raise WorkbenchError(
                    f"y has {labels.shape[1]} columns, and the model {len(self.classes)} labels."
                )
            return labels.toarray()
        names = list(dict.fromkeys(self.names + form.names))
        return label_matrix(label_lists(labels, form.names), names).toarray()


def read_labels(y: Any, rows: int, like: LabelForm | None = None) -> tuple[sp.csr_array, LabelForm]:
    """Boolean (rows, labels), and the form. `like` settles what a few rows leave open."""
    if y is None:
        raise WorkbenchError("Training requires y to be passed, but the target y is None.")
    labels, form = _read(y, like)
    if labels.shape[0] != rows:
        raise WorkbenchError(f"X has {rows:,} rows, and y has {labels.shape[0]:,}.")
    return labels, form


def _read(y: Any, like: LabelForm | None) -> tuple[sp.csr_array, LabelForm]:
    if sp.issparse(y):
        return _indicator(y, np.arange(y.shape[1]), "sparse")
    if isinstance(y, pd.DataFrame):
        if y.shape[1] > 1 or _holds_ticks(y.to_numpy()):
            return _indicator(y, np.array(y.columns.tolist()), "dense")
        y = y.iloc[:, 0]
    if not isinstance(y, list | tuple | pd.Series):
        y = np.asarray(y)
    if getattr(y, "ndim", 1) == 2:
        if y.shape[1] != 1 or _holds_ticks(y):
            return _indicator(y, np.arange(y.shape[1]), "dense")
        y = y.ravel()
    cells = list(y)
    if any(isinstance(cell, _COLLECTIONS) for cell in cells):
        as_lists = like is not None and like.kind == "lists"
        if not as_lists and _is_grid(cells) and _holds_ticks(np.array(cells)):
            return _indicator(np.array(cells), np.arange(len(cells[0])), "dense")
        return _lists(
            [list(cell) if isinstance(cell, _COLLECTIONS) else _one(cell) for cell in cells]
        )
    if cells and (joined := _cells(cells, like)):
        return joined
    values = check_array(np.array(cells), ensure_2d=False, dtype=None, input_name="y")
    check_classification_targets(y if isinstance(y, np.ndarray) else values)
    classes, codes = np.unique(values, return_inverse=True)
    labels = indicator(np.arange(len(codes)), codes, (len(codes), len(classes)))
    return labels, LabelForm("one a row", classes)


def _is_grid(cells: list[Any]) -> bool:
    ordered = all(isinstance(cell, list | tuple | np.ndarray) for cell in cells)
    return ordered and len(set(map(len, cells))) == 1 and len(cells[0]) > 0


def _holds_ticks(values: np.ndarray) -> bool:
    return values.dtype.kind not in "US" and bool(
        pd.Series(values.ravel()).isin([0, 1, -1, True, False]).all()
    )


def _indicator(
    y: Any, classes: np.ndarray, kind: Literal["dense", "sparse"]
) -> tuple[sp.csr_array, LabelForm]:
    matrix = check_array(y, accept_sparse="csr", input_name="y")
    if not _holds_ticks(matrix.data if sp.issparse(matrix) else matrix):
        raise WorkbenchError("Unknown label type: a label matrix may hold only 0 and 1.")
    return sp.csr_array(matrix > 0), LabelForm(kind, classes, matrix.dtype)


def _one(cell: Any) -> list[Any]:
    return [] if pd.isna(cell) else [cell]


def _cells(cells: list[Any], like: LabelForm | None) -> tuple[sp.csr_array, LabelForm] | None:
    """Text cells read as a file's are; None where each is simply one class."""
    if (like and like.one_a_row) or not all(
        isinstance(cell, str) or pd.isna(cell) for cell in cells
    ):
        return None
    texts = as_texts(cell.strip() if isinstance(cell, str) else "" for cell in cells)
    table = Table("y", {"y": texts}, np.arange(len(cells)))
    labels, _ = from_names(table, ["y"], None, [], like.names if like else ())
    if labels.unknown.any():
        raise WorkbenchError("y marks rows as not tagged yet with “?”, so leave those rows out.")
    in_lists = any(map(is_list, texts[:100].to_pylist()))
    if not like and not in_lists and (not labels.names or (labels.matrix.sum(axis=1) == 1).all()):
        return None
    return labels.matrix, LabelForm("lists", np.array(labels.names))


def _lists(sets: list[list[Any]]) -> tuple[sp.csr_array, LabelForm]:
    distinct = {label for labels in sets for label in labels}
    if len({isinstance(label, str) for label in distinct}) > 1:
        raise WorkbenchError("The labels in y mix text and numbers, so give them all as text.")
    classes: list[Any] = sorted(distinct)
    return label_matrix(sets, classes), LabelForm("lists", np.array(classes))
