"""Plots for the lessons on the dictionary method."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mlc_core.evaluation.lessons.dictionary import PENALTIES, PenaltyPath, Stages, Standardised
from mlc_core.evaluation.wording import penalty_name
from mlc_core.plots.style import (
    CHOSEN,
    METRIC_COLOURS,
    METRIC_NAMES,
    NEUTRAL,
    SERIES,
    base_figure,
    series_line,
    translucent,
)
from mlc_core.solvers.omp import Iteration

_FAINT = translucent(NEUTRAL, 0.55)
_MARKER = {"color": CHOSEN, "width": 2}
_SHOWN_LABELS = 5


def _by_epsilon(epsilon: float) -> dict[str, Any]:
    name = f"ε = {epsilon:g}" if epsilon else "Without ε"
    return {"name": name, "marker_color": SERIES[1] if epsilon else SERIES[0]}


def message_words_figure(result: Standardised) -> go.Figure:
    figure = base_figure(
        "Word (messages that have it)",
        "Standardised value",
        title="This message's words",
        height=400,
        showlegend=True,
    )
    own = result.own_words
    names = [f"{w} ({n})" for w, n in zip(result.words[own], result.frequencies[own], strict=True)]
    for epsilon, values in result.own_values.items():
        figure.add_bar(x=names, y=values, yhoverformat=".1f", **_by_epsilon(epsilon))
    return figure


def vocabulary_figure(result: Standardised) -> go.Figure:
    figure = base_figure(
        "Messages that have the word",
        "Largest standardised value",
        title="Every word",
        height=400,
        showlegend=True,
        xaxis={"type": "log", "tickvals": [1, 3, 10, 30, 100, 300]},
        yaxis_rangemode="tozero",
    )
    for epsilon, peaks in result.peaks.items():
        figure.add_scatter(
            x=result.frequencies,
            y=peaks,
            text=result.words.tolist(),
            mode="markers",
            hovertemplate="%{text}: %{y:.1f}",
            **_by_epsilon(epsilon),
        )
    return figure


def _stage(title: str, x_title: str, y_title: str, **layout: Any) -> go.Figure:
    return base_figure(x_title, y_title, title=title, height=230, **{"margin_t": 36} | layout)


def _values_figure(title: str, x_title: str, values: np.ndarray, **bar: Any) -> go.Figure:
    figure = _stage(f"{title}: {len(values)} values", x_title, "Value", bargap=0.1)
    line = {"color": SERIES[1], "width": 0.8}
    bar = {"hovertemplate": "%{x}: %{y:.2f}<extra></extra>"} | bar
    return figure.add_bar(
        x=np.arange(1, len(values) + 1), y=values, marker={"color": SERIES[1], "line": line}, **bar
    )


def stage_figures(stages: Stages) -> list[go.Figure]:
    """The four vectors that a message becomes, and then its highest scores."""
    by_word = {
        "hovertext": stages.words.tolist(),
        "hovertemplate": "%{hovertext}: %{y:.2f}<extra></extra>",
    }
    top = np.argsort(-stages.scores)[:_SHOWN_LABELS][::-1]
    scores = _stage("5. Classify: the top scores", "Score (✓ a true label)", "", xaxis_range=[0, 1])
    scores.add_bar(
        x=stages.scores[top],
        y=[stages.label_names[label] + " ✓" * int(stages.truth[label]) for label in top],
        orientation="h",
        marker_color=[SERIES[1] if score >= 0.5 else _FAINT for score in stages.scores[top]],
        hovertemplate="%{y}: %{x:.2f}<extra></extra>",
    )
    return [
        _values_figure("1. TF-IDF", "Word, commonest first", stages.tfidf, **by_word),
        _values_figure("2. Standardise", "Word, commonest first", stages.normalised, **by_word),
        _values_figure("3. PCA and contrast", "Direction", stages.points),
        _values_figure("4. Encode", "Atom", stages.encodings),
        scores.add_vline(0.5, line=_MARKER | {"dash": "dash"}),
    ]


def rebuilt_figure(stages: Stages) -> go.Figure:
    """The message's standardised words beside what its PCA values give back of them."""
    own = np.flatnonzero(stages.tfidf)
    figure = _stage("What k keeps of this message", "Word, commonest first", "Value", margin_t=58)
    words = stages.words[own].tolist()
    figure.add_bar(x=words, y=stages.normalised[own], name="Before PCA", marker_color=_FAINT)
    figure.add_bar(x=words, y=stages.rebuilt[own], name="Kept", marker_color=SERIES[1])
    return figure.update_yaxes(hoverformat=".1f")


