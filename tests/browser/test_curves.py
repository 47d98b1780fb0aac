import json
import re
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from mlc_core.evaluation import curves, moves, search
from mlc_core.evaluation.confusion import confusion
from pages.ui.text import percent
from tests.browser.charts import click_point, plot


def query(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def slider(page, name):
    return page.get_by_role("group", name=name, exact=True).get_by_role("slider")


def linked_point(page, run):
    changes = {k[3:]: json.loads(v) for k, v in query(page).items() if k.startswith("at.")}
    return run.point.changed(**changes)


def expect_point(app, page, run, point):
    """The URL holds the point, and the page shows the core's figures for it."""
    wanted = run.figures("validation", point)
    names = "micro_precision", "micro_recall", "micro_f1", "macro_f1", "example_f1"
    expect(page.get_by_test_id("stMetricValue")).to_have_text([percent(wanted[n]) for n in names])
    app.settle(page)
    assert linked_point(page, run) == point


@pytest.fixture(scope="module")
def blend_id(app, blend_run):
    return app.workspace.save_run(blend_run)


def test_a_click_moves_the_point_and_a_reload_keeps_it(app, page, blend_run, blend_id):
    app.open(page, "Curves", run=blend_id)
    click_point(page, "against-p", "", [0.2])
    clicked = blend_run.point.changed(p=0.2)
    expect_point(app, page, blend_run, clicked)
    expect(slider(page, "p")).to_have_value("0.2")
    page.get_by_role("radio", name="Rules").click()
    app.settle(page)
    page.reload()
    expect_point(app, page, blend_run, clicked)
    click_point(page, "top-k", "Top k", ["top_k", 2])
    expect_point(app, page, blend_run, clicked.changed(rule="top_k", p=2))


def test_buttons_find_a_point(app, page, blend_run, blend_id):
    app.open(page, "Curves", run=blend_id)
    page.get_by_role("button", name="Best F1").click()
    best = search.best_f1(blend_run, blend_run.point, "micro")
    expect_point(app, page, blend_run, best)
    page.get_by_role("button", name="Meet a target").click()
    page.get_by_label("With recall at least").fill("85")
    page.get_by_role("button", name="Best precision").click()
    found = search.best_with_floor(blend_run, best, "micro", "precision", 0.85)
    expect_point(app, page, blend_run, found)


def test_members_are_chosen_and_weighted(app, page, blend_run, blend_id):
    app.open(page, "Curves", run=blend_id, view="Members")
    click_point(page, "member-rule", "", [6, 1])
    point = curves.member_rule_table(blend_run, blend_run.point, "micro")[1][6][1]
    expect_point(app, page, blend_run, point)
    page.get_by_role("button", name="Combine members").click()
    page.get_by_role("slider", name="logistic C").first.press("End")
    point = moves.with_weight(point, "logistic C=2", 1)
    expect_point(app, page, blend_run, point)
    page.get_by_text("A ridge regression for each label").click()
    expect_point(app, page, blend_run, point.changed(combiner="ridge"))


def test_penalty_moves_by_slider_and_by_click(app, page, dictionary_run):
    run, tried = dictionary_run, dictionary_run.penalties()
    app.open(page, "Curves", run=app.workspace.save_run(run), view="Penalty")
    slider(page, "λ").press("End")
    expect_point(app, page, run, run.point.changed(penalty=tried[-1]))
    click_point(page, "against-penalty", "", [tried[-4]])
    expect_point(app, page, run, run.point.changed(penalty=tried[-4]))


def test_a_label_opens_from_the_table_and_takes_its_own_threshold(app, page, blend_run, blend_id):
    app.open(page, "Curves", run=blend_id, view="Labels")
    table = page.get_by_test_id("stDataFrame")
    name = table.locator('[data-testid="glide-cell-0-0"]').text_content()
    table.click(position={"x": 100, "y": 50})
    expect(plot(page, "label-words")).to_be_visible()
    assert query(page)["label"] == name
    page.get_by_text("Own threshold").click()
    page.get_by_role("slider", name="Threshold").and_(page.locator(":enabled")).press("ArrowLeft")
    page.wait_for_url("**0.49**")
    expect_point(app, page, blend_run, blend_run.point.changed(thresholds={name: 0.49}))


def test_a_confusion_cell_opens_its_documents(app, page, blend_run, blend_id):
    app.open(page, "Curves", run=blend_id, view="Confusion", **{"at.p": "0.4"})
    missed, given, _ = confusion(blend_run, blend_run.point.changed(p=0.4)).pairs(1)[0]
    click_point(page, "confusion", "", [0, 0])
    expect(page.get_by_role("heading", level=1)).to_have_text("Documents")
    app.settle(page)
    names = blend_run.label_names
    wanted = {"label": names[missed], "given": names[given], "error": "missed", "at.p": "0.4"}
    assert wanted.items() <= query(page).items()


def test_markup_in_label_names_stays_text(app, page, blend_run):
    names = tuple(f"<b>{n}</b> *x* $y$" for n in range(len(blend_run.label_names)))
    run = replace(blend_run, dataset=replace(blend_run.dataset, label_names=names))
    missed, given, _ = confusion(run, run.point).pairs(1)[0]
    app.open(page, "Curves", run=app.workspace.save_run(run), view="Confusion")
    expect(plot(page, "confusion").locator(".ytick text").first).to_have_text(names[missed])
    link = page.get_by_test_id("stMain").get_by_role("link").first
    expect(link).to_contain_text(f"{names[given]} in place of {names[missed]}")


def test_a_chosen_view_is_in_the_link_and_outlasts_a_move(app, page, blend_id):
    app.open(page, "Curves", run=blend_id)
    page.get_by_text("Along the file", exact=True).click()
    expect(page).to_have_url(re.compile("view=Folds"))
    app.settle(page)
    page.get_by_role("button", name="Best F1").click()
    expect(page).to_have_url(re.compile("at.p="))
    page.reload()
    expect(page.get_by_text("Stretches", exact=True)).to_be_visible()


def test_a_plot_that_is_moved_in_place_equals_one_drawn_afresh(app, page, blend_id):
    def drawn():
        paths = page.locator(".scatterlayer path, .xtick text")
        return paths.evaluate_all(
            "all => all.map(one => ['d', 'transform'].map(name => one.getAttribute(name)))"
        )

    app.open(page, "Curves", run=blend_id)
    plot(page, "precision-recall").locator(".point").wait_for(state="attached")
    first = drawn()
    page.evaluate("document.querySelector('.js-plotly-plot').dataset.kept = 'yes'")
    slider(page, "p").press("PageDown")
    app.settle(page)
    page.get_by_role("button", name="Combine members").click()
    page.get_by_test_id("stCheckbox").get_by_text("logistic C").first.click()
    app.settle(page)
    page.wait_for_timeout(300)
    moved = drawn()
    expect(page.locator("[data-kept]")).to_have_count(1)
    page.reload()
    plot(page, "precision-recall").locator(".point").wait_for(state="attached")
    assert first != moved == drawn()
    tools = plot(page, "against-p").locator(".modebar-btn")
    assert tools.evaluate_all("all => all.map(tool => tool.dataset.title)")[1:] == ["Full screen"]
