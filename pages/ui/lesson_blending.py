"""Lessons 7 and 8: mixing members, and tuning too much."""

import streamlit as st

from mlc_core.evaluation.lessons import blending
from mlc_core.models.settings import preset
from mlc_core.plots.lessons import blending as plots
from pages.ui.lesson_parts import IN_THE_URL, Carry, Lesson, plot
from pages.ui.text import percent
from pages.ui.widgets import points


def _blend() -> Carry:
    left, right = st.columns(2, gap="medium")
    alpha = left.select_slider(
        "α", blending.ALPHAS, 0.5, format_func="{:g}".format, key="alpha", **IN_THE_URL
    )
    pair = right.selectbox("Members", list(blending.PAIRS), key="members", **IN_THE_URL)
    mixing = blending.mixing(pair, alpha)
    left, right = st.columns(2, gap="medium")
    plot(plots.alpha_figure(mixing, alpha), "alpha", left)
    plot(plots.errors_figure(mixing), "errors", right)
    first, second = mixing.names
    st.caption(
        f"Micro F1 on validation rows, each at its best threshold: {first}: "
        f"{percent(mixing.f1[-1])} · {second}: {percent(mixing.f1[0])} · "
        f"**the mix: {percent(mixing.f1[blending.ALPHAS.index(alpha)])}**"
    )
    return Carry(
        f"{first} and {second}, mixed at α = {alpha:g}", blending.mix_settings(pair, alpha)
    )


def _overfitting() -> Carry:
    rows = st.select_slider(
        "Validation rows to tune on", blending.VALIDATION_SIZES, 100, key="rows", **IN_THE_URL
    )
    tuning = blending.tuning(rows)
    left, right = st.columns(2, gap="medium")
    plot(plots.tuned_f1_figure(tuning), "means", left)
    plot(plots.gains_figure(tuning), "gains", right)
    validation, test = tuning.gains("validation"), tuning.gains("test")
    st.caption(
        f"Over {len(test)} tries with random rows, per-label thresholds move micro F1 by "
        f"{points(validation.mean())} points on the validation rows and "
        f"{points(test.mean())} on the test rows, where they lose {(test < 0).sum()} times."
    )
    settings = preset("blend").changed({"decision": {"rule": "label_thresholds", "p": 0.5}})
    return Carry("the blend with per-label thresholds; then check its test figures", settings)


BLEND = Lesson(
    "Blending",
    "Why does a blend beat its best member?",
    _blend,
    "The curve rises above both of its ends, because the mix mends many errors that only one "
    "member makes, and next to none that both make. Two logistic models make nearly the same "
    "errors, so mixing them gains nothing.",
    (r"g = \alpha \, g^{(1)} + (1 - \alpha) \, g^{(2)}",),
    "g⁽¹⁾ and g⁽²⁾ are the two members' scores for the same message and label.",
)
OVERFITTING = Lesson(
    "Fooling yourself",
    "Does more tuning make a better model?",
    _overfitting,
    "A threshold for each label wins on the rows that chose it, and loses on the test rows: it "
    "has learned those rows' luck. With more validation rows the false gain shrinks. This is why "
    "test figures are kept away from the sliders.",
    (r"\displaystyle t_j = \arg\max_t\ F_1(g_j \ge t \ \text{ on the validation rows})",),
    "One choice for each label j, against one for all. A label with fewer than five true "
    "rows there keeps the shared threshold.",
)
