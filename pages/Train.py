"""Start a run, watch it train, and take it away."""

import streamlit as st

from mlc_core.errors import WorkbenchError
from pages.ui import shell, state
from pages.ui.jobs import draw_charts, follow_job
from pages.ui.run_panels import (
    other_runs,
    publish_panel,
    reproduce_panel,
    results,
)
from pages.ui.start import train_button
from pages.ui.text import plain

shell.page("Train")
run_id = state.current_run_id()
if not run_id or state.current_data_id():
    dataset = shell.require_dataset()
    with shell.refusals(), st.container(border=True, horizontal=True, vertical_alignment="center"):
        train_button(dataset, state.draft_settings(), primary=not run_id)
        shell.link("Configure", "Change the settings")

with shell.refusals():
    if run_id and (info := state.current_run_info()):
        if info.problem:
            raise WorkbenchError(info.problem)
        st.header(f"{plain(info.name)} on {plain(info.data_name, 60)}", anchor=False)
        status = follow_job(state.run_workspace(), run_id)
        if status.state == "done":
            # Read again, since it may have finished only just now.
            run, info = shell.require_run(), state.run_workspace().run_info(run_id)
            results(run, info)
            draw_charts(status, "done")
            reproduce_panel(run, info)
            publish_panel(info)
other_runs()
