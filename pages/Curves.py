"""Tune the operating point, and see where the model fails."""

import streamlit as st

from pages.ui import shell, state

shell.page("Curves")
run = shell.require_run()

# These load the numeric kernels, which an empty page has no need to wait for.
from pages.ui import curves_labels, curves_members, curves_summary, curves_views, tuning  # noqa: E402
from pages.ui.widgets import view_control  # noqa: E402


# A fragment, so that a move redraws nothing else.
@st.fragment
def tune() -> None:
    point = state.current_point(run)
    figures = st.container()
    with st.container(border=True):
        average = tuning.controls(run, point)
        with st.container(horizontal=True, vertical_alignment="center"):
            tuning.shortcuts(run, point, average)
            st.space("stretch")
            curves_summary.test_button(run, point)
    with figures:
        curves_summary.headline(run, point, average)

    blended = len(run.member_names) > 1
    views = {
        "Trade-off": curves_views.trade_off,
        "Labels": curves_labels.label_view,
        "Confusion": curves_labels.confusion_view,
        "Penalty": curves_views.penalty if len(run.penalties()) > 1 else None,
        "Baseline": curves_members.baseline if run.has_baseline else None,
        "Rules": curves_views.rules,
        "Members": curves_members.alone if blended else None,
        "Mix of two": curves_members.mix if blended else None,
        "Stacking": curves_members.stacking if blended else None,
        "Folds": curves_views.folds,
    }
    offered = {name: draw for name, draw in views.items() if draw}
    view = view_control(list(offered), {"Folds": "Along the file"})
    with shell.refusals():
        offered[view](run, point, average)


tune()
curves_summary.notes(run)
