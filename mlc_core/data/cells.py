"""Cells as ticks, numbers and dates."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlc_core.data.reading import Question
from mlc_core.data.table import Table, filled, mask
from mlc_core.data.wording import quoted

_ON = "1 +1 1.0 1,0 1.00 true t yes y x ✓ ✔ ✔️ ✅ ☑ ja j oui sí si sim wahr vrai да 是 ○"
_OFF = "0 -1 0.0 -1.0 0,0 0.00 false f no n - nein nee non não falsch faux нет 否"
_MISSING = "? - – — . na n/a #n/a nan null none <na>"
ON, OFF = frozenset(_ON.split()), frozenset(_OFF.split())
MISSING = frozenset(["", *_MISSING.split()])

_GROUPING = " \u00a0\u202f'’"
_DRESSING = f"[$€£¥%{_GROUPING}]"
NUMBER = re.compile(
    r"\(?[-+−]?[$€£¥]? ?[-+−]?"
    rf"(\d{{1,3}}([,.{_GROUPING}]\d{{3}})+([.,]\d+)?|\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?"
    r"[ \u00a0]?[$€£¥%]?[-)]?|[-+]?[iI]nf(inity)?",
    re.ASCII,
)
_DAY_AND_MONTH = r"(\d{1,2})[-/.](\d{1,2})[-/.](?:\d{4}|\d{2})"
DATE = re.compile(
    rf"(\d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}|{_DAY_AND_MONTH}|\d{{4}}-\d\d|\d\d?:\d\d(:\d\d)?"
    r"|(\w{3,9},? )?(\d{1,2}[- ][^\W\d]{3,9}\.?[- ,]+|[^\W\d]{3,9}\.? \d{1,2},? )\d{2,4})"
    r"([T ,]+\d\d?:\d\d[\d:.]* ?([AP]M|[ap]m|Z|UTC|GMT|[-+][\d:]+)?)?"
)
_SURE_OF = {
    "comma": r",(\d{1,2}|\d{4,})(\D|$)|^\D*(0|\d{4,}),|\.\d{3}[.,]",
    "point": r"\.(\d{1,2}|\d{4,})(\D|$)|^\D*(0|\d{4,})\.|,\d{3}[.,]",
}


def are_ticks(values: Iterable[str]) -> bool:
    return all(value.lower() in ON or value.lower() in OFF or not value for value in values)


def distinct(cells: pa.LargeStringArray) -> tuple[list[str], np.ndarray]:
    """The distinct values, and each row's place among them."""
    encoded = cells.dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def read_ticks(table: Table, column: str) -> np.ndarray:
    """(rows,) 1 for on, 0 for off, -1 for an empty cell and NaN for `?`."""
    values, places = distinct(table.cells(column))
    meaning = {**dict.fromkeys(ON, 1.0), **dict.fromkeys(OFF, 0.0), "": -1.0, "?": np.nan}
    for place, value in enumerate(values):
        if value.lower() not in meaning:
            raise table.bad_cell(
                int(np.argmax(places == place)),
                column,
                "is not a tick such as 1, 0, x, yes or no, so correct it or choose other {option}",
                "label_columns",
            )
    return np.array([meaning[value.lower()] for value in values], np.float32)[places]


def decimal_mark_of(cells: pa.LargeStringArray) -> str | None:
    """The mark that some cell proves, as 1,5 does and 1,500 does not."""
    proofs = {
        mark: pc.sum(pc.match_substring_regex(cells, pattern)).as_py() or 0
        for mark, pattern in _SURE_OF.items()
    }
    return max(proofs, key=proofs.__getitem__) if any(proofs.values()) else None


def read_numbers(table: Table, column: str, mark: str | None, insist: bool = False) -> np.ndarray:
    """(rows,) float32, NaN where missing. Unless `insist`, the column's cells overrule `mark`."""
    cells = table.cells(column)
    numbers = None if mark == "comma" else _plain_numbers(cells)
    if numbers is None:
        mark = mark if insist else decimal_mark_of(cells) or mark
        numbers = _written_numbers(table, column, mark)
    if np.isinf(numbers).any():
        complaint = "is too large a number, so correct it or leave the column out of {option}"
        raise table.bad_cell(int(np.isinf(numbers).argmax()), column, complaint, "number_columns")
    return numbers


