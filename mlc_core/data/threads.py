"""Arrow and NumPy release the interpreter's lock, so blocks of a file can be read side by side."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any


def in_threads[T](work: Callable[[Any], T], items: Iterable[Any]) -> Iterator[T]:
    """As `map`, with only a few results waiting at any time."""
    workers = min(os.cpu_count() or 1, 4)
    waiting: deque[Future[T]] = deque()
    # No `with`: after a refusal the garbage collector closes this generator, and joining threads
    # from there can deadlock. They end when the pool is collected.
    pool = ThreadPoolExecutor(workers)
    for item in items:
        waiting.append(pool.submit(work, item))
        if len(waiting) > workers:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()
