"""Files that are whole or absent, whatever happens while they are written."""

import errno
import json
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mlc_core.errors import WorkbenchError

FORMAT = 1
DISK_FULL = "The disk is full; free some space and try again."
_PARTIAL = ".partial-"


class DiskError(WorkbenchError):
    """Nothing is wrong with what was asked for, but it could not be stored."""


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a path for a file or folder, which takes `target`'s place once it is complete."""
    partial = _partial_beside(target)
    try:
        yield partial
        for file in filter(Path.is_file, [partial, *partial.rglob("*")]):
            with file.open("rb+") as stream:
                os.fsync(stream.fileno())
        _replace(partial, target)
    except OSError as error:
        raise write_refusal(error, target) from error
    finally:
        remove(partial)


def _partial_beside(path: Path) -> Path:
    return path.with_name(f"{_PARTIAL}{os.getpid()}-{secrets.token_hex(4)}")


def _replace(source: Path, target: Path) -> None:
    # Windows refuses for as long as a reader has the target open.
    for _ in range(20):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(0.02)
    source.replace(target)


def write_refusal(error: OSError, target: Path) -> DiskError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DiskError(DISK_FULL)
    return DiskError(f"{target.name} could not be written: {error.strerror or error}.")


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise write_refusal(error, folder) from error


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()


def remove_abandoned(folder: Path) -> None:
    """Delete what processes that have since ended left half-written under `folder`."""
    import psutil

    # A folder may be deleted during the walk; the next call finishes the job.
    with suppress(OSError):
        for path in list(folder.rglob(f"{_PARTIAL}*")):
            if not psutil.pid_exists(int(path.name.split("-")[1])):
                remove(path)


def discard(folder: Path) -> None:
    """Delete a folder in one step, as far as any reader can tell."""
    doomed = _partial_beside(folder)
    try:
        _replace(folder, doomed)
    except FileNotFoundError:
        return
    except OSError as error:
        raise WorkbenchError(f"It could not be deleted: {error.strerror}.") from error
    remove(doomed)


def folder_bytes(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += Path(parent, name).stat().st_size
    return total


def write_record(path: Path, record: dict[str, Any]) -> None:
    with atomic(path) as partial:
        partial.write_text(json.dumps({"format": FORMAT, **record}), encoding="utf-8")


def read_record(path: Path, subject: str) -> dict[str, Any]:
    with refusing_damage(subject):
        return checked_format(json.loads(path.read_bytes()), subject)


def checked_format(record: dict[str, Any], subject: str) -> dict[str, Any]:
    if record.pop("format") > FORMAT:
        raise WorkbenchError(
            f"{subject} was saved by a newer version of Multilabel Workbench; upgrade to open it."
        )
    return record


@contextmanager
def refusing_damage(subject: str) -> Iterator[None]:
    """Damaged bytes can fail in any way; the user needs to know only that they are damaged."""
    try:
        yield
    except WorkbenchError, ImportError:
        raise
    except Exception as error:
        raise WorkbenchError(f"{subject} is damaged and cannot be opened.") from error
