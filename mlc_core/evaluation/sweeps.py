"""One run for each value of one or two settings.

A sweep is nothing but its runs: their shared tag names the settings, and each holds its values.
"""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

import numpy as np

from mlc_core.errors import WorkbenchError
from mlc_core.evaluation.differences import field_title, owner
from mlc_core.models.editing import typed_numbers
from mlc_core.models.member_settings import member_names
from mlc_core.models.settings import Settings

MAX_RUNS = 36
_TRAINING_SHARE = "split.training_share"
# In the order of the stages that they change; see `plan`.
_DICTIONARY_FIELDS = "words", "epsilon", "k", "d", "q", "layers", "penalty"
_SUGGESTED = {
    "training_share": (0.1, 0.25, 0.5, 1),
    "power": (0.6, 0.8, 1),
    "epsilon": (0.0001, 0.001, 0.01, 0.1),
    "q": (1, 2, 4),
    "layers": (1, 2),
    "penalty": (0.002, 0.008, 0.03, 0.125, 0.5),
    "C": (0.3, 1, 3, 10),
    "alpha": (0.1, 0.3, 1, 3),
    "gamma": (0.3, 1, 3),
    "stacker_alpha": (0.1, 1, 10, 100),
}


@dataclass(frozen=True)
class Axis:
    """A setting that can be swept. `key` is its path, such as "members.0.k"."""

    key: str
    title: str
    help: str
    suggested: tuple[float, ...]

    def value(self, settings: Settings) -> float:
        section, name = _holder(settings.model_dump(), self.key)
        return section[name][0] if isinstance(section[name], tuple) else section[name]


def axes(settings: Settings) -> dict[str, Axis]:
    """By key, earlier stages first, for settings whose members are filled in."""
    places: list[tuple[str, Any, str, str]] = [("split.", settings.split, "training_share", "")]
    if any(getattr(member, "view", None) == "words" for member in settings.members):
        places.append(("features.", settings.features, "power", "feature "))
    for index, member in enumerate(settings.members):
        numeric = [name for name, value in member if type(value) in (int, float, tuple)]
        names = _DICTIONARY_FIELDS if member.kind == "dictionary" else numeric
        places += [(f"members.{index}.", member, name, owner(member)) for name in names]
    if settings.combiner == "ridge":
        places.append(("", settings, "stacker_alpha", ""))
    return {
        path + name: Axis(
            path + name,
            prefix + field_title(section, name),
            type(section).model_fields[name].description,
            _suggested(name, getattr(section, name)),
        )
        for path, section, name, prefix in places
    }


def _suggested(name: str, value: Any) -> tuple[float, ...]:
    if name in _SUGGESTED:
        return _SUGGESTED[name]
    if isinstance(value, tuple):
        return 1, 5, 20, 50
    return tuple(sorted({max(1, value // share) for share in (8, 4, 2, 1)}))


def parse_values(text: str) -> tuple[float, ...]:
    """The different numbers in a list such as "0.1, 1/4 2", rising."""
    values = set()
    for value in typed_numbers(text):
        if isinstance(value, str):
            hint = "; write 1500 or 1.5, and put a space between values" * ("," in value)
            raise WorkbenchError(f"The value {value[:30]} is not a number{hint}.")
        values.add(value)
    if len(values) < 2:
        raise WorkbenchError("A sweep needs at least two values for each setting, as in 1, 2, 4.")
    return tuple(sorted(values))


def plan(base: Settings, values: Mapping[str, Sequence[float]]) -> list[tuple[str, Settings]]:
    """A name and checked settings for each combination of the values, given by axis key.

    The earlier stage's setting changes least often, so that each run can reuse the one before.
    """
    if (count := prod(map(len, values.values()))) > MAX_RUNS:
        raise WorkbenchError(f"That is {count:,} runs, and a sweep can have {MAX_RUNS}.")
    chosen = [axis for key, axis in axes(base).items() if key in values]
    if base.dictionary:
        base = base.changed({"dictionary": {"baseline": False}})
    if _TRAINING_SHARE in values:
        # Rotating folds shrink with the training rows, and would score each run on other rows.
        base = base.changed({"split": {"folds": 1}})
    planned = []
    for combination in product(*(values[axis.key] for axis in chosen)):
        settings, words = base, []
        for axis, value in zip(chosen, combination, strict=True):
            settings = _with_value(settings, axis.key, value)
            words.append(f"{axis.title} = {value:g}")
        planned.append((", ".join(words), settings))
    return planned


def _with_value(settings: Settings, key: str, value: float) -> Settings:
    tree = settings.model_dump()
    section, name = _holder(tree, key)
    section[name] = (value,) if isinstance(section[name], tuple) else value
    changed = settings.changed(tree | {"weights": {}})
    weights: dict[str, float] = {}
    # A member's name holds its value, so weights set by hand pass to the new name.
    for old, new in zip(settings.members, changed.members, strict=True):
        before, after = member_names([old]), member_names([new])
        held = [settings.weights.get(member, 0) for member in before]
        weights |= dict(zip(after, held, strict=True)) if before == after else {after[0]: sum(held)}
    return changed.changed({"weights": weights}) if any(weights.values()) else changed


def _holder(tree: Any, key: str) -> tuple[Any, str]:
    *path, name = key.split(".")
    for step in path:
        tree = tree[int(step) if step.isdigit() else step]
    return tree, name


def new_tag(keys: Sequence[str]) -> str:
    return " ".join([secrets.token_hex(4), *keys])


def tagged_axes(tag: str, settings: Settings) -> list[Axis]:
    """The axes that `new_tag` was given, from any run of that sweep."""
    known = axes(settings)
    return [known[key] for key in tag.split()[1:] if key in known]


def arranged(swept: Sequence[Axis], runs: Sequence[Settings]) -> tuple[list[list[float]], Any]:
    """Each axis's values, rising, and an array of each combination's place in `runs`, or −1."""
    values = [[axis.value(settings) for settings in runs] for axis in swept]
    ticks, cells = zip(*(np.unique(each, return_inverse=True) for each in values), strict=True)
    places = np.full([len(each) for each in ticks], -1)
    places[cells] = np.arange(len(runs))
    return [each.tolist() for each in ticks], places


def standings(
    places: np.ndarray, figures: Sequence[Mapping[str, float]], average: str
) -> tuple[np.ndarray, list[int]]:
    """The F1 at each of `arranged`'s places, and the finished runs' positions, the best first.

    A run that has not finished has no figures, and its F1 is NaN.
    """
    f1 = np.array([each.get(f"{average}_f1", np.nan) for each in figures])
    order = np.argsort(-f1, kind="stable")
    return np.where(places < 0, np.nan, f1[places]), order[~np.isnan(f1[order])].tolist()
