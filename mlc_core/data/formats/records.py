"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mlc_core.data import limits
from mlc_core.data.formats.values import cell_text, columns_of_records, table_of_values, text_column
from mlc_core.data.table import NoRows, Request, Table, make_table
from mlc_core.data.text import Text
from mlc_core.data.vocabulary import names_a_part
from mlc_core.data.wording import listed
from mlc_core.errors import WorkbenchError

# Numbers stay as they were written, so that a label 1.10 is not 1.1.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
_GAP = re.compile(r"[\s,]*")


def json_values(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value and its line: one for JSON, many for JSON Lines."""
    at, line, counted_to = 0, 1, 0
    too_deep = f"the nesting is past the limit of {limits.MAX_JSON_DEPTH} levels, so flatten it"
    while (at := _GAP.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line, counted_to = line + text.count("\n", counted_to, at), at
        try:
            value, end = _DECODER.raw_decode(text, at)
        except RecursionError:
            raise WorkbenchError(f"{name}, line {line}: {too_deep}.") from None
        except json.JSONDecodeError as error:
            # A record of JSON Lines that is cut short only fails on the line after it.
            blamed = line if text.startswith('{"', at) or line > 1 else error.lineno
            raise WorkbenchError(
                f"{name}, line {blamed}: this is not valid JSON ({error.msg.lower()}), "
                "so correct it."
            ) from None
        brackets = text.count("[", at, end) + text.count("{", at, end)
        if brackets > limits.MAX_JSON_DEPTH and _is_too_deep(value):
            raise WorkbenchError(f"{name}, line {line}: {too_deep}.")
        yield line, value
        at = end


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.MAX_JSON_DEPTH):
        inner = (node.values() if isinstance(node, dict) else node for node in level)
        level = [item for items in inner for item in items if isinstance(item, list | dict)]
    return bool(level)


def read_json(text: Text, request: Request) -> Table:
    name = request.name
    numbered = list(json_values(text.whole.decode(), name))
    lines, records = [line for line, _ in numbered], [value for _, value in numbered]
    by_line = request.partial or request.suffix in (".jsonl", ".ndjson")
    if len(records) != 1 or (by_line and isinstance(records[0], dict)):
        return _table(records, lines, "line", name)
    if len(lists := _lists_of_records(records[0])) > 1:
        return _table_of_lists(lists, request)
    return _numbered_table(_records_in(records[0]), name)


def _numbered_table(records: list, name: str) -> Table:
    return _table(records, range(1, len(records) + 1), "record", name)


def _table_of_lists(lists: dict[str, list], request: Request) -> Table:
    """One list, chosen as a sheet is; but batches of like records are joined."""
    request.check_sheet(tuple(lists), "list")

    def promise(key: str) -> tuple:
        fits = request.has_known_column(lists[key][0])
        return fits, request.sheet_rank(key), sum(len(str(item)) for item in lists[key][:5000])

    best = request.choices.sheet or max(lists, key=promise)
    chosen = request.choices.sheet or (request.training and "sheet" in request.training.corrected)
    taken = [best]
    if not chosen and not any(map(names_a_part, lists)):
        fields = lists[best][0].keys()
        taken = [
            key
            for key in lists
            if key == best or 2 * len(fields & lists[key][0].keys()) > len(fields)
        ]
    table = _numbered_table([record for key in taken for record in lists[key]], request.name)
    table.found.update(sheet=best if len(taken) == 1 else None, sheets=tuple(lists))
    others = [key for key in lists if key not in taken]
    done = "Joined the lists" if len(taken) > 1 else "Read the list"
    rest = f", and not {listed(others)}" if others else ""
    table.notes.insert(0, f"{done} {listed(taken)} of {request.name}{rest}.")
    return table


def _table(records: list, lines: Sequence[int], unit: str, name: str) -> Table:
    if not records:
        raise NoRows(name)
    if all(isinstance(record, list) for record in records):
        rows = [dict(enumerate(record)) for record in records]
        cells = [text_column(values) for values in columns_of_records(rows, name).values()]
        return make_table(name, None, cells, np.array(lines), unit)
    if not any(isinstance(record, dict | list) for record in records):
        records = [{"text": record} for record in records]
    for line, record in zip(lines, records, strict=True):
        if not isinstance(record, dict):
            raise WorkbenchError(
                f"{name}, {unit} {line}: this is not a JSON object, so correct it."
            )
    return table_of_values(name, columns_of_records(records, name), np.array(lines), unit)


def _lists_of_records(value: Any) -> dict[str, list]:
    """An object's lists of objects, by key, unless they are the columns of one table."""
    if not isinstance(value, dict) or _is_split_frame(value) or _holds_columns(value):
        return {}
    return {
        key: part
        for key, part in value.items()
        if isinstance(part, list) and part and isinstance(part[0], dict)
    }


def _is_split_frame(value: dict) -> bool:
    return isinstance(value.get("columns"), list) and isinstance(value.get("data"), list)


def _holds_columns(value: dict) -> bool:
    parts = list(value.values())
    even = all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts)
    return even and len(parts) > 1 and not all(isinstance(x, dict) for p in parts for x in p[:1])


def _records_in(value: Any) -> list:
    """The records of a JSON document, in any of the shapes that tools and pandas write."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    parts = list(value.values())
    if _is_split_frame(value):
        names = [cell_text(name) for name in value["columns"]]
        return [
            dict(zip(names, row, strict=False)) for row in value["data"] if isinstance(row, list)
        ]
    if _holds_columns(value):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    lists = [part for part in parts if isinstance(part, list) and part]
    if wrapped := [part for part in lists if isinstance(part[0], dict) or len(parts) == 1]:
        return wrapped[0]
    if parts and all(isinstance(part, dict) for part in parts):
        by_row = all(key.isdigit() for key in value) or len(value) > len(parts[0])
        if by_row and not all(key.isdigit() for key in parts[0]):
            return [{"id": key, **part} for key, part in value.items()]
        return [{name: part.get(row) for name, part in value.items()} for row in parts[0]]
    return [value]
