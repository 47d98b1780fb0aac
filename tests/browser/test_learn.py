import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from mlc_core.data.sample import sample_dataset
from mlc_core.evaluation.lessons import blending, dictionary
from pages.ui.lessons import LESSONS
from pages.ui.text import percent


@pytest.mark.parametrize("name", LESSONS)
def test_each_lesson_opens_cold_from_its_link(app, page, name):
    app.open(page, "Learn", lesson=name)
    expect(page.get_by_role("heading", name=LESSONS[name].question)).to_be_visible()
    expect(page.locator(".js-plotly-plot .cartesianlayer").first).to_be_visible()
    expect(page.locator(".katex")).to_have_count(len(LESSONS[name].formulas))
    expect(page.locator(".katex-error")).to_have_count(0)


def test_editing_the_grid_moves_the_averages_and_the_link_keeps_it(app, page):
    app.open(page, "Learn", lesson="no such lesson")
    expect(page.get_by_text("Macro F1 66.7%")).to_be_visible()
    page.get_by_role("checkbox", name="safety for message 6").press("Space")
    expect(page.get_by_text("Macro F1 100.0%")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Macro F1 100.0%")).to_be_visible()

    page.get_by_role("button", name="Next: Rules").click()
    expect(page.get_by_text("Rule 1 gives 3 labels")).to_be_visible()
    page.get_by_role("slider", name="billing").press("End")
    expect(page.get_by_text("Rule 1 gives 4 labels")).to_be_visible()
    assert parse_qs(urlsplit(page.url).query)["lesson"] == ["rules"]


def test_the_figures_shown_are_the_cores(app, page):
    app.open(page, "Learn", lesson="lambda")
    page.get_by_role("slider", name="λ").press("End")
    recall = dictionary.penalty_path(True).rates["recall"][-1]
    expect(page.get_by_text(f"recall {percent(recall)}")).to_be_visible()

    page.get_by_text("7 · Blending").click()
    mixing = blending.mixing(next(iter(blending.PAIRS)), 0.5)
    expect(page.get_by_text(f"the mix: {percent(mixing.f1[10])}")).to_be_visible()


def test_play_moves_the_atoms_to_where_they_settle(app, page):
    app.open(page, "Learn", lesson="atoms")
    page.get_by_role("button", name="Play").click()
    steps = dictionary.atom_steps(5, 1)
    expect(page).to_have_url(re.compile(f"iteration={len(steps)}"))
    expect(page.get_by_role("button", name="Play")).to_be_enabled()
    app.settle(page)
    tips = page.locator(".js-plotly-plot").first.evaluate(
        "plot => plot.data.slice(-5).map(atom => atom.x[1])"
    )
    assert tips == pytest.approx(steps[-1].atoms[:, 0].tolist(), abs=1e-4)


def test_the_button_carries_the_settings_to_the_users_data(app, page):
    data_id = app.workspace.save_dataset(sample_dataset(200))
    app.open(page, "Learn", lesson="pipeline", k="20", data=data_id)
    page.get_by_role("button", name="Try it on my data").click()
    expect(page).to_have_url(re.compile("/Configure"))
    expect(page.get_by_role("spinbutton", name="k, PCA dimensions")).to_have_value("20")
