from mlc_core.data.sample import sample_dataset
from mlc_core.models.members import FITTERS
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset
from mlc_core.runs import warming


def test_the_sample_is_trained_ahead_only_until_the_store_has_it(workspace, monkeypatch):
    monkeypatch.setattr(warming, "start_background", lambda _: type("Helper", (), {"wait": None}))
    workspace.new_run(workspace.save_dataset(sample_dataset()), preset())
    (ahead,) = warming.get_ready()
    workspace.save_run(ahead)
    assert warming.get_ready() == []

    for kind in list(FITTERS):
        monkeypatch.delitem(FITTERS, kind)
    stored = workspace.reusable_runs(sample_dataset().content_id)
    assert train(sample_dataset(), preset(), reuse=stored).figures("test") == ahead.figures("test")
