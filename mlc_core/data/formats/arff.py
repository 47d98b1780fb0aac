"""ARFF as Mulan and MEKA write it: dense or sparse rows, of any attribute type but relational."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlc_core.data import limits
from mlc_core.data.cells import OFF, ON
from mlc_core.data.dataset import as_texts
from mlc_core.data.formats import tokens
from mlc_core.data.table import NoRows, Request, Table, column_names, filled, mask, tidy
from mlc_core.data.text import Text
from mlc_core.data.wording import quoted
from mlc_core.errors import WorkbenchError
from mlc_core.executor import in_relay

DATA_LINE = re.compile(rb"(?im)^[ \t]*@data\b.*\n?")
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|[a-z]+)", re.IGNORECASE)
_VALUE = re.compile(rf"\s*({_QUOTED}|[^,]*?)\s*(,|$)")
_SPARSE_VALUE = re.compile(rf"\s*([^\s,]+)\s*({_QUOTED}|[^,]*?)\s*(?:,|$)")
_CODE = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_WEIGHT = re.compile(r",\s*\{\s*[\d.]+\s*\}$")
_ROW_WEIGHT = re.compile(rb",[ \t]*\{")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_NUMERIC, _BINARY, _TEXT = range(3)


@dataclass(frozen=True)
class _Attribute:
    name: str
    type: str
    values: tuple[str, ...] = ()

    @cached_property
    def kind(self) -> int:
        if self.type in ("numeric", "real", "integer"):
            return _NUMERIC
        # A sparse row leaves out the first value, so only off-then-on fits a sparse matrix.
        pair = [value.lower() for value in self.values]
        return _BINARY if len(pair) == 2 and pair[0] in OFF and pair[1] in ON else _TEXT


def read_arff(text: Text, request: Request) -> Table:
    data = text.whole
    name = request.name
    if not (data_line := DATA_LINE.search(data)):
        raise WorkbenchError(f"{name} has no @data line, so add one above its rows.")
    attributes, found = _read_header(data[: data_line.start()].decode(), name)
    names = column_names(attribute.name for attribute in attributes)
    kinds = np.array([attribute.kind for attribute in attributes], np.int8)
    matrix_place = np.cumsum(kinds != _TEXT) - 1
    width = int(matrix_place[-1]) + 1

    blocks, lines = [], []
    texts: dict[int, list] = {int(place): [] for place in np.flatnonzero(kinds == _TEXT)}

    def keep(entries: tuple) -> None:
        numbers, rows, places, values = entries
        lines.append(numbers)
        limits.check_limit(name, sum(map(len, lines)) * len(texts), limits.MAX_CELLS, "cells")
        if texts:
            for place, parts in texts.items():
                here = places == place
                cells = _text_cells(
                    attributes[place], values.filter(here), rows[here], numbers, name
                )
                parts.append(cells)
            kept = kinds[places] != _TEXT
            rows, places, values = rows[kept], places[kept], values.filter(kept)
        complain = tokens.complainer(name, 0, numbers[rows])
        parsed = _numbers(values, places, kinds[places] == _BINARY, attributes, complain)
        blocks.append(
            tokens.sparse_block(parsed, rows, matrix_place[places], (len(numbers), width))
        )
        tokens.refuse_repeats(blocks[-1], name, numbers, "an attribute")

    line_blocks = tokens.line_blocks(data, data_line.end())
    in_relay(lambda part: _entries(part[0], part[1], len(names), name), line_blocks, keep)
    if not sum(map(len, lines)):
        raise NoRows(name)
    return Table(
        name,
        {names[place]: tidy(pa.concat_arrays(parts)) for place, parts in texts.items()},
        np.concatenate(lines),
        found,
        matrix=tokens.stacked(blocks, width),
        matrix_names=tuple(names[place] for place in np.flatnonzero(kinds != _TEXT)),
        order=tuple(names),
        nominal={names[at]: attributes[at].values for at in texts if attributes[at].values},
    )


def _unquoted(token: str) -> str:
    if len(token) > 1 and token[0] == token[-1] and token[0] in "'\"":
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])
    return token.replace("\\'", "'")


def _split_values(text: str) -> list[str]:
    values = []
    for found in _VALUE.finditer(text):
        values.append(found[1])
        if not found[2]:
            break
    return values


def _read_header(header: str, name: str) -> tuple[list[_Attribute], dict]:
    attributes = []
    found: dict[str, object] = {"label_layout": "ticks"}
    for number, line in enumerate(map(str.strip, header.split("\n")), 1):
        if not line or line.startswith("%"):
            continue
        if line.lower().startswith("@relation"):
            count = re.search(r"(?<![\w-])-[Cc]\s+(-?\d+)", line)
            found |= {"label_count": int(count[1])} if count else {}
            continue
        declared = _ATTRIBUTE.match(line)
        if declared and declared[2].startswith("{"):
            values = tuple(map(_unquoted, _split_values(declared[2][1:-1])))
            attributes.append(_Attribute(_unquoted(declared[1]), "nominal", values))
        elif declared and declared[2].lower() in ("numeric", "real", "integer", "string", "date"):
            attributes.append(_Attribute(_unquoted(declared[1]), declared[2].lower()))
        else:
            raise WorkbenchError(
                f"{name}, line {number}: {quoted(line)} does not declare a numeric, nominal, "
                "string or date attribute, so correct it."
            )
    if not attributes:
        raise WorkbenchError(f"{name} has no @attribute lines, so add them above @data.")
    limits.check_limit(name, len(attributes), limits.MAX_FEATURES, "attributes")
    return attributes, found


def _entries(first_line: int, block: bytes, width: int, name: str) -> tuple:
    """Each row's line number; then each value's row, attribute and text (null for `?`)."""
    # The quick tokeniser cannot take quotes, comments or row weights.
    plain = not any(mark in block for mark in (b"'", b'"', b"%")) and not _ROW_WEIGHT.search(block)
    cut = _cut_plain(block) if plain else None
    sparse, lines, words = cut or _cut_intricate(block)
    counts = np.bincount(lines, minlength=len(sparse))
    if (wrong := np.where(sparse, counts % 2 == 1, (counts != width) & (counts > 0))).any():
        at = int(wrong.argmax())
        cause = f"there are {counts[at]:,} values for {width:,} attributes"
        if sparse[at]:
            cause = "a sparse row must be of the form {number value, number value}"
        raise WorkbenchError(f"{name}, line {first_line + at}: {cause}, so correct it.")
    is_row = sparse | (counts > 0)

    if not sparse.any():
        places = np.tile(np.arange(width), len(words) // width)
    else:
        places, paired = tokens.places_in_row(lines), sparse[lines]
        is_key = paired & (places & 1 == 0)
        keys = np.flatnonzero(is_key)
        complain = tokens.complainer(name, first_line, lines[keys])
        places[keys + 1] = given = tokens.parse_numbers(words.take(keys), complain, whole=True)
        if given.max(initial=0) >= width:
            cause = f"there is no attribute number {given.max():,}, so correct it"
            raise complain(int(given.argmax()), cause)
        kept = np.flatnonzero(~is_key)
        lines, places, words = lines[kept], places[kept], words.take(kept)
    if b"?" in block and cut:
        words = pc.if_else(pc.equal(words, "?"), None, words)
    return first_line + np.flatnonzero(is_row), (np.cumsum(is_row) - 1)[lines], places, words


def _cut_plain(block: bytes) -> tuple | None:
    """Which lines are sparse, each word's line, and the words; None if a value has spaces."""
    whole = pc.ascii_trim_whitespace(tokens.split_lines(block))
    sparse = mask(pc.starts_with(whole, "{"))
    words, lines = tokens.words_of(tokens.split_lines(block.translate(_SPACED)))
    values = np.bincount(lines, minlength=len(whole))
    commas = np.add.reduceat(
        np.frombuffer(block, np.uint8) == ord(","), _line_starts(block), dtype=np.int32
    )
    fits = (values == (commas + 1) * (1 + sparse)) | ((values == 0) & (commas == 0))
    closed = sparse == mask(pc.ends_with(whole, "}"))
    return (sparse, lines, words) if (fits & closed).all() else None


