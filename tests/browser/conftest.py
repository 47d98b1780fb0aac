"""The real app in a real browser.

    def test_curves(app, page):
        run_id = app.workspace.save_run(run)    # or train through the pages
        app.open(page, "Curves", run=run_id)    # returns once the page has been drawn
        page.get_by_role("button", name="Best F1").click()
        app.settle(page)

`app` is one server for each test module; `start_app` starts further ones.
"""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from mlc_core.runs.store import Workspace
from tests.waiting import PATIENCE_SECONDS, wait_until

NO_OTHER_HOSTS = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
BROWSERS = "chromium", "chromium-browser", "google-chrome", "chrome"


@dataclass
class App:
    process: subprocess.Popen
    port: int
    home: Path
    log: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def workspace(self):
        return Workspace(self.home / "workspace")

    def open(self, page, name="Home", **query):
        path = "" if name == "Home" else name
        page.goto(f"{self.url}/{path}?{urlencode(query)}".rstrip("?"))
        page.get_by_role("heading", level=1).first.wait_for()
        self.settle(page)

    def settle(self, page):
        """Wait until the script has rested for a moment, and check that it did not crash."""
        page.evaluate("window.restingSince = undefined")
        page.wait_for_function(
            """() => {
                const resting = document.querySelector('[data-test-script-state="notRunning"]')
                    && !document.querySelector('[data-testid="stSkeleton"]');
                window.restingSince = resting ? window.restingSince ?? Date.now() : undefined;
                return Date.now() - window.restingSince > 200;
            }"""
        )
        assert page.get_by_test_id("stException").all_inner_texts() == []

    def get(self, path="/", **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        try:
            connection.request("GET", path, headers=headers)
            return connection.getresponse()
        finally:
            connection.close()

    def stop(self):
        with suppress(psutil.Error):
            workers = psutil.Process(self.process.pid).children(recursive=True)
            self.process.kill()
            for worker in workers:
                worker.kill()
        self.process.wait()


@pytest.fixture(scope="module")
def start_app(repo, tmp_path_factory):
    """`start_app(*options, home=None, **environment)` runs `streamlit run app.py`."""
    started = []

    def start(*options, home=None, command=None, **environment):
        home = home or tmp_path_factory.mktemp("app-home")
        folder = tmp_path_factory.mktemp("app")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        streamlit = [sys.executable, "-m", "streamlit", "run", str(repo / "app.py")]
        command = command or [*streamlit, "--server.port"]
        environment |= {"MLC_HOME": str(home), "STREAMLIT_SERVER_HEADLESS": "true"}
        with (folder / "log").open("wb") as log:
            process = subprocess.Popen(
                [*command, str(port), *options],
                cwd=folder,
                env=os.environ | environment,
                stdout=log,
                stderr=log,
            )
        started.append(app := App(process, port, home, folder / "log"))

        def answers():
            assert process.poll() is None, app.log.read_text()
            with suppress(OSError):
                return app.get("/_stcore/health").status == 200

        wait_until(answers)
        return app

    yield start
    for app in started:
        app.stop()


@pytest.fixture(scope="module")
def app(browser, start_app):
    return start_app()


@pytest.fixture(scope="module")
def browser(missing):
    path = os.environ.get("MLC_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        missing("Chromium is not on PATH or named by MLC_BROWSER")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[NO_OTHER_HOSTS])
        yield browser
        browser.close()


@pytest.fixture
def new_visitor(browser):
    """`new_visitor(color_scheme="dark")` is a tab in a browser with cookies of its own.

    Any request that leaves the app is blocked, and fails the test.
    """
    contexts, outside = [], []

    def note(request):
        address = urlsplit(request.url)
        if address.scheme.startswith("http") and address.hostname not in ("127.0.0.1", "localhost"):
            outside.append(request.url)

    def new_visitor(**options):
        contexts.append(browser.new_context(viewport={"width": 1280, "height": 900}, **options))
        contexts[-1].set_default_timeout(PATIENCE_SECONDS * 1000)
        contexts[-1].on("request", note)
        return contexts[-1].new_page()

    yield new_visitor
    for context in contexts:
        context.close()
    assert outside == []


@pytest.fixture
def page(new_visitor):
    return new_visitor()
