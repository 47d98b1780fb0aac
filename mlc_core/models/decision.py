"""Rules that turn a document's scores into a label set.

Each rule gives every (document, label) pair a strength, the largest p at which it is chosen. So
one array serves the decision at any p, and the whole curve over p.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mlc_core.compiling import exact_kernel
from mlc_core.metrics import best_threshold, sweep
from mlc_core.models.settings import Rule
from mlc_core.solvers.neighbours import largest
from mlc_core.storable import storable

# A label with fewer positive validation rows takes the pooled weights, λ and threshold.
MIN_POSITIVES = 5
MAX_TOP_K = 30


@storable("decision")
@dataclass(frozen=True, eq=False)
class Decision:
    """A rule with all that it needs. Arrays are (labels,).

    learnable: False for a label that no training row has; it is never given.
    own: thresholds set by hand, NaN for none.
    tuned: for per-label thresholds, each label's; for the balanced rule, each label's best F1
        over the pooled best F1. That rule gives label j from p · tuned[j] ** balance, and a
        document's top label also from p · floor.
    """

    rule: Rule
    p: float
    learnable: np.ndarray
    own: np.ndarray
    tuned: np.ndarray
    balance: float = 0.0
    floor: float = 1.0

    @classmethod
    def plain(cls, rule: Rule, p: float, labels: int) -> Decision:
        """With nothing tuned or set for single labels."""
        neutral = np.full(labels, 0.5 if rule == "label_thresholds" else 1.0, np.float32)
        return cls(rule, p, np.ones(labels, bool), np.full(labels, np.nan, np.float32), neutral)

    def strengths(self, scores: np.ndarray) -> np.ndarray:
        scores = np.ascontiguousarray(scores, np.float32)
        if not self.learnable.all() and self.learnable.any():
            known = self.learnable
            narrowed = replace(
                self, learnable=known[known], own=self.own[known], tuned=self.tuned[known]
            )
            strengths = np.full_like(scores, -np.inf)
            strengths[:, known] = narrowed.strengths(scores.compress(known, axis=1))
            return strengths
        strengths = RULES[self.rule].strengths(scores, self)
        for label in np.flatnonzero(~np.isnan(self.own)):
            strengths[:, label] = np.where(scores[:, label] >= self.own[label], np.inf, -np.inf)
        return strengths

    def cuts(self, p: np.ndarray | float) -> np.ndarray:
        """The strength that is needed at each p. For top-k, a strength is minus the rank."""
        return np.asarray(p, np.float32) * np.float32(-1 if self.rule == "top_k" else 1)

    def apply(self, scores: np.ndarray) -> np.ndarray:
        """Boolean (rows, labels)."""
        return self.strengths(scores) >= self.cuts(self.p)

    def curve(
        self, truth: np.ndarray, scores: np.ndarray, grid: np.ndarray | None = None
    ) -> dict[str, np.ndarray]:
        """Every figure at each p of the rule's grid, which is the entry "p"."""
        grid = RULES[self.rule].grid if grid is None else grid
        return sweep(truth, self.strengths(scores), self.cuts(grid)) | {"p": grid}


