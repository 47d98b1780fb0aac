"""CSV, TSV and their kin."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlc_core.data import limits
from mlc_core.data.cells import NUMBER
from mlc_core.data.dataset import as_texts
from mlc_core.data.export import unguarded
from mlc_core.data.formats import tokens
from mlc_core.data.formats.header import find_start, skipped_note
from mlc_core.data.formats.regular import read_regular
from mlc_core.data.reading import Question
from mlc_core.data.table import NoRows, Request, Table, filled, make_table, mask, name_key, tidy
from mlc_core.data.text import Text
from mlc_core.data.vocabulary import is_column_name, label_rank
from mlc_core.data.wording import counted, quoted
from mlc_core.errors import WorkbenchError

# "none" stands for a character that text does not hold.
SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "none": "\x1f"}
# From this width on, a table of bare numbers goes straight into a sparse matrix.
_WIDE = 500
_SAMPLE_ROWS = 100


def records(
    text: str, separator: str, name: str | None = None, one_line: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each record's line number and cells. A quotation mark that wraps no whole cell is text.

    With a file `name`, a quotation mark that is never closed is refused.
    """
    stop, other = re.escape(separator), '[^"\\n]' if one_line else '[^"]'
    pad = "" if separator == " " else " *"
    cell = re.compile(
        rf'{pad}"((?:{other}++|"")*+)"{pad}(?={stop}|\n|\Z)'
        rf'|{pad}"((?:[^"\\\n]++|\\.)*+)"{pad}(?={stop}|\n|\Z)'
        rf"|([^{stop}\n]*)"
    )
    at, line = 0, 1
    while at < len(text):
        end = text.find("\n", at) % (len(text) + 1)
        if text.find('"', at, end) < 0:
            row = text[at:end]
            yield line, row.split() if separator == " " else row.split(separator)
            at, line = end + 1, line + 1
            continue
        start, cells = at, []
        while found := cell.match(text, at):
            doubled, escaped, bare = found.groups()
            if doubled is not None:
                cells.append(doubled.replace('""', '"'))
            elif escaped is not None:
                cells.append(escaped.replace('\\"', '"'))
            elif name and separator in ",;" and bare.startswith('"') and bare.count('"') == 1:
                raise WorkbenchError(
                    f"{name}, line {line}: a quotation mark opens a cell and is not closed at its "
                    "end, so close it or remove it."
                )
            else:
                cells.append(bare)
            at = found.end() + 1
            if text[at - 1 : at] != separator:
                break
        yield line, cells
        line += text.count("\n", start, at)


def read_delimited(text: Text, request: Request) -> Table:
    top = _top(text.top)
    word = request.choices.separator or guess_separator(top, request)
    separator = SEPARATOR_WORDS.get(word, word)
    if len(separator.encode()) != 1 or separator in '"\n':
        raise Question(f"{quoted(word)} is not one character, so correct {{option}}.", "separator")
    sample = list(islice(records(top, separator), _SAMPLE_ROWS + (request.choices.header_row or 0)))
    rows = [cells for _, cells in sample]
    limits.check_limit(request.name, max(map(len, rows), default=0), limits.MAX_COLUMNS, "columns")
    start, has_header = find_start(rows, request)
    found = {"separator": word, "header_row": start + 1 if has_header else 0}
    header = unguarded(as_texts(rows[start])).to_pylist() if has_header else None
    if start + has_header >= len(sample):
        raise NoRows(request.name)
    first_line = sample[start + has_header][0]
    offset = 0
    for _ in range(first_line - 1):
        offset = text.top.index(b"\n", offset) + 1

    width = len(rows[start])
    numbered = request.training.feature_count if request.training else request.labels_apart
    if numbered and not has_header and width >= _WIDE and all(map(NUMBER.fullmatch, rows[start])):
        return _read_wide(text.whole, offset, separator, width, request.name, found)
    notes = skipped_note(rows, start, request.name)
    body = None if separator == " " else read_regular(text, offset, first_line, separator, width)
    if body is None or (body.spans_lines and _each_line_is_a_row(text, offset, separator, width)):
        header, cells, lines = _read_irregular(
            text, first_line, separator, header, request.name, notes
        )
    else:
        cells, lines = body.columns, body.lines
    if quoted_blanks := width == 1 and b'\n""' in text.whole:
        # In a file of one column, "" is an empty document and an empty line is nothing.
        written = filled(pc.utf8_trim_whitespace(tokens.split_lines(text.whole)))[lines - 1]
        cells, lines = [column.filter(written) for column in cells], lines[written]
    table = make_table(
        request.name,
        header,
        cells,
        lines,
        "line",
        quoted_blanks,
        request.partial,
        are_tidy=True,
        **found,
    )
    return replace(table, notes=notes + table.notes)


