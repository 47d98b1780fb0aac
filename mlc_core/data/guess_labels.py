"""Which columns hold the labels."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

from mlc_core.data import vocabulary
from mlc_core.data.profile import Column
from mlc_core.data.reading import Question
from mlc_core.data.wording import listed

_FEATURE_NAME = re.compile(
    r"(f|x|v|w|att|attr|attribute|feat|feature|var|word|term)[ _.]?\d+", re.I
)


@dataclass(frozen=True)
class _Candidate:
    columns: Sequence[Column]
    layout: str
    score: float


def is_split_column(column: Column) -> bool:
    return column.kind == "words" and {cell.lower() for cell in column.sample} <= vocabulary.PARTS


def guess_label_columns(
    columns: Sequence[Column], file: str, taken: Collection[str] = ()
) -> tuple[tuple[str, ...], str]:
    """The label columns and their layout. Asks where two readings are equally good."""
    columns = [column for column in columns if column.kind != "empty"]
    if len(columns) > 1 and all(column.kind == "tick" and column.is_nameless for column in columns):
        raise Question(
            f"{file} holds only ticks, so give it with --labels beside a file of documents, or "
            "say how many of its columns are labels with {option}.",
            "label_count",
        )
    free = [column for column in columns if column.name not in taken]
    candidates = [*_tick_candidates(free, columns), *_name_candidates(free, bool(taken))]
    candidates = [
        found for found in candidates if found.score > 0 and len(found.columns) < len(columns)
    ]
    candidates.sort(key=lambda found: -found.score)
    if not candidates:
        raise Question(
            f"No column of {file} looks like labels, so name them with {{option}} or give their "
            "file with --labels."
        )
    best, *others = candidates
    rivals = [
        found
        for found in others
        if best.score - found.score < 0.5 and found.columns[0] not in best.columns
    ]
    if rivals:
        firsts = sorted((found.columns[0] for found in (best, *rivals)), key=lambda c: c.place)
        raise Question(
            f"The labels of {file} could be in the columns {listed(c.name for c in firsts)}, "
            "so choose with {option}."
        )
    return tuple(column.name for column in best.columns), best.layout


def _tick_candidates(columns: Sequence[Column], every: Sequence[Column]) -> list[_Candidate]:
    def is_tick(column: Column) -> bool:
        excluded = _FEATURE_NAME.fullmatch(column.name) or column.is_id
        return column.kind == "tick" and not excluded

    ticks = [column for column in columns if is_tick(column)]
    has_prose = any(column.is_prose for column in every)
    if (named := _named_ticks(ticks)) and not (has_prose and _is_chance_family(named, ticks)):
        return [_Candidate(named, "ticks", 9 if len(named) > 1 else 6)]
    runs = [list(run) for tick, run in groupby(columns, is_tick) if tick]
    measured = any(column.kind == "number" and not column.is_id for column in every)
    if measured:
        runs = [_without_odd_style(run, run[0] is columns[0]) for run in runs]
    elif runs and has_prose:
        style = max(runs, key=len)[-1].tick_style
        longest = max(runs, key=len)
        runs = [[column for column in ticks if column in longest or column.tick_style == style]]
    longest_length = max(map(len, runs), default=0)
    candidates = []
    for run in runs:
        score = {1: 0.4, 2: 4.4}.get(len(run), 6.4) - 0.6 * (len(run) < longest_length)
        candidates.append(_Candidate(run, "ticks", score + 0.6 * (run[-1] is columns[-1])))
    return candidates


def _named_ticks(ticks: Sequence[Column]) -> list[Column]:
    """Such as Class1 to Class14 or TAG_web, but not one label called `class action`."""
    firsts = Counter(vocabulary.name_words(c.name)[:1] for c in ticks if c.label_rank)
    if not firsts:
        return []
    first, count = firsts.most_common(1)[0]
    shared = bool(first) and (vocabulary.label_rank(first[0]) > 1 or first == ("y",))
    if not (shared and (count > 1 or len(ticks) == 1)):
        return []
    return [column for column in ticks if vocabulary.name_words(column.name)[:1] == first]


def _is_chance_family(named: Sequence[Column], ticks: Sequence[Column]) -> bool:
    """True of `class action` and `class size` among as many other labels of their style."""
    words = [vocabulary.name_words(column.name) for column in named]
    if words[0][0] in ("label", "labels", "y") or all(len(name) == 1 for name in words):
        return False
    return 2 * len(named) <= sum(column.tick_style == named[0].tick_style for column in ticks)


def _without_odd_style(run: list[Column], labels_first: bool) -> list[Column]:
    """A yes/no feature may stand right beside 0/1 labels."""
    styles = [list(same) for _, same in groupby(run, lambda column: column.tick_style)]
    outer = styles[0 if labels_first else -1]
    return outer if len(styles) == 2 and len(outer) > 1 else run


def _name_candidates(columns: Sequence[Column], documents_chosen: bool) -> list[_Candidate]:
    prose = [column for column in columns if column.is_prose]
    wordiest = max(
        prose or [c for c in columns if c.kind == "words"], key=lambda c: c.words, default=None
    )
    has_features = any(column.kind in ("number", "tick") and not column.is_id for column in columns)
    candidates = []
    for column in columns:
        if column.is_id or column.kind in ("date", "tick") or is_split_column(column):
            continue
        if vocabulary.is_derived_name(column.name):
            continue
        # Even where documents are a word or two, one column must be them.
        needed = not (documents_chosen or has_features or column.is_multi_valued)
        if column is wordiest and column.label_rank < 2 and (column.is_prose or needed):
            continue
        if column.kind == "number" and column.label_rank < 2:
            beside_text = bool(prose) or documents_chosen
            if not (column.holds_label_numbers and (beside_text or _is_uneven(column))):
                continue
        family = _family(column, columns)
        if family[0] is column:
            score = _score(column, family) + 0.3 * (family[-1] is columns[-1])
            candidates.append(_Candidate(family, "names", score))
    return candidates


def _is_uneven(column: Column) -> bool:
    """True of 3 and 1,4,7, which no decimal comma explains."""
    return any(len(names) > 2 for names in column.label_sets)


def _score(column: Column, family: Sequence[Column]) -> float:
    score = (0.0, 1.5, 4, 7)[column.label_rank]
    if column.kind == "list":
        nested = any(cell.startswith(("[{", "[[", '{"')) for cell in column.sample)
        score += -9 if not column.terms else 0 if nested else 3 if column.has_short_terms else 1
    elif column.is_multi_valued or len(family) > 1:
        score += 3
    if column.recurrence >= 0.2:
        score += 1
    elif len(column.sample) >= 20:
        score -= 1
    if column.is_prose:
        score -= 0.8 if column.recurrence > 0.5 else 2
    if column.kind == "number" and not column.is_multi_valued:
        score -= 0.7
    if len(set(column.terms)) == 1 and len(column.sample) > 2:
        score -= 1
    # Of `label` and `label_id`, the names are of more use.
    return score + 0.8 - 0.6 * vocabulary.is_id_name(column.name)


def _family(column: Column, columns: Sequence[Column]) -> list[Column]:
    """The column with its fellows: tag 1 and tag 2, or neighbours that use the same terms."""
    stem = vocabulary.name_stem(column.name)

    def fits(other: Column) -> bool:
        return other.kind in ("words", "number", "tick") and not other.is_prose and not other.is_id

    if not fits(column):
        return [column]
    if stem and not column.is_nameless:
        family = [c for c in columns if vocabulary.name_stem(c.name) == stem and fits(c)]
        if len(family) > 1 and (column.label_rank or _share_terms(family)):
            return family
    family = [column]
    for other in columns[columns.index(column) + 1 :]:
        spills_over = other.is_nameless and len(other.sample) < len(family[-1].sample)
        if not (
            fits(other)
            and other.kind == column.kind
            and (spills_over or _share_terms([*family, other]))
        ):
            break
        family.append(other)
    return family


def _share_terms(family: Sequence[Column]) -> bool:
    """The last column draws on the others' terms, but seldom repeats its own row's."""
    *earlier, last = family
    seen = {term for column in earlier for term in column.terms}
    if last.kind == "number" or sum(term in seen for term in last.terms) < len(last.terms) / 2:
        return False
    rows = list(zip(earlier[-1].cells[:300].to_pylist(), last.cells[:300].to_pylist(), strict=True))
    return sum(first == second != "" for first, second in rows) <= 0.02 * len(rows)
