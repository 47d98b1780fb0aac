import json

import numpy as np
import plotly.graph_objects as go

from mlc_core.metrics import MEASURES
from mlc_core.plots import style
from mlc_core.plots.curves import against_p, precision_recall
from mlc_core.plots.documents import OUTCOME_COLOURS
from mlc_core.plots.progress import progress_charts
from mlc_core.progress import ChartPoint


def test_markup_templates_and_mathematics_are_escaped():
    assert style.escape("<b>$x$ %{y}</b>") == "&lt;b&gt;&#36;x&#36; &#37;{y}&lt;/b&gt;"


def test_shortened_names_stay_distinct():
    ticks = style.tick_names([f"{'a' * 30}{n}{'z' * 30}" for n in range(3)], 12)
    assert ticks == ["aaaaaaa…zzzz", "aaaaaaa…zzzz (2)", "aaaaaaa…zzzz (3)"]


def test_live_points_become_sorted_lines_and_bars():
    line = [ChartPoint("F1 by λ", "λ", x, y, True) for x, y in [(2, 0.1), (1, 0.2), (2, 0.3)]]
    charts = progress_charts([*line, ChartPoint("F1 by member", "Member", "<ridge>", 0.5)])
    assert (charts["F1 by λ"].data[0].x, charts["F1 by λ"].data[0].y) == ((1, 2), (0.2, 0.3))
    assert charts["F1 by λ"].layout.xaxis.type == "log"
    assert charts["F1 by member"].data[0].y == ("&lt;ridge&gt;",)


def test_charts_that_differ_only_in_brackets_share_a_figure():
    charts = progress_charts([ChartPoint(f"Loss ({name})", "λ", 1, 0.5) for name in "ab"])
    assert [line.name for line in charts["Loss"].data] == ["a", "b"]


def test_a_colour_has_one_meaning_on_a_screen():
    on_a_document = [*OUTCOME_COLOURS.values(), style.CHOSEN, style.FOR, style.AGAINST]
    assert len(set(on_a_document)) == len(on_a_document)
    assert style.CHOSEN not in style.SERIES


def test_unchecked_figures_are_what_plotly_would_make_of_them():
    random = np.random.default_rng(0)
    curve = {f"micro_{name}": random.random(50) for name in MEASURES} | {"p": np.arange(50) / 50}
    margins = {name: np.full(50, 0.01) for name in MEASURES}
    for draw in against_p, precision_recall:
        sent = json.loads(draw(curve, "micro", "1", 0.5, margins).to_json())
        assert json.loads(go.Figure(sent).to_json())["data"] == sent["data"]
        assert sent["layout"]["yaxis"].keys() >= {"title", "range", "tickformat"}
