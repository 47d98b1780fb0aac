"""The plots that grow while a job runs."""

from collections.abc import Iterable

import plotly.graph_objects as go

from mlc_core.plots import style
from mlc_core.progress import ChartPoint


def progress_charts(points: Iterable[ChartPoint]) -> dict[str, go.Figure]:
    """One figure for each chart that the points name. A later point replaces one at the same x."""
    charts: dict[str, dict[float | str, ChartPoint]] = {}
    for point in points:
        charts.setdefault(point.chart, {})[point.x] = point
    return {title: _chart(title, list(by_x.values())) for title, by_x in charts.items()}


def _chart(title: str, points: list[ChartPoint]) -> go.Figure:
    first = points[0]
    colour, y_format = (style.F1, ".1%") if "F1" in title else (style.SERIES[0], "")
    if isinstance(first.x, str):
        figure = style.base_figure(title, first.x_title, height=max(280, 80 + 24 * len(points)))
        values = [point.y for point in points]
        names = style.tick_names((str(point.x) for point in points), 40)
        figure.add_bar(x=values, y=names, orientation="h", marker_color=colour)
        figure.update_traces(texttemplate=f"%{{x:{y_format or '.3g'}}}")
        figure.update_xaxes(tickformat=y_format and ".0%")
        return figure.update_yaxes(type="category", autorange="reversed")
    points.sort(key=lambda point: point.x)
    figure = style.base_figure(first.x_title, title, height=280)
    x, y = [point.x for point in points], [point.y for point in points]
    figure.add_scatter(x=x, y=y, mode="lines+markers", line_color=colour)
    figure.update_yaxes(tickformat=y_format)
    return figure.update_xaxes(type="log" if first.log_x else "linear")
