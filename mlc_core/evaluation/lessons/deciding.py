"""Lessons on labels and figures: the three averages, and the four rules."""

from dataclasses import dataclass

import numpy as np

from mlc_core import metrics
from mlc_core.data.dataset import label_matrix
from mlc_core.models.decision import RULES, Decision
from mlc_core.models.settings import Rule

GRID_LABELS = ("refund", "late delivery", "safety")
GRID_MESSAGES = {
    "A week late, so refund me.": ("refund", "late delivery"),
    "Late again. Money back!": ("refund", "late delivery"),
    "Still waiting. Pay me back.": ("refund", "late delivery"),
    "Please refund my order.": ("refund",),
    "Where is my parcel?": ("late delivery",),
    "The charger caught fire.": ("safety",),
}
GRID_TRUTH = label_matrix(list(GRID_MESSAGES.values()), GRID_LABELS).toarray()
# Right everywhere but on the rare label.
GRID_START = GRID_TRUTH & (GRID_TRUTH.sum(axis=0) > 1)

PAPER_RULES: tuple[Rule, ...] = ("1", "2", "3", "4")
START_SCORES = {"refund": 0.8, "return": 0.6, "damaged": 0.42, "billing": 0.3, "login": 0.08}
START_P = 0.35


def grid_figures(predicted: np.ndarray) -> dict[str, float]:
    """For boolean (messages, labels) predictions."""
    return metrics.figures(GRID_TRUTH, predicted)


@dataclass(frozen=True)
class Cut:
    """given: (labels,) at the chosen p. counts: how many labels are given at each p of `grid`."""

    given: np.ndarray
    grid: np.ndarray
    counts: np.ndarray


def rule_cuts(scores: dict[str, float], p: float) -> dict[Rule, Cut]:
    """What each of the paper's rules makes of one document's scores."""
    row = np.array([list(scores.values())], np.float32)
    cuts = {}
    for rule in PAPER_RULES:
        decision, grid = Decision.plain(rule, p, len(scores)), RULES[rule].grid
        counts = (decision.strengths(row) >= decision.cuts(grid)[:, None]).sum(axis=1)
        cuts[rule] = Cut(decision.apply(row)[0], grid, counts)
    return cuts
