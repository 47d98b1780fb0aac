"""Plots for the lessons on mixing members and on tuning too much."""

import numpy as np
import plotly.graph_objects as go

from mlc_core.evaluation.lessons.blending import ALPHAS, Mixing, Tuning
from mlc_core.plots.style import CHOSEN, F1, NEUTRAL, SERIES, base_figure, translucent

_PARTS = {"validation": "Validation rows", "test": "Test rows"}
_FAINT = translucent(NEUTRAL, 0.55)


def alpha_figure(mixing: Mixing, alpha: float) -> go.Figure:
    best_alone = max(mixing.f1[0], mixing.f1[-1])
    figure = base_figure(
        f"α, the share of {mixing.names[0]}",
        "Micro F1",
        title="F1 of the mix",
        height=400,
        yaxis={"tickformat": ".0%", "range": [mixing.f1.min() - 0.03, mixing.f1.max() + 0.03]},
    )
    figure.add_scatter(x=ALPHAS, y=mixing.f1, name="Mix", line_color=F1, yhoverformat=".1%")
    figure.add_scatter(
        x=[0, 1],
        y=[best_alone] * 2,
        name="Better member alone",
        mode="lines",
        line={"color": NEUTRAL, "dash": "dash"},
        yhoverformat=".1%",
    )
    return figure.add_vline(alpha, line={"color": CHOSEN, "width": 2})


def errors_figure(mixing: Mixing) -> go.Figure:
    first, second = mixing.names
    kinds = [f"only<br>{first}", "both", f"only<br>{second}", "neither"]
    pairs, left = np.array(mixing.errors).T
    figure = base_figure(
        "Which member is wrong",
        "Message and label pairs",
        title="Where their errors differ",
        height=400,
        barmode="stack",
        legend_traceorder="normal",
        xaxis_tickangle=0,
    )
    figure.add_bar(x=kinds, y=left, name="Mix is wrong", marker_color=_FAINT)
    return figure.add_bar(x=kinds, y=pairs - left, name="Mix is right", marker_color=SERIES[1])


def tuned_f1_figure(tuning: Tuning) -> go.Figure:
    figure = base_figure(
        "Scored on", "Micro F1", title="The mean of all tries", height=400, yaxis_tickformat=".0%"
    )
    for name, f1, colour in (
        ("One threshold", tuning.pooled, NEUTRAL),
        ("One for each label", tuning.per_label, SERIES[0]),
    ):
        means = [f1[part].mean() for part in _PARTS]
        figure.add_scatter(
            x=list(_PARTS.values()),
            y=means,
            name=name,
            mode="lines+markers",
            marker={"color": colour, "size": 11},
            yhoverformat=".1%",
        )
    return figure


def gains_figure(tuning: Tuning) -> go.Figure:
    """One line for each try, from its gain on the rows that it tuned on to its gain on others."""
    figure = base_figure(
        "Scored on",
        "Points of micro F1",
        title="Each try's gain from per-label thresholds",
        height=400,
        yaxis={"tickformat": "+.0f", "dtick": 2},
    )
    gains = np.column_stack([100 * tuning.gains(part) for part in _PARTS])
    figure.add_scatter(
        x=[*_PARTS.values(), None] * len(gains),
        y=[value for pair in gains.tolist() for value in (*pair, None)],
        mode="lines+markers",
        line={"color": translucent(SERIES[0], 0.5), "width": 1},
        marker={"color": SERIES[0]},
        hovertemplate="%{y:+.1f}<extra></extra>",
    )
    return figure.add_hline(0, line={"color": NEUTRAL, "dash": "dash"})
