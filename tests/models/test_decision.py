import numpy as np
import pytest

from mlc_core.metrics import figures
from mlc_core.models.decision import RULES, Decision, tune_labels

LITERAL = {
    "1": lambda g, p: g >= min(p, g.max()),
    "2": lambda g, p: g >= p * g.max(),
    "3": lambda g, p: g >= min(p * g[g > 0].sum(), g.max()),
    "4": lambda g, p: g - g.mean() >= p * (g - g.mean()).max(),
    "threshold": lambda g, p: g >= p,
}


def chosen(rule, p, scores):
    return Decision.plain(rule, p, len(scores)).apply(np.array([scores]))[0].astype(int).tolist()


@pytest.mark.parametrize("rule", LITERAL)
@pytest.mark.parametrize("p", [0, 0.2, 0.55, 1])
def test_rules_follow_their_formulas(rule, p):
    scores = np.random.default_rng(0).uniform(-0.2, 1, (200, 8)).astype(np.float32)
    expected = [LITERAL[rule](row.astype(float), p) for row in scores]
    np.testing.assert_array_equal(Decision.plain(rule, p, 8).apply(scores), expected)


@pytest.mark.parametrize("rule", RULES)
def test_all_zero_scores_get_no_label(rule):
    assert chosen(rule, 1 if rule == "top_k" else 0.5, [0.0, 0.0, 0.0]) == [0, 0, 0]


def test_negative_and_equal_scores():
    for rule in "123":
        assert chosen(rule, 0.5, [-0.3, -0.1, -0.11]) == [0, 1, 0]
    assert chosen("4", 0.5, [0.2, 0.2, 0.2]) == chosen("2", 0.5, [0.2, 0.2, 0.2]) == [1, 1, 1]
    assert chosen("4", 0.5, [-0.2, -0.2]) == chosen("2", 0.5, [-0.2, -0.2]) == [1, 0]
    assert chosen("top_k", 2, [0.1, 0.5, 0.3]) == [0, 1, 1]
    assert chosen("top_k", 9, [0.1, 0.5]) == [1, 1]


def test_an_own_threshold_overrules_and_an_unlearnt_label_is_never_given():
    decision = Decision.plain("2", 0.5, 3)
    decision.own[0], decision.learnable[2] = 0.05, False
    assert decision.apply(np.array([[0.1, 0.4, 0.9]])).tolist() == [[True, True, False]]


@pytest.mark.parametrize("rule", RULES)
def test_a_curve_is_the_decision_at_each_p(rule):
    random = np.random.default_rng(0)
    truth, scores = random.random((50, 6)) < 0.3, random.integers(0, 20, (50, 6)) / 20
    curve = Decision.plain(rule, 1, 6).curve(truth, scores)
    for p, f1 in zip(curve["p"][::3], curve["example_f1"][::3], strict=True):
        assert f1 == pytest.approx(
            figures(truth, Decision.plain(rule, p, 6).apply(scores))["example_f1"]
        )


def test_a_rare_label_takes_the_pooled_threshold():
    truth = np.arange(40)[:, None] < [20, 6, 2]
    scores = np.where(truth, [0.9, 0.2, 0.05], [0.3, 0.1, 0.01]).astype(np.float32)
    np.testing.assert_allclose(tune_labels(truth, scores)[0], [0.6, 0.15, 0.6])
