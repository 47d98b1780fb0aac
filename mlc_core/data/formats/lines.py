"""One document a line: fastText, SIAM 2007's `id~text`, and plain text."""

import re

import numpy as np
import pyarrow.compute as pc

from mlc_core.data.dataset import as_texts
from mlc_core.data.formats.tokens import split_lines
from mlc_core.data.table import Request, Table, filled, make_table, mask
from mlc_core.data.text import Text
from mlc_core.errors import WorkbenchError

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")
SIAM_LINE = r"^\s*[\w.-]+~"


def read_fasttext(text: Text, request: Request) -> Table:
    texts, labels = [], []
    for line in text.whole.decode().split("\n"):
        pieces = FASTTEXT_LABEL.split(line)
        texts.append("".join(pieces[::2]))
        labels.append(" ".join(pieces[1::2]))
    return make_table(
        request.name,
        ["text", "labels"],
        [as_texts(texts), as_texts(labels)],
        np.arange(len(texts)) + 1,
        text_columns=("text",),
        label_columns=("labels",),
        label_layout="names",
        label_separator="space",
    )


def read_siam(text: Text, request: Request) -> Table:
    lines = pc.utf8_trim_whitespace(split_lines(text.whole))
    rows = np.flatnonzero(filled(lines))
    lines = lines.take(rows)
    if (bad := ~mask(pc.match_substring_regex(lines, SIAM_LINE))).any():
        raise WorkbenchError(
            f"{request.name}, line {rows[bad.argmax()] + 1}: it is not of the form id~text, "
            "so correct it."
        )
    halves = pc.split_pattern(lines, "~", max_splits=1)
    cells = [pc.list_element(halves, side) for side in (0, 1)]
    return make_table(request.name, ["id", "text"], cells, rows + 1, text_columns=("text",))


def read_lines(text: Text, request: Request) -> Table:
    """An empty line between others is an empty document, so that line n stays document n."""
    lines = split_lines(text.whole if request.partial else text.whole.rstrip())
    numbers = np.arange(len(lines)) + 1
    return make_table(
        request.name, ["text"], [lines], numbers, keep_empty_rows=True, text_columns=("text",)
    )
