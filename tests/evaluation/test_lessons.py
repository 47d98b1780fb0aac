"""Each lesson's "What to notice" is true of the data that it shows."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from mlc_core import metrics
from mlc_core.evaluation.lessons import blending, deciding, dictionary
from mlc_core.evaluation.lessons.corpus import corpus


def three_f1(predicted):
    return [deciding.grid_figures(predicted)[f"{average}_f1"] for average in metrics.AVERAGES]


def test_one_miss_costs_the_averages_differently():
    assert (deciding.GRID_START != deciding.GRID_TRUTH).sum() == 1
    micro, macro, example = three_f1(deciding.GRID_START)
    assert (micro, macro, example) == pytest.approx((16 / 17, 2 / 3, 5 / 6))

    first_refund_missed = deciding.GRID_TRUTH.copy()
    first_refund_missed[0, deciding.GRID_LABELS.index("refund")] = False
    same, *recovered = three_f1(first_refund_missed)
    assert same == micro and min(recovered) > 0.94


def test_the_four_rules_disagree_and_only_the_first_minds_the_scale():
    cuts = deciding.rule_cuts(deciding.START_SCORES, deciding.START_P)
    assert [cut.given.sum() for cut in cuts.values()] == [3, 4, 1, 2]
    halved = {name: score / 2 for name, score in deciding.START_SCORES.items()}
    for rule, cut in deciding.rule_cuts(halved, deciding.START_P).items():
        assert np.array_equal(cut.given, cuts[rule].given) == (rule != "1")
        assert cut.counts.min() == 1 and (np.diff(cut.counts) <= 0).all()
        assert cut.counts[cut.grid == deciding.START_P] == cut.given.sum()


def test_epsilon_tames_the_rare_word_and_spares_the_common_ones():
    for row in corpus().examples:
        result = dictionary.standardised(row, 0.01)
        frequencies = result.frequencies[result.own_words]
        without, tamed = result.own_values.values()
        common = frequencies >= 25
        assert frequencies[0] == 1 and without[0] > 4 * without[common].max()
        assert 0.5 < tamed[0] / without[0] < 0.55
        assert (tamed[common] / without[common] > 0.85).all()
        assert dictionary.standardised(row, 1.0).own_values[1.0].max() < 2


def test_a_larger_k_keeps_more_and_the_typing_slip_least():
    for row in corpus().examples:
        lost = []
        for k in dictionary.KS:
            stages = dictionary.stages(row, k)
            assert (len(stages.points), len(stages.encodings)) == (k, dictionary.ATOMS)
            lost.append(np.sum((stages.normalised - stages.rebuilt) ** 2))
        assert (np.diff(lost) < 0).all()

        stages = dictionary.stages(row, 50)
        own = np.flatnonzero(stages.tfidf)
        kept, frequencies = stages.rebuilt[own] / stages.normalised[own], corpus().frequencies[own]
        assert kept[frequencies == 1].max() < kept[frequencies >= 25].mean() / 2
    assert (np.diff(stages.kept_variance) > 0).all() and stages.kept_variance[-1] < 1


def test_atoms_settle_on_the_streaks_unless_q_spans_the_plane():
    steps = dictionary.atom_steps(5, 1)
    errors = [step.error for step in steps]
    assert (np.diff(errors) < 1e-6).all() and errors[-1] < errors[0] / 5
    x, y = steps[-1].atoms.T
    angles = np.sort(np.degrees(np.arctan2(y, x)) % 180)
    np.testing.assert_allclose(angles, dictionary.STREAK_DEGREES, atol=4)

    steps = dictionary.atom_steps(5, 2)
    assert steps[0].error < 1e-9
    np.testing.assert_allclose(steps[0].atoms, steps[-1].atoms, atol=1e-3)


def test_lambda_buys_recall_only_with_the_penalised_bias():
    penalised, free = dictionary.penalty_path(True), dictionary.penalty_path(False)
    precision, recall = penalised.rates["precision"], penalised.rates["recall"]
    assert (np.diff(precision) < 0.005).all() and precision[-1] < precision[0] - 0.2
    assert (np.diff(recall) > -0.005).all() and recall[-1] > recall[0] + 0.1
    assert (np.diff(free.rates["recall"]) <= 0).all() and free.rates["recall"][-1] < 0.05

    middles = (free.bins[1:] + free.bins[:-1]) / 2
    assert penalised.shares[False][-1] @ middles == pytest.approx(0.5, abs=0.06)
    assert free.shares[False][-1] @ middles == pytest.approx(corpus().truth.mean(), abs=0.02)


def test_the_free_bias_is_scikit_learns():
    features, design = dictionary._features(dictionary._PENALTY_K)
    held_out, penalty = features.design(corpus().held_out).dense[:, :-1], 1 / 8
    model = LogisticRegression(alpha=2 * penalty * len(corpus().truth))
    predicted = [model.fit(design.dense[:, :-1], y).predict(held_out) for y in corpus().truth.T]
    expected = metrics.figures(corpus().held_out_truth, np.column_stack(predicted))
    recall = dictionary.penalty_path(False).rates["recall"][dictionary.PENALTIES.index(penalty)]
    assert recall == pytest.approx(expected["micro_recall"], abs=0.02)


@pytest.mark.parametrize("pair", ["Neighbours and centroid", "Logistic and neighbours"])
def test_a_mix_of_unlike_members_beats_both(pair):
    mixing = blending.mixing(pair, 0.5)
    assert mixing.f1[blending.ALPHAS.index(0.5)] > max(mixing.f1[0], mixing.f1[-1]) + 0.005
    first, both, second, _ = np.array(mixing.errors)
    one_sided, left = first + second
    assert left < one_sided / 2 and both[1] > 0.95 * both[0]


def test_a_mix_of_twins_gains_nothing():
    mixing = blending.mixing("Two logistic models", 0.5)
    assert mixing.f1.max() < max(mixing.f1[0], mixing.f1[-1]) + 0.003
    (first, _), (both, _), (second, _), _ = mixing.errors
    assert both > 3 * (first + second)


def test_per_label_thresholds_gain_on_validation_rows_and_lose_on_test_rows():
    tunings = [blending.tuning(rows) for rows in blending.VALIDATION_SIZES]
    for tuning in tunings:
        assert tuning.gains("validation").mean() > 0 > tuning.gains("test").mean()
    assert tunings[-1].gains("validation").mean() < tunings[0].gains("validation").mean() / 2
