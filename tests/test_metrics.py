import numpy as np
import pytest
from sklearn.metrics import hamming_loss, precision_recall_fscore_support

from mlc_core.metrics import MEASURES, best_threshold, figures, sweep


def cases(seed):
    random = np.random.default_rng(seed)
    truth = random.random((60, 7)) < [0, 0.02, 0.1, 0.1, 0.2, 0.3, 0.3]
    return truth, (0.3 * truth + random.integers(0, 8, truth.shape) / 10).astype(np.float32)


@pytest.mark.parametrize("seed", range(4))
def test_figures_match_scikit_learn(seed):
    truth, scores = cases(seed)
    predicted = scores >= 0.65
    ours = figures(truth, predicted)
    both_empty = np.mean(~truth.any(axis=1) & ~predicted.any(axis=1))
    assert both_empty > 0
    for name, average in ("micro", "micro"), ("macro", "macro"), ("example", "samples"):
        expected = precision_recall_fscore_support(
            truth, predicted, average=average, zero_division=0
        )
        for measure, value in zip(MEASURES, expected, strict=False):
            assert ours[f"{name}_{measure}"] == pytest.approx(
                value + both_empty * (name == "example")
            )
    assert ours["hamming_error"] == pytest.approx(hamming_loss(truth, predicted))
    assert ours["labels_without_positives"] == (truth.sum(axis=0) == 0).sum()


def test_a_sweep_is_the_figures_at_each_cut_in_any_order():
    truth, scores = cases(0)
    cuts = np.random.default_rng(0).permutation(np.arange(12, dtype=np.float32) / 10)
    for name, values in sweep(truth, scores, cuts).items():
        np.testing.assert_allclose(values, [figures(truth, scores >= cut)[name] for cut in cuts])


@pytest.mark.parametrize("seed", range(4))
def test_the_best_threshold_is_the_best_of_all(seed):
    truth, scores = cases(seed)
    threshold, f1 = best_threshold(truth.ravel(), scores.ravel())
    assert f1 == pytest.approx(sweep(truth, scores, np.unique(scores))["micro_f1"].max())
    assert f1 == pytest.approx(figures(truth, scores >= threshold)["micro_f1"])
