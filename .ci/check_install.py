"""Install as a user would, outside the checkout, and train the sample in a browser.

Run with `uv run pytest .ci/check_install.py`. The git check installs the last commit;
CI leaves it out, to save a minute.
"""

import os
import subprocess
import zipfile

import pytest
from playwright.sync_api import expect

from pages.ui.shell import ICONS
from tests.waiting import wait_until

pytest_plugins = ["tests.conftest", "tests.browser.conftest"]


def uv(*arguments):
    subprocess.run([os.environ.get("UV", "uv"), "--quiet", *map(str, arguments)], check=True)


@pytest.fixture(scope="module")
def wheel(repo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", repo, "--out-dir", folder)
    return next(folder.glob("*.whl"))


def test_only_the_package_lands_in_site_packages(wheel):
    with zipfile.ZipFile(wheel) as archive:
        tops = {name.split("/")[0] for name in archive.namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"mlc_core"}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_mlc_opens_every_page_and_trains_the_sample(source, wheel, repo, tmp_path, start_app, page):
    environment = tmp_path / "environment"
    uv("venv", environment)
    package = wheel if source == "wheel" else f"git+{repo.as_uri()}"
    uv("pip", "install", "--python", environment, package)
    mlc = environment / ("Scripts" if os.name == "nt" else "bin") / "mlc"

    app = start_app(command=[str(mlc), "app", "--port"])
    app.open(page)
    page.get_by_role("button", name="Train on the sample").click()
    expect(page.get_by_role("heading", name="Curves", level=1)).to_be_visible()
    expect(page.get_by_role("button", name="Cancel")).to_be_hidden()
    expect(page.locator(".st-key-against-p .cartesianlayer")).to_be_visible()
    wait_until(lambda: app.workspace.runs()[0].finished)

    for name in ICONS:
        app.open(page, name, run=app.workspace.runs()[0].id)
        assert page.get_by_test_id("stAlertContentError").count() == 0, name
        assert page.get_by_test_id("stSidebar").get_by_role("link").count() >= len(ICONS)
    assert "Traceback" not in app.log.read_text()
    app.stop()
