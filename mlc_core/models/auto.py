"""What `auto` chooses, from the data's shape alone."""

import numpy as np

from mlc_core.data.dataset import Dataset
from mlc_core.errors import WorkbenchError
from mlc_core.models.settings import *


def resolve(dataset: Dataset, settings: Settings) -> Settings:
    """The settings with the members and the number of folds filled in where they are open."""
    if settings.features.embeddings and dataset.documents.texts is None:
        raise WorkbenchError("Sentence embeddings need text, and this data has none.")
    rows = int(np.sum(dataset.tagged & ~dataset.in_test_file))
    split = settings.split
    folds = split.folds or int(
        np.clip(10_000 / (max(rows, 1) * split.validation), 1, min(5, 1 / split.validation))
    )
    members = settings.members or (
        LogisticSettings(C=(6,)),
        SvmSettings(view="ngrams"),
        NeighboursSettings(k=(20,)),
    )
    return settings.changed(
        {"split": {"folds": folds}, "members": [m.model_dump() for m in members]}
    )
