import numpy as np
import pytest
from sklearn.linear_model import orthogonal_mp
from sklearn.preprocessing import normalize

from mlc_core.solvers.omp import learn_dictionary, sparse_codes
from mlc_core.solvers.subspace import leading_eigenvectors

POINTS = np.random.default_rng(0).normal(size=(300, 12)).astype(np.float32)


@pytest.mark.parametrize("q", [1, 2, 5])
def test_codes_match_scikit_learn(q):
    atoms = normalize(np.random.default_rng(1).normal(size=(40, 12))).astype(np.float32)
    expected = orthogonal_mp(atoms.T.astype(float), POINTS.T.astype(float), n_nonzero_coefs=q).T
    np.testing.assert_allclose(sparse_codes(POINTS, atoms, q).toarray(), expected, atol=1e-3)


def test_pursuit_stops_at_copies_of_an_atom_and_at_zero_points():
    atoms = np.array([[1, 0, 0]] * 3, np.float32)
    codes = sparse_codes(np.array([[2, 1, 0], [0, 0, 0]], np.float32), atoms, 3)
    assert codes.toarray().tolist() == [[2, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize("q", [1, 3])
def test_learning_lowers_the_error_and_keeps_atoms_unit(q):
    rounds = list(learn_dictionary(POINTS, 20, q, 6, settled=0))
    last = rounds[-1]
    assert last.error < 0.95 * rounds[0].error
    assert last.error == pytest.approx(
        ((POINTS - last.codes @ last.atoms) ** 2).sum(axis=1).mean(), rel=1e-4
    )
    np.testing.assert_allclose(np.linalg.norm(last.atoms, axis=1), 1, atol=1e-5)


@pytest.mark.parametrize(("rank", "k", "found"), [(600, 20, 20), (7, 20, 7)])
def test_randomised_eigenvectors_are_close_and_stop_at_the_rank(rank, k, found):
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(600, rank)))[0]
    spectrum = 1 / np.arange(1, rank + 1) ** 1.5
    matrix = (basis * spectrum @ basis.T).astype(np.float32)
    values, vectors = leading_eigenvectors(lambda block: matrix @ block, 600, k)
    np.testing.assert_allclose(values, spectrum[:found], rtol=0.02)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(found), atol=2e-3)
