"""A large line-based file as a series of small tables."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from mlc_core.data import formats
from mlc_core.data.dataset import as_texts
from mlc_core.data.formats.arff import DATA_LINE
from mlc_core.data.formats.delimited import SEPARATOR_WORDS, guess_separator
from mlc_core.data.formats.libsvm import SIZE_LINE
from mlc_core.data.formats.sniffing import binary_format, text_format
from mlc_core.data.reading import Reading
from mlc_core.data.sources import DAMAGE, File
from mlc_core.data.table import NoRows, Request, Table
from mlc_core.data.text import Text, undecodable
from mlc_core.errors import WorkbenchError

# A file up to this size is read whole, and a larger one in parts of about this size.
PART_BYTES = 8 << 20


def tables_in_turn(file: File, request: Request) -> Iterator[Table]:
    is_large = len(list(islice(file.blocks(PART_BYTES), 2))) > 1
    joins_rows = request.training is not None and request.training.merge_rows
    if not is_large or joins_rows or binary_format(file):
        yield formats.read_later_table(file, request)
        return
    encoding = formats.encoding_for(file, request)
    top = next(_parts(file, encoding))
    kind = text_format(top.encode(), request)
    if kind == "json" and not re.match(r"\s*\{.*\}\s*\n\s*\{", top):
        yield formats.read_later_table(file, request)
        return

    separator = None
    if kind == "csv":
        trained = request.training.corrections().get("separator") if request.training else None
        separator = (
            trained
            if trained and trained in top[:4096]
            else guess_separator(top[: 1 << 20], request)
        )
    request = replace(request, choices=Reading(separator=separator), partial=True)
    names = _json_columns(file, encoding, request) if kind == "json" else ()
    heading, skipped, first = "", 0, True
    for part in _whole_records(_parts(file, encoding), separator):
        try:
            table = _read_part(file, heading + part, kind, request)
        except WorkbenchError as error:
            if isinstance(error, NoRows) and not first:
                continue
            raise WorkbenchError(_moved_down(str(error), skipped)) from error
        if names:
            empty = as_texts([""] * len(table))
            table = replace(table, columns={name: table.columns.get(name, empty) for name in names})
        yield replace(table, lines=table.lines + skipped)
        skipped += part.count("\n")
        if first:
            heading, first = _heading(part, kind, table), False
            skipped -= heading.count("\n")
            settled = request.choices.but(header_row=table.found.get("header_row"))
            request = replace(request, choices=settled)


def _read_part(file: File, part: str, kind: str, request: Request) -> Table:
    return formats.TEXT_READERS[kind](Text(file.holding(part.encode()), "utf-8"), request)


def _moved_down(refusal: str, lines: int) -> str:
    """The refusal of a part, with its line counted in the whole file."""
    return re.sub(r"(?<=, line )\d+", lambda line: str(int(line[0]) + lines), refusal, count=1)


def _parts(file: File, encoding: str) -> Iterator[str]:
    """Whole lines, with a line feed for each line end."""
    lines = 0
    with io.TextIOWrapper(file.open(), encoding) as stream:
        try:
            while part := stream.read(PART_BYTES) + stream.readline(file.limit):
                yield part if lines else part.removeprefix("\ufeff")
                lines += part.count("\n")
        except UnicodeError as error:
            raise undecodable(file, encoding, lines + 1) from error
        except DAMAGE as error:
            raise file.damaged() from error


def _whole_records(parts: Iterator[str], separator: str | None) -> Iterator[str]:
    """Parts that do not end inside a quoted cell."""
    if separator is None:
        yield from parts
        return
    stop = re.escape(SEPARATOR_WORDS.get(separator, separator))
    cell = rf'(?: *+"(?:[^"]++|"")*+"[^{stop}\n]*+|(?! *")[^{stop}\n]*+)'
    complete = re.compile(rf'(?:[^"\n]*+\n|{cell}(?:{stop}{cell})*+\n)*+')
    held = ""
    for part in parts:
        held += part
        end = complete.match(held).end()  # type: ignore[union-attr]
        # A quotation mark that stays open this long is only text.
        end = len(held) if len(held) - end > 4 * PART_BYTES else end
        if end:
            yield held[:end]
        held = held[end:]
    if held:
        yield held


def _heading(part: str, kind: str, table: Table) -> str:
    """The lines above the rows, which each later part needs too."""
    if kind == "csv" and table.has_header:
        return "".join(islice(io.StringIO(part), table.lines[0] - 1))
    data = part.encode()
    found = DATA_LINE.search(data) if kind == "arff" else kind == "libsvm" and SIZE_LINE.match(data)
    return data[: found.end()].decode() if found else ""


def _json_columns(file: File, encoding: str, request: Request) -> list[str]:
    """Every part must have the same columns, though a key may first appear late."""
    tables = (
        _read_part(file, part, "json", request) for part in _parts(file, encoding) if part.strip()
    )
    return list(dict.fromkeys(name for table in tables for name in table.names))