def _plain_numbers(cells: pa.LargeStringArray) -> np.ndarray | None:
    present = filled(cells)
    try:
        return mask((cells if present.all() else pc.if_else(present, cells, None)).cast("float32"))
    except pa.ArrowInvalid:
        return None


def _written_numbers(table: Table, column: str, mark: str | None) -> np.ndarray:
    """Numbers as people write them: 1.234,50 €, 12%, (5), yes, n/a."""
    cells = table.cells(column)
    if mark == "comma" and not pc.any(pc.match_substring(cells, ".")).as_py():
        numbers = _plain_numbers(pc.replace_substring(cells, ",", "."))
        if numbers is not None:
            return numbers
    values, places = distinct(cells)
    ticks = are_ticks(value for value in values if value.lower() not in MISSING)
    numbers = np.full(len(values), np.nan)
    for place, value in enumerate(values):
        if value.lower() in MISSING:
            continue
        if ticks and not NUMBER.fullmatch(value):
            numbers[place] = value.lower() in ON
            continue
        if mark is None and "," in value and NUMBER.fullmatch(value):
            complaint = "may have a decimal comma or a thousands comma, so say which with {option}"
            raise table.bad_cell(int(np.argmax(places == place)), column, complaint, "decimal_mark")
        try:
            numbers[place] = _written_number(value, mark)
        except ValueError:
            raise table.bad_cell(
                int(np.argmax(places == place)),
                column,
                "is not a number, so correct it or leave the column out of {option}",
                "number_columns",
            ) from None
    if ticks and "" in values and not any(value.lower() in OFF for value in values):
        numbers[values.index("")] = 0 if (numbers == 1).any() else np.nan
    with np.errstate(over="ignore"):
        return numbers.astype(np.float32)[places]


def _written_number(value: str, mark: str | None) -> float:
    decimal, thousands = (",", ".") if mark == "comma" else (".", ",")
    if not NUMBER.fullmatch(value):
        raise ValueError(value)
    bare = re.sub(_DRESSING, "", value).replace("−", "-")
    bare = re.sub(r"^\((.*)\)$|^(.*)-$", r"-\1\2", bare)
    bare = re.sub(rf"(?<=\d){re.escape(thousands)}(?=\d{{3}}(\D|$))", "", bare)
    return float(bare.replace(",", ".") if decimal in bare or bare.count(",") == 1 else bare)


def read_dates(table: Table, column: str, order: str | None) -> tuple[np.ndarray, str | None]:
    """(rows,) numbers in the order of time, NaN where empty; and the day-month order found."""
    import pandas as pd

    values, places = distinct(table.cells(column))
    if all(re.fullmatch(r"-?\d+(\.\d+)?|", value) for value in values):
        return np.array([float(value or "nan") for value in values])[places], order
    matches = [re.match(_DAY_AND_MONTH + r"(\D|$)", value) for value in values]
    pairs = [(int(found[1]), int(found[2])) for found in matches if found]
    if order is None and any(first != second for first, second in pairs):
        if max(map(max, pairs)) <= 12:
            raise Question(
                f"The dates in column {quoted(column)} of {table.name} may have the day or the "
                "month first, so say which with {option}.",
                "date_order",
            )
        order = "day-first" if any(first > 12 for first, _ in pairs) else "month-first"
    if order == "day-first":
        values = [
            f"{found[2]}/{found[1]}/{value[found.end(2) + 1 :]}" if found else value
            for value, found in zip(values, matches, strict=True)
        ]
    moments = pd.to_datetime(pd.Series(values), format="mixed", errors="coerce", utc=True)
    seconds = (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()[places]
    if (bad := np.isnan(seconds) & filled(table.cells(column))).any():
        complaint = "is not a date, so correct it or choose another {option}"
        raise table.bad_cell(int(bad.argmax()), column, complaint, "date_column")
    return seconds, order
