import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_classifier_multioutput, estimator_checks_generator

import mlc_core
from mlc_core import (
    AutoClassifier,
    BlendClassifier,
    DictionaryClassifier,
    DictionaryTransformer,
    WorkbenchError,
)
from mlc_core.data.dataset import label_lists

SAMPLE = mlc_core.sample_dataset(400)
TEXTS = SAMPLE.documents.texts.to_pylist()
Y = SAMPLE.labels.toarray().astype(int)
LISTS = label_lists(SAMPLE.labels, SAMPLE.label_names)
CLASSIFIERS = [AutoClassifier(), BlendClassifier(), DictionaryClassifier(k=60, d=80, penalty=0.01)]


# docs/python.md lists these too.
NOT_APPLICABLE = {
    "check_array_api_input": "The kernels take NumPy and SciPy arrays only.",
    "check_classifiers_multilabel_output_format_decision_function": "Scores are predict_proba's.",
}
ONLY_AT_A_PLAIN_THRESHOLD = {"check_classifier_multioutput": "It rounds the scores at 0.5."}


def applicable_checks():
    for model in *CLASSIFIERS, DictionaryTransformer(k=5, d=8):
        plain = getattr(model, "rule", "threshold") == "threshold"
        for estimator, check in estimator_checks_generator(model):
            name = check.func.__name__
            if name not in NOT_APPLICABLE and (plain or name not in ONLY_AT_A_PLAIN_THRESHOLD):
                yield pytest.param(estimator, check, id=f"{type(model).__name__}-{name}")


@pytest.mark.parametrize(("estimator", "check"), list(applicable_checks()))
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", [AutoClassifier, BlendClassifier])
def test_the_multioutput_check_passes_at_a_plain_threshold(kind):
    check_classifier_multioutput(kind.__name__, kind(rule="threshold", p=0.5))


@pytest.mark.parametrize(
    ("method", "kind"),
    [("auto", AutoClassifier), ("blend", BlendClassifier), ("dictionary", DictionaryClassifier)],
)
def test_default_parameters_are_the_preset(method, kind):
    expected = mlc_core.preset(method).changed({"split": {"test": 0}})
    if method == "dictionary":
        expected = expected.changed({"dictionary": {"baseline": False}})
    assert kind()._settings() == expected


def test_an_estimator_is_the_pipeline_on_all_rows():
    run = mlc_core.train(SAMPLE, mlc_core.preset("blend").changed({"split": {"test": 0}}))
    fitted = BlendClassifier().fit(TEXTS, LISTS)
    assert fitted.predict(TEXTS) == mlc_core.predict_labels(run.model(), TEXTS)
    assert fitted.validation_ == run.figures("validation")


@pytest.mark.parametrize("estimator", CLASSIFIERS, ids=lambda e: type(e).__name__)
def test_learns_from_texts_and_survives_pickle_and_the_model_file(estimator, tmp_path):
    fitted = clone(estimator).fit(TEXTS[:300], LISTS[:300])
    assert fitted.score(TEXTS[300:], LISTS[300:]) > 0.4
    expected = fitted.predict(TEXTS[300:])
    assert pickle.loads(pickle.dumps(fitted)).predict(TEXTS[300:]) == expected
    mlc_core.save_model(fitted.model_, tmp_path / "model.mlc")
    loaded = mlc_core.load_model(tmp_path / "model.mlc")
    assert mlc_core.predict_labels(loaded, TEXTS[300:]) == expected
    assert mlc_core.predict_labels(loaded, pd.DataFrame({"text": TEXTS[300:]})) == expected
    assert mlc_core.predict_labels(loaded, []) == []


@pytest.mark.parametrize(
    "y",
    [
        Y.astype(bool),
        2 * Y - 1,
        Y.tolist(),
        sp.csr_matrix(Y),
        pd.DataFrame(Y, columns=SAMPLE.label_names),
        LISTS,
        pd.Series([set(labels) for labels in LISTS], index=range(400, 0, -1)),
        pd.Series([";".join(labels) or None for labels in LISTS]),
        pd.DataFrame({"labels": [str(labels) for labels in LISTS]}),
    ],
    ids=["bool", "±1", "rows", "sparse", "frame", "lists", "sets", "cells", "written lists"],
)
def test_every_form_of_labels_gives_the_same_model(y):
    expected = BlendClassifier().fit(TEXTS, Y)
    fitted = BlendClassifier().fit(TEXTS, y)
    np.testing.assert_array_equal(fitted.predict_proba(TEXTS), expected.predict_proba(TEXTS))
    micro = f1_score(Y, expected.predict(TEXTS), average="micro")
    assert fitted.score(TEXTS, y) == pytest.approx(micro)
    assert sp.issparse(fitted.predict(TEXTS[:2])) == sp.issparse(y)


