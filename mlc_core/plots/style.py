"""One look for every plot. Colours are colour-blind-safe, and show on light and dark grounds.

Figures set no background or text colour, so they follow the page's theme.
"""

import html
from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

# Okabe and Ito's palette, without its yellow and black, which vanish on one ground or the other.
PRECISION = "#1f83c4"
RECALL = "#e69f00"
F1 = "#009e73"
METRIC_COLOURS = {"precision": PRECISION, "recall": RECALL, "f1": F1}
METRIC_NAMES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
# For lines that are not precision, recall or F1; it starts with colours that those do not use.
SERIES = ("#cc79a7", "#56b4e9", "#d55e00", "#8a8a8a", "#8f6fd6", "#a89a2c", "#44aa99", "#b5485d")
DASHES = ("solid", "dash", "dot", "dashdot")
NEUTRAL = "#8a8a8a"
# The current operating point, or whatever else is chosen.
CHOSEN = "#d55e00"
SEQUENTIAL = [[0, "rgba(31,131,196,0.06)"], [1, PRECISION]]
DIVERGING = [[0, CHOSEN], [0.5, "rgba(138,138,138,0.08)"], [1, PRECISION]]


def series_line(index: int) -> dict[str, str]:
    """A trace's `line`; once the colours run out, the dash changes."""
    lap, place = divmod(index, len(SERIES))
    return {"color": SERIES[place], "dash": DASHES[lap % len(DASHES)]}


def translucent(colour: str, opacity: float = 0.18) -> str:
    """A "#rrggbb" colour for a band."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def escape(text: object, limit: int | None = None) -> str:
    """Users' text for a title, tick, legend or hover, shown literally and cut to `limit`."""
    line = " ".join(str(text).split())
    if limit is not None and len(line) > limit:
        # Long names often differ only in how they end.
        tail = limit // 3
        line = f"{line[: limit - tail - 1]}…{line[len(line) - tail :]}"
    # Plotly reads "%{" as a template's field and "$" as mathematics.
    return html.escape(line, quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def tick_names(names: Iterable[str], limit: int = 28) -> list[str]:
    """Escaped, short, and still distinct, since Plotly merges categories of the same name."""
    seen: dict[str, int] = {}
    ticks = []
    for name in names:
        short = escape(name, limit)
        seen[short] = seen.get(short, 0) + 1
        ticks.append(short if seen[short] == 1 else f"{short} ({seen[short]})")
    return ticks


def base_figure(
    x_title: str, y_title: str, *, title: str | None = None, height: int = 360, **layout: Any
) -> go.Figure:
    """An empty figure with titled axes and its legend on top; `layout` overrides anything.

    Titles are used as given, so `escape` any that hold users' text.
    """
    figure = go.Figure(
        layout={
            # Copying a template would take longer than building most figures.
            "template": {},
            "height": height,
            "colorway": SERIES,
            "margin": {"l": 10, "r": 10, "t": 64 if title else 36, "b": 10},
            "title": {"text": title or "", "font": {"size": 15}, "x": 0, "y": 0.97},
            "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
            "hoverlabel": {"namelength": -1},
            "xaxis": {"title": {"text": x_title}, "automargin": True, "zeroline": False},
            "yaxis": {"title": {"text": y_title}, "automargin": True, "zeroline": False},
        }
    )
    return figure.update_layout(**layout) if layout else figure
