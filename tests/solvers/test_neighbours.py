import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.neighbors import NearestNeighbors

from mlc_core.solvers.neighbours import largest, nearest, vote
from mlc_core.solvers.products import transposed


def test_neighbours_and_their_vote_match_scikit_learn(problem):
    X, Y = problem
    found, similarity = nearest(X[:50], transposed(X[50:]), 7)
    distance, expected = (
        NearestNeighbors(n_neighbors=7, metric="cosine").fit(X[50:]).kneighbors(X[:50])
    )
    np.testing.assert_array_equal(found, expected)
    weights = 1 - distance[:, :3]
    votes = np.einsum("qk,qkl->ql", weights, Y[50:][expected[:, :3]]) / weights.sum(
        axis=1, keepdims=True
    )
    np.testing.assert_allclose(vote(found, similarity, 3, sp.csr_array(Y[50:])), votes, atol=1e-5)


def test_an_empty_document_has_no_neighbours_and_no_votes(problem):
    X, Y = problem
    found, similarity = nearest(sp.csr_array((1, X.shape[1]), dtype=np.float32), transposed(X), 3)
    assert found.tolist() == [[-1, -1, -1]]
    assert not vote(found, similarity, 3, sp.csr_array(Y)).any()


def test_largest_is_a_stable_sort_for_any_width():
    random = np.random.default_rng(0)
    for width in 5, 32, 33, 100:
        values = random.integers(-5, 5, (20, width)).astype(np.float32)
        np.testing.assert_array_equal(
            largest(values, 5)[0], np.argsort(-values, kind="stable")[:, :5]
        )


@pytest.mark.parametrize("k", [1, 16, 50])
@pytest.mark.parametrize("floor", [-np.inf, 0, 2.5])
def test_largest_misses_nothing_in_long_rows_with_ties_and_extremes(k, floor):
    random = np.random.default_rng(k)
    for width in 64, 255, 256, 1000:
        values = random.normal(size=(40, width)).astype(np.float32)
        values[:10] = values[:10].round()
        values[10:15].sort()
        values[15], values[16, 3:], values[17, ::50], values[18, ::3] = 1, -np.inf, np.inf, np.nan
        order = np.argsort(-values, kind="stable")[:, :k]
        expected = np.take_along_axis(values, order, axis=1)
        found, best = largest(values, k, floor)
        np.testing.assert_array_equal(found, np.where(expected > floor, order, -1))
        np.testing.assert_array_equal(best, np.where(expected > floor, expected, floor))


def test_a_documents_neighbours_are_the_same_alone_and_among_many():
    random = np.random.default_rng(0)
    present = random.random((700, 300)) < 1 / np.arange(1, 301)
    X = sp.csr_array(present * random.random(present.shape), dtype=np.float32)
    index = transposed(X[400:])
    for together, alone in zip(nearest(X, index, 20), nearest(X[:9], index, 20), strict=True):
        np.testing.assert_array_equal(together[:9], alone)
