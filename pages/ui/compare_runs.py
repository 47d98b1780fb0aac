"""The table of all runs, and what can be done with the chosen ones."""

import pandas as pd
import streamlit as st

from mlc_core.evaluation import differences
from mlc_core.evaluation.wording import measure_title
from mlc_core.metrics import AVERAGES
from mlc_core.runs import queue
from mlc_core.runs.store import MAX_NAME_LENGTH, RunInfo
from mlc_core.units import duration
from pages.ui import shell, state
from pages.ui.compare_pair import show_pair
from pages.ui.jobs import describe
from pages.ui.text import plain
from pages.ui.widgets import ask_and_delete, share_column

_POLL_SECONDS = 0.5
_NAMED_IN_A_WARNING = 5


def runs_view(runs: list[RunInfo]) -> None:
    actions = st.container(horizontal=True, vertical_alignment="center")
    on_test = st.session_state.get("test-figures", False)
    ids = [info.id for info in runs]
    current = [place for place, run_id in enumerate(ids) if run_id == state.current_run_id()]
    shares = {
        measure_title(each, "f1"): share_column(measure_title(each, "f1")) for each in AVERAGES
    }
    event = st.dataframe(
        _table(runs, on_test),
        hide_index=True,
        placeholder="",
        height=min(600, 38 + 35 * len(runs)),
        row_height=35,
        # A selection is a list of places, so it must not outlive the list that it points into.
        key=f"runs-{hash(tuple(ids))}",
        on_select="rerun",
        selection_default={"selection": {"rows": current}},
        column_config=shares
        | {
            "Name": st.column_config.TextColumn(width=150),
            "Data": st.column_config.TextColumn(width=170),
            "Settings": st.column_config.TextColumn(
                width=240, help="The method, and where the run departs from it and from the others."
            ),
            "Rows": st.column_config.TextColumn(
                help="Only runs with the same entry here were scored on the same validation rows."
            ),
        },
    )
    st.caption(
        f"{'Test' if on_test else 'Validation'} figures, as trained. Compare figures here only "
        "within one set of rows; tick any two runs to compare them on the rows that they share."
    )
    st.toggle(
        "Show the test figures",
        key="test-figures",
        help="The final check. Choose a run by its validation figures, or these will flatter.",
    )
    with actions:
        _actions([runs[place] for place in event["selection"]["rows"]])
    watch(runs)


def _table(runs: list[RunInfo], on_test: bool) -> pd.DataFrame:
    changes = differences.summaries([info.settings for info in runs])
    # Numbered from the oldest, so that a new run does not rename the sets.
    sets = differences.row_sets([(info.content_id, info.settings) for info in runs[::-1]])[::-1]
    rows = []
    for info, change, number in zip(runs, changes, sets, strict=True):
        figures = info.test if on_test else info.validation
        settings = f"{info.settings.method}: {change}" if change else info.settings.method
        row: dict[str, object] = {"Name": info.name, "Data": info.data_name}
        row |= {
            "Settings": info.problem or settings,
            "Rows": "" if info.problem else f"set {number}",
        }
        for each in AVERAGES:
            row[measure_title(each, "f1")] = 100 * figures.get(f"{each}_f1", float("nan"))
        rows.append(row | {"Time": _time(info)})
    return pd.DataFrame(rows)


def _time(info: RunInfo) -> str:
    if info.problem:
        return "Unreadable"
    if info.finished:
        return duration(info.seconds or 0)
    return queue.status(state.workspace(), info.id).state.capitalize()


def _actions(chosen: list[RunInfo]) -> None:
    one = chosen[0] if len(chosen) == 1 and not chosen[0].problem else None
    two = len(chosen) == 2 and all(info.finished and not info.problem for info in chosen)
    st.button(
        "Compare two",
        type="primary",
        disabled=not two,
        help="Tick two finished runs.",
        on_click=show_pair,
        args=[info.id for info in sorted(chosen, key=lambda info: info.created)],
    )
    if st.button("Open", disabled=not one, icon=shell.ICONS["Curves"]) and one:
        open_run(one.id)
    if st.button("Start from its settings", disabled=not one) and one:
        state.select_data(one.data_id)
        state.set_draft_settings(one.settings)
        shell.go("Configure")
    with st.popover("Rename", disabled=not one):
        if one:
            with st.form(f"rename-{one.id}", border=False, width=320):
                key = f"name-{one.id}"
                st.text_input("New name", one.name, MAX_NAME_LENGTH, key)
                st.form_submit_button("Save", on_click=_rename, args=(one.id, key))
    delete_button("Delete", chosen)


def open_run(run_id: str) -> None:
    if run_id != state.current_run_id():
        state.select_run(run_id)
    shell.go("Curves")


def _rename(run_id: str, key: str) -> None:
    with shell.refusals():
        state.workspace().rename_run(run_id, st.session_state[key])


def delete_button(title: str, runs: list[RunInfo]) -> None:
    """Asks first, naming the runs."""

    def delete() -> None:
        for info in runs:
            state.workspace().delete_run(info.id)

    names = "; ".join(f"**{plain(info.name, 40)}**" for info in runs[:_NAMED_IN_A_WARNING])
    more = len(runs) - _NAMED_IN_A_WARNING
    question = f"Delete {names}{f' and {more} more' * (more > 0)}?"
    key = str(hash(tuple(info.id for info in runs)))
    ask_and_delete(title, question, delete, key, disabled=not runs)


def watch(runs: list[RunInfo]) -> None:
    """While any of these runs is under way: its progress, and a rerun each time that one ends."""
    workspace = state.workspace()
    waiting = [info for info in runs[::-1] if not info.finished and not info.problem]
    if active := [info for info in waiting if queue.status(workspace, info.id).active]:
        _progress(active)


@st.fragment(run_every=_POLL_SECONDS)
def _progress(active: list[RunInfo]) -> None:
    workspace = state.workspace()
    statuses = [queue.status(workspace, info.id) for info in active]
    if not all(status.active for status in statuses):
        st.rerun()

    def cancel() -> None:
        for info in active[::-1]:
            queue.cancel(workspace, info.id)

    behind = f" · {len(active) - 1} more to come" * (len(active) > 1)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = f"{plain(active[0].name, 70)}: {describe(statuses[0])}{behind}"
        st.progress(statuses[0].fraction, text)
        st.button("Cancel all" if behind else "Cancel", on_click=cancel)
