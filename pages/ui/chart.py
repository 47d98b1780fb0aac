"""A Plotly figure on the page.

Streamlit's own chart is built afresh whenever its data changes, which takes longer than all the
rest of a slider's move. This one is redrawn in place, by chart.js.
"""

from collections.abc import Callable
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any

import streamlit as st
from starlette.responses import FileResponse
from starlette.routing import Route

if TYPE_CHECKING:
    import plotly.graph_objects as go

_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")
_FRAME = '<div class="chart" role="figure" data-testid="chart" style="contain: strict"></div>'


def library_route() -> Route:
    """Plotly's own copy of plotly.js, so that no page needs the internet."""
    library = resources.files("plotly") / "package_data" / "plotly.min.js"
    headers = {"Cache-Control": "max-age=3600"}
    return Route("/{base:path}plotly.min.js", lambda _: FileResponse(str(library), headers=headers))


def chart(
    figure: go.Figure, key: str, about: str, on_click: Callable[..., None] | None = None
) -> None:
    """`on_click` is a callback that takes the clicked point's `customdata` as its arguments."""
    if on_click:
        _mount(figure, key, about, "click", lambda chosen: on_click(*chosen))
    else:
        _mount(figure, key, about, None, lambda _: None)


def lasso_chart(figure: go.Figure, key: str, about: str, on_lasso: Callable[[list], None]) -> None:
    """`on_lasso` takes the `customdata` of the points inside the outline."""
    _mount(figure, key, about, "lasso", on_lasso)


def _mount(
    figure: go.Figure, key: str, about: str, reports: str | None, take: Callable[[Any], None]
) -> None:
    def chosen() -> None:
        if (choice := st.session_state[key].get("chosen")) is not None:
            take(choice)

    component = st.components.v2.component("chart", html=_FRAME, js=_SCRIPT, isolate_styles=False)
    height = int(figure.layout.height or 360)
    data = {"figure": figure.to_json(), "height": height, "about": about, "reports": reports}
    component(key=key, data=data, height=height, on_chosen_change=chosen)
