"""The plots that grow while a job runs."""

from collections.abc import Iterable

import plotly.graph_objects as go

from mlc_core.plots import style
from mlc_core.progress import ChartPoint


def progress_charts(points: Iterable[ChartPoint]) -> dict[str, go.Figure]:
    """A figure for each chart that the points name; "Loss (a)" and "Loss (b)" share one.

    A later point replaces an earlier one at the same x.
    """
    charts: dict[str, dict[str, dict[float | str, ChartPoint]]] = {}
    for point in points:
        title, _, line = point.chart.removesuffix(")").partition(" (")
        charts.setdefault(title, {}).setdefault(line, {})[point.x] = point
    figures = {}
    for title, lines in charts.items():
        series = {name: list(by_x.values()) for name, by_x in sorted(lines.items())}
        every = [point for line_points in series.values() for point in line_points]
        figures[title] = (
            _bars(title, every) if isinstance(every[0].x, str) else _lines(title, series)
        )
    return figures


def _look(title: str) -> tuple[str, str]:
    """The colour and the number format."""
    return (style.F1, ".1~%") if "F1" in title else (style.SERIES[0], ".3~g")


def _bars(title: str, points: list[ChartPoint]) -> go.Figure:
    colour, digits = _look(title)
    figure = style.base_figure(title, points[0].x_title, height=max(280, 90 + 24 * len(points)))
    figure.add_bar(
        x=[point.y for point in points],
        y=style.tick_names((str(point.x) for point in points), 40),
        orientation="h",
        marker_color=colour,
        texttemplate=f"%{{x:{digits}}}",
    )
    figure.update_xaxes(tickformat=digits)
    return figure.update_yaxes(type="category", autorange="reversed")


def _lines(title: str, series: dict[str, list[ChartPoint]]) -> go.Figure:
    colour, digits = _look(title)
    first = next(iter(series.values()))[0]
    figure = style.base_figure(first.x_title, title, height=280)
    for index, (name, points) in enumerate(series.items()):
        x, y = zip(*sorted((point.x, point.y) for point in points), strict=True)
        line = {"color": colour, "dash": style.DASHES[index % len(style.DASHES)]}
        figure.add_scatter(x=x, y=y, name=style.escape(name), mode="lines+markers", line=line)
    figure.update_yaxes(tickformat=digits)
    if first.log_x:
        return figure.update_xaxes(type="log", dtick=1)
    return figure.update_xaxes(dtick=1 if max(map(len, series.values())) < 12 else None)