def tune_labels(truth: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each label's F1-best threshold, and its best F1 relative to that of all labels pooled."""
    thresholds, ease = np.full(truth.shape[1], 0.5, np.float32), np.ones(truth.shape[1], np.float32)
    if not truth.any():
        return thresholds, ease
    thresholds[:], pooled_f1 = best_threshold(truth.ravel(), scores.ravel())
    common = truth.sum(axis=0) >= MIN_POSITIVES
    by_label = np.ascontiguousarray(truth.T), np.ascontiguousarray(scores.T)
    for label in np.flatnonzero(common):
        thresholds[label], ease[label] = best_threshold(by_label[0][label], by_label[1][label])
    if truth[:, ~common].any():
        ease[~common] = best_threshold(truth[:, ~common].ravel(), scores[:, ~common].ravel())[1]
    else:
        ease[~common] = pooled_f1
    return thresholds, ease / np.float32(pooled_f1)


@exact_kernel
def _paper_rule(scores: np.ndarray, rule: int) -> np.ndarray:
    strengths = np.empty_like(scores)
    labels = scores.shape[1]
    for row in range(len(scores)):
        g, out = scores[row], strengths[row]
        top, low, total, positive = g[0], g[0], 0.0, 0.0
        for label in range(labels):
            top, low = max(top, g[label]), min(low, g[label])
            total += g[label]
            positive += max(g[label], 0.0)
        centred = rule == 4 and low < top
        if top == 0 and low == 0:
            out[:] = -np.inf
        elif top <= 0 and rule != 1 and not centred:
            out[:] = -np.inf
            out[g.argmax()] = np.inf
        else:
            shift = total / labels if centred else 0.0
            span = 1.0 if rule == 1 else positive if rule == 3 else top - shift
            for label in range(labels):
                out[label] = np.inf if g[label] == top else (g[label] - shift) / span
    return strengths


def _top_k(scores: np.ndarray, decision: Decision) -> np.ndarray:
    k = min(max(MAX_TOP_K, int(decision.p)), scores.shape[1])
    columns, values = largest(scores, k)
    strengths = np.full_like(scores, -np.inf)
    # A score of exactly 0 is no evidence, and its rank would be the labels' alphabetical order.
    np.put_along_axis(
        strengths, columns, np.where(values != 0, -np.arange(1.0, k + 1), -np.inf), axis=1
    )
    return strengths


def _balanced(scores: np.ndarray, decision: Decision) -> np.ndarray:
    strengths = scores / np.maximum(decision.tuned, np.float32(0.05)) ** np.float32(
        decision.balance
    )
    top = np.arange(len(scores)), scores.argmax(axis=1)
    strengths[top] = np.maximum(strengths[top], scores[top] / np.float32(max(decision.floor, 1e-6)))
    return strengths


@dataclass(frozen=True)
class RuleKind:
    title: str
    help: str
    strengths: Callable[[np.ndarray, Decision], np.ndarray]
    grid: np.ndarray


_SHARES = np.arange(1, 101) / 100

RULES: dict[Rule, RuleKind] = {
    "1": RuleKind(
        "Rule 1: threshold or top",
        "Labels that score at least p, or else the top one.",
        lambda scores, _: _paper_rule(scores, 1),
        _SHARES,
    ),
    "2": RuleKind(
        "Rule 2: share of the top",
        "Labels that score at least p times the document's top score.",
        lambda scores, _: _paper_rule(scores, 2),
        _SHARES,
    ),
    "3": RuleKind(
        "Rule 3: share of the sum",
        "Labels with at least the share p of the document's summed scores, or else the top one.",
        lambda scores, _: _paper_rule(scores, 3),
        _SHARES,
    ),
    "4": RuleKind(
        "Rule 4: above the mean",
        "Labels that are at least p of the way from the document's mean score to its top score.",
        lambda scores, _: _paper_rule(scores, 4),
        _SHARES,
    ),
    "threshold": RuleKind(
        "Plain threshold",
        "Labels that score at least p; a document may get none.",
        lambda scores, _: scores.copy(),
        _SHARES,
    ),
    "label_thresholds": RuleKind(
        "Per-label thresholds",
        "Each label has the threshold with its best validation F1; p away from 0.5 moves them all.",
        lambda scores, decision: (scores - decision.tuned) + np.float32(0.5),
        _SHARES,
    ),
    "balanced": RuleKind(
        "Balanced threshold",
        "A threshold of p that is lower for hard labels, and for a document's top label.",
        _balanced,
        _SHARES,
    ),
    "top_k": RuleKind(
        "Top k", "The k labels with the highest scores.", _top_k, np.arange(1.0, MAX_TOP_K + 1)
    ),
}


def p_symbol(rule: Rule) -> str:
    return "k" if rule == "top_k" else "p"
