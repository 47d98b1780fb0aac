"""A file that holds the labels of another file's rows."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from mlc_core.data import formats
from mlc_core.data.dataset import as_texts
from mlc_core.data.formats.sniffing import binary_format
from mlc_core.data.guess_labels import guess_label_columns
from mlc_core.data.label_names import lines_of, request_for
from mlc_core.data.labels import Labels, from_names, from_ticks
from mlc_core.data.profile import Column, profile
from mlc_core.data.sources import File
from mlc_core.data.table import Table, make_table
from mlc_core.data.vocabulary import is_column_name, is_id_name, label_rank
from mlc_core.data.wording import counted, quoted
from mlc_core.errors import WorkbenchError


def labels_from_file(
    file: File, data: Table, separator: str | None, notes: list[str], known: Sequence[str] = ()
) -> Labels:
    """The labels of the data's rows: matched by id where both files have one, else row by row."""
    table, key = _label_table(file, data)
    columns = [
        c
        for c in profile(table)
        if c.name != (key and key[0]) and not (table.has_header and c.is_id)
    ]
    names = tuple(column.name for column in columns)
    if len(columns) > 1 and all(column.kind in ("tick", "empty") for column in columns):
        labels = from_ticks(table, names, notes)
    else:
        if (
            table.has_header
            and any(column.is_prose or column.kind == "date" for column in columns[:99])
            and len(columns) > 1
        ):
            names, _ = guess_label_columns(columns, file.name)
        labels, _ = from_names(table, names or table.names[-1:], separator, notes, known)
    if key:
        return _matched(labels, table, data, key, notes)
    if len(table) != len(data):
        raise WorkbenchError(
            f"{data.name} has {counted(len(data), 'row')} and {file.name} has "
            f"{counted(len(table), 'row')}, so give each document one row of labels."
        )
    return labels


def _label_table(file: File, data: Table) -> tuple[Table, tuple[str, str] | None]:
    """The file as a table, and the names of the id columns that tie it to the data."""
    if binary_format(file) or file.suffix in (".json", ".jsonl"):
        table = formats.read_table(file, request_for(file))
        return table, _shared_id(table, data)
    lines = lines_of(file)
    try:
        table = formats.read_table(file, request_for(file, file_format="csv"))
    except WorkbenchError:
        # Rows of `2,40` and `40` are no table; but under a real header the fault is real.
        if sum(map(is_column_name, re.split(r"[,;\t]", lines[0]))) > 1:
            raise
    else:
        columns = profile(table)
        key = _shared_id(table, data)
        even = len({len(re.split(r"[,;\t ]+", line)) for line in lines[1:] if line}) == 1
        ticks = all(column.kind == "tick" for column in columns) and (even or table.has_header)
        headed = table.has_header and any(is_column_name(name) for name in table.names)
        if len(columns) > 1 and (key or ticks or headed):
            return table, key
    start = int(label_rank(lines[0]) > 1 and is_column_name(lines[0]) and len(lines) != len(data))
    while len(lines) - start > len(data) and not lines[-1]:
        lines.pop()
    unwrapped = (re.sub(r'^"([^"]*)"$', r"\1", line).replace("\t", "\n") for line in lines[start:])
    numbers = np.arange(start, len(lines)) + 1
    return make_table(
        file.name, ["labels"], [as_texts(unwrapped)], numbers, keep_empty_rows=True
    ), None


def _shared_id(table: Table, data: Table) -> tuple[str, str] | None:
    if len(table.columns) < 2:
        return None
    ours = [c for c in profile(data)[:50] if c.is_id or (c.place == 0 and c.kind == "words")]
    for theirs in profile(table)[:50]:
        named = table.has_header and (is_id_name(theirs.name) or data.find(theirs.name))
        for own in sorted(ours, key=lambda column: column.name != data.find(theirs.name)):
            if (named or theirs.place == 0) and _same_ids(theirs, own, bool(named)):
                return theirs.name, own.name
    return None


def _same_ids(theirs: Column, own: Column, named: bool) -> bool:
    def share(cells: Column, among: Column) -> float:
        return pc.mean(pc.is_in(cells.cells, among.cells).cast("int8")).as_py()

    if own.distinct_count < len(own.cells) or (theirs.kind == "tick" and len(own.cells) > 2):
        return False
    if named:
        return max(share(theirs, own), share(own, theirs)) >= 0.5
    # Without a header, small label numbers could pass for ids.
    return share(theirs, own) == 1 and share(own, theirs) >= (1 if own.is_whole else 0.5)


def _matched(
    labels: Labels, table: Table, data: Table, key: tuple[str, str], notes: list[str]
) -> Labels:
    targets = pc.index_in(table.cells(key[0]), data.cells(key[1])).fill_null(-1).to_numpy()
    sources = np.flatnonzero(targets >= 0)
    notes.append(f"Matched the labels in {table.name} to the documents by {quoted(key[1])}.")
    if strays := len(table) - len(sources):
        notes.append(
            f"Left out {counted(strays, 'row')} of {table.name} with an id that {data.name} lacks."
        )
    pooled = labels.pooled(sources, targets[sources], len(data))
    if len(np.unique(targets[sources])) < len(sources):
        # With a row for each label, a document that has none has no row.
        absent = ~np.isin(np.arange(len(data)), targets)
        return replace(pooled, blank=pooled.blank | absent, unknown=pooled.unknown & ~absent)
    return pooled
