"""The button that queues a run, with what it will cost."""

from typing import TYPE_CHECKING

import streamlit as st

from mlc_core.data.dataset import Dataset
from mlc_core.errors import WorkbenchError
from mlc_core.models.settings import Settings
from mlc_core.runs import queue
from mlc_core.units import duration, size
from pages.ui import shell, state
from pages.ui.text import plain

if TYPE_CHECKING:
    from mlc_core.models.estimate import Estimate


def train_button(
    dataset: Dataset, settings: Settings | WorkbenchError, primary: bool = True
) -> None:
    """Off, with the reason beside it, where the settings are not valid or the run cannot fit."""
    data_id = state.current_data_id() or ""
    cost = settings if isinstance(settings, WorkbenchError) else _cost(data_id, dataset, settings)
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button(
            "Train" if primary else "Train another run",
            type="primary" if primary else "secondary",
            icon=":material/play_arrow:",
            disabled=isinstance(cost, WorkbenchError),
            key="train",
        )
        if isinstance(cost, WorkbenchError):
            st.error(plain(cost))
        elif isinstance(settings, Settings):
            st.markdown(
                f"**{settings.method.capitalize()}** on {plain(dataset.name, 50)}: "
                f"about {duration(cost.seconds)} and {size(cost.bytes)} of memory."
            )
    if pressed and isinstance(settings, Settings):
        with shell.refusals():
            state.select_run(queue.train(state.workspace(), data_id, settings))
            shell.go("Train")


def _cost(data_id: str, dataset: Dataset, settings: Settings) -> Estimate | WorkbenchError:
    try:
        state.workspace().refuse_unlisted_encoder(settings)
        return _estimate(data_id, settings.model_dump_json(), dataset, settings)
    except WorkbenchError as refusal:
        return refusal


@st.cache_resource(max_entries=64, show_spinner=False)
def _estimate(data_id: str, settings_json: str, _dataset: Dataset, _settings: Settings) -> Estimate:
    from mlc_core.models.estimate import estimate, refuse_if_too_large

    refuse_if_too_large(_dataset, _settings)
    return estimate(_dataset, _settings)
