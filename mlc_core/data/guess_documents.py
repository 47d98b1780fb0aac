"""Which columns make up a document, and whether rows repeat one."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from mlc_core.data import limits, vocabulary
from mlc_core.data.guess_labels import is_split_column
from mlc_core.data.labels import Labels
from mlc_core.data.profile import Column
from mlc_core.data.reading import Reading
from mlc_core.data.table import Table, filled, name_key
from mlc_core.data.wording import listed


def guess_text_columns(columns: Sequence[Column], has_matrix: bool = False) -> list[Column]:
    prose = [column for column in columns if column.is_prose]
    if varied := [c for c in prose if c.distinct_share > 0.5 or c.words >= 3]:
        return varied
    words = [column for column in columns if column.kind == "words"]
    others = [c for c in columns if c.kind in ("number", "tick") and not c.is_id]
    named = [c for c in words if not c.is_id]
    if has_matrix or others:
        return [column for column in named if column.words >= (2 if has_matrix else 5)]
    # Short names or templated sentences are still the documents when there is nothing else.
    varied = [c for c in named if c.distinct_share > 0.5 or c.words >= 3 or len(named) == 1]
    varied = varied or ([] if named else [c for c in words if not vocabulary.is_id_name(c.name)])
    return [max(varied, key=lambda column: column.words)] if varied else []


def guess_roles(
    table: Table,
    columns: Sequence[Column],
    reading: Reading,
    labels: Labels,
    notes: list[str],
    every_column: bool = False,
) -> Reading:
    """The reading with every column's role settled. Says which columns were left out, and why.

    every_column: the columns were picked as features, so none is mere book-keeping.
    """
    taken = {*(reading.label_columns or ()), reading.date_column, reading.group_column}
    taken.update(reading.columns_of())
    free = [column for column in columns if column.name not in taken]
    has_matrix = table.matrix is not None and table.matrix.shape[1] > 0
    texts = reading.text_columns
    if texts is None:
        usable = [
            c for c in free if c.name not in table.nominal and c.name not in reading.id_columns
        ]
        texts = tuple(column.name for column in guess_text_columns(usable, has_matrix))

    label_keys = {name_key(name) for name in labels.names}
    roles: dict[str, list[str]] = {}
    for column in free:
        if column.name not in texts:
            role = "an id" if column.name in reading.id_columns else None
            role = role or _role(
                column, table, bool(texts), label_keys, bool(reading.label_columns)
            )
            roles.setdefault(role, []).append(column.name)
    for name in table.matrix_names or ():
        if name not in taken:
            is_id = name_key(name) in ("id", "index") and _never_repeats(table.cells(name))
            roles.setdefault("an id" if is_id else "number", []).append(name)

    if texts and "number" not in roles and not has_matrix and not every_column:
        # Beside text, a few short columns are mostly book-keeping: agent, status, channel.
        extras = roles.pop("category", []) + roles.pop("tick", [])
        roles |= {"short values beside the text": extras} if extras else {}
    order = {name: place for place, name in enumerate(table.names)}
    numbers = sorted(roles.pop("number", []) + roles.pop("tick", []), key=order.__getitem__)
    categories = roles.pop("category", [])
    left_out = "; ".join(f"{listed(names)} ({why})" for why, names in roles.items())
    if left_out:
        notes.append(f"Not used to learn from: {left_out}.")
    return reading.but(
        text_columns=texts,
        number_columns=tuple(numbers) if reading.number_columns is None else reading.number_columns,
        category_columns=(
            tuple(categories) if reading.category_columns is None else reading.category_columns
        ),
        id_columns=tuple(roles.get("an id", ())),
    )


def _never_repeats(cells: pa.LargeStringArray) -> bool:
    return len(cells.unique()) == len(cells) > 2


def _role(column: Column, table: Table, has_text: bool, labels: set[str], has_labels: bool) -> str:
    """number, tick or category; or else the reason to leave the column out."""
    if column.kind == "empty" and column.name not in table.nominal:
        return "empty"
    if column.name in table.nominal:
        return "an id" if len(table) >= 20 and column.distinct_share > 0.95 else "category"
    first_and_unique = column.place == 0 and column.is_whole and column.distinct_share == 1
    saved_index = column.place == 0 and column.is_nameless and table.has_header
    if column.is_id or saved_index or (has_text and first_and_unique):
        return "an id"
    if _tells_labels(column, labels, has_labels):
        return "may be labels too"
    if column.kind in ("date", "list") or is_split_column(column):
        return {"date": "dates", "list": "lists"}.get(column.kind, "names a split")
    if column.kind == "tick":
        return "tick"
    if column.kind == "number" and not column.has_leading_zeros:
        serial = vocabulary.is_serial_name(column.name) and column.is_whole
        if has_text and (serial or not column.is_clean_number):
            return "an id" if serial else "not all numbers"
        return "number"
    too_many = column.distinct_count > min(limits.MAX_CATEGORIES, max(12, len(table) / 2))
    return "too many different values" if too_many else "category"


def _tells_labels(column: Column, labels: set[str], has_labels: bool) -> bool:
    if vocabulary.is_derived_name(column.name) or column.label_rank == 3:
        return True
    if column.kind == "tick":
        return has_labels and name_key(column.name) in labels
    if column.kind != "words" or not column.terms:
        return False
    return sum(term in labels for term in column.terms) > len(column.terms) / 2


def repeated_documents(
    table: Table, reading: Reading, labels: Labels, forced: bool
) -> np.ndarray | None:
    """(rows,) document numbers in order of appearance, if there is a row for each label."""
    counts = np.diff(labels.matrix.indptr)
    if table.matrix is not None or not (forced or (counts.max() <= 1 and len(labels.names) > 1)):
        return None
    features = *(reading.number_columns or ()), *(reading.category_columns or ())
    documents = _row_keys(table, reading.text_columns or features)
    label = np.full(len(table), -1)
    label[counts > 0] = labels.matrix.indices[labels.matrix.indptr[:-1][counts > 0]]

    def repeats(keys: np.ndarray) -> tuple[int, int]:
        """How many rows repeat a key, and how many of those bring a new label."""
        pairs = len(np.unique(keys * (len(labels.names) + 1) + label + 1))
        return len(keys) - keys.max() - 1, pairs - keys.max() - 1

    others = [
        cells for name, cells in table.columns.items() if name not in (reading.label_columns or ())
    ]
    if 1 < len(others) < 50:
        # Merged cells in a sheet: a document's further rows hold nothing but a label.
        continued = (counts > 0) & ~np.any([filled(cells) for cells in others], axis=0)
        if continued.sum() > 1 and not continued[0]:
            return np.cumsum(~continued) - 1
    if documents.max() + 1 == len(table):
        return None
    # In such a file an id repeats, and so may not have been taken for one.
    ids = [*reading.id_columns, *[name for name in table.names[:1] if name in features]]
    for name in ids:
        keys = _row_keys(table, [name], documents)
        repeated, new = repeats(keys)
        if repeated and (forced or new >= 0.7 * repeated):
            return keys
    repeated, new = repeats(documents)
    own_ids = any(name_key(name).endswith("id") for name in reading.id_columns)
    enough = (
        max(0.3 * len(table), 3)
        if own_ids or not reading.text_columns
        else max(0.1 * len(table), 2)
    )
    return documents if forced or (repeated >= enough and new >= 0.9 * repeated) else None


def _row_keys(table: Table, names: Sequence[str], keys: np.ndarray | None = None) -> np.ndarray:
    """Numbers in order of appearance, equal for rows that agree in these columns."""
    keys = np.zeros(len(table), np.int64) if keys is None else keys
    for name in names:
        codes = table.cells(name).dictionary_encode().indices.to_numpy()
        keys = (
            pa.array(keys * len(table) + codes)
            .dictionary_encode()
            .indices.to_numpy()
            .astype(np.int64)
        )
        if keys.max() + 1 == len(table):
            break
    return keys
