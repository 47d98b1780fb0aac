"""Find the operating point that meets a wish, on validation rows. The rule and members stay."""

from collections.abc import Callable

import numpy as np

from mlc_core.errors import WorkbenchError
from mlc_core.evaluation.curves import Curve, figures_at, p_curve, tunable_penalties
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run

OPPOSITE = {"precision": "recall", "recall": "precision"}


def best_f1(run: Run, point: OperatingPoint, average: str) -> OperatingPoint:
    return _best(run, point, lambda curve: curve[f"{average}_f1"])


def best_with_floor(
    run: Run, point: OperatingPoint, average: str, measure: str, floor: float
) -> OperatingPoint:
    """The best `measure` (precision or recall) with the opposite one at least `floor`."""
    wanted, bounded = f"{average}_{measure}", f"{average}_{OPPOSITE[measure]}"

    def merit(curve: Curve) -> np.ndarray:
        # Among equals, the one that also does better on the bounded measure.
        met = curve[wanted] + 1e-9 * curve[bounded]
        return np.where(curve[bounded] >= floor, met, curve[bounded] - 2)

    found = _best(run, point, merit)
    if (reached := figures_at(run, found)[bounded]) < floor:
        raise WorkbenchError(
            f"This rule reaches at most {np.floor(reached * 1000) / 1000:.1%} {average} "
            f"{OPPOSITE[measure]} on the validation rows; ask for less, or try another rule."
        )
    return found


def _best(run: Run, point: OperatingPoint, merit: Callable[[Curve], np.ndarray]) -> OperatingPoint:
    """Over p and λ. The point stays where it is unless another is strictly better."""
    curve = p_curve(run, point)
    best, best_merit = point, merit(curve)[np.searchsorted(curve["p"], point.p)]
    others = [point.changed(penalty=value) for value in tunable_penalties(run, point)]
    for candidate in (point, *others):
        curve = p_curve(run, candidate)
        merits = merit(curve)
        if merits.max() > best_merit:
            ties = np.flatnonzero(merits == merits.max())
            best = candidate.changed(p=float(curve["p"][ties[len(ties) // 2]]))
            best_merit = merits.max()
    return best
