import numpy as np
import pytest
import scipy.linalg as la

from mlc_core.solvers.eigen import eigenpairs


@pytest.mark.parametrize("size", [1, 2, 57])
@pytest.mark.parametrize("order", ["C", "F"])
def test_eigenpairs_are_scipys(size, order):
    roots = np.random.default_rng(size).standard_normal((2, 3 * size, size), np.float32)
    matrix, metric = (np.array(root.T @ root, order=order) for root in roots)
    found = eigenpairs(matrix, metric)
    for ours, theirs in zip(found, la.eigh(matrix, metric), strict=True):
        np.testing.assert_allclose(abs(ours), abs(theirs), atol=1e-4)


def test_a_metric_that_is_not_positive_definite_is_an_error():
    with pytest.raises(np.linalg.LinAlgError):
        eigenpairs(np.eye(3), -np.eye(3))
