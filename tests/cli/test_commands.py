import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import f1_score

from mlc_core.cli import main
from mlc_core.data.export import label_lists
from mlc_core.data.sample import sample_dataset
from mlc_core.runs import predictions


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)
    return path


def sample_file(path, rows, seed):
    dataset = sample_dataset(rows, seed)
    labels = map(";".join, label_lists(dataset.labels, dataset.label_names))
    body = zip(range(rows), dataset.documents.texts.to_pylist(), labels, strict=True)
    return write_csv(path, [("id", "text", "labels"), *body])


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    sample_file(folder / "train.csv", 400, 0)
    sample_file(folder / "test.csv", 100, 1)
    words = ["train", folder / "train.csv", "--method", "blend", "--out", folder / "model.mlc"]
    assert main([*map(str, words), "--no-store"]) == 0
    return folder


@pytest.fixture
def mlc(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)

    def mlc(line, status=0):
        capsys.readouterr()
        returned = main(line.split())
        printed = capsys.readouterr()
        assert returned == status, printed.err
        return printed

    return mlc


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "mlc_core", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "predict" in done.stdout
    assert not imported & {"numpy", "pydantic", "streamlit"}


def test_inspect_follows_the_reading_options(mlc):
    summary = json.loads(mlc("inspect train.csv --json").out)
    assert (summary["rows"], summary["features"]) == (400, None)
    assert summary["first_texts"] == sample_dataset(400).documents.texts[:5].to_pylist()
    whole = json.loads(mlc("inspect train.csv --json --label-separator none").out)
    assert len(whole["label_counts"]) > len(summary["label_counts"])
    assert "400 rows" in mlc("inspect train.csv").out


