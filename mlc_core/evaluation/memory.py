"""Results that are kept for as long as their run is open, so that a slider moves at once."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakKeyDictionary

from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run

RESULTS_FOR_A_RUN = 600

_results: WeakKeyDictionary[Run, OrderedDict[Hashable, Any]] = WeakKeyDictionary()
_lock = threading.Lock()


def remember[T](run: Run, key: Hashable, compute: Callable[[], T]) -> T:
    """Results are shared, so do not write to them. One that refers to `run` keeps it open."""
    with _lock:
        results = _results.setdefault(run, OrderedDict())
        if key in results:
            results.move_to_end(key)
            return results[key]
    result = compute()
    with _lock:
        results[key] = result
        if len(results) > RESULTS_FOR_A_RUN:
            results.popitem(last=False)
    return result


def curve_key(point: OperatingPoint) -> Hashable:
    """Equal for two points that differ only in p."""
    balanced = (point.balance, point.floor) if point.rule == "balanced" else None
    return point.scores_key, point.rule, balanced, tuple(point.thresholds.items())
