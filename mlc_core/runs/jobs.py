"""A job's state and progress, in files beside its run, so that they outlive any page."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import psutil

from mlc_core.errors import WorkbenchError
from mlc_core.progress import ChartPoint, Event, Progress
from mlc_core.runs import files
from mlc_core.runs.store import Workspace

Kind = Literal["train", "suspects"]
State = Literal["none", "queued", "running", "done", "cancelled", "interrupted", "failed"]
Ending = tuple[State, str | None]

APP_STOPPED: Ending = "interrupted", "The app stopped before this had finished."
_SECONDS_BETWEEN_EVENTS = 0.1
_START: dict[str, Any] = {"stage": "Getting ready", "fraction": 0.0, "point": None, "seconds": 0.0}


class Cancelled(Exception):
    """Raised inside the work to stop it."""


@dataclass(frozen=True)
class Status:
    """Where a job is. The state is "none" for one that was never queued.

    place: while queued, 1 for the job that runs next (None in another process's queue).
    reason: why it was interrupted or failed, in one sentence.
    elapsed, remaining: seconds; `remaining` is None until it can be told.
    points: for the live plots, in the order in which they arrived.
    """

    state: State
    place: int | None = None
    reason: str | None = None
    stage: str = _START["stage"]
    fraction: float = 0.0
    elapsed: float = 0.0
    remaining: float | None = None
    points: tuple[ChartPoint, ...] = ()

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")


@dataclass(frozen=True)
class Job:
    workspace: Workspace
    run_id: str
    kind: Kind = "train"

    @property
    def done(self) -> bool:
        return self._path("").exists()

    @property
    def unwanted(self) -> bool:
        """Cancelled, or its run deleted."""
        return self._path(".cancel").exists() or not self.workspace.has_run(self.run_id)

    def mark_queued(self) -> None:
        for suffix in (".cancel", ".events"):
            files.remove(self._path(suffix))
        self.mark("queued")

    def mark(self, state: State, reason: str | None = None) -> None:
        """Record the state, and that this process answers for the job."""
        record = {"state": state, "reason": reason, "time": time.time(), "owner": _THIS_PROCESS}
        files.write_record(self._path(".json"), record)

    def ask_to_stop(self) -> None:
        with suppress(OSError):
            self._path(".cancel").touch()

    def status(self) -> Status:
        record = self._record()
        state, reason = record["state"], record["reason"]
        if self.done:
            state, reason = "done", None
        elif state in ("queued", "running") and not _is_alive(record["owner"]):
            state, reason = APP_STOPPED
        elif state == "done" or (state == "none" and self.kind == "train"):
            state, reason = "interrupted", "It stopped before its result was stored."

        events = [_START, *self._events()]
        last = events[-1]
        # Work that runs side by side reports out of order, and the bar must not go back.
        fraction = min(max(event["fraction"] for event in events), 1.0)
        elapsed, remaining = last["seconds"], None
        if state == "running":
            elapsed = max(time.time() - record["time"], elapsed)
            if fraction > 0.03 and last["seconds"] > 0.5:
                remaining = last["seconds"] * (1 - fraction) / fraction
        points = tuple(ChartPoint(**event["point"]) for event in events if event["point"])
        fraction = 1.0 if state == "done" else fraction
        return Status(state, None, reason, last["stage"], fraction, elapsed, remaining, points)

    @contextmanager
    def reporting(self) -> Iterator[Progress]:
        """A bar that writes to this job's log, and raises Cancelled once the job is unwanted."""
        started = time.monotonic()
        last_stage, last_time = "", 0.0

        def listen(event: Event) -> None:
            nonlocal last_stage, last_time
            if self.unwanted:
                raise Cancelled
            seconds = time.monotonic() - started
            due = seconds > last_time + _SECONDS_BETWEEN_EVENTS
            if due or event.point or event.stage != last_stage:
                last_stage, last_time = event.stage, seconds
                line = json.dumps(asdict(event) | {"seconds": seconds}, default=float)
                log.write(f"{line}\n".encode())

        # Unbuffered, so that each line is one write even when threads report at once.
        with self._path(".events").open("ab", buffering=0) as log:
            yield Progress(listen)

    def _record(self) -> dict[str, Any]:
        try:
            record = files.read_record(self._path(".json"), "This job")
        except WorkbenchError:
            record = {}
        return {"state": "none", "reason": None} | record

    def _events(self) -> list[dict[str, Any]]:
        try:
            # The last line is empty, or still being written.
            lines = self._path(".events").read_bytes().split(b"\n")[:-1]
            return json.loads(b"[" + b",".join(lines) + b"]")
        except OSError, ValueError:
            return []

    def _path(self, suffix: str) -> Path:
        return self.workspace.run_folder(self.run_id) / f"{self.kind}{suffix}"


def _identity(pid: int | None = None) -> list[float] | None:
    """A living process's id and start time; the id alone may pass to another process."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE:
            return [process.pid, process.create_time()]
    return None


def _is_alive(owner: list) -> bool:
    # A change of the clock shifts start times, which must not orphan this process's own jobs.
    return owner in (_THIS_PROCESS, _identity(owner[0]))


_THIS_PROCESS = _identity()
