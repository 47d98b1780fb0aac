"""What `auto` chooses, from the data's shape alone."""

import numpy as np

from mlc_core.data.dataset import Dataset
from mlc_core.errors import WorkbenchError
from mlc_core.features.numeric import MAX_BAG_DENSITY, MIN_BAG_COLUMNS
from mlc_core.models.costs import Cost, Shape, member_cost, shape_of, view_cost
from mlc_core.models.member_settings import (
    CentroidSettings,
    DictionarySettings,
    KernelSettings,
    LogisticSettings,
    MemberSettings,
    NamesSettings,
    NeighboursSettings,
    RidgeSettings,
    SvmSettings,
    views_of,
)
from mlc_core.models.settings import Settings

# Folds are added until about this many rows have out-of-fold scores for the stacker.
STACKER_ROWS = 5_000
MAX_FOLDS = 5
# Members are taken, the most useful first, while the run stays within these.
BUDGET_SECONDS = 180
BUDGET_BYTES = 5e9

FOR_TEXT: tuple[MemberSettings, ...] = (
    SvmSettings(view="ngrams", C=(0.12, 1)),
    NeighboursSettings(k=(3, 30)),
    NamesSettings(view="ngrams"),
    CentroidSettings(),
    LogisticSettings(view="phrases", C=(2, 10)),
    SvmSettings(view="ngrams", C=(0.1,), emphasis=True),
    RidgeSettings(alpha=(1,)),
    LogisticSettings(C=(6,)),
)
# Where the first of those alone is over the budget.
FOR_MUCH_TEXT: tuple[MemberSettings, ...] = (
    SvmSettings(C=(0.5,)),
    NeighboursSettings(k=(30,)),
    NamesSettings(),
    CentroidSettings(),
    SvmSettings(view="phrases", C=(0.2,), emphasis=True),
)
FOR_EMBEDDINGS: tuple[MemberSettings, ...] = (
    SvmSettings(view="embeddings", C=(1,)),
    KernelSettings(view="embeddings", gamma=(1.5,), alpha=0.3),
    NeighboursSettings(view="embeddings", k=(20,)),
)
FOR_NUMBERS: tuple[MemberSettings, ...] = (
    SvmSettings(C=(0.3, 3)),
    NeighboursSettings(k=(3, 10, 30)),
    CentroidSettings(),
    LogisticSettings(C=(1, 6)),
    RidgeSettings(alpha=(1,)),
    KernelSettings(gamma=(0.7, 2.5)),
)
FOR_WORD_COUNTS: tuple[MemberSettings, ...] = (
    SvmSettings(C=(0.2,), emphasis=True),
    DictionarySettings(k=200, d=800, penalty=1 / 32),
)


def resolve(dataset: Dataset, settings: Settings) -> Settings:
    """The settings with the members and the number of folds filled in where they are open."""
    if settings.features.embeddings and dataset.documents.texts is None:
        raise WorkbenchError("Sentence embeddings need text, and this data has none.")
    if settings.split.folds is None:
        rows, share = np.sum(dataset.trainable), settings.split.validation
        most = (
            1
            if settings.split.keep_order or dataset.dates is not None
            else min(MAX_FOLDS, 1 / share)
        )
        folds = int(np.clip(round(STACKER_ROWS / max(rows * share, 1)), 1, most))
        settings = settings.changed({"split": {"folds": folds}})
    members = settings.members or _choose_members(dataset, settings)
    if settings.features.embeddings and "embeddings" not in views_of(members):
        members += FOR_EMBEDDINGS
    return settings.changed({"members": [member.model_dump() for member in members]})


def run_costs(shape: Shape, members: tuple[MemberSettings, ...]) -> list[Cost]:
    """Each member's cost, and each of their views' once."""
    views = [view_cost(shape, view) for view in sorted(views_of(members))]
    return [member_cost(shape, member) for member in members] + views


def _choose_members(dataset: Dataset, settings: Settings) -> tuple[MemberSettings, ...]:
    shape = shape_of(dataset, settings)

    def seconds_and_bytes(members: tuple[MemberSettings, ...]) -> np.ndarray:
        costs = run_costs(shape, members)
        return np.array(
            [
                sum(c.seconds for c in costs),
                sum(c.kept for c in costs) + max(c.passing for c in costs),
            ]
        )

    budget = np.array([BUDGET_SECONDS, BUDGET_BYTES])
    if dataset.documents.texts is not None:
        wanted = FOR_TEXT if (seconds_and_bytes(FOR_TEXT[:4]) <= budget).all() else FOR_MUCH_TEXT
    else:
        sparse = shape.per_row["words"] <= MAX_BAG_DENSITY * shape.numeric_columns
        wanted = FOR_NUMBERS + FOR_WORD_COUNTS * (
            sparse and shape.numeric_columns >= MIN_BAG_COLUMNS
        )
    chosen = wanted[:1]
    # However large the data, the cheap members are still worth having beside the first.
    budget = np.maximum(budget, seconds_and_bytes(chosen) * [1.4, 1.6])
    for member in wanted[1:]:
        if (seconds_and_bytes((*chosen, member)) <= budget).all():
            chosen += (member,)
    return chosen
