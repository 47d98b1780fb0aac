"""Labels from cells of names or from columns of ticks."""

import ast
import json
import operator
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from mlc_core.data import limits
from mlc_core.data.cells import ON, are_ticks, read_ticks
from mlc_core.data.dataset import as_texts
from mlc_core.data.formats.tokens import flattened
from mlc_core.data.table import Table, filled, is_unnamed, mask, name_key
from mlc_core.data.wording import counted, listed, quoted
from mlc_core.errors import WorkbenchError

LIST = r"^(\[.*\]|\{.*\}|\(\s*(['\"\d].*)?\)|set\(\))$"
NOT_TAGGED = "?"
# Brackets with what they hold, which may be further brackets. No separator counts inside.
_INSIDE = r"[^()（）\[\]\n]"
_BRACKETED = rf"[(（\[](?:{_INSIDE}|[(（\[]{_INSIDE}*+[)）\]])*+[)）\]]"
_ITEM = re.compile(
    rf"""'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)"|((?=[^,;'"\s])(?:{_BRACKETED}|[^,;])+)"""
)
_WHOLE_NUMBERS = re.compile(r"\d+(\s+\d+)*")
_NAME_KEYS = "choices", "labels", "label", "tags", "tag", "name", "taxonomy"


@dataclass(frozen=True, eq=False)
class Labels:
    """matrix: boolean (rows, names).

    blank: (rows,) nothing was written, which may mean "none applies" or "not tagged yet".
    unknown: (rows,) the file says that the row is not tagged.
    """

    names: tuple[str, ...]
    matrix: sp.csr_array
    blank: np.ndarray
    unknown: np.ndarray

    @classmethod
    def absent(cls, rows: int) -> Labels:
        return cls(
            (), sp.csr_array((rows, 0), dtype=bool), np.zeros(rows, bool), np.ones(rows, bool)
        )

    def renamed(self, new_names: Sequence[str], order: Sequence[str]) -> Labels:
        """With columns `order`; labels that get the same new name become one."""
        column = {name: place for place, name in enumerate(order)}
        target = np.array([column[name] for name in new_names], np.int32)
        parts = self.matrix.data.copy(), target[self.matrix.indices], self.matrix.indptr.copy()
        matrix = sp.csr_array(parts, (len(self.blank), len(order)))
        matrix.sum_duplicates()
        return replace(self, names=tuple(order), matrix=matrix)

    def pooled(self, sources: np.ndarray, targets: np.ndarray, rows: int) -> Labels:
        """Row `targets[i]` gets the labels of row `sources[i]`; a row that gets none is unknown."""
        links = indicator(targets, sources, (rows, len(self.blank))).astype(np.int32)
        matrix = sp.csr_array(links @ self.matrix.astype(np.int32), dtype=bool)
        matrix.sort_indices()
        unknown = links @ ~self.unknown == 0
        return Labels(self.names, matrix, (links @ ~self.blank == 0) & ~unknown, unknown)


