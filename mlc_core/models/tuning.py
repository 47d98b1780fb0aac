"""Choose the open parts of the decision on validation rows."""

from itertools import product

import numpy as np

from mlc_core.models.decision import RULES
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run
from mlc_core.models.settings import DecisionSettings

BALANCES = (0.0, 0.25, 0.5, 0.75, 1.0)
FLOORS = (1.0, 0.7, 0.4, 0.0)
# A plainer decision is kept unless another beats it by this much.
WORTH_WHILE = 3e-4


def goal_values(curve: dict[str, np.ndarray], wishes: DecisionSettings) -> np.ndarray:
    """How well each point of a curve serves the goal; higher is better."""
    if wishes.goal == "balanced":
        return (curve["micro_f1"] + curve["macro_f1"] + curve["example_f1"]) / 3
    if wishes.goal == "recall_floor":
        shortfall = curve["micro_recall"] - wishes.recall_floor
        return np.where(shortfall >= 0, curve["micro_precision"], shortfall)
    return curve[wishes.goal]


def tune_decision(run: Run, point: OperatingPoint, wishes: DecisionSettings) -> OperatingPoint:
    """Fill in the rule and p where `wishes` leaves them open."""
    if wishes.rule is not None:
        point = point.changed(rule=wishes.rule, p=point.p if wishes.p is None else wishes.p)
    if wishes.p is not None and wishes.rule != "balanced":
        return point
    candidates = [point] if wishes.rule not in (None, "balanced") else []
    if wishes.rule in (None, "balanced"):
        options = product(BALANCES, FLOORS)
        candidates += [point.changed(rule="balanced", balance=b, floor=f) for b, f in options]
    if wishes.rule is None and point.combiner != "shared":
        candidates += [point.changed(rule=rule) for rule in ("1", "2", "3", "4")]

    truth, scores = run.truth("validation"), run.scores("validation", point)
    best, best_value = point, -np.inf
    for candidate in candidates:
        grid = RULES[candidate.rule].grid if wishes.p is None else np.array([wishes.p])
        if wishes.goal == "recall_floor" and wishes.p is None and candidate.rule != "top_k":
            grid = np.r_[0.001, 0.002, 0.005, grid]
        values = goal_values(run.decision(candidate).curve(truth, scores, grid), wishes)
        if wishes.goal != "recall_floor" and candidate.rule != "top_k":
            values = _smoothed(values)
        if values.max() > best_value + WORTH_WHILE:
            ties = np.flatnonzero(values >= values.max() - 1e-12)
            best, best_value = candidate.changed(p=float(grid[ties[len(ties) // 2]])), values.max()
    return best


def _smoothed(values: np.ndarray) -> np.ndarray:
    """The middle of a broad peak carries over to new rows better than a lucky spike."""
    window = np.array([1, 2, 3, 4, 3, 2, 1]) / 16
    return np.convolve(np.pad(values, 3, mode="edge"), window, mode="valid")
