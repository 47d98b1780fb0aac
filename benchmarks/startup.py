"""First impressions, in an environment that is installed for the purpose."""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.chromium import served, tab, wait_until_quiet

REPO = Path(__file__).parents[1]
# Before a click that is not made at once.
READING_SECONDS = 5
LATER_STARTS = 5
CURVES_ARE_DRAWN = """document.querySelector('.st-key-against-p .xtitle')
    && document.querySelector('.st-key-precision-recall .xtitle')"""


def measure():
    for pause in 0, READING_SECONDS:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            subprocess.run(["uv", "venv", "-q", folder / "env"], check=True)
            python = next(folder.glob("env/*/python"))
            install = ["uv", "pip", "install", "-q", "--compile-bytecode", "--python", python, REPO]
            subprocess.run(install, check=True)
            homes = {
                "first": ["first"],
                "later, same store": ["first"] * LATER_STARTS,
                "later, empty store": [f"empty-{n}" for n in range(LATER_STARTS)],
            }
            for start, names in homes.items():
                times = [_start(python, folder / name, pause) for name in names]
                row = {"start": start, "pause before the click": pause}
                for what, seconds in zip(
                    ("home page", "curves"), zip(*times, strict=True), strict=True
                ):
                    row |= {what: statistics.median(seconds), f"{what}, worst": max(seconds)}
                yield row | {"--help": _help(python)}


def _start(python: Path, home: Path, pause: float) -> tuple[float, float]:
    with tab() as page:
        started = time.perf_counter()
        with served(home, python) as (server, url):
            page.goto(url)
            # Checked at each frame; a locator would notice up to half a second late.
            page.wait_for_function("document.querySelector('[data-testid=stBaseButton-primary]')")
            up = time.perf_counter()
            time.sleep(pause)
            page.get_by_role("button", name="Train on the sample").click()
            page.wait_for_function(CURVES_ARE_DRAWN)
            curves = time.perf_counter() - up - pause
            wait_until_quiet(server)
    return up - started, curves


def _help(python: Path) -> float:
    times = []
    for _ in range(5):
        started = time.perf_counter()
        subprocess.run([python.with_name("mlc"), "--help"], check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    return statistics.median(times)
