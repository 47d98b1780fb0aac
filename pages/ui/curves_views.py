"""The views along p, λ and the rows."""

import streamlit as st

from mlc_core.evaluation import curves
from mlc_core.evaluation.glossary import CHOICE_NAMES
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run
from mlc_core.plots import curves as plots
from pages.ui import tuning
from pages.ui.chart import chart

_HOW_TO_READ = (
    "Click a curve to move there. Differences within a band (95% bootstrap) may be noise."
)


def trade_off(run: Run, point: OperatingPoint, average: str) -> None:
    curve, margins = curves.p_curve(run, point), curves.p_margins(run, point, average)

    def choose(p: float) -> None:
        tuning.change(run, p=p)

    left, right = st.columns([3, 2], gap="medium")
    with left:
        figure = plots.against_p(curve, average, point.rule, point.p, margins)
        chart(figure, "against-p", "Precision, recall and F1 against p", choose)
    with right:
        figure = plots.precision_recall(curve, average, point.rule, point.p, margins)
        chart(figure, "precision-recall", "Precision against recall", choose)
    st.caption(_HOW_TO_READ)


def penalty(run: Run, point: OperatingPoint, average: str) -> None:
    if not curves.tunable_penalties(run, point):
        st.info(
            "λ is fixed as the members are combined now. Under Combine members, include the "
            f"dictionary and choose “{CHOICE_NAMES['ridge']}” or “{CHOICE_NAMES['weights']}”."
        )
        return
    baseline = None
    if run.has_baseline:
        baseline = curves.penalty_curve(curves.baseline_run(run), curves.baseline_point(run, point))
    figure = plots.against_penalty(
        curves.penalty_curve(run, point),
        average,
        None if point.per_label_penalty else point.penalty,
        curves.penalty_margins(run, point, average),
        baseline,
    )
    chart(
        figure,
        "against-penalty",
        "Precision, recall and F1 against λ",
        lambda value: tuning.change(run, penalty=value, per_label_penalty=False),
    )
    st.caption(f"At the current rule and p, with one λ for all labels. {_HOW_TO_READ}")


def rules(run: Run, point: OperatingPoint, average: str) -> None:
    by_rule = curves.rule_curves(run, point)

    def choose(rule: str, p: float) -> None:
        tuning.change(run, rule=rule, p=p)

    left, right = st.columns([5, 2], gap="medium")
    with right:
        figure = plots.rules_against_p(
            {"top_k": by_rule.pop("top_k")}, average, point.rule, point.p
        )
        chart(figure, "top-k", "F1 against k", choose)
    with left:
        figure = plots.rules_against_p(by_rule, average, point.rule, point.p)
        chart(figure, "rules", "F1 against p for each rule", choose)
    st.caption(
        "Click a curve to take its rule and p. Rules 1 to 4 always give a label. Per-label "
        "thresholds, and the balanced threshold's help for hard labels, are fitted to these same "
        "rows, so their curves flatter."
    )


def folds(run: Run, point: OperatingPoint, average: str) -> None:
    count = st.slider("Stretches", 2, 30, 10, key="folds", bind="query-params", width=300)
    figure = plots.over_folds(curves.fold_curve(run, point, count), average)
    chart(figure, "over-folds", "Precision, recall and F1 on consecutive stretches of the file")
    small = " Macro figures are lower, as a stretch lacks many labels." * (average == "macro")
    st.caption(f"A trend or a step means that the documents change along the file.{small}")
