"""A training file: settle what the user left open, and record it in a Reading."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlc_core.data import label_files, label_names
from mlc_core.data.cells import distinct, read_dates
from mlc_core.data.dataset import Dataset, Documents, as_texts, label_cells, label_lists
from mlc_core.data.documents import find_categories, find_decimal_mark, make_documents
from mlc_core.data.guess_documents import guess_roles, repeated_documents
from mlc_core.data.guess_labels import guess_label_columns
from mlc_core.data.labels import Labels, from_names, from_ticks, tagged_rows, with_names
from mlc_core.data.profile import Column, profile
from mlc_core.data.reading import OPTIONS, ROLES, Question, Reading, flag
from mlc_core.data.sources import File
from mlc_core.data.table import Table, filled
from mlc_core.data.wording import counted, listed, quoted
from mlc_core.errors import WorkbenchError


def settled_by(table: Table, choices: Reading) -> Reading:
    """What the format found, under the user's choices, with columns spelt as the table has them."""
    given = {name: value for name in OPTIONS if (value := getattr(choices, name)) is not None}
    reading = Reading(**(table.found | given), corrected=tuple(given), columns=table.names)
    changes: dict[str, object] = {}
    for option in (*ROLES, "date_column", "group_column"):
        if value := given.get(option):
            names = [value] if isinstance(value, str) else value
            found = tuple(dict.fromkeys(_column(table, name, option) for name in names))
            changes[option] = found[0] if isinstance(value, str) else found
    reading = reading.but(**changes)
    owner: dict[str, str] = {}
    for option in ROLES:
        for name in getattr(reading, option) or ():
            if owner.setdefault(name, option) != option:
                raise Question(
                    f"Column {quoted(name)} is in both {flag(owner[name])} and {{option}}, so "
                    "take it out of one.",
                    option,
                )
    return reading


def _column(table: Table, name: str, option: str) -> str:
    by_place = name.isdigit() and 0 < int(name) <= len(table.names)
    if found := table.find(name) or (table.names[int(name) - 1] if by_place else None):
        return found
    raise Question(
        f"{table.name} has no column {quoted(name)}, so give {{option}} one of "
        f"{listed(table.names, 12)}.",
        option,
    )


def own_labels(
    table: Table,
    columns: Sequence[Column],
    reading: Reading,
    notes: list[str],
    known: Sequence[str] = (),
) -> tuple[Labels, Reading]:
    """The labels in the table's own columns."""
    names = reading.label_columns
    layout: str | None = reading.label_layout
    if not names and (count := reading.label_count):
        if abs(count) >= len(table.names):
            raise Question(
                f"{table.name} has {counted(len(table.names), 'column')}, too few for "
                f"{abs(count):,} labels, so correct {{option}}.",
                "label_count",
            )
        names = table.names[:count] if count > 0 else table.names[count:]
    if not names:
        if table.matrix_names is not None:
            raise label_names.no_label_columns(table)
        taken = set(reading.columns_of(ROLES))
        free = [c for c in columns if c.name not in (reading.date_column, reading.group_column)]
        names, guessed = guess_label_columns(free, table.name, taken)
        layout = layout or guessed
    if layout is None:
        kinds = [column.kind for column in columns if column.name in set(names)]
        layout = (
            "ticks" if kinds.count("tick") > (len(kinds) - kinds.count("empty")) / 2 else "names"
        )
    reading = reading.but(label_columns=tuple(names), label_layout=layout)
    if layout == "ticks":
        return from_ticks(table, names, notes), reading
    labels, separator = from_names(table, names, reading.label_separator, notes, known)
    return labels, reading.but(label_separator=separator)


def _find_labels(
    file: File,
    table: Table,
    columns: Sequence[Column],
    reading: Reading,
    companion: File | None,
    names_file: File | None,
    notes: list[str],
) -> tuple[Labels, Reading]:
    is_arff = table.matrix_names is not None
    labels = None
    if companion and (
        label_names.is_xml(companion) or (is_arff and _lists_columns(companion, table))
    ):
        names = label_names.read_names(companion)[0]
        reading = reading.but(label_columns=label_names.named_columns(table, names, companion.name))
    elif companion and not names_file and _names_own_labels(companion, table, columns, reading):
        names_file = companion
    elif companion:
        separator = reading.corrections().get("label_separator")
        labels = label_files.labels_from_file(companion, table, separator, notes)
        reading = reading.but(label_columns=reading.label_columns or ())
    elif is_arff and not reading.label_columns and not reading.label_count:
        reading = reading.but(label_columns=label_names.columns_from_neighbour(file, table, notes))
    if labels is None:
        labels, reading = own_labels(table, columns, reading, notes)
    if names_file:
        named = label_names.names_of_numbers(names_file, labels, notes)
        labels, reading = with_names(labels, named, table.name), reading.but(names_of_numbers=named)
    return labels, reading


