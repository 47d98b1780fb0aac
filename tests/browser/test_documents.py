import csv
import re
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from mlc_core.data.dataset import Dataset, Documents, as_features, as_texts
from mlc_core.data.sample import sample_dataset
from mlc_core.evaluation.explanations import telling_words
from mlc_core.evaluation.selection import Filter, select
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset
from tests.browser.charts import click_point
from tests.waiting import wait_until

QUICK = preset("blend").changed({"members": [{"kind": "logistic", "C": [6]}]})


@pytest.fixture(scope="module")
def run_id(app, blend_run):
    return app.workspace.save_run(blend_run)


def query(page):
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).query))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def lines(page):
    return page.locator('[class*="st-key-document-line-"]')


def expect_rows(page, rows):
    numbers = lines(page).locator(".document-cells > :first-child")
    expect(numbers).to_have_text([re.compile(rf"^{row + 1}(\D|$)") for row in rows])


def choose(page, box, option):
    page.get_by_role("combobox", name=box).first.click()
    page.keyboard.type(option)
    page.get_by_role("option", name=option, exact=True).click()


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).click()
    with started.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_from_a_curve_to_a_label_to_a_document_to_its_words_and_an_edit(
    app, page, blend_run, run_id
):
    app.open(page, "Curves", run=run_id)
    click_point(page, "against-p", "", [0.79])
    point = blend_run.point.changed(p=float(wait_until(lambda: query(page).get("at.p"))))

    missed = blend_run.truth("validation") & ~blend_run.predictions("validation", point)
    label = int(missed.sum(axis=0).argmax())
    name = blend_run.label_names[label]
    page.get_by_text("Labels", exact=True).click()
    choose(page, "Label", name)
    page.get_by_role("link", name=f"See the {missed[:, label].sum()} missed").click()

    rows = select(blend_run, point, Filter(label=label, error="missed", order="worst"))
    assert len(rows) == missed[:, label].sum()
    expect_rows(page, rows)
    lines(page).first.get_by_role("button").click()
    expect(page.get_by_role("heading", name=f"Document {rows[0] + 1}")).to_be_visible()
    expect(page.locator(".st-key-document-labels")).to_contain_text(re.compile(f"Missed.*{name}"))
    words = page.locator(".st-key-document-words")
    expect(words).to_contain_text(blend_run.dataset.documents.texts[rows[0]].as_py())

    telling = telling_words(blend_run, point, label, 1)[0][0]
    page.get_by_text("Edit the text").click()
    page.get_by_label("Text", exact=True).fill(telling)
    button(page, "Predict").click()
    expect(page.get_by_text("Your edit adds")).to_contain_text(re.compile(f"adds {name}"))
    expect(words.locator("mark")).to_have_text([telling])
    assert float(words.locator("mark").get_attribute("title")) > 0
    button(page, "Undo").click()
    expect(page.get_by_text("Your edit")).to_have_count(0)

    page.get_by_text("Each member's score").click()
    expect(page.get_by_text("How each member arrives")).to_be_visible()
    # What the first fold draws pushes the second one down.
    expect(page.locator(".st-key-member-words .xtitle")).to_be_attached()
    app.settle(page)
    page.get_by_text("Nearest training documents").click()
    expect(lines(page)).to_have_count(5)
    page.reload()
    expect(page.get_by_role("heading", name=f"Document {rows[0] + 1}")).to_be_visible()
    page.get_by_role("button", name="Back").click()
    expect_rows(page, rows)
    assert float(query(page)["at.p"]) == point.p
    app.settle(page)


def test_search_page_step_and_download(app, page, blend_run, run_id):
    app.open(page, "Documents", run=run_id, part="all")
    page.get_by_label("Search", exact=True).fill("MY")
    page.keyboard.press("Enter")
    texts = blend_run.dataset.documents.texts.to_pylist()
    rows = [row for row, text in enumerate(texts) if "my" in text.lower()]
    expect_rows(page, rows[:15])
    page.get_by_role("spinbutton", name="Page").fill("3")
    page.keyboard.press("Enter")
    expect_rows(page, rows[30:45])
    assert [line["message"] for line in download(page, "Download")] == [texts[r] for r in rows]

    lines(page).last.get_by_role("button").click()
    expect(page.get_by_role("heading", name=f"Document {rows[44] + 1}")).to_be_in_viewport()
    button(page, "Next").click()
    expect(page.get_by_text(f"46 of {len(rows)} in the list")).to_be_visible()
    page.get_by_role("button", name="Back").click()
    expect_rows(page, rows[45:60])
    page.get_by_role("button", name="Page 3", exact=True).click()
    expect_rows(page, rows[30:45])
    page.get_by_role("button", name="Clear filters").click()
    expect_rows(page, range(15))


def test_a_confusion_cells_link_lists_its_documents(app, page, blend_run, run_id):
    truth, predicted = blend_run.truth("test"), blend_run.predictions("test")
    missed, extra = truth & ~predicted, predicted & ~truth
    counts = missed.T.astype(int) @ extra
    label, given = np.unravel_index(counts.argmax(), counts.shape)
    names = {"label": blend_run.label_names[label], "given": blend_run.label_names[given]}
    app.open(page, "Documents", run=run_id, part="test", error="missed", order="file", **names)
    assert counts.max() > 0
    expect_rows(page, blend_run.rows("test")[missed[:, label] & extra[:, given]])


