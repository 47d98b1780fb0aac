"""The process that does queued jobs: `python -m mlc_core.runs.worker SERVER_PID`."""

import json
import os
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

if TYPE_CHECKING:
    from mlc_core.progress import Progress
    from mlc_core.runs.jobs import Ending, Job


def main() -> None:
    # First, since threads that libraries start on import inherit the priority.
    with suppress(psutil.Error):
        process = psutil.Process()
        process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", None) or process.nice() + 5)
    # Ctrl+C reaches the whole terminal; the server decides when this process ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=[int(sys.argv[1])], daemon=True).start()
    # Whatever a library prints must not be taken for a reply.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    from mlc_core.models.warm_up import warm_up
    from mlc_core.runs.jobs import Job
    from mlc_core.runs.store import Workspace, forget_opened

    try:
        warm_up()
    except Exception:  # Each job compiles what it needs, and reports its own failure.
        traceback.print_exc()
    for line in sys.stdin:
        folder, quota, run_id, kind = json.loads(line)
        ending = attempt(Job(Workspace(Path(folder), quota), run_id, kind))
        forget_opened()
        print(json.dumps(ending), file=replies, flush=True)


def _end_with(server_pid: int) -> None:
    with suppress(psutil.Error):
        server = psutil.Process(server_pid)
        while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    os._exit(0)


def attempt(job: "Job") -> "Ending":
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


def _train(job: "Job", progress: "Progress") -> None:
    from mlc_core.executor import open_executor
    from mlc_core.models.pipeline import train

    workspace = job.workspace
    info = workspace.run_info(job.run_id)
    dataset = workspace.open_dataset(info.data_id)
    reuse = workspace.reusable_runs(info.content_id)
    training, saving = progress.divide([0.98, 0.02])
    with open_executor(os.environ.get("MLC_SCHEDULER") or None) as executor:
        run = train(dataset, info.settings, progress=training, reuse=reuse, executor=executor)
    saving.named("Saving")
    workspace.finish_run(job.run_id, run)


def _find_suspects(job: "Job", progress: "Progress") -> None:
    from mlc_core.evaluation.suspects import find_suspects

    suspects = find_suspects(job.workspace.open_run(job.run_id), progress)
    job.workspace.save_suspects(job.run_id, suspects)


if __name__ == "__main__":
    main()
