"""What a lesson is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go

from mlc_core.evaluation.lessons.corpus import corpus
from mlc_core.models.settings import Settings
from pages.ui.chart import chart

# A control with these is part of the lesson's link.
IN_THE_URL: dict[str, Any] = {"bind": "query-params"}


@dataclass(frozen=True)
class Carry:
    """What the lesson's button takes to the user's own data, and those settings in words."""

    words: str
    settings: Settings


@dataclass(frozen=True)
class Lesson:
    """`draw` puts up the controls and the plots. `formulas` are LaTeX, explained by `symbols`."""

    title: str
    question: str
    draw: Callable[[], Carry]
    notice: str
    formulas: tuple[str, ...]
    symbols: str


def plot(figure: go.Figure, key: str, place: Any) -> None:
    """Under a steady key a plot is redrawn in place, without a flicker."""
    layout = figure.layout
    titles = layout.title.text, layout.xaxis.title.text, layout.yaxis.title.text
    with place:
        chart(figure, f"plot-{key}", "; ".join(filter(None, titles)))


def message_choice(place: Any) -> int:
    """A row of the lessons' corpus."""
    rows = list(corpus().examples)
    number = place.selectbox(
        "Message",
        range(1, len(rows) + 1),
        format_func=lambda number: f"{number}. {corpus().examples[rows[number - 1]]}",
        key="message",
        **IN_THE_URL,
    )
    return rows[number - 1]
