"""Each kind of member's settings, and the names of the scores that they give."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

View = Literal["words", "phrases", "ngrams", "embeddings"]
ClassifierInput = Literal["pca+encodings", "pca", "encodings", "normalised+encodings", "normalised"]
Strength = Annotated[float, Field(ge=1e-6, le=1e6)]
Count = Annotated[int, Field(ge=1, le=1000)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class _OnView(Section):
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


class DictionarySettings(Section):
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

BASELINE = "normalised baseline"
_VARIED = {"logistic": "C", "ridge": "alpha", "svm": "C", "neighbours": "k", "kernel": "gamma"}


def views_of(members: Sequence[MemberSettings]) -> set[str]:
    """What the members read. The dictionary member starts from words."""
    return {getattr(member, "view", "words") for member in members}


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
