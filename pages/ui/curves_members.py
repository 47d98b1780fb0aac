"""The views of a run's members: each alone, two mixed, the stacking weights, and the baseline."""

import numpy as np
import streamlit as st

from mlc_core.evaluation import curves
from mlc_core.evaluation.comparison import compare
from mlc_core.models.decision import MIN_POSITIVES
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run
from mlc_core.plots import grids
from mlc_core.plots.curves import against_alpha, measure_title, penalty_name
from pages.ui import tuning
from pages.ui.compare_pair import verdict
from pages.ui.curves_summary import figure_table
from pages.ui.curves_widgets import chart
from pages.ui.text import percent

_LABELS_ON_A_MAP = 25


def alone(run: Run, point: OperatingPoint, average: str) -> None:
    with st.spinner("Trying each member under each rule"):
        f1, best_p = curves.member_rule_table(run, point, average)

    def choose(member: int, rule: int) -> None:
        single = curves.mixed(point, {run.member_names[member]: 1})
        chosen = single.changed(rule=curves.PLAIN_RULES[rule], p=float(best_p[member, rule]))
        tuning.move(run, lambda _: chosen)

    now = curves.figures_at(run, point)[f"{average}_f1"]
    st.caption(
        f"Each member alone, at its best p for {average} F1. The best reaches {percent(f1.max())}, "
        f"and the current operating point {percent(now)}. Click a cell to move there."
    )
    figure = grids.member_rule_map(f1, run.member_names, f"Best {average} F1")
    chart(figure, "member-rule", f"{measure_title(average, 'f1')} by member and rule", choose)


def mix(run: Run, point: OperatingPoint, average: str) -> None:
    names = run.member_names
    left, right = st.columns(2)
    kinds = [name.split()[0] for name in names]
    unlike = next((index for index, kind in enumerate(kinds) if kind != kinds[0]), 1)
    pair = (
        left.selectbox("First member", names, 0, key="first", bind="query-params"),
        right.selectbox("Second member", names, unlike, key="second", bind="query-params"),
    )
    if pair[0] == pair[1]:
        st.info("Choose two different members.")
        return
    with st.spinner("Mixing"):
        fixed, best = curves.alpha_curves(run, point, pair, average)

    def choose(alpha: float, p: float) -> None:
        tuning.move(run, lambda point: curves.at_alpha(point, pair, alpha).changed(p=p))

    figure = against_alpha(fixed, best, average, pair, curves.alpha_of(point, pair))
    chart(figure, "against-alpha", "F1 against the share of the first member", choose)
    st.caption(
        "α times the first member's scores plus 1 − α times the second's, under the current rule. "
        "A hump means that they err on different documents. Click to take that mix."
    )


def stacking(run: Run, point: OperatingPoint, average: str) -> None:
    ridge = run.combiner(point.changed(combiner="ridge"))
    order = np.argsort(-run.training_counts, kind="stable")
    start = 0
    if len(order) > _LABELS_ON_A_MAP:
        start = st.selectbox(
            "Labels, the most common first",
            range(0, len(order), _LABELS_ON_A_MAP),
            format_func=lambda first: f"{first + 1} to {min(first + _LABELS_ON_A_MAP, len(order))}",
            width=260,
        )
    shown = order[start : start + _LABELS_ON_A_MAP]
    unused = " They are not in use: choose ridge under Combine members to take them."
    st.caption(
        f"The weights of each label's ridge regression.{unused * (point.combiner != 'ridge')} "
        f"Labels with fewer than {MIN_POSITIVES} validation rows share one set."
    )
    weights = ridge.weights.T[shown]  # type: ignore[union-attr]
    figure = grids.weights_map(weights, [run.label_names[label] for label in shown], ridge.names)
    chart(figure, "stacking", "Stacking weights by label and member")


def baseline(run: Run, point: OperatingPoint, average: str) -> None:
    at = curves.baseline_point(run, point)
    comparison = compare(curves.baseline_run(run), at, run, point)
    verdict(comparison.difference(average), average, "The normalised baseline", "This run")
    figure_table(
        {"This run": comparison.second.figures, "Normalised baseline": comparison.first.figures}
    )
    st.caption(
        "The baseline is the same classifier without PCA and dictionary, under the current rule "
        f"and p, at the λ that training found best for it ({penalty_name(at.penalty or 1)})."
    )