_SPACED = bytes.maketrans(b"{},", b"   ")


def _line_starts(block: bytes) -> np.ndarray:
    return np.frombuffer(tokens.split_lines(block).buffers()[1], np.int64)[:-1]


def _cut_intricate(block: bytes) -> tuple:
    sparse, counts, words = [], [], []
    for line in block.decode().removesuffix("\n").split("\n"):
        line = _WEIGHT.sub("", _CODE.match(line)[0].strip())  # type: ignore[index]
        sparse.append(line.startswith("{"))
        if not sparse[-1]:
            values = _split_values(line) if line else []
        elif line.endswith("}"):
            values = [word for pair in _SPARSE_VALUE.findall(line[1:-1]) for word in pair if word]
        else:
            values = [line]
        counts.append(len(values))
        words += [None if value in ("?", "") else _unquoted(value) for value in values]
    lines = np.repeat(np.arange(len(counts)), counts)
    return np.array(sparse), lines, pa.array(words, pa.large_string())


def _undeclared(value: str, attribute: _Attribute) -> str:
    return f"{quoted(value)} is not a declared value of {quoted(attribute.name)}, so correct it"


def _numbers(
    values: pa.LargeStringArray,
    places: np.ndarray,
    binary: np.ndarray,
    attributes: list[_Attribute],
    complain: tokens.Complain,
) -> np.ndarray:
    if not binary.any():
        return tokens.parse_numbers(values, complain)
    numbers = np.empty(len(values), np.float32)
    numeric = np.flatnonzero(~binary)
    numbers[numeric] = tokens.parse_numbers(
        values.take(numeric), lambda at, cause: complain(numeric[at], cause)
    )
    words = values.filter(binary).fill_null("?").dictionary_encode()
    meanings = [
        1 if word in ON else 0 if word in OFF else np.nan if word == "?" else -1
        for word in map(str.lower, words.dictionary.to_pylist())
    ]
    numbers[binary] = np.array(meanings, np.float32)[words.indices.to_numpy()]
    if -1 in meanings:
        at = int((binary & (numbers == -1)).argmax())
        raise complain(at, _undeclared(values[at].as_py(), attributes[places[at]]))
    return numbers


def _text_cells(
    attribute: _Attribute,
    values: pa.LargeStringArray,
    rows: np.ndarray,
    lines: np.ndarray,
    name: str,
) -> pa.LargeStringArray:
    """One cell for each line; a sparse row that leaves the attribute out has its first value."""
    values = values.fill_null("")
    if attribute.values:
        stray = filled(values) & ~mask(pc.is_in(values, as_texts(attribute.values)))
        if stray.any():
            at = int(stray.argmax())
            cause = _undeclared(values[at].as_py(), attribute)
            raise tokens.complainer(name, 0, lines[rows])(at, cause)
    source = np.full(len(lines), len(values))
    source[rows] = np.arange(len(values))
    return pa.concat_arrays([values, as_texts(attribute.values[:1] or [""])]).take(source)
