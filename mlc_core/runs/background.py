"""Processes that give way to the pages, and end with the process that started them."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

_NICENESS, _MOST_NICENESS = 5, 19
_early_workers: list[subprocess.Popen[bytes]] = []


def start_background(module: str, pipes: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
    # -P keeps the user's current folder off the import path.
    command = [sys.executable, "-P", "-m", module, str(os.getpid())]
    return subprocess.Popen(command, stdin=pipes, stdout=pipes)


def start_worker_early() -> None:
    """For `worker_process` to hand out, so that it loads while the server does."""
    _early_workers.append(worker_process())


def worker_process() -> subprocess.Popen[bytes]:
    if _early_workers:
        return _early_workers.pop()
    return start_background("mlc_core.runs.worker", subprocess.PIPE)


def end_with_parent() -> None:
    # Ctrl+C reaches the whole terminal; the parent decides when this process ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=[int(sys.argv[1])], daemon=True).start()


def give_way_to_pages() -> None:
    _lower_priority(_NICENESS, "BELOW_NORMAL_PRIORITY_CLASS")


def give_way_to_all() -> None:
    _lower_priority(_MOST_NICENESS, "IDLE_PRIORITY_CLASS")


def _lower_priority(niceness: int, on_windows: str) -> None:
    process = psutil.Process()
    # On Linux each thread has a priority of its own.
    for pid in [thread.id for thread in process.threads()] if psutil.LINUX else [process.pid]:
        with suppress(psutil.Error):
            psutil.Process(pid).nice(getattr(psutil, on_windows, max(process.nice(), niceness)))


def _end_with(parent_pid: int) -> None:
    with suppress(psutil.Error):
        parent = psutil.Process(parent_pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    os._exit(0)
