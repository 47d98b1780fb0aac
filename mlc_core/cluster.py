"""The executor that runs on a Dask cluster (the `cluster` extra)."""

import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import is_dataclass
from typing import Any

from mlc_core.errors import WorkbenchError
from mlc_core.executor import one_blas_thread, waiting
from mlc_core.progress import Progress

CONNECT_SECONDS = 10
# How often a wait is broken off so that the listener can cancel.
POLL_SECONDS = 0.25


class _Parcel:
    """Keeps Dask from walking through, or splitting up, a value."""

    def __init__(self, contents: Any) -> None:
        self.contents = contents


def _same(parcel: _Parcel) -> _Parcel:
    return parcel


def _call[R](work: Callable[..., R], *arguments: _Parcel) -> R:
    with one_blas_thread():
        return work(*(argument.contents for argument in arguments))


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._sent: dict[int, Any] = {}
        self._lock = threading.Lock()

    def _send(self, value: Any) -> Any:
        """A matrix or a data set reaches each worker once, however many tasks read it.

        It goes as a task's result: unlike scattered data, that is made again if its workers die.
        """
        if not (hasattr(value, "shape") or is_dataclass(value)):
            return _Parcel(value)
        with self._lock:
            if id(value) not in self._sent:
                self._sent[id(value)] = self._client.submit(_same, _Parcel(value), pure=False)
                weakref.finalize(value, self._sent.pop, id(value), None)
            return self._sent[id(value)]

    def map[R](
        self, work: Callable[..., R], shared: tuple, tasks: Sequence[Any], progress: Progress
    ) -> list[R]:
        data = [self._send(value) for value in shared]
        futures = [
            self._client.submit(_call, work, *data, _Parcel(task), pure=False) for task in tasks
        ]
        try:
            with waiting():
                while not all(done := [future.done() for future in futures]):
                    progress.report(sum(done) / len(done))
                    with suppress(TimeoutError):
                        futures[done.index(False)].result(timeout=POLL_SECONDS)
                results: list[R] = self._client.gather(futures)
            progress.report(1)
            return results
        finally:
            self._client.cancel(futures)


@contextmanager
def connect(scheduler: str) -> Iterator[Cluster]:
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise WorkbenchError(
            "Running on a cluster needs the cluster extra: install multilabel-workbench[cluster]."
        ) from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError, ValueError:
        raise WorkbenchError(f"No Dask scheduler answers at {scheduler}.") from None
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        # Dask would drop the workers' spare copies between two maps, and then send them again.
        was_managing = client.amm.running()
        client.amm.stop()
        try:
            yield Cluster(client)
        finally:
            if was_managing and client.status == "running":
                with suppress(OSError):
                    client.amm.start()
