"""The data's labels that a cross-validation disputes. Test rows are neither judged nor changed."""

import math
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from scipy.special import expit, logit

from mlc_core.data.dataset import Dataset
from mlc_core.data.splits import scored_row_limit
from mlc_core.models.pipeline import train
from mlc_core.models.run import Run
from mlc_core.models.settings import Settings
from mlc_core.progress import SILENT, Progress
from mlc_core.storable import storable

# Into how many shares the rows are cut, and how many shuffles are averaged.
PLAIN, THOROUGH = (5, 1), (10, 3)
MAX_ROWS_FOR_REPEATS = 5000
UNRANKED = 1e-3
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
    """Cross-validate the run's members, in several shuffles where the data is small."""
    dataset = run.dataset
    eligible = np.setdiff1d(np.flatnonzero(dataset.trainable), run.split.test)
    judged_data = _only(dataset, eligible)
    limit = scored_row_limit(len(dataset.label_names))
    thorough = len(eligible) <= min(MAX_ROWS_FOR_REPEATS, limit) and not run.resolved.dictionary
    shares, repeats = THOROUGH if thorough else PLAIN
    # Past the limit on scored rows, further folds would judge no more of them.
    folds = min(shares, math.ceil(shares * limit / len(eligible)))

    rounds = []
    for repeat, stretch in enumerate(progress.divide([1] * repeats)):
        settings = _cross_validation(run, folds, shares, repeat)
        judge = train(judged_data, settings, progress=_without_charts(stretch, repeat, repeats))
        rounds.append((judge.rows("validation"), _log_odds(judge)))
    judged = reduce(np.intersect1d, (rows for rows, _ in rounds))
    log_odds = np.mean([values[np.isin(rows, judged)] for rows, values in rounds], axis=0)
    truth = judged_data.labels[judged].toarray()

    rows, labels = np.nonzero(truth != (log_odds > 0))
    # Of as many wrongly added as forgotten labels, the added ones are spread over far more pairs.
    # So a label is measured against the odds of a pair picked at random, not against even odds.
    by_chance = np.log((truth.sum() + 1) / ((~truth).sum() + 1))
    doubt = np.where(truth[rows, labels], -1, 1) * (log_odds[rows, labels] - by_chance)
    order = np.argsort(-doubt, kind="stable")[:MAX_SUSPECTS]
    pairs = rows[order], labels[order]
    found = eligible[judged[pairs[0]]], pairs[1], truth[pairs], expit(log_odds[pairs])
    return Suspects(*found, len(judged), len(eligible))


def _log_odds(judge: Run) -> np.ndarray:
    """The stacker scores only a row's best labels; the members' mean orders the rest below them."""
    scores = judge.scores("validation")
    mean = judge.scores("validation", judge.point.changed(combiner="weights"))
    return logit(np.clip(np.where(scores > 0, scores, UNRANKED * mean), 1e-7, 1 - 1e-6))


def _without_charts(progress: Progress, repeat: int, repeats: int) -> Progress:
    """The judges' own training curves would be taken for the run's."""
    stage = f"Cross-validation {repeat + 1} of {repeats}" if repeats > 1 else "Cross-validation"
    named = progress.named(stage)
    return Progress(lambda event: named.report(event.fraction))


def _only(dataset: Dataset, rows: np.ndarray) -> Dataset:
    """Without dates, which would hold out only the latest rows."""
    documents, labels = dataset.documents.take(rows), dataset.labels[rows]
    groups = None if dataset.groups is None else dataset.groups[rows]
    chosen = Dataset.from_labels(dataset.name, documents, labels, dataset.label_names)
    return replace(chosen, groups=groups)


def _cross_validation(run: Run, folds: int, shares: int, repeat: int) -> Settings:
    """The run's members under the shared stacker, since that gives probabilities."""
    split = {"folds": folds, "validation": 1 / shares, "test": 0, "training_share": 1}
    changes: dict[str, object] = {
        "seed": (run.resolved.seed + repeat) % 2**32,
        "weights": {},
        "split": split | {"keep_order": False},
        "combiner": "shared",
        "decision": {"rule": "threshold", "p": 0.5},
    }
    if run.resolved.dictionary:
        changes["dictionary"] = {"penalty": run.point.penalty, "baseline": False}
    return run.resolved.changed(changes)
