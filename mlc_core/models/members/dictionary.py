"""The dictionary method as a member: its features, and its classifier at every λ tried."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import scipy.sparse as sp

from mlc_core.executor import one_blas_thread, row_chunks
from mlc_core.features.dictionary import (
    ROWS_A_CHUNK,
    DictionaryFeatures,
    Standardiser,
    contrasted,
    encode,
    fit_atoms,
    fit_pca,
    join_features,
)
from mlc_core.metrics import figures
from mlc_core.models.decision import tune_labels
from mlc_core.models.member_settings import DictionarySettings
from mlc_core.models.members.linear import MARGIN_TO_LOGIT
from mlc_core.models.stages import Stages
from mlc_core.progress import SILENT, ChartPoint, Progress
from mlc_core.solvers.l1_logistic import CERTAIN
from mlc_core.solvers.lbfgs import Design, Spectrum, Stacked, fit_penalised
from mlc_core.solvers.losses import to_probabilities
from mlc_core.storable import storable

# Powers of two: these always, then lower ones for as long as F1 keeps rising.
ALWAYS_TRIED = range(1, -8, -1)
LOWEST_POWER = -16
PATIENCE, WORTH_GOING_ON = 2, 0.002
FINE_STEPS = (-0.5, 0.5, -0.25, 0.25)


@storable("dictionary")
@dataclass(frozen=True, eq=False)
class Dictionary:
    """weights: (λ, labels, columns), with `penalties` rising; they give logits.

    fixed: (labels,) the logit of a label that is always or never on, else 0.
    """

    features: DictionaryFeatures
    penalties: tuple[float, ...]
    weights: np.ndarray
    fixed: np.ndarray

    def probabilities(self, design: Design) -> np.ndarray:
        """(λ, rows, labels)."""
        # One product for every λ reads the design only once.
        count, labels, columns = self.weights.shape
        wide = _probabilities(design, self.weights.reshape(-1, columns), np.tile(self.fixed, count))
        return np.ascontiguousarray(wide.reshape(-1, count, labels).swapaxes(0, 1))

    def score(self, X: sp.csr_array) -> tuple[np.ndarray, ...]:
        scores = np.empty((len(self.weights), X.shape[0], len(self.fixed)), np.float32)
        for rows in row_chunks(X.shape[0], ROWS_A_CHUNK):
            scores[:, rows] = self.probabilities(self.features.design(X[rows]))
        return (scores,)

    def narrowed(self, choice: np.ndarray, penalty: float) -> Dictionary:
        """Only one λ for each label: `choice` (labels,) holds positions in `penalties`."""
        weights = self.weights[choice, np.arange(len(choice))][None]
        return replace(self, penalties=(penalty,), weights=weights)

    def is_sound(self, features: int, labels: int) -> bool:
        pca = self.features.pca
        shapes_fit = self.weights.shape[:2] == (
            len(self.penalties),
            labels,
        ) and self.fixed.shape == (labels,)
        return shapes_fit and (pca is None or len(pca.components) == features)


def _probabilities(design: Design, weights: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    return to_probabilities(np.where(fixed == 0, design.margins(weights).T, fixed))


@one_blas_thread()
def learn_features(
    settings: DictionarySettings,
    X: sp.csr_array,
    seed: int = 0,
    progress: Progress = SILENT,
    stages: Stages | None = None,
    keep_design: bool = False,
) -> tuple[DictionaryFeatures, Design]:
    """Steps 1 to 6, which need no labels; also returns X's design."""
    stages = stages or Stages()
    contrast, epsilon, wanted = settings.contrast, settings.epsilon, settings.classifier_input
    if wanted == "normalised":
        return join_features(
            X, Standardiser.of_ranges(X, epsilon), None, (), None, wanted, contrast, epsilon
        )
    shape = settings.d, settings.q, settings.iterations
    depth = 0 if wanted == "pca" else settings.layers
    for_pca, *for_layers, for_joining = progress.divide([3, *[2] * depth, 1])
    stages = stages.under("pca", settings.k, epsilon)
    pca = stages.get(lambda: fit_pca(X, settings.k, epsilon, seed, for_pca.named("PCA")))
    layers: list[np.ndarray] = []

    @cache
    def below(layer: int) -> np.ndarray:
        if layer == 1:
            return contrasted(pca.transform(X), contrast, epsilon)
        return encode(below(layer - 1), layers[layer - 2], contrast, epsilon)

    def atoms_of(layer: int, stretch: Progress) -> np.ndarray:
        return fit_atoms(
            below(layer), *shape, seed, stretch.named("Learning the dictionary"), layer
        )

    for layer, stretch in enumerate(for_layers, 1):
        stages = stages.under("atoms", *shape, contrast)
        layers.append(stages.get(partial(atoms_of, layer, stretch)))
    for_joining.named("Encoding")
    learned = pca.normaliser, pca, tuple(layers)
    features, design = stages.under("design", wanted, contrast).borrow(
        lambda: join_features(X, *learned, below(1), wanted, contrast, epsilon), keep_design
    )
    below.cache_clear()
    # A borrowed design comes with another run's copies of these.
    return replace(features, normaliser=pca.normaliser, pca=pca, layers=tuple(layers)), design


