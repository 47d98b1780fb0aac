"""The queue of slow work, which one warm worker process does a job at a time.

run_id = queue.train(workspace, data_id, settings, sweep=sweeps.new_tag(keys))
queue.status(workspace, run_id)             # .state, .place, .stage, .fraction, .points, ...
queue.cancel(workspace, run_id)
queue.start(workspace, run_id)              # again, after a cancel or an interruption
queue.start(workspace, run_id, "suspects")  # then workspace.open_suspects(run_id)
"""

from dataclasses import replace

from mlc_core.errors import WorkbenchError
from mlc_core.models.settings import Settings
from mlc_core.runs.dispatcher import DISPATCHER
from mlc_core.runs.jobs import Job, Kind, Status
from mlc_core.runs.store import Workspace

MAX_WAITING_FOR_A_VISITOR = 40


def train(
    workspace: Workspace,
    data_id: str,
    settings: Settings,
    *,
    name: str | None = None,
    sweep: str | None = None,
) -> str:
    """Queue a new run and return its id. One that cannot fit in memory is refused here."""
    from mlc_core.models.estimate import refuse_if_too_large

    workspace.refuse_unlisted_encoder(settings)
    _refuse_if_crowded(workspace)
    refuse_if_too_large(workspace.open_dataset(data_id), settings)
    # Held so that tabs that queue at the same moment number their runs apart.
    with DISPATCHER.lock:
        run_id = workspace.new_run(data_id, settings, name=name, sweep=sweep)
        DISPATCHER.submit(Job(workspace, run_id))
    return run_id


def start(workspace: Workspace, run_id: str, kind: Kind = "train") -> None:
    """Queue a job of an existing run, unless it is under way or done."""
    workspace.refuse_if_read_only()
    workspace.refuse_unlisted_encoder(workspace.run_info(run_id).settings)
    _refuse_if_crowded(workspace)
    with DISPATCHER.lock:
        if status(workspace, run_id, kind).state not in ("queued", "running", "done"):
            DISPATCHER.submit(Job(workspace, run_id, kind))


def status(workspace: Workspace, run_id: str, kind: Kind = "train") -> Status:
    job = Job(workspace, run_id, kind)
    with DISPATCHER.lock:
        found = job.status()
        if found.active and (ending := DISPATCHER.unrecorded.get(job)):
            return replace(found, state=ending[0], reason=ending[1])
        return replace(found, place=DISPATCHER.place(job))


def cancel(workspace: Workspace, run_id: str, kind: Kind = "train") -> None:
    if status(workspace, run_id, kind).active:
        DISPATCHER.cancel(Job(workspace, run_id, kind))


def _refuse_if_crowded(workspace: Workspace) -> None:
    if workspace.quota is not None and DISPATCHER.waiting(workspace) >= MAX_WAITING_FOR_A_VISITOR:
        raise WorkbenchError(
            f"You have {MAX_WAITING_FOR_A_VISITOR} jobs waiting; let some finish, or cancel them."
        )
