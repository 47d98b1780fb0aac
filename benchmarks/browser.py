"""The app in Chromium: `python benchmarks/browser.py [--home STORE --run ID]`.

It times a move of p and of λ on the Curves page, and the opening of every page. Without options it
first trains the dictionary method on reuters and delicious. k and d are small, to save time: the
pages read stored scores, whose size does not depend on them.

Each time is taken inside the browser, from the key press or click to the frame after the last
plot is drawn. Every move goes to a value that the server has not yet seen.
"""

import argparse
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

import psutil
from playwright.sync_api import Locator, Page, sync_playwright

REPO = Path(__file__).parents[1]
DATA = REPO.parent / "shared" / "data"
# Training file, test file, and the most seconds that a move may take.
SETS = {
    "reuters": ("reuters/train.csv", "reuters/test.csv", 0.3),
    "delicious": ("delicious/delicious-train.arff", "delicious/delicious-test.arff", 0.5),
}
PAGES = "Home", "Data", "Configure", "Train", "Curves", "Documents", "Compare", "Predict", "Learn"
ANSWER_SECONDS = 1.0
MOVES = 7
VISITS = 3
PATIENCE_SECONDS = 300

# Resolves to the seconds from the next input to the end of the redraw that it causes.
_STOPWATCH = """input => {
    const find = selector => document.querySelector(selector);
    const frame = () => new Promise(requestAnimationFrame);
    const resting = () => find('[data-test-script-state="notRunning"]');
    const drawn = () => resting() && !find('[data-testid="stSkeleton"], [data-stale="true"]')
        && [...document.querySelectorAll('[data-testid="stPlotlyChart"]')]
            .every(chart => chart.querySelector('.main-svg .xtitle'));
    let ran = false;
    const watcher = new MutationObserver(() => { ran = true; });
    watcher.observe(resting(), {attributeFilter: ['data-test-script-state']});
    window.stopwatch = new Promise(done => addEventListener(input, async event => {
        while (!ran || !drawn()) await frame();
        await frame();
        watcher.disconnect();
        done((performance.now() - event.timeStamp) / 1000);
    }, {capture: true, once: true}));
}"""


def measure(home: Path | None = None, run_id: str | None = None) -> list[dict]:
    """Rows of "work", "data", "seconds" (the median), "first", "slowest" and "target".

    `home` is a store, as in MLC_HOME, and `run_id` one of its runs.
    """
    if home:
        with _app(home) as (page, url):
            return _measure_run(page, url, run_id or "", run_id or "latest run", ANSWER_SECONDS)
    with tempfile.TemporaryDirectory() as folder:
        runs = {name: _train(Path(folder), name) for name in SETS}
        with _app(Path(folder)) as (page, url):
            return [
                row
                for name, run in runs.items()
                for row in _measure_run(page, url, run, name, SETS[name][2])
            ]


def _train(home: Path, name: str) -> str:
    from mlc_core.data.read import read_dataset
    from mlc_core.models.pipeline import train
    from mlc_core.models.settings import preset
    from mlc_core.runs.store import Workspace

    dataset = read_dataset(DATA / SETS[name][0], test=DATA / SETS[name][1])
    settings = preset("dictionary").changed({"dictionary": {"k": 60, "d": 60, "baseline": False}})
    return Workspace(home / "workspace").save_run(train(dataset, settings))


@contextmanager
def _app(home: Path) -> Iterator[tuple[Page, str]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    server = psutil.Popen(
        [sys.executable, "-m", "streamlit", "run", REPO / "app.py", f"--server.port={port}"],
        env=os.environ | {"MLC_HOME": str(home), "STREAMLIT_SERVER_HEADLESS": "true"},
        stdout=subprocess.DEVNULL,
    )
    try:
        _wait_until_ready(server, url)
        with sync_playwright() as playwright:
            path = os.environ.get("MLC_BROWSER") or shutil.which("chromium")
            browser = playwright.chromium.launch(executable_path=path)
            page = browser.new_page(viewport={"width": 1280, "height": 900})
            page.set_default_timeout(PATIENCE_SECONDS * 1000)
            yield page, url
    finally:
        server.terminate()
        server.wait()


def _wait_until_ready(server: psutil.Popen, url: str) -> None:
    """Until it answers, and it and its worker have loaded their kernels and gone quiet."""
    deadline, before = time.monotonic() + PATIENCE_SECONDS, -1.0
    while server.poll() is None and time.monotonic() < deadline:
        time.sleep(1)
        with suppress(OSError, psutil.Error), urlopen(f"{url}/_stcore/health"):
            used = sum(sum(each.cpu_times()[:2]) for each in (server, *server.children(True)))
            if abs(used - before) < 0.05:
                return
            before = used
    raise RuntimeError("The app did not start.")


def _measure_run(page: Page, url: str, run_id: str, data: str, move_target: float) -> list[dict]:
    def row(work: str, seconds: list[float], target: float) -> dict:
        times = {
            "seconds": statistics.median(seconds),
            "first": seconds[0],
            "slowest": max(seconds),
        }
        return {"work": work, "data": data, **times, "target": target}

    def visit(name: str) -> float:
        link = page.get_by_test_id("stSidebar").get_by_role("link", name=name)
        return _timed(page, link, None)

    page.goto(f"{url}/?run={run_id}")
    page.get_by_test_id("stSidebar").get_by_role("link", name="Curves").wait_for()
    rounds = [{name: visit(name) for name in (*PAGES[1:], PAGES[0])} for _ in range(VISITS)]
    rows = [row(f"open {name}", [each[name] for each in rounds], ANSWER_SECONDS) for name in PAGES]
    visit("Curves")
    for name in ("p", "λ"):
        slider = page.get_by_role("slider", name=name, exact=True)
        if slider.count():
            low, now, high = (
                float(slider.get_attribute(at) or 0) for at in ("min", "value", "max")
            )
            key = "ArrowRight" if high - now > now - low else "ArrowLeft"
            count = MOVES if name == "p" else min(MOVES, int(max(high - now, now - low)))
            moves = [_timed(page, slider, key) for _ in range(count)]
            rows.append(row(f"move {name}", moves, move_target))
    return rows


def _timed(page: Page, control: Locator, key: str | None) -> float:
    """Seconds to the redraw after pressing `key` on a control, or after clicking it."""
    page.wait_for_timeout(700)
    page.evaluate(_STOPWATCH, "keydown" if key else "click")
    if key:
        control.press(key)
    else:
        control.click()
    seconds = page.evaluate("window.stopwatch")
    if faults := page.locator(
        '[data-testid="stException"], [data-testid="stAlertContentError"]'
    ).all():
        raise RuntimeError(f"The page shows a fault: {faults[0].inner_text()}")
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time the app's pages in Chromium.")
    parser.add_argument("--home", type=Path, help="an existing store, as in MLC_HOME")
    parser.add_argument("--run", help="the id of a run in that store; by default its latest")
    options = parser.parse_args()
    print(f"{'work':16}{'data':14}{'median':>8}{'first':>8}{'slowest':>8}{'target':>8}")
    for result in measure(options.home, options.run):
        figures = "".join(
            f"{result[key]:8.2f}" for key in ("seconds", "first", "slowest", "target")
        )
        print(f"{result['work']:16}{result['data']:14}{figures}")
