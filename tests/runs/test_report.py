import re

import numpy as np
import pytest

from mlc_core import preset, sample_dataset, train
from mlc_core.data.dataset import Dataset, Documents, as_features
from mlc_core.runs.report import report_html


def body(run, point=None):
    return report_html(run, point).rpartition("<body>")[2]


def test_the_report_shows_the_tuned_points_figures(blend_run):
    point = blend_run.point.changed(p=0.2)
    html = body(blend_run, point)
    validation, test = (blend_run.figures(part, point) for part in ("validation", "test"))
    assert validation != blend_run.figures("validation")
    cells = f"<td>{validation['micro_f1']:.1%}</td><td>{test['micro_f1']:.1%}</td>"
    assert f"<td>Micro F1</td>{cells}" in html and "p = 0.2," in html
    sections = ["Figures", "Data", "Curves", "Labels", "Typical errors", "Settings"]
    assert re.findall("<h2>(.*?)</h2>", html) == sections
    assert all(f"<tr><td>{name}</td>" in html for name in blend_run.label_names)


@pytest.mark.parametrize(
    "settings",
    [
        preset("auto").changed({"split": {"test": 0}}),
        preset("blend").changed({"decision": {"rule": "top_k", "p": 2}}),
        preset("dictionary").changed({"dictionary": {"k": 20, "d": 20}}),
    ],
    ids=["auto", "top-k", "dictionary"],
)
def test_every_kind_of_run_has_a_report(settings):
    html = body(train(sample_dataset(150), settings))
    assert html.count("Plotly.newPlot") == (8 if settings.method == "dictionary" else 7)
    assert ("<th>Test, " in html) == bool(settings.split.test)


def test_numeric_data_without_a_mistake():
    labels = np.arange(60)[:, None] % 2 == [0, 1]
    features = as_features(10 * labels + np.random.default_rng(0).random((60, 2)))
    dataset = Dataset.from_labels("easy", Documents(None, features), labels, ("a", "b"))
    assert "got exactly its labels" in body(train(dataset, preset("blend")))
