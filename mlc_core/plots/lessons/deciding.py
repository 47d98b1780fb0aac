"""Plots for the lessons on averages and rules."""

import numpy as np
import plotly.graph_objects as go

from mlc_core.evaluation.lessons.deciding import Cut
from mlc_core.metrics import AVERAGES
from mlc_core.models.settings import Rule
from mlc_core.plots.style import (
    CHOSEN,
    METRIC_COLOURS,
    METRIC_NAMES,
    NEUTRAL,
    SERIES,
    base_figure,
    translucent,
)


def averages_figure(figures: dict[str, float]) -> go.Figure:
    figure = base_figure("Average", "Precision, recall and F1", height=380)
    for measure, colour in METRIC_COLOURS.items():
        figure.add_bar(
            x=[average.capitalize() for average in AVERAGES],
            y=[figures[f"{average}_{measure}"] for average in AVERAGES],
            name=METRIC_NAMES[measure],
            marker_color=colour,
            texttemplate="%{y:.0%}",
            textposition="outside",
            hoverinfo="skip",
        )
    return figure.update_yaxes(range=[0, 1.09], tickformat=".0%")


def cut_figure(scores: dict[str, float], cut: Cut) -> go.Figure:
    """The labels from the highest score down, with a line where the rule stops giving them."""
    values = np.array(list(scores.values()))
    order = np.argsort(-values, kind="stable")
    line = {"color": CHOSEN, "dash": "dash", "width": 2}
    place = int(cut.given.sum()) - 0.5
    figure = base_figure(
        "Score",
        "",
        height=200,
        margin_t=4,
        xaxis_range=[0, 1],
        yaxis_range=[len(values) - 0.4, -0.6],
        shapes=[{"type": "line", "x0": 0, "x1": 1, "y0": place, "y1": place, "line": line}],
    )
    return figure.add_bar(
        x=values[order],
        y=np.array(list(scores))[order].tolist(),
        orientation="h",
        marker_color=[SERIES[1] if on else translucent(NEUTRAL, 0.35) for on in cut.given[order]],
        hovertemplate="%{y}: %{x:.2f}<extra></extra>",
    )


def counts_figure(cuts: dict[Rule, Cut], p: float) -> go.Figure:
    """How many labels each rule gives, at every p."""
    counts = np.array([cut.counts for cut in cuts.values()])
    grid = next(iter(cuts.values())).grid
    names = [f"Rule {rule}" for rule in cuts]
    figure = base_figure("p", "", title="Labels given, at every p", height=210, margin_t=34)
    figure.add_heatmap(
        x=grid,
        y=names,
        z=counts,
        zmin=0,
        zmax=len(next(iter(cuts.values())).given),
        ygap=4,
        colorscale=[[0, translucent(SERIES[1], 0)], [1, translucent(SERIES[1], 0.9)]],
        showscale=False,
        hovertemplate="%{y} at p = %{x}: %{z}<extra></extra>",
    )
    stretches = [
        (float(grid[row == count].mean()), name, str(count))
        for name, row in zip(names, counts, strict=True)
        for count in np.unique(row)
    ]
    x, y, text = zip(*stretches, strict=True)
    figure.add_scatter(x=x, y=y, text=text, mode="text", hoverinfo="skip")
    figure.add_vline(p, line={"color": CHOSEN, "width": 2})
    return figure.update_layout(xaxis_range=[0, 1.005], yaxis_range=[len(names) - 0.5, -0.5])
