"""A test or prediction file, lined up with the training file by column and label name."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from mlc_core.data import label_files
from mlc_core.data.dataset import Dataset, Documents
from mlc_core.data.documents import find_decimal_mark, make_documents
from mlc_core.data.guess_documents import guess_text_columns, repeated_documents
from mlc_core.data.label_names import is_xml
from mlc_core.data.labels import Labels, lined_up, tagged_rows, tick_names, with_names
from mlc_core.data.profile import Column, profile
from mlc_core.data.reading import DOCUMENT_ROLES, Reading
from mlc_core.data.sources import File
from mlc_core.data.table import Table, is_unnamed, name_key
from mlc_core.data.training_file import merged, own_labels
from mlc_core.data.vocabulary import name_stem
from mlc_core.data.wording import listed, quoted
from mlc_core.errors import WorkbenchError


def read_later(
    table: Table,
    reading: Reading,
    label_names: Sequence[str],
    companion: File | None = None,
    need_labels: bool = False,
) -> Dataset:
    notes, columns = list(table.notes), profile(table)
    counterpart = _counterparts(table, reading)
    source = _sources(table, columns, reading, counterpart, notes)
    used: tuple[str, ...]
    if companion and not is_xml(companion):
        separator = reading.corrections().get("label_separator")
        labels = label_files.labels_from_file(companion, table, separator, notes, label_names)
        labels, used = with_names(labels, reading.names_of_numbers, table.name), ()
    else:
        labels, used = _labels(
            table, columns, reading, label_names, counterpart, source, need_labels, notes
        )
    if need_labels and labels.unknown.all():
        raise WorkbenchError(
            f"{table.name} has no labels like the training file's, so add them or give their file "
            "with --labels."
        )
    if reading.feature_count is not None and (table.matrix is None or table.matrix_names):
        ids = {column.name for column in columns if column.is_id}
        rest = [name for name in table.names if name not in used]
        source = {
            name: name for name in rest if len(rest) == reading.feature_count or name not in ids
        }
    if len(used) == 1 and labels.names and reading.merge_rows:
        own = _in_own_names(reading, counterpart | source)
        if (keys := repeated_documents(table, own, labels, forced=True)) is not None:
            table, labels = merged(table, labels, keys, used, notes)
    labels = lined_up(labels, label_names)
    meaning = reading.corrections().get("blank_labels")
    tagged, _ = tagged_rows(labels, meaning, table.name, notes if not labels.unknown.all() else [])
    if need_labels and not tagged.any():
        raise WorkbenchError(f"No row of {table.name} is tagged, so there is nothing to score.")
    documents = _documents(table, reading, source, notes)
    nowhere = np.zeros(len(table), bool)
    dataset = Dataset(table.name, documents, labels.matrix, labels.names, tagged, nowhere)
    return replace(dataset, columns=table.columns, reading=reading, notes=tuple(notes))


def _documents(
    table: Table, reading: Reading, source: dict[str, str], notes: list[str]
) -> Documents:
    numbers = [source[name] for name in reading.number_columns or ()]
    if own_mark := find_decimal_mark(table, numbers, proven_only=True):
        reading = reading.but(decimal_mark=own_mark)
    elif reading.decimal_mark == "comma" and _implies_points(table, reading, numbers):
        reading = reading.but(decimal_mark="point")
    return make_documents(table, reading, source, notes)


def _implies_points(table: Table, reading: Reading, numbers: Sequence[str]) -> bool:
    """Whether 1.250 is a fraction here, though the training file had decimal commas."""
    separator = table.found.get("separator")
    saved_another_way = separator is None or separator == "," != reading.separator
    return saved_another_way and not any(
        pc.any(pc.match_substring(table.columns[name], ",")).as_py()
        for name in numbers
        if name in table.columns
    )


def _in_own_names(reading: Reading, names: dict[str, str]) -> Reading:
    roles = *DOCUMENT_ROLES, "id_columns"
    return reading.but(
        **{r: tuple(names[n] for n in getattr(reading, r) or () if n in names) for r in roles}
    )


def _counterparts(table: Table, reading: Reading) -> dict[str, str]:
    """The table's name for each training column: by name, or by place where a header is lacking."""
    wanted, trained = reading.columns_of(), reading.columns
    labels = set(reading.label_columns or ())
    if table.has_header and not (trained and all(map(is_unnamed, trained))):
        found = {name: table.find(name) for name in (*trained, *wanted, *labels)}
        return {name: own for name, own in found.items() if own}
    for expected in (
        trained,
        [name for name in trained if name not in labels],
        [n for n in trained if n in set(wanted)],
    ):
        if len(expected) == len(table.names):
            pairs = dict(zip(expected, table.names, strict=True))
            if not _is_shuffled(table, reading, pairs):
                return pairs
    return {}