def indicator(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sp.csr_array:
    places = rows.astype(np.int32), columns.astype(np.int32)
    return sp.coo_array((np.ones(len(rows), bool), places), shape).tocsr()


def natural_order(names: Iterable[str]) -> list[str]:
    def key(name: str) -> tuple:
        return (
            (0, len(name.lstrip("0")), name.lstrip("0"), name)
            if name.isdigit()
            else (1, name_key(name))
        )

    return sorted(set(names), key=lambda name: (*key(name), name))


def list_items(cell: str) -> list[str]:
    """The names in a Python, JSON, NumPy or Postgres list."""
    inside = "" if cell == "set()" else cell[1:-1].strip()
    if inside.startswith(("{", "[")) or (cell.startswith("{") and ":" in inside):
        for parse in (json.loads, ast.literal_eval):
            try:
                return _names_in(parse(cell))
            except ValueError, SyntaxError, TypeError, RecursionError:
                continue
    if _WHOLE_NUMBERS.fullmatch(inside):
        return inside.split()
    return [
        _unescaped(single or double) or bare.strip()
        for single, double, bare in _ITEM.findall(inside)
    ]


def _unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    try:
        return json.loads(f'"{text}"').encode(errors="replace").decode()
    except ValueError:
        return text.encode("latin-1", "backslashreplace").decode("unicode_escape", "replace")


def _names_in(node: Any, wanted: bool = True) -> list[str]:
    """The labels in what annotation tools export, such as [{"value": {"choices": ["a"]}}]."""
    if isinstance(node, list | tuple | set):
        return [name for item in node for name in _names_in(item, wanted)]
    if not isinstance(node, dict):
        return [str(node)] if wanted and node is not None else []
    if key := next((key for key in _NAME_KEYS if key in node), None):
        return _names_in(node[key])
    if wanted and are_ticks(str(value) for value in node.values()):
        return [str(name) for name, value in node.items() if str(value).lower() in ON]
    return [name for value in node.values() for name in _names_in(value, wanted=False)]


def is_list(cell: str) -> bool:
    return cell[:1] in "[{(s" and bool(re.match(LIST, cell, re.DOTALL))


def _outside_brackets(text: str) -> str:
    return re.sub(_BRACKETED, "", text)


def one_a_line(cell: str, marks: str) -> str:
    """With a line break for each of these marks that is outside brackets."""
    pattern = f"({_BRACKETED})|[{re.escape(marks)}]"
    return re.sub(pattern, lambda found: found[1] or "\n", cell)


def guess_separator(cells: Iterable[str]) -> str:
    """The characters that join labels in these distinct cells, or space, or none."""
    cells = [cell for cell in cells if cell and cell != NOT_TAGGED and not is_list(cell)]
    everything = _outside_brackets("\n".join(cells))
    if " " in everything and all(map(_WHOLE_NUMBERS.fullmatch, cells)):
        return "space"
    found = "".join(mark for mark in ";|；、" if mark in everything)
    commas = "".join(mark for mark in ",，" if mark in everything)
    if found and commas:
        # Hands that type `a; b` in one row type `a, b` in the next; but `Food, drink` is a name.
        names = {name_key(name) for name in re.split(f"[{found}\n]", everything)}
        parts = [name_key(p) for n in names if re.search("[,，]", n) for p in re.split("[,，]", n)]
        commas *= sum(part in names for part in parts) >= len(parts) / 2
    return found + commas or "none"


def split_cells(
    cells: pa.LargeStringArray, separator: str, in_brackets_too: bool = False
) -> tuple[pa.LargeStringArray, np.ndarray]:
    """Every label that the cells name, and the cell of each."""
    lists = mask(pc.match_substring_regex(cells, "(?s)" + LIST))
    plain = pc.if_else(lists, "", cells)
    if separator == "space":
        pieces = pc.utf8_split_whitespace(plain)
    else:
        marks = "" if separator == "none" else separator.replace("tab", "\t")
        if marks and not in_brackets_too and _has_brackets(plain):
            plain = as_texts(one_a_line(cell, marks) for cell in plain.to_pylist())
        else:
            for mark in marks:
                plain = pc.replace_substring(plain, mark, "\n")
        pieces = pc.split_pattern(plain, "\0" if separator == "none" else "\n")
    names, owners = flattened(pieces)
    if lists.any():
        items = [list_items(cell) for cell in cells.filter(lists).to_pylist()]
        if len(items) > 1 and _are_indicator_rows(items):
            items = [[str(at) for at, on in enumerate(row, 1) if on.lower() in ON] for row in items]
        names = pa.concat_arrays([names, as_texts(name for row in items for name in row)])
        owners = np.r_[owners, np.repeat(np.flatnonzero(lists), list(map(len, items)))]
    return names, owners


def _are_indicator_rows(items: list[list[str]]) -> bool:
    same_length = len({len(row) for row in items}) == 1 and len(items[0]) > 2
    return same_length and {name for row in items for name in row} <= {"0", "1", "0.0", "1.0"}


def from_names(
    table: Table,
    columns: Sequence[str],
    separator: str | None,
    notes: list[str],
    known: Sequence[str] = (),
) -> tuple[Labels, str]:
    """The labels that the columns' cells name, and the separator used."""
    encoded = pa.concat_arrays([table.cells(column) for column in columns]).dictionary_encode()
    cells, places = encoded.dictionary, encoded.indices.to_numpy()
    if separator is None:
        marked = pc.match_substring_regex(cells, r"[,;|，；、]|^\d+ ")
        separator = guess_separator(
            {*cells[:2000].to_pylist(), *cells.filter(marked)[:2000].to_pylist()}
        )
        if separator not in ("space", "none"):
            inside = set(_outside_brackets("\n".join(known)))
            separator = "".join(mark for mark in separator if mark not in inside) or "none"
    written, owners = split_cells(
        cells,
        "\n" if separator == "none" and _has_breaks(cells) else separator,
        # An earlier model may have been trained on the pieces, such as `Billing (fees`.
        in_brackets_too=_are_torn(known),
    )
    words = written.dictionary_encode()
    limits.check_limit(
        table.name, int(filled(words.dictionary).sum()), limits.MAX_LABELS, "different labels"
    )
    spellings = [" ".join(word.split()) for word in words.dictionary.to_pylist()]
    if all(re.fullmatch(r"\d+(\.0)?|", word) for word in spellings):
        # pandas writes whole numbers so in a column that has gaps.
        spellings = [word.removesuffix(".0") for word in spellings]

    real = np.array([word not in ("", NOT_TAGGED) for word in spellings], bool)
    by_cell = indicator(owners, words.indices.to_numpy(), (len(cells), len(spellings)))[:, real]
    names = tuple(word for word, kept in zip(spellings, real, strict=True) if kept)
    # Names are settled on the distinct cells, which are few.
    asked = mask(pc.equal(cells, NOT_TAGGED))
    labels = Labels(names, by_cell, ~asked, asked)
    labels = _merge_spellings(labels, notes, np.bincount(places, minlength=len(cells)))
    labels = labels.renamed(labels.names, natural_order(labels.names))
    by_column = places.reshape(len(columns), -1)
    matrix = reduce(operator.add, (labels.matrix[own] for own in by_column))
    empty, asked = np.diff(matrix.indptr) == 0, asked.take(by_column).any(axis=0)
    return Labels(labels.names, matrix, empty & ~asked, empty & asked), separator


def _are_torn(names: Sequence[str]) -> bool:
    unclosed = {name.count("(") - name.count(")") for name in names}
    return {1, -1} <= unclosed and not any(
        re.search("[,;|]", inside) for inside in re.findall(_BRACKETED, "\n".join(names))
    )


def _has_brackets(cells: pa.LargeStringArray) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, r"[(（\[]")).as_py())


