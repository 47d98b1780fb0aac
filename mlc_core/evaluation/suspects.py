"""Given labels that a cross-validation disputes. Test rows are neither judged nor changed."""

from dataclasses import dataclass, replace

import numpy as np

from mlc_core.data.dataset import Dataset
from mlc_core.models.pipeline import train
from mlc_core.models.run import Run
from mlc_core.models.settings import Settings
from mlc_core.progress import SILENT, Progress
from mlc_core.storable import storable

FOLDS = 5
MAX_SUSPECTS = 5000


@storable("suspects")
@dataclass(frozen=True, eq=False)
class Suspects:
    """Disputed (row, label) pairs, the most doubtful first. Arrays are (suspects,).

    given: True where the row has the label and should perhaps lose it.
    scores: the label's probability, from models that never trained on the row.
    judged: how many of the `eligible` rows (tagged, and not test rows) were looked at.
    """

    rows: np.ndarray
    labels: np.ndarray
    given: np.ndarray
    scores: np.ndarray
    judged: int
    eligible: int

    def __len__(self) -> int:
        return len(self.rows)


def find_suspects(run: Run, progress: Progress = SILENT) -> Suspects:
    dataset = run.dataset
    eligible = np.setdiff1d(np.flatnonzero(dataset.tagged & ~dataset.in_test_file), run.split.test)
    judge = train(_only(dataset, eligible), _cross_validation(run), progress=progress)
    truth, scores = judge.truth("validation"), judge.scores("validation")
    doubt = np.abs(truth - scores)
    rows, labels = np.nonzero(doubt > 0.5)
    order = np.argsort(-doubt[rows, labels], kind="stable")[:MAX_SUSPECTS]
    pairs = rows[order], labels[order]
    judged = eligible[judge.rows("validation")]
    return Suspects(
        judged[pairs[0]], pairs[1], truth[pairs], scores[pairs], len(judged), len(eligible)
    )


def _only(dataset: Dataset, rows: np.ndarray) -> Dataset:
    """Without dates, which would hold out only the latest rows."""
    documents, labels = dataset.documents.take(rows), dataset.labels[rows]
    groups = None if dataset.groups is None else dataset.groups[rows]
    chosen = Dataset.from_labels(dataset.name, documents, labels, dataset.label_names)
    return replace(chosen, groups=groups)


def _cross_validation(run: Run) -> Settings:
    """The run's members under the shared stacker, since that gives probabilities."""
    split = {"folds": FOLDS, "validation": 1 / FOLDS, "test": 0, "training_share": 1}
    changes = {
        "split": split | {"keep_order": False},
        "combiner": "shared",
        "decision": {"rule": "threshold", "p": 0.5},
    }
    if run.resolved.dictionary:
        changes["dictionary"] = {"penalty": run.point.penalty, "baseline": False}
    return run.resolved.changed(changes)
