"""Every request here goes to the test's own app, through loopback."""

import sys
from dataclasses import replace

import psutil
import pytest
from playwright.sync_api import expect

from mlc_core.runs.store import Workspace
from pages.ui.guard import COOKIE

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    "Sec-WebSocket-Protocol": "streamlit",
}
MARKUP = "**b** <i>x</i> [a](b) ![c](d) :red[r] :smile: :material/home: $x$ `c` a -> b www.a.org"


@pytest.fixture(scope="module")
def served(browser, start_app):
    return start_app("--server.address", "0.0.0.0")


def workspace_of(page, app, monkeypatch):
    monkeypatch.setenv("MLC_HOME", str(app.home))
    app.open(page)
    cookie = next(cookie for cookie in page.context.cookies() if cookie["name"] == COOKIE)
    assert cookie["httpOnly"] and cookie["value"] not in page.url
    return Workspace.of_visitor(cookie["value"])


@pytest.mark.parametrize("command", [None, [sys.executable, "-m", "mlc_core", "app", "--port"]])
def test_by_default_it_listens_on_loopback_and_refuses_foreign_requests(start_app, command):
    app = start_app(command=command)
    sockets = psutil.Process(app.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    assert app.get("/", Host=f"localhost:{app.port}").status == 200
    assert app.get("/_stcore/stream", **UPGRADE).status == 101
    for foreign in (
        {"Host": "other.invalid"},
        {"Host": "localhost.other.invalid"},
        {"Origin": "http://other.invalid"},
        {"X-Forwarded-For": "127.0.0.1"},
    ):
        for path in ("/", "/Curves", "/_stcore/health", "/media/x"):
            assert app.get(path, **foreign).status == 403
        assert app.get("/_stcore/stream", **UPGRADE, **foreign).status == 403
    assert "usage statistics" not in app.log.read_text()
    app.stop()


def test_visitors_see_nothing_of_each_other_or_of_the_owner(
    served, new_visitor, blend_run, monkeypatch
):
    first, second = new_visitor(), new_visitor()
    private = workspace_of(first, served, monkeypatch).save_run(blend_run, name="Private run")
    owners = served.workspace.save_run(blend_run, name="Owner's run")
    served.open(first, "Train", run=private)
    expect(first.get_by_role("heading", name="Private run")).to_be_visible()

    for link in (first.url, f"{served.url}/Train?run={owners}", f"{served.url}/Train?run=../.."):
        second.goto(link)
        expect(second.get_by_text("That run is not in this workspace")).to_be_visible()
        assert blend_run.dataset.name not in second.inner_text("body")
    served.open(second)
    assert "Stored data" not in second.inner_text("body")
    served.open(first)
    expect(first.get_by_text("of 1.0 GB")).to_be_visible()
    assert "External URL" not in served.log.read_text()


def test_a_published_run_can_be_opened_and_copied_until_it_is_withdrawn(
    served, new_visitor, blend_run, monkeypatch
):
    lecturer, student = new_visitor(), new_visitor()
    own = workspace_of(lecturer, served, monkeypatch)
    own.save_run(blend_run, name="Exam answers")
    served.open(lecturer, "Train", run=own.save_run(blend_run, name="Lecture"), **{"at.p": 0.3})
    lecturer.get_by_text("Publish this run").click()
    lecturer.get_by_role("button", name="Publish a read-only link").click()
    link = lecturer.locator("code", has_text="/Curves?run=").inner_text()
    assert "at.p=0.3" in link

    students = workspace_of(student, served, monkeypatch)
    student.goto(link.replace("/Curves", "/Train"))
    expect(student.get_by_text("published read-only")).to_be_visible()
    served.settle(student)
    assert "Exam answers" not in student.inner_text("body")
    student.get_by_role("button", name="Copy to my workspace").click()
    expect(student.get_by_text("Publish this run")).to_be_visible()
    assert [run.name for run in students.runs()] == ["Lecture"]
    assert "at.p=0.3" in student.url

    lecturer.get_by_role("button", name="Withdraw the link").click()
    expect(lecturer.get_by_role("button", name="Publish a read-only link")).to_be_visible()
    student.goto(link.replace("/Curves", "/Train"))
    expect(student.get_by_text("That run is not in this workspace")).to_be_visible()


def test_a_visitor_cannot_name_a_folder_in_a_settings_file(served, page, blend_run, monkeypatch):
    workspace_of(page, served, monkeypatch).save_dataset(blend_run.dataset)
    served.open(page, "Configure")
    page.get_by_text("Settings file").click()
    toml = f"[features]\nembeddings = '{served.home}'".encode()
    upload = {"name": "settings.toml", "mimeType": "text/plain", "buffer": toml}
    page.locator("input[type=file]").set_input_files(upload)
    expect(page.get_by_text("On this server, sentence embeddings must be")).to_be_visible()


def test_markup_in_a_name_stays_text(served, page, blend_run, monkeypatch):
    run = replace(blend_run, dataset=replace(blend_run.dataset, name="![c](d) _e_"))
    run_id = workspace_of(page, served, monkeypatch).save_run(run, name=MARKUP)
    served.open(page, "Train", run=run_id)
    heading = page.get_by_role("heading", level=2)
    assert heading.inner_text().replace("\u2060", "") == f"{MARKUP} on ![c](d) _e_"
    assert heading.locator("a, img, i, em, strong, code").count() == 0
