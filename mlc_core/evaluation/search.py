"""Find the rule, p and λ that meet a wish, on validation rows. The members stay as they are."""

from collections.abc import Callable

import numpy as np

from mlc_core.errors import WorkbenchError
from mlc_core.evaluation.curves import PLAIN_RULES, Curve, figures_at, p_curve, tunable_penalties
from mlc_core.evaluation.moves import with_rule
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
            f"This model reaches at most {np.floor(reached * 1000) / 1000:.1%} {average} "
            f"{OPPOSITE[measure]} on the validation rows; ask for less."
        )
    return found


def _best(run: Run, point: OperatingPoint, merit: Callable[[Curve], np.ndarray]) -> OperatingPoint:
    """The best rule and the best λ in turn, each at its best p, until neither moves the point."""
    while True:
        found = _best_of(run, point, [with_rule(point, rule) for rule in PLAIN_RULES], merit)
        penalties = [found.changed(penalty=value) for value in tunable_penalties(run, found)]
        found = _best_of(run, found, penalties, merit)
        if found == point:
            return point
        point = found


def _best_of(
    run: Run,
    point: OperatingPoint,
    others: list[OperatingPoint],
    merit: Callable[[Curve], np.ndarray],
) -> OperatingPoint:
    """The point stays where it is unless some p of its own or of the others is strictly better."""
    curve = p_curve(run, point)
    best, best_merit = point, merit(curve)[np.searchsorted(curve["p"], point.p)]
    for candidate in (point, *others):
        curve = p_curve(run, candidate)
        merits = merit(curve)
        if merits.max() > best_merit:
            ties = np.flatnonzero(merits == merits.max())
            best = candidate.changed(p=float(curve["p"][ties[len(ties) // 2]]))
            best_merit = merits.max()
    return best
