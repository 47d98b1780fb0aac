"""The disk space that a workspace uses, and deleting from it."""

from collections.abc import Callable

import streamlit as st

from mlc_core.runs.store import Workspace
from mlc_core.units import size
from pages.ui import state
from pages.ui.text import plain
from pages.ui.widgets import ask_and_delete


def storage_panel() -> None:
    workspace = state.workspace()
    datasets, runs = workspace.datasets(), workspace.runs()
    if workspace.quota is not None:
        st.caption("Your workspace is private to this browser; clearing its cookies loses the key.")
    if not datasets and not runs:
        return
    allowed = "" if workspace.quota is None else f" of {size(workspace.quota)}"
    label = f"Stored data and runs: {size(workspace.bytes_used())}{allowed} of disk space in use"
    panel = st.expander(label, key="storage", on_change="rerun")
    if not panel.open:
        return
    with panel:
        if workspace.quota is None:
            st.caption(f"Kept in {plain(workspace.folder)}")
        for data in datasets:
            own = [run for run in runs if run.data_id == data.id]
            details = data.problem or f"{data.rows:,} rows, {data.labels:,} labels"
            _row(
                f"**{plain(data.name, 70)}** · {details} · {size(workspace.data_bytes(data.id))}",
                f"Delete this data set and its runs ({len(own)})?",
                workspace.delete_dataset,
                data.id,
            )
            for run in own:
                _run_row(workspace, run.id, run.name, run.problem)
        for run in runs:
            if not workspace.has_dataset(run.data_id):
                _run_row(workspace, run.id, run.name, run.problem or "Its data set is missing.")


def _run_row(workspace: Workspace, run_id: str, name: str, problem: str | None) -> None:
    text = f"&emsp;{plain(name, 70)} · {size(workspace.run_bytes(run_id))}"
    _row(
        f"{text} · {problem}" if problem else text, "Delete this run?", workspace.delete_run, run_id
    )


def _row(text: str, question: str, delete: Callable[[str], None], item_id: str) -> None:
    row = st.container(horizontal=True, vertical_alignment="center", key=f"stored-{item_id}")
    row.markdown(text, width="stretch")
    with row:
        ask_and_delete("Delete", question, lambda: delete(item_id), item_id, type="tertiary")
