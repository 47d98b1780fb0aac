"""How runs' settings differ, in words."""

from collections.abc import Hashable, Sequence
from typing import Any

from pydantic import BaseModel

from mlc_core.evaluation.glossary import CHOICE_NAMES
from mlc_core.models.member_settings import MemberSettings, member_names
from mlc_core.models.settings import Settings, preset

_NAMING_FIELDS = {"kind", "view", "emphasis"}


def member_title(member: MemberSettings) -> str:
    """Such as "svm (ngrams)": a member's name without its value."""
    words = member_names([member])[0].split()
    return " ".join(word for word in words if "=" not in word)


def owner(member: MemberSettings) -> str:
    """What goes before the titles of a member's settings; the dictionary's are known without."""
    return "" if member.kind == "dictionary" else f"{member_title(member)} "


def field_title(section: BaseModel, name: str) -> str:
    """The title on the form, without its gloss: "k" for "k, PCA dimensions"."""
    title = (type(section).model_fields[name].title or name).split(",")[0]
    return title[0].lower() + title[1:] if title[1:2].islower() else title


def described(settings: Settings) -> dict[str, str]:
    """Every setting's value as the form words it, by title."""
    sections = "method", "split", "features", "members", "decision"
    found = {"method": settings.method} | _fields(settings, "", skip=set(sections))
    found["members"] = ", ".join(dict.fromkeys(map(member_title, settings.members))) or _text(None)
    for member in settings.members:
        for title, value in _fields(member, owner(member), _NAMING_FIELDS).items():
            found[title] = f"{found[title]}, {value}" if title in found else value
    for section in (settings.split, settings.features, settings.decision):
        found |= _fields(section, "", set())
    return found


def between(first: Settings, second: Settings) -> list[tuple[str, str, str]]:
    """(title, first's value, second's) for the settings that both have, with different values."""
    a, b = described(first), described(second)
    return [(title, a[title], b[title]) for title in a if a[title] != b.get(title, a[title])]


def summaries(runs: Sequence[Settings]) -> list[str]:
    """For each run, where it departs from its method's preset; what all runs share is left out.

    Settings that take many values among the runs come first.
    """
    tables = [described(settings) for settings in runs]
    variety = {title: len({t.get(title) for t in tables}) for table in tables for title in table}
    lines = []
    for settings, table in zip(runs, tables, strict=True):
        defaults = tuple(type(m)(**m.model_dump(include=_NAMING_FIELDS)) for m in settings.members)
        usual = described(settings.model_copy(update={"members": defaults}))
        usual |= described(preset(settings.method))
        titles = [t for t in table if table[t] != usual[t] and (variety[t] > 1 or len(runs) == 1)]
        titles.sort(key=lambda title: -variety[title])
        lines.append("; ".join(f"{title} = {table[title]}" for title in titles))
    return lines


def row_sets(runs: Sequence[tuple[str, Settings]]) -> list[int]:
    """From each run's data `content_id` and settings, numbers from 1 that are equal only for runs
    with the same validation rows."""
    numbers: dict[Hashable, int] = {}
    found = []
    for content_id, settings in runs:
        split = settings.split
        if split.folds == 1:
            # A single holdout is kept whole, however few rows train.
            split = split.model_copy(update={"training_share": 1.0})
        found.append(numbers.setdefault((content_id, split, settings.seed), len(numbers) + 1))
    return found


def _fields(section: BaseModel, prefix: str, skip: set[str]) -> dict[str, str]:
    return {
        prefix + field_title(section, name): _text(value)
        for name, value in section
        if name not in skip
    }


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, dict):
        return ", ".join(f"{name}: {weight:g}" for name, weight in value.items()) or "equal"
    if isinstance(value, tuple):
        return ", ".join(map(_text, value))
    if isinstance(value, float):
        return f"{value:g}"
    return "automatic" if value is None else CHOICE_NAMES.get(value, str(value))
