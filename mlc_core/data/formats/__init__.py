"""One reader a format. Each turns a file's bytes into a Table."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from mlc_core.data.formats import arff, columnar, delimited, excel, libsvm, lines, records
from mlc_core.data.formats.sniffing import binary_format, text_format
from mlc_core.data.reading import Reading
from mlc_core.data.sources import File
from mlc_core.data.table import NoRows, Request, Table
from mlc_core.data.text import Text, detect_encoding
from mlc_core.data.wording import listed, quoted
from mlc_core.errors import WorkbenchError

BINARY_READERS: dict[str, Callable[[bytes, Request], Table]] = {
    "excel": excel.read_excel,
    "parquet": columnar.read_parquet,
}
TEXT_READERS: dict[str, Callable[[Text, Request], Table]] = {
    "csv": delimited.read_delimited,
    "json": records.read_json,
    "arff": arff.read_arff,
    "libsvm": libsvm.read_libsvm,
    "fasttext": lines.read_fasttext,
    "siam": lines.read_siam,
    "lines": lines.read_lines,
}
_OF_THE_FILE = "file_format", "separator", "header_row"


def read_table(file: File, request: Request) -> Table:
    kind = request.choices.file_format or binary_format(file)
    if kind and kind in BINARY_READERS:
        table = BINARY_READERS[kind](file.read(), request)
    else:
        text = open_text(file, request)
        kind = kind or text_format(text.top, request)
        table = TEXT_READERS[kind](text, request)
        table.found["encoding"] = text.encoding
    table.found.update(file_format=kind, archive_member=file.member, archive_members=file.members)
    if others := [member for member in file.members if member != file.member]:
        table.notes.append(f"Read {quoted(file.name)} from the archive, and not {listed(others)}.")
    return table


def read_later_table(file: File, request: Request) -> Table:
    """A later file may be saved another way, so corrections carry over only where they fit it."""
    assert request.training is not None
    names = request.training.columns
    carried = {k: value for k, value in request.training.corrections().items() if k in _OF_THE_FILE}
    if carried:
        with suppress(WorkbenchError):
            table = read_table(file, replace(request, choices=Reading(**carried)))
            if sum(bool(table.find(name)) for name in names) >= min(len(names), 2):
                return table
    return read_table(file, request)


def encoding_for(file: File, request: Request) -> str:
    if request.choices.encoding:
        return request.choices.encoding
    own, training = detect_encoding(file), request.training
    if own.startswith("utf") or not training or not training.encoding:
        return own
    # A short file says little about which older encoding it has; its training file says more.
    return own if training.encoding.lower().startswith("utf") else training.encoding


def open_text(file: File, request: Request) -> Text:
    # A packed file is unpacked once, and one past the limit is refused here.
    file = file.holding(file.read()) if file.packed or file.size > file.limit else file
    find_encoding = partial(encoding_for, file, request)
    says_nothing = file.head.isascii() and b"\0" not in file.head and not request.choices.encoding
    text = Text(file, None if says_nothing else find_encoding(), find_encoding)
    controls = len(re.findall(rb"[\0-\x08\x0e-\x1a]", file.head))
    is_binary = controls > 4 + len(file.head) / 50 and not _is_wide(text.encoding)
    if is_binary or file.head.startswith(b"%PDF"):
        raise WorkbenchError(
            f"{file.name} is not text or a table, so save the data as CSV, Excel, Parquet or JSON."
        )
    if not text.top.strip() and not text.whole.strip():
        raise NoRows(file.name)
    return text


def _is_wide(encoding: str) -> bool:
    return "16" in encoding or "32" in encoding
