import pytest

from mlc_core.data.sample import sample_dataset
from mlc_core.models.settings import PRESETS, preset


@pytest.fixture
def app(open_page, workspace):
    return open_page("Configure", data=workspace.save_dataset(sample_dataset(100)))


def control(app, label):
    kinds = app.number_input, app.text_input, app.selectbox, app.toggle, app.radio, app.button
    return next(widget for kind in kinds for widget in kind if widget.label == label)


def draft(app):
    assert not app.exception
    return app.session_state["_workbench"].draft


def test_without_data_it_says_what_to_do(open_page):
    assert "no data" in open_page("Configure").info[0].value


@pytest.mark.parametrize("method", PRESETS)
def test_an_untouched_form_is_the_preset_and_every_control_has_help(app, method):
    control(app, "Method").set_value(method).run()
    assert draft(app) == preset(method)
    assert all(each.help for each in (*app.number_input, *app.text_input, *app.selectbox))
    assert any("of memory" in text.value for text in app.markdown)


def test_edits_reach_the_settings_and_survive_a_page_switch(app):
    control(app, "Method").set_value("dictionary").run()
    control(app, "k, PCA dimensions").set_value(20)
    control(app, "λ").set_value(0.125).run()
    app.switch_page("app.py").run().switch_page("pages/Configure.py").run()
    assert draft(app) == preset("dictionary").changed({"dictionary": {"k": 20, "penalty": 0.125}})
    control(app, "λ").set_value(None).run()
    assert draft(app).dictionary.penalty is None


@pytest.mark.parametrize(
    ("label", "value", "cause"),
    [
        ("p", 1.5, "between 0 and 1"),
        ("C", "2, x", "logistic.C"),
        ("C", "1,5; 2,5", "logistic.C"),
        ("k", "0", "neighbours.k"),
    ],
)
def test_an_impossible_value_turns_training_off(app, label, value, cause):
    control(app, "Method").set_value("blend").run()
    control(app, label).set_value(value).run()
    assert cause in app.error[0].value.replace("\\", "")
    assert control(app, "Train").disabled
    assert draft(app) == preset("blend")


def test_members_are_added_removed_and_weighted(app):
    control(app, "Method").set_value("blend").run()
    control(app, "Remove").click().run()
    control(app, "Add a member").set_value("centroid").run()
    assert [member.kind for member in draft(app).members] == ["ridge", "neighbours", "centroid"]
    control(app, "Combiner").set_value("weights").run()
    control(app, "centroid").set_value(3.0).run()
    assert sorted(draft(app).weights.values()) == [1] * 7 + [3]


def test_the_embeddings_switch_gives_and_takes_a_member_that_reads_them(app):
    control(app, "Method").set_value("blend").run()
    control(app, "Sentence embeddings").set_value(True).run()
    assert draft(app).features.embeddings and draft(app).members[-1].view == "embeddings"
    control(app, "Sentence embeddings").set_value(False).run()
    assert draft(app) == preset("blend")


def test_a_list_takes_fractions_as_a_sweep_does(app):
    control(app, "Method").set_value("blend").run()
    control(app, "C").set_value("1/4, 2").run()
    assert draft(app).members[0].C == (0.25, 2)


def test_a_member_joins_those_that_auto_chose(app):
    control(app, "Add a member").set_value("centroid").run()
    assert len(draft(app).members) > 1 and draft(app).members[-1].kind == "centroid"
