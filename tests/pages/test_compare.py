from mlc_core.data.sample import sample_dataset
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset


def test_the_empty_page_says_what_to_do(open_page):
    assert "no runs to compare" in open_page("Compare").info[0].value


def test_one_run_is_not_enough_for_a_pair(open_page, workspace, blend_run):
    workspace.save_run(blend_run)
    assert "two finished runs" in open_page("Compare", view="Two runs").info[0].value


def test_the_table_lists_every_run_and_tells_their_rows_apart(
    open_page, workspace, blend_run, dictionary_run
):
    workspace.save_run(blend_run, name="first")
    workspace.save_run(dictionary_run, name="second")
    damaged = workspace.save_run(blend_run)
    (workspace.run_folder(damaged) / "about.json").write_text("{")
    workspace.new_run(
        workspace.save_dataset(blend_run.dataset), blend_run.settings, name="unfinished"
    )
    table = open_page("Compare").dataframe[0].value.set_index("Name")
    assert table.loc["first", "Micro F1"] == 100 * blend_run.figures("validation")["micro_f1"]
    assert (
        table.loc["first", "Rows"] == table.loc["unfinished", "Rows"] != table.loc["second", "Rows"]
    )
    assert table.loc["unfinished", "Time"] == "Interrupted"
    assert "damaged" in table.loc["Unreadable run", "Settings"]


def test_runs_on_other_data_get_no_verdict(open_page, workspace, blend_run):
    ids = (
        workspace.save_run(blend_run),
        workspace.save_run(train(sample_dataset(200), preset("blend"))),
    )
    page = open_page("Compare", view="Two runs", a=ids[0], b=ids[1])
    assert "cannot be compared" in page.error[0].value
    assert not page.table


def test_different_holdouts_are_declared(open_page, workspace, blend_run, dictionary_run):
    ids = workspace.save_run(blend_run), workspace.save_run(dictionary_run)
    page = open_page("Compare", view="Two runs", a=ids[0], b=ids[1])
    assert any("hold out different rows" in caption.value for caption in page.caption)
    page.toggle[0].set_value(True).run()
    assert any("On the same 80 test rows" in caption.value for caption in page.caption)


def test_a_bad_sweep_queues_nothing(open_page, workspace, blend_run):
    workspace.save_run(blend_run)
    page = open_page("Compare", view="Sweeps")
    page.text_input[0].set_value("0.5, 2")
    page.button[0].click().run()
    assert "not valid" in page.error[0].value
    assert len(workspace.runs()) == 1


def test_the_tuned_point_is_named_as_on_the_other_pages(open_page, workspace, dictionary_run):
    a, b = workspace.save_run(dictionary_run), workspace.save_run(dictionary_run)
    at = {"at.rule": '"top_k"', "at.p": "3", "at.per_label_penalty": "true"}
    page = open_page("Compare", view="Two runs", a=a, b=b, run=b, **at)
    words = "as you tuned it: Top k, k = 3, one λ for each label."
    assert any(words in caption.value for caption in page.caption)
