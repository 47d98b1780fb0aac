import os
from pathlib import Path

import pytest

REPO = Path(__file__).parents[1]


def skip_unless_in_ci(reason):
    """CI has everything, so a skip there would hide a test that never runs."""
    if os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail(f"{reason}, and CI must not skip.")
    pytest.skip(reason)


@pytest.fixture(scope="session")
def missing():
    """`missing("why")` skips the test, or fails it in CI."""
    return skip_unless_in_ci


@pytest.fixture(scope="session")
def repo():
    return REPO


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and input cases beside the repository."""
    folder = REPO.parent / "shared"
    if not (folder / "data").is_dir():
        skip_unless_in_ci("../shared/data is absent")
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test touches the user's own store."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MLC_HOME", str(folder))
    return folder


@pytest.fixture
def workspace(home):
    from mlc_core.runs.store import Workspace

    return Workspace.local()


@pytest.fixture
def open_page(home, monkeypatch):
    """`open_page("Curves", run=ID)` runs a page without a browser, on `workspace`: an AppTest."""
    from streamlit.testing.v1 import AppTest

    monkeypatch.setattr("pages.ui.guard.served", lambda: False)

    def open_page(name, **query):
        app = AppTest.from_file(str(REPO / "app.py"), default_timeout=120)
        if name != "Home":
            app.switch_page(f"pages/{name}.py")
        app.query_params.update(query)
        return app.run()

    return open_page


@pytest.fixture(scope="session")
def blend_run():
    """The blend, trained on 400 rows of the sample."""
    from mlc_core.data.sample import sample_dataset
    from mlc_core.models.pipeline import train
    from mlc_core.models.settings import preset

    return train(sample_dataset(400), preset("blend"))


@pytest.fixture(scope="session")
def dictionary_run():
    """A small dictionary method with its λ search and baseline, on the rows of `blend_run`."""
    from mlc_core.data.sample import sample_dataset
    from mlc_core.models.pipeline import train
    from mlc_core.models.settings import preset

    settings = preset("dictionary").changed({"dictionary": {"k": 16, "d": 24}})
    return train(sample_dataset(400), settings)