class Path:
    """Classifiers on one design; each λ starts from the nearest ones already solved."""

    def __init__(
        self, design: Design | Stacked, truth: np.ndarray, hinge: bool, spectrum: Spectrum
    ) -> None:
        self.design, self.truth, self.hinge, self.spectrum = design, truth, hinge, spectrum
        self.to_logit = MARGIN_TO_LOGIT if hinge else np.float32(1)
        always, never = truth.all(axis=0), ~truth.any(axis=0)
        self.fixed = np.select([always, never], [CERTAIN, -CERTAIN]).astype(np.float32)
        self.solved: dict[float, np.ndarray] = {}

    def solve(self, penalty: float, progress: Progress, start: np.ndarray | None = None) -> float:
        """Returns the mean objective."""
        if start is None and self.solved:
            start = _along_path(self.solved, penalty)
        problem = self.design, self.truth, penalty, self.spectrum, start, self.hinge
        self.solved[penalty], objective = fit_penalised(*problem, report=progress.report)
        return objective

    def member(self, features: DictionaryFeatures) -> Dictionary:
        penalties = tuple(sorted(self.solved))
        weights = np.stack([self.solved[penalty] for penalty in penalties])
        weights *= self.to_logit
        return Dictionary(features, penalties, weights, self.fixed)


def _along_path(solved: dict[float, np.ndarray], penalty: float) -> np.ndarray:
    """A straight line in log λ through the two nearest solutions."""
    near = sorted(solved, key=lambda known: abs(np.log(known / penalty)))[:2]
    if len(near) == 1:
        return solved[near[0]]
    share = np.float32(np.log(penalty / near[0]) / np.log(near[1] / near[0]))
    return solved[near[0]] + share * (solved[near[1]] - solved[near[0]])


def validation_f1(truth: np.ndarray, scores: np.ndarray, hinge: bool) -> float:
    """What λ is chosen by: micro F1 at 0.5, or for the SVM at each label's own threshold."""
    return figures(truth, scores >= (tune_labels(truth, scores)[0] if hinge else 0.5))["micro_f1"]


def search_penalty(
    path: Path,
    held_out: Design,
    truth: np.ndarray,
    penalty: float | None,
    progress: Progress,
    name: str,
) -> None:
    """Solve `penalty`, or if it is None a coarse grid and then a fine one around its best."""
    f1: dict[float, float] = {}
    expected = 1 if penalty else len(ALWAYS_TRIED) + len(FINE_STEPS) + 2
    remaining = progress

    def attempt(value: float) -> None:
        nonlocal remaining
        stretch, remaining = remaining.divide([1, max(expected - len(f1) - 1, 0 if penalty else 1)])
        loss = path.solve(value, stretch.named(f"Training the {name} classifier, λ = {value:.3g}"))
        scores = _probabilities(held_out, path.solved[value] * path.to_logit, path.fixed)
        f1[value] = validation_f1(truth, scores, path.hinge)
        stretch.report(1, ChartPoint(f"Training loss ({name})", "λ", value, loss, log_x=True))
        stretch.report(
            1, ChartPoint(f"Validation micro F1 ({name})", "λ", value, f1[value], log_x=True)
        )

    if penalty:
        attempt(penalty)
        return
    for power in range(ALWAYS_TRIED[0], LOWEST_POWER - 1, -1):
        so_far = list(f1.values())
        if power not in ALWAYS_TRIED and 0 < max(so_far) < max(so_far[:-PATIENCE]) + WORTH_GOING_ON:
            break
        attempt(2.0**power)
    for steps in FINE_STEPS[:2], FINE_STEPS[2:]:
        best = max(f1, key=f1.__getitem__)
        for step in steps:
            attempt(best * 2**step)


def solve_all(
    path: Path, penalties: Sequence[float], progress: Progress, earlier: Dictionary | None = None
) -> None:
    """Solve these λ. `earlier`, on the same features and most of the rows, gives the starts."""
    falling = sorted(penalties, reverse=True)
    starts = (
        dict(zip(earlier.penalties, earlier.weights / path.to_logit, strict=True))
        if earlier
        else {}
    )
    drift: np.ndarray | int = 0
    for penalty, stretch in zip(falling, progress.divide([1] * len(falling)), strict=True):
        # The further rows move neighbouring λ's weights in much the same way.
        path.solve(penalty, stretch, starts[penalty] + drift if starts else None)
        drift = path.solved[penalty] - starts[penalty] if starts else 0
