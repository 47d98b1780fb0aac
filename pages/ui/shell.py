"""What every page starts with.

    shell.page("Curves")            # page set-up, navigation, the title; reads the URL
    run = shell.require_run()       # or stops, having said what to do next
    point = state.current_point(run)

A WorkbenchError that a page, a fragment or a callback lets through is shown as one sentence.
Catch it with `with shell.refusals():` where the rest of the page should still be drawn.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, NoReturn

import streamlit as st

from mlc_core.data.dataset import Dataset
from mlc_core.errors import WorkbenchError
from pages.ui import server, state
from pages.ui.chart import preload_chart
from pages.ui.jobs import follow_job
from pages.ui.text import plain

if TYPE_CHECKING:
    from mlc_core.models.run import Run

PRODUCT = "Multilabel Workbench"
ICONS = {
    "Home": ":material/home:",
    "Data": ":material/table:",
    "Configure": ":material/tune:",
    "Train": ":material/play_circle:",
    "Curves": ":material/show_chart:",
    "Documents": ":material/description:",
    "Compare": ":material/compare_arrows:",
    "Predict": ":material/label:",
    "Learn": ":material/school:",
}
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 3rem 2.5rem 4rem; }
[data-testid="stMainBlockContainer"] h1 { font-size: 2.1rem; }
[data-testid="stMainBlockContainer"] h2 { font-size: 1.5rem; }
[data-testid="stMainBlockContainer"] h3 { font-size: 1.2rem; }
[class*="st-key-unseen-"] { position: absolute; visibility: hidden; }
</style>"""


def page(name: str, lead: str | None = None) -> None:
    """Call this first. `lead` is a line under the title that says what the page is for."""
    title = PRODUCT if name == "Home" else name
    st.set_page_config(
        page_title=PRODUCT if name == "Home" else f"{name} · {PRODUCT}",
        page_icon="🏷️",  # A Material icon here would be fetched from the internet.
        layout="wide",
        initial_sidebar_state=210,
    )
    st.html(_STYLE)
    state.arrive(name)
    with st.sidebar:
        _navigation()
    st.title(title, anchor=False)
    if lead:
        st.caption(lead)
    if name != "Home":
        with server.LOADING_PANDAS:
            pass


def preload_widgets() -> None:
    """An unseen plot, table and formula: a browser is slow to draw its first ones."""
    preload_chart()
    with server.LOADING_PANDAS, st.container(key="unseen-table", width=200):
        st.dataframe({"x": [0]})
        st.markdown("$x^2$")


def link(name: str, label: str | None = None, /, **query: str) -> None:
    """A link to a page that carries the current data, run and point, and any further `query`."""
    st.page_link(_script(name), label=label or name, icon=ICONS[name], query_params=_query(query))


def go(name: str, **query: str) -> NoReturn:
    """Switch to a page now, carrying the same as `link`."""
    st.switch_page(_script(name), query_params=_query(query))


def empty(message: str, *next_pages: tuple[str, str]) -> NoReturn:
    """End an empty page with what to do next: `empty("No data yet.", ("Data", "Load a file"))`."""
    st.info(message)
    for name, label in next_pages:
        link(name, label)
    st.stop()


@contextmanager
def refusals() -> Iterator[None]:
    """Show a WorkbenchError from the block as one sentence, and carry on below it."""
    try:
        yield
    except WorkbenchError as error:
        server.show_refusal(error)


def require_dataset() -> Dataset:
    """The current data set; without one the page ends here."""
    with refusals():
        if (dataset := state.current_dataset()) is not None:
            return dataset
    empty("There is no data to work on yet.", ("Data", "Load a file"), ("Home", "Try the sample"))


def require_run() -> Run:
    """The current run; without one the page ends here. One in training is followed to its end."""
    with refusals():
        if (run := state.current_run()) is not None:
            if state.read_only():
                _published_notice()
            return run
        if run_id := state.current_run_id():
            status = follow_job(state.run_workspace(), run_id)
            if status.state == "done":
                st.rerun()
            if status.active:
                preload_chart()
                st.stop()
    if state.current_run_id():
        link("Train", "Choose another run, or train a new one")
        st.stop()
    if state.current_data_id():
        empty("Nothing has been trained on this data yet.", ("Train", "Train a model"))
    empty("There is no model yet.", ("Data", "Load a file"), ("Home", "Try the sample"))


def _published_notice() -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown("This run is published read-only. Tune it freely: only you see your changes.")
        if st.button("Copy to my workspace"):
            with refusals():
                state.copy_current_run()
                st.rerun()


def _navigation() -> None:
    with st.container(gap="xsmall"):
        for name in ICONS:
            link(name)
    lines = []
    with suppress(WorkbenchError):
        if data_id := state.current_data_id():
            lines.append(f"**Data** {plain(state.workspace().data_info(data_id).name, 60)}")
        if info := state.current_run_info():
            lines.append(f"**Run** {plain(info.name, 60)}")
    st.caption("  \n".join(lines))


def _script(name: str) -> str:
    return "app.py" if name == "Home" else f"pages/{name}.py"


def _query(extra: dict[str, str]) -> dict[str, Any]:
    # Another run or data set starts from its own operating point.
    return extra if {"run", "data"} & set(extra) else state.link_params() | extra
