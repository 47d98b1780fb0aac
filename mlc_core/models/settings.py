"""The one settings object that the form, the TOML file, the command line and a model share."""

import tomllib
from typing import Annotated, Any, Literal

import tomli_w
from pydantic import Field, ValidationError, model_validator

from mlc_core.data.splits import SplitSettings
from mlc_core.errors import WorkbenchError
from mlc_core.models.member_settings import (
    BASELINE,
    MEMBER_KINDS,
    DictionarySettings,
    LogisticSettings,
    MemberSettings,
    NeighboursSettings,
    RidgeSettings,
    Section,
    Strength,
    member_names,
    views_of,
)
from mlc_core.storable import storable

Method = Literal["auto", "blend", "dictionary"]
Combiner = Literal["shared", "ridge", "weights"]
Rule = Literal["1", "2", "3", "4", "threshold", "label_thresholds", "balanced", "top_k"]
Goal = Literal["balanced", "micro_f1", "macro_f1", "example_f1", "recall_floor"]


class FeatureSettings(Section):
    power: float = Field(
        1.0,
        gt=0,
        le=4,
        title="Power",
        description="Raise each feature value to this power; below 1 evens them out.",
    )
    svd: int = Field(
        0,
        ge=0,
        le=2000,
        title="SVD dimensions",
        description="Replace the words by this many SVD directions; 0 keeps the words.",
    )
    sorted_values: int = Field(
        0,
        ge=0,
        le=1000,
        title="Sorted values",
        description="Append this many of each document's largest values as further columns.",
    )
    embeddings: str | None = Field(
        None,
        title="Sentence embeddings",
        description="A Hugging Face model's name, or a folder, with an ONNX sentence encoder.",
    )


class DecisionSettings(Section):
    rule: Rule | None = Field(
        None,
        title="Rule",
        description="How a document's scores become labels. Empty: the best on validation rows.",
    )
    p: float | None = Field(
        None,
        ge=0,
        le=1000,
        title="p",
        description="Where the rule cuts: a larger p gives fewer labels (top-k: p is k). "
        "Empty: the best on validation rows.",
    )
    goal: Goal = Field(
        "balanced",
        title="Goal",
        description="What an empty rule or p is tuned for. Balanced averages the three F1 scores.",
    )
    recall_floor: float = Field(
        0.9,
        gt=0,
        le=1,
        title="Recall floor",
        description="For the recall-floor goal: the best precision with at least this recall.",
    )

    @model_validator(mode="after")
    def _p_suits_the_rule(self) -> DecisionSettings:
        if self.p is None:
            return self
        if self.rule is None:
            raise ValueError("p needs a rule")
        if self.rule == "top_k" and (self.p < 1 or self.p % 1):
            raise ValueError("for top-k, p is the number of labels, a whole number from 1")
        if self.rule != "top_k" and self.p > 1:
            raise ValueError("p lies between 0 and 1")
        return self


