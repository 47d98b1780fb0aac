"""Where independent pieces of work run: this machine's cores, or a Dask cluster."""

import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any, Protocol

from mlc_core.progress import SILENT, Progress

CORES = os.process_cpu_count() or 1

_free_cores = threading.Semaphore(CORES)
_this_thread = threading.local()
# Threads are kept, since starting one takes longer than a small product. Only as many start as
# are needed at once.
_helpers = ThreadPoolExecutor(64 * CORES)


@contextmanager
def waiting() -> Iterator[None]:
    """Lend this thread's core to others meanwhile, so that nested work never oversubscribes."""
    holds_a_core = getattr(_this_thread, "holds_a_core", False)
    if holds_a_core:
        _this_thread.holds_a_core = False
        _free_cores.release()
    try:
        yield
    finally:
        if holds_a_core:
            _free_cores.acquire()
            _this_thread.holds_a_core = True


@contextmanager
def _on_a_core() -> Iterator[None]:
    with _free_cores:
        _this_thread.holds_a_core = True
        try:
            yield
        finally:
            _this_thread.holds_a_core = False


@contextmanager
def _sharing(interrupted: threading.Event) -> Iterator[None]:
    """Only the main thread hears Ctrl+C, so the threads of one piece of work tell each other."""
    before = getattr(_this_thread, "interrupted", None)
    _this_thread.interrupted = interrupted
    try:
        if interrupted.is_set():
            raise KeyboardInterrupt
        yield
    except KeyboardInterrupt:
        interrupted.set()
        raise
    finally:
        _this_thread.interrupted = before


def in_threads[T, R](
    work: Callable[[T], R], items: Iterable[T], progress: Progress = SILENT
) -> list[R]:
    """`work` on every item, in order, with at most one busy thread a core however deep it nests.

    Of several errors, the earliest item's is raised. Ctrl+C ends all the nested work too.
    """
    to_do = deque(enumerate(items))
    count = len(to_do)
    if count == 1:
        result = work(to_do[0][1])
        progress.report(1)
        return [result]
    results: dict[int, R] = {}
    errors: dict[int, BaseException] = {}
    under_way: set[int] = set()
    changed = threading.Condition()
    interrupted = getattr(_this_thread, "interrupted", None) or threading.Event()

    def do_one() -> None:
        with changed:
            if not to_do:
                return
            index, item = to_do.popleft()
            under_way.add(index)
        try:
            with _sharing(interrupted):
                results[index] = work(item)
            progress.report(len(results) / count)
        except BaseException as error:
            errors[index] = error
        with changed:
            if errors:
                to_do.clear()
            under_way.remove(index)
            changed.notify()

    def take_turns() -> None:
        while to_do:
            with _on_a_core():
                do_one()

    with _sharing(interrupted), waiting():
        try:
            for _ in range(min(CORES, count) - 1):
                _helpers.submit(take_turns)
            take_turns()
            with changed:
                changed.wait_for(lambda: not under_way)
        finally:
            with changed:
                to_do.clear()
    if errors:
        raise errors[min(errors)]
    return [results.pop(index) for index in range(count)]


def in_relay[T, R](work: Callable[[T], R], items: Iterable[T], keep: Callable[[R], object]) -> None:
    """`keep(work(item))` for each item of a long stream; only `work` runs side by side.

    One thread fetches, works on and keeps an item, which so stays in one core's cache. Of several
    errors, the earliest item's is raised.
    """
    stream, fetching, failed = iter(items), threading.Lock(), threading.Event()
    last_turn = threading.Event()
    last_turn.set()

    def run(_: int) -> None:
        nonlocal last_turn
        while not failed.is_set():
            done = threading.Event()
            try:
                with fetching:
                    earlier, last_turn = last_turn, done
                    fetched = list(islice(stream, 1))
                if not fetched:
                    return
                result = work(fetched[0])
                earlier.wait()
                if not failed.is_set():
                    keep(result)
            except BaseException:
                earlier.wait()
                if not failed.is_set():
                    failed.set()
                    raise
            finally:
                done.set()

    in_threads(run, range(min(CORES, 4)))


class _BlasLimit:
    """The limit is the whole process's, so overlapping users are counted."""

    def __init__(self) -> None:
        self.lock, self.users = threading.Lock(), 0
        self.limiter: Any = None

    @functools.cached_property
    def controller(self) -> Any:
        import scipy.linalg  # noqa: F401  Loads SciPy's own BLAS, so that it is found too.
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController()


_blas = _BlasLimit()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS rounds differently for each number of threads, and training magnifies that.

    So `in_threads` spreads the work instead, in pieces that do not depend on the machine.
    """
    with _blas.lock:
        if not _blas.users:
            _blas.limiter = _blas.controller.limit(limits=1, user_api="blas")
        _blas.users += 1
    try:
        yield
    finally:
        with _blas.lock:
            _blas.users -= 1
            if not _blas.users:
                _blas.limiter.restore_original_limits()


def row_chunks(rows: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, rows)) for start in range(0, max(rows, 1), size)]


def even_chunks(rows: int, most: int) -> list[slice]:
    """One, two or a multiple of four pieces, all alike, so that no core waits for the last one."""
    count = -(-rows // most)
    count = count if count < 3 else -(-count // 4) * 4
    return row_chunks(rows, -(-rows // count) if rows else 1)


class Executor(Protocol):
    def map[R](
        self, work: Callable[..., R], shared: tuple, tasks: Sequence[Any], progress: Progress
    ) -> list[R]:
        """`work(*shared, task)` for each task, in order. `shared` is the large, common part."""


class Threads:
    def map[R](
        self, work: Callable[..., R], shared: tuple, tasks: Sequence[Any], progress: Progress
    ) -> list[R]:
        return in_threads(lambda task: work(*shared, task), tasks, progress)


@contextmanager
def open_executor(scheduler: str | None = None) -> Iterator[Executor]:
    """This machine's cores, or the Dask cluster at the `scheduler` address."""
    if not scheduler:
        yield Threads()
        return
    from mlc_core.cluster import connect

    with connect(scheduler) as cluster:
        yield cluster
