"""Hands jobs to the worker process, and answers for them if it dies."""

import atexit
import json
import threading
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO

from mlc_core.errors import WorkbenchError
from mlc_core.runs import files
from mlc_core.runs.background import worker_process
from mlc_core.runs.jobs import APP_STOPPED, Ending, Job
from mlc_core.runs.store import Workspace

# How long a cancelled job has to stop by itself, which keeps the worker warm.
_GRACE_SECONDS = 0.8
_POLL_SECONDS = 0.1


class _Worker:
    """`python -m mlc_core.runs.worker`: one line in for a job, one line out for its ending."""

    def __init__(self) -> None:
        self.process = worker_process()
        self._replies: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._listen, args=[self.process.stdout], daemon=True).start()

    def _listen(self, replies: IO[bytes]) -> None:
        with replies:
            for line in replies:
                self._replies.put(line)
        self._replies.put(b"")

    def do(self, job: Job, cancelled: threading.Event) -> Ending:
        assert self.process.stdin
        order = [str(job.workspace.folder), job.workspace.quota, job.run_id, job.kind]
        with suppress(OSError, ValueError):  # A dead worker shows below, as an empty reply.
            self.process.stdin.write(json.dumps(order).encode() + b"\n")
            self.process.stdin.flush()
        deadline = float("inf")
        while time.monotonic() < deadline:
            with suppress(Empty):
                if not (reply := self._replies.get(timeout=_POLL_SECONDS)):
                    break
                state, reason = json.loads(reply)
                return state, reason
            if cancelled.is_set() or job.unwanted:
                deadline = min(deadline, time.monotonic() + _GRACE_SECONDS)
        self.kill()
        files.remove_abandoned(job.workspace.folder)
        if cancelled.is_set() or job.unwanted:
            return "cancelled", None
        return "interrupted", "The training process was killed, perhaps for lack of memory."

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            assert self.process.stdin
            self.process.stdin.close()


class Dispatcher:
    """Workspaces take turns, so that one visitor's sweep does not hold up a class."""

    def __init__(self) -> None:
        self.lock = threading.Condition()
        # Endings that could not be written, as on a full disk.
        self.unrecorded: dict[Job, Ending] = {}
        self._waiting: list[tuple[int, Job]] = []
        self._turn = 0
        self._current: Job | None = None
        self._cancelled = threading.Event()
        self._worker: _Worker | None = None
        self._thread: threading.Thread | None = None
        self._stopping = False

    def start(self) -> None:
        """Start the worker, which compiles or loads the kernels while nobody waits."""
        with self.lock:
            if self._thread is None:
                self._stopping = False
                self._worker = _Worker()
                self._thread = threading.Thread(target=self._serve, daemon=True)
                self._thread.start()

    def stop(self) -> None:
        with self.lock:
            if not (thread := self._thread):
                return
            self._stopping = True
            if self._worker:
                self._worker.kill()
            self.lock.notify()
        thread.join()
        with self.lock:
            for _, job in self._waiting:
                self._end(job, APP_STOPPED)
            self._waiting, self._thread = [], None

    def submit(self, job: Job) -> None:
        with self.lock:
            self.start()
            job.mark_queued()
            self.unrecorded.pop(job, None)
            own = [turn for turn, other in self._waiting if other.workspace == job.workspace]
            self._waiting.append((max([self._turn, *own]) + 1, job))
            self._waiting.sort(key=lambda entry: entry[0])
            self.lock.notify()

    def cancel(self, job: Job) -> None:
        with self.lock:
            job.ask_to_stop()
            if job == self._current:
                self._cancelled.set()
            elif any(other == job for _, other in self._waiting):
                self._waiting = [entry for entry in self._waiting if entry[1] != job]
                self._end(job, ("cancelled", None))

    @property
    def busy(self) -> bool:
        with self.lock:
            return bool(self._current or self._waiting)

    def place(self, job: Job) -> int | None:
        with self.lock:
            jobs = [other for _, other in self._waiting]
        return jobs.index(job) + 1 if job in jobs else None

    def waiting(self, workspace: Workspace) -> int:
        with self.lock:
            return sum(job.workspace == workspace for _, job in self._waiting)

    def _serve(self) -> None:
        while job := self._next():
            ending = self._do(job)
            with self.lock:
                self._end(job, APP_STOPPED if self._stopping else ending)
                self._current = None
                with suppress(OSError):  # The next job tries again, and reports it.
                    self._living_worker()

    def _next(self) -> Job | None:
        with self.lock:
            self.lock.wait_for(lambda: self._waiting or self._stopping)
            if self._stopping:
                return None
            self._turn, self._current = self._waiting.pop(0)
            self._cancelled.clear()
            return self._current

    def _do(self, job: Job) -> Ending:
        if job.unwanted:
            return "cancelled", None
        try:
            job.mark("running")
            return self._living_worker().do(job, self._cancelled)
        except WorkbenchError as error:
            return "interrupted", str(error)
        except OSError as error:
            return "interrupted", f"The training process could not start: {error.strerror}."

    def _living_worker(self) -> _Worker:
        with self.lock:
            assert self._worker
            if self._worker.process.poll() is not None and not self._stopping:
                self._worker.kill()
                self._worker = _Worker()
            return self._worker

    def _end(self, job: Job, ending: Ending) -> None:
        try:
            job.mark(*ending)
        except WorkbenchError:
            if job.workspace.has_run(job.run_id):
                self.unrecorded[job] = ending


DISPATCHER = Dispatcher()
atexit.register(DISPATCHER.stop)
