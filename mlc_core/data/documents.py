"""A table's columns as what a model sees: text, numbers, and one feature for each category."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from mlc_core.data import limits
from mlc_core.data.cells import decimal_mark_of, distinct, read_numbers
from mlc_core.data.dataset import Documents
from mlc_core.data.labels import indicator, natural_order
from mlc_core.data.reading import Question, Reading
from mlc_core.data.table import Table, joined, name_key, pooled_array
from mlc_core.data.wording import counted, listed, quoted
from mlc_core.errors import WorkbenchError
from mlc_core.executor import in_relay, in_threads, row_chunks

_DENSE_BLOCK = 1 << 17


def find_categories(table: Table, columns: Sequence[str]) -> dict[str, tuple[str, ...]]:
    categories = {}
    for column in columns:
        values = table.nominal.get(column)
        if values is None:
            cells = table.cells(column).unique()
            if len(cells) > limits.MAX_CATEGORIES + 1:
                raise Question(
                    f"Column {quoted(column)} of {table.name} has {len(cells):,} different values "
                    f"and the limit is {limits.MAX_CATEGORIES:,}, so leave it out of {{option}}.",
                    "category_columns",
                )
            spellings = {name_key(value): value for value in reversed(cells.to_pylist()) if value}
            values = tuple(natural_order(spellings.values()))
        categories[column] = values
    return categories


def find_decimal_mark(
    table: Table, columns: Sequence[str], proven_only: bool = False
) -> str | None:
    tops = [
        table.columns[name][: 20 + 2000 // len(columns)]
        for name in columns[:200]
        if name in table.columns
    ]
    proven = decimal_mark_of(pa.concat_arrays(tops)) if tops else None
    # A spreadsheet parts columns with semicolons where the comma is the decimal mark.
    implied = table.found.get("separator") == ";" and not proven_only
    return proven or ("comma" if implied else None)


def make_documents(
    table: Table, reading: Reading, source: Mapping[str, str], notes: list[str]
) -> Documents:
    """`source` gives the table's own name for each column that the reading names."""
    text_columns = [table.cells(source[n]) for n in reading.text_columns or () if n in source]
    texts = joined(text_columns, " ") if text_columns else None
    if reading.feature_count is not None:
        features = _finished(_numbered(table, reading, source, notes))
        return Documents(texts, features, first_feature=reading.first_feature)
    names = list(reading.number_columns or ())
    blocks = [_numbers(table, [source[name] for name in names], reading)] if names else []
    for column, values in reading.categories.items():
        blocks.append(_one_hot(table, source[column], values, notes))
        names += [f"{column}={value}" for value in values]
    if not names:
        return Documents(texts)
    matrix = blocks[0] if len(blocks) == 1 else sp.hstack(blocks, format="csr")
    return Documents(texts, _finished(matrix), tuple(names))


def _finished(matrix: sp.csr_array) -> sp.csr_array:
    """As `as_features`, without its copy."""
    matrix = matrix.astype(np.float32, copy=False)
    matrix.sort_indices()
    matrix.indices, matrix.indptr = sp.safely_cast_index_arrays(matrix, np.int32)
    return matrix


def _numbers(table: Table, columns: Sequence[str], reading: Reading) -> sp.csr_array:
    if table.matrix is not None and all(column in table.in_matrix for column in columns):
        return table.matrix[:, [table.in_matrix[column] for column in columns]]
    mark = reading.decimal_mark
    insist = "decimal_mark" in reading.corrected
    by_column = pooled_array((len(columns), len(table)), np.float32)

    def read_column(place: int) -> np.ndarray:
        by_column[place] = read_numbers(table, columns[place], mark, insist)
        return by_column[place] != 0

    counts = np.zeros(len(table), np.int32)
    in_relay(read_column, range(len(columns)), counts.__iadd__)
    bounds = np.r_[0, np.cumsum(counts)].astype(np.int32)
    data, places = pooled_array(bounds[-1], np.float32), pooled_array(bounds[-1], np.int32)
    step = max(_DENSE_BLOCK // len(columns), 64)
    every_place = np.tile(np.arange(len(columns), dtype=np.int32), min(step, len(table)))

    def fill(rows: slice) -> None:
        dense, span = by_column[:, rows].T.ravel(), slice(bounds[rows.start], bounds[rows.stop])
        kept = slice(None) if len(data[span]) == len(dense) else dense != 0
        data[span], places[span] = dense[kept], every_place[: len(dense)][kept]

    in_threads(fill, row_chunks(len(table), step))
    matrix = sp.csr_array((data, places, bounds), (len(table), len(columns)))
    matrix.has_sorted_indices = True
    return matrix


def _one_hot(table: Table, column: str, values: Sequence[str], notes: list[str]) -> sp.csr_array:
    place = {name_key(value): at for at, value in enumerate(values)}
    exact = {value: at for at, value in enumerate(values)}
    seen, rows = distinct(table.cells(column))
    codes = np.array([exact.get(value, place.get(name_key(value), -1)) for value in seen])
    if new := [value for value, code in zip(seen, codes, strict=True) if value and code < 0]:
        notes.append(
            f"Column {quoted(column)} of {table.name} has {listed(new)}, which the training "
            "file lacks; such values count as missing."
        )
    known = np.flatnonzero(codes[rows] >= 0)
    return indicator(known, codes[rows][known], (len(table), len(values))).astype(np.float32)


def _numbered(
    table: Table, reading: Reading, source: Mapping[str, str], notes: list[str]
) -> sp.csr_array:
    """Features by their number, whatever this file's highest one is."""
    count = reading.feature_count or 0
    if table.matrix is None or table.matrix_names is not None:
        matrix, shift = _numbers(table, list(source.values()), reading), 0
    else:
        matrix = table.matrix
        shift = table.found.get("first_feature", reading.first_feature) - reading.first_feature
    if "first_feature" not in table.found and matrix.shape[1] != count:
        raise WorkbenchError(
            f"{table.name} has {counted(matrix.shape[1], 'feature')} and the training file had "
            f"{count:,}, so choose a file with the same ones."
        )
    if not shift and matrix.shape[1] == count and not reading.dropped_features:
        return matrix
    places = matrix.indices + np.int32(shift)
    unknown = (places < 0) | (places >= count)
    if unknown.any():
        notes.append(
            f"Left out {counted(len(np.unique(places[unknown])), 'feature')} of {table.name} "
            "that the training file lacks."
        )
    values = np.where(unknown | np.isin(places, reading.dropped_features), 0, matrix.data)
    parts = values, np.where(unknown, 0, places), matrix.indptr.copy()
    lined_up = sp.csr_array(parts, (len(table), count))
    lined_up.eliminate_zeros()
    return lined_up