def _has_breaks(cells: pa.LargeStringArray) -> bool:
    return bool(pc.any(pc.match_substring(cells, "\n")).as_py())


def from_ticks(table: Table, columns: Sequence[str], notes: list[str]) -> Labels:
    """One label for each column."""
    limits.check_limit(table.name, len(columns), limits.MAX_LABELS, "label columns")
    if all(column in table.in_matrix for column in columns):
        assert table.matrix is not None
        ticks = table.matrix[:, [table.in_matrix[column] for column in columns]].tocoo()
        if (wrong := (np.abs(ticks.data) != 1) & ~np.isnan(ticks.data)).any():
            row, column = ticks.row[wrong][0], columns[ticks.col[wrong][0]]
            raise table.bad_cell(
                row, column, "is not 0 or 1, so choose other {option}", "label_columns"
            )
        rows, places = ticks.row[ticks.data > 0], ticks.col[ticks.data > 0]
        blank = np.zeros(len(table), bool)
        unknown = np.isin(np.arange(len(table)), ticks.row[np.isnan(ticks.data)])
    else:
        blank, unknown, says_no = np.ones(len(table), bool), np.zeros(len(table), bool), False
        ticked = []
        for column in columns:
            marks = read_ticks(table, column)
            ticked.append(np.flatnonzero(marks == 1))
            blank &= marks == -1
            unknown |= np.isnan(marks) | ((marks == -1) & (table.matrix_names is not None))
            says_no |= bool((marks == 0).any())
        rows = np.concatenate(ticked)
        places = np.repeat(np.arange(len(columns)), list(map(len, ticked)))
        if says_no or table.matrix_names is not None:
            # Where "no" is written out, a row with nothing written was not looked at.
            unknown, blank = unknown | blank, np.zeros(len(table), bool)
    if partly := len(np.unique(rows[unknown[rows]])):
        notes.append(
            f"Took {counted(partly, 'row')} with “?” for only some labels as not tagged yet."
        )
    kept = ~unknown[rows]
    matrix = indicator(rows[kept], places[kept], (len(table), len(columns)))
    labels = Labels(tick_names(columns), matrix, blank, unknown)
    if table.matrix_names is not None:
        return labels
    return _merge_spellings(labels, notes, np.ones(len(table), int))


