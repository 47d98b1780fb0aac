import json

import numpy as np
import pytest

from mlc_core.data import splits
from mlc_core.data.dataset import Dataset, Documents, as_features
from mlc_core.data.sample import sample_dataset
from mlc_core.models.decision import RULES
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset
from pages.ui.text import percent


def shown_f1(page):
    assert not page.exception
    assert not page.error
    return next(metric.value for metric in page.metric if metric.label == "Micro F1")


def f1_at(run, **changes):
    return percent(run.figures("validation", run.point.changed(**changes))["micro_f1"])


def views(page):
    """As links name them."""
    titles = page.button_group(key="view").options
    return ["Folds" if title == "Along the file" else title for title in titles]


def press(page, label):
    return next(button for button in page.button if button.label == label).click().run()


@pytest.fixture(scope="module")
def tiny_run():
    """Numeric, without test rows, with labels that are always, never and once on."""
    labels = np.c_[np.ones(8), np.zeros(8), np.arange(8) == 0]
    documents = Documents(features=as_features(np.random.default_rng(0).random((8, 3))))
    dataset = Dataset.from_labels("tiny", documents, labels, ("always", "never", "once"))
    return train(dataset, preset("blend").changed({"split": {"test": 0}}))


@pytest.fixture(scope="module")
def stacked_run():
    """The shared stacker over a dictionary member and another."""
    members = [
        {"kind": "dictionary", "k": 8, "d": 8, "baseline": True},
        {"kind": "ridge", "alpha": [1]},
    ]
    return train(
        sample_dataset(400), preset("auto").changed({"members": members, "split": {"folds": 2}})
    )


@pytest.mark.parametrize("fixture", ["blend_run", "dictionary_run", "stacked_run", "tiny_run"])
def test_every_view_opens_from_its_link(request, open_page, workspace, fixture):
    run = request.getfixturevalue(fixture)
    run_id = workspace.save_run(run)
    for view in views(open_page("Curves", run=run_id)):
        page = open_page("Curves", run=run_id, view=view, average="Macro")
        assert page.button_group(key="view").value == view
        assert shown_f1(page) == f1_at(run)
    for name in run.label_names[:3]:
        page = open_page("Curves", run=run_id, view="Labels", label=name)
        assert shown_f1(page) == f1_at(run)
        assert page.selectbox(key="label-name").value == name


def test_every_rule_can_be_chosen(open_page, workspace, blend_run):
    page = open_page("Curves", run=workspace.save_run(blend_run))
    for rule in RULES:
        page.selectbox(key="rule").set_value(rule).run()
        assert shown_f1(page) == f1_at(blend_run, rule=rule, p=1 if rule == "top_k" else 0.55)
    page.slider(key="top_k").set_value(3).run()
    assert shown_f1(page) == f1_at(blend_run, rule="top_k", p=3)
    assert shown_f1(press(page, "Reset")) == f1_at(blend_run)


def test_a_target_out_of_reach_leaves_the_point(open_page, workspace, blend_run):
    page = open_page("Curves", run=workspace.save_run(blend_run), average="Macro")
    page.session_state["folded-Meet a target"] = True
    page.run().number_input(key="floor-recall").set_value(100.0)
    page.session_state["folded-Meet a target"] = True
    press(page, "Best recall")
    assert "reaches at most" in page.toast[0].value
    assert shown_f1(page) == f1_at(blend_run)


def test_test_figures_wait_for_a_request(open_page, workspace, blend_run):
    page = open_page("Curves", run=workspace.save_run(blend_run), **{"at.p": json.dumps(0.3)})
    assert not page.table
    table = press(page, "Test figures").table[0].value.set_index("Figure")
    wanted = blend_run.figures("test", blend_run.point.changed(p=0.3))
    assert table.loc["Example F1", "Test"] == percent(wanted["example_f1"])
    assert not page.slider(key="p").set_value(0.4).run().table


def test_a_sample_of_the_validation_rows_is_declared(open_page, workspace, monkeypatch):
    monkeypatch.setattr(splits, "SCORED_ROW_RANGE", (1, 30))
    page = open_page("Curves", run=workspace.save_run(train(sample_dataset(400), preset("blend"))))
    assert any("Live tuning uses a sample" in caption.value for caption in page.caption)


def test_the_empty_page_says_what_to_do(open_page):
    assert "no model yet" in open_page("Curves").info[0].value


def test_a_view_goes_into_the_link_by_its_lasting_name(open_page, workspace, blend_run):
    page = open_page("Curves", run=workspace.save_run(blend_run), view="no such view")
    assert page.button_group(key="view").value == "Trade-off"
    page.button_group(key="view").set_value("Folds").run()
    assert page.query_params["view"] in ("Folds", ["Folds"])
    assert page.slider(key="folds").label == "Stretches"


@pytest.mark.parametrize("name", ["Train", "Curves"])
def test_a_note_on_the_stacker_says_what_one_is(open_page, workspace, stacked_run, name):
    page = open_page(name, run=workspace.save_run(stacked_run))
    assert any("A stacker is a small second model" in text.value for text in page.markdown)


@pytest.mark.parametrize("name", ["Curves", "Documents", "Predict"])
def test_a_link_may_name_a_penalty_that_was_not_tried(open_page, workspace, dictionary_run, name):
    page = open_page(name, run=workspace.save_run(dictionary_run), **{"at.penalty": "0.3"})
    assert not page.exception and not page.error
