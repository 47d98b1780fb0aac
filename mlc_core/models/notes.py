"""What a run tells of the choices that it made, a sentence each."""

from collections.abc import Iterator

import numpy as np

from mlc_core.data.splits import scored_row_limit
from mlc_core.features.dictionary import MIN_CONTRAST_VALUES
from mlc_core.models.auto import FOR_MUCH_TEXT
from mlc_core.models.decision import RULES, p_symbol
from mlc_core.models.member_settings import views_of
from mlc_core.models.members.dictionary import Dictionary
from mlc_core.models.run import Run

_VIEWS = {
    "words": "words",
    "phrases": "word pairs",
    "ngrams": "pieces of words",
    "embeddings": "sentence embeddings",
}
_GOALS = {
    "balanced": "micro, macro and example F1 together",
    "micro_f1": "micro F1",
    "macro_f1": "macro F1",
    "example_f1": "example F1",
}


def describe(run: Run) -> tuple[str, ...]:
    return (*_members(run), *_dictionary(run), *_rows(run), *_combiner(run), *_decision(run))


def _members(run: Run) -> Iterator[str]:
    if run.settings.members:
        return
    members = run.resolved.members
    kinds = ", ".join(dict.fromkeys(member.kind for member in members))
    views = views_of(members)
    if run.dataset.documents.texts is None:
        reason = "the data is numeric, so they read its scaled features"
    else:
        reason = "the data is text, so they read its " + ", ".join(
            v for k, v in _VIEWS.items() if k in views
        )
    yield f"Auto chose {len(run.member_names)} members ({kinds}): {reason}."
    if members[0] == FOR_MUCH_TEXT[0]:
        yield "The data is too large for pieces of words and for the slower members."


def _dictionary(run: Run) -> Iterator[str]:
    if not (settings := run.resolved.dictionary):
        return
    member = run.fits[-1].find("dictionary")[0].member
    assert isinstance(member, Dictionary)
    if pca := member.features.pca:
        k = pca.components.shape[1]
        if k < settings.k and run.settings.members:
            yield f"k was lowered from {settings.k:,} to {k:,}, which is all that the data has."
        if k < MIN_CONTRAST_VALUES and settings.contrast:
            yield f"The PCA gives fewer than {MIN_CONTRAST_VALUES} values, too few for contrast."
    if (layers := member.features.layers) and len(layers[0]) < settings.d and run.settings.members:
        yield f"d was lowered from {settings.d:,} to {len(layers[0]):,}, an atom for each row."
    if len(member.penalties) > 1:
        yield (
            f"Of {len(member.penalties)} values of λ, {run.point.penalty:.3g} gave the best "
            "validation micro F1."
        )


def _rows(run: Run) -> Iterator[str]:
    folds, scored, learning = (
        len(run.split.folds),
        len(run.rows("validation")),
        len(run.split.learning),
    )
    if run.settings.split.folds is None:
        yield (
            f"With {learning:,} rows to learn from, one holdout of {scored:,} is used for tuning."
            if folds == 1
            else f"With {learning:,} rows to learn from, {folds} folds take turns in tuning."
        )
    split = run.resolved.split
    if learning * split.validation * (split.folds or 1) > scored_row_limit(len(run.label_names)):
        yield f"Live tuning uses a sample of {scored:,} validation rows, so that it stays instant."
    if unseen := int(np.sum((run.training_counts == 0) & run.truth("test").any(axis=0))):
        yield f"{unseen:,} of the labels occur only in test rows; they count as missed."


def _combiner(run: Run) -> Iterator[str]:
    if run.stacker:
        yield (
            f"One stacker for all labels turns each document's {run.stacker.candidates} best "
            "candidates into probabilities, using which labels go together."
        )
    elif run.resolved.combiner == "shared":
        yield "There are too few validation labels to train a stacker, so the members are averaged."


def _decision(run: Run) -> Iterator[str]:
    wishes, point = run.resolved.decision, run.point
    if wishes.p is not None:
        return
    chosen = f"{RULES[point.rule].title} at {p_symbol(point.rule)} = {point.p:g}"
    if wishes.goal != "recall_floor":
        yield f"{chosen} was best for {_GOALS[wishes.goal]} on the validation rows."
    elif run.figures("validation")["micro_recall"] >= wishes.recall_floor:
        yield f"{chosen} gave the best validation precision with {wishes.recall_floor:.0%} recall."
    else:
        yield f"No p reaches {wishes.recall_floor:.0%} validation recall; {chosen} comes closest."