def _is_shuffled(table: Table, reading: Reading, pairs: dict[str, str]) -> bool:
    """True where the text is plainly in another place than it was."""
    prose = (
        {column.name for column in profile(table) if column.is_prose}
        if reading.text_columns
        else set()
    )
    return bool(prose) and prose.isdisjoint(pairs[name] for name in reading.text_columns or ())


def _sources(
    table: Table,
    columns: Sequence[Column],
    reading: Reading,
    counterpart: dict[str, str],
    notes: list[str],
) -> dict[str, str]:
    """The table's column for each that the documents are made of."""
    wanted, texts = reading.columns_of(), reading.text_columns or ()
    source = {name: counterpart[name] for name in wanted if name in counterpart}
    missing = [name for name in wanted if name not in source]
    if texts and set(missing) == set(texts):
        labels = {counterpart.get(name) for name in reading.label_columns or ()}
        free = [c for c in columns if c.name not in labels and c.name not in source.values()]
        own = table.found.get("text_columns") or [
            column.name for column in guess_text_columns(free)
        ]
        if len(own) == 1 or len(own) == len(texts):
            if table.has_header and "text_columns" not in table.found:
                notes.append(
                    f"{table.name} has no column {quoted(texts[0])}, so {listed(own)} was read "
                    "as the text."
                )
            return source | dict(zip(texts, own, strict=False))
    if missing:
        raise WorkbenchError(
            f"{table.name} lacks the column{'s' * (len(missing) > 1)} {listed(missing)} of the "
            "training file, so add or rename it."
        )
    return source


def _labels(
    table: Table,
    columns: Sequence[Column],
    reading: Reading,
    known: Sequence[str],
    counterpart: dict[str, str],
    source: dict[str, str],
    need_labels: bool,
    notes: list[str],
) -> tuple[Labels, tuple[str, ...]]:
    """The labels, and the columns that they came from."""
    trained = reading.label_columns or ()
    same = tuple(counterpart[name] for name in trained if name in counterpart)
    separator = reading.corrections().get("label_separator")
    own = Reading(label_separator=separator, text_columns=tuple(source.values()))
    if "label_columns" in table.found:
        own = Reading(**table.found)
    elif same and reading.label_layout == "ticks":
        if len(same) < len(trained):
            if not need_labels:
                return Labels.absent(len(table)), ()
            lacking = [name for name in trained if name not in counterpart]
            raise WorkbenchError(
                f"{table.name} lacks the label columns {listed(lacking)}, so add them."
            )
        new = tuple(_new_ticks(table, columns, same, counterpart))
        own = own.but(label_columns=same + new, label_layout="ticks")
    elif same:
        own = own.but(
            label_columns=same + _more_of(columns, same, counterpart), label_layout="names"
        )
    elif table.matrix_names is not None and all(map(table.find, known)):
        own = own.but(label_columns=tuple(map(table.find, known)), label_layout="ticks")
    if own.label_columns:
        labels, own = own_labels(table, columns, own, notes, known)
        by_place = not table.has_header or all(map(is_unnamed, trained))
        if by_place and own.label_layout == "ticks" and len(labels.names) == len(trained):
            labels = replace(labels, names=tick_names(trained))
        return with_names(labels, reading.names_of_numbers, table.name), own.label_columns or ()

    # Another layout: a guess counts only if it finds the training file's labels.
    with suppress(WorkbenchError):
        guessed_notes: list[str] = []
        labels, own = own_labels(table, columns, own, guessed_notes, known)
        labels = with_names(labels, reading.names_of_numbers, table.name)
        keys = set(map(name_key, known))
        if labels.names and sum(name_key(n) in keys for n in labels.names) >= len(labels.names) / 2:
            notes += guessed_notes
            return labels, own.label_columns or ()
    return Labels.absent(len(table)), ()


def _new_ticks(
    table: Table, columns: Sequence[Column], same: Sequence[str], counterpart: dict[str, str]
) -> list[str]:
    """Columns of ticks that the training file did not have, in the style of its labels."""
    old = set(counterpart.values())
    new = [column for column in columns if column.name not in old and column.kind == "tick"]
    styles = {c.tick_style for c in columns if new and c.name in same and c.kind == "tick"}
    return [c.name for c in new if c.tick_style in styles and not c.is_id and table.matrix is None]


def _more_of(
    columns: Sequence[Column], same: Sequence[str], counterpart: dict[str, str]
) -> tuple[str, ...]:
    """A third tag column, where the training file needed only two."""
    old, stem = set(counterpart.values()), name_stem(same[0])
    return tuple(
        c.name
        for c in columns
        if stem and c.name not in old and name_stem(c.name) == stem and not c.is_nameless
    )