def atoms_figure(points: np.ndarray, steps: Sequence[Iteration]) -> go.Figure:
    """The last step's atoms, dotted where they were before. A point has its main atom's colour."""
    square = {"range": [-1.3, 1.3], "constrain": "domain"}
    figure = base_figure(
        "First value",
        "Second value",
        height=470,
        margin_t=10,
        showlegend=False,
        hovermode=False,
        xaxis=square,
        yaxis=square | {"scaleanchor": "x"},
    )
    owners = abs(steps[-1].codes).argmax(axis=1) % len(SERIES)
    dots = {"color": np.array(SERIES)[owners].tolist(), "size": 6, "opacity": 0.6}
    traces = [{"x": points[:, 0], "y": points[:, 1], "mode": "markers", "marker": dots}]
    for step in steps[-2:]:
        look = {"width": 3.5} if step is steps[-1] else {"width": 1.5, "dash": "dot"}
        traces += [
            {"x": [-x, x], "y": [-y, y], "mode": "lines", "line": series_line(atom) | look}
            for atom, (x, y) in enumerate(step.atoms.tolist())
        ]
    return figure.add_traces(traces)


def atom_errors_figure(steps: Sequence[Iteration], iteration: int) -> go.Figure:
    errors = np.round([step.error for step in steps], 6)
    figure = base_figure(
        "Iteration",
        "Mean squared error",
        title="What the atoms cannot rebuild",
        height=290,
        margin_t=40,
        xaxis_dtick=1,
        yaxis_range=[-0.002, max(errors.max() * 1.1, 0.05)],
    )
    return figure.add_scatter(
        x=np.arange(1, len(steps) + 1),
        y=errors,
        mode="lines+markers",
        line_color=SERIES[1],
        hovertemplate="%{y:.4f}<extra></extra>",
    ).add_vline(iteration, line=_MARKER)


def penalty_figure(path: PenaltyPath, penalty: float, title: str) -> go.Figure:
    ticks = PENALTIES[::2]
    figure = base_figure(
        "λ",
        "Micro average",
        title=title,
        height=300,
        hovermode="x unified",
        xaxis={"type": "log", "tickvals": ticks, "ticktext": list(map(penalty_name, ticks))},
        yaxis={"range": [-0.03, 1.03], "tickformat": ".0%"},
    )
    for measure, values in path.rates.items():
        figure.add_scatter(
            x=PENALTIES, y=values, name=METRIC_NAMES[measure], line_color=METRIC_COLOURS[measure]
        )
    return figure.add_vline(penalty, line=_MARKER)


def score_spread_figure(path: PenaltyPath, penalty: float) -> go.Figure:
    figure = base_figure(
        "Score; a label is given from 0.5",
        "Share of pairs",
        height=190,
        barmode="overlay",
        bargap=0,
        xaxis_range=[0, 1],
        yaxis_tickformat=".0%",
    )
    for is_true, shares in path.shares.items():
        figure.add_bar(
            x=(path.bins[1:] + path.bins[:-1]) / 2,
            y=shares[PENALTIES.index(penalty)],
            name="True labels" if is_true else "Other labels",
            marker_color=translucent(SERIES[0], 0.8) if is_true else _FAINT,
        )
    return figure.add_vline(0.5, line={"color": NEUTRAL, "dash": "dash"})
