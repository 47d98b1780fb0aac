"""A Plotly figure on the page.

Streamlit's own chart is built afresh whenever its data changes, which takes longer than all the
rest of a slider's move. This one is redrawn in place, by chart.js.
"""

import functools
import json
import re
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any

import streamlit as st
from starlette.responses import Response
from starlette.routing import Route

if TYPE_CHECKING:
    import plotly.graph_objects as go

_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")
_FRAME = '<div class="chart" role="figure" data-testid="chart" style="contain: strict"></div>'
_WRAPPED = re.compile(
    rb"\(\s*function\(root, factory\).{,300}?var Plotly=\(\(\)=>\{(.*)return Plotly;\s*\}\)\);",
    re.DOTALL,
)


def library_route() -> Route:
    """Plotly's own copy of plotly.js, so that no page needs the internet."""
    # Compressing it at each request would hold up the server.
    headers = {"Cache-Control": "max-age=3600", "Content-Encoding": "identity"}
    return Route(
        "/{base:path}plotly.min.js", lambda _: Response(library(), 200, headers, "text/javascript")
    )


@functools.cache
def library() -> bytes:
    """Without its module wrapper, which adds over half to the time that Chromium takes to load it.

    V8 takes a `function` in brackets as a hint to compile it at once.
    """
    source = (resources.files("plotly") / "package_data" / "plotly.min.js").read_bytes()
    return _WRAPPED.sub(rb'"use strict";var Plotly=(function(){\1', source, count=1)


def chart(
    figure: go.Figure, key: str, about: str, on_click: Callable[..., None] | None = None
) -> None:
    """`on_click` is a callback that takes the clicked point's `customdata` as its arguments."""
    _mount(_described(figure, about, "click" if on_click else None), key, on_click)


def lasso_chart(figure: go.Figure, key: str, about: str, on_lasso: Callable[[list], None]) -> None:
    """`on_lasso` takes the `customdata` of the points inside the outline."""
    _mount(_described(figure, about, "lasso"), key, lambda *points: on_lasso(list(points)))


def preload_chart() -> None:
    """An unseen plot, since a browser takes over a second to draw its first one."""
    traces = [{"type": kind, "y": [0, 1], "text": ["a", "b"]} for kind in ("scatter", "bar")]
    figure = json.dumps({"data": traces, "layout": {"xaxis": {"title": {"text": "x"}}}})
    with st.container(key="unseen-chart", width=200):
        _mount({"figure": figure, "height": 200}, "preloaded")


def _described(figure: go.Figure, about: str, reports: str | None) -> dict[str, Any]:
    height = int(figure.layout.height or 360)
    return {"figure": figure.to_json(), "height": height, "about": about, "reports": reports}


def _mount(data: dict[str, Any], key: str, take: Callable[..., None] | None = None) -> None:
    def chosen() -> None:
        if take and (choice := st.session_state[key].get("chosen")) is not None:
            take(*choice)

    component = st.components.v2.component("chart", html=_FRAME, js=_SCRIPT, isolate_styles=False)
    component(key=key, data=data, height=data["height"], on_chosen_change=chosen)
