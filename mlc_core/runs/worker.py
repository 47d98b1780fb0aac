"""The process that does queued jobs: `python -m mlc_core.runs.worker SERVER_PID`."""

import gc
import json
import os
import sys
import traceback
from pathlib import Path
from typing import TYPE_CHECKING

from mlc_core.runs.background import end_with_parent, give_way_to_pages

if TYPE_CHECKING:
    from mlc_core.models.run import Run
    from mlc_core.progress import Progress
    from mlc_core.runs.jobs import Ending, Job

_trained_ahead: list[Run] = []


def main() -> None:
    end_with_parent()
    # Whatever a library prints must not be taken for a reply.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    # Loading makes many objects and little garbage, so collecting meanwhile only costs time.
    gc.disable()
    _load_arrow_without_pandas()
    from mlc_core.runs.jobs import Job
    from mlc_core.runs.store import Workspace, forget_opened
    from mlc_core.runs.warming import get_ready

    try:
        _trained_ahead.extend(get_ready())
    except Exception:  # Each job compiles what it needs, and reports its own failure.
        traceback.print_exc()
    gc.freeze()
    gc.enable()
    give_way_to_pages()
    for line in sys.stdin:
        folder, quota, run_id, kind = json.loads(line)
        ending = attempt(Job(Workspace(Path(folder), quota), run_id, kind))
        forget_opened()
        print(json.dumps(ending), file=replies, flush=True)


def _load_arrow_without_pandas() -> None:
    """Arrow looks for pandas once, at its first array, and no job has a use for it."""
    import pyarrow as pa

    class NoPandas:
        def find_spec(self, name: str, *_: object) -> None:
            if name == "pandas":
                raise ModuleNotFoundError(name)

    sys.meta_path.insert(0, finder := NoPandas())
    pa.array([])
    sys.meta_path.remove(finder)


def attempt(job: Job) -> Ending:
    from mlc_core.errors import WorkbenchError
    from mlc_core.runs.files import DiskError, write_refusal
    from mlc_core.runs.jobs import Cancelled

    try:
        with job.reporting() as progress:
            (_train if job.kind == "train" else _find_suspects)(job, progress)
    except Exception as error:
        if isinstance(error, Cancelled) or job.unwanted:
            return "cancelled", None
        if isinstance(error, WorkbenchError):
            return "interrupted" if isinstance(error, DiskError) else "failed", str(error)
        if isinstance(error, MemoryError):
            return "interrupted", "The computer ran out of memory; try smaller settings."
        traceback.print_exc()
        if isinstance(error, OSError):
            return "interrupted", str(write_refusal(error, Path("The run")))
        return "failed", f"A fault in the program ({type(error).__name__}); its log has details."
    return "done", None


def _train(job: Job, progress: Progress) -> None:
    from mlc_core.executor import open_executor
    from mlc_core.models.pipeline import train
    from mlc_core.runs.cluster_sweep import train_sweep

    if job.done:  # Along with an earlier run of its sweep.
        return
    workspace, scheduler = job.workspace, os.environ.get("MLC_SCHEDULER")
    info = workspace.run_info(job.run_id)
    training, saving = progress.divide([0.98, 0.02])
    with open_executor(scheduler) as executor:
        if scheduler and info.sweep:
            train_sweep(job, executor)
            if job.done:
                return
        dataset = workspace.open_dataset(info.data_id)
        reuse = [*workspace.reusable_runs(info.content_id), *_trained_ahead]
        run = train(dataset, info.settings, progress=training, reuse=reuse, executor=executor)
    saving.named("Saving")
    workspace.finish_run(job.run_id, run)


def _find_suspects(job: Job, progress: Progress) -> None:
    from mlc_core.evaluation.suspects import find_suspects

    suspects = find_suspects(job.workspace.open_run(job.run_id), progress)
    job.workspace.save_suspects(job.run_id, suspects)


if __name__ == "__main__":
    main()
