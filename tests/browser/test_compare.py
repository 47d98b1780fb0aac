from playwright.sync_api import expect

from mlc_core.evaluation.comparison import compare
from pages.ui.widgets import points
from tests.browser.charts import click_point, plot
from tests.waiting import wait_until


def tick(app, page, line):
    page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 52 + 35 * line})
    app.settle(page)


def test_runs_are_renamed_compared_reused_and_deleted(app, page, blend_run, dictionary_run):
    workspace = app.workspace
    older, newer = workspace.save_run(blend_run), workspace.save_run(dictionary_run)
    app.open(page, "Compare", run=newer)
    page.get_by_role("button", name="Rename").click()
    page.get_by_label("New name").fill("*small* <b>one</b>")
    page.get_by_role("button", name="Save").click()
    wait_until(lambda: workspace.run_info(newer).name == "*small* <b>one</b>")
    page.keyboard.press("Escape")
    app.settle(page)

    tick(app, page, 1)
    page.get_by_role("button", name="Compare two").click()
    expect(page.get_by_text("These runs hold out different rows")).to_be_visible()
    expect(page.locator(".legendtext").nth(1)).to_have_text("B: *small* <b>one</b>")

    page.get_by_role("radio", name="All runs").click()
    page.get_by_role("button", name="Start from its settings").click()
    expect(page.get_by_label("k, PCA dimensions", exact=True)).to_have_value("16")

    app.open(page, "Compare", run=newer)
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete for good").click()
    wait_until(lambda: not workspace.has_run(newer))
    app.settle(page)
    assert workspace.has_run(older)
    assert f"run={older}" in page.url


def test_a_sweep_fills_and_leads_to_a_comparison(app, page, blend_run):
    workspace = app.workspace
    app.open(page, "Compare", run=workspace.save_run(blend_run), view="Sweeps")
    page.get_by_role("combobox", name="Settings to vary").click()
    page.get_by_role("option", name="logistic C").click()
    page.keyboard.press("Escape")
    page.get_by_role("textbox", name="Values of logistic C").fill("1, 8")
    page.get_by_role("textbox", name="Values of logistic C").press("Enter")
    app.settle(page)
    page.get_by_role("textbox", name="Values of training-set size").fill("0.2, 1")
    page.get_by_role("button", name="Queue the runs").click()
    expect(page.get_by_text("4 of 4 runs have finished")).to_be_visible()

    swept = {info.name: info for info in workspace.runs() if info.sweep}
    cells = [swept[f"training-set size = {s}, logistic C = {c}"] for s in (0.2, 1) for c in (1, 8)]
    figures = [f"{info.validation['micro_f1']:.1%}" for info in cells]
    expect(plot(page, "sweep-figure").locator(".textpoint")).to_have_text(figures)

    click_point(page, "sweep-figure", "", [0, 0])
    best = max(cells, key=lambda info: info.validation["micro_f1"])
    first, second = workspace.open_run(cells[0].id), workspace.open_run(best.id)
    gap = compare(first, first.point, second, second.point).difference("micro")
    verdict = page.get_by_test_id("stAlert")
    expect(verdict).to_contain_text(f"B: {best.name} is ahead by {100 * gap.value:.1f} points")
    expect(verdict).to_contain_text(f"{points(gap.low)} to {points(gap.high)}")
    expect(page.get_by_text("On the same")).to_be_visible()
