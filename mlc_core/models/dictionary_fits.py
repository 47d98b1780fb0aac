"""The dictionary member's fits: the first one searches for λ, and the others follow its grid."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from mlc_core.data.copies import copy_numbers
from mlc_core.executor import in_threads
from mlc_core.features.dictionary import DictionaryFeatures
from mlc_core.features.views import View, dictionary_view
from mlc_core.models.costs import Shape, member_cost
from mlc_core.models.fits import FittedMember
from mlc_core.models.member_fits import FitTask, Job, Scored
from mlc_core.models.member_settings import BASELINE, DictionarySettings
from mlc_core.models.members.dictionary import (
    Dictionary,
    Path,
    learn_features,
    search_penalty,
    solve_all,
)
from mlc_core.models.stages import Stages
from mlc_core.progress import Progress
from mlc_core.solvers.lbfgs import Design, Spectrum, Stacked, spectrum_of

_CLASSIFIER_SETTINGS = {"penalty", "classifier", "per_label_penalty", "baseline"}
_MOST_KEPT_BYTES = 256 << 20
_MOST_BYTES_ALONGSIDE = 256 << 20


def fit_with_baseline(
    job: Job, settings: DictionarySettings, shape: Shape, progress: Progress
) -> list[list[Scored]]:
    """The method's results, then its baseline's if it has one."""
    if not settings.has_baseline:
        return [_fit_path(job, settings, "dictionary", progress)]
    baseline = settings.model_copy(update={"classifier_input": "normalised"})
    costs = [member_cost(shape, member) for member in (settings, baseline)]
    for_method, for_baseline = progress.share(cost.seconds for cost in costs)
    method = settings, "dictionary", for_method
    if costs[1].passing > _MOST_BYTES_ALONGSIDE:
        return [_fit_path(job, *method), _fit_path(job, baseline, BASELINE, for_baseline)]
    # The baseline's steps are too small to share out, so it fills the gaps that the PCA leaves.
    paths = method, (baseline, BASELINE, for_baseline.unnamed())
    return in_threads(lambda path: _fit_path(job, *path), paths)


def _fit_path(
    job: Job, settings: DictionarySettings, name: str, progress: Progress
) -> list[Scored]:
    """One result for each fit. With a single fold, the final fit keeps that fold's features."""
    *folds, final = job.tasks()
    solves = 2.0 if settings.penalty else 12.0
    own_features = [*folds, final] if len(folds) > 1 else folds
    costs = [cost for _ in own_features for cost in (3.0, solves)] + [0.7 * solves] * (
        len(folds) == 1
    )
    stretches = iter(progress.divide(costs))
    results: list[Scored] = []
    first: Dictionary | None = None
    for task in own_features:
        features = _Features(task, settings, next(stretches))
        member, scores = features.fit(task, name, next(stretches), first)
        results.append((FittedMember((name,), features.view, member), (scores,)))
        first = first or member
    if len(folds) == 1:
        member, scores = features.fit(final, name, next(stretches), first)
        results.append((FittedMember((name,), features.view, member), (scores,)))
    return results


@dataclass(frozen=True, eq=False)
class _Features:
    """Steps 0 to 6 as learned from one task's rows, computed only as far as they are needed."""

    task: FitTask
    settings: DictionarySettings
    progress: Progress

    @cached_property
    def rows(self) -> np.ndarray:
        """The task's rows, then any untagged ones that are no copy of a row to be scored."""
        job = self.task.job
        if not self.settings.use_untagged:
            return self.task.rows
        copies = copy_numbers(job.dataset.documents)
        scored = np.isin(copies, copies[np.r_[self.task.scored_rows, job.split.test]])
        return np.r_[
            self.task.rows,
            np.flatnonzero(~job.dataset.tagged & ~job.dataset.in_test_file & ~scored),
        ]

    @cached_property
    def stages(self) -> Stages:
        return self.task.stages.under("dictionary view", self.settings.words, self.rows)

    @cached_property
    def view(self) -> View:
        return self.stages.get(
            lambda: dictionary_view(self.task.job.source.take(self.rows), self.settings.words)
        )

    def matrix(self, rows: np.ndarray) -> sp.csr_array:
        return self.view.transform(self.task.job.source.take(rows))

    @cached_property
    def learned(self) -> tuple[DictionaryFeatures, Design, Spectrum]:
        seed, X = self.task.job.settings.seed, self.matrix(self.rows)
        features, design = learn_features(
            self.settings, X, seed, self.progress, self.stages, self.keeps_designs
        )
        design = design.take(slice(len(self.task.rows)))
        return features, design, self._stage("spectrum").get(lambda: spectrum_of(design, seed))

    def _stage(self, name: str) -> Stages:
        return self.stages.under(name, self.settings.model_dump(exclude=_CLASSIFIER_SETTINGS))

    @cached_property
    def keeps_designs(self) -> bool:
        """Whoever sets λ by hand will try another, which then needs no encoding."""
        job, settings = self.task.job, self.settings
        size = 4 * len(job.dataset) * (settings.k + settings.d * settings.layers)
        alone = len(job.settings.members) == 1 and len(job.split.folds) == 1
        encodes = "normalised" not in settings.classifier_input
        return bool(settings.penalty) and alone and encodes and size <= _MOST_KEPT_BYTES

    def design_of(self, rows: np.ndarray) -> Design:
        stage = self._stage("design").under(rows)
        return stage.borrow(lambda: self.learned[0].design(self.matrix(rows)), self.keeps_designs)

    @cached_property
    def held_out(self) -> Design:
        return self.design_of(self.task.scored_rows)

    def fit(
        self, task: FitTask, name: str, progress: Progress, first: Dictionary | None
    ) -> tuple[Dictionary, np.ndarray]:
        """The classifier for `task`: these features' own, or the final one that adds their fold."""
        labels, hinge = task.job.dataset.labels, self.settings.classifier == "svm"

        def solve() -> tuple[Dictionary, np.ndarray]:
            features, design, spectrum = self.learned
            if task is self.task:
                path = Path(design, labels[task.rows].toarray(), hinge, spectrum)
                if first is None:
                    truth = labels[task.scored_rows].toarray()
                    search_penalty(
                        path, self.held_out, truth, self.settings.penalty, progress, name
                    )
                else:
                    solve_all(
                        path, first.penalties, progress.named(f"Training the {name} classifier")
                    )
                member = path.member(features)
                return member, member.probabilities(self.held_out)
            assert first is not None
            truth = labels[np.r_[self.task.rows, self.task.scored_rows]].toarray()
            path = Path(Stacked(design, self.held_out), truth, hinge, spectrum)
            solve_all(
                path, first.penalties, progress.named(f"Refitting the {name} classifier"), first
            )
            member = path.member(features)
            if self.keeps_designs:
                return member, member.probabilities(self.design_of(task.scored_rows))
            return member, member.score(self.matrix(task.scored_rows))[0]

        inputs = self.settings.model_dump(exclude={"per_label_penalty", "baseline"})
        grid = first.penalties if first else None
        member, scores = self.stages.under(
            "classifier", inputs, grid, task.rows, task.scored_rows
        ).get(solve)
        self.stages.keep(member.features.pca, *member.features.layers)
        progress.report(1)
        return member, scores
