"""Features that give a label away."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from mlc_core.data.dataset import Dataset

# A feature gives a label away when it alone would reach this F1, for the label and its absence.
_AGREEMENT = 0.98
_FEWEST_ROWS = 8
_MOST_ROWS = 20_000
_MOST_PRODUCTS = 50_000_000
_MOST_MEASURES = 2_000


def category_spans(dataset: Dataset) -> dict[str, range]:
    """The features that each category column became; they come last."""
    names, categories = dataset.documents.feature_names or (), dataset.reading.categories
    start, spans = len(names) - sum(map(len, categories.values())), {}
    for column, values in categories.items():
        spans[column] = range(start, start := start + len(values))
    return spans


def find_leaks(dataset: Dataset) -> dict[int, int]:
    """Feature to the label that it gives away. A category column counts as its first feature."""
    rows = np.flatnonzero(dataset.trainable)
    features = dataset.documents.features
    if features is None or len(rows) < 2 * _FEWEST_ROWS:
        return {}
    products = features.nnz / len(dataset) * max(dataset.labels.nnz / len(dataset), 1)
    most = int(np.clip(_MOST_PRODUCTS / max(products, 1), 500, _MOST_ROWS))
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:most])
    features, labels = features[rows], dataset.labels[rows].astype(np.int32)
    features.data = np.nan_to_num(features.data)
    present = (features != 0).astype(np.int32)
    together = sp.csr_array(present.T @ labels)
    marked, positives = present.sum(axis=0), labels.sum(axis=0)

    def agrees(both: np.ndarray, marked: np.ndarray, positive: np.ndarray) -> np.ndarray:
        fewer = np.minimum(positive, len(rows) - positive)
        wrong = marked + positive - 2 * both
        return (fewer >= _FEWEST_ROWS) & (wrong <= 2 * (1 - _AGREEMENT) * fewer)

    pairs = together.tocoo()
    found = agrees(pairs.data, marked[pairs.row], positives[pairs.col])
    leaks = dict(zip(pairs.row[found].tolist(), pairs.col[found].tolist(), strict=True))
    measures = np.argsort(-marked, kind="stable")[: min(_MOST_MEASURES, int((marked > 0).sum()))]
    columns, by_label = features[:, measures].tocsc(), labels.tocsc()
    for at, feature in enumerate(measures):
        values = np.zeros(len(rows), np.float32)
        span = slice(columns.indptr[at], columns.indptr[at + 1])
        values[columns.indices[span]] = columns.data[span]
        for label, both, beyond in _extremes(values, labels, by_label):
            if agrees(np.array(both), np.array(beyond), positives[label]):
                leaks[int(feature)] = label
    for features_of_column in category_spans(dataset).values():
        span = slice(features_of_column.start, features_of_column.stop)
        counts, sizes = together[span].toarray(), marked[span, None]
        pure = (counts >= _AGREEMENT * sizes) & (sizes >= 3)
        given = agrees((counts * pure).sum(axis=0), (sizes * pure).sum(axis=0), positives)
        leaks = {at: label for at, label in leaks.items() if at not in features_of_column}
        if given.any():
            leaks[span.start] = int(given.argmax())
    return leaks


def _extremes(
    values: np.ndarray, labels: sp.csr_array, by_label: sp.csc_array
) -> Iterator[tuple[int, int, int]]:
    """For labels of the highest and lowest rows: how many of the rows at that end have them."""
    for signed in (values, -values):
        top = int(signed.argmax())
        ties = np.count_nonzero(signed == signed[top])
        for label in labels.indices[labels.indptr[top] : labels.indptr[top + 1]][:5]:
            rows = by_label.indices[by_label.indptr[label] : by_label.indptr[label + 1]]
            if (count := len(rows)) < _FEWEST_ROWS or ties > 1.1 * count:
                continue
            # Far more rows than the label's that reach its low values rule it out cheaply.
            if np.count_nonzero(signed >= np.sort(signed[rows])[count // 20]) > 1.1 * count:
                continue
            beyond = signed >= np.partition(signed, -count)[-count]
            yield int(label), int(beyond[rows].sum()), int(beyond.sum())
