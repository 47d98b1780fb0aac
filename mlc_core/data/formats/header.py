"""Where a table starts, and whether it has a header."""

import re
from collections.abc import Sequence
from functools import cache
from statistics import fmean

from mlc_core.data.cells import DATE, MISSING, NUMBER, are_ticks
from mlc_core.data.reading import Question
from mlc_core.data.table import NoRows, Request, name_key
from mlc_core.data.vocabulary import is_column_name
from mlc_core.data.wording import counted, quoted

Rows = Sequence[Sequence[str]]

_DEEPEST_HEADER = 25
_WIDEST_LOOK = 60


def find_start(rows: Rows, request: Request) -> tuple[int, bool]:
    """The place of the table's first row among `rows`, and whether it is a header."""
    counts = [sum(1 for cell in row if cell.strip()) for row in rows]
    used = [place for place, count in enumerate(counts) if count]
    if not used:
        raise NoRows(request.name)
    if (chosen := request.choices.header_row) is not None:
        if chosen > len(rows):
            raise Question(
                f"{request.name} has no row {chosen} near its top, so choose another {{option}}.",
                "header_row",
            )
        return (chosen - 1, True) if chosen else (used[0], False)

    known = request.known_columns
    rows = [[cell.strip() for cell in _both_ends(row)] for row in rows]
    usual = sorted(counts[place] for place in used)[len(used) * 3 // 4]
    first = next(place for place in used if counts[place] >= max(min(2, usual), 0.6 * usual))

    @cache
    def familiar(place: int) -> int:
        cells = {cell for cell in rows[place] if cell and not NUMBER.fullmatch(cell)}
        return sum(name_key(cell) in known or is_column_name(cell) for cell in cells)

    @cache
    def votes(place: int) -> float:
        body = [rows[later] for later in used if later > place][: 900 // len(rows[place])]
        return _header_votes(rows[place], body) + 1.5 * familiar(place)

    # Export details, or a row of group names, may stand above the header.
    start = first
    for place in used[:_DEEPEST_HEADER]:
        if place <= first or usual < 2 or familiar(start) >= 2:
            continue
        set_apart = not counts[place - 1] and place - first < 10
        fuller = counts[place] > max(counts[:place])
        just_below = place == first + 1 and familiar(place) > familiar(first)
        convincing = familiar(place) >= 2 or set_apart or fuller or just_below
        if convincing and _all_names(rows[place]) and votes(place) > max(votes(start), 1.5):
            start = place
    if usual == 1:
        # To take a lone column's first text for its name would lose a document.
        top = "".join(rows[used[0]])
        likely = len(top.split()) == 1 and len(used) > 1 and votes(used[0]) > 0.5
        sure = name_key(top) in known or (is_column_name(top) and (top.istitle() or " " not in top))
        return used[0], sure or (likely and request.suffix != ".txt")
    if votes(start) > 0:
        return start, True
    # Without a header, a thinly filled row of the right width is a document, not a title.
    return next(p for p in used if p == first or len(rows[p]) == len(rows[first])), False


def skipped_note(rows: Rows, start: int, name: str) -> list[str]:
    above = [text for row in rows[:start] if (text := " ".join(row).strip())]
    if not above:
        return []
    return [f"Skipped {counted(len(above), 'row')} above the table in {name}: {quoted(above[0])}."]


def _both_ends(row: Sequence[str]) -> Sequence[str]:
    half = _WIDEST_LOOK // 2
    return row if len(row) <= _WIDEST_LOOK else [*row[:half], *row[-half:]]


def _is_value(cell: str) -> bool:
    """True of what no one would call a column: a number, a date or a list."""
    listed = re.fullmatch(r"\[.*\]|\d+([,;| ]+\d+)+", cell, re.DOTALL)
    return bool(listed or NUMBER.fullmatch(cell) or DATE.fullmatch(cell))


def _all_names(row: Sequence[str]) -> bool:
    return not any(_is_value(cell) or len(cell) > 60 for cell in row)


def _parts(cell: str) -> set[str]:
    return {name_key(part) for part in re.split(r"[,;|]", cell)}


def _header_votes(row: Sequence[str], body: Rows) -> float:
    """Positive where the row's cells are unlike the cells below them."""
    numbered = [cell for cell in row if cell]
    if len(numbered) > 2 and numbered == [str(place) for place in range(len(numbered))]:
        return 1
    total, value_columns = 0.0, 0
    for place, cell in enumerate(row):
        below = [other[place] for other in body if place < len(other) and other[place]]
        values = [other for other in below if other.lower() not in MISSING]
        if not cell or cell.lower() in MISSING:
            continue
        if not values:
            total += -1 if _is_value(cell) else 0.1
        elif are_ticks(values) and len(values) > 1:
            # A label's name may well be a number.
            total += -1 if are_ticks([cell]) else 0 if _is_value(cell) else 2
        elif fmean(map(_is_value, values)) >= 0.8:
            value_columns += _is_value(cell)
            total += 0 if _is_value(cell) else 2
        else:
            total += _text_vote(cell, values)
    return total - min(2 * value_columns, 3)


def _text_vote(cell: str, below: Sequence[str]) -> float:
    seen = [part for other in below for part in _parts(other[:200])]
    if not _parts(cell).isdisjoint(seen) or _is_value(cell):
        return -2
    if re.search(r"\d", cell) and all(re.search(r"\d", other) for other in below):
        return -1
    shortest, usual = min(map(len, below)), fmean(map(len, below))
    if usual > 15 and len(set(seen)) > 0.5 * len(seen):
        short = len(cell.split()) <= 3 and len(cell) < max(shortest, usual / 3)
        return 1 if short and cell[-1] not in ".!。" else -1
    if re.search(r"[;|]", cell):
        return -1
    return 1.2 if len(set(seen)) < 0.3 * len(seen) else 0.3
