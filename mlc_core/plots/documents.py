"""Pictures of documents: one document's scores and shares, and the map of many."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from mlc_core.evaluation.document_map import DocumentMap
from mlc_core.evaluation.scored import Scored, cuts
from mlc_core.plots import style

# A missed label costs recall and an extra one precision, so they take those colours.
OUTCOME_COLOURS = {
    "right": style.F1,
    "missed": style.RECALL,
    "extra": style.PRECISION,
    "missed and extra": style.SERIES[0],
    "predicted": style.SERIES[1],
    "": style.NEUTRAL,
}


def scores_figure(scored: Scored, labels: np.ndarray, before: Scored | None = None) -> go.Figure:
    """A bar for each label, and a tick at the score that the rule asks of it."""
    names = np.array(style.tick_names((scored.model.label_names[at] for at in labels), 24))
    scores, outcomes = scored.scores[labels], scored.outcomes[labels]
    needed = cuts(scored.model.decision, scored.scores, labels)
    figure = style.base_figure("Score", "Label", height=120 + 26 * len(labels), barmode="overlay")
    for outcome, colour in OUTCOME_COLOURS.items():
        if (inside := outcomes == outcome).any():
            figure.add_bar(
                x=scores[inside],
                y=names[inside],
                orientation="h",
                name=outcome.capitalize() or "Not given",
                showlegend=bool(outcome),
                marker_color=colour,
                hovertemplate="%{y}: %{x:.3f}",
            )
    marks = [("Rule's cut", needed, "line-ns", style.CHOSEN)]
    if before:
        marks.append(("Before the edit", before.scores[labels], "circle-open", style.NEUTRAL))
    for name, values, symbol, colour in marks:
        line = {"width": 2.5, "color": colour}
        size = 17 if symbol == "line-ns" else 9
        figure.add_scatter(
            x=values,
            y=names,
            mode="markers",
            name=name,
            marker={"symbol": symbol, "size": size, "color": colour, "line": line},
            hovertemplate="%{y}: %{x:.3f}",
        )
    shown = np.r_[0, 1, scores, np.nan_to_num(needed)]
    return figure.update_layout(
        xaxis={"range": [shown.min() - 0.02, shown.max() + 0.02], "fixedrange": True},
        yaxis=_downwards(names),
    )


def shares_figure(shares: Sequence[tuple[str, float]], x_title: str, y_title: str) -> go.Figure:
    names = style.tick_names((name for name, _ in shares), 46)
    values = np.array([value for _, value in shares])
    figure = style.base_figure(x_title, y_title, height=80 + 24 * max(len(shares), 3))
    figure.add_bar(
        x=values,
        y=names,
        orientation="h",
        marker_color=np.where(values > 0, style.FOR, style.AGAINST),
        hovertemplate="%{y}: %{x:+.3~g}<extra></extra>",
    )
    return figure.update_layout(yaxis=_downwards(names), xaxis_fixedrange=True, margin_t=8)


def _downwards(names: Sequence[str] | np.ndarray) -> dict[str, object]:
    return {"type": "category", "categoryarray": list(names)[::-1], "dtick": 1, "fixedrange": True}


def map_figure(
    drawn: DocumentMap,
    groups: Sequence[tuple[str, str, np.ndarray]],
    wanted: np.ndarray,
    previews: Sequence[str],
) -> go.Figure:
    """`groups` are (name, colour, which points); points that are not `wanted` are faint.

    A point's custom data is its row in the data set.
    """
    axis = {"showticklabels": False, "showgrid": False}
    figure = style.base_figure(
        "Map x (no unit)", "Map y (no unit)", height=460, dragmode="lasso", xaxis=axis, yaxis=axis
    )
    grouped = np.any([np.zeros_like(wanted), *(inside for _, _, inside in groups)], axis=0)
    layers = [
        ("Filtered out", style.translucent(style.NEUTRAL, 0.2), ~wanted),
        ("Other", style.translucent(style.NEUTRAL, 0.45), wanted & ~grouped),
        *((name, colour, wanted & inside) for name, colour, inside in groups),
    ]
    hovers = np.array([style.escape(line) for line in previews], object)
    names = style.tick_names(name for name, _, _ in layers)
    for name, (_, colour, inside) in zip(names, layers, strict=True):
        if inside.any():
            figure.add_scatter(
                x=drawn.places[inside, 0],
                y=drawn.places[inside, 1],
                customdata=drawn.rows[inside].tolist(),
                hovertext=hovers[inside],
                hoverinfo="text+name",
                mode="markers",
                name=name,
                marker={"color": colour, "size": 5 if len(wanted) > 1000 else 8},
            )
    return figure.update_layout(
        showlegend=True, legend_itemsizing="constant", modebar_orientation="v"
    )
