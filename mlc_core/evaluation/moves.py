"""From one operating point to another. Nothing here reads a score."""

from collections.abc import Sequence

from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run
from mlc_core.models.settings import Combiner, Rule


def with_rule(point: OperatingPoint, rule: Rule) -> OperatingPoint:
    """p is kept, unless it changes its meaning from a share to a count or back."""
    if (rule == "top_k") == (point.rule == "top_k"):
        return point.changed(rule=rule)
    return point.changed(rule=rule, p=1.0 if rule == "top_k" else 0.5)


def with_combiner(run: Run, point: OperatingPoint, combiner: Combiner) -> OperatingPoint:
    """The shared stacker takes all members, as it was trained."""
    weights = run.point.weights if combiner == "shared" else point.weights
    return point.changed(combiner=combiner, weights=weights)


def with_weight(point: OperatingPoint, member: str, weight: float) -> OperatingPoint:
    """The shared stacker cannot lose a member, so ridge takes over from it."""
    combiner = "ridge" if point.combiner == "shared" else point.combiner
    return point.changed(combiner=combiner, weights=point.weights | {member: weight})


def mixed(point: OperatingPoint, weights: dict[str, float]) -> OperatingPoint:
    """These members weighted by hand. Labels' own thresholds belong to other scores, and go."""
    return point.changed(combiner="weights", weights=weights, thresholds={})


def at_alpha(point: OperatingPoint, pair: Sequence[str], alpha: float) -> OperatingPoint:
    """α times the first member's scores plus 1 − α times the second's."""
    return mixed(point, {pair[0]: round(alpha, 6), pair[1]: round(1 - alpha, 6)})


def alpha_of(point: OperatingPoint, pair: Sequence[str]) -> float | None:
    """The point's α, if it mixes no other members than these two by hand."""
    if point.combiner != "weights" or set(point.members) - set(pair):
        return None
    return point.weights.get(pair[0], 0) / sum(point.weights.values())


def with_threshold(point: OperatingPoint, label: str, threshold: float | None) -> OperatingPoint:
    """None hands the label back to the rule."""
    thresholds = {name: value for name, value in point.thresholds.items() if name != label}
    return point.changed(thresholds=thresholds | ({} if threshold is None else {label: threshold}))
