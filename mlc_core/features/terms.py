"""Texts to counts of words, word pairs or pieces of words. Nothing here is learned."""

import unicodedata
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from mlc_core.compiling import kernel
from mlc_core.data.dataset import as_texts
from mlc_core.storable import text_buffers, texts_from_buffers

# words: runs of two or more letters or digits. tokens: every run, and every other visible sign.
# pairs: two tokens in a row. pieces: 2 to 5 characters of a token and the spaces around it.
TermKind = Literal["words", "tokens", "pairs", "pieces"]
_WORDS, _TOKENS, _PAIRS, _PIECES = range(4)
_KINDS = {"words": _WORDS, "tokens": _TOKENS, "pairs": _PAIRS, "pieces": _PIECES}
SHORTEST_PIECE, LONGEST_PIECE = 2, 5

_GAP, _LETTER, _SIGN, _IDEOGRAPH = range(4)
_SPACE = 32
_UNSPACED_SCRIPTS = ("CJK UNIFIED", "CJK COMPATIBILITY", "HIRAGANA", "KATAKANA")


@dataclass(frozen=True)
class TermCounts:
    """counts: (documents, terms), each row's terms in order of first appearance."""

    counts: sp.csr_array
    terms: pa.LargeStringArray


def count_terms(texts: pa.LargeStringArray, kind: TermKind) -> TermCounts:
    offsets, data, classes = _prepare(texts)
    buffers = _buffers(int(np.diff(offsets).max(initial=0)))
    indptr = np.zeros(len(offsets), np.int64)
    indices, counts = np.empty(len(data) // 4, np.int32), np.empty(len(data) // 4, np.float32)
    table, ends = np.zeros((1024, 3), np.int64), np.zeros(1024, np.int64)
    spellings = np.empty(1024, np.uint8)
    row = terms = 0
    # Arrays grow out here, since allocating inside a kernel doubles the time to compile it.
    while row < len(texts):
        outputs = indptr, indices, counts, table, ends, spellings
        row, terms, found, letters = _count(
            offsets, data, classes, _KINDS[kind], row, terms, *buffers, *outputs
        )
        indices, counts = (_grown(array, indptr[row] + found) for array in (indices, counts))
        ends, spellings = _grown(ends, terms + found + 1), _grown(spellings, ends[terms] + letters)
        while 2 * (terms + found) > len(table):
            old, table = table, np.zeros((4 * len(table), 3), np.int64)
            _rehash(old, table)
    entries = indptr[-1]
    indptr = indptr.astype(np.int32) if entries < 2**31 else indptr
    return TermCounts(
        sp.csr_array((counts[:entries], indices[:entries], indptr), (len(texts), terms)),
        texts_from_buffers(ends[: terms + 1], spellings[: ends[terms]]),
    )


def locate_terms(text: str, kind: TermKind) -> list[tuple[str, int, int]]:
    """Each occurrence of a term, with its start and end in the NFC form of the text."""
    _, data, classes = _prepare(as_texts([text]))
    spaced, origin, spans = _buffers(len(data))
    length = _space_tokens(data, classes, _KINDS[kind], spaced, origin)
    found = spans[: _find_spans(spaced, length, _KINDS[kind], spans)]
    characters_before = np.r_[0, np.cumsum(data & 0xC0 != 0x80)]
    located = []
    for start, end in found.tolist():
        first, last = start + (spaced[start] == _SPACE), end - 1 - (spaced[end - 1] == _SPACE)
        place = characters_before[origin[first]], characters_before[origin[last] + 1]
        located.append((spaced[start:end].tobytes().decode(), int(place[0]), int(place[1])))
    return located


def _prepare(texts: pa.LargeStringArray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lower-case UTF-8, and the class of each character that occurs in it."""
    if not pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        texts = as_texts(unicodedata.normalize("NFC", text) for text in texts.to_pylist())
    offsets, data = text_buffers(pc.utf8_lower(texts))
    # One array type, so that the kernels are compiled once.
    data = data.view()
    data.flags.writeable = False
    classes = np.zeros(0x110000, np.uint8)
    _mark_characters(data, classes)
    for code in np.flatnonzero(classes.view(bool)):
        classes[code] = _class_of(chr(code))
    return offsets, data, classes


def _class_of(character: str) -> int:
    category = unicodedata.category(character)
    if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
        return _IDEOGRAPH
    if category[0] in "LNM" or character == "_":
        return _LETTER
    return _SIGN if category[0] in "PS" else _GAP


@kernel
def _decode(data: np.ndarray, at: int) -> tuple[np.int64, int]:
    """The code point that starts at a byte, and its length in bytes."""
    lead = np.int64(data[at])
    if lead < 0x80:
        return lead, 1
    size = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    code = lead & (0xFF >> (size + 1))
    for index in range(at + 1, at + size):
        code = code << 6 | (data[index] & 0x3F)
    return code, size


@kernel
def _mark_characters(data: np.ndarray, seen: np.ndarray) -> None:
    at = 0
    while at < len(data):
        code, size = _decode(data, at)
        seen[code] = 1
        at += size


def _buffers(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Room for a text of this many bytes, even if every byte is a token."""
    room = 2 * size + 2
    return np.empty(room, np.uint8), np.empty(room, np.int32), np.empty((4 * room, 2), np.int32)


@kernel
def _space_tokens(
    text: np.ndarray, classes: np.ndarray, kind: int, spaced: np.ndarray, origin: np.ndarray
) -> int:
    """Write " token token ", with each byte's place in `text`; returns the length."""
    spaced[0], length, at = _SPACE, 1, 0
    while at < len(text):
        code, size = _decode(text, at)
        group = classes[code]
        alone = group == _IDEOGRAPH or (group == _SIGN and kind != _WORDS)
        if group != _LETTER and spaced[length - 1] != _SPACE:
            spaced[length] = _SPACE
            length += 1
        if group == _LETTER or alone:
            for index in range(at, at + size):
                spaced[length], origin[length] = text[index], index
                length += 1
        if alone:
            spaced[length] = _SPACE
            length += 1
        at += size
    spaced[length] = _SPACE
    return length + (spaced[length - 1] != _SPACE)


@kernel
def _find_spans(spaced: np.ndarray, length: int, kind: int, spans: np.ndarray) -> int:
    """Write the start and end of each term; returns how many there are."""
    count, start, previous = 0, 1, 0
    for end in range(1, length):
        if spaced[end] != _SPACE:
            continue
        if kind == _PIECES:
            for first in range(start - 1, end):
                if spaced[first] & 0xC0 == 0x80:
                    continue
                characters = 0
                for last in range(first + 1, end + 2):
                    if last > end or spaced[last] & 0xC0 != 0x80:
                        characters += 1
                        if characters >= SHORTEST_PIECE:
                            spans[count, 0], spans[count, 1] = first, last
                            count += 1
                        if characters == LONGEST_PIECE:
                            break
        elif kind == _PAIRS:
            spans[count, 0], spans[count, 1] = previous, end
            count += previous > 0
        else:
            spans[count, 0], spans[count, 1] = start, end
            # One letter is no word, but one character of three bytes or more may be.
            count += kind == _TOKENS or end - start > (1 if spaced[start] < 0x80 else 2)
        previous, start = start, end + 1
    return count


def _grown(array: np.ndarray, size: int) -> np.ndarray:
    if size <= len(array):
        return array
    larger = np.empty(max(size, 2 * len(array)), array.dtype)
    larger[: len(array)] = array
    return larger


@kernel
def _slot(table: np.ndarray, key: int) -> int:
    """Open addressing; a row of the table is (key, term, the term's latest entry)."""
    mask = len(table) - 1
    slot = (key ^ key >> 32) & mask
    while table[slot, 0] != key and table[slot, 0] != 0:
        slot = (slot + 1) & mask
    return slot


@kernel
def _rehash(old: np.ndarray, table: np.ndarray) -> None:
    for index in range(len(old)):
        if old[index, 0]:
            slot = _slot(table, old[index, 0])
            for field in range(3):
                table[slot, field] = old[index, field]


@kernel
def _count(
    offsets: np.ndarray,
    data: np.ndarray,
    classes: np.ndarray,
    kind: int,
    first_row: int,
    terms: int,
    spaced: np.ndarray,
    origin: np.ndarray,
    spans: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    counts: np.ndarray,
    table: np.ndarray,
    ends: np.ndarray,
    spellings: np.ndarray,
) -> tuple[int, int, int, int]:
    """Fill the CSR parts and the spellings. A term is known by a 64-bit hash of its bytes.

    Stops at the end, or at a row that may not fit. Returns that row, the terms so far, and the
    room that the row needs in terms and in bytes.
    """
    entries = indptr[first_row]
    for row in range(first_row, len(offsets) - 1):
        length = _space_tokens(data[offsets[row] : offsets[row + 1]], classes, kind, spaced, origin)
        found, letters = _find_spans(spaced, length, kind, spans), 16 * length
        if (
            entries + found > len(indices)
            or terms + found >= len(ends)
            or ends[terms] + letters > len(spellings)
            or 2 * (terms + found) > len(table)
        ):
            return row, terms, found, letters
        for span in range(found):
            start, end = spans[span, 0], spans[span, 1]
            key = 0x243F6A8885A308D3
            for index in range(start, end):
                key = (key ^ spaced[np.uint32(index)]) * 0x2545F4914F6CDD1D
                key ^= key >> 29
            key |= 1 << 62
            slot = _slot(table, key)
            if table[slot, 0] == 0:
                table[slot, 0], table[slot, 1], table[slot, 2] = key, terms, -1
                for index in range(start, end):
                    spellings[ends[terms] + index - start] = spaced[index]
                ends[terms + 1] = ends[terms] + end - start
                terms += 1
            if table[slot, 2] >= indptr[row]:
                counts[table[slot, 2]] += 1
            else:
                indices[entries], counts[entries], table[slot, 2] = table[slot, 1], 1, entries
                entries += 1
        indptr[row + 1] = entries
    return len(offsets) - 1, terms, 0, 0
