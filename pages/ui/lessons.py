"""The Learn page: the list of lessons, and the frame around each."""

import threading

import streamlit as st

from mlc_core.evaluation.lessons.warm_up import warm_up
from pages.ui import lesson_blending, lesson_deciding, lesson_dictionary, shell, state
from pages.ui.lesson_parts import Carry, Lesson

LESSONS: dict[str, Lesson] = {
    "averages": lesson_deciding.AVERAGES,
    "rules": lesson_deciding.RULES,
    "epsilon": lesson_dictionary.EPSILON,
    "pipeline": lesson_dictionary.PIPELINE,
    "atoms": lesson_dictionary.ATOMS,
    "lambda": lesson_dictionary.PENALTY,
    "blend": lesson_blending.BLEND,
    "overfitting": lesson_blending.OVERFITTING,
}


def show_lessons() -> None:
    names = list(LESSONS)
    name = st.query_params.get("lesson", "")
    name = name if name in LESSONS else names[0]
    lesson = LESSONS[name]
    st.pills(
        "Lesson",
        names,
        default=name,
        required=True,
        format_func=lambda name: f"{names.index(name) + 1} · {LESSONS[name].title}",
        label_visibility="collapsed",
        key=f"lesson-{name}",
        on_change=lambda: _open(st.session_state[f"lesson-{name}"]),
    )
    st.header(lesson.question, anchor=False)
    with st.container(key=f"lesson-body-{name}"):
        carry = lesson.draw()
    notice, formula = st.columns(2, border=True)
    notice.markdown(f"**What to notice**\n\n{lesson.notice}")
    formula.markdown("\n\n".join(["**The formula**", *(f"${f}$" for f in lesson.formulas)]))
    formula.caption(lesson.symbols)

    with st.container(horizontal=True, vertical_alignment="center"):
        _carry_button(carry)
        if following := names[names.index(name) + 1 :]:
            st.button(
                f"Next: {LESSONS[following[0]].title}",
                icon=":material/arrow_forward:",
                on_click=_open,
                args=following[:1],
            )
    st.caption("Every lesson is computed live, on synthetic data. Its link keeps your settings.")
    _warm_up_once()


def _open(name: str) -> None:
    st.query_params["lesson"] = name


def _carry_button(carry: Carry) -> None:
    if st.button("Try it on my data", type="primary", icon=shell.ICONS["Configure"]):
        state.set_draft_settings(carry.settings)
        shell.go("Configure" if state.current_data_id() else "Data")
    st.caption(f"Sets up {carry.words}.", width="stretch")


@st.cache_resource(show_spinner=False)
def _warm_up_once() -> None:
    threading.Thread(target=warm_up, daemon=True).start()
