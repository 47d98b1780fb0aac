"""A run's figures along p, λ, α and the rows, from its stored scores.

A curve is a dict of equally long arrays: "p", and every figure of `metrics.sweep`.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlc_core import metrics
from mlc_core.data.splits import scored_row_limit
from mlc_core.evaluation import bootstrap
from mlc_core.evaluation.memory import curve_key, remember
from mlc_core.evaluation.moves import at_alpha, mixed, with_rule
from mlc_core.models.decision import RULES
from mlc_core.models.fits import Fit
from mlc_core.models.member_settings import BASELINE
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Part, Run
from mlc_core.models.settings import Rule

Curve = dict[str, np.ndarray]

# Rules that fit nothing to single labels, so that their validation figures do not flatter.
PLAIN_RULES: tuple[Rule, ...] = ("1", "2", "3", "4", "threshold", "top_k")
ALPHAS = np.arange(21) / 20
# High recall can need a p below the rules' own grid.
_SMALL_P = (0.001, 0.002, 0.005)
_MARGIN_CUTS = 21


def p_values(run: Run, rule: Rule) -> np.ndarray:
    grid = RULES[rule].grid
    return grid[: len(run.label_names)] if rule == "top_k" else np.union1d(_SMALL_P, grid)


def p_curve(run: Run, point: OperatingPoint) -> Curve:
    """Every validation figure against p, for the point's rule. Its own p is among the values."""
    grid = np.union1d(p_values(run, point.rule), [point.p])

    def compute() -> Curve:
        truth, scores = run.truth("validation"), run.scores("validation", point)
        return run.decision(point).curve(truth, scores, grid)

    return remember(run, ("p curve", curve_key(point), grid.tobytes()), compute)


def figures_at(run: Run, point: OperatingPoint) -> dict[str, float]:
    """What `run.figures` gives for the validation rows, read off the remembered curve."""
    curve = p_curve(run, point)
    return _entry(curve, int(np.searchsorted(curve["p"], point.p)))


def p_margins(run: Run, point: OperatingPoint, average: str) -> Curve:
    """By measure, the bootstrap margin at each p of the validation `p_curve`."""
    grid = p_values(run, point.rule)
    # Margins change slowly with p, except at its end, so those in between are interpolated.
    spaced = np.linspace(0, len(grid) - 1, _MARGIN_CUTS).round().astype(int)
    few = np.union1d(grid[spaced], grid[-3:])

    def compute() -> Curve:
        decision = run.decision(point)
        strengths = decision.strengths(run.scores("validation", point))
        draws = bootstrap.draw_figures(
            run.truth("validation"), strengths, decision.cuts(few), average
        )
        # A draw in which no label is given says nothing about precision.
        silent = draws["precision"] + draws["recall"] == 0
        usual = draws["precision"].sum(axis=0) / np.maximum((~silent).sum(axis=0), 1)
        draws["precision"] = np.where(silent, usual, draws["precision"])
        return {name: bootstrap.margin(values) for name, values in draws.items()}

    margins = remember(run, ("margins", curve_key(point), average), compute)
    p = p_curve(run, point)["p"]
    return {name: np.interp(p, few, values) for name, values in margins.items()}


def margins_at(run: Run, point: OperatingPoint, average: str) -> dict[str, float]:
    index = int(np.searchsorted(p_curve(run, point)["p"], point.p))
    return _entry(p_margins(run, point, average), index)


def best_p(run: Run, point: OperatingPoint, average: str) -> OperatingPoint:
    """The point with the p that gives its rule the best validation F1."""
    curve = p_curve(run, point)
    return point.changed(p=float(curve["p"][curve[f"{average}_f1"].argmax()]))


def rule_curves(run: Run, point: OperatingPoint) -> dict[Rule, Curve]:
    return {rule: p_curve(run, with_rule(point, rule)) for rule in RULES}


def tunable_penalties(run: Run, point: OperatingPoint) -> tuple[float, ...]:
    """The λ that this point can move to; none where λ is fixed or changes nothing."""
    movable = point.combiner != "shared" and "dictionary" in point.members
    return run.penalties() if movable and len(run.penalties()) > 1 else ()


def penalty_curve(run: Run, point: OperatingPoint) -> Curve:
    """Every figure against "penalty", with one λ for all labels, at the point's rule and p."""
    entries = [figures_at(run, at) for at in _at_each_penalty(run, point)]
    return _stacked(entries) | {"penalty": np.array(run.penalties())}


