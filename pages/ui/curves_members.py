"""The views of a run's members: each alone, two mixed, the stacking weights, and the baseline."""

import numpy as np
import streamlit as st

from mlc_core.evaluation import curves, moves
from mlc_core.evaluation.comparison import compare
from mlc_core.evaluation.glossary import CHOICE_NAMES
from mlc_core.evaluation.wording import measure_title, penalty_name
from mlc_core.models.decision import MIN_POSITIVES
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run
from mlc_core.plots import grids
from mlc_core.plots.curves import against_alpha
from pages.ui import tuning
from pages.ui.chart import chart
from pages.ui.compare_pair import verdict
from pages.ui.curves_summary import figure_table
from pages.ui.widgets import query_select

_LABELS_ON_A_MAP = 25


def alone(run: Run, point: OperatingPoint, average: str) -> None:
    with st.spinner("Trying each member under each rule"):
        f1, best = curves.member_rule_table(run, point, average)

    def choose(row: int, rule: int) -> None:
        tuning.move(run, lambda _: best[row][rule])

    st.caption(f"The best {average} F1 over p, for each member alone. Click a cell to move there.")
    rows = [*run.member_names, "Combined as now"]
    figure = grids.member_rule_map(f1, rows, f"Best {average} F1")
    chart(figure, "member-rule", f"{measure_title(average, 'f1')} by member and rule", choose)


def mix(run: Run, point: OperatingPoint, average: str) -> None:
    names, pair = {name: name for name in run.member_names}, []
    for column, place, default in zip(
        st.columns(2), ("first", "second"), curves.promising_pair(run), strict=True
    ):
        with column:
            pair.append(query_select(f"{place.capitalize()} member", place, names, default))
    if pair[0] == pair[1]:
        st.info("Choose two different members.")
        return
    with st.spinner("Mixing"):
        fixed, best = curves.alpha_curves(run, point, pair, average)

    def choose(alpha: float, p: float) -> None:
        tuning.move(run, lambda point: moves.at_alpha(point, pair, alpha).changed(p=p))

    figure = against_alpha(fixed, best, average, pair, moves.alpha_of(point, pair))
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
    unused = f" To use them, choose “{CHOICE_NAMES['ridge']}” under Combine members."
    st.caption(
        "Stacking learns how much to trust each member. These are the weights that a ridge "
        f"regression finds for each label.{unused * (point.combiner != 'ridge')} "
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