def tick_names(columns: Sequence[str]) -> tuple[str, ...]:
    """Columns without names count from 1."""
    nameless = all(map(is_unnamed, columns))
    return tuple(str(place + 1) for place in range(len(columns))) if nameless else tuple(columns)


def _merge_spellings(labels: Labels, notes: list[str], repeats: np.ndarray) -> Labels:
    """Names that differ only in letter case become their commonest spelling.

    repeats: (rows,) how many times each row counts.
    """
    counts = repeats @ labels.matrix
    spellings: dict[str, Counter[str]] = {}
    for name, count in zip(labels.names, counts, strict=True):
        spellings.setdefault(name_key(name), Counter())[name] += int(count)
    chosen = {key: seen.most_common(1)[0][0] for key, seen in spellings.items()}
    merged = [
        f"{listed([name for name in seen if name != chosen[key]])} into {quoted(chosen[key])}"
        for key, seen in spellings.items()
        if len(seen) > 1
    ]
    if merged:
        more = f"; and {len(merged) - 8:,} more" if len(merged) > 8 else ""
        notes.append(
            f"Merged labels that differ only in case or spaces: {'; '.join(merged[:8])}{more}."
        )
    return labels.renamed([chosen[name_key(name)] for name in labels.names], list(chosen.values()))


def with_names(labels: Labels, names: Mapping[str, str], file: str) -> Labels:
    """Numbered labels under their names. Labels that have names already keep them."""
    if not names or not all(name.isdigit() for name in labels.names):
        return labels
    if missing := [name for name in labels.names if str(int(name)) not in names]:
        raise WorkbenchError(
            f"{file} uses the label number {missing[0]}, which the file of names lacks, so add it."
        )
    new_names = [names[str(int(name))] for name in labels.names]
    return labels.renamed(new_names, list(dict.fromkeys(names.values())))


def lined_up(labels: Labels, known: Sequence[str]) -> Labels:
    """With the known labels first, in their spelling, and then any new ones."""
    exact, by_key = set(known), {name_key(name): name for name in known}
    names = [name if name in exact else by_key.get(name_key(name), name) for name in labels.names]
    return labels.renamed(names, list(dict.fromkeys([*known, *names])))


def tagged_rows(
    labels: Labels, meaning: str | None, file: str, notes: list[str]
) -> tuple[np.ndarray, str]:
    """Which rows count as tagged, and what a blank was taken to mean."""
    blank, rows = labels.blank, len(labels.blank)
    above = 0 if blank.all() else rows - int((~blank)[::-1].argmax())
    if meaning is None:
        # Long means too long to be chance, given how often the rows above are blank.
        chance = ((blank[:above].sum() + 1) / (above + 2)) ** (rows - above)
        meaning = "tail" if not above or (rows - above >= 5 and chance < 1e-3) else "none"
    untagged = blank & {"none": False, "untagged": True, "tail": np.arange(rows) >= above}[meaning]
    for count, verdict in (
        (int(untagged.sum()), "not tagged yet: they are predicted, but never trained on or scored"),
        (int((blank & ~untagged).sum()), "documents to which no label applies"),
    ):
        if count:
            notes.append(
                f"Took rows without labels in {file} ({count:,}) as {verdict} (see --blank-labels)."
            )
    if labels.names and (unknown := int(labels.unknown.sum())):
        notes.append(f"{file} leaves {counted(unknown, 'row')} not tagged yet.")
    return ~untagged & ~labels.unknown, meaning