def test_labels_keep_their_type_and_an_unseen_one_counts_as_missed():
    numbered = [[10 + SAMPLE.label_names.index(name) for name in labels] for labels in LISTS]
    fitted = BlendClassifier().fit(TEXTS, numbered)
    [predicted] = fitted.predict(TEXTS[:1])
    assert predicted and all(isinstance(label, int) for label in predicted)
    size = len(predicted)
    assert fitted.score(TEXTS[:1], [[*predicted, 99]]) == pytest.approx(2 * size / (2 * size + 1))


def test_a_frame_is_lined_up_by_name_and_its_id_is_no_feature():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": np.arange(400),
            "message": TEXTS,
            "amount": random.random(400),
            "channel": random.choice(["mail", "chat"], 400),
        }
    )
    fitted = BlendClassifier().fit(frame, LISTS)
    reading = fitted.model_.reading
    assert (reading.text_columns, reading.number_columns) == (("message",), ("amount",))
    assert reading.category_columns == ("channel",)
    assert fitted.predict(frame[["channel", "amount", "message"]]) == fitted.predict(frame)
    with pytest.raises(WorkbenchError, match="amount"):
        fitted.predict(frame.drop(columns="amount"))


@pytest.mark.parametrize("extra", [{}, {"id": np.arange(100)}], ids=["plain", "with an id"])
def test_a_numeric_frame_is_its_matrix(extra):
    X = np.random.default_rng(0).normal(size=(100, 3)).round(3)
    frame = pd.DataFrame(extra | dict(zip("abc", X.T, strict=True)))
    expected = BlendClassifier().fit(X, X > 0).predict_proba(X)
    fitted = BlendClassifier().fit(frame, X > 0)
    np.testing.assert_allclose(fitted.predict_proba(frame[["c", "a", "b"]]), expected, atol=1e-5)


def test_a_column_that_is_left_out_is_named():
    frame = pd.DataFrame({"message": TEXTS, "sent": pd.date_range("2024-01-01", periods=400)})
    with pytest.warns(UserWarning, match="sent"):
        BlendClassifier().fit(frame, Y)


def test_grid_search_over_a_pipeline():
    pipeline = make_pipeline(TfidfVectorizer(), BlendClassifier(alpha=(), k=np.int64(5)))
    grid = {
        "blendclassifier__C": [6],
        "blendclassifier__rule": [2],
        "blendclassifier__p": [0.01, 0.55],
    }
    search = GridSearchCV(pipeline, grid, cv=2, scoring="f1_micro", error_score="raise")
    assert search.fit(TEXTS, Y).best_params_["blendclassifier__p"] == 0.55
    assert search.best_estimator_[-1].model_.point.members == ("logistic C=6", "neighbours k=5")


def test_grid_search_with_label_lists():
    grid = {"k": np.array([2, 60]), "q": [2]}
    search = GridSearchCV(DictionaryClassifier(d=30, penalty=0.01), grid, cv=KFold(2))
    assert search.fit(TEXTS, LISTS).best_params_["k"] == 60


def test_scorers_that_rank():
    common = Y[:, Y.sum(axis=0) > 30]
    scores = cross_val_score(AutoClassifier(), TEXTS, common, cv=2, scoring="average_precision")
    assert scores.min() > 0.5


def test_the_transformer_feeds_another_classifier():
    pipeline = make_pipeline(DictionaryTransformer(k=60, d=40), RidgeClassifier(alpha=30))
    predicted = pipeline.fit(TEXTS[:300], Y[:300]).predict(TEXTS[300:])
    assert f1_score(Y[300:], predicted, average="micro") > 0.4
    assert pipeline[0].transform(TEXTS[:3]).shape == (3, 100)
    assert len(pipeline[0].get_feature_names_out()) == 100
    assert DictionaryTransformer(k=60, d=40, with_pca=False).fit_transform(TEXTS).shape == (400, 40)


@pytest.mark.parametrize(
    ("estimator", "X", "y", "cause"),
    [
        (BlendClassifier(), "one text", Y, "single text"),
        (BlendClassifier(), TEXTS, Y[:5], "400 rows"),
        (BlendClassifier(), TEXTS, Y * 2, "only 0 and 1"),
        (BlendClassifier(), TEXTS, [[]] * 400, "nothing to learn"),
        (BlendClassifier(), TEXTS, ["a;b", "?"] * 200, "not tagged"),
        (BlendClassifier(p=7), TEXTS, Y, "between 0 and 1"),
        (DictionaryClassifier(k=0), TEXTS, Y, r"dictionary\.k"),
        (DictionaryTransformer(), ["the", "and"], None, "stop words"),
    ],
)
def test_bad_input_is_refused_with_its_cause(estimator, X, y, cause):
    with pytest.raises(WorkbenchError, match=cause):
        estimator.fit(X, y)


def test_a_named_frame_is_scored_by_position_after_a_fit_on_a_bare_matrix():
    model = BlendClassifier().fit(TEXTS, Y)
    frame = pd.DataFrame(Y, columns=SAMPLE.label_names)
    assert model.score(TEXTS, frame) == model.score(TEXTS, Y) > 0.5
