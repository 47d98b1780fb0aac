"""Files that come with the data: its labels, a Mulan XML file, or names for label numbers."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc
from defusedxml import DefusedXmlException, ElementTree

from mlc_core.data import formats, limits
from mlc_core.data.dataset import as_texts
from mlc_core.data.formats.records import json_values
from mlc_core.data.guess_labels import guess_label_columns
from mlc_core.data.labels import Labels, from_names, from_ticks
from mlc_core.data.profile import Column, profile
from mlc_core.data.reading import Question, Reading
from mlc_core.data.sources import File
from mlc_core.data.table import Request, Table, make_table
from mlc_core.data.vocabulary import is_column_name, is_id_name, label_rank
from mlc_core.data.wording import counted, listed, quoted
from mlc_core.errors import WorkbenchError


def _request(file: File, **choices: object) -> Request:
    return Request(file.name, file.suffix, Reading.model_validate(choices))


def is_xml(file: File) -> bool:
    return bool(re.match(rb"[^\w<]*<(\?xml|!|labels)", file.head.replace(b"\0", b"")))


def mulan_names(file: File) -> list[str]:
    try:
        root = ElementTree.fromstring(file.read().lstrip())
    except DefusedXmlException as error:
        raise WorkbenchError(
            f"{file.name} defines XML entities, which are never expanded, so write the names out."
        ) from error
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise WorkbenchError(f"{file.name} is not valid XML ({error}), so correct it.") from error
    names = [node.get("name") for node in root.iter() if node.tag.rpartition("}")[2] == "label"]
    if not names or None in names:
        raise WorkbenchError(
            f'{file.name} has no <label name="…"> elements, so choose Mulan\'s XML.'
        )
    return list(dict.fromkeys(names))


def named_columns(table: Table, names: Sequence[str], file: str) -> tuple[str, ...]:
    """The table's columns of these names, in the table's order."""
    found = {name: table.find(name) or table.find(name.replace("\\'", "'")) for name in names}
    if missing := [name for name, column in found.items() if column is None]:
        raise WorkbenchError(
            f"{file} names {listed(missing)}, which {table.name} lacks, so choose files that match."
        )
    wanted = set(found.values())
    return tuple(name for name in table.names if name in wanted)


def columns_from_neighbour(file: File, table: Table, notes: list[str]) -> tuple[str, ...] | None:
    """The labels that an XML file beside an ARFF file lists; the likest name is tried first."""

    def likeness(xml: File) -> int:
        stem = xml.name[: -len(".xml")].lower()
        return len(stem) if file.name.lower().startswith(stem) else 0

    for xml in sorted(file.neighbours(), key=likeness, reverse=True)[:50]:
        try:
            columns = named_columns(table, mulan_names(xml), xml.name)
        except WorkbenchError:
            if likeness(xml):
                raise
            continue
        notes.append(f"Took the names of the labels from {xml.name}.")
        return columns
    return None


def _lines(file: File) -> list[str]:
    data = formats.open_text(file, _request(file)).whole
    return [line.strip() for line in data.decode().removesuffix("\n").split("\n")]


def read_names(file: File) -> tuple[list[str], list[str] | None]:
    """Label names, and their numbers where the file gives them."""
    if is_xml(file):
        return mulan_names(file), None
    if formats.binary_format(file):
        columns = formats.read_table(file, _request(file, header_row=0)).columns.values()
        lines = ["\t".join(row) for row in zip(*(c.to_pylist() for c in columns), strict=True)]
    else:
        lines = [line for line in _lines(file) if line]
    if re.match(r'[\[{]\s*("|$)', lines[0]):
        value = next(json_values("\n".join(lines), file.name))[1]
        entries = value.items() if isinstance(value, dict) else [(item,) for item in value]
        lines = ["\t".join(map(str, entry)) for entry in entries] or [""]
    limits.check_limit(file.name, len(lines), limits.MAX_LABELS, "names")
    for pattern in (
        r"(?P<number>\d+)\s*[,;:=\s]\s*(?P<name>.+)",
        r"(?P<name>.+?)\s*[,;:=\t]\s*(?P<number>\d+)",
    ):
        found = [re.fullmatch(pattern, line) for line in lines]
        if len(lines) > 1 and all(found[1:]):
            pairs = [(pair["name"].strip('"'), str(int(pair["number"]))) for pair in found if pair]
            if len({number for _, number in pairs}) == len(pairs) and (found[0] or len(pairs) > 1):
                return [name for name, _ in pairs], [number for _, number in pairs]
    titled = lines[0].lower() in ("label", "labels", "name", "names", "label_name", "label name")
    return [line.strip('"') for line in lines[titled:]], None


def names_of_numbers(file: File, labels: Labels, notes: list[str]) -> dict[str, str]:
    names, numbers = read_names(file)
    if not all(name.isdigit() for name in labels.names):
        raise WorkbenchError(f"The labels are not numbers, so {file.name} has nothing to name.")
    if numbers is None:
        used = [int(name) for name in labels.names]
        first = int(0 not in used and len(names) in used)
        if not first and 0 not in used and used:
            notes.append(
                f"Neither label 0 nor label {len(names)} is used, so the first name in {file.name} "
                "was taken to be label 0; if that is wrong, put each number before its name."
            )
        numbers = [str(first + place) for place in range(len(names))]
    return dict(zip(numbers, names, strict=True))


def could_name(file: File, labels: Labels) -> bool:
    """Whether the file reads as distinct names for these numbered labels."""
    try:
        names, numbers = read_names(file)
    except WorkbenchError:
        return False
    if not labels.names or not all(name.isdigit() for name in labels.names):
        return False
    worded = any(re.search(r"[^\W\d_]", name) for name in names)
    covered = numbers is not None or max(map(int, labels.names)) <= len(names)
    return worded and covered and len(set(names)) == len(names)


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
    if formats.binary_format(file) or file.suffix in (".json", ".jsonl"):
        table = formats.read_table(file, _request(file))
        return table, _shared_id(table, data)
    lines = _lines(file)
    try:
        table = formats.read_table(file, _request(file, file_format="csv"))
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


def no_label_columns(table: Table) -> Question:
    return Question(
        f"{table.name} does not say which attributes are labels, so give its Mulan XML file with "
        "--labels, or their number with {option} (6 for the first six, -6 for the last six).",
        "label_count",
    )
