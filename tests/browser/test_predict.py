import csv
import io
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from mlc_core import load_model, predict_labels, preset, read_dataset, sample_dataset, train
from mlc_core.data.dataset import Documents, as_texts
from mlc_core.data.export import write_table
from mlc_core.data.sources import Upload
from mlc_core.features.embeddings import MODELS
from mlc_core.features.views import Embeddings, View
from mlc_core.models.fits import Fit
from mlc_core.runs.model_file import CONTENTS_NOTICE, model_bytes

NEW = sample_dataset(10, seed=1).columns["message"].to_pylist()
NEW_FILE = write_table({"ticket": [f"T-{number}" for number in range(10)], "message": NEW})


def upload(page, label, name, data):
    box = page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input[type=file]")
    box.set_input_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def download(page, button, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def shown_labels(page):
    """By row number, in the table's order; read from the grid's copy for screen readers."""
    lines = page.get_by_test_id("stDataFrame").locator("tbody tr")
    expect(lines).to_have_count(len(NEW))
    cells = [line.locator("td").all_text_contents() for line in lines.all()]
    return {int(row): labels.replace("; ", ";") for row, _, labels, *_ in cells}


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def test_a_tuned_model_gives_the_same_labels_on_the_command_line(app, page, blend_run, tmp_path):
    app.open(page, "Predict", run=app.workspace.save_run(blend_run))
    expect(page.get_by_text(CONTENTS_NOTICE)).to_be_visible()
    upload(page, "File to label", "new.csv", NEW_FILE)
    untuned = shown_labels(page)

    app.settle(page)
    page.get_by_role("link", name="Tune it").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Curves")
    for _ in range(4):
        app.settle(page)
        page.get_by_role("slider").first.press("PageDown")
    app.settle(page)
    page.get_by_role("link", name="Predict").first.click()
    expect(page.get_by_text("p = 0.15,")).to_be_visible()
    app.settle(page)
    shown = shown_labels(page)
    assert shown != untuned

    model = download(page, "Download the model", tmp_path)
    (tmp_path / "new.csv").write_bytes(NEW_FILE)
    command = [sys.executable, "-m", "mlc_core", "predict", model, tmp_path / "new.csv"]
    printed = rows_of(subprocess.run(command, check=True, capture_output=True).stdout)
    assert shown == {number: row["predicted_labels"] for number, row in enumerate(printed, 1)}

    saved = rows_of(download(page, "Download CSV", tmp_path).read_bytes())
    certainty = [float(row.pop("certainty")) for row in saved]
    assert saved == printed
    assert list(shown) == (np.argsort(certainty, kind="stable") + 1).tolist()
    workbook = read_dataset(download(page, "Download Excel", tmp_path))
    assert workbook.columns["predicted_labels"].to_pylist() == [shown[row] for row in sorted(shown)]


def test_the_untagged_rows_of_a_half_tagged_upload_are_filled(app, page, tmp_path):
    columns = {name: cells.to_pylist() for name, cells in sample_dataset(200).columns.items()}
    columns = {"message": columns["message"] + NEW, "labels": columns["labels"] + ["?"] * 10}
    run = train(read_dataset(Upload("half.csv", write_table(columns))), preset("blend"))
    app.open(page, "Predict", run=app.workspace.save_run(run))
    assert sorted(shown_labels(page)) == list(range(201, 211))
    rows = rows_of(download(page, "Download CSV", tmp_path).read_bytes())
    filled = [sorted(row["filled_labels"].split(";")) for row in rows[200:]]
    assert filled == predict_labels(run.model(), NEW)


@pytest.fixture(scope="module")
def served(start_app, browser, repo):
    """Behaves as on a public address, and can reach no model hub."""
    code = (
        "import sys; from pages.ui import guard; guard.served = lambda: True; "
        "from streamlit.web.cli import main; sys.exit(main())"
    )
    command = [sys.executable, "-c", code, "run", str(repo / "app.py"), "--server.port"]
    return start_app(command=command, PYTHONPATH=str(repo), HF_HUB_OFFLINE="1")


def test_an_uploaded_model_labels_documents_after_a_bad_file_is_refused(served, page, blend_run):
    served.open(page, "Predict")
    expect(page.get_by_text("There is no model yet")).to_be_visible()
    upload(page, "Model file", "model.mlc", b"not a model")
    expect(page.get_by_text("not a model file")).to_be_visible()
    upload(page, "Model file", "model.mlc", model_bytes(blend_run.model()))
    upload(page, "File to label", "numbers.csv", b"a,b\n1,2\n3,4\n")
    expect(page.get_by_text("lacks the column")).to_be_visible()
    upload(page, "File to label", "new.csv", NEW_FILE)
    shown = shown_labels(page)
    labels = [sorted(shown[row].split(";")) for row in sorted(shown)]
    assert labels == predict_labels(blend_run.model(), NEW)


def model_needing(encoder, run):
    """The run's model, as if its first member read embeddings."""
    model = run.model()
    first, *others = model.fit.members
    view = View((Embeddings(encoder, np.zeros(first.view.width, np.float32)),))
    settings = model.settings.changed({"features": {"embeddings": encoder}})
    data = model_bytes(
        replace(model, settings=settings, fit=Fit((replace(first, view=view), *others)))
    )
    assert load_model(io.BytesIO(data)).settings.features.embeddings == encoder
    return data


def test_a_strangers_encoder_is_refused_or_waits_to_be_asked_for(served, page, blend_run, tmp_path):
    served.open(page, "Predict")
    for encoder in str(tmp_path), "someone/some-model":
        upload(page, "Model file", "model.mlc", model_needing(encoder, blend_run))
        served.settle(page)
        expect(page.get_by_text("On this server, sentence embeddings must be")).to_be_visible()
    upload(page, "Model file", "model.mlc", model_needing(MODELS["English"], blend_run))
    consent = page.get_by_role("checkbox", name="Load the sentence encoder")
    expect(consent).not_to_be_checked()
    served.settle(page)
    expect(page.get_by_text("File to label")).to_have_count(0)
    consent.press("Space")
    expect(page.get_by_text("File to label")).to_be_visible()


def test_the_report_opens_offline_and_markup_stays_text(app, page, tmp_path):
    markup = "</script><b id=injected>bold</b> <!--"
    sample = sample_dataset(300)
    texts = as_texts(f"{markup} {text}" for text in sample.documents.texts.to_pylist())
    names = tuple(f"<b id=injected>{name}</b></script>" for name in sample.label_names)
    dataset = replace(sample, name=markup, documents=Documents(texts), label_names=names)
    run_id = app.workspace.save_run(train(dataset, preset("blend")), name=markup)
    app.open(page, "Predict", run=run_id)
    report = download(page, "Download a report", tmp_path)

    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.context.set_offline(True)
    page.goto(report.as_uri())
    expect(page.locator(".js-plotly-plot .cartesianlayer")).to_have_count(7)
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{markup} on {markup}")
    expect(page.get_by_role("cell", name=names[0], exact=True).first).to_be_visible()
    expect(page.get_by_role("cell", name=markup).first).to_be_visible()
    expect(page.locator(".ytick", has_text="<b id=injected>").first).to_be_visible()
    assert page.locator("#injected").count() == 0 and faults == []
