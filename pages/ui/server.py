"""What starts and stops with the server."""

import functools
import importlib
import logging
import threading
import time
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st

from mlc_core.errors import WorkbenchError
from pages.ui.text import plain

# Held while pandas loads: Plotly, in another thread, would take it half-imported.
LOADING_PANDAS = threading.Lock()
_FOR_CURVES = "curves_views", "curves_labels"
_FOR_OTHER_PAGES = "data_sources", "document_views", "lessons"
_HEAD_START_SECONDS = 3


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    logging.getLogger("streamlit.error_util").addFilter(_is_a_fault)
    logging.getLogger("streamlit.runtime.app_session").addFilter(_is_no_late_poll)
    if not st.get_option("server.headless"):
        host, port = st.get_option("browser.serverAddress"), st.get_option("server.port")
        scheme = "https" if st.get_option("server.sslCertFile") else "http"
        address = f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}"
        threading.Timer(0.2, webbrowser.open, [address]).start()
    threading.Thread(target=_start_worker, daemon=True).start()
    try:
        yield
    finally:
        from mlc_core.runs.dispatcher import DISPATCHER

        DISPATCHER.stop()


def _start_worker() -> None:
    from mlc_core.runs.dispatcher import DISPATCHER
    from mlc_core.runs.files import remove_abandoned
    from mlc_core.runs.home import home_folder

    DISPATCHER.start()
    remove_abandoned(home_folder())


@functools.cache
def prepare_other_pages() -> threading.Thread:
    """Load their libraries while the visitor reads the home page."""

    def load() -> None:
        with LOADING_PANDAS:
            importlib.import_module("pandas")
        from mlc_core.runs.dispatcher import DISPATCHER
        from mlc_core.runs.warming import load_tuning_kernels

        load_tuning_kernels()
        _import_views(_FOR_CURVES)
        # A visitor who has already started a job is waiting for its curves.
        if DISPATCHER.busy:
            time.sleep(_HEAD_START_SECONDS)
        _import_views(_FOR_OTHER_PAGES)

    (loading := threading.Thread(target=load, daemon=True)).start()
    return loading


def _import_views(names: tuple[str, ...]) -> None:
    for name in names:
        importlib.import_module(f"pages.ui.{name}")


def show_refusal(error: Exception) -> bool:
    """A WorkbenchError that no page caught is one plain sentence, not a traceback."""
    if isinstance(error, WorkbenchError):
        st.error(plain(error))
    return isinstance(error, WorkbenchError)


def _is_a_fault(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], WorkbenchError))


def _is_no_late_poll(record: logging.LogRecord) -> bool:
    """A tab may ask once more after a job that has just ended, which is no news to anyone."""
    return not str(record.msg).startswith("The fragment with id")
