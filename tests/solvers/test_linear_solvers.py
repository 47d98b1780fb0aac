"""Each solver against scikit-learn's: the objective's value and the coefficients."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.special import expit
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import LinearSVC

from mlc_core.solvers.kernel_ridge import fit_kernel_ridge, similarities
from mlc_core.solvers.l1_logistic import fit_l1_logistic
from mlc_core.solvers.lbfgs import Design, fit_penalised, spectrum_of
from mlc_core.solvers.losses import loss_along, to_probabilities
from mlc_core.solvers.products import times, transposed
from mlc_core.solvers.ridge import fit_ridge
from mlc_core.solvers.svm import fit_svm


def log_losses(margins, y):
    return np.logaddexp(0, np.where(y, -margins, margins))


def test_ridge_matches_for_every_alpha(problem):
    X, Y = problem
    alphas = (0.8, 0.05, 30.0)
    tight, bias = fit_ridge(X, transposed(X), Y, alphas, tolerance=1e-6)
    usual, usual_bias = fit_ridge(X, transposed(X), Y, alphas)
    for index, alpha in enumerate(alphas):
        oracle = Ridge(alpha).fit(X.toarray().astype(float), Y)
        np.testing.assert_allclose(tight[index], oracle.coef_.T, atol=2e-4)
        np.testing.assert_allclose(bias[index], oracle.intercept_, atol=2e-4)

        def objective(w, b, alpha=alpha):
            return ((Y - X @ w - b) ** 2).sum() + alpha * (w**2).sum()

        best = objective(oracle.coef_.T, oracle.intercept_)
        assert objective(usual[index], usual_bias[index]) <= 1.001 * best


def test_l1_logistic_matches_for_every_c(problem):
    X, Y = problem
    Cs = (6.0, 2.0)
    tight, bias = fit_l1_logistic(transposed(X), Y, Cs, tolerance=1e-3)
    usual, usual_bias = fit_l1_logistic(transposed(X), Y, Cs)
    for index, C in enumerate(Cs):
        for label, y in enumerate(Y.T):
            oracle = LogisticRegression(alpha=1 / C, l1_ratio=1, solver="newton-cd", tol=1e-9)
            oracle.fit(X.astype(float), y)

            def objective(w, b, C=C, y=y):
                return np.abs(w).sum() + C * log_losses(X @ w + b, y).sum()

            best = objective(oracle.coef_[0], oracle.intercept_[0])
            ours = tight[index].toarray()[label]
            assert objective(ours, bias[index, label]) <= best * 1.00001
            assert (
                objective(usual[index].toarray()[label], usual_bias[index, label]) <= best * 1.003
            )
            np.testing.assert_allclose(ours, oracle.coef_[0], atol=0.08)


def test_a_label_that_never_varies_gets_a_constant(problem):
    X, Y = problem
    Y = np.column_stack([np.ones(len(Y), bool), np.zeros(len(Y), bool)])
    (weights,), bias = fit_l1_logistic(transposed(X), Y, (6.0,))
    assert weights.nnz == 0
    assert to_probabilities(bias).tolist() == [[1, 0]]


@pytest.mark.parametrize("scaled", [False, True])
def test_svm_matches(problem, scaled):
    X, Y = problem
    scales = np.random.default_rng(0).uniform(0.5, 2, (X.shape[1], Y.shape[1])) ** scaled
    weights, bias = fit_svm(X, Y, 0.5, scales if scaled else None, epochs=150)
    usual, usual_bias = fit_svm(X, Y, 0.5, scales if scaled else None)
    for label, y in enumerate(Y.T):
        scale = scales[:, label]
        oracle = LinearSVC(C=0.5, tol=1e-8, dual=False).fit(X.toarray() * scale, y)
        np.testing.assert_allclose(weights[:, label], oracle.coef_[0] * scale, atol=2e-3)
        assert bias[label] == pytest.approx(oracle.intercept_[0], abs=2e-3)

        def objective(w, b, y=y, scale=scale):
            gaps = np.maximum(0, 1 - np.where(y, 1, -1) * (X @ w + b))
            return (((w / scale) ** 2).sum() + b**2) / 2 + 0.5 * (gaps**2).sum()

        best = objective(oracle.coef_[0] * scale, oracle.intercept_[0])
        assert objective(usual[:, label], usual_bias[label]) <= 1.05 * best


@pytest.mark.parametrize("hinge", [False, True])
@pytest.mark.parametrize("penalty", [0.5, 2**-9])
def test_penalised_classifier_matches_with_its_bias_penalised(problem, penalty, hinge):
    X, Y = problem
    X = X * np.float32(5)
    mean = X.mean(axis=0).astype(np.float32)
    dense = np.column_stack([X[:, :10].toarray() ** 2, np.ones(len(Y), np.float32)])
    design, columns = Design(X, mean, dense), np.hstack([X.toarray() - mean, dense]).astype(float)
    spectrum = spectrum_of(design)
    tight, objective = fit_penalised(design, Y, penalty, spectrum, hinge=hinge, tolerance=1e-8)
    _, usual_objective = fit_penalised(design, Y, penalty, spectrum, hinge=hinge)

    options = {"fit_intercept": False, "tol": 1e-9, "max_iter": 5000}
    alpha = 2 * penalty * len(Y)
    oracle = (
        LinearSVC(C=1 / alpha, dual=False, **options)
        if hinge
        else LogisticRegression(alpha=alpha, **options)
    )
    expected = np.array([oracle.fit(columns, y).coef_[0] for y in Y.T])
    margins = columns @ expected.T
    losses = (
        np.maximum(0, 1 - np.where(Y, margins, -margins)) ** 2 if hinge else log_losses(margins, Y)
    )
    best = (losses.mean(axis=0) + penalty * (expected**2).sum(axis=1)).mean()
    np.testing.assert_allclose(tight, expected, atol=0.01)
    assert objective == pytest.approx(best, rel=1e-4)
    assert usual_objective == pytest.approx(best, rel=0.01)


def test_kernel_ridge_matches_and_fewer_landmarks_come_close(problem):
    X, Y = problem
    prior = Y.mean(axis=0)
    expected = (
        KernelRidge(kernel="rbf", gamma=0.7).fit(X.toarray(), Y - prior).predict(X.toarray())
        + prior
    )
    for landmarks, error in (transposed(X), 1e-3), (transposed(X[:-10]), 0.02):
        weights, bias = fit_kernel_ridge(X, sp.csr_array(Y), landmarks, 0.7, 1.0)
        assert np.abs(similarities(X, landmarks, 0.7) @ weights + bias - expected).mean() < error


def test_the_fast_loss_and_sigmoid_are_accurate():
    margins = np.linspace(-60, 60, 4001, dtype=np.float32)
    slopes, curvatures = np.empty((2, len(margins)), np.float32)
    total = loss_along(margins, margins, 0.0, np.ones_like(margins), False, slopes, curvatures)
    assert total == pytest.approx(log_losses(margins.astype(float), True).sum(), rel=1e-6)
    np.testing.assert_allclose(slopes, -expit(-margins), rtol=1e-5, atol=1e-15)
    np.testing.assert_allclose(
        to_probabilities(margins.copy()), expit(margins), rtol=1e-5, atol=1e-15
    )


@pytest.mark.parametrize("width", [1, 32, 45])
def test_products_match_and_a_row_does_not_depend_on_its_batch(problem, width):
    X, _ = problem
    weights = np.random.default_rng(0).normal(size=(X.shape[1], width)).astype(np.float32)
    for form in weights, sp.csr_array(weights):
        np.testing.assert_allclose(times(X, form), X @ weights, atol=1e-5)
        np.testing.assert_array_equal(times(X[[7]], form), times(X, form)[[7]])
    with pytest.raises(ValueError, match="Cannot multiply"):
        times(X, weights[1:])