def _top(data: bytes) -> str:
    """The first lines: enough rows to judge by, even where they are long."""
    end = 0
    for count in range(3 * _SAMPLE_ROWS):
        end = data.find(b"\n", end) + 1 or len(data)
        if end > 1 << 19 and count > 8:
            break
    if data.count(b'"', 0, end) % 2 and (closing := data.find(b'"', end)) > 0:
        end = data.find(b"\n", closing) + 1 or len(data)
    return data[: min(end, 1 << 24)].decode(errors="ignore")


def guess_separator(top: str, request: Request) -> str:
    if told := re.match(r'\s*"?sep=(.)"?\n', top):
        return "tab" if told[1] == "\t" else told[1]
    training = request.training
    known = request.known_columns
    first_line = top.lstrip().partition("\n")[0].strip('" ')
    if name_key(first_line) in known:
        return "none"
    text_will_do = bool(training and training.text_columns) or request.labels_apart

    def score(word: str) -> float:
        separator = SEPARATOR_WORDS.get(word, word)
        if separator not in top:
            return 0
        sample = islice(records(top, separator), 50)
        rows = [row for _, row in sample if len(row) > 1 or "".join(row).strip()]
        if not rows or (word == "space" and not all(map(NUMBER.fullmatch, rows[-1][:99]))):
            return 0
        # A title and export details say nothing about the separator, but a header does.
        headers = [
            place
            for place, row in enumerate(rows[:15])
            if sum(is_column_name(c) and c.strip('" ').isidentifier() for c in row[:99]) > 1
        ]
        widths = [len(row) for row in rows[headers[0] if headers else 0 :]]
        usual, times = Counter(widths).most_common(1)[0]
        split = sum(width > 1 for width in widths) / len(widths)
        torn = sum(cell.count('"') % 2 and '"' in (cell[0], cell[-1]) for r in rows for cell in r)
        spaced = all(cell.startswith(" ") for row in rows for cell in row[1:])
        if spaced and not headers and word != "tab" and text_will_do and '"' not in top:
            return 0
        regular = times / len(widths) if usual > 1 else 0
        return split + regular + 0.5 * bool(headers) - min(torn / len(rows), 0.5)

    # Of equals, the one least likely to be part of a text or a number wins.
    scores = {word: score(word) for word in ("tab", ";", "|", ",", "space")}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= 0.9 else "none"


def _each_line_is_a_row(text: Text, offset: int, separator: str, width: int) -> bool:
    """True of a TSV file written without quoting, whose quotation marks are only text."""
    if separator != "\t" or width < 2:
        return False
    tabs = pc.count_substring(tokens.split_lines(text.whole[offset:].rstrip(b"\n")), "\t")
    return bool((tabs.to_numpy() == width - 1).all())


