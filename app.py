"""The home page. Start it with `mlc` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from pages.ui import chart, guard, server


def home() -> None:
    from mlc_core.data.sample import sample_dataset
    from mlc_core.models.settings import preset
    from mlc_core.runs import queue
    from pages.ui import shell, state
    from pages.ui.storage import storage_panel

    shell.page("Home")
    st.markdown(
        "Train a classifier that gives each document any number of labels, from the spreadsheet "
        "or data file that you already have. Then tune precision against recall, see where and "
        "why it goes wrong, and take the model away to label new documents."
    )
    if pressed := st.button("Train on the sample", type="primary", icon=":material/play_arrow:"):
        chart.preload_chart()
        with shell.refusals():
            data_id = state.set_dataset(sample_dataset())
            state.select_run(queue.train(state.workspace(), data_id, preset()))
            shell.go("Curves")
    st.caption("The sample is synthetic: a few thousand short, generated documents.")
    shell.link("Data", "Load your own data")
    shell.link("Learn", "Learn how the methods work")
    storage_panel()
    # Preloading stalls the browser, so a visitor who clicks at once goes first.
    server.prepare_other_pages().join(timeout=1)
    state.open_run_ahead()
    if not pressed:
        shell.preload_widgets()


# Streamlit imports this file once, to find the server, and runs it as a script for each visit.
if __name__ == "__main__":
    home()
else:
    app = st.App(
        __file__,
        lifespan=server.lifespan,
        routes=[chart.library_route()],
        middleware=[Middleware(guard.Guard)],
        on_script_error=server.show_refusal,
    )
