"""Python values as cells: what JSON, Excel and Parquet readers share."""

import datetime
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from mlc_core.data import limits
from mlc_core.data.dataset import as_texts
from mlc_core.data.table import Table, make_table


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or value != value:
        return ""
    if isinstance(value, list | tuple | set | dict):
        items = sorted(value, key=str) if isinstance(value, set) else value
        return json.dumps(items, ensure_ascii=False, default=str)
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def text_column(values: Sequence[Any]) -> pa.LargeStringArray:
    texts = [cell_text(value) for value in values]
    try:
        return as_texts(texts)
    except UnicodeEncodeError:
        # JSON can hold half an emoji, where a text was cut short.
        return as_texts(text.encode(errors="replace").decode() for text in texts)


def columns_of_records(records: Sequence[dict], name: str) -> dict[Any, list]:
    keys = dict.fromkeys(key for record in records for key in record)
    limits.check_limit(name, len(keys) * len(records), limits.MAX_CELLS, "cells")
    return {key: [record.get(key) for record in records] for key in keys}


def table_of_values(name: str, columns: dict[str, Any], lines: np.ndarray, unit: str) -> Table:
    """Columns are lists of values, or finished text. Objects that share their keys are opened."""
    header, cells = [], []
    pending: list[tuple[tuple[str, ...], Any]] = [
        ((key,), values) for key, values in reversed(columns.items())
    ]
    while pending:
        path, values = pending.pop()
        first = values[0] if isinstance(values, list) and values else None
        if isinstance(first, dict) and first and all(_same_keys(first, other) for other in values):
            pending += [
                ((*path, key), inner) for key, inner in columns_of_records(values, name).items()
            ][::-1]
            continue
        taken = len(path) > 1 and (path[-1] in columns or path[-1] in header)
        header.append(".".join(path) if taken else path[-1])
        cells.append(text_column(values) if isinstance(values, list) else values)
    return make_table(name, header, cells, lines, unit, keep_empty_rows=True)


def _same_keys(first: dict, other: Any) -> bool:
    return isinstance(other, dict) and other.keys() == first.keys()
