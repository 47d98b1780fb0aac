"""Files that name the labels: a Mulan XML file, or names for label numbers."""

import re
from collections.abc import Sequence

from defusedxml import DefusedXmlException, ElementTree

from mlc_core.data import formats, limits
from mlc_core.data.formats.records import json_values
from mlc_core.data.formats.sniffing import binary_format
from mlc_core.data.labels import Labels
from mlc_core.data.reading import Question, Reading
from mlc_core.data.sources import File
from mlc_core.data.table import Request, Table
from mlc_core.data.wording import listed
from mlc_core.errors import WorkbenchError


def request_for(file: File, **choices: object) -> Request:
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


def lines_of(file: File) -> list[str]:
    data = formats.open_text(file, request_for(file)).whole
    return [line.strip() for line in data.decode().removesuffix("\n").split("\n")]


def read_names(file: File) -> tuple[list[str], list[str] | None]:
    """Label names, and their numbers where the file gives them."""
    if is_xml(file):
        return mulan_names(file), None
    if binary_format(file):
        columns = formats.read_table(file, request_for(file, header_row=0)).columns.values()
        lines = ["\t".join(row) for row in zip(*(c.to_pylist() for c in columns), strict=True)]
    else:
        lines = [line for line in lines_of(file) if line]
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


def no_label_columns(table: Table) -> Question:
    return Question(
        f"{table.name} does not say which attributes are labels, so give its Mulan XML file with "
        "--labels, or their number with {option} (6 for the first six, -6 for the last six).",
        "label_count",
    )
