"""Serve the app, and time what it draws in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

import psutil
from playwright.sync_api import Locator, Page, sync_playwright

PATIENCE_SECONDS = 300

# Resolves to the seconds from the next input to the end of its redraw, or gives up at 30.
_STOPWATCH = """input => {
    const find = selector => document.querySelector(selector);
    const frame = () => new Promise(requestAnimationFrame);
    const resting = () => find('[data-test-script-state="notRunning"]');
    const drawn = () => resting() && !find('[data-testid="stSkeleton"], [data-stale="true"]')
        && [...document.querySelectorAll('[data-testid="chart"]')]
            .every(chart => chart.querySelector('.main-svg .xtitle'));
    let ran = false;
    const watcher = new MutationObserver(() => { ran = true; });
    watcher.observe(resting(), {attributeFilter: ['data-test-script-state']});
    // A very quick run is never shown as running.
    for (const figure of document.querySelectorAll('[data-testid="stMetricValue"]'))
        watcher.observe(figure, {subtree: true, childList: true, characterData: true});
    let plotted = false;
    const plots = new MutationObserver(changes => {
        plotted ||= changes.some(change => change.target.closest('.main-svg'));
    });
    const attributeFilter = ['d', 'transform'];
    plots.observe(document.body, {subtree: true, childList: true, attributeFilter});
    window.stopwatch = new Promise(done => addEventListener(input, async event => {
        const since = start => performance.now() - start;
        while ((!ran || !drawn()) && since(event.timeStamp) < 30_000) await frame();
        await frame();
        let end = performance.now();
        // A plot is redrawn in place, perhaps after the page has come to rest.
        for (plotted = false; since(end) < 300; await frame())
            if (plotted) { plotted = false; await frame(); end = performance.now(); }
        watcher.disconnect();
        plots.disconnect();
        done((end - event.timeStamp) / 1000);
    }, {capture: true, once: true}));
}"""


@contextmanager
def tab() -> Iterator[Page]:
    with sync_playwright() as playwright:
        path = os.environ.get("MLC_BROWSER") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=path)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        yield page


@contextmanager
def served(home: Path, python: str | Path = sys.executable) -> Iterator[tuple[psutil.Popen, str]]:
    """The server and its address, as soon as it answers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    environment = os.environ | {"MLC_HOME": str(home), "STREAMLIT_SERVER_HEADLESS": "true"}
    command = [python, "-P", "-m", "mlc_core", "app", f"--port={port}"]
    server = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    try:
        while not _answers(url):
            if server.poll() is not None:
                raise RuntimeError("The app did not start.")
            time.sleep(0.02)
        yield server, url
    finally:
        server.terminate()
        server.wait()


def _answers(url: str) -> bool:
    with suppress(OSError), urlopen(f"{url}/_stcore/health"):
        return True
    return False


def wait_until_quiet(server: psutil.Popen) -> None:
    """Until it and its worker have loaded their kernels."""
    before, used = -1.0, 0.0
    while abs(used - before) > 0.05:
        time.sleep(1)
        with suppress(psutil.Error):
            family = server, *server.children(recursive=True)
            before, used = used, sum(sum(each.cpu_times()[:2]) for each in family)


def roomier_way(slider: Locator) -> tuple[str, float]:
    """The arrow key that leads to the slider's farther end, and how far that is."""
    low, now, high = (float(slider.get_attribute(at)) for at in ("min", "value", "max"))
    return ("ArrowRight", high - now) if high - now > now - low else ("ArrowLeft", now - low)


def redraw_seconds(page: Page, control: Locator, key: str | None = None) -> float:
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
