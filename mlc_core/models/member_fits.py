"""Fit the members once for each fold and once on all learning rows, and score the rest."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from mlc_core.data.dataset import Dataset
from mlc_core.data.splits import Split
from mlc_core.executor import Executor, in_threads
from mlc_core.features import views
from mlc_core.features.source import Once, Source
from mlc_core.features.views import View
from mlc_core.metrics import sweep
from mlc_core.models.decision import RULES
from mlc_core.models.fits import FittedMember
from mlc_core.models.member_settings import MemberSettings, member_names
from mlc_core.models.members import FITTERS
from mlc_core.models.members.base import Examples, Member
from mlc_core.models.settings import Settings
from mlc_core.models.stages import Stages
from mlc_core.progress import ChartPoint, Progress

Scored = tuple[FittedMember, tuple[np.ndarray, ...]]

# Above this many rows the fits take turns, so that only one's matrices are in memory.
MAX_ROWS_AT_ONCE = 40_000


@dataclass(frozen=True, eq=False)
class Job:
    """What all the fits of one run share."""

    dataset: Dataset
    settings: Settings
    split: Split
    executor: Executor
    stages: Stages
    source: Source

    def tasks(self) -> list[FitTask]:
        split = self.split
        held_out = [
            FitTask(self, split.rows_fitted_for(n), fold) for n, fold in enumerate(split.folds)
        ]
        return [*held_out, FitTask(self, split.learning, split.test, is_final=True)]


@dataclass(frozen=True, eq=False)
class FitTask:
    """Learn from `rows`, and score `scored_rows`."""

    job: Job
    rows: np.ndarray
    scored_rows: np.ndarray
    is_final: bool = False
    shared: Once = field(default_factory=Once)

    @cached_property
    def stages(self) -> Stages:
        return self.job.stages.under(self.rows, self.scored_rows)

    def view(self, name: str) -> View:
        job, options = self.job, self.job.settings.features

        def fit() -> View:
            source = job.source.take(self.rows)
            if name == "embeddings":
                return views.embeddings_view(source, options.embeddings or "")
            if name != "words":
                return views.text_view(source, name)
            extras = options.power, options.svd, options.sorted_values, job.settings.seed
            return views.with_options(views.text_view(source, name), source, *extras)

        return self.view_stage(name).get(fit)

    def view_stage(self, name: str) -> Stages:
        options = self.job.settings.features
        inputs = {
            "embeddings": options.embeddings,
            "words": (options.power, options.svd, options.sorted_values),
        }
        return self.stages.under("view", name, inputs.get(name))

    def matrices(self, name: str) -> tuple[sp.csr_array, sp.csr_array, Once]:
        """The learning and the scored rows in a view, and a place for what its members share."""

        def transform() -> tuple[sp.csr_array, sp.csr_array, Once]:
            view, source = self.view(name), self.job.source
            return (
                view.transform(source.take(self.rows)),
                view.transform(source.take(self.scored_rows)),
                Once(),
            )

        return self.shared.get(("matrices", name), transform)

    def fit(self, settings: MemberSettings, progress: Progress) -> Scored:
        job, view_name = self.job, getattr(settings, "view", "")
        names, view = tuple(member_names([settings])), self.view(view_name)
        progress = progress.named(f"{'Refitting' if self.is_final else 'Training'} {settings.kind}")

        def fit_and_score() -> tuple[Member, tuple[np.ndarray, ...]]:
            X, queries, shared = self.matrices(view_name)
            labels, label_names = job.dataset.labels[self.rows], job.dataset.label_names
            fitting, _ = progress.divide([9, 1])
            examples = Examples(
                X, labels, label_names, view, job.settings.seed, job.executor, fitting, shared
            )
            member = FITTERS[settings.kind](settings, examples)
            return member, member.score(queries)

        member, scores = self.view_stage(view_name).under(settings).get(fit_and_score)
        progress.report(1)
        return FittedMember(names, view, member), scores


def fit_members(
    job: Job, members: list[MemberSettings], costs: list[float], progress: Progress
) -> list[list[Scored]]:
    """For each fit, each member with its scores."""
    tasks = job.tasks()
    stretches = iter(progress.share(cost * len(task.rows) for task in tasks for cost in costs))
    work = [[(task, member, next(stretches)) for member in members] for task in tasks]

    def fit_one(item: tuple[FitTask, MemberSettings, Progress]) -> Scored:
        task, member, stretch = item
        fitted, scores = task.fit(member, stretch)
        if task.scored_rows is job.split.folds[0] and progress.listener:
            truth = job.dataset.labels[task.scored_rows].toarray()
            for name, member_scores in zip(fitted.names, scores, strict=True):
                f1 = float(
                    sweep(truth, member_scores, RULES["threshold"].grid[4::5])["micro_f1"].max()
                )
                stretch.report(1, ChartPoint("Best validation micro F1", "Member", name, f1))
        return fitted, scores

    def fit_all(items: list[tuple[FitTask, MemberSettings, Progress]]) -> list[Scored]:
        results = in_threads(fit_one, items)
        items[0][0].shared.clear()
        return results

    if len(job.split.learning) > MAX_ROWS_AT_ONCE:
        return [fit_all(items) for items in work]
    return in_threads(fit_all, work)
