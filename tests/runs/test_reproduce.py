"""What a run shows is run for real, and must give the same model."""

import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mlc_core.cli import main
from mlc_core.data.export import training_columns, write_table
from mlc_core.data.read import read_dataset
from mlc_core.data.reading import Reading
from mlc_core.data.sample import sample_dataset
from mlc_core.data.summary import preview_columns
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset
from mlc_core.runs import reproduce
from mlc_core.runs.model_file import load_model
from tests.data.files import CLEAN, upload


@pytest.mark.parametrize("changes", [{}, {"seed": 3, "ridge": {"alpha": [2]}}])
@pytest.mark.parametrize("way", ["command", "stored", "python"])
def test_it_trains_the_same_model(tmp_path, monkeypatch, workspace, changes, way):
    monkeypatch.chdir(tmp_path)
    for name, seed in (("it's $mine.csv", 0), ("TEST_FILE", 1)):
        Path(name).write_bytes(write_table(training_columns(sample_dataset(150, seed))))
    reading = Reading(blank_labels="untagged", text_columns=("message",), merge_rows=False)
    dataset = read_dataset("it's $mine.csv", test="TEST_FILE", reading=reading)
    settings = preset("blend").changed(changes)
    if changes:
        Path(reproduce.SETTINGS_FILE).write_text(settings.to_toml(), encoding="utf-8")

    if way == "python":
        exec(reproduce.python(dataset, settings), {})
    elif way == "stored":
        line = reproduce.stored_command(workspace.save_dataset(dataset), settings)
        assert main(shlex.split(line)[1:]) == 0
    else:
        assert main(shlex.split(reproduce.command(dataset, settings))[1:]) == 0
    expected = train(dataset, settings).model().scores(dataset.documents)
    assert load_model(reproduce.MODEL_FILE).scores(dataset.documents) == pytest.approx(expected)


def test_labels_in_a_file_of_their_own_are_asked_for(shared):
    inputs = shared / "inputs"
    dataset = read_dataset(inputs / "siam-text.txt", labels=inputs / "siam-labels.csv")
    assert "--labels LABELS_FILE" in reproduce.command(dataset, preset())
    assert "LABELS_FILE" in reproduce.placeholders(dataset)


@pytest.mark.parametrize("name", ["fasttext.txt", "libsvm.txt", "meka-labels-last.arff"])
def test_a_file_that_holds_its_labels_needs_no_other(shared, name):
    dataset = read_dataset(shared / "inputs" / name)
    assert reproduce.command(dataset, preset()) == f"mlc train {name} --method auto --out model.mlc"


def test_a_file_of_unlabelled_documents_is_kept_apart_and_asked_for():
    dataset = read_dataset(upload(CLEAN), unlabelled=upload("text\nOne more message\nAnd a last\n"))
    assert (len(dataset), len(training_columns(dataset)["labels"])) == (8, 6)
    shown = preview_columns(dataset, np.array([5, 6]))
    assert (shown["Row"], shown["File"]) == ([6, 1], ["training", "unlabelled"])
    assert "--unlabelled UNLABELLED_FILE" in reproduce.command(dataset, preset())
    assert "unlabelled='UNLABELLED_FILE'" in reproduce.python(dataset, preset())


def test_no_file_is_named_for_data_that_is_not_one():
    dataset = read_dataset(upload(CLEAN))
    corrected = replace(dataset, name="file.csv (corrected)")
    public = replace(dataset, reading=dataset.reading.but(file_format=None))
    found = map(reproduce.can_be_read_again, (dataset, sample_dataset(20), corrected, public))
    assert list(found) == [True, True, False, False]
