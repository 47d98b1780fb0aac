"""Lessons 1 and 2: the three averages, and the four rules."""

import numpy as np
import streamlit as st

from mlc_core import metrics
from mlc_core.data.wording import counted
from mlc_core.evaluation.lessons import deciding
from mlc_core.evaluation.wording import rule_gloss, rule_name
from mlc_core.models import decision
from mlc_core.models.settings import preset
from mlc_core.plots.lessons.deciding import averages_figure, counts_figure, cut_figure
from pages.ui.lesson_parts import IN_THE_URL, Carry, Lesson, plot
from pages.ui.text import percent

# By whether the label is true and whether it is given; worded and coloured as on Documents.
_OUTCOMES = {
    (True, True): ":green-badge[right]",
    (True, False): ":orange-badge[missed]",
    (False, True): ":blue-badge[extra]",
    (False, False): "",
}
_GRID_WIDTHS = 2.1, 1, 1.1, 1


def _averages() -> Carry:
    grid, chart = st.columns([11, 9], gap="medium")
    with grid:
        st.caption("Tick the labels that the model gives each message.")
        predicted = _prediction_grid()
        average = st.radio(
            "The average that matters to me",
            metrics.AVERAGES,
            format_func=str.capitalize,
            horizontal=True,
            key="average",
            **IN_THE_URL,
        )
    figures = deciding.grid_figures(predicted)
    plot(averages_figure(figures), "averages", chart)
    chart.caption(
        " · ".join(f"{a.capitalize()} F1 {percent(figures[f'{a}_f1'])}" for a in metrics.AVERAGES),
        text_alignment="center",
    )
    settings = preset("auto").changed({"decision": {"goal": f"{average}_f1"}})
    return Carry(f"Auto, tuned for {average} F1", settings)


def _prediction_grid() -> np.ndarray:
    predicted = deciding.GRID_START.copy()
    for column, name in zip(
        st.columns(_GRID_WIDTHS), ("Message", *deciding.GRID_LABELS), strict=True
    ):
        column.markdown(f"**{name}**")
    for row, message in enumerate(deciding.GRID_MESSAGES):
        first, *cells = st.columns(_GRID_WIDTHS, vertical_alignment="center")
        first.text(message)
        for label, cell in enumerate(cells):
            key, start = f"{'abc'[label]}{row + 1}", bool(predicted[row, label])
            with cell.container(
                horizontal=True, gap="xxsmall", vertical_alignment="center", wrap=False
            ):
                given = predicted[row, label] = st.checkbox(
                    f"{deciding.GRID_LABELS[label]} for message {row + 1}",
                    start,
                    label_visibility="collapsed",
                    key=key,
                    **IN_THE_URL,
                )
                st.markdown(_OUTCOMES[bool(deciding.GRID_TRUTH[row, label]), given])
    return predicted


def _rules() -> Carry:
    controls, charts = st.columns([1, 4], gap="medium")
    with controls.container(gap="xxsmall"):
        st.caption("Drag one message's scores.")
        scores = {
            name: st.slider(name, 0.0, 1.0, start, 0.01, key=name, **IN_THE_URL)
            for name, start in deciding.START_SCORES.items()
        }
    slider, choice = charts.columns([3, 2], gap="medium")
    p = slider.slider("p", 0.01, 1.0, deciding.START_P, 0.01, key="p", **IN_THE_URL)
    chosen = choice.radio(
        "The rule to try on my data",
        deciding.PAPER_RULES,
        1,
        horizontal=True,
        key="rule",
        **IN_THE_URL,
    )
    cuts = deciding.rule_cuts(scores, p)
    for column, (rule, cut) in zip(charts.columns(4), cuts.items(), strict=True):
        kind, name, about = decision.RULES[rule], rule_name(rule), rule_gloss(rule)
        column.markdown(
            f"**{name}** gives {counted(cut.given.sum(), 'label')}  \n:gray[{about}]",
            help=kind.help,
        )
        plot(cut_figure(scores, cut), f"rule-{rule}", column)
    plot(counts_figure(cuts, p), "counts", charts)
    settings = preset("blend").changed({"decision": {"rule": chosen, "p": p}})
    return Carry(f"the blend, with rule {chosen} at p = {p:g}", settings)


AVERAGES = Lesson(
    "Averages",
    "With several labels at once, how good is a model?",
    _averages,
    "One miss on the rare label *safety* costs macro F1 a third, example F1 a sixth and micro F1 "
    "very little. Tick it and untick the first *refund* instead: micro F1 is the same, and the "
    "other two recover.",
    (r"F_1 = \dfrac{2 \cdot \text{right}}{2 \cdot \text{right} + \text{missed} + \text{extra}}",),
    "Micro counts over the whole grid. Macro is the mean of the columns' F1, and example the "
    "mean of the rows'.",
)
RULES = Lesson(
    "Rules",
    "How do scores become labels?",
    _rules,
    "The same scores and the same p give four different answers, and every rule keeps the top "
    "label. Only rule 1 compares a score with p itself: halve all the scores, and the other three "
    "cut where they did.",
    (
        r"1.\;\; g_j \ge \min(p,\ \max g) \qquad 2.\;\; g_j \ge p \cdot \max g",
        r"3.\;\; g_j \ge \min(p \sum g,\ \max g)",
        r"4.\;\; g_j - \bar g \ge p \cdot \max(g - \bar g)",
    ),
    "Label j is given where its score passes. g is the message's scores, and ḡ their mean.",
)
