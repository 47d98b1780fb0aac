"""Tables drawn as coloured cells. A click gives [row, column] as numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mlc_core.evaluation.confusion import Confusion
from mlc_core.evaluation.curves import PLAIN_RULES
from mlc_core.evaluation.wording import rule_name
from mlc_core.plots import style

# Faint enough for the page's own text colour to be read on every cell, in both themes.
_GREENS = [[0, style.translucent(style.F1, 0.05)], [1, style.translucent(style.F1, 0.7)]]
_BLUES = [
    [0, style.translucent(style.PRECISION, 0.15)],
    [1, style.translucent(style.PRECISION, 0.8)],
]
_SIGNED = [
    [0, style.translucent(style.AGAINST, 0.8)],
    [0.5, style.translucent(style.NEUTRAL, 0.08)],
    [1, style.translucent(style.FOR, 0.8)],
]
_LONGEST_HOVER = 80


def grid(
    values: np.ndarray,
    rows: Sequence[str],
    columns: Sequence[str],
    titles: tuple[str, str, str],
    number_format: str,
    *,
    row_height: int = 30,
    **look: Any,
) -> go.Figure:
    """`titles` are those of the rows, the columns and the values. NaN leaves a cell empty."""
    across = style.tick_names(columns, 26)
    slanted = max(map(len, across), default=0) * len(across) > 100
    slant_room = 5 * max(map(len, across), default=0) * slanted
    figure = style.base_figure(
        titles[1],
        titles[0],
        height=100 + slant_room + row_height * len(rows),
        showlegend=False,
        # A click on an empty cell must not choose its neighbour.
        hoverdistance=4 if np.isnan(values).any() else 60,
        margin={"t": 10, "r": 10 + slant_room},
        xaxis=_axis(across) | {"side": "top", "tickangle": -40 if slanted else 0},
        yaxis=_axis(style.tick_names(rows, 34)) | {"range": [len(rows) - 0.5, -0.5]},
    )
    row, column = np.nonzero(~np.isnan(values))
    texts = [format(value, number_format) for value in values[row, column].tolist()]
    long_rows, long_columns = (
        [style.escape(name, _LONGEST_HOVER) for name in names] for names in (rows, columns)
    )
    hovers = [
        f"{titles[0]}: {long_rows[r]}<br>{titles[1]}: {long_columns[c]}<br>{titles[2]}: {text}"
        for r, c, text in zip(row, column, texts, strict=True)
    ]
    figure.add_heatmap(
        z=np.where(np.isnan(values), None, values).tolist(),  # type: ignore[call-overload]
        xgap=2,
        ygap=2,
        hoverinfo="skip",
        showscale=False,
        **{"colorscale": _GREENS} | look,
    )
    # A heat map's own cells take clicks even where empty, so unseen markers do that.
    return figure.add_scatter(
        x=column.tolist(),
        y=row.tolist(),
        mode="markers+text",
        marker={"symbol": "square", "size": row_height - 4, "color": "rgba(0,0,0,0)"},
        text=texts,
        hovertext=hovers,
        hoverinfo="text",
        customdata=np.c_[row, column].tolist(),
    )


def _axis(ticks: list[str]) -> dict[str, Any]:
    return {
        "tickvals": list(range(len(ticks))),
        "ticktext": ticks,
        "range": [-0.5, len(ticks) - 0.5],
        "showgrid": False,
        "ticklabeloverflow": "allow",
    }


def member_rule_map(f1: np.ndarray, members: Sequence[str], title: str) -> go.Figure:
    """The F1 of `member_rule_table`, whose rows are `members`."""
    rules = [rule_name(rule) for rule in PLAIN_RULES]
    return grid(f1, members, rules, ("Member", "Rule", title), ".1%")


def weights_map(weights: np.ndarray, labels: Sequence[str], members: Sequence[str]) -> go.Figure:
    """Stacking weights, (labels, members)."""
    titles = "Label", "Member", "Weight"
    return grid(weights, labels, members, titles, "z.2f", row_height=22, colorscale=_SIGNED, zmid=0)


def confusion_map(confusion: Confusion, names: Sequence[str], size: int = 18) -> go.Figure:
    """The cells of `confusion.grid(size)`."""
    missed, given, counts = confusion.grid(size)
    return grid(
        np.where(counts > 0, counts, np.nan),
        [names[label] for label in missed],
        [names[label] for label in given],
        ("Missed label", "Label given instead", "Documents"),
        ",.0f",
        row_height=26,
        colorscale=_BLUES,
        zmin=0,
    )
