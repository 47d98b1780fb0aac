"""Lessons on stored scores: mixing two members, and tuning too much."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from mlc_core import metrics
from mlc_core.evaluation import curves, moves
from mlc_core.evaluation.lessons.corpus import ROWS, messages
from mlc_core.models.decision import tune_labels
from mlc_core.models.member_settings import (
    CentroidSettings,
    LogisticSettings,
    MemberSettings,
    NeighboursSettings,
    member_names,
)
from mlc_core.models.pipeline import train
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run
from mlc_core.models.settings import Settings, preset

PAIRS: dict[str, tuple[MemberSettings, ...]] = {
    "Neighbours and centroid": (NeighboursSettings(k=(20,)), CentroidSettings()),
    "Logistic and neighbours": (LogisticSettings(C=(10,)), NeighboursSettings(k=(20,))),
    "Two logistic models": (LogisticSettings(C=(6, 10)),),
}
ALPHAS = tuple(curves.ALPHAS.tolist())
VALIDATION_SIZES = (50, 100, 200, 400, 800)
DRAWS = 20
_FEW_TRAINING_ROWS = 400
_TEST_ROWS = ROWS - _FEW_TRAINING_ROWS - VALIDATION_SIZES[-1]


def mix_settings(pair: str, alpha: float) -> Settings:
    """α times the pair's first member, plus 1 − α times the second."""
    return preset("blend").changed(
        {
            "members": [member.model_dump() for member in PAIRS[pair]],
            "combiner": "weights",
            "weights": dict(
                zip(member_names(PAIRS[pair]), (alpha, round(1 - alpha, 6)), strict=True)
            ),
            "decision": {"rule": "threshold", "p": None, "goal": "micro_f1"},
        }
    )


@dataclass(frozen=True)
class Mixing:
    """On validation rows, every mix at its own best threshold.

    f1: micro F1 at each of ALPHAS.
    errors: for the pairs that only the first member, both, only the second and neither get wrong:
        how many there are, and how many of them the mix gets wrong.
    """

    names: tuple[str, ...]
    f1: np.ndarray
    errors: tuple[tuple[int, int], ...]


def mixing(pair: str, alpha: float) -> Mixing:
    run, points, f1 = _mixes(pair)
    first, second, mix = (
        run.predictions("validation", points[share]) != run.truth("validation")
        for share in (1.0, 0.0, alpha)
    )
    kinds = first & ~second, first & second, ~first & second, ~first & ~second & mix
    return Mixing(run.member_names, f1, tuple((int(k.sum()), int((k & mix).sum())) for k in kinds))


@cache
def _mixes(pair: str) -> tuple[Run, dict[float, OperatingPoint], np.ndarray]:
    halves = {"split": {"test": 0, "validation": 0.5}}
    run = train(messages(), mix_settings(pair, 0.5).changed(halves))
    points = {
        alpha: curves.best_p(run, moves.at_alpha(run.point, run.member_names, alpha), "micro")
        for alpha in ALPHAS
    }
    f1 = [run.figures("validation", point)["micro_f1"] for point in points.values()]
    return run, points, np.array(f1)


@dataclass(frozen=True)
class Tuning:
    """Micro F1 by part, (DRAWS,) each: with one threshold, and with one for each label."""

    pooled: dict[str, np.ndarray]
    per_label: dict[str, np.ndarray]

    def gains(self, part: str) -> np.ndarray:
        return self.per_label[part] - self.pooled[part]


@cache
def tuning(validation_rows: int) -> Tuning:
    """One model's thresholds, tuned on each of several random choices of validation rows."""
    truth, scores = _unseen_scores()
    random = np.random.default_rng(0)
    f1 = np.empty((2, 2, DRAWS))
    for draw in range(DRAWS):
        order = random.permutation(len(truth))
        validation, test = order[:validation_rows], order[-_TEST_ROWS:]
        seen = truth[validation], scores[validation]
        pooled = metrics.best_threshold(*(part.ravel() for part in seen))[0]
        f1[:, :, draw] = [
            [metrics.figures(truth[r], scores[r] >= cut)["micro_f1"] for r in (validation, test)]
            for cut in (pooled, tune_labels(*seen)[0])
        ]
    return Tuning(*({"validation": validation, "test": test} for validation, test in f1))


@cache
def _unseen_scores() -> tuple[np.ndarray, np.ndarray]:
    dataset = replace(messages(), in_test_file=np.arange(ROWS) >= _FEW_TRAINING_ROWS)
    one_member = {"members": [{"kind": "logistic", "C": [6]}], "combiner": "weights"}
    run = train(dataset, preset("blend").changed(one_member))
    return run.truth("test"), run.scores("test")
