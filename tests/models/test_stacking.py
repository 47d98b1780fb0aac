from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from sklearn.linear_model import Ridge

from mlc_core.data.sample import sample_dataset
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset
from mlc_core.models.shared_stacker import fit_shared_stacker
from mlc_core.models.stacking import Mix, fit_stack, moments
from mlc_core.storable import flatten, rebuild


def test_each_label_has_its_own_ridge_and_rare_ones_the_pooled_one():
    random = np.random.default_rng(0)
    truth = np.arange(120)[:, None] < [60, 20, 4, 0]
    scores = (truth * 0.4 + random.random((3, 120, 4))).astype(np.float32)
    mix = fit_stack(moments(scores, truth, np.arange(120) % 5).sum(axis=0), "abc", "ac", 1.0)
    used = scores[[0, 2]]
    pooled = Ridge().fit(used.reshape(2, -1).T, truth.ravel())
    for label in range(4):
        oracle = Ridge().fit(used[:, :, label].T, truth[:, label]) if label < 2 else pooled
        expected = oracle.predict(used[:, :, label].T)
        np.testing.assert_allclose(
            mix.combine({"a": used[0], "c": used[1]})[:, label], expected, atol=1e-5
        )


def test_weights_by_hand_give_the_weighted_mean():
    scores = {"a": np.ones((1, 2), np.float32), "b": np.zeros((1, 2), np.float32)}
    np.testing.assert_allclose(Mix.by_hand({"a": 1.36, "b": 0.64}, 2).combine(scores), 0.68)


def stack(scores, truth):
    learned = sp.csr_array(truth[:1500])
    return fit_shared_stacker(
        {"a": scores[1500:].astype(np.float32)},
        truth[1500:],
        [(np.arange(1500), learned)],
        np.arange(1500) % 5,
    )[1]


def test_the_shared_stacker_is_calibrated_and_uses_label_correlations():
    random = np.random.default_rng(0)
    chance = random.random((3000, 6))
    truth = random.random(chance.shape) < chance**3
    chance[:, 0] = truth[:, 0]
    truth[:, 1], chance[:, 1] = truth[:, 0], 0.3
    probabilities = stack(chance, truth)
    assert np.abs(probabilities - chance[1500:] ** 3)[:, 2:].mean() < 0.05
    assert np.mean((probabilities[:, 1] > 0.5) == truth[1500:, 1]) > 0.98


def test_cross_fitted_scores_show_no_skill_on_noise():
    random = np.random.default_rng(0)
    truth = random.random((3000, 6)) < 0.3
    assert (
        abs(
            np.corrcoef(stack(random.random(truth.shape), truth).ravel(), truth[1500:].ravel())[
                0, 1
            ]
        )
        < 0.04
    )


def test_no_combiner_scores_a_row_whose_copy_it_learned_from():
    dataset = sample_dataset(300).take(np.repeat(np.arange(300), 3))
    run = train(dataset, preset("blend").changed({"combiner": "shared"}))
    assert run.stacker and set(run.turns) == set(range(5))
    assert (np.ptp(run.turns.reshape(-1, 3), axis=1) == 0).all()
    rows = run.rows("validation")
    for combiner in ("shared", "ridge"):
        point = run.point.changed(combiner=combiner)
        scores = run.scores("validation", point)
        np.testing.assert_allclose(scores[0::3], scores[1::3], atol=1e-5)
        again = run.model(point, rows[4]).scores(dataset.documents.take(rows[4:5]))
        np.testing.assert_allclose(again[0], scores[4], atol=1e-4)

    tree, arrays = flatten(run.split)
    del tree["fields"]["units"]
    stored_earlier = replace(run, split=rebuild(tree, arrays))
    assert (stored_earlier.turns == np.arange(len(rows)) % 5).all()
