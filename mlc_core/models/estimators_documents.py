"""Python callers' texts, data frames and matrices as documents."""

# Keeps `inspect.signature` working on public functions that name the unimported `Model`.
from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.utils.validation import check_array, validate_data

from mlc_core.data.dataset import Dataset, Documents, as_features, as_texts, label_lists
from mlc_core.data.read import read_frame
from mlc_core.data.reading import Reading
from mlc_core.data.table import is_unnamed
from mlc_core.data.vocabulary import is_id_name
from mlc_core.data.wording import listed
from mlc_core.errors import WorkbenchError

if TYPE_CHECKING:
    from mlc_core.models.model import Model

_NUMBERS: dict[str, Any] = {
    "accept_sparse": "csr",
    "dtype": np.float32,
    "ensure_all_finite": "allow-nan",
}


def predict_labels(model: Model, X: Any) -> list[list[str]]:
    """Each document's label names. X: texts, a data frame, a matrix or a `Dataset`."""
    predicted = model.predict(documents_to_score(None, X, model.reading))
    return label_lists(sp.csr_array(predicted), model.label_names)


def documents_to_fit(estimator: Any, X: Any) -> tuple[Documents, Reading]:
    """Also the reading that lines up later input, and files for `mlc predict`, with these."""
    for stale in "n_features_in_", "feature_names_in_":
        vars(estimator).pop(stale, None)
    if (texts := _texts(X)) is not None:
        return texts, Reading(columns=("text",), text_columns=("text",))
    if isinstance(X, pd.DataFrame) and not _only_features(X):
        validate_data(estimator, X, skip_check_array=True)
        documents, reading = read_frame(X)
        _warn_of_unused(reading)
        return documents, reading
    features = as_features(validate_data(estimator, X, ensure_min_samples=2, **_NUMBERS))
    if names := tuple(getattr(estimator, "feature_names_in_", ())):
        return Documents(None, features, names), Reading(columns=names, number_columns=names)
    return Documents(None, features), Reading(feature_count=features.shape[1])


def documents_to_score(estimator: Any, X: Any, reading: Reading) -> Documents:
    """A frame's columns are found by name, in any order."""
    if isinstance(X, Dataset):
        return X.documents
    if (texts := _texts(X)) is not None:
        return texts
    if isinstance(X, pd.DataFrame) and reading.feature_count is None:
        names = list(reading.number_columns or ())
        plain = names and not (reading.text_columns or reading.categories)
        if not (plain and set(names) <= set(X.columns) and _only_features(X[names])):
            return read_frame(X, reading)[0]
        X, estimator = X[names], None
    if estimator is None:
        return Documents(None, as_features(check_array(X, **_NUMBERS)))
    return Documents(None, as_features(validate_data(estimator, X, reset=False, **_NUMBERS)))


def _texts(X: Any) -> Documents | None:
    """None unless X is a sequence of texts; a missing text is an empty one."""
    if isinstance(X, str):
        raise WorkbenchError("X is a single text, so put it in a list.")
    if not isinstance(X, list | tuple) and (sp.issparse(X) or getattr(X, "ndim", 2) != 1):
        return None
    if len(X) and not any(isinstance(item, str) for item in X):
        return None
    return Documents(as_texts("" if pd.isna(item) is True else str(item) for item in X))


def _only_features(frame: pd.DataFrame) -> bool:
    """Whether a frame can go as a matrix, which spares the reader's look at every cell."""
    numeric = all(dtype.kind in "biuf" for dtype in frame.dtypes)
    return numeric and not any(
        isinstance(name, str) and (is_id_name(name) or is_unnamed(name)) for name in frame.columns
    )


def _warn_of_unused(reading: Reading) -> None:
    used = {*reading.columns_of(), *reading.id_columns}
    if unused := [name for name in reading.columns if name not in used]:
        warnings.warn(f"Not used to learn from: {listed(unused)}.", stacklevel=4)
