"""The methods as scikit-learn estimators: flat parameters over the one pipeline.

X is a list of texts, a data frame, or a dense or sparse (rows, features) matrix; NaN is missing.
"""

from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from mlc_core import metrics
from mlc_core.data.dataset import Dataset
from mlc_core.errors import WorkbenchError
from mlc_core.features.source import Source
from mlc_core.features.views import dictionary_view
from mlc_core.models.estimators_documents import documents_to_fit, documents_to_score
from mlc_core.models.estimators_labels import read_labels
from mlc_core.models.members.dictionary import learn_features
from mlc_core.models.pipeline import train
from mlc_core.models.settings import Settings, preset

_LEAST_PROBABILITY = 1e-7


class _OnDocuments(BaseEstimator):
    _method: ClassVar[str]
    # Which parameters go into which section of the settings, under their own names.
    _sections: ClassVar[dict[str, tuple[str, ...]]]
    random_state: Any

    def _settings(self) -> Settings:
        changes: dict[str, Any] = {
            section: {name: _plain(name, getattr(self, name)) for name in names}
            for section, names in self._sections.items()
        }
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        return preset(self._method).changed(changes | {"seed": int(seed), "split": {"test": 0}})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


def _plain(name: str, value: Any) -> Any:
    """A parameter as the settings take it; the papers' rules may be given as numbers."""
    value = np.asarray(value).tolist()
    return str(value) if name == "rule" and value is not None else value


