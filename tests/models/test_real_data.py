"""The figures that the docs promise, on the sets that are quick enough for every test run."""

from itertools import pairwise

import pytest

from mlc_core.data.read import read_dataset
from mlc_core.metrics import figures
from mlc_core.models.member_settings import BASELINE
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset


@pytest.mark.parametrize(
    ("method", "name", "floors"),
    [
        ("blend", "reuters", {"micro_f1": 0.88, "example_f1": 0.92}),
        ("blend", "goemotions", {"example_f1": 0.575}),
        ("auto", "banking", {"micro_f1": 0.89, "macro_f1": 0.89, "example_f1": 0.86}),
    ],
)
def test_text_sets(shared, method, name, floors):
    folder = shared / "data" / name
    result = train(
        read_dataset(folder / "train.csv", test=folder / "test.csv"), preset(method)
    ).figures("test")
    assert all(result[figure] >= floor for figure, floor in floors.items()), result


def test_the_dictionary_method_on_aviation_reports(shared):
    folder = shared / "data" / "tmc2007"
    dataset = read_dataset(folder / "tmc2007-500-train.arff", test=folder / "tmc2007-500-test.arff")
    run = train(dataset, preset("dictionary"))
    baseline = run.stored_scores("test", BASELINE)[
        run.penalties(BASELINE).index(run.best_penalty(BASELINE))
    ]
    assert run.figures("test")["micro_f1"] >= 0.655
    assert run.figures("test")["micro_f1"] > figures(run.truth("test"), baseline >= 0.5)["micro_f1"]
    path = [run.figures("test", run.point.changed(penalty=2.0**power)) for power in range(-7, 2)]
    for smaller, larger in pairwise(path):
        assert larger["micro_recall"] > smaller["micro_recall"]
        assert larger["micro_precision"] < smaller["micro_precision"]
