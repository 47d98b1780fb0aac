"""Results go to standard output; notes and progress to standard error."""

import json
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mlc_core.data.wording import printable
from mlc_core.errors import WorkbenchError
from mlc_core.progress import Event, Progress
from mlc_core.units import duration

_LINE_WIDTH = 78


def tell(*sentences: str) -> None:
    for sentence in sentences:
        print(printable(sentence), file=sys.stderr)


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(result, indent=2))


def print_figures(part: str, rows: int, figures: Mapping[str, float]) -> None:
    print(f"{f'{part}, {rows:,} rows':<28}{'precision':>10}{'recall':>10}{'F1':>10}")
    for average in ("micro", "macro", "example"):
        values = (figures[f"{average}_{name}"] for name in ("precision", "recall", "f1"))
        print(f"  {average:<26}" + "".join(f"{value:>10.1%}" for value in values))
    print(f"  Hamming error {figures['hamming_error']:.2%}")
    if absent := int(figures["labels_without_positives"]):
        print(f"  Labels with no positive row, which count as 0 in the macro figures: {absent}")


def checked_target(out: str, *inputs: str | None) -> Path:
    """Refuse before the work starts what could not, or should not, be written at its end."""
    target = Path(out).resolve()
    if target.is_dir():
        raise WorkbenchError(f"{out} is a folder; give --out the name of a file.")
    if not target.parent.is_dir():
        raise WorkbenchError(f"The folder of {out} does not exist.")
    if target.exists() and not target.is_file():
        raise WorkbenchError(f"{out} is not an ordinary file; give --out the name of one.")
    sources = [Path(name) for name in inputs if name and Path(name).exists()]
    if target.exists() and any(map(target.samefile, sources)):
        raise WorkbenchError(f"--out would overwrite {out}, which this command reads.")
    return target


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """One line that updates on a terminal; in a log, a line for each stage."""
    live, started = sys.stderr.isatty(), time.monotonic()
    stages: set[str] = set()
    drawn = done = 0.0

    def show(event: Event) -> None:
        nonlocal drawn, done
        elapsed, done = time.monotonic() - started, max(done, event.fraction)
        line = f"{done:4.0%} {duration(elapsed):>10}  {printable(event.stage)}"
        if live and elapsed > drawn + 0.1:
            drawn = elapsed
            print(f"\r{line:<{_LINE_WIDTH}.{_LINE_WIDTH}}", end="", file=sys.stderr, flush=True)
        elif not live and event.stage not in stages:
            stages.add(event.stage)
            sys.stderr.write(f"{line}\n")

    try:
        yield Progress(show)
    finally:
        if live:
            print(f"\r{'':<{_LINE_WIDTH}}\r", end="", file=sys.stderr, flush=True)
