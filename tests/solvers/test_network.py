from dataclasses import replace

import numpy as np
import pytest

from mlc_core.solvers.network import fit_network


@pytest.fixture(scope="module")
def pairs():
    """Whether a pair is true depends on its label, and on the product of two inputs."""
    random = np.random.default_rng(0)
    inputs = np.c_[random.normal(size=(20_000, 3)), np.ones(20_000)].astype(np.float32)
    labels = random.integers(3, size=len(inputs))
    truth = (inputs[:, 0] * inputs[:, 1] + labels - 1 > 0).astype(np.float32)
    return inputs, labels, truth


@pytest.fixture(scope="module")
def network(pairs):
    emphasis = (np.arange(20_000) < 15_000).astype(np.float32)
    return fit_network(*pairs, emphasis, label_count=3, decay=0.01, seed=0)


def test_it_learns_what_no_linear_model_can(network, pairs):
    inputs, labels, truth = (array[15_000:] for array in pairs)
    assert ((network.logits(inputs, labels) > 0) == truth).mean() > 0.95


def test_logits_follow_the_formula(network, pairs):
    inputs, labels, _ = pairs
    hidden = np.maximum(inputs @ network.inner + network.by_label[labels], 0)
    expected = hidden @ network.outer + inputs @ network.direct
    np.testing.assert_allclose(network.logits(inputs, labels), expected, atol=1e-4)


@pytest.mark.parametrize("name", ["inner", "by_label", "outer", "direct"])
def test_weights_of_another_shape_are_refused(network, pairs, name):
    with pytest.raises(ValueError, match="does not fit"):
        replace(network, **{name: getattr(network, name)[:-1]}).logits(*pairs[:2])
