"""The dictionary pipeline against a dense transcription of the paper's formulas."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from mlc_core.data.dataset import Dataset, Documents, as_features
from mlc_core.models.member_settings import BASELINE
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset

K, D, PENALTY = 8, 20, 1 / 32


@pytest.fixture(scope="module")
def dataset():
    random = np.random.default_rng(0)
    topics = random.random((300, 4)) < [0.5, 0.3, 0.2, 0.02]
    X = random.poisson(0.2 + topics @ random.gamma(0.5, 1.5, (4, 25))).astype(float)
    X[:, 0] = 3
    return Dataset.from_labels("counts", Documents(features=as_features(X)), topics, "abcd")


def settings(**changes):
    return preset("dictionary").changed(
        {"dictionary": {"k": K, "d": D, "penalty": PENALTY} | changes}
    )


def transcription(X, fit, classifier_input, contrast, epsilon, rounds):
    def std(A):
        return (A - A[fit].mean(0)) / np.sqrt(A[fit].var(0) + epsilon)

    def contrasted(A):
        return (
            (A - A.mean(1, keepdims=True)) / np.sqrt(A.var(1, keepdims=True) + epsilon)
            if contrast
            else A
        )

    low, span = X[fit].min(0), np.ptp(X[fit], axis=0)
    normalised = std(2 * (X - low) / np.where(span, span, np.inf) - 1)
    components = np.linalg.svd(normalised[fit])[2][:K].T
    S = contrasted(
        normalised @ (components * np.sign(components[np.abs(components).argmax(0), range(K)]))
    )
    atoms = S[fit][np.random.default_rng(0).choice(len(fit), D, replace=False)]
    for _ in range(rounds):
        matches = S[fit] @ (atoms / np.linalg.norm(atoms, axis=1, keepdims=True)).T
        atoms = (matches * (np.abs(matches) == np.abs(matches).max(1, keepdims=True))).T @ S[fit]
    encodings = contrasted(
        np.maximum(S @ (atoms / np.linalg.norm(atoms, axis=1, keepdims=True)).T, 0)
    )
    parts = {"normalised": normalised, "pca": S, "encodings": encodings}
    Z = np.hstack([parts[name] for name in classifier_input.split("+")])
    return np.column_stack([Z if classifier_input == "normalised" else std(Z), np.ones(len(X))])


@pytest.mark.parametrize(
    ("classifier_input", "contrast", "epsilon"),
    [
        ("pca+encodings", True, 0.01),
        ("pca+encodings", False, 1e-6),
        ("pca", True, 0.01),
        ("encodings", True, 0.01),
        ("normalised+encodings", True, 0.5),
        ("normalised", True, 0.01),
    ],
)
def test_features_and_scores_follow_the_formulas(dataset, classifier_input, contrast, epsilon):
    run = train(
        dataset,
        settings(
            classifier_input=classifier_input, contrast=contrast, epsilon=epsilon, iterations=2
        ),
    )
    X, Y, split = (
        dataset.documents.features.toarray().astype(float),
        dataset.labels.toarray(),
        run.split,
    )
    Z = transcription(X, split.training, classifier_input, contrast, epsilon, rounds=2)
    for part, fit in ("validation", split.training), ("test", split.learning):
        oracle = LogisticRegression(alpha=2 * PENALTY * len(fit), fit_intercept=False, tol=1e-8)
        expected = [oracle.fit(Z[fit], y).predict_proba(Z[run.rows(part)])[:, 1] for y in Y[fit].T]
        np.testing.assert_allclose(run.scores(part), np.transpose(expected), atol=0.015)


@pytest.fixture(scope="module")
def searched(dataset):
    return train(dataset, settings(penalty=None))


def test_the_search_is_coarse_then_fine_and_takes_the_best(searched):
    powers = np.log2(searched.penalties())
    assert set(range(-7, 2)) < set(powers)
    f1 = [
        searched.figures("validation", searched.point.changed(penalty=p))["micro_f1"]
        for p in searched.penalties()
    ]
    assert searched.figures("validation")["micro_f1"] == max(f1)
    assert np.sum(powers % 1 != 0) == 4
    assert searched.member_names == ("dictionary",)
    assert len(searched.stored_scores("test", BASELINE)) == len(searched.penalties(BASELINE))


def test_a_larger_penalty_trades_precision_for_recall(searched):
    small, large = (
        searched.figures("validation", searched.point.changed(penalty=p)) for p in (2**-7, 2)
    )
    assert large["micro_recall"] > small["micro_recall"]
    assert large["micro_precision"] < small["micro_precision"]


def test_per_label_penalties_are_saved_and_a_rare_label_keeps_the_shared_one(dataset, searched):
    point = searched.point.changed(penalty=2.0, per_label_penalty=True)
    chosen = np.take(searched.penalties(), searched.penalty_choice(point))
    assert chosen[3] == 2 and chosen.min() < 2
    test = dataset.documents.take(searched.rows("test"))
    np.testing.assert_allclose(
        searched.model(point).scores(test), searched.scores("test", point), atol=1e-6
    )


@pytest.mark.parametrize(
    "changes", [{"classifier": "svm"}, {"q": 3}, {"layers": 2}, {"epsilon": 0}]
)
def test_variants_learn(dataset, changes):
    run = train(dataset, settings(**changes))
    usual = train(dataset, settings())
    assert not np.array_equal(run.scores("test"), usual.scores("test"))
    assert run.figures("test")["micro_f1"] > usual.figures("test")["micro_f1"] - 0.05
    assert run.point.rule == ("label_thresholds" if "classifier" in changes else "threshold")


def test_k_and_d_are_lowered_to_fit_and_the_run_says_so(dataset):
    notes = " ".join(train(dataset, settings(k=1600, d=3200)).notes)
    assert "k was lowered from 1,600 to 24" in notes and "d was lowered from 3,200 to 192" in notes


def test_untagged_rows_shape_the_features_only_when_asked(dataset):
    from dataclasses import replace

    half = replace(dataset, tagged=np.arange(300) < 60)
    atoms = [
        len(
            train(half, settings(d=200, use_untagged=use))
            .fits[0]
            .members[0]
            .member.features.layers[0]
        )
        for use in (False, True)
    ]
    assert atoms == [38, 200]