def _lists_columns(companion: File, table: Table) -> bool:
    try:
        names = label_names.read_names(companion)[0]
    except WorkbenchError:
        return False
    return len(set(names)) == len(names) and all(map(table.find, names))


def _names_own_labels(
    companion: File, table: Table, columns: Sequence[Column], reading: Reading
) -> bool:
    try:
        labels, found = own_labels(table, columns, reading, [])
    except WorkbenchError:
        return False
    if not label_names.could_name(companion, labels):
        return False
    # As many lines as rows are the rows' labels, unless the table surely has labels of its own.
    sure = reading.label_columns or any(
        column.label_rank or column.is_multi_valued
        for column in columns
        if column.name in (found.label_columns or ())
    )
    return bool(sure) or len(label_names.read_names(companion)[0]) != len(table)


def read_training(
    file: File, table: Table, choices: Reading, companion: File | None, names_file: File | None
) -> Dataset:
    notes, columns = list(table.notes), profile(table)
    reading = settled_by(table, choices)
    labels, reading = _find_labels(file, table, columns, reading, companion, names_file, notes)
    role_notes: list[str] = []
    reading = guess_roles(table, columns, reading, labels, role_notes)
    if reading.merge_rows is not False and reading.label_layout == "names":
        keys = repeated_documents(table, reading, labels, forced=bool(reading.merge_rows))
        if keys is not None:
            table, labels = merged(table, labels, keys, reading.label_columns or (), notes)
            # Only now that they no longer repeat do some ids look like ids.
            fresh = settled_by(table, choices).but(**_label_choices(reading), merge_rows=True)
            role_notes.clear()
            reading = guess_roles(table, profile(table), fresh, labels, role_notes)
    notes += role_notes
    documents, reading = training_documents(table, reading, notes)
    tagged, meaning = tagged_rows(labels, reading.blank_labels, table.name, notes)
    dates, order = _dates(table, reading, notes)
    reading = reading.but(
        blank_labels=meaning, date_order=order, merge_rows=bool(reading.merge_rows)
    )
    return Dataset(
        table.name,
        documents,
        labels.matrix,
        labels.names,
        tagged,
        np.zeros(len(table), bool),
        _groups(table, reading.group_column) if reading.group_column else None,
        dates,
        table.columns,
        reading,
        tuple(notes),
    )


def _label_choices(reading: Reading) -> dict[str, object]:
    names = "label_columns", "label_layout", "label_separator", "names_of_numbers"
    return {name: getattr(reading, name) for name in names}


def merged(
    table: Table, labels: Labels, keys: np.ndarray, label_columns: Sequence[str], notes: list[str]
) -> tuple[Table, Labels]:
    """One row for each key, with all its labels."""
    firsts = np.unique(keys, return_index=True)[1]
    labels = labels.pooled(np.arange(len(keys)), keys, len(firsts))
    notes.append(
        f"{table.name} has a row for each label, so its {len(table):,} rows were joined into "
        f"{counted(len(firsts), 'document')}."
    )
    table = table.take(firsts)
    cells = as_texts(label_cells(label_lists(labels.matrix, labels.names), labels.names))
    return replace(table, columns=table.columns | dict.fromkeys(label_columns[:1], cells)), labels


def training_documents(
    table: Table, reading: Reading, notes: list[str]
) -> tuple[Documents, Reading]:
    """The documents, and the reading with all that a later file needs to match them."""
    if table.matrix is not None and table.matrix_names is None:
        reading = reading.but(feature_count=table.matrix.shape[1])
    reading = reading.but(
        categories=find_categories(table, reading.category_columns or ()),
        decimal_mark=reading.decimal_mark or find_decimal_mark(table, reading.number_columns or ()),
    )
    documents = make_documents(table, reading, {name: name for name in table.names}, notes)
    if not len(documents):
        raise Question(
            f"No column of {table.name} holds text or features to learn from, so name one with "
            "{option} or --number-columns.",
            "text_columns",
        )
    return documents, reading


def _dates(
    table: Table, reading: Reading, notes: list[str]
) -> tuple[np.ndarray | None, str | None]:
    if not reading.date_column:
        return None, reading.date_order
    dates, order = read_dates(table, reading.date_column, reading.date_order)
    if (missing := np.isnan(dates)).all():
        raise Question(
            f"Column {quoted(reading.date_column)} is empty, so choose another {{option}}.",
            "date_column",
        )
    if missing.any():
        notes.append(f"Took {counted(int(missing.sum()), 'row')} without a date as the earliest.")
    return np.where(missing, np.nanmin(dates) - 1, dates), order


def _groups(table: Table, column: str) -> np.ndarray:
    """A row with an empty cell is a group of its own."""
    cells = table.cells(column)
    return np.where(filled(cells), distinct(cells)[1], len(table) + np.arange(len(table)))
