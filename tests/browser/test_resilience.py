import psutil
from playwright.sync_api import expect

from mlc_core.data.sample import sample_dataset
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset
from mlc_core.runs.jobs import Job
from pages.ui.text import percent
from tests.waiting import wait_until


def worker_of(app):
    return wait_until(psutil.Process(app.process.pid).children)[0]


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_server_takes_its_worker_and_loses_nothing(start_app, page, blend_run):
    app = start_app()
    finished = app.workspace.save_run(blend_run)
    app.open(page, "Configure", data=app.workspace.save_dataset(sample_dataset()))
    page.get_by_text("Dictionary", exact=True).click()
    expect(page.get_by_text("Dictionary on Shop")).to_be_visible()
    page.locator(".st-key-train button").click()
    wait_until(lambda: len(app.workspace.runs()) == 2)
    job = Job(app.workspace, app.workspace.runs()[0].id)
    wait_until(lambda: job.status().fraction > 0)
    worker = worker_of(app)
    app.process.kill()
    wait_until(lambda: gone(worker))

    app = start_app(home=app.home)
    app.open(page, "Train", run=finished)
    expect(page.get_by_test_id("stMetricValue").first).to_have_text(
        percent(blend_run.figures("validation")["micro_f1"])
    )
    app.open(page, "Train", run=job.run_id)
    expect(page.get_by_text("The app stopped before this had finished")).to_be_visible()
    page.get_by_role("button", name="Start again").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    app.stop()


def test_ten_tabs_queue_and_each_gets_its_own_run(start_app, page):
    app = start_app()
    datasets = [sample_dataset(200 + 10 * seed, seed) for seed in range(10)]
    tabs = [page, *(page.context.new_page() for _ in datasets[1:])]
    for tab, dataset in zip(tabs, datasets, strict=True):
        app.open(tab, "Train", data=app.workspace.save_dataset(dataset))
    worker = worker_of(app)
    worker.suspend()
    for place, tab in enumerate(tabs):
        tab.locator(".st-key-train button").click()
        shown = f"Queued, place {place}" if place else "Getting ready"
        expect(tab.get_by_test_id("stProgress")).to_contain_text(shown)
    worker.resume()

    for tab, dataset in zip(tabs, datasets, strict=True):
        expected = train(dataset, preset()).figures("validation")
        expect(tab.get_by_test_id("stMetricValue")).to_have_text(
            [percent(expected[f"{average}_f1"]) for average in ("micro", "macro", "example")]
        )
        tab.get_by_role("button", name="Tune it on the curves").click()
    for tab in tabs:
        expect(tab.get_by_role("heading", name="Curves", level=1)).to_be_visible()
        app.settle(tab)
    assert len({run.name for run in app.workspace.runs()}) == len({tab.url for tab in tabs}) == 10
    assert "Traceback" not in app.log.read_text()
    app.stop()


def test_the_home_page_shows_the_disk_space_and_deletes(app, page, blend_run):
    run_id = app.workspace.save_run(blend_run)
    app.open(page)
    page.get_by_text("MB of disk space in use").click()
    app.settle(page)
    page.locator(f".st-key-stored-{run_id}").get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.locator(f".st-key-stored-{run_id}")).to_be_hidden()
    assert (app.workspace.runs(), len(app.workspace.datasets())) == ([], 1)
    assert run_id not in page.url
