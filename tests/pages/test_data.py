from mlc_core.data.read import Upload
from pages.ui.data_session import Uploads


def table(header, rows):
    return Upload("table.csv", "\n".join([header, *rows]).encode())


def uploaded(open_page, **files):
    page = open_page("Data")
    page.session_state["_uploads"] = Uploads(files, stale=True)
    return page.run()


def press_in_health(page, label):
    page.session_state["data_view"] = "Health"
    button = next(button for button in page.run().button if button.label.startswith(label))
    page.session_state["data_view"] = "Health"
    button.click().run()


def figure(page, title):
    assert not page.exception
    return next(int(metric.value) for metric in page.metric if metric.label == title)


def test_a_remedy_outlasts_a_correction_and_can_still_be_undone(open_page, workspace):
    rows = [f"message number {n} here,{['a', 'b', 'a;b', 'b', ''][n % 5]}" for n in range(50)]
    source, test = table("text,labels", rows[:40]), table("text,labels", rows[36:39])
    page = uploaded(open_page, source=source, test=test)
    press_in_health(page, "Remove 3")
    assert figure(page, "Documents") == 40
    page.radio[0].set_value("untagged").run()
    assert (figure(page, "Documents"), figure(page, "Not tagged yet")) == (40, 8)
    assert len(workspace.datasets()) == 2
    press_in_health(page, "Undo")
    assert (figure(page, "Documents"), figure(page, "Not tagged yet")) == (43, 8)
    page.radio[0].set_value("none").run()
    assert figure(page, "Documents") == 43


def test_a_column_that_a_remedy_left_out_can_be_chosen_again(open_page):
    rows = [
        f"message number {n} here,{n * 7 % 11}.5,{n % 2 * 9}.{n % 7},{'ab'[n % 2]}"
        for n in range(200)
    ]
    page = uploaded(open_page, source=table("text,size,refund,labels", rows))
    press_in_health(page, "Leave out")
    next(box for box in page.selectbox if box.label == "Label separator").set_value("|").run()
    assert figure(page, "Features") == 1
    numbers = next(box for box in page.multiselect if box.label == "Number columns")
    numbers.select("refund").run()
    assert figure(page, "Features") == 2
