"""Finding documents by their words, ids or features."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlc_core.data.dataset import Dataset
from mlc_core.executor import in_threads, row_chunks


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
    return np.diff(documents.features[:, documents.find_features(term)].indptr) > 0
