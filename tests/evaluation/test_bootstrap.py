import numpy as np
import pytest

from mlc_core import metrics
from mlc_core.evaluation.bootstrap import draw_figures, margin


def scored(random, rows=600):
    truth = random.random((rows, 6)) < 0.25
    return truth, (0.35 * truth + 0.65 * random.random(truth.shape)).astype(np.float32)


@pytest.mark.parametrize("average", metrics.AVERAGES)
def test_margins_match_the_spread_over_fresh_samples(average):
    random, cuts = np.random.default_rng(0), np.array([0.6, 0.3, 0.45])
    fresh = [metrics.sweep(*scored(random), cuts) for _ in range(400)]
    truth, scores = scored(random)
    draws, own = draw_figures(truth, scores, cuts, average), metrics.sweep(truth, scores, cuts)
    for measure in metrics.MEASURES:
        name = f"{average}_{measure}"
        spread = 1.96 * np.std([figures[name] for figures in fresh], axis=0)
        assert margin(draws[measure]) == pytest.approx(spread, rel=0.3, abs=1e-6)
        assert draws[measure].mean(axis=0) == pytest.approx(own[name], abs=0.005)


def test_rows_sorted_by_outcome_have_the_margin_of_a_proportion():
    truth = np.ones((2000, 1), bool)
    given = (np.arange(2000) < 1000)[:, None]
    recall = draw_figures(truth, given, np.array([0.5]), "micro", blocks=400, draws=1000)["recall"]
    assert margin(recall)[0] == pytest.approx(1.96 * np.sqrt(0.25 / 2000), rel=0.12)


@pytest.mark.parametrize("average", metrics.AVERAGES)
def test_one_row_has_no_spread(average):
    draws = draw_figures(np.ones((1, 2), bool), np.ones((1, 2)), np.array([0.5]), average)
    assert margin(draws["f1"]) == 0
