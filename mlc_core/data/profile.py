"""What a column holds, judged from its name and a sample of its cells."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from statistics import fmean

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlc_core.data import vocabulary
from mlc_core.data.cells import DATE, MISSING, NUMBER, OFF, ON, are_ticks
from mlc_core.data.labels import guess_separator, is_list, list_items, one_a_line
from mlc_core.data.table import Table, filled, is_unnamed, name_key

_SAMPLE = 600
# Scripts without spaces: two characters count as one word.
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")


def word_count(text: str) -> float:
    text = text[:300]
    return len(text.split()) + (0 if text.isascii() else len(_UNSPACED.findall(text)) / 2)


@lru_cache(maxsize=8)
def _spread(count: int, size: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).choice(count, size, replace=False))


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    place: int
    cells: pa.LargeStringArray
    size: int = _SAMPLE

    @cached_property
    def sample(self) -> list[str]:
        """Filled cells from the whole length of the column."""
        rows = np.flatnonzero(filled(self.cells))
        if len(rows) > self.size:
            rows = rows[_spread(len(rows), self.size)]
        return self.cells.take(rows).to_pylist()

    @cached_property
    def values(self) -> list[str]:
        return [cell for cell in self.sample if len(cell) > 5 or cell.lower() not in MISSING]

    def _share(self, pattern: str | re.Pattern[str]) -> float:
        matches = re.compile(pattern).fullmatch
        return sum(1 for cell in self.values if matches(cell)) / max(len(self.values), 1)

    @cached_property
    def kind(self) -> str:
        """empty, tick, number, date, list or words."""
        if not self.sample:
            return "empty"
        seen = set(self.sample)
        if are_ticks(seen - {"?"}) or (
            len(seen) < 12 < len(self.values) / 2 and self._share_of_ticks() > 0.95
        ):
            # A rare 2 makes it a count.
            others = [v for v in pc.unique(self.cells)[:50].to_pylist() if not are_ticks([v])]
            if not any(map(NUMBER.fullmatch, others)):
                return "tick"
        if not self.values:
            return "words"
        if self._share(NUMBER) >= 0.8:
            return "number"
        if self._share(DATE) >= 0.8:
            return "date"
        return "list" if fmean(map(is_list, self.values)) >= 0.8 else "words"

    def _share_of_ticks(self) -> float:
        return sum(cell.lower() in ON or cell.lower() in OFF for cell in self.values) / len(
            self.values
        )

    @cached_property
    def tick_style(self) -> str:
        marks = {cell.lower()[0] for cell in self.sample}
        return "digits" if marks <= set("01+-?") else "truth" if marks <= set("tf?") else "other"

    @cached_property
    def is_clean_number(self) -> bool:
        """No stray words, and no leading zeros, which mark a code such as a postcode."""
        return self._share(NUMBER) == 1 and not self.has_leading_zeros

    @cached_property
    def has_leading_zeros(self) -> bool:
        return any(cell[0] == "0" and cell[1:].isdigit() for cell in self.values)

    @cached_property
    def is_whole(self) -> bool:
        return bool(self.values) and all(
            re.fullmatch(r"\d{1,18}(\.0)?", cell) for cell in self.values
        )

    @cached_property
    def holds_label_numbers(self) -> bool:
        return self._share(r"\d+(\.0)?(\s*[,;| ]\s*\d+)*") == 1

    @cached_property
    def distinct_share(self) -> float:
        return len(set(self.sample)) / max(len(self.sample), 1)

    @cached_property
    def distinct_count(self) -> int:
        return pc.count_distinct(self.cells).as_py()

    @cached_property
    def words(self) -> float:
        return sum(map(word_count, self.sample)) / max(len(self.sample), 1)

    @cached_property
    def label_sets(self) -> list[list[str]]:
        """The sample as it would read if the column held labels."""
        cells = [cell[:2000] for cell in self.sample]
        separator = guess_separator(cells)

        def split(cell: str) -> list[str]:
            if separator == "space":
                return cell.split()
            return (cell if separator == "none" else one_a_line(cell, separator)).split("\n")

        def keys(cell: str) -> list[str]:
            names = list_items(cell) if is_list(cell) else split(cell)
            return [name_key(name) for name in names if name.strip()]

        by_cell = {cell: keys(cell) for cell in set(cells)}
        return [by_cell[cell] for cell in cells]

    @cached_property
    def terms(self) -> list[str]:
        return [name for names in self.label_sets for name in names]

    @cached_property
    def recurrence(self) -> float:
        """The share of its would-be labels that were seen before."""
        return 1 - len(set(self.terms)) / len(self.terms) if self.terms else 0

    @cached_property
    def has_short_terms(self) -> bool:
        return bool(self.terms) and sum(map(word_count, self.terms)) / len(self.terms) <= 3.2

    @cached_property
    def is_multi_valued(self) -> bool:
        """Cells combine short terms that recur, in more than one combination."""
        if self.kind == "words" and self.words > 40:
            return False
        several = {frozenset(names) for names in self.label_sets if len(names) > 1}
        if not several or not self.has_short_terms:
            return False
        in_sets = [name for names in set(map(frozenset, self.label_sets)) for name in names]
        return 1 - len(set(in_sets)) / len(in_sets) >= 0.15

    @cached_property
    def is_prose(self) -> bool:
        if self.kind != "words" or self.is_id:
            return False
        if vocabulary.is_text_name(self.name) and self.label_rank < 2:
            return self.words >= 3 or self.distinct_share > 0.5 or not self.label_rank
        if self.label_rank > 1 or self.words < 3.5 or self.distinct_share <= 0.25:
            return False
        return not self.is_multi_valued

    @cached_property
    def label_rank(self) -> int:
        return 0 if vocabulary.is_derived_name(self.name) else vocabulary.label_rank(self.name)

    @cached_property
    def is_id(self) -> bool:
        if vocabulary.is_id_name(self.name):
            if self.kind == "tick" and len(vocabulary.name_words(self.name)) > 1:
                # Such as id_theft. Only in one or two rows are 0 and 1 enough to number them.
                return len(self.cells) <= 2
            return self.label_rank < 2 and (self.kind != "words" or self.words < 3)
        if self.kind not in ("number", "words") or self.label_rank > 1:
            return False
        serial = vocabulary.is_serial_name(self.name)
        if self.kind == "number":
            return self.is_whole and self._is_running_number(serial)
        if self.words > 1.2 or self.distinct_share < 0.9 or vocabulary.is_text_name(self.name):
            return False
        coded = self._share(r"[^,;|]*[\d@/][^,;|]*") > 0.5
        return serial or coded or (len(self.sample) >= 20 and not self.is_multi_valued)

    def _is_running_number(self, serial_name: bool) -> bool:
        if serial_name and self.distinct_share > 0.9:
            return True
        if len(self.cells) < 3 or self.distinct_share < (0.9 if self.place else 0.1):
            return False
        try:
            numbers = pc.cast(self.cells, "float64").to_numpy()
        except pa.ArrowInvalid:
            return False
        count, steps = len(numbers), np.diff(numbers)
        unique = len(np.unique(numbers)) == count
        if (steps == 1).all() or (unique and count >= 12 and np.ptp(numbers) == count - 1):
            return self.place == 0 or count >= 5
        same_length = len(set(map(len, self.values))) == 1 and numbers.min() >= 1000
        rising = count >= 8 and (steps > 0).all()
        return self.place == 0 and unique and (rising or (count >= 30 and same_length))

    @property
    def is_nameless(self) -> bool:
        return is_unnamed(self.name)


def profile(table: Table) -> list[Column]:
    """The table's columns of text. Wider tables get smaller samples."""
    size = int(np.clip(6_000 // max(len(table.columns), 1), 30, _SAMPLE))
    columns = table.columns
    return [Column(n, at, columns[n], size) for at, n in enumerate(table.names) if n in columns]
