"""Lessons on the dictionary method: ε, the stages, the atoms and λ."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from mlc_core import metrics
from mlc_core.evaluation.lessons.corpus import corpus, messages
from mlc_core.executor import one_blas_thread
from mlc_core.features.dictionary import (
    DictionaryFeatures,
    Pca,
    Standardiser,
    contrasted,
    encode,
    fit_atoms,
    fit_pca,
    join_features,
)
from mlc_core.features.numeric import column_moments
from mlc_core.models.member_settings import DictionarySettings
from mlc_core.models.members.dictionary import Dictionary, Path
from mlc_core.progress import SILENT
from mlc_core.solvers.lbfgs import Design, spectrum_of
from mlc_core.solvers.omp import Iteration, learn_dictionary

EPSILONS = (0.0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
KS = (2, 5, 10, 20, 50, 100, 200)
PENALTIES = tuple(2.0**power for power in range(-7, 2))
ATOMS = 100
ITERATIONS = 8
STREAK_DEGREES = (8, 42, 80, 115, 150)
# A seed whose first atoms are bunched, so that there is movement to watch.
_POOR_START = 10
_PAPER = DictionarySettings()
_STAGES_PENALTY = 2.0**-7
_PENALTY_K = 100
# A constant column this large needs so small a weight that the penalty leaves the bias free.
_FREEING = 100
_SCORE_BINS = np.linspace(0, 1, 41)


@dataclass(frozen=True)
class Standardised:
    """Each word's largest value after step 1, and one message's values; by ε, with 0 first."""

    words: np.ndarray
    frequencies: np.ndarray
    peaks: dict[float, np.ndarray]
    own_words: np.ndarray
    own_values: dict[float, np.ndarray]


def standardised(row: int, epsilon: float) -> Standardised:
    X, frequencies = corpus().X, corpus().frequencies
    own = X[[row]].indices
    own = own[np.argsort(frequencies[own], kind="stable")]
    both = np.vstack([X.max(axis=0).toarray(), X[[row]].toarray()])
    values = {e: Standardiser.of_ranges(X, e).apply(both.copy()) for e in (0.0, epsilon)}
    return Standardised(
        corpus().words,
        frequencies,
        {e: peaks for e, (peaks, _) in values.items()},
        own,
        {e: message[own] for e, (_, message) in values.items()},
    )


@dataclass(frozen=True)
class Stages:
    """One message at each stage.

    rebuilt: `normalised` as the k PCA values give it back.
    kept_variance: the share of all rows' variance that the first 1, 2, ... directions keep.
    """

    words: np.ndarray
    tfidf: np.ndarray
    normalised: np.ndarray
    rebuilt: np.ndarray
    points: np.ndarray
    encodings: np.ndarray
    label_names: tuple[str, ...]
    scores: np.ndarray
    truth: np.ndarray
    kept_variance: np.ndarray


def stages(row: int, k: int) -> Stages:
    x, member = corpus().X[[row]], _classifier(k)
    features = member.features
    assert features.pca is not None
    points = features.points(x)
    return Stages(
        corpus().words,
        x.toarray()[0],
        features.normaliser.apply(x.toarray())[0],
        features.pca.components @ features.pca.transform(x)[0],
        points[0],
        encode(points, features.layers[0], features.contrast, features.epsilon)[0],
        messages().label_names,
        member.score(x)[0][0, 0],
        corpus().truth[row],
        _kept_variance(),
    )


@cache
def _pca() -> Pca:
    with one_blas_thread():
        return fit_pca(corpus().X, KS[-1], _PAPER.epsilon)


@cache
def _features(k: int) -> tuple[DictionaryFeatures, Design]:
    """On the first k directions of one PCA, so that a larger k only ever adds to a smaller."""
    X, full, options = corpus().X, _pca(), (_PAPER.contrast, _PAPER.epsilon)
    pca = replace(full, components=full.components[:, :k].copy(), variances=full.variances[:k])
    points = contrasted(pca.transform(X), *options)
    with one_blas_thread():
        atoms = fit_atoms(points, ATOMS, _PAPER.q, _PAPER.iterations)
        wanted = _PAPER.classifier_input
        return join_features(X, pca.normaliser, pca, (atoms,), points, wanted, *options)


def _solved(features: DictionaryFeatures, design: Design, *penalties: float) -> Dictionary:
    with one_blas_thread():
        path = Path(design, corpus().truth, False, spectrum_of(design))
        for penalty in sorted(penalties, reverse=True):
            path.solve(penalty, SILENT)
    return path.member(features)


@cache
def _classifier(k: int) -> Dictionary:
    return _solved(*_features(k), _STAGES_PENALTY)


def _kept_variance() -> np.ndarray:
    pca = _pca()
    return np.cumsum(pca.variances) / (pca.normaliser.scale**2 @ column_moments(corpus().X)[1])


@cache
def plane_points() -> np.ndarray:
    """(rows, 2), scattered about five lines through the origin."""
    random = np.random.default_rng(0)
    angles = np.radians(random.choice(STREAK_DEGREES, 300) + random.normal(0, 5, 300))
    lengths = random.uniform(0.3, 1.25, 300) * random.choice([-1, 1], 300)
    return (lengths * [np.cos(angles), np.sin(angles)]).T.astype(np.float32, order="C")


def atom_steps(d: int, q: int) -> list[Iteration]:
    """All ITERATIONS, even past the point where training would call the atoms settled."""
    steps = list(learn_dictionary(plane_points(), d, q, ITERATIONS, _POOR_START, settled=-1))
    # Learning stops where no error is left.
    return steps + steps[-1:] * (ITERATIONS - len(steps))


@dataclass(frozen=True)
class PenaltyPath:
    """On held-out rows, for each of PENALTIES.

    rates: micro precision, recall and F1; precision is NaN where no label is given.
    shares: by whether the label is true, (λ, bins) the share of those pairs with such a score.
    """

    rates: dict[str, np.ndarray]
    bins: np.ndarray
    shares: dict[bool, np.ndarray]


@cache
def penalty_path(penalised_bias: bool) -> PenaltyPath:
    features, design = _features(_PENALTY_K)
    designs = design, features.design(corpus().held_out)
    stretch = np.ones(design.shape[1], np.float32)
    stretch[-1] = 1 if penalised_bias else _FREEING
    training, held_out = (replace(part, dense=part.dense * stretch) for part in designs)
    path = _solved(features, training, *PENALTIES).probabilities(held_out)

    truth = corpus().held_out_truth
    figures = [metrics.figures(truth, scores >= 0.5) for scores in path]
    rates = {name: np.array([at[f"micro_{name}"] for at in figures]) for name in metrics.MEASURES}
    rates["precision"][path.max(axis=(1, 2)) < 0.5] = np.nan

    def shares(pairs: np.ndarray) -> np.ndarray:
        counts = [np.histogram(scores[pairs], _SCORE_BINS)[0] for scores in path]
        return np.array(counts) / pairs.sum()

    return PenaltyPath(rates, _SCORE_BINS, {False: shares(~truth), True: shares(truth)})
