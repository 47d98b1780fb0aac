"""A queued job as it happens."""

import time

import streamlit as st

from mlc_core.plots.progress import progress_charts
from mlc_core.runs import queue
from mlc_core.runs.jobs import Kind, Status
from mlc_core.runs.store import Workspace
from mlc_core.units import duration
from pages.ui.chart import chart
from pages.ui.text import plain

_POLL_SECONDS, _POLL_SECONDS_IN_QUEUE = 0.5, 1.5
# In a short run they would only flash by, and drawing them would slow it.
_SECONDS_WITHOUT_CHARTS = 2.5


def follow_job(workspace: Workspace, run_id: str, kind: Kind = "train") -> Status:
    """Show a job: its place in the queue, its bar and live plots with Cancel, or why it stopped
    with "Start again". The whole page reruns when it ends. A job that is done shows nothing.
    """
    status = queue.status(workspace, run_id, kind)
    if status.active:
        st.fragment(_live, run_every=_pace(status))(workspace, run_id, kind, _pace(status))
    elif status.state not in ("none", "done"):
        show = st.error if status.state == "failed" else st.warning
        show(f"**{status.state.capitalize()}.** {plain(status.reason or '')}")
        st.button(
            "Start again",
            key=f"again-{run_id}-{kind}",
            on_click=queue.start,
            args=(workspace, run_id, kind),
        )
    return status


def describe(status: Status) -> str:
    """A few words for a table, such as "Queued, place 2" or "Running, 40%"."""
    if status.state == "queued" and status.place:
        return f"Queued, place {status.place}"
    if status.state == "running":
        return f"Running, {status.fraction:.0%}"
    return status.state.capitalize()


def draw_charts(status: Status, key: str) -> None:
    charts = progress_charts(status.points)
    columns = st.columns(2)
    for index, (title, figure) in enumerate(charts.items()):
        with columns[index % 2]:
            chart(figure, f"{key}-{title}", title)


def _pace(status: Status) -> float:
    """A class's waiting tabs must not slow the job that they are waiting for."""
    return _POLL_SECONDS_IN_QUEUE if (status.place or 0) > 1 else _POLL_SECONDS


def _live(workspace: Workspace, run_id: str, kind: Kind, pace: float) -> None:
    status = queue.status(workspace, run_id, kind)
    # Waiting for an end that is near shows the result sooner than the next poll would.
    left = status.elapsed / 2 if status.remaining is None else status.remaining
    if status.state == "running" and left < 2 * pace:
        deadline = time.monotonic() + pace
        while status.active and time.monotonic() < deadline:
            time.sleep(0.03)
            status = queue.status(workspace, run_id, kind)
    if not status.active or _pace(status) != pace:
        st.rerun()
    if status.state == "queued":
        stage, times = describe(status), "It starts when the jobs ahead of it have finished."
    else:
        rest = "" if status.remaining is None else f", about {duration(status.remaining)} left"
        stage, times = status.stage, f"{duration(status.elapsed)} elapsed{rest}."
    st.progress(status.fraction, plain(stage))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Cancel",
            key=f"cancel-{run_id}-{kind}",
            on_click=queue.cancel,
            args=(workspace, run_id, kind),
        )
        st.caption(f"{times} You can leave this page or close the tab.")
    if status.elapsed >= _SECONDS_WITHOUT_CHARTS:
        draw_charts(status, f"live-{run_id}-{kind}")
