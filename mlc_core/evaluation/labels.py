"""How each label fares."""

import numpy as np

from mlc_core import metrics
from mlc_core.evaluation.curves import Curve
from mlc_core.evaluation.memory import remember
from mlc_core.executor import in_threads, row_chunks
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run

_CURVE_POINTS = 200


def label_table(run: Run, point: OperatingPoint) -> dict[str, np.ndarray]:
    """On the validation rows, (labels,) arrays: "support", "missed" and "extra" rows, "precision",
    "recall", "f1", "average_precision" (NaN without support), and positive "training" rows."""
    truth, given = run.truth("validation"), run.predictions("validation", point)
    hits, chosen, support = (truth & given).sum(axis=0), given.sum(axis=0), truth.sum(axis=0)
    ranking = remember(
        run,
        ("average precision", point.scores_key),
        lambda: average_precisions(truth, run.scores("validation", point)),
    )
    return metrics.rates(hits, chosen, support) | {
        "support": support,
        "missed": support - hits,
        "extra": chosen - hits,
        "average_precision": ranking,
        "training": run.training_counts,
    }


def average_precisions(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each label, the mean precision of a cut at each of its true rows' scores."""

    def one(true: np.ndarray, values: np.ndarray) -> float:
        positives = np.sort(values[true])
        if not len(positives):
            return np.nan
        passing = np.sort(values[values >= positives[0]])
        hits = len(positives) - np.searchsorted(positives, positives)
        return float(np.mean(hits / (len(passing) - np.searchsorted(passing, positives))))

    def block(labels: slice) -> list[float]:
        return list(map(one, truth[:, labels].T.copy(), scores[:, labels].T.copy(), strict=True))

    return np.concatenate(in_threads(block, row_chunks(truth.shape[1], 64)))


def label_scores(run: Run, point: OperatingPoint, label: int) -> tuple[np.ndarray, np.ndarray]:
    """One label's truth and scores on the validation rows."""
    return run.truth("validation")[:, label], run.scores("validation", point)[:, label]


def threshold_curve(truth: np.ndarray, scores: np.ndarray) -> Curve:
    """One label's figures (as "micro_...") at thresholds "p" just under its true rows' scores."""
    cuts = np.unique(np.floor(scores[truth].astype(float) * 1e4) / 1e4)
    cuts = cuts[np.linspace(0, len(cuts) - 1, min(len(cuts), _CURVE_POINTS)).round().astype(int)]
    return metrics.sweep(truth[:, None], scores[:, None], cuts) | {"p": cuts}


def best_own_threshold(truth: np.ndarray, scores: np.ndarray) -> float:
    """The threshold with this label's best F1, in as few decimals as cut at the same place."""
    exact = metrics.best_threshold(truth, scores)[0]
    short = (round(exact, decimals) for decimals in range(2, 7))
    return next((cut for cut in short if np.array_equal(scores >= cut, scores >= exact)), exact)


def score_range(scores: np.ndarray) -> tuple[float, float]:
    """0 to 1, widened to the next tenth where scores lie outside."""
    low, high = np.floor(float(scores.min()) * 10) / 10, np.ceil(float(scores.max()) * 10) / 10
    return min(0.0, float(low)), max(1.0, float(high))


def histogram(truth: np.ndarray, scores: np.ndarray, bins: int = 25) -> dict[str, np.ndarray]:
    """Bin "edges", and the counts of rows "with" and "without" the label."""
    edges = np.linspace(*score_range(scores), bins + 1)
    return {
        "edges": edges,
        "with": np.histogram(scores[truth], edges)[0],
        "without": np.histogram(scores[~truth], edges)[0],
    }


def calibration(truth: np.ndarray, scores: np.ndarray, bins: int = 10) -> dict[str, np.ndarray]:
    """For each bin of scores that has "rows": their mean "score", and the "share" that is true."""
    scores = scores.clip(0, 1)
    place = np.minimum((scores * bins).astype(int), bins - 1)
    rows = np.bincount(place)
    used = rows > 0
    return {
        "rows": rows[used],
        "score": np.bincount(place, scores)[used] / rows[used],
        "share": np.bincount(place, truth)[used] / rows[used],
    }
