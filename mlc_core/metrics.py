"""Precision, recall and F1 under micro, macro and example averaging, and Hamming error."""

import numpy as np

from mlc_core.compiling import exact_kernel
from mlc_core.executor import in_threads, row_chunks

AVERAGES = ("micro", "macro", "example")
MEASURES = ("precision", "recall", "f1")
_BINS = 4096


def rates(hits: np.ndarray, given: np.ndarray, true: np.ndarray) -> dict[str, np.ndarray]:
    """Precision, recall and F1 from counts; 0 where undefined."""

    def share(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
        return np.where(bottom > 0, top / np.maximum(bottom, 1e-300), 0.0)

    return {
        "precision": share(hits, given),
        "recall": share(hits, true),
        "f1": share(2 * hits, given + true),
    }


def label_rates(truth: np.ndarray, predicted: np.ndarray) -> dict[str, np.ndarray]:
    """Precision, recall and F1 for each label, from boolean (rows, labels) arrays."""
    return rates((truth & predicted).sum(axis=0), predicted.sum(axis=0), truth.sum(axis=0))


def figures(truth: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """`micro_f1`, `macro_recall` and so on, `hamming_error` and `labels_without_positives`."""
    swept = sweep(truth, np.asarray(predicted, np.float32), np.array([0.5]))
    result = {name: float(values[0]) for name, values in swept.items()}
    return result | {"labels_without_positives": int((~np.any(truth, axis=0)).sum())}


def sweep(truth: np.ndarray, strengths: np.ndarray, cuts: np.ndarray) -> dict[str, np.ndarray]:
    """The figures of `strengths >= cut` for every cut, in one pass. Each value is (cuts,)."""
    truth = np.ascontiguousarray(truth, bool)
    strengths = np.ascontiguousarray(strengths, np.float32)
    order = np.argsort(cuts, kind="stable")
    rising = np.asarray(cuts, np.float32)[order]
    chunks = in_threads(
        lambda c: counts_by_cut(truth[c], strengths[c], rising), row_chunks(len(truth), 1024)
    )
    hits, given, true, example = (np.sum(part, axis=0) for part in zip(*chunks, strict=True))
    hits, given = (np.cumsum(counts[::-1], axis=0)[::-1] for counts in (hits, given))
    totals = hits.sum(axis=1), given.sum(axis=1), true.sum()
    by_average = {
        "micro": rates(*totals),
        "macro": {name: values.mean(axis=1) for name, values in rates(hits, given, true).items()},
        "example": dict(zip(MEASURES, example / max(len(truth), 1), strict=True)),
    }
    result = {
        f"{average}_{name}": by_average[average][name] for average in AVERAGES for name in MEASURES
    }
    result["hamming_error"] = (totals[1] + totals[2] - 2 * totals[0]) / max(truth.size, 1)
    return {name: values[np.argsort(order)] for name, values in result.items()}


def counts_by_cut(truth: np.ndarray, strengths: np.ndarray, cuts: np.ndarray) -> tuple:
    """Hits and given labels (cuts, labels) by the highest cut that they pass, true labels
    (labels,), and the sums (3, cuts) of the rows' precision, recall and F1."""
    hits, given = np.zeros((2, len(cuts), truth.shape[1]), np.int64)
    totals = hits, given, np.zeros(truth.shape[1], np.int64), np.zeros((3, len(cuts)))
    finite = cuts[np.isfinite(cuts)] if np.isfinite(cuts).any() else np.zeros(1)
    scale = float(finite[0]), _BINS / (float(finite[-1]) - float(finite[0]) or 1)
    scratch = np.zeros(_BINS + 2, np.int32), *np.zeros((2, len(cuts)), np.int64)
    _add_rows(truth, strengths, cuts, scale, totals, *scratch)
    return totals


@exact_kernel
def _bin(strength: float, scale: tuple[float, float]) -> int:
    return int(min(max((strength - scale[0]) * scale[1], 0.0), _BINS))


@exact_kernel
def _add_rows(
    truth: np.ndarray,
    strengths: np.ndarray,
    cuts: np.ndarray,
    scale: tuple[float, float],
    totals: tuple,
    cuts_below: np.ndarray,
    row_hits: np.ndarray,
    row_given: np.ndarray,
) -> None:
    hits, given, true, example = totals
    rows, labels = truth.shape
    # Most bins hold no cut, so a strength's bin nearly always spares the search.
    for cut in range(len(cuts)):
        cuts_below[_bin(cuts[cut], scale) + 1] += 1
    for place in range(_BINS + 1):
        cuts_below[place + 1] += cuts_below[place]
    for row in range(rows):
        row_true = 0
        for label in range(labels):
            true[label] += truth[row, label]
            row_true += truth[row, label]
        for label in range(labels):
            strength = strengths[row, label]
            if strength >= cuts[0]:
                place = _bin(strength, scale)
                low, high = cuts_below[place] - 1, np.int64(cuts_below[place + 1])
                while high - low > 1:
                    middle = (low + high) // 2
                    low, high = (middle, high) if cuts[middle] <= strength else (low, middle)
                given[low, label] += 1
                row_given[low] += 1
                if truth[row, label]:
                    hits[low, label] += 1
                    row_hits[low] += 1
        hit = chosen = 0
        for cut in range(len(cuts) - 1, -1, -1):
            hit, chosen = hit + row_hits[cut], chosen + row_given[cut]
            row_hits[cut] = row_given[cut] = 0
            if hit:
                example[0, cut] += hit / chosen
                example[1, cut] += hit / row_true
                example[2, cut] += 2 * hit / (chosen + row_true)
            elif chosen + row_true == 0:
                for measure in range(3):
                    example[measure, cut] += 1


def best_threshold(truth: np.ndarray, scores: np.ndarray) -> tuple[float, float]:
    """For one flat set of pairs with a true one: the threshold with the best F1, and that F1."""
    # The best cut lies just under some true pair's score, so only those are tried.
    positives = np.sort(scores[truth])
    others = scores[~truth]
    rivals = np.sort(others[others >= positives[0]])
    hits = len(positives) - np.searchsorted(positives, positives)
    f1 = 2 * hits / (hits + len(rivals) - np.searchsorted(rivals, positives) + len(positives))
    lowest = positives[len(f1) - 1 - f1[::-1].argmax()]
    below = scores[scores < lowest]
    middle = (lowest + below.max()) / 2 if len(below) else lowest
    return float(middle if not len(below) or middle > below.max() else lowest), float(f1.max())
