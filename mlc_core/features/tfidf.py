"""A vocabulary and its TF-IDF weights."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from mlc_core.compiling import kernel
from mlc_core.data.dataset import as_texts
from mlc_core.features.source import Source
from mlc_core.features.stop_words import STOP_WORDS
from mlc_core.features.terms import TermKind
from mlc_core.solvers.products import Csr, parts
from mlc_core.storable import storable


def inverse_frequencies(frequencies: np.ndarray, rows: int) -> np.ndarray:
    """Smoothed as in scikit-learn."""
    return (np.log((1 + rows) / (1 + frequencies)) + 1).astype(np.float32)


@storable("tfidf")
@dataclass(frozen=True, eq=False)
class Tfidf:
    """count · idf, and each row divided by its norm to the power `evenness`, times `length`."""

    kind: TermKind
    terms: pa.LargeStringArray
    idf: np.ndarray
    sublinear: bool
    evenness: float
    length: float

    @property
    def width(self) -> int:
        return len(self.terms)

    def names(self, columns: np.ndarray) -> list[str]:
        terms = self.terms.take(columns).to_pylist()
        return [_as_piece(term) for term in terms] if self.kind == "pieces" else terms

    def transform(self, source: Source) -> sp.csr_array:
        counted = source.all_counts(self.kind)
        columns = pc.index_in(counted.terms, value_set=self.terms).fill_null(-1)
        scaling = self.sublinear, self.length, self.evenness
        return weigh(counted.counts, source.rows, np.array(columns), self.idf, *scaling)

    def is_sound(self) -> bool:
        return self.idf.shape == (len(self.terms),)


def _as_piece(term: str) -> str:
    """A dash stands where the word goes on: "refu-", "-ing"."""
    return ("" if term[0] == " " else "-") + term.strip() + ("" if term[-1] == " " else "-")


@dataclass(frozen=True)
class Recipe:
    """How one kind of term is chosen and weighed.

    evenness: 1 gives every row the norm `length`. Below 1, a document that says more keeps more
        weight, and the typical row has that norm. With a `length` of 0, rows are left as they are.
    """

    kind: TermKind
    length: float = 1.0
    evenness: float = 1.0
    min_documents: int = 1
    max_terms: int | None = None
    use_idf: bool = True
    sublinear: bool = True
    drop_stop_words: bool = False


def fit_tfidf(source: Source, recipe: Recipe) -> Tfidf:
    """Keep the most frequent terms of these rows, the commonest first."""
    counted, rows = source.all_counts(recipe.kind), len(source.rows)
    frequencies, totals = np.zeros((2, len(counted.terms)), np.int64)
    _tally(parts(counted.counts), source.rows, frequencies, totals)
    wanted = frequencies >= recipe.min_documents
    if recipe.drop_stop_words:
        wanted &= ~np.array(pc.is_in(counted.terms, value_set=as_texts(STOP_WORDS)))
    kept = np.flatnonzero(wanted)
    # Ties go by spelling, since the terms' order depends on rows outside this fit.
    table = pa.table({"total": totals[kept], "term": counted.terms.take(kept)})
    order = pc.sort_indices(table, [("total", "descending"), ("term", "ascending")])
    kept = kept[order.to_numpy()[: recipe.max_terms]]
    idf = (
        inverse_frequencies(frequencies[kept], rows)
        if recipe.use_idf
        else np.ones(len(kept), np.float32)
    )
    typical_norm = np.sqrt(frequencies[kept] @ np.square(idf, dtype=float) / rows) or 1.0
    length = float(recipe.length / typical_norm ** (1 - recipe.evenness))
    return Tfidf(
        recipe.kind, counted.terms.take(kept), idf, recipe.sublinear, recipe.evenness, length
    )


def weigh(
    counts: sp.csr_array,
    rows: np.ndarray,
    columns: np.ndarray,
    idf: np.ndarray,
    sublinear: bool,
    length: float,
    evenness: float = 1.0,
) -> sp.csr_array:
    """Take `rows`, move column j to columns[j] (−1 drops it), and weigh as `Tfidf` does."""
    room = int(np.diff(counts.indptr)[rows].sum())
    indptr = np.zeros(len(rows) + 1, np.int64)
    indices, data = np.empty(room, np.int32), np.empty(room, np.float32)
    weights = np.asarray(idf, np.float32)
    _weigh(
        parts(counts),
        rows,
        columns.astype(np.int32),
        weights,
        sublinear,
        float(length),
        float(evenness),
        indptr,
        indices,
        data,
    )
    starts = indptr.astype(np.int32) if room < 2**31 else indptr
    return sp.csr_array((data[: indptr[-1]], indices[: indptr[-1]], starts), (len(rows), len(idf)))


@kernel
def _tally(counts: Csr, rows: np.ndarray, frequencies: np.ndarray, totals: np.ndarray) -> None:
    indptr, indices, data = counts
    for row in rows:
        for entry in range(indptr[row], indptr[row + 1]):
            frequencies[indices[entry]] += 1
            totals[indices[entry]] += np.int64(data[entry])


@kernel
def _weigh(
    counts: Csr,
    rows: np.ndarray,
    columns: np.ndarray,
    idf: np.ndarray,
    sublinear: bool,
    length: float,
    evenness: float,
    starts: np.ndarray,
    out_columns: np.ndarray,
    out: np.ndarray,
) -> None:
    indptr, indices, data = counts
    size = 0
    for slot, row in enumerate(rows):
        squares = 0.0
        for entry in range(indptr[row], indptr[row + 1]):
            column = columns[indices[entry]]
            if column >= 0:
                value = data[entry]
                if sublinear and value > 1:
                    value = np.float32(1) + np.log(value)
                out_columns[size], out[size] = column, value * idf[column]
                squares += float(out[size]) ** 2
                size += 1
        if length and squares:
            factor = np.float32(length / squares ** (evenness / 2))
            for entry in range(starts[slot], size):
                out[entry] *= factor
        starts[slot + 1] = size
