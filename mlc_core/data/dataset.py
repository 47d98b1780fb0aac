"""Documents and their labels, whatever file they came from."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from mlc_core.data.reading import Reading
from mlc_core.storable import ADDED, flatten, storable

# Separators, the start of a list, a row of numbers, or a bracket that is left open.
_UNFIT_TO_JOIN = re.compile(r"""[,;|\n]|^[\[({'"]|^\d+( \d+)+$|[(（\[][^)）\]]*$""")


def as_texts(texts: Iterable[str]) -> pa.LargeStringArray:
    return pa.array(list(texts), pa.large_string())


def as_features(matrix: Any) -> sp.csr_array:
    """Any dense or sparse matrix in the one form that kernels take: sorted float32 CSR."""
    features = sp.csr_array(matrix, dtype=np.float32, copy=True)
    features.sum_duplicates()
    features.eliminate_zeros()
    features.indices, features.indptr = sp.safely_cast_index_arrays(features, np.int32)
    return features


def label_matrix(label_sets: Sequence[Iterable[str]], names: Sequence[str]) -> sp.csr_array:
    """Boolean (rows, labels) from each row's label names."""
    column = {name: index for index, name in enumerate(names)}
    rows = [sorted({column[name] for name in labels}) for labels in label_sets]
    indices = np.array([index for row in rows for index in row], np.int32)
    indptr = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return sp.csr_array((np.ones(len(indices), bool), indices, indptr), (len(rows), len(names)))


def label_lists(labels: sp.csr_array, names: Sequence[str]) -> list[list[str]]:
    """Each row's label names, from a boolean (rows, labels) matrix."""
    labels = sp.csr_array(labels, dtype=bool, copy=True)
    labels.eliminate_zeros()
    flat = [names[index] for index in labels.indices]
    return [flat[start:end] for start, end in zip(labels.indptr, labels.indptr[1:], strict=False)]


def label_cells(label_sets: Iterable[Sequence[str]], names: Sequence[str]) -> list[str]:
    """Cells that read back as these labels: joined by `;`, or JSON lists if a name forbids that."""
    if any(map(_UNFIT_TO_JOIN.search, names)):
        return [json.dumps(list(labels), ensure_ascii=False) for labels in label_sets]
    return [";".join(labels) for labels in label_sets]


def fingerprint(*parts: Any) -> str:
    """A digest of storable values, equal wherever their contents are."""
    digest = hashlib.sha256()
    for part in parts:
        tree, arrays = flatten(part)
        digest.update(repr((tree, [array.shape for array in arrays.values()])).encode())
        for array in arrays.values():
            digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()[:32]


def feature_name(column: int, names: Sequence[str] | None, first: int) -> str:
    return names[column] if names else f"feature {column + first}"


@storable("documents")
@dataclass(frozen=True, eq=False)
class Documents:
    """What a model sees: texts (no nulls), numeric features (NaN where missing), or both.

    `feature_names` is None where features are only numbered, from `first_feature`.
    """

    texts: pa.LargeStringArray | None = None
    features: sp.csr_array | None = None
    feature_names: tuple[str, ...] | None = None
    first_feature: int = field(default=1, metadata=ADDED)

    def __len__(self) -> int:
        if self.texts is not None:
            return len(self.texts)
        return 0 if self.features is None else self.features.shape[0]

    def take(self, rows: np.ndarray) -> Documents:
        return replace(
            self,
            texts=None if self.texts is None else self.texts.take(rows),
            features=None if self.features is None else self.features[rows],
        )

    def feature_name(self, column: int) -> str:
        return feature_name(column, self.feature_names, self.first_feature)

    def find_features(self, term: str) -> np.ndarray:
        """The columns whose name holds the term. A numbered feature's number must match whole."""
        term = term.lower()
        if self.feature_names:
            return np.flatnonzero([term in name.lower() for name in self.feature_names])
        columns = np.arange(0 if self.features is None else self.features.shape[1])
        if number := re.fullmatch(r"(?:feature )?([0-9]{1,9})", term):
            return columns[columns + self.first_feature == int(number[1])]
        return columns if term in "feature " else columns[:0]


@storable("dataset")
@dataclass(frozen=True, eq=False)
class Dataset:
    """The training file's rows, then the test file's, then those of a file without labels.

    labels: boolean (rows, labels).
    tagged: (rows,), False for "not tagged yet"; such rows are never trained on or scored.
    in_test_file: (rows,) boolean.
    groups: (rows,) whole numbers; a group's rows stay in one part.
    dates: (rows,) numbers that order the rows in time; the split then holds out the latest.
    columns: the user's own columns as text, kept for downloads.
    notes: what reading changed or assumed, a sentence each.
    pinned_test: (rows,) boolean; rows of the training file that every split takes as its test part.
    in_unlabelled_file: (rows,) boolean; None without such a file.
    """

    name: str
    documents: Documents
    labels: sp.csr_array
    label_names: tuple[str, ...]
    tagged: np.ndarray
    in_test_file: np.ndarray
    groups: np.ndarray | None = None
    dates: np.ndarray | None = None
    columns: dict[str, pa.LargeStringArray] = field(default_factory=dict)
    reading: Reading = field(default_factory=Reading)
    notes: tuple[str, ...] = ()
    pinned_test: np.ndarray | None = field(default=None, metadata=ADDED)
    in_unlabelled_file: np.ndarray | None = field(default=None, metadata=ADDED)

    def __post_init__(self) -> None:
        # Data sets that were stored earlier have the first feature's number only in the reading.
        first = self.reading.first_feature
        if self.reading.feature_count is not None and self.documents.first_feature != first:
            object.__setattr__(self, "documents", replace(self.documents, first_feature=first))

    def __len__(self) -> int:
        return len(self.documents)

    def take(self, rows: np.ndarray) -> Dataset:
        def taken(values: np.ndarray | None) -> np.ndarray | None:
            return None if values is None else values[rows]

        return replace(
            self,
            documents=self.documents.take(rows),
            labels=self.labels[rows],
            tagged=self.tagged[rows],
            in_test_file=self.in_test_file[rows],
            groups=taken(self.groups),
            dates=taken(self.dates),
            pinned_test=taken(self.pinned_test),
            in_unlabelled_file=taken(self.in_unlabelled_file),
            columns={name: cells.take(rows) for name, cells in self.columns.items()},
        )

    @property
    def in_training_file(self) -> np.ndarray:
        added = self.in_unlabelled_file
        return ~self.in_test_file if added is None else ~self.in_test_file & ~added

    @property
    def trainable(self) -> np.ndarray:
        """(rows,) the tagged rows outside the test file."""
        return self.tagged & ~self.in_test_file

    @cached_property
    def content_id(self) -> str:
        """Equal for two data sets exactly when training cannot tell them apart."""
        rows = self.tagged, self.in_test_file, self.groups, self.dates
        pinned = () if self.pinned_test is None else (self.pinned_test,)
        return fingerprint(self.documents, self.labels, self.label_names, *rows, *pinned)

    @classmethod
    def from_labels(
        cls, name: str, documents: Documents, labels: Any, label_names: Sequence[str]
    ) -> Dataset:
        """A fully tagged data set with no test file, from a (rows, labels) indicator matrix."""
        matrix = sp.csr_array(labels, dtype=bool, copy=True)
        matrix.eliminate_zeros()
        everywhere = np.ones(len(documents), bool)
        return cls(name, documents, matrix, tuple(label_names), everywhere, ~everywhere)