@storable("settings")
class Settings(Section):
    """Make one with `preset` or `from_toml`, and vary it with `changed`."""

    method: Method = "auto"
    seed: int = Field(
        0, ge=0, lt=2**32, title="Seed", description="The same seed gives the same result."
    )
    split: SplitSettings = SplitSettings(folds=None)
    features: FeatureSettings = FeatureSettings()
    members: tuple[MemberSettings, ...] = Field(
        (),
        max_length=24,
        title="Members",
        description="The models whose scores are combined. None: chosen to suit the data.",
    )
    combiner: Combiner = Field(
        "shared",
        title="Combiner",
        description="How the members' scores are joined: one stacker for all labels, a ridge "
        "regression for each label, or weights that you set.",
    )
    weights: dict[str, Annotated[float, Field(ge=0)]] = Field(
        {},
        title="Weights",
        description="Each member's weight, by name, when you set them. None: all equal.",
    )
    stacker_alpha: Strength = Field(
        1.0,
        title="Stacker α",
        description="How much each label's ridge regression shrinks the members' weights.",
    )
    decision: DecisionSettings = DecisionSettings()

    @model_validator(mode="after")
    def _members_make_sense(self) -> Settings:
        if not self.members and self.method != "auto":
            raise ValueError(f"the {self.method} method needs at least one member")
        if "embeddings" in views_of(self.members) and not self.features.embeddings:
            raise ValueError("a member reads embeddings, so features.embeddings must name a model")
        if sum(member.kind == "dictionary" for member in self.members) > 1:
            raise ValueError("there can be only one dictionary member")
        names = member_names(self.members)
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"the member {twice[0]} is there twice")
        if names and self.combiner == "weights" and (unknown := set(self.weights) - set(names)):
            raise ValueError(f"there is a weight for {min(unknown)}, but no such member")
        counted = [name for name, weight in self.weights.items() if weight]
        if self.weights and not counted:
            raise ValueError("at least one weight must be above 0")
        if self.combiner == "weights" and counted == [BASELINE]:
            raise ValueError(f"the {BASELINE} is only for comparison, so give a member a weight")
        return self

    @property
    def dictionary(self) -> DictionarySettings | None:
        return next((m for m in self.members if isinstance(m, DictionarySettings)), None)

    def changed(self, changes: dict[str, Any]) -> Settings:
        """A checked copy, such as `changed({"split": {"test": 0.1}, "dictionary": {"k": 50}})`.

        A member kind as a key changes the members of that kind, or adds one.
        """
        values = self.model_dump()
        # Members are replaced, and checked, before a kind's changes are made to them.
        if "members" in changes and (
            kinds := {k: v for k, v in changes.items() if k in MEMBER_KINDS}
        ):
            return self.changed({k: v for k, v in changes.items() if k not in kinds}).changed(kinds)
        for key, change in changes.items():
            if key in MEMBER_KINDS and isinstance(change, dict):
                members = [dict(member) for member in values["members"]]
                if all(member.get("kind") != key for member in members):
                    members.append({"kind": key})
                values["members"] = [m | change if m.get("kind") == key else m for m in members]
            elif (
                key != "weights" and isinstance(values.get(key), dict) and isinstance(change, dict)
            ):
                values[key] = values[key] | change
            else:
                values[key] = change
        try:
            return Settings.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(str(step) for step in first["loc"] if not isinstance(step, int))
            cause = first["msg"].removeprefix("Value error, ")
            if first["type"] == "extra_forbidden":
                cause = "there is no such setting"
            subject = f"The setting {place} is" if place else "The settings are"
            raise WorkbenchError(f"{subject} not valid: {cause[0].lower()}{cause[1:]}.") from None

    def to_toml(self) -> str:
        return tomli_w.dumps(_replace_everywhere(self.model_dump(mode="json"), None, _UNSET))

    @staticmethod
    def from_toml(text: str, method: str | None = None) -> Settings:
        """The file's values over a preset: `method`'s if given, else the file's own method's."""
        try:
            changes = _replace_everywhere(tomllib.loads(text), _UNSET, None)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise WorkbenchError(f"The settings file is not valid TOML: {error}.") from None
        own = changes.pop("method", None)
        if method and own and method != own:
            raise WorkbenchError(f"The settings file is for the method {own}, not {method}.")
        return preset(method or str(own or "auto")).changed(changes)


# TOML has no null; this word stands for a value left to the program.
_UNSET = "automatic"


def _replace_everywhere(tree: Any, old: str | None, new: str | None) -> Any:
    if isinstance(tree, dict):
        return {key: _replace_everywhere(value, old, new) for key, value in tree.items()}
    if isinstance(tree, list):
        return [_replace_everywhere(value, old, new) for value in tree]
    return new if tree == old else tree


PRESETS: dict[str, Settings] = {
    "auto": Settings(),
    "blend": Settings(
        method="blend",
        split=SplitSettings(validation=0.23),
        members=(LogisticSettings(), RidgeSettings(), NeighboursSettings()),
        combiner="ridge",
        decision=DecisionSettings(rule="2", p=0.55),
    ),
    "dictionary": Settings(
        method="dictionary",
        split=SplitSettings(),
        members=(DictionarySettings(baseline=True),),
        combiner="weights",
        decision=DecisionSettings(rule="threshold", p=0.5),
    ),
}


def preset(method: str = "auto") -> Settings:
    if method not in PRESETS:
        raise WorkbenchError(f"There is no method {method!r}; choose auto, blend or dictionary.")
    return PRESETS[method]