def test_a_faulty_link_still_opens(app, page, run_id):
    faults = {"row": "9999", "label": "gone", "order": "-1", "confidence": "x", "part": "?"}
    app.open(page, "Documents", run=run_id, **faults)
    expect(page.get_by_text("names a document that this data set does not have")).to_be_visible()
    expect(page.get_by_text("has no label “gone”")).to_be_visible()
    expect(lines(page)).to_have_count(15)


def test_a_lasso_on_the_map_fills_the_table(app, page, blend_run, run_id):
    app.open(page, "Documents", run=run_id, map="on", order="file")
    box = page.locator(".nsewdrag").bounding_box()
    left, top, bottom = box["x"] + 2, box["y"] + 2, box["y"] + box["height"] - 2
    # Between two points, so that none is in doubt.
    places = page.evaluate(
        """() => [...document.querySelectorAll('.scatterlayer .point')].map(point => {
            const box = point.getBoundingClientRect();
            return [box.x + box.width / 2, point.__data__.data];
        }).sort((a, b) => a[0] - b[0])"""
    )
    xs = np.array([x for x, _ in places])
    count = 5 + int(np.diff(xs[4:15]).argmax())
    edge = xs[count - 1 : count + 1].mean()
    page.mouse.move(edge, top)
    page.mouse.down()
    for corner in (edge, bottom), (left, bottom), (left, top):
        page.mouse.move(*corner, steps=5)
    page.mouse.up()
    expect_rows(page, sorted(row for _, row in places[:count]))
    page.get_by_role("button", name="Clear filters").click()
    expect_rows(page, blend_run.rows("validation")[:15])


def test_suspects_are_found_judged_downloaded_and_trained_on(app, page):
    run = train(sample_dataset(300), QUICK)
    run_id = app.workspace.save_run(run)
    app.open(page, "Documents", run=run_id, show="suspects")
    page.get_by_role("button", name="Find suspect labels").click()
    page.locator(".st-key-suspect-0").get_by_text("Accept").click()
    expect(page.get_by_text("1 accepted, 0 rejected")).to_be_visible()
    page.locator(".st-key-suspect-1").get_by_text("Reject").click()
    expect(page.get_by_text("1 accepted, 1 rejected")).to_be_visible()
    page.reload()
    expect(page.get_by_text("1 accepted, 1 rejected")).to_be_visible()

    suspects, expected = app.workspace.open_suspects(run_id), run.dataset.labels.toarray()
    expected[suspects.rows[0], suspects.labels[0]] ^= True
    cells = [";".join(np.array(run.label_names)[row]) for row in expected]
    assert [line["labels"] for line in download(page, "Download the corrected file")] == cells

    button(page, "Train on the corrections").click()
    new_id = wait_until(lambda: (current := query(page).get("run")) != run_id and current)
    wait_until(lambda: app.workspace.run_info(new_id).finished)
    corrected = app.workspace.open_run(new_id)
    assert (corrected.dataset.labels.toarray() == expected).all()
    assert corrected.split.test.tolist() == run.split.test.tolist()
    assert (app.workspace.open_run(run_id).dataset.labels != run.dataset.labels).nnz == 0


def test_atoms_of_numeric_data_lead_to_documents_and_their_features(app, page):
    values = np.random.default_rng(0).normal(size=(150, 6))
    documents = Documents(None, as_features(values), tuple(f"gauge {n}" for n in range(6)))
    dataset = Dataset.from_labels("gauges", documents, values[:, :2] > 0, ["first", "second"])
    settings = preset("dictionary").changed({"dictionary": {"k": 6, "d": 8, "penalty": 0.1}})
    app.open(page, "Documents", run=app.workspace.save_run(train(dataset, settings)), show="atoms")
    first = page.get_by_role("heading", name="Atom ").inner_text()
    box = page.get_by_test_id("stDataFrame").bounding_box()
    page.mouse.click(box["x"] + 150, box["y"] + 120, delay=50)
    expect(page.get_by_role("heading", name="Atom ")).not_to_have_text(first)
    app.settle(page)
    lines(page).first.get_by_role("button").click()
    expect(page.get_by_text("too good")).to_be_visible()
    expect(page.locator(".st-key-document-words")).to_contain_text("gauge 0 =")
    expect(page.get_by_text("These shares are approximate")).to_be_visible()
    app.settle(page)


def test_users_text_stays_text(app, page):
    markup = '<img src="x"> **b** [a](b) $x$ :red[c]'
    dataset = sample_dataset(200)
    texts = as_texts(f"{markup} {text}" for text in dataset.documents.texts.to_pylist())
    names = tuple(f"<i>*{name}*</i>" for name in dataset.label_names)
    run = train(replace(dataset, documents=Documents(texts), label_names=names), QUICK)
    run_id, main = app.workspace.save_run(run), page.get_by_test_id("stMain")
    for view in {"search": "<img", "map": "on", "colour": "label"}, {"row": 3}, {"show": "type"}:
        app.open(page, "Documents", run=run_id, **view)
        if "show" in view:
            page.get_by_label("Type or paste a text").fill(f"{markup} refund")
            button(page, "Predict").click()
        shown = lines(page).first if "map" in view else page.locator(".st-key-document-words")
        expect(shown).to_contain_text(markup)
        expect(main).to_contain_text("<i>*")
        assert main.locator("img, i, em, .katex").count() == 0
