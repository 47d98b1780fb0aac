"""Set up a sweep, and watch it fill."""

from collections.abc import Sequence
from datetime import datetime

import streamlit as st

from mlc_core.evaluation import sweeps
from mlc_core.models.auto import resolve
from mlc_core.models.estimate import estimate, refuse_if_too_large
from mlc_core.models.settings import Settings
from mlc_core.plots.comparison import sweep_figure
from mlc_core.runs import queue
from mlc_core.runs.store import RunInfo
from mlc_core.units import duration
from pages.ui import shell, state
from pages.ui.chart import chart
from pages.ui.compare_pair import show_pair
from pages.ui.compare_runs import delete_button, open_run, watch
from pages.ui.text import percent, plain
from pages.ui.widgets import average_control, query_select, set_query

_DRAFT = "draft"


def sweeps_view(runs: list[RunInfo]) -> None:
    by_tag: dict[str, list[RunInfo]] = {}
    for info in runs:
        if info.sweep and not info.problem and sweeps.tagged_axes(info.sweep, info.settings):
            by_tag.setdefault(info.sweep, []).append(info)
    if not by_tag:
        st.caption("A sweep trains one run for each value of a setting, to show what it is worth.")
        _new_sweep(runs)
        return
    _results(by_tag)
    # A new key folds the form away once it has been used.
    key = f"new-sweep-{st.session_state.get('sweeps-queued', 0)}"
    folded = st.expander("New sweep", key=key, on_change="rerun")
    if folded.open:
        with folded:
            _new_sweep(runs)


def _new_sweep(runs: list[RunInfo]) -> None:
    dataset, data_id = shell.require_dataset(), state.current_data_id() or ""
    starts = {info.id: info for info in runs if info.data_id == data_id and not info.problem}
    titles = {info.id: info.name for info in starts.values()} | {_DRAFT: "The Configure page"}
    current = state.current_run_id()
    start = query_select(
        "Start from the settings of", "start", titles, current if current in starts else _DRAFT
    )
    base = resolve(dataset, starts[start].settings if start in starts else state.draft_settings())
    axes = sweeps.axes(base)
    chosen = st.multiselect(
        "Settings to vary (one or two)",
        list(axes),
        list(axes)[:1],
        format_func=lambda key: axes[key].title,
        max_selections=2,
    )
    texts = {}
    for column, key in zip(st.columns(2), chosen, strict=False):
        title = f"Values of {axes[key].title}"
        texts[key] = column.text_input(title, _listed(axes[key].suggested), help=axes[key].help)
    if not chosen:
        return
    with shell.refusals():
        values = {key: sweeps.parse_values(texts[key]) for key in chosen}
        planned = sweeps.plan(base, values)
        seconds = sum(_seconds(data_id, settings.model_dump_json()) for _, settings in planned)
        row = st.container(horizontal=True, vertical_alignment="center")
        # Not a callback: that would queue the values from before the last edit.
        pressed = row.button("Queue the runs", type="primary", icon=":material/play_arrow:")
        understood = "; ".join(f"{axes[key].title} = {_listed(values[key])}" for key in chosen)
        row.markdown(
            f"{len(planned)} runs on {plain(dataset.name, 50)}, with {plain(understood)}: about "
            f"{duration(seconds)}, less where they can reuse each other's stages."
        )
        if pressed:
            tag = sweeps.new_tag(chosen)
            for name, settings in planned:
                queue.train(state.workspace(), data_id, settings, name=name, sweep=tag)
            set_query(sweep=tag)
            st.session_state["sweeps-queued"] = st.session_state.get("sweeps-queued", 0) + 1
            st.rerun()


def _listed(values: Sequence[float]) -> str:
    return ", ".join(f"{value:g}" for value in values)


@st.cache_data(max_entries=256, show_spinner=False)
def _seconds(data_id: str, settings_json: str) -> float:
    """Refuses settings that cannot fit, before any run of their sweep is queued."""
    dataset = state.workspace().open_dataset(data_id)
    settings = Settings.model_validate_json(settings_json)
    refuse_if_too_large(dataset, settings)
    return estimate(dataset, settings).seconds


def _results(by_tag: dict[str, list[RunInfo]]) -> None:
    left, right = st.columns([3, 1], gap="medium")
    with left:
        titles = {tag: _title(tag, runs[0]) for tag, runs in by_tag.items()}
        tag = query_select("Sweep", "sweep", titles, next(iter(titles)))
    with right:
        average = average_control()
    runs = by_tag[tag]
    swept = sweeps.tagged_axes(tag, runs[0].settings)
    ticks, places = sweeps.arranged(swept, [info.settings for info in runs])
    cells, order = sweeps.standings(places, [info.validation for info in runs], average)
    ranked = [runs[place] for place in order]

    def against_best(*cell: int) -> None:
        clicked = runs[places[cell]]
        if len(ranked) > 1:
            show_pair((ranked[1] if clicked is ranked[0] else clicked).id, ranked[0].id)

    figure = sweep_figure([axis.title for axis in swept], ticks, cells, average)
    chart(
        figure, "sweep-figure", "Validation F1 for each value of the swept settings", against_best
    )
    st.caption(
        f"{len(ranked)} of {len(runs)} runs have finished, all on the same validation rows. Click "
        "one to see whether its gap to the best is more than noise."
    )
    watch(runs)
    with st.container(horizontal=True, vertical_alignment="center"):
        if ranked:
            f1 = ranked[0].validation[f"{average}_f1"]
            best = f"Best: **{plain(ranked[0].name, 70)}**, {percent(f1)}"
            st.markdown(best, width="stretch")
            if st.button("Open the best", icon=shell.ICONS["Curves"]):
                open_run(ranked[0].id)
        if len(ranked) > 1:
            ends = ranked[-1].id, ranked[0].id
            st.button("Compare worst and best", on_click=show_pair, args=ends)
        delete_button("Delete its runs", runs)
    _stopped(runs)


def _title(tag: str, info: RunInfo) -> str:
    swept = " × ".join(axis.title for axis in sweeps.tagged_axes(tag, info.settings))
    when = datetime.fromtimestamp(info.created)
    return f"{swept}: {info.settings.method} on {info.data_name}, {when:%d %b %H:%M}"


def _stopped(runs: list[RunInfo]) -> None:
    workspace = state.workspace()
    statuses = {info.id: queue.status(workspace, info.id) for info in runs if not info.finished}
    stopped = {run_id: status for run_id, status in statuses.items() if not status.active}
    stopped = {run_id: status for run_id, status in stopped.items() if status.state != "done"}
    if not stopped:
        return
    reasons = dict.fromkeys(status.reason or "Cancelled." for status in stopped.values())
    st.warning(f"Runs that did not finish: {len(stopped)}. {plain(' '.join(reasons))}")
    if st.button("Start them again"):
        for run_id in reversed(stopped):
            queue.start(workspace, run_id)
        st.rerun()
