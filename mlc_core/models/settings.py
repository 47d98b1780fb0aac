"""The one settings object that the form, the TOML file, the command line and a model share."""

import tomllib
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from mlc_core.data.splits import SplitSettings
from mlc_core.errors import WorkbenchError
from mlc_core.storable import storable

Method = Literal["auto", "blend", "dictionary"]
View = Literal["words", "phrases", "ngrams", "embeddings"]
Combiner = Literal["shared", "ridge", "weights"]
Rule = Literal["1", "2", "3", "4", "threshold", "label_thresholds", "balanced", "top_k"]
Goal = Literal["balanced", "micro_f1", "macro_f1", "example_f1", "recall_floor"]
ClassifierInput = Literal["pca+encodings", "pca", "encodings", "normalised+encodings", "normalised"]
Strength = Annotated[float, Field(ge=1e-6, le=1e6)]
Count = Annotated[int, Field(ge=1, le=1000)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class _OnView(_Section):
    view: View = Field(
        "words",
        title="Features",
        description="What the member reads: words; phrases (words and word pairs); n-grams "
        "(those and pieces of words); or sentence embeddings. The first three include numeric "
        "columns.",
    )


class LogisticSettings(_OnView):
    """Logistic regression with an L1 penalty: a few telling words for each label."""

    kind: Literal["logistic"] = "logistic"
    C: tuple[Strength, ...] = Field(
        (2, 6, 10),
        min_length=1,
        max_length=12,
        title="C",
        description="A larger C lets more words in. Each value is one member.",
    )


class RidgeSettings(_OnView):
    """Ridge regression: a small weight for every word."""

    kind: Literal["ridge"] = "ridge"
    alpha: tuple[Strength, ...] = Field(
        (0.4, 0.8, 1.2),
        min_length=1,
        max_length=12,
        title="α",
        description="A larger α shrinks the weights more. Each value is one member.",
    )


class SvmSettings(_OnView):
    """A linear support vector machine: weights set by the borderline documents."""

    kind: Literal["svm"] = "svm"
    C: tuple[Strength, ...] = Field(
        (1,),
        min_length=1,
        max_length=12,
        title="C",
        description="A larger C fits the training rows more closely. Each value is one member.",
    )
    emphasis: bool = Field(
        False,
        title="Emphasise telling words",
        description="For each label, scale a word by how much more often it occurs with the label.",
    )


class NeighboursSettings(_OnView):
    """Nearest neighbours: the most similar training documents vote."""

    kind: Literal["neighbours"] = "neighbours"
    k: tuple[Count, ...] = Field(
        (1, 2, 3, 50),
        min_length=1,
        max_length=12,
        title="k",
        description="How many documents vote. Each value is one member.",
    )


class CentroidSettings(_OnView):
    """Nearest centroid: similarity to each label's average document."""

    kind: Literal["centroid"] = "centroid"


class KernelSettings(_OnView):
    """Kernel ridge regression: finds curved boundaries, as numeric data often has."""

    kind: Literal["kernel"] = "kernel"
    gamma: tuple[Strength, ...] = Field(
        (1,),
        min_length=1,
        max_length=12,
        title="γ",
        description="A larger γ lets only closer documents count. Each value is one member.",
    )
    alpha: Strength = Field(1.0, title="α", description="A larger α gives a smoother boundary.")
    landmarks: int = Field(
        2000,
        ge=1,
        le=10_000,
        title="Landmarks",
        description="The most training documents that others are compared with.",
    )


class NamesSettings(_OnView):
    """Label names: how much of a label's own name the document contains."""

    kind: Literal["names"] = "names"


class DictionarySettings(_Section):
    """PCA, a learned dictionary and a linear classifier."""

    kind: Literal["dictionary"] = "dictionary"
    k: int = Field(
        1600,
        ge=1,
        le=20_000,
        title="k, PCA dimensions",
        description="How many directions of variation are kept.",
    )
    d: int = Field(
        3200,
        ge=1,
        le=50_000,
        title="d, atoms",
        description="How many typical documents the dictionary holds.",
    )
    q: int = Field(
        1,
        ge=1,
        le=50,
        title="q, atoms a document",
        description="How many atoms may be mixed to rebuild one document while learning.",
    )
    penalty: Strength | None = Field(
        None,
        title="λ",
        description="A larger λ gives more recall and less precision. Empty: search for the best.",
    )
    epsilon: float = Field(
        0.01,
        ge=0,
        le=1e6,
        title="ε",
        description="Added to each variance, so that standardising does not blow up rare words.",
    )
    words: int = Field(
        5000,
        ge=1,
        le=1_000_000,
        title="Words",
        description="How many of the most frequent words are kept, after stop words are dropped.",
    )
    iterations: int = Field(
        10,
        ge=1,
        le=500,
        title="Dictionary iterations",
        description="The most rounds of moving the atoms; it stops once they have settled.",
    )
    layers: int = Field(
        1,
        ge=1,
        le=4,
        title="Dictionary layers",
        description="Each further layer learns a dictionary of the encodings below it.",
    )
    contrast: bool = Field(
        True,
        title="Contrast normalisation",
        description="Standardise each document's own values after PCA and after encoding.",
    )
    classifier_input: ClassifierInput = Field(
        "pca+encodings",
        title="Classifier input",
        description="What the classifier reads. 'normalised' alone is the paper's baseline.",
    )
    classifier: Literal["logistic", "svm"] = Field(
        "logistic",
        title="Classifier",
        description="Logistic regression, or a linear SVM with an F1 threshold for each label.",
    )
    per_label_penalty: bool = Field(
        False,
        title="One λ for each label",
        description="Better on validation rows, and seldom on test rows.",
    )
    use_untagged: bool = Field(
        False,
        title="Learn from untagged rows too",
        description="The PCA and the dictionary need no labels, so they can use untagged rows.",
    )
    baseline: bool = Field(
        False,
        title="Also train the normalised baseline",
        description="The same classifier without PCA and dictionary, for comparison. "
        "It is trained when λ is searched for.",
    )

    @property
    def has_baseline(self) -> bool:
        return self.baseline and self.penalty is None and self.classifier_input != "normalised"


MemberSettings = Annotated[
    LogisticSettings
    | RidgeSettings
    | SvmSettings
    | NeighboursSettings
    | CentroidSettings
    | KernelSettings
    | NamesSettings
    | DictionarySettings,
    Field(discriminator="kind"),
]


BASELINE = "normalised baseline"
_VARIED = {"logistic": "C", "ridge": "alpha", "svm": "C", "neighbours": "k", "kernel": "gamma"}


def member_names(members: Sequence[MemberSettings]) -> list[str]:
    """One name for each score that these members give, such as "ridge α=0.8 (ngrams)"."""
    names = []
    for member in members:
        if isinstance(member, DictionarySettings):
            names += ["dictionary", BASELINE] if member.has_baseline else ["dictionary"]
            continue
        details = ["emphasis"] * getattr(member, "emphasis", False) + [member.view] * (
            member.view != "words"
        )
        suffix = f" ({', '.join(details)})" if details else ""
        if varied := _VARIED.get(member.kind):
            symbol = type(member).model_fields[varied].title
            names += [
                f"{member.kind} {symbol}={value:g}{suffix}" for value in getattr(member, varied)
            ]
        else:
            names.append(member.kind + suffix)
    return names


class FeatureSettings(_Section):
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


class DecisionSettings(_Section):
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
    def _p_suits_the_rule(self) -> "DecisionSettings":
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
class Settings(_Section):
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
    def _members_make_sense(self) -> "Settings":
        views = {getattr(member, "view", None) for member in self.members}
        if not self.members and self.method != "auto":
            raise ValueError(f"the {self.method} method needs at least one member")
        if "embeddings" in views and not self.features.embeddings:
            raise ValueError("a member reads embeddings, so features.embeddings must name a model")
        if sum(member.kind == "dictionary" for member in self.members) > 1:
            raise ValueError("there can be only one dictionary member")
        names = member_names(self.members)
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"the member {twice[0]} is there twice")
        if names and self.combiner == "weights" and (unknown := set(self.weights) - set(names)):
            raise ValueError(f"there is a weight for {min(unknown)}, but no such member")
        if self.weights and not any(self.weights.values()):
            raise ValueError("at least one weight must be above 0")
        return self

    @property
    def dictionary(self) -> DictionarySettings | None:
        return next((m for m in self.members if isinstance(m, DictionarySettings)), None)

    def changed(self, changes: dict[str, Any]) -> "Settings":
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
    def from_toml(text: str, method: str | None = None) -> "Settings":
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


MEMBER_KINDS: dict[str, type[BaseModel]] = {
    "logistic": LogisticSettings,
    "ridge": RidgeSettings,
    "svm": SvmSettings,
    "neighbours": NeighboursSettings,
    "centroid": CentroidSettings,
    "kernel": KernelSettings,
    "names": NamesSettings,
    "dictionary": DictionarySettings,
}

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
