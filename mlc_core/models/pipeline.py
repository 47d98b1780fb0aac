"""The one pipeline: split, fit the members, combine their scores, decide."""

import time
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlc_core.data.dataset import Dataset
from mlc_core.data.splits import split_rows
from mlc_core.errors import WorkbenchError
from mlc_core.executor import Executor, Threads, one_blas_thread
from mlc_core.features.source import Source
from mlc_core.models.auto import resolve
from mlc_core.models.costs import embedding_seconds, member_cost, shape_of
from mlc_core.models.dictionary_fits import fit_with_baseline
from mlc_core.models.estimate import refuse_if_too_large
from mlc_core.models.fits import Fit
from mlc_core.models.member_fits import Job, Scored, fit_members
from mlc_core.models.member_settings import BASELINE, MemberSettings, member_names, views_of
from mlc_core.models.notes import describe
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run
from mlc_core.models.settings import PRESETS, Settings
from mlc_core.models.shared_stacker import MIN_TRUE_PAIRS, fit_shared_stacker
from mlc_core.models.stacking import CROSS_FITS, moments
from mlc_core.models.stages import Stages
from mlc_core.models.tuning import tune_decision
from mlc_core.progress import SILENT, Progress

# Raise this whenever a stage computes something else from the same inputs.
STAGE_VERSION = 2


@one_blas_thread()
def train(
    dataset: Dataset,
    settings: Settings,
    *,
    progress: Progress = SILENT,
    reuse: Sequence[Run] = (),
    executor: Executor | None = None,
) -> Run:
    """Train on a data set, taking over the unchanged stages of the runs in `reuse`."""
    started = time.perf_counter()
    progress = progress.steady()
    progress.named("Splitting the rows")
    resolved = resolve(dataset, settings)
    split = split_rows(dataset, resolved.split, resolved.seed)
    if not dataset.labels[split.learning].nnz:
        raise WorkbenchError("No training row has a label, so there is nothing to learn.")
    refuse_if_too_large(dataset, resolved)

    earlier = ChainMap(*(run.stages for run in reuse))
    stages = Stages(earlier).under(STAGE_VERSION, dataset.content_id, resolved.seed)
    job = Job(dataset, resolved, split, executor or Threads(), stages, Source.of(dataset.documents))
    for_members, for_combiner = progress.divide(
        [5, 1] if resolved.combiner == "shared" else [20, 1]
    )
    fits = _fit_everything(job, for_members)

    names = [name for name in member_names(resolved.members) if name != BASELINE]
    by_hand = resolved.combiner == "weights" and resolved.weights
    run = Run(
        dataset,
        settings,
        resolved,
        split,
        fits=tuple(Fit(tuple(fitted for fitted, _ in fit)) for fit in fits),
        fit_scores=tuple(
            {n: s for fitted, scores in fit for n, s in zip(fitted.names, scores, strict=True)}
            for fit in fits
        ),
        stacking_sums=np.zeros(0),
        point=OperatingPoint(
            combiner="weights",
            weights={n: resolved.weights.get(n, 0) if by_hand else 1 for n in names},
        ),
        stages=stages.results,
    )
    run = _with_combiner(_with_penalty(run), stages, for_combiner.named("Combining the members"))
    run = _with_decision(run)
    notes = describe(run)
    progress.named("Done").report(1)
    return replace(run, notes=notes, seconds=time.perf_counter() - started)


def _fit_everything(job: Job, progress: Progress) -> list[list[Scored]]:
    """For each fit, its members in the settings' order."""
    settings = job.settings
    shape = shape_of(job.dataset, settings)
    others: list[MemberSettings] = [m for m in settings.members if m.kind != "dictionary"]
    costs = [member_cost(shape, member).seconds for member in others]
    dictionary = settings.dictionary
    embedding = embedding_seconds(shape) * ("embeddings" in views_of(others))
    for_embedding, for_others, for_dictionary = progress.divide(
        [embedding, sum(costs), member_cost(shape, dictionary).seconds if dictionary else 0]
    )
    if embedding:
        job.source.embeddings(
            settings.features.embeddings or "", for_embedding.named("Embedding the texts")
        )
    fits = fit_members(job, others, costs, for_others) if others else [[] for _ in job.tasks()]
    if dictionary:
        for path in fit_with_baseline(job, dictionary, shape, for_dictionary):
            for fit, scored in zip(fits, path, strict=True):
                fit.append(scored)
    order = member_names(settings.members)
    return [sorted(fit, key=lambda scored: order.index(scored[0].names[0])) for fit in fits]


def _with_penalty(run: Run) -> Run:
    if not (dictionary := run.resolved.dictionary):
        return run
    point = run.point.changed(
        penalty=run.best_penalty(), per_label_penalty=dictionary.per_label_penalty
    )
    return replace(run, point=point)


def _with_combiner(run: Run, stages: Stages, progress: Progress) -> Run:
    combiner, truth = run.resolved.combiner, run.truth("validation")
    scores = run.member_scores("validation")
    if len(scores) > 1:
        run = replace(run, stacking_sums=moments(list(scores.values()), truth, run.turns))
    too_few = truth.sum() < MIN_TRUE_PAIRS or len(truth) < 2 * CROSS_FITS or not run.turns.any()
    if combiner == "shared" and too_few:
        combiner = "weights"
    if combiner == "shared":
        labels, rows = run.dataset.labels, run.rows("validation")
        folds = [
            (np.searchsorted(rows, fold), labels[run.fitted_rows(n)])
            for n, fold in enumerate(run.split.folds)
        ]
        stage = stages.under("stacker", run.resolved.model_dump(exclude={"decision"}), run.split)
        stacker, validation = stage.get(
            lambda: fit_shared_stacker(scores, truth, folds, run.turns, run.resolved.seed, progress)
        )
        stacker = stacker.counting(labels[run.split.learning])
        stacked = {"validation": validation, "test": stacker.combine(run.member_scores("test"))}
        run = replace(run, stacker=stacker, stacked=stacked)
    return replace(run, point=run.point.changed(combiner=combiner))


def _with_decision(run: Run) -> Run:
    wishes, dictionary = run.resolved.decision, run.resolved.dictionary
    if dictionary and dictionary.classifier == "svm" and wishes == PRESETS["dictionary"].decision:
        # The paper's SVM comes with its thresholds.
        wishes = wishes.model_copy(update={"rule": "label_thresholds"})
    return replace(run, point=tune_decision(run, run.point, wishes))
