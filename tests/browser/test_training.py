"""From an uploaded file to tuned curves."""

import psutil
import pytest
from playwright.sync_api import expect

from mlc_core.data.read import read_dataset
from mlc_core.models.pipeline import train
from mlc_core.models.settings import Settings, preset
from mlc_core.runs.jobs import Job
from pages.ui.text import percent
from tests.waiting import wait_until


def go_to(app, page, name):
    page.get_by_test_id("stSidebar").get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", name=name, level=1)).to_be_visible()


def expect_figures(page, figures):
    for average in ("micro", "macro", "example"):
        metric = page.get_by_test_id("stMetric").filter(has_text=f"{average} F1")
        expect(metric.get_by_test_id("stMetricValue")).to_have_text(
            percent(figures[f"{average}_f1"])
        )


def nudge(app, page, slider, key):
    before = page.url
    control = page.get_by_test_id("stSlider").filter(has=page.get_by_text(slider, exact=True))
    control.get_by_role("slider").press(key)
    expect(page).not_to_have_url(before)
    app.settle(page)


def test_the_home_button_trains_the_sample_and_lands_on_its_curves(start_app, page):
    app = start_app()
    app.open(page)
    page.get_by_role("button", name="Train on the sample").click()
    info = wait_until(lambda: [run for run in app.workspace.runs() if run.finished])[0]
    expect_figures(page, info.validation)
    assert "/Curves?" in page.url and "synthetic" in page.get_by_test_id("stSidebar").inner_text()
    app.stop()


@pytest.mark.parametrize("method", ["blend", "dictionary"])
def test_upload_train_reload_and_tune(start_app, page, shared, method):
    app = start_app()
    files = shared / "data" / "banking"
    app.open(page, "Data")
    for role, name in (("source", "train.csv"), ("test", "test.csv")):
        before = page.url
        page.locator(f".st-key-upload_{role} input[type=file]").set_input_files(files / name)
        expect(page).not_to_have_url(before)
        app.settle(page)

    go_to(app, page, "Configure")
    page.get_by_text(method.capitalize(), exact=True).click()
    expect(page.get_by_text(f"{method.capitalize()} on train.csv")).to_be_visible()
    settings = preset(method)
    if method == "dictionary":
        settings = settings.changed({"dictionary": {"k": 100, "d": 200}})
        for label, value in (("k, PCA dimensions", "100"), ("d, atoms", "200")):
            page.get_by_role("spinbutton", name=label).fill(value)
            page.keyboard.press("Enter")
            app.settle(page)
    page.locator(".st-key-train button").click()

    # The worker is frozen once it has begun, so that the reload surely falls in mid-training.
    run_id = wait_until(app.workspace.runs)[0].id
    job, worker = Job(app.workspace, run_id), psutil.Process(app.process.pid).children()[0]
    wait_until(lambda: job.status().stage != "Getting ready")
    worker.suspend()
    try:
        page.wait_for_url("**/Train?*")
        page.reload()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        expect(page.get_by_test_id("stProgress")).to_contain_text(job.status().stage)
    finally:
        worker.resume()

    run = train(read_dataset(files / "train.csv", test=files / "test.csv"), settings)
    expect_figures(page, run.figures("validation"))
    expect(page.get_by_test_id("chart").first).to_be_visible()
    go_to(app, page, "Curves")
    app.settle(page)
    nudge(app, page, "p", "PageDown")
    point = run.point.changed(p=round(run.point.p - 0.1, 2))
    if method == "dictionary":
        nudge(app, page, "λ", "End")
        point = point.changed(penalty=max(run.penalties()))
    assert run.figures("validation", point) != run.figures("validation")
    expect_figures(page, run.figures("validation", point))
    page.reload()
    expect_figures(page, run.figures("validation", point))
    app.stop()


def test_settings_go_out_and_come_back_as_toml(app, page, blend_run):
    app.open(page, "Configure", data=app.workspace.save_dataset(blend_run.dataset))
    settings = preset("blend").changed({"seed": 7, "ridge": {"alpha": [1 / 3]}})
    page.get_by_text("Settings file").click()
    upload = {"name": "mine.toml", "mimeType": "text/plain", "buffer": b"seed = -1"}
    page.locator("input[type=file]").set_input_files(upload)
    expect(page.get_by_text("The setting seed is not valid")).to_be_visible()
    page.locator("input[type=file]").set_input_files(
        upload | {"buffer": settings.to_toml().encode()}
    )
    expect(page.get_by_role("textbox", name="C", exact=True)).to_have_value("2, 6, 10")
    app.settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download settings").click()
    assert Settings.from_toml(download.value.path().read_text(encoding="utf-8")) == settings
