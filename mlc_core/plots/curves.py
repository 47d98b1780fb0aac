"""Precision, recall and F1 as lines. Each point's `customdata` says what a click on it chooses."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mlc_core.evaluation.curves import Curve
from mlc_core.evaluation.wording import measure_title, penalty_name, rule_name
from mlc_core.metrics import MEASURES
from mlc_core.models.decision import RULES, p_symbol
from mlc_core.models.settings import Rule
from mlc_core.plots import style

SHARE_AXIS = {"tickformat": ".0%", "hoverformat": ".1%"}
WHOLE_SHARE_AXIS = SHARE_AXIS | {"range": [-0.02, 1.02]}
# For the plots that follow a slider: measuring their margins would draw them twice.
_FIXED_MARGINS = {"l": 64, "r": 18, "t": 44, "b": 52, "autoexpand": False}
_MOST_MARKERS = 40
_UNSEEN = "rgba(0,0,0,0)"


def p_title(rule: Rule) -> str:
    return "k, labels for each document" if rule == "top_k" else "p, where the rule cuts"


def line(
    x: Any, y: Any, name: str, look: Mapping[str, Any], choices: Sequence[Any] | None = None
) -> dict[str, Any]:
    """A trace, with markers if it is short."""
    return {
        "type": "scatter",
        "x": np.asarray(x).tolist(),
        "y": np.round(np.asarray(y, float), 5).tolist(),
        "name": name,
        "mode": "lines+markers" if len(x) <= _MOST_MARKERS else "lines",
        "line": {"width": 2.5, **look},
        "marker": {"size": 6, "color": look["color"]},
    } | ({"customdata": choices} if choices else {})


def band(x: Any, y: np.ndarray, margin: np.ndarray, colour: str) -> dict[str, Any]:
    x, y, margin = (values[~np.isnan(y)] for values in (x, y, margin))
    return {
        "type": "scatter",
        "x": np.r_[x, x[::-1]].tolist(),
        "y": np.r_[y + margin, (y - margin)[::-1]].clip(0, 1).round(4).tolist(),
        "mode": "none",
        "fill": "toself",
        "fillcolor": style.translucent(colour),
        "hoverinfo": "skip",
        "showlegend": False,
    }


def ring(x: Sequence[float], y: Sequence[float]) -> dict[str, Any]:
    """Marks the operating point."""
    return {
        "type": "scatter",
        "x": [float(value) for value in x],
        "y": [float(value) for value in y],
        "name": "Current",
        "mode": "markers",
        "marker": {
            "symbol": "circle-open",
            "size": 13,
            "color": style.CHOSEN,
            "line": {"width": 2.5},
        },
        "hoverinfo": "skip",
    }


def _measures(
    x: np.ndarray, curve: Curve, average: str, margins: Curve | None, chosen: float | None
) -> list[dict[str, Any]]:
    """For a figure whose `hovermode` is "x"."""
    values = {name: curve[f"{average}_{name}"] for name in MEASURES}
    # Where no label is given, precision is 0 only by convention.
    values["precision"] = np.where(sum(values.values()) > 0, values["precision"], np.nan)
    colours = style.METRIC_COLOURS
    traces = [band(x, values[name], margins[name], colours[name]) for name in MEASURES if margins]
    traces += [
        line(x, values[name], style.METRIC_NAMES[name], {"color": colours[name]})
        | {"hoverinfo": "skip"}
        for name in MEASURES
    ]
    # One unseen line takes the hovers and clicks for all three lines.
    readings = [
        f"Precision {precision:.1%}<br>Recall {recall:.1%}<br>F1 {f1:.1%}"
        for precision, recall, f1 in zip(*(curve[f"{average}_{n}"] for n in MEASURES), strict=True)
    ]
    choices = [[value] for value in x.tolist()]
    picker = line(x, values["f1"], "", {"color": _UNSEEN}, choices)
    traces.append(
        picker | {"mode": "lines", "text": readings, "hoverinfo": "x+text", "showlegend": False}
    )
    if chosen is not None:
        traces.append(ring([chosen] * 3, [np.interp(chosen, x, y) for y in values.values()]))
    return traces


def against_p(
    curve: Curve, average: str, rule: Rule, p: float | None = None, margins: Curve | None = None
) -> go.Figure:
    """A click gives [p]."""
    return style.quick_figure(
        _measures(curve["p"], curve, average, margins, p),
        p_title(rule),
        f"{average.capitalize()} average",
        yaxis=WHOLE_SHARE_AXIS,
        xaxis={"range": [0.5, float(curve["p"][-1]) + 0.5] if rule == "top_k" else [-0.02, 1.02]},
        hovermode="x",
        margin=_FIXED_MARGINS,
    )


def recall_line(
    curve: Curve, average: str, name: str, look: Mapping[str, Any], symbol: str = "p"
) -> dict[str, Any]:
    """Precision against recall, without the p at which no label is given at all."""
    recall, precision = curve[f"{average}_recall"], curve[f"{average}_precision"]
    shown = recall + precision > 0
    choices = [[p] for p in curve["p"][shown].tolist()]
    hover = f"{symbol} = %{{customdata[0]:.3~g}}<br>Precision %{{y}}<br>Recall %{{x}}"
    trace = line(recall[shown], precision[shown], name, look, choices)
    return trace | {"hovertemplate": f"{hover}<extra></extra>"}


def recall_figure(traces: list[dict], average: str, **layout: Any) -> go.Figure:
    return style.quick_figure(
        traces,
        measure_title(average, "recall"),
        measure_title(average, "precision"),
        xaxis=WHOLE_SHARE_AXIS,
        yaxis=WHOLE_SHARE_AXIS,
        **layout,
    )


def precision_recall(
    curve: Curve, average: str, rule: Rule, p: float | None = None, margins: Curve | None = None
) -> go.Figure:
    """A click gives [p]."""
    recall, precision = curve[f"{average}_recall"], curve[f"{average}_precision"]
    look = {"color": style.PRECISION}
    traces = [recall_line(curve, average, "Precision against recall", look, p_symbol(rule))]
    if margins:
        shown = recall + precision > 0
        spread = margins["precision"][shown]
        traces.insert(0, band(recall[shown], precision[shown], spread, style.PRECISION))
    if p is not None:
        traces.append(
            ring([np.interp(p, curve["p"], recall)], [np.interp(p, curve["p"], precision)])
        )
    return recall_figure(traces, average, margin=_FIXED_MARGINS, showlegend=False)


def against_penalty(
    curve: Curve,
    average: str,
    penalty: float | None = None,
    margins: Curve | None = None,
    baseline: Curve | None = None,
) -> go.Figure:
    """A click gives [λ]; the baseline's F1 cannot be chosen."""
    tried = curve["penalty"]
    ends = np.log2(np.r_[tried, baseline["penalty"] if baseline else []])
    powers = np.arange(np.floor(ends.min()), np.ceil(ends.max()) + 1)
    ticks = 2.0 ** powers[:: 1 + len(powers) // 12]
    figure = style.base_figure(
        "λ, the classifier's penalty",
        f"{average.capitalize()} average",
        xaxis={"type": "log", "tickvals": ticks, "ticktext": [penalty_name(t) for t in ticks]},
        yaxis=SHARE_AXIS,
        hovermode="x",
    )
    figure.add_traces(_measures(tried, curve, average, margins, penalty))
    if baseline:
        look = {"color": style.NEUTRAL, "dash": "dash"}
        f1 = baseline[f"{average}_f1"]
        trace = line(baseline["penalty"], f1, "F1 of the normalised baseline", look)
        figure.add_trace(trace | {"hoverinfo": "skip"})
    return figure


def rules_against_p(
    curves: Mapping[Rule, Curve], average: str, rule: Rule | None = None, p: float = 0.0
) -> go.Figure:
    """F1 for each rule; give top-k a figure of its own. A click gives [rule, p]."""
    figure = style.base_figure(
        p_title(next(iter(curves))),
        measure_title(average, "f1"),
        height=420,
        yaxis=SHARE_AXIS | {"rangemode": "tozero"},
        showlegend=True,
    )
    for name, curve in curves.items():
        look = style.series_line(list(RULES).index(name))
        choices = [[name, value] for value in curve["p"].tolist()]
        f1 = curve[f"{average}_f1"]
        title = f"{rule_name(name)} (best {f1.max():.1%})"
        figure.add_trace(line(curve["p"], f1, title, look, choices))
    if rule is not None and rule in curves:
        here = float(np.interp(p, curves[rule]["p"], curves[rule][f"{average}_f1"]))
        figure.add_trace(ring([p], [here]))
    return figure


def against_alpha(
    fixed: Curve, best: Curve, average: str, pair: Sequence[str], chosen: float | None = None
) -> go.Figure:
    """`alpha_curves` for two members. A click gives [α, p]."""
    first, second = (style.escape(name) for name in pair)
    figure = style.base_figure(
        f"α, from {second} alone (0) to {first} alone (1)",
        measure_title(average, "f1"),
        yaxis={"tickformat": ".1%"},
    )
    for curve, name, dash in ((fixed, "At the current p", "solid"), (best, "At the best p", "dot")):
        choices = np.c_[curve["alpha"], curve["p"]].tolist()
        look = {"color": style.F1, "dash": dash}
        figure.add_trace(line(curve["alpha"], curve[f"{average}_f1"], name, look, choices))
    if chosen is not None:
        figure.add_trace(
            ring([chosen], [np.interp(chosen, fixed["alpha"], fixed[f"{average}_f1"])])
        )
    return figure


def over_folds(curve: Curve, average: str) -> go.Figure:
    folds = np.arange(1, len(curve["first"]) + 1)
    figure = style.base_figure(
        "Stretch of the validation rows, in the file's order",
        f"{average.capitalize()} average",
        xaxis={"dtick": 1},
        yaxis=SHARE_AXIS,
        hovermode="x",
    )
    *lines, picker = _measures(folds, curve, average, None, None)
    picker["text"] = [
        f"Documents {first + 1:,} to {last + 1:,}<br>{text}"
        for first, last, text in zip(curve["first"], curve["last"], picker["text"], strict=True)
    ]
    return figure.add_traces([*lines, picker])
