"""Run the product and its baselines as a user would: each in a process of its own."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

SHARED = Path(__file__).parents[2] / "shared"
BASELINES = SHARED / "baselines" / "baselines.py"
F1 = "micro_f1", "macro_f1", "example_f1"


def files(name: str) -> tuple[Path, Path]:
    """A shared set's training and test file."""
    folder = SHARED / "data" / name
    if name == "cooking":
        return folder / "cooking.train", folder / "cooking.valid"
    return next(folder.glob("*train.*")), next(folder.glob("*test.*"))


def load(name: str):
    from mlc_core import read_dataset

    train, test = files(name)
    return read_dataset(train, test=test)


def f1_text(figures: dict) -> str:
    """Micro / macro / example F1, in percent."""
    return " / ".join(f"{100 * figures[key]:.1f}" for key in F1)


def timed(command: list, home: Path | None = None, cores: int | None = None) -> dict:
    """The command's JSON output, with "wall" seconds and the "gib" of memory at its peak."""
    with tempfile.TemporaryDirectory() as folder:
        output, errors = Path(folder, "out"), Path(folder, "errors")
        own, started, peak = psutil.Process(), time.perf_counter(), 0
        allowed = own.cpu_affinity() if cores else []
        if cores:
            own.cpu_affinity(allowed[:cores])
        with output.open("w") as out, errors.open("w") as err:
            environment = os.environ | {"MLC_HOME": str(home or folder)}
            process = psutil.Popen(
                [str(part) for part in command], stdout=out, stderr=err, env=environment
            )
        if cores:
            own.cpu_affinity(allowed)
        family = [process]
        for tick in itertools.count():
            if process.poll() is not None:
                break
            with suppress(psutil.Error):
                # Looking for children is slow enough to disturb what is being timed.
                if tick % 40 == 20:
                    family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.05)
        wall = time.perf_counter() - started
        if process.returncode:
            raise subprocess.SubprocessError(f"{command} failed: {errors.read_text()[-2000:]}")
        text = output.read_text()
        return json.loads(text[text.index("{") :]) | {"wall": wall, "gib": peak / 2**30}


def mlc_train(train: Path, test: Path | None, method: str, toml: str = "", **options) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        (config := Path(folder, "settings.toml")).write_text(toml, encoding="utf-8")
        command = [sys.executable, "-m", "mlc_core", "train", train, "--method", method, "--json"]
        return timed([*command, "--config", config, *(["--test", test] if test else [])], **options)


def baseline(name: str, train: Path, test: Path) -> dict:
    # LibMultiLabel needs an older SciPy, so it gets an environment of its own.
    older = [
        "--python=3.11",
        "--with",
        "libmultilabel",
        "--with",
        "scipy<1.14",
        "--with",
        "numpy<2",
    ]
    runner = (
        ["uv", "run", "--isolated", "--no-project", *older]
        if name == "libmultilabel"
        else [sys.executable]
    )
    return timed([*runner, BASELINES, name, train, test])


def baseline_module():
    """The baselines' own functions, for data that their command does not read."""
    sys.path.insert(0, str(BASELINES.parent))
    # Their worker processes import the module too.
    os.environ["PYTHONPATH"] = str(BASELINES.parent)
    import baselines

    return baselines
