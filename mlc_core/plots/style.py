"""One look for every plot. Colours are colour-blind-safe, and show on light and dark grounds.

Figures set no background or text colour, so they follow the page's theme.
"""

import html
from collections import Counter
from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

# Based on Okabe and Ito's palette, whose yellow and black vanish on one ground or the other.
PRECISION = "#1f83c4"
RECALL = "#e69f00"
F1 = "#009e73"
METRIC_COLOURS = {"precision": PRECISION, "recall": RECALL, "f1": F1}
METRIC_NAMES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
# For lines that are not precision, recall or F1; it starts with colours that those do not use.
SERIES = ("#cc79a7", "#56b4e9", "#9c6b3f", "#8a8a8a", "#8f6fd6", "#a89a2c", "#44aa99", "#b5485d")
DASHES = ("solid", "dash", "dot", "dashdot")
NEUTRAL = "#8a8a8a"
# The current operating point, or whatever else is chosen.
CHOSEN = "#d55e00"
# What raises a label's score, and what lowers it.
FOR, AGAINST = "#8f6fd6", "#b5485d"
SEQUENTIAL = [[0, "rgba(31,131,196,0.06)"], [1, PRECISION]]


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
    return numbered_apart(escape(name, limit) for name in names)


def numbered_apart(names: Iterable[str]) -> list[str]:
    """A name that came before gains "(2)", then "(3)"."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def base_figure(
    x_title: str, y_title: str, *, title: str | None = None, height: int = 360, **layout: Any
) -> go.Figure:
    """An empty figure with titled axes and its legend on top; `layout` overrides anything.

    Titles are used as given, so `escape` any that hold users' text.
    """
    figure = go.Figure(layout=_layout(x_title, y_title, title, height))
    return figure.update_layout(**layout) if layout else figure


def quick_figure(traces: list[dict], x_title: str, y_title: str, **layout: Any) -> go.Figure:
    """For a plot that follows a slider: Plotly's checks would take most of the page's time.

    So no short forms such as `line_width`, and `layout` goes one level deep.
    """
    merged = _layout(x_title, y_title, None, 360)
    for name, value in layout.items():
        merged[name] = merged[name] | value if isinstance(merged.get(name), dict) else value
    return go.Figure({"data": traces, "layout": merged}, _validate=False)


def _layout(x_title: str, y_title: str, title: str | None, height: int) -> dict[str, Any]:
    return {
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