def _read_irregular(
    text: Text,
    first_line: int,
    separator: str,
    header: list[str] | None,
    name: str,
    notes: list[str],
) -> tuple[list[str] | None, list[pa.LargeStringArray], np.ndarray]:
    """The header, columns and line numbers of a file with stray quotes or uneven rows."""
    width = len(header) if header else text.top.partition(b"\n")[0].count(b"\t") + 1
    one_line = _each_line_is_a_row(text, 0, separator, width)
    numbered = [
        (line, cells)
        for line, cells in records(text.whole.decode(), separator, name, one_line)
        if line >= first_line and any(map(str.strip, cells))
    ]
    if not numbered:
        raise NoRows(name)
    lines, rows = zip(*numbered, strict=True)
    if header:
        if _have_row_names(rows, width):
            header, width = ["", *header], width + 1
        _fold_overflow(rows, lines, header, separator, name, notes)
        if short := sum(len(row) < width for row in rows):
            notes.append(f"Read the missing last cells of {counted(short, 'row')} as empty.")
    else:
        width = max(map(len, rows))
    limits.check_limit(name, len(rows) * width, limits.MAX_CELLS, "cells")
    cells = [as_texts(column) for column in islice(zip_longest(*rows, fillvalue=""), width)]
    cells += [as_texts([""] * len(rows))] * (width - len(cells))
    return header, [unguarded(tidy(column)) for column in cells], np.array(lines)


def _have_row_names(rows: Sequence[list[str]], width: int) -> bool:
    """R writes row names with no header cell above them."""
    if any(len(row) != width + 1 for row in rows) or not any(row[-1].strip() for row in rows):
        return False
    firsts = {row[0] for row in rows}
    return len(firsts) == len(rows) and not any(" " in first for first in firsts)


def _fold_overflow(
    rows: Sequence[list[str]],
    lines: Sequence[int],
    header: list[str],
    separator: str,
    name: str,
    notes: list[str],
) -> None:
    """Cells past the header are more labels, where that is plain; otherwise they are refused."""
    last = len(header) - 1
    long = [place for place, row in enumerate(rows) if "".join(row[last + 1 :]).strip()]
    if not long:
        return
    seen = Counter(name_key(cell) for row in rows for cell in row[last:])
    for place in long:
        extra = rows[place][last:]
        recurs = seen[name_key(extra[0])] > 1 and all(len(cell.split()) <= 3 for cell in extra)
        if not (recurs and label_rank(header[last])):
            raise WorkbenchError(
                f"{name}, line {lines[place]}: there are {len(rows[place])} cells under a header "
                f"of {len(header)}, so put quotation marks round any cell that holds "
                f"{'a tab' if separator.isspace() else quoted(separator)}."
            )
        rows[place][last] = (";" if separator.isspace() else separator).join(extra)
    notes.append(f"Read the cells past the last column in {counted(len(long), 'row')} as labels.")


def _read_wide(
    data: bytes, offset: int, separator: str, width: int, name: str, found: dict
) -> Table:
    blocks, numbers = [], []
    for first_line, block in tokens.line_blocks(data, offset):
        block = block.replace(b",", b".") if separator != "," else block
        values, rows = tokens.words_of(tokens.split_lines(block.replace(separator.encode(), b" ")))
        counts = np.bincount(rows)
        if (wrong := (counts != width) & (counts > 0)).any():
            raise WorkbenchError(
                f"{name}, line {first_line + wrong.argmax()}: there are {counts[wrong][0]:,} "
                f"numbers where the first row has {width:,}, so correct it."
            )
        kept = np.flatnonzero(mask(pc.not_equal(values, "0")))
        parsed = tokens.parse_numbers(
            values.take(kept), tokens.complainer(name, first_line, rows[kept])
        )
        numbers.append(first_line + np.flatnonzero(counts))
        shape = len(numbers[-1]), width
        blocks.append(tokens.sparse_block(parsed, kept // width, kept % width, shape))
    matrix = tokens.stacked(blocks, width)
    return Table(name, {}, np.concatenate(numbers), found, has_header=False, matrix=matrix)
