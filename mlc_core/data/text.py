"""A file's bytes as tidy UTF-8: no byte-order mark, and a line feed for each line end."""

import codecs
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import dropwhile, islice

import chardet
import numpy as np
import pyarrow as pa

from mlc_core.data import limits
from mlc_core.data.reading import Question
from mlc_core.data.sources import File
from mlc_core.data.wording import quoted
from mlc_core.storable import texts_from_buffers

_CODE_FENCE = re.compile(rb"```\w*\n(.*\n)```\s*", re.DOTALL)
# A larger file is not held whole unless its reader asks.
_LARGE_BYTES = 4 << 20
_TOP_BYTES, _TOP_LINES = 1 << 18, 300
_UTF8 = "utf-8", "utf-8-sig"


class Text:
    """Without an `encoding`, `find_encoding` is asked at the first byte that is not ASCII."""

    def __init__(
        self, file: File, encoding: str | None, find_encoding: Callable[[], str] = lambda: "utf-8"
    ) -> None:
        self.file, self._encoding, self._find_encoding = file, encoding, find_encoding
        fenced = b"```" in file.head[:6]
        self._streams = file.size > _LARGE_BYTES and self.encoding in _UTF8 and not fenced

    @property
    def encoding(self) -> str:
        return self._encoding or "utf-8"

    @cached_property
    def whole(self) -> bytes:
        data = self._tidy(self.file.read(), 0)
        if len(data) > limits.MAX_ROWS:
            feeds = np.array_split(np.frombuffer(data, np.uint8), len(data) >> 18)
            count = sum(int(np.count_nonzero(part == ord("\n"))) for part in feeds)
            limits.check_limit(self.file.name, count, limits.MAX_ROWS, "lines")
        fenced = _CODE_FENCE.fullmatch(data)
        return b"\n" + fenced[1] if fenced else data

    @cached_property
    def top(self) -> bytes:
        """The first lines, enough to judge the file by."""
        parts, lines = [], 0
        for part in islice(self.parts(_TOP_BYTES), 16):
            parts.append(part)
            if (lines := lines + part.count(b"\n")) >= _TOP_LINES:
                break
        return b"".join(parts)

    @property
    def size(self) -> int:
        """In bytes; approximate for a file that is not held whole."""
        return self.file.size if self._streams else len(self.whole)

    def parts(self, size: int, start: int = 0) -> Iterator[bytes]:
        """Whole lines from byte `start` on, about `size` bytes at a time."""
        if self._streams:
            parts = (self._tidy(part, place) for place, part in self.file.line_parts(size))
        else:
            parts = (part for _, part in self.file.holding(self.whole).line_parts(size))
        for part in parts:
            if start < len(part):
                yield part[start:]
            start = max(start - len(part), 0)

    def _tidy(self, data: bytes, place: int) -> bytes:
        """`place`: where in the file these bytes start."""
        if self.encoding not in _UTF8 or not data.isascii():
            self._encoding = self._encoding or self._find_encoding()
            data = self._as_utf8(data, place)
        data = data if place else data.removeprefix(codecs.BOM_UTF8)
        return _with_line_feeds(data) if b"\r" in data else data

    def _as_utf8(self, data: bytes, place: int) -> bytes:
        if self.encoding in _UTF8 and _is_utf8(data):
            return data
        try:
            return data.decode(self.encoding).encode()
        except LookupError as error:
            raise Question(
                f"{quoted(self.encoding)} is not an encoding, so give {{option}} a name such as "
                "utf-8.",
                "encoding",
            ) from error
        except UnicodeError as error:
            line = self.file.read().count(b"\n", 0, place + getattr(error, "start", 0)) + 1
            raise undecodable(self.file, self.encoding, line) from error


def _is_utf8(data: bytes) -> bool:
    """Arrow checks it without making a string of it, and lets other threads run."""
    try:
        texts_from_buffers(np.array([0, len(data)]), np.frombuffer(data, np.uint8)).validate(
            full=True
        )
    except pa.ArrowInvalid:
        return False
    return True


def _with_line_feeds(data: bytes) -> bytes:
    # Searching for one byte is many times as fast as searching for two.
    values = np.frombuffer(data, np.uint8)
    if not data.endswith(b"\r") and ((values[:-1] == ord("\r")) <= (values[1:] == ord("\n"))).all():
        return data.replace(b"\r", b"")
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def detect_encoding(file: File) -> str:
    sample = file.head
    if b"\0" not in sample[:64]:
        # Lines of ASCII say nothing about the encoding, and would drown those that do.
        blocks = islice(dropwhile(bytes.isascii, file.blocks(1 << 16)), 3)
        lines = b"".join(blocks).splitlines(keepends=True)
        sample = b"".join(line for line in lines if not line.isascii())
    era = chardet.EncodingEra.MODERN_WEB
    if b"\r" in file.head[:-1] and b"\n" not in file.head:
        # Only files with old Mac line ends are at all likely to have a Mac encoding.
        era |= chardet.EncodingEra.LEGACY_MAC
    found = chardet.detect(sample[: 1 << 15], encoding_era=era, prefer_superset=True)["encoding"]
    return codecs.lookup(found or "utf-8").name


def undecodable(file: File, encoding: str, line: int) -> Question:
    return Question(
        f"{file.name}, line {line}: this is not {encoding} text, so save the file as UTF-8 or "
        "name its encoding with {option}.",
        "encoding",
    )