class _Classifier(ClassifierMixin, _OnDocuments):
    """Fitted state:

    model_: the `Model`, which `save_model` writes for the app and the command line.
    classes_: (labels,) in the order of `predict_proba`'s columns.
    validation_: the figures on the rows that were held out to tune on, before the refit.
    """

    changes: dict[str, Any] | None

    def fit(self, X: Any, y: Any) -> Self:
        """y: label lists, cells such as "a;b", a (rows, labels) indicator, or one class a row."""
        settings = self._settings().changed(self.changes or {})
        documents, reading = documents_to_fit(self, X)
        labels, form = read_labels(y, len(documents))
        dataset = Dataset.from_labels("X", documents, labels, form.names)
        run = train(replace(dataset, reading=reading), settings)
        self.model_, self.validation_ = run.model(), run.figures("validation")
        self.classes_, self._form = form.classes, form
        return self

    def predict(self, X: Any) -> Any:
        """The labels, in the form that `fit` was given them; cells come back as label lists."""
        predicted = self._decide(X)
        return self._form.write(predicted)

    def predict_proba(self, X: Any) -> np.ndarray:
        """(rows, labels) scores, kept between 0 and 1. `predict` applies the rule to them."""
        scores = self._scores(X).astype(float).clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        return scores / scores.sum(axis=1, keepdims=True) if self._form.one_a_row else scores

    def score(self, X: Any, y: Any) -> float:
        """Micro F1, which for one class a row is accuracy. An unseen label counts as missed."""
        predicted = self._decide(X)
        truth = self._form.lined_up(y, len(predicted))
        unseen = truth.shape[1] - predicted.shape[1]
        return metrics.figures(truth, np.pad(predicted, ((0, 0), (0, unseen))))["micro_f1"]

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "model_")
        return self.model_.scores(documents_to_score(self, X, self.model_.reading))

    def _decide(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "model_")
        if self._form.one_a_row:
            return self.predict_proba(X).argmax(axis=1)[:, None] == np.arange(len(self.classes_))
        return self.model_.decide(self._scores(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = tags.target_tags.multi_output = True
        return tags


class AutoClassifier(_Classifier):
    """Members, a stacker and a decision that are chosen to suit the data.

    goal: what an open rule or p is tuned for: "balanced", "micro_f1", "macro_f1", "example_f1",
        or "recall_floor", the best precision with at least `recall_floor` recall.
    rule, p: how scores become labels; None is tuned on validation rows.
    embeddings: a sentence encoder's hub name or folder.
    changes: any further settings, as `Settings.changed` takes them.
    """

    _method = "auto"
    _sections: ClassVar = {
        "decision": ("goal", "recall_floor", "rule", "p"),
        "features": ("embeddings",),
    }

    def __init__(
        self,
        *,
        goal: str = "balanced",
        recall_floor: float = 0.9,
        rule: str | int | None = None,
        p: float | None = None,
        embeddings: str | None = None,
        changes: dict[str, Any] | None = None,
        random_state: Any = 0,
    ) -> None:
        self.goal = goal
        self.recall_floor = recall_floor
        self.rule = rule
        self.p = p
        self.embeddings = embeddings
        self.changes = changes
        self.random_state = random_state


class BlendClassifier(_Classifier):
    """D'yakonov's blend: L1 logistic, ridge and nearest-neighbour members, stacked by label.

    C, alpha, k: one value or several, each of which is a member; `()` leaves that kind out.
    power, svd, sorted_values: the paper's optional features.
    rule, p: how scores become labels; None is tuned on validation rows.
    changes: any further settings, as `Settings.changed` takes them.
    """

    _method = "blend"
    _sections: ClassVar = {"decision": ("rule", "p"), "features": ("power", "svd", "sorted_values")}

    def __init__(
        self,
        *,
        C: float | tuple[float, ...] = (2, 6, 10),
        alpha: float | tuple[float, ...] = (0.4, 0.8, 1.2),
        k: int | tuple[int, ...] = (1, 2, 3, 50),
        power: float = 1.0,
        svd: int = 0,
        sorted_values: int = 0,
        rule: str | int | None = "2",
        p: float | None = 0.55,
        changes: dict[str, Any] | None = None,
        random_state: Any = 0,
    ) -> None:
        self.C = C
        self.alpha = alpha
        self.k = k
        self.power = power
        self.svd = svd
        self.sorted_values = sorted_values
        self.rule = rule
        self.p = p
        self.changes = changes
        self.random_state = random_state

    def _settings(self) -> Settings:
        members = [
            {"kind": kind, name: values}
            for kind, name in (("logistic", "C"), ("ridge", "alpha"), ("neighbours", "k"))
            if (values := np.atleast_1d(getattr(self, name)).tolist())
        ]
        return super()._settings().changed({"members": members})


class _OnDictionary(_OnDocuments):
    _method = "dictionary"
    _FEATURES = ("k", "d", "q", "epsilon", "words", "iterations", "layers", "contrast")


class DictionaryClassifier(_Classifier, _OnDictionary):
    """Kiros et al.'s method: PCA, a learned dictionary and a linear classifier.

    k, d, q: PCA dimensions, atoms, and atoms a document; k and d are lowered to fit the data.
    penalty: λ; None searches for it on validation rows.
    epsilon, words, iterations, layers, contrast, classifier_input, classifier: as in the settings.
    rule, p: how scores become labels; None is tuned on validation rows.
    changes: any further settings, as `Settings.changed` takes them.
    """

    _sections: ClassVar = {
        "dictionary": (*_OnDictionary._FEATURES, "penalty", "classifier_input", "classifier"),
        "decision": ("rule", "p"),
    }

    def __init__(
        self,
        *,
        k: int = 1600,
        d: int = 3200,
        q: int = 1,
        penalty: float | None = None,
        epsilon: float = 0.01,
        words: int = 5000,
        iterations: int = 10,
        layers: int = 1,
        contrast: bool = True,
        classifier_input: str = "pca+encodings",
        classifier: str = "logistic",
        rule: str | int | None = "threshold",
        p: float | None = 0.5,
        changes: dict[str, Any] | None = None,
        random_state: Any = 0,
    ) -> None:
        self.k = k
        self.d = d
        self.q = q
        self.penalty = penalty
        self.epsilon = epsilon
        self.words = words
        self.iterations = iterations
        self.layers = layers
        self.contrast = contrast
        self.classifier_input = classifier_input
        self.classifier = classifier
        self.rule = rule
        self.p = p
        self.changes = changes
        self.random_state = random_state

    def _settings(self) -> Settings:
        return super()._settings().changed({"dictionary": {"baseline": False}})


class DictionaryTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _OnDictionary):
    """The dictionary method's features, which need no labels.

    The output is float32 (rows, k + d): the PCA values, then the encodings, each standardised.
    Parameters are `DictionaryClassifier`'s; `with_pca=False` gives the encodings alone.
    """

    _sections: ClassVar = {"dictionary": _OnDictionary._FEATURES}

    def __init__(
        self,
        *,
        k: int = 1600,
        d: int = 3200,
        q: int = 1,
        epsilon: float = 0.01,
        words: int = 5000,
        iterations: int = 10,
        layers: int = 1,
        contrast: bool = True,
        with_pca: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.k = k
        self.d = d
        self.q = q
        self.epsilon = epsilon
        self.words = words
        self.iterations = iterations
        self.layers = layers
        self.contrast = contrast
        self.with_pca = with_pca
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        wanted = "pca+encodings" if self.with_pca else "encodings"
        settings = self._settings().changed({"dictionary": {"classifier_input": wanted}})
        assert settings.dictionary is not None
        documents, self._reading = documents_to_fit(self, X)
        source = Source.of(documents)
        self.view_ = dictionary_view(source, settings.dictionary.words)
        if not self.view_.width:
            raise WorkbenchError("These texts hold no words but stop words.")
        self.features_, design = learn_features(
            settings.dictionary, self.view_.transform(source), settings.seed
        )
        # The design's last column is the classifier's constant.
        self._n_features_out = design.dense.shape[1] - 1
        return design.dense[:, :-1]

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "features_")
        source = Source.of(documents_to_score(self, X, self._reading))
        return self.features_.design(self.view_.transform(source)).dense[:, :-1]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
