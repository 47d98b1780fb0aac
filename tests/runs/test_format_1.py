"""Files that an earlier version wrote still open, and predict as they did."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mlc_core.data.dataset import Documents, as_texts
from mlc_core.runs.model_file import load_model

FOLDER = Path(__file__).parents[1] / "fixtures" / "format_1"

pytestmark = pytest.mark.parametrize("method", ["auto", "blend", "dictionary"])


@pytest.fixture(scope="module")
def expected():
    return json.loads((FOLDER / "expected.json").read_text())


def assert_predicts_as_it_did(model, expected, method):
    documents, then = Documents(as_texts(expected["texts"])), expected["methods"][method]
    np.testing.assert_allclose(model.scores(documents), then["scores"], atol=1e-3)
    assert [np.flatnonzero(row).tolist() for row in model.predict(documents)] == then["labels"]


def test_the_model_file(expected, method):
    assert_predicts_as_it_did(load_model(FOLDER / f"{method}.mlc"), expected, method)


def test_the_store(expected, method, workspace):
    shutil.unpack_archive(FOLDER / "store.zip", workspace.folder)
    then = expected["methods"][method]
    assert [info.problem for info in workspace.runs() + workspace.datasets()] == [None] * 4
    run = workspace.open_run(then["run"])
    assert (run.settings.method, len(run.dataset)) == (method, 80)
    # A stored id stays that of the same rows, whatever fields have been added since.
    assert replace(run.dataset).content_id == run.dataset.content_id
    figures = run.figures("validation")
    assert {name: figures[name] for name in then["validation"]} == pytest.approx(then["validation"])
    assert_predicts_as_it_did(run.model(), expected, method)
