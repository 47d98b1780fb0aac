"""A sweep's waiting runs, trained side by side on a cluster and stored as they arrive."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from mlc_core.data.dataset import Dataset
from mlc_core.errors import WorkbenchError
from mlc_core.executor import Executor
from mlc_core.models.pipeline import train
from mlc_core.models.run import Run
from mlc_core.models.settings import Settings
from mlc_core.runs.jobs import Cancelled, Job


def train_sweep(first: Job, executor: Executor) -> None:
    """A run that is refused here stays unfinished, and its own job then reports why."""
    workspace = first.workspace
    about = workspace.run_info(first.run_id)
    dataset = workspace.open_dataset(about.data_id)
    latest = next((run.without_data() for run in workspace.reusable_runs(about.content_id)), None)
    planned = {
        Job(workspace, info.id): info.settings
        for info in reversed(workspace.runs())
        if info.sweep == about.sweep and Job(workspace, info.id).status().active
    }

    def train_one(job: Job) -> None:
        with suppress(Cancelled, WorkbenchError), job.reporting() as progress:
            progress = progress.named("Training on the cluster")
            [run] = executor.map(_train_remotely, (dataset, latest), [planned[job]], progress)
            workspace.finish_run(job.run_id, replace(run, dataset=dataset))

    # These threads only wait, so there may be more of them than cores.
    with ThreadPoolExecutor(max(len(planned), 1)) as pool:
        list(pool.map(train_one, planned))


def _train_remotely(dataset: Dataset, latest: Run | None, settings: Settings) -> Run:
    return train(dataset, settings, reuse=[latest] if latest else []).without_data()
