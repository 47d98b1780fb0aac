"""The executor that runs on a Dask cluster (the `cluster` extra)."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from mlc_core.errors import WorkbenchError
from mlc_core.executor import waiting
from mlc_core.progress import Progress

R = TypeVar("R")

CONNECT_SECONDS = 10
# How often a wait is broken off so that the listener can cancel.
POLL_SECONDS = 0.25


class _Parcel:
    """Keeps Dask from walking through, or splitting up, the shared data."""

    def __init__(self, contents: Any) -> None:
        self.contents = contents


def _same(parcel: _Parcel) -> _Parcel:
    return parcel


def _call(work: Callable[..., R], shared: _Parcel, task: _Parcel) -> R:
    return work(*shared.contents, task.contents)


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client

    def map(
        self, work: Callable[..., R], shared: tuple, tasks: Sequence[Any], progress: Progress
    ) -> list[R]:
        from distributed import wait

        # As a task's result, the data reaches each worker once and, unlike scattered data,
        # is made again by the scheduler if the workers that hold it die.
        data = self._client.submit(_same, _Parcel(shared), pure=False)
        futures = [self._client.submit(_call, work, data, _Parcel(t), pure=False) for t in tasks]
        try:
            with waiting():
                while not all(done := [future.done() for future in futures]):
                    progress.report(sum(done) / len(done))
                    try:
                        wait(futures, timeout=POLL_SECONDS)
                    except TimeoutError:
                        continue
                results: list[R] = self._client.gather(futures)
            progress.report(1)
            return results
        finally:
            self._client.cancel([*futures, data])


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
    except (OSError, ValueError):
        raise WorkbenchError(f"No Dask scheduler answers at {scheduler}.") from None
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        yield Cluster(client)
