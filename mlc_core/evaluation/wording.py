"""Figures and operating points in words, the same on every page and in the report."""

from mlc_core.data.wording import counted
from mlc_core.metrics import AVERAGES, MEASURES
from mlc_core.models.decision import RULES, p_symbol
from mlc_core.models.point import OperatingPoint
from mlc_core.models.settings import Rule


def measure_title(average: str, measure: str) -> str:
    """Such as "Micro F1" or "Example recall"."""
    return f"{average.capitalize()} {'F1' if measure == 'f1' else measure}"


def rule_name(rule: Rule) -> str:
    """Its title without the gloss."""
    return RULES[rule].title.split(":")[0]


def rule_gloss(rule: Rule) -> str:
    return RULES[rule].title.partition(": ")[2]


def penalty_name(penalty: float) -> str:
    """0.125 is "1/8"."""
    return (
        f"{round(penalty, 2):g}"
        if penalty >= 1
        else f"1/{round(1 / penalty, 2 * (penalty > 0.1)):g}"
    )


def describe_rule(rule: Rule, p: float) -> str:
    return f"{RULES[rule].title}, {p_symbol(rule)} = {p:g}"


def describe_point(point: OperatingPoint) -> str:
    details = [describe_rule(point.rule, point.p)]
    if point.penalty and "dictionary" in point.members:
        own = point.per_label_penalty
        details.append("one λ for each label" if own else f"λ = {penalty_name(point.penalty)}")
    if len(point.members) > 1:
        details.append(counted(len(point.members), "member"))
    if point.thresholds:
        details.append(f"{counted(len(point.thresholds), 'threshold')} set by hand")
    return f"{', '.join(details)}."


def flattery(point: OperatingPoint) -> str | None:
    """A warning, where the point is fitted label by label to the rows that it is measured on."""
    if (
        point.rule == "label_thresholds"
        or (point.rule == "balanced" and point.balance)
        or (point.per_label_penalty and "dictionary" in point.members)
        or point.thresholds
    ):
        return "Single labels are tuned on the validation rows, so new rows tend to score lower."
    return None


def written_figures(figures: dict[str, float]) -> dict[str, str]:
    """Every figure as text, by its title."""
    shares = {
        measure_title(average, measure): f"{figures[f'{average}_{measure}']:.1%}"
        for average in AVERAGES
        for measure in MEASURES
    }
    return shares | {"Hamming error": f"{figures['hamming_error']:.2%}"}
