"""The controls that move the operating point."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from mlc_core.errors import WorkbenchError
from mlc_core.evaluation import curves, glossary, moves, search
from mlc_core.evaluation.glossary import CHOICE_NAMES
from mlc_core.evaluation.wording import penalty_name
from mlc_core.models.decision import RULES
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run
from mlc_core.models.settings import Combiner, Rule
from pages.ui import state
from pages.ui.text import plain
from pages.ui.widgets import average_control, following


def move(run: Run, step: Callable[[OperatingPoint], OperatingPoint]) -> None:
    """For callbacks: go from the current point to `step(point)`, or say why not."""
    try:
        state.set_point(run, step(state.current_point(run)))
    except WorkbenchError as refusal:
        st.toast(plain(refusal), duration="long")


def change(run: Run, **changes: object) -> None:
    move(run, lambda point: point.changed(**changes))


def controls(run: Run, point: OperatingPoint) -> str:
    """The rule, p and λ. Returns the averaging that was chosen beside them."""
    penalties = curves.tunable_penalties(run, point)
    columns = st.columns([2.5, 2.4, 2.4, 2.4] if penalties else [2.5, 4.9, 2.4], gap="medium")
    columns[0].selectbox(
        "Rule",
        list(RULES),
        format_func=lambda rule: RULES[rule].title,
        help=f"How a document's scores become labels. {RULES[point.rule].help}",
        **following("rule", point.rule, partial(_choose_rule, run)),
    )
    with columns[1]:
        _p_slider(run, point)
    if penalties:
        columns[2].select_slider(
            "λ",
            penalties,
            format_func=penalty_name,
            help="The classifier's penalty. A larger λ gives more recall and less precision.",
            **following("penalty", point.penalty, lambda value: change(run, penalty=value)),
        )
    with columns[-1]:
        return average_control()


def _choose_rule(run: Run, rule: Rule) -> None:
    move(run, lambda point: moves.with_rule(point, rule))


def _p_slider(run: Run, point: OperatingPoint) -> None:
    def set_p(p: float) -> None:
        change(run, p=round(p, 6))

    if point.rule == "top_k":
        most = max(2, int(curves.p_values(run, "top_k")[-1]), int(point.p))
        about = "How many labels each document gets."
        st.slider("k", 1, most, help=about, **following("top_k", max(1, int(point.p)), set_p))
        return
    st.slider(
        "p",
        0.0,
        1.0,
        step=0.01,
        format="%g",
        help=f"A larger p gives more precision and less recall. {RULES[point.rule].help}",
        **following("p", min(float(point.p), 1.0), set_p),
    )


def shortcuts(run: Run, point: OperatingPoint, average: str) -> None:
    """Buttons that find a point, and the folded controls. Call it inside a row."""
    searched = "rule, p and λ" if curves.tunable_penalties(run, point) else "rule and p"
    st.button(
        "Best F1",
        type="primary",
        help=f"Find the {searched} with the best {average} F1 on the validation rows.",
        on_click=move,
        args=(run, lambda point: search.best_f1(run, point, average)),
    )
    st.button(
        "Best p",
        help=f"Keep everything else, and find the p with the best {average} F1.",
        on_click=move,
        args=(run, lambda point: curves.best_p(run, point, average)),
    )
    _folded("Meet a target", lambda: _targets(run, average))
    if len(run.member_names) > 1:
        _folded("Combine members", lambda: _members(run, point))
    if point.rule == "balanced" or point.thresholds or curves.tunable_penalties(run, point):
        _folded("Fine-tune", lambda: _fine_tuning(run, point))
    st.button(
        "Reset",
        help=f"Back to the operating point that training chose. {glossary.OPERATING_POINT}",
        disabled=point == run.point,
        on_click=state.set_point,
        args=(run, run.point),
    )


def _folded(title: str, draw: Callable[[], None]) -> None:
    """Drawn only while it is open, since every widget slows a slider's redraw."""
    popover = st.popover(title, key=f"folded-{title}", on_change="rerun")
    if popover.open:
        with popover:
            draw()


def _targets(run: Run, average: str) -> None:
    def find(measure: str) -> None:
        floor = st.session_state[f"floor-{measure}"] / 100
        move(run, lambda point: search.best_with_floor(run, point, average, measure, floor))

    for measure, other in search.OPPOSITE.items():
        with st.form(f"target-{measure}", border=False):
            row = st.container(horizontal=True, vertical_alignment="bottom", wrap=False)
            label = f"With {other} at least (%)"
            row.number_input(label, 0.0, 100.0, 90.0, 1.0, "%g", f"floor-{measure}", width=190)
            row.form_submit_button(f"Best {measure}", on_click=find, args=[measure], width=130)
    st.caption(f"{average.capitalize()} averages, on the validation rows. The rule may change.")


def _members(run: Run, point: OperatingPoint) -> None:
    def set_combiner(combiner: Combiner) -> None:
        move(run, lambda point: moves.with_combiner(run, point, combiner))

    def set_weight(name: str, weight: float) -> None:
        move(run, lambda point: moves.with_weight(point, name, round(float(weight), 6)))

    st.radio(
        "How the members' scores are joined",
        run.combiners,
        format_func=CHOICE_NAMES.__getitem__,
        help=glossary.STACKER,
        width=440,
        **following("combiner", point.combiner, set_combiner),
    )
    if point.combiner == "shared":
        st.caption(
            "This stacker was trained on all members; leaving one out switches to "
            f"“{CHOICE_NAMES['ridge']}”."
        )
    columns, most = st.columns(2, gap="medium"), max(1.0, *point.weights.values())
    for index, name in enumerate(run.member_names):
        weight, column = float(point.weights.get(name, 0)), columns[index % 2]
        setter = partial(set_weight, name)
        if point.combiner == "weights":
            widget = following(f"weight-{index}", weight, setter)
            column.slider(plain(name), 0.0, float(most), step=0.01, **widget)
        else:
            column.checkbox(plain(name), **following(f"member-{index}", weight > 0, setter))


def _fine_tuning(run: Run, point: OperatingPoint) -> None:
    if point.rule == "balanced":
        for field, title, about in (
            ("balance", "Help for hard labels", "At 0 all labels share one threshold."),
            ("floor", "Share of p that a top label needs", "At 0 every document gets a label."),
        ):
            setter = partial(lambda field, value: change(run, **{field: round(value, 6)}), field)
            widget = following(field, float(getattr(point, field)), setter)
            st.slider(title, 0.0, 1.0, step=0.05, help=about, width=300, **widget)
    if curves.tunable_penalties(run, point):
        st.toggle(
            "One λ for each label",
            help="Better on validation rows, seldom on test rows. Rare labels keep the slider's.",
            **following(
                "per-label", point.per_label_penalty, lambda on: change(run, per_label_penalty=on)
            ),
        )
    if point.thresholds:
        st.button(
            f"Clear the labels' own thresholds ({len(point.thresholds)})",
            on_click=lambda: change(run, thresholds={}),
        )
