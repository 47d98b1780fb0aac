import pytest
from playwright.sync_api import expect

from mlc_core.data.public import MIRROR_VARIABLE
from tests.data.test_public import serving

TAGS = "Billing", "late", "billing , late"
ROWS = [f"{n};message number {n} here;{['Ann', 'Bo'][n // 20]};{TAGS[n % 3]}" for n in range(40)]
TAIL = [f"{n};later message {n} here;Bo;" for n in range(40, 50)]
MESSY = "\r\n".join(["Tickets, März;;;", ";;;", "No;Message;Agent;Tags", *ROWS, *TAIL]).encode(
    "cp1252"
)


def upload(app, page, name, content, box="Training file"):
    uploader = page.get_by_test_id("stFileUploader").filter(has=page.get_by_text(box, exact=True))
    uploader.locator("input").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content}
    )
    expect(uploader).to_contain_text(name)
    app.settle(page)


def metric(page, title):
    shown = page.get_by_test_id("stMetric").filter(has=page.get_by_text(title, exact=True))
    return shown.get_by_test_id("stMetricValue")


def choose(page, control, option):
    box = page.get_by_role("combobox", name=control)
    box.click()
    # Scrolling to the box can close its list again; typing opens it.
    box.press("ControlOrMeta+a")
    box.press_sequentially(option[:4])
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")


def test_a_messy_sheet_is_explained_and_corrected(app, page):
    app.open(page, "Data")
    upload(app, page, "messy.csv", MESSY)
    expect(metric(page, "Documents")).to_have_text("50")
    expect(metric(page, "Labels")).to_have_text("2")
    expect(metric(page, "Not tagged yet")).to_have_text("10")
    expect(page.get_by_text("Merged labels that differ only in case")).to_be_visible()

    page.get_by_text("No label applies", exact=True).click()
    expect(metric(page, "Not tagged yet")).to_have_count(0)
    app.settle(page)
    page.get_by_text("Correct how the file is read").click()
    app.settle(page)
    choose(page, "Label separator", "None: one label a cell")
    expect(metric(page, "Labels")).to_have_text("3")
    choose(page, "Category columns", "Agent")
    expect(metric(page, "Features")).to_have_text("2")
    app.settle(page)
    stored = [info for info in app.workspace.datasets() if info.name == "messy.csv"]
    assert len(stored) == 1
    assert app.workspace.open_dataset(stored[0].id).tagged.all()

    upload(app, page, "broken.txt", b"1 1:0.5\n2 2:abc\n")
    expect(page.get_by_test_id("stAlert").first).to_contain_text("broken.txt, line 2")
    expect(metric(page, "Documents")).to_have_text("50")


def test_an_ambiguous_file_is_asked_about(app, page):
    rows = [f"message number {n} here,{'ab'[n % 2]},{'pqr'[n % 3]}" for n in range(30)]
    app.open(page, "Data")
    upload(app, page, "which.csv", "\n".join(["text,team,mood", *rows]).encode())
    expect(page.get_by_test_id("stAlert").first).to_contain_text("choose with “Label columns”")
    choose(page, "Label columns", "mood")
    expect(page.get_by_role("heading", name="which.csv")).to_be_visible()
    expect(metric(page, "Labels")).to_have_text("3")


def test_a_remedy_and_its_undoing(app, page):
    rows = [f"message number {n % 20} here,**{'ab'[n % 2]}**" for n in range(24)]
    app.open(page, "Data")
    upload(app, page, "copies.csv", "\n".join(["text,labels", *rows]).encode())
    expect(metric(page, "Documents")).to_have_text("24")
    page.get_by_role("tab", name="Health").click()
    page.get_by_role("button", name="Keep one copy of each").click()
    expect(metric(page, "Documents")).to_have_text("20")
    page.get_by_role("button", name="Undo the last remedy").click()
    expect(metric(page, "Documents")).to_have_text("24")


def test_mulan_files_with_a_test_file(app, page, shared):
    app.open(page, "Data")
    for name, box in (
        ("-train.arff", "Training file"),
        (".xml", "Labels file"),
        ("-test.arff", "Test file"),
    ):
        upload(app, page, f"flags{name}", (shared / f"data/flags/flags{name}").read_bytes(), box)
    expect(metric(page, "Labels")).to_have_text("7")
    expect(metric(page, "In the test file")).to_have_text("65")


@pytest.fixture
def mirror(shared):
    with serving(shared / "data") as address:
        yield address


def test_the_sample_and_a_public_set(start_app, page, mirror):
    app = start_app(**{MIRROR_VARIABLE: mirror, "no_proxy": "127.0.0.1"})
    app.open(page, "Data")
    page.get_by_role("tab", name="Sample").click()
    page.get_by_role("button", name="Load the sample").click()
    expect(page.get_by_role("heading", name="synthetic")).to_be_visible()
    page.get_by_role("tab", name="Public sets").click()
    page.get_by_role("button", name="NLU++ banking").click()
    expect(metric(page, "Documents")).to_have_text("2,071")
    expect(page.get_by_text("Credit: Casanueva")).to_be_visible()