def penalty_margins(run: Run, point: OperatingPoint, average: str) -> Curve:
    return _stacked([margins_at(run, at, average) for at in _at_each_penalty(run, point)])


def _at_each_penalty(run: Run, point: OperatingPoint) -> list[OperatingPoint]:
    return [point.changed(penalty=value, per_label_penalty=False) for value in run.penalties()]


def baseline_run(run: Run) -> Run:
    """The normalised baseline in the dictionary member's place, at its own best λ."""

    def compute() -> Run:
        name = "dictionary"
        return replace(
            run,
            fits=tuple(Fit((replace(fit.find(BASELINE)[0], names=(name,)),)) for fit in run.fits),
            fit_scores=tuple({name: scores[BASELINE]} for scores in run.fit_scores),
            stacking_sums=np.zeros(0),
            stacker=None,
            point=mixed(run.point, {name: 1}).changed(penalty=run.best_penalty(BASELINE)),
        )

    return remember(run, "baseline", compute)


def baseline_point(run: Run, point: OperatingPoint) -> OperatingPoint:
    """For `baseline_run(run)`: the point's rule and p, at the baseline's own best λ."""
    penalty = baseline_run(run).point.penalty
    return mixed(point, {"dictionary": 1}).changed(penalty=penalty)


def member_rule_table(
    run: Run, point: OperatingPoint, average: str
) -> tuple[np.ndarray, list[list[OperatingPoint]]]:
    """The best F1 under each of PLAIN_RULES, and the points that reach it, as (members + 1, rules).

    Each member is alone; the last row has them combined as in `point`.
    """
    rows = [*(mixed(point, {name: 1}) for name in run.member_names), point]
    best = [
        # Starting from one p, so that a move of the slider computes nothing again.
        [best_p(run, row.changed(rule=rule, p=1.0), average) for rule in PLAIN_RULES]
        for row in rows
    ]
    return np.array([[figures_at(run, at)[f"{average}_f1"] for at in row] for row in best]), best


def promising_pair(run: Run) -> tuple[str, str]:
    """The best member alone, and the best of another kind if there is one."""

    def f1(name: str) -> float:
        alone = mixed(run.point, {name: 1}).changed(rule="threshold", p=0.5)
        return float(p_curve(run, alone)["micro_f1"].max())

    first, *others = sorted(run.member_names, key=f1, reverse=True)
    return first, max(others, key=lambda name: name.split()[0] != first.split()[0])


def alpha_curves(
    run: Run, point: OperatingPoint, pair: Sequence[str], average: str
) -> tuple[Curve, Curve]:
    """Every figure against "alpha": at the point's p, and at each α's own best p."""
    points = [at_alpha(point, pair, float(alpha)) for alpha in ALPHAS]
    fixed = [figures_at(run, at) for at in points]
    best = [figures_at(run, best_p(run, at, average)) for at in points]
    return _stacked(fixed) | {"alpha": ALPHAS}, _stacked(best) | {"alpha": ALPHAS}


def fold_curve(run: Run, point: OperatingPoint, folds: int = 10) -> Curve:
    """Every figure on consecutive stretches of the validation rows, "first" to "last" row."""
    truth, given = run.truth("validation"), run.predictions("validation", point)
    rows = run.rows("validation")
    return _stacked(
        [
            metrics.figures(truth[fold], given[fold])
            | {"first": rows[fold[0]], "last": rows[fold[-1]]}
            for fold in np.array_split(np.arange(len(rows)), min(folds, len(rows)))
        ]
    )


def labels_without_positives(run: Run, part: Part = "validation") -> int:
    return remember(run, ("absent", part), lambda: int((~run.truth(part).any(axis=0)).sum()))


def uncapped_validation_rows(run: Run) -> int | None:
    """How many rows the settings ask to validate on, where only a sample of them was kept."""
    split = run.resolved.split
    asked = (int(run.dataset.tagged.sum()) - len(run.split.test)) * split.validation
    asked = round(asked * len(run.split.folds))
    return asked if asked > scored_row_limit(len(run.label_names)) else None


def _entry(curve: Curve, index: int) -> dict[str, float]:
    return {name: float(values[index]) for name, values in curve.items()}


def _stacked(entries: Sequence[dict[str, float]]) -> Curve:
    return {name: np.array([entry[name] for entry in entries]) for name in entries[0]}
