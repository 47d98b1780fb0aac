import json
from dataclasses import replace

import numpy as np
import pytest

from mlc_core.data.dataset import fingerprint
from mlc_core.data.sample import sample_dataset
from mlc_core.errors import WorkbenchError
from mlc_core.models.settings import preset
from mlc_core.runs.store import Workspace, forget_opened


def test_a_data_set_is_stored_once_and_comes_back_the_same(workspace):
    dataset = sample_dataset(50)
    data_id = workspace.save_dataset(dataset)
    assert workspace.save_dataset(sample_dataset(50)) == data_id
    assert [(data.id, data.rows) for data in workspace.datasets()] == [(data_id, 50)]
    assert fingerprint(workspace.open_dataset(data_id)) == fingerprint(dataset)


def test_saving_again_mends_a_damaged_data_set(workspace):
    data_id = workspace.save_dataset(sample_dataset(50))
    (workspace.folder / "data" / data_id / "arrays.bin").write_bytes(b"x")
    with pytest.raises(WorkbenchError, match="data set is damaged"):
        workspace.open_dataset(data_id)
    workspace.save_dataset(sample_dataset(50))
    assert len(workspace.open_dataset(data_id)) == 50


def test_a_stored_run_predicts_the_same(workspace, blend_run):
    run_id = workspace.save_run(blend_run)
    opened, info = workspace.open_run(run_id), workspace.run_info(run_id)
    assert (info.name, info.finished, info.settings) == ("blend 1", True, blend_run.settings)
    assert info.test == opened.figures("test") == blend_run.figures("test")
    documents = blend_run.dataset.documents
    np.testing.assert_array_equal(
        opened.model().scores(documents), blend_run.model().scores(documents)
    )


def test_rename_note_and_delete(workspace, blend_run):
    first, second = workspace.save_run(blend_run), workspace.save_run(blend_run)
    assert [run.name for run in workspace.runs()] == ["blend 2", "blend 1"]
    workspace.rename_run(first, "  ../best\nso far ")
    workspace.save_note(first, "verdicts", {"3": True})
    assert workspace.run_info(first).name == "../best so far"
    assert workspace.note(first, "verdicts") == {"3": True}
    assert workspace.note(second, "verdicts", {}) == {}

    workspace.delete_run(first)
    assert workspace.open_run(second).figures("test") == blend_run.figures("test")
    workspace.delete_dataset(workspace.datasets()[0].id)
    assert (workspace.runs(), workspace.datasets(), workspace.bytes_used()) == ([], [], 0)


@pytest.mark.parametrize("name", ["about.json", "train/about.json", "train/arrays.bin"])
def test_a_damaged_run_says_so_and_the_others_open(workspace, blend_run, name):
    whole, broken = workspace.save_run(blend_run), workspace.save_run(blend_run)
    (workspace.run_folder(broken) / name).write_bytes(b"\0" * 100)
    with pytest.raises(WorkbenchError, match="This run is damaged"):
        workspace.open_run(broken)
    assert len(workspace.runs()) == 2
    assert workspace.reusable_runs(blend_run.dataset.content_id) == [workspace.open_run(whole)]
    workspace.delete_run(broken)
    assert [run.id for run in workspace.runs()] == [whole]


def test_a_newer_run_says_so(workspace, blend_run):
    run_id = workspace.save_run(blend_run)
    (workspace.run_folder(run_id) / "about.json").write_text(json.dumps({"format": 99}))
    assert "newer version" in workspace.runs()[0].problem


@pytest.mark.parametrize("bad", ["..", "../data", "", "a/../" * 4, "0" * 12 + "\n", "0" * 300])
def test_ids_never_reach_outside_the_store(workspace, bad):
    workspace.save_dataset(sample_dataset(50))
    for act in (workspace.open_run, workspace.open_dataset, workspace.delete_dataset):
        with pytest.raises(WorkbenchError, match="not in this workspace"):
            act(bad)
    workspace.delete_run(bad)
    assert Workspace.holding_published(bad) is None
    assert len(workspace.datasets()) == 1


def test_a_data_sets_name_is_no_path(workspace, home):
    workspace.save_dataset(replace(sample_dataset(50), name="../../outside.csv"))
    assert [path.name for path in home.iterdir()] == ["workspace"]


def test_a_visitor_has_a_quota_and_loses_nothing_at_it(monkeypatch, blend_run):
    monkeypatch.setenv("MLC_QUOTA_MB", "0.1")
    visitor = Workspace.of_visitor("token")
    visitor.save_dataset(blend_run.dataset)
    with pytest.raises(WorkbenchError, match="past its"):
        visitor.save_run(blend_run)
    assert (len(visitor.datasets()), visitor.runs()) == (1, [])
    assert Workspace.of_visitor("another").datasets() == []


def test_only_a_visitor_is_kept_to_the_listed_encoders(workspace):
    settings = preset().changed({"features": {"embeddings": "some/folder"}})
    workspace.refuse_unlisted_encoder(settings)
    with pytest.raises(WorkbenchError, match="On this server"):
        Workspace.of_visitor("token").refuse_unlisted_encoder(settings)


def test_a_published_run_is_read_only_alone_and_can_be_copied(workspace, blend_run):
    workspace.save_dataset(sample_dataset(30))
    run_id = workspace.save_run(blend_run)
    link = workspace.publish(run_id)
    public = Workspace.holding_published(link)
    assert (len(public.runs()), len(public.datasets())) == (1, 1)
    assert Workspace.holding_published(run_id) is None
    for change in (
        lambda: public.rename_run(link, "mine"),
        lambda: public.delete_run(link),
        lambda: public.save_note(link, "verdicts", 1),
        lambda: public.unpublish(link),
    ):
        with pytest.raises(WorkbenchError, match="read-only"):
            change()

    visitor = Workspace.of_visitor("token")
    copy = visitor.copy_run(public, link)
    workspace.delete_run(run_id)
    forget_opened()
    assert Workspace.holding_published(link) is None
    assert visitor.open_run(copy).figures("test") == blend_run.figures("test")
