"""Rows of documents, with the work that needs no learning done once for all fits."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy.sparse as sp

from mlc_core.data.dataset import Documents
from mlc_core.errors import WorkbenchError
from mlc_core.executor import waiting
from mlc_core.features.embeddings import embed
from mlc_core.features.terms import TermCounts, TermKind, count_terms
from mlc_core.progress import SILENT, Progress


class Once:
    """Values that are computed by the first thread that asks for them."""

    def __init__(self) -> None:
        self._values: dict[Any, Any] = {}
        self._locks: dict[Any, threading.Lock] = {}

    def get[T](self, key: Any, compute: Callable[[], T]) -> T:
        lock = self._locks.setdefault(key, threading.Lock())
        if not lock.acquire(blocking=False):
            with waiting():
                lock.acquire()
        try:
            if key not in self._values:
                self._values[key] = compute()
            return self._values[key]
        finally:
            lock.release()

    def clear(self) -> None:
        self._values.clear()


@dataclass(frozen=True, eq=False)
class Source:
    documents: Documents
    rows: np.ndarray
    shared: Once = field(default_factory=Once)

    @classmethod
    def of(cls, documents: Documents) -> Source:
        return cls(documents, np.arange(len(documents)))

    def take(self, rows: np.ndarray) -> Source:
        """Other rows of the same documents."""
        return Source(self.documents, rows, self.shared)

    def all_counts(self, kind: TermKind) -> TermCounts:
        """Counts for all the documents, not only `rows`, to spare a copy."""
        return self.shared.get(kind, lambda: count_terms(self._texts(), kind))

    def numbers(self) -> sp.csr_array:
        if self.documents.features is None:
            raise WorkbenchError("The model needs numeric features, and these documents have none.")
        return self.documents.features[self.rows]

    def embeddings(self, model: str, progress: Progress = SILENT) -> np.ndarray:
        return self.shared.get(
            ("embeddings", model), lambda: embed(self._texts(), model, progress)
        )[self.rows]

    def _texts(self) -> Any:
        if self.documents.texts is None:
            raise WorkbenchError("The model needs text, and these documents have none.")
        return self.documents.texts
