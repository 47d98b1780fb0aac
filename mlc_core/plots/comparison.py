"""Plots of two runs, and of a sweep."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from mlc_core.evaluation.curves import Curve
from mlc_core.evaluation.wording import measure_title
from mlc_core.models.decision import p_symbol
from mlc_core.models.point import OperatingPoint
from mlc_core.plots import style
from mlc_core.plots.curves import SHARE_AXIS, line, p_title, recall_figure, recall_line, ring
from mlc_core.plots.grids import grid

_LOOKS = {"color": style.SERIES[0], "dash": "dash"}, {"color": style.SERIES[1]}


def overlaid(
    curves: Sequence[Curve], points: Sequence[OperatingPoint], names: Sequence[str], average: str
) -> tuple[go.Figure, go.Figure | None]:
    """Two runs' precision against recall, and F1 against p unless only one's p is a count."""
    trade_off = recall_figure([], average)
    against_p = style.base_figure(
        p_title(points[0].rule), measure_title(average, "f1"), yaxis=SHARE_AXIS
    )
    for curve, point, name, look in zip(curves, points, names, _LOOKS, strict=True):
        shown = style.escape(name, 40)
        trade_off.add_trace(recall_line(curve, average, shown, look, p_symbol(point.rule)))
        against_p.add_trace(line(curve["p"], curve[f"{average}_f1"], shown, look))

    def at_points(name: str) -> list[float]:
        return [np.interp(at.p, c["p"], c[name]) for at, c in zip(points, curves, strict=True)]

    trade_off.add_trace(ring(at_points(f"{average}_recall"), at_points(f"{average}_precision")))
    against_p.add_trace(ring(at_points("p"), at_points(f"{average}_f1")))
    return trade_off, against_p if len({at.rule == "top_k" for at in points}) == 1 else None


def label_gains(changes: dict[str, np.ndarray], names: Sequence[str], count: int = 8) -> go.Figure:
    """The `count` largest gains and losses among `Comparison.label_changes`."""
    change = changes["change"]
    order = np.argsort(-change, kind="stable")
    shown = np.r_[order[change[order] > 0][:count], order[change[order] < 0][-count:]]
    figure = style.base_figure(
        "Change in F1 (points)",
        "Label",
        height=110 + 22 * len(shown),
        margin={"t": 10},
        yaxis={"type": "category", "autorange": "reversed", "dtick": 1},
    )
    return figure.add_bar(
        x=(100 * change[shown]).tolist(),
        y=style.tick_names(names[label] for label in shown),
        orientation="h",
        marker_color=[style.F1 if change[label] > 0 else style.CHOSEN for label in shown],
        customdata=changes["support"][shown].tolist(),
        hovertemplate="%{y}: %{x:+.1f} points on %{customdata} rows<extra></extra>",
    )


def sweep_figure(
    titles: Sequence[str], ticks: Sequence[Sequence[float]], f1: np.ndarray, average: str
) -> go.Figure:
    """A line for one setting, a heat map for two; NaN is a run that has not finished.

    A click gives the place in `f1`.
    """
    names, title = (
        [[f"{value:g}" for value in each] for each in ticks],
        measure_title(average, "f1"),
    )
    if f1.ndim == 2:
        return grid(f1, names[0], names[1], (titles[0], titles[1], title), ".1%", row_height=52)
    x = np.array(ticks[0], float)
    spread_out = x[0] > 0 and x[-1] / x[0] > 15
    low, high = np.log10(x[[0, -1]]) if spread_out else x[[0, -1]]
    room = (high - low) / 20 or 1
    axis = {"tickvals": x, "ticktext": names[0], "range": [low - room, high + room]}
    figure = style.base_figure(
        titles[0],
        title,
        xaxis=axis | {"type": "log" if spread_out else "linear"},
        # Plotly would put a single value on an axis that runs past 100%.
        yaxis={
            "tickformat": ".1%",
            "range": None if np.unique(f1[f1 >= 0]).size > 1 else [0, 1.02],
        },
    )
    trace = line(x, f1, title, {"color": style.F1}, [[place] for place in range(len(x))])
    return figure.add_trace(trace | {"marker": {"size": 10}, "connectgaps": True})
