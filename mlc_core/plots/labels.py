"""Plots of single labels, from `mlc_core.evaluation.labels`."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from mlc_core.evaluation.curves import Curve
from mlc_core.plots import style
from mlc_core.plots.curves import WHOLE_SHARE_AXIS, recall_line, ring

_HEIGHT = 300
_ROUND_COUNTS = [digit * 10**power for power in range(7) for digit in (1, 3)]
_COUNT_AXIS = {"type": "log", "tickvals": _ROUND_COUNTS, "tickformat": ",d"}


def f1_against_support(table: dict[str, np.ndarray], names: Sequence[str]) -> go.Figure:
    """The labels of a `label_table` that have any support. A click gives [label number]."""
    shown = np.flatnonzero(table["support"])
    figure = style.base_figure(
        "Support: rows that have the label", "F1", xaxis=_COUNT_AXIS, yaxis=WHOLE_SHARE_AXIS
    )
    return figure.add_scatter(
        x=table["support"][shown].tolist(),
        y=table["f1"][shown].round(4).tolist(),
        mode="markers",
        marker={"color": style.F1, "size": 9 if len(shown) < 200 else 6, "opacity": 0.7},
        text=[style.escape(names[label], 80) for label in shown.tolist()],
        customdata=shown[:, None].tolist(),
        hovertemplate="%{text}<br>F1 %{y} on %{x} rows<extra></extra>",
    )


def label_precision_recall(curve: Curve, recall: float, precision: float) -> go.Figure:
    """A `threshold_curve`, and where the label is now. A click gives [threshold]."""
    figure = style.base_figure(
        "Recall", "Precision", height=_HEIGHT, xaxis=WHOLE_SHARE_AXIS, yaxis=WHOLE_SHARE_AXIS
    )
    trace = recall_line(curve, "micro", "By threshold", {"color": style.PRECISION}, "Threshold")
    return figure.add_traces([trace, ring([recall], [precision])])


def score_histogram(counts: dict[str, np.ndarray], threshold: float | None = None) -> go.Figure:
    edges = counts["edges"]
    figure = style.base_figure(
        "Score",
        "Documents (log scale)",
        height=_HEIGHT,
        barmode="group",
        bargap=0.1,
        yaxis=_COUNT_AXIS,
    )
    for name, colour in (("without", style.NEUTRAL), ("with", style.SERIES[0])):
        figure.add_bar(
            x=((edges[1:] + edges[:-1]) / 2).round(4).tolist(),
            y=counts[name].tolist(),
            name=f"{name.capitalize()} it",
            marker_color=colour,
        )
    if threshold is not None:
        look = {"color": style.CHOSEN, "dash": "dash"}
        figure.add_shape(
            type="line", x0=threshold, x1=threshold, y0=0, y1=1, yref="paper", line=look
        )
    return figure


def calibration_plot(bins: dict[str, np.ndarray]) -> go.Figure:
    figure = style.base_figure(
        "Mean score",
        "Share that has the label",
        height=_HEIGHT,
        xaxis={"range": [-0.04, 1.04]},
        yaxis=WHOLE_SHARE_AXIS | {"range": [-0.05, 1.05]},
    )
    ideal = {"color": style.NEUTRAL, "dash": "dot", "width": 1}
    figure.add_scatter(x=[0, 1], y=[0, 1], mode="lines", line=ideal, name="Ideal", hoverinfo="skip")
    return figure.add_scatter(
        x=bins["score"].tolist(),
        y=bins["share"].tolist(),
        name="Observed",
        mode="markers",
        marker={"color": style.SERIES[0], "size": (6 + 4 * np.log10(bins["rows"])).tolist()},
        text=[f"{count:,}" for count in bins["rows"]],
        hovertemplate="%{y} of %{text} documents that score about %{x:.2f}<extra></extra>",
    )
