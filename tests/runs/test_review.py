import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest

from mlc_core import WorkbenchError, predict_labels, preset, read_dataset, read_like, train
from mlc_core.data.export import write_table
from mlc_core.data.sample import sample_dataset
from mlc_core.data.sources import Upload
from mlc_core.runs import predictions, review

NEW = sample_dataset(40, seed=1).columns["message"].to_pylist()


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def reviewed(model, columns, **options):
    upload = Upload("new.csv", write_table(columns))
    return review.review(model, read_like(upload, model.reading, model.label_names), **options)


def test_the_closest_call_is_the_weakest_given_or_the_strongest_withheld_label():
    scores = np.array([[0.9, 0.6, 0.1], [0.9, 0.45, 0.0], [0.05, 0.0, 0.0], [1.3, -0.2, -0.1]])
    given = np.array([[1, 1, 0], [1, 0, 0], [1, 0, 0], [1, 0, 0]], bool)
    certainty, label, was_given = review.closest_calls(scores, given)
    assert certainty == pytest.approx([0.6, 0.55, 0.05, 1])
    assert (label[:3].tolist(), was_given[:3].tolist()) == ([1, 1, 0], [True, False, True])


def test_the_least_certain_documents_hold_more_mistakes(blend_run):
    model, fresh = blend_run.model(), sample_dataset(600, seed=2)
    wrong = (model.predict(fresh.documents) != fresh.labels.toarray()).any(axis=1)
    order = review.review(model, fresh).least_certain_first
    assert wrong[order[:150]].mean() > 2 * wrong[order[-150:]].mean()


def test_the_file_keeps_the_users_columns_and_order_across_batches(blend_run, monkeypatch):
    monkeypatch.setattr(predictions, "_PAIRS_A_BATCH", 100)
    model, ids = blend_run.model(), [f"{number:03}" for number in range(40)]
    own = {"id": ids, "message": NEW, "certainty": ["mine"] * 40, "note": ["=1+1"] * 40}
    result = reviewed(model, own, every_score=True)
    rows = rows_of(result.file("csv"))
    assert [row["id"] for row in rows] == ids
    assert [sorted(row["predicted_labels"].split(";")) for row in rows] == predict_labels(
        model, NEW
    )
    assert (rows[0]["certainty_earlier"], rows[0]["note"]) == ("mine", "'=1+1")
    assert "score_refund" in rows[0] and "filled_labels" not in rows[0]

    by_doubt = [float(row["certainty"]) for row in rows_of(result.file("csv", True))]
    assert by_doubt == sorted(float(row["certainty"]) for row in rows)

    workbook = Upload("labelled.xlsx", result.file("xlsx"))
    sheet = read_like(workbook, model.reading, model.label_names).columns
    assert list(sheet) == list(rows[0])
    assert [cells[0].as_py() for cells in sheet.values()][:4] == ["000", NEW[0], "mine", "=1+1"]


def test_a_half_tagged_sheet_comes_back_whole_with_its_blanks_filled():
    columns = {name: cells.to_pylist() for name, cells in sample_dataset(300).columns.items()}
    columns["labels"][200:] = [""] * 100
    test = Upload("test.csv", write_table(sample_dataset(30, seed=3).columns))
    dataset = read_dataset(Upload("half.csv", write_table(columns)), test=test)
    model = train(dataset, preset("blend")).model()
    result = review.review(model, review.to_fill(dataset), only_untagged=True)
    rows, first = rows_of(result.file("csv")), int(result.rows[0])
    assert len(rows) == 300 and 195 < first <= 200
    assert [row["labels"] for row in rows] == columns["labels"]
    assert all(
        r["filled_labels"] == r["labels"] and not r["predicted_labels"] for r in rows[:first]
    )
    filled = [sorted(row["filled_labels"].split(";")) for row in rows[first:]]
    assert filled == predict_labels(model, columns["message"][first:])
    assert result.shown(np.array([0]))["Row"] == [first + 1]


def test_a_table_that_excel_cannot_hold_is_known_beforehand(blend_run):
    assert reviewed(blend_run.model(), {"message": NEW}).fits_a_sheet
    assert not reviewed(blend_run.model(), {"message": [*NEW, "word " * 7000]}).fits_a_sheet


def test_refusals(blend_run, monkeypatch):
    with pytest.raises(WorkbenchError, match="no rows to label"):
        review.review(blend_run.model(), blend_run.dataset, only_untagged=True)
    monkeypatch.setattr(review, "MAX_EVERY_SCORE", 100)
    with pytest.raises(WorkbenchError, match="mlc predict --scores"):
        review.review(blend_run.model(), blend_run.dataset, every_score=True)


def test_rows_without_columns_of_their_own_are_numbered(blend_run):
    dataset = replace(review.typed_documents("refund me\n\n where is it \n"), columns={})
    rows = rows_of(review.review(blend_run.model(), dataset).file("csv"))
    assert [row["row"] for row in rows] == ["1", "2"]


def test_labels_with_a_semicolon_in_a_name_can_be_told_apart(blend_run):
    model, plain = blend_run.model(), sample_dataset(40, seed=1)
    names = tuple(f"{name}; more" for name in model.label_names)
    dataset = replace(plain, label_names=names, tagged=np.arange(40) < 20)
    result = review.review(replace(model, label_names=names), dataset, only_untagged=True)
    expected = np.r_[dataset.labels[:20].toarray(), model.predict(dataset.documents)[20:]]
    sets = [set(np.array(names)[row]) for row in expected]
    rows = rows_of(result.file("csv"))
    assert [set(json.loads(row["filled_labels"])) for row in rows] == sets
    assert [set(json.loads(row["predicted_labels"])) for row in rows[20:]] == sets[20:]
    assert result.shown(np.arange(1))["Labels"][0].startswith(tuple(sets[20]))
