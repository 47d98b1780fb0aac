"""What the Train page shows of runs."""

from typing import TYPE_CHECKING
from urllib.parse import urlencode, urljoin

import streamlit as st

from mlc_core.evaluation import glossary
from mlc_core.runs import queue, reproduce
from mlc_core.runs.store import RunInfo, Workspace
from mlc_core.units import duration
from pages.ui import guard, shell, state
from pages.ui.jobs import describe
from pages.ui.text import percent, plain, run_notes

if TYPE_CHECKING:
    from mlc_core.models.run import Run

_LISTED_RUNS = 8


def results(run: Run, info: RunInfo) -> None:
    st.success(f"Finished in {duration(run.seconds)}.")
    _figures(info.validation, f"{len(run.split.validation):,} validation rows")
    if info.test and st.toggle(
        "Show the test figures",
        help="The final check. Choose settings by the validation figures, or these will flatter.",
    ):
        _figures(info.test, f"{len(run.split.test):,} test rows")
    if run.notes:
        st.markdown(run_notes(run.notes))
    with st.container(horizontal=True):
        if st.button("Tune it on the curves", type="primary", icon=shell.ICONS["Curves"]):
            shell.go("Curves")
        if st.button("Label new documents", icon=shell.ICONS["Predict"]):
            shell.go("Predict")


def _figures(figures: dict[str, float], rows: str) -> None:
    for column, average in zip(st.columns(4), glossary.AVERAGES, strict=False):
        about = glossary.about_figure(average, "f1")
        column.metric(f"{average.capitalize()} F1", percent(figures[f"{average}_f1"]), help=about)
    absent = int(figures["labels_without_positives"])
    without = f" Labels with no row there, which count as 0 in macro F1: {absent}."
    st.caption(f"On {rows}, as trained.{without if absent else ''}")


def reproduce_panel(run: Run, info: RunInfo) -> None:
    """The settings file, command and Python that train a run again."""
    # Only when it is open, since a browser is slow to load the colouring of code.
    if not (panel := st.expander("Reproduce this run", key="reproduce", on_change="rerun")).open:
        return
    with panel:
        st.download_button(
            "Download settings", run.settings.to_toml(), reproduce.SETTINGS_FILE, on_click="ignore"
        )
        if from_files := reproduce.can_be_read_again(run.dataset):
            st.code(reproduce.command(run.dataset, run.settings), "bash", wrap_lines=True)
            st.code(reproduce.python(run.dataset, run.settings), "python", wrap_lines=True)
            if hint := reproduce.placeholders(run.dataset):
                st.caption(plain(hint))
        if state.run_workspace() == Workspace.local():
            if from_files:
                st.caption("If you changed the data in the app, train on its stored copy instead:")
            st.code(reproduce.stored_command(info.data_id, run.settings), "bash", wrap_lines=True)


def publish_panel(info: RunInfo) -> None:
    if state.read_only():
        return
    workspace = state.workspace()
    with st.expander("Publish this run"):
        st.markdown(
            "Anyone with the link can tune and copy this run, and can read all of its documents. "
            "They cannot change it, or see anything else in your workspace."
        )
        if not guard.served():
            st.caption("Others can open it once the app is served, with `mlc app --host 0.0.0.0`.")
        if not info.link:
            if st.button("Publish a read-only link"):
                workspace.publish(info.id)
                st.rerun()
            return
        query = urlencode({"run": info.link} | state.point_params())
        st.code(urljoin(st.context.url or "", f"Curves?{query}"), None, wrap_lines=True)
        st.button("Withdraw the link", on_click=workspace.unpublish, args=[info.id])


def other_runs() -> None:
    """Every run that is under way, and the latest others."""
    workspace = state.workspace()
    others = [run for run in workspace.runs() if run.id != state.current_run_id()]
    if others:
        st.subheader("Other runs", anchor=False)
        busy = any(not run.finished and queue.status(workspace, run.id).active for run in others)
        st.fragment(_run_list, run_every=2 if busy else None)(busy)


def _run_list(was_busy: bool) -> None:
    workspace = state.workspace()
    busy = False
    for index, run in enumerate(workspace.runs()):
        status = None if run.finished or run.problem else queue.status(workspace, run.id)
        active = bool(status and status.active)
        if run.id == state.current_run_id() or (index > _LISTED_RUNS and not active):
            continue
        busy |= active
        if status:
            outcome = describe(status)
        else:
            outcome = run.problem or f"Micro F1 {percent(run.validation['micro_f1'])}"
        row = st.container(horizontal=True, vertical_alignment="center")
        row.markdown(
            f"**{plain(run.name, 50)}** on {plain(run.data_name, 50)} · {outcome}", width="stretch"
        )
        if active and row.button("Cancel", type="tertiary", key=f"stop-{run.id}"):
            queue.cancel(workspace, run.id)
        if row.button("Open", type="tertiary", key=f"open-{run.id}"):
            state.select_run(run.id)
            st.rerun()
    if was_busy and not busy:
        st.rerun()