def test_train_evaluate_and_predict_agree(mlc, workspace, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(predictions, "_PAIRS_A_BATCH", 500)
    model = tmp_path / "own.mlc"
    printed = mlc(f"train train.csv --test test.csv --method blend --out {model} --json")
    result = json.loads(printed.out)
    assert result["seconds"] > 0 and result["validation"]["micro_f1"] > 0.5
    assert "Training" in printed.err
    assert workspace.run_info(result["run"]).test == result["test"]

    evaluated = json.loads(mlc(f"evaluate {model} test.csv --json").out)
    assert evaluated == pytest.approx(result["test"] | {"rows": 100})

    rows = read_csv(mlc(f"predict {model} test.csv").out)
    given = read_csv((folder / "test.csv").read_text(encoding="utf-8"))
    assert [{name: row[name] for name in given[0]} for row in rows] == given
    names = sample_dataset(400).label_names
    truth, predicted = (
        np.array([[name in row[column].split(";") for name in names] for row in rows])
        for column in ("labels", "predicted_labels")
    )
    assert f1_score(truth, predicted, average="micro") == pytest.approx(evaluated["micro_f1"])


def test_a_label_new_to_the_model_counts_as_missed(mlc, folder, tmp_path):
    rows = [list(row.values()) for row in read_csv((folder / "test.csv").read_text("utf-8"))]
    rows = [[*row[:2], f"{row[2]};brand new".strip(";")] for row in rows]
    write_csv(tmp_path / "new.csv", [("id", "text", "labels"), *rows])
    before = json.loads(mlc("evaluate model.mlc test.csv --json").out)
    after = json.loads(mlc(f"evaluate model.mlc {tmp_path / 'new.csv'} --json").out)
    assert after["micro_precision"] == pytest.approx(before["micro_precision"])
    assert after["micro_recall"] < 0.7 * before["micro_recall"]


def test_predict_needs_no_labels_and_keeps_formulas_as_text(mlc, tmp_path):
    from python_calamine import CalamineWorkbook

    rows = [("note", "text"), ("=1+1", "where is my parcel"), ("café", "")]
    new = write_csv(tmp_path / "new.csv", rows)
    assert mlc(f"predict model.mlc {new} --scores --out {tmp_path / 'out.csv'}").out == ""
    written = read_csv((tmp_path / "out.csv").read_text(encoding="utf-8"))
    assert [row["note"] for row in written] == ["'=1+1", "café"]
    assert len(written[0]) == 4 + len(sample_dataset(400).label_names)

    mlc(f"predict model.mlc {new} --out {tmp_path / 'out.xlsx'}")
    book = CalamineWorkbook.from_path(tmp_path / "out.xlsx")
    sheet = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert sheet[1][:3] == ["=1+1", "where is my parcel", written[0]["predicted_labels"]]


def test_predict_obeys_the_sheet_and_column_that_it_is_given(mlc, tmp_path):
    import xlsxwriter

    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("Old").write_column(0, 0, ["text", "where is my parcel"])
        new = book.add_worksheet("New")
        new.write_row(0, 0, ["text", "body"])
        new.write_row(1, 0, ["where is my parcel", "I want my money back, refund me"])
    line = f"predict model.mlc {tmp_path / 'book.xlsx'}"
    [by_text] = read_csv(mlc(f"{line} --sheet New").out)
    [by_body] = read_csv(mlc(f"{line} --sheet New --text-columns body").out)
    assert by_text["body"] == by_body["body"]
    assert by_text["predicted_labels"] != by_body["predicted_labels"]
    assert "Absent" in mlc(f"{line} --sheet Absent", status=2).err


def test_a_settings_file_changes_the_preset(mlc, workspace, tmp_path):
    toml = 'method = "blend"\r\n[decision]\r\np = 0.3\r\n'
    (tmp_path / "s.toml").write_bytes(toml.encode("utf-8-sig"))
    assert "Hamming error" in mlc(f"train train.csv --config {tmp_path / 's.toml'} --name mine").out
    assert [(run.name, run.settings.decision.p) for run in workspace.runs()] == [("mine", 0.3)]


def test_a_store_that_cannot_be_written_does_not_lose_the_model(mlc, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("MLC_HOME", str(tmp_path / "file"))
    printed = mlc(f"train train.csv --method blend --out {tmp_path / 'm.mlc'}")
    assert "The run was not kept" in printed.err
    assert (tmp_path / "m.mlc").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fly", "invalid choice"),
        ("train", "FILE"),
        ("train absent.csv", "absent.csv does not exist"),
        ("train train.csv --method best", "invalid choice"),
        ("train train.csv --config absent.toml", "absent.toml cannot be opened"),
        ("train train.csv --config train.csv", "not valid TOML"),
        ("train train.csv --config model.mlc", "not UTF-8"),
        ("train train.csv --out train.csv", "would overwrite"),
        ("train train.csv --out absent/model", "does not exist"),
        ("train --sample --test test.csv", "need a training FILE"),
        ("train --stored ../..", "not in this workspace"),
        ("inspect train.csv --header-row -1", "--header-row is not valid"),
        ("evaluate train.csv test.csv", "not a model file"),
        ("predict model.mlc test.csv --out test.csv", "would overwrite"),
        ("predict model.mlc absent.csv --out out.csv", "does not exist"),
        ("app --port 99999", "cannot listen"),
    ],
)
def test_a_refusal_is_one_line_and_changes_nothing(mlc, folder, line, cause):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    printed = mlc(line, status=2)
    assert (printed.out, len(printed.err.splitlines())) == ("", 1)
    assert cause in printed.err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_file_cannot_send_commands_to_the_terminal(mlc, tmp_path):
    rows = [(f"message \x1b[2J number {n}", f"la\x1b[31mte{n % 2}") for n in range(20)]
    path = write_csv(tmp_path / "escapes.csv", [("te\x1b[31mxt", "labels"), *rows])
    refused = mlc(f"inspect {path} --label-columns nope", status=2)
    assert "[31mxt" in refused.err
    for printed in refused, mlc(f"inspect {path}"), mlc(f"inspect {path} --json"):
        assert "\x1b" not in printed.out + printed.err
