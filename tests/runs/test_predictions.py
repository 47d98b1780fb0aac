import numpy as np
import pyarrow as pa

from mlc_core.data.dataset import as_texts
from mlc_core.runs import predictions

NAMES = "billing", "007", "late"
SCORES = np.array([[0.6, 0.9, 0.1], [0.1, 0.2, 0.3], [0.2, 0.1, 0.75]], np.float32)


def predictions_table(*arguments, **options):
    return pa.table(predictions.predictions_table(*arguments, **options))


def test_labels_follow_the_users_columns_best_first():
    table = predictions_table({"id": as_texts("abc")}, NAMES, SCORES, SCORES > 0.5)
    assert table.to_pydict() == {
        "id": ["a", "b", "c"],
        "predicted_labels": ["007;billing", "", "late"],
        "predicted_scores": ["0.9;0.6", "", "0.75"],
    }


def test_a_column_of_the_same_name_is_kept():
    columns = {"predicted_labels": as_texts("abc"), "predicted_labels_earlier": as_texts("xyz")}
    table = predictions_table(columns, NAMES, SCORES, SCORES > 0.5, every_score=True).to_pydict()
    assert table["predicted_labels"] == ["007;billing", "", "late"]
    assert table["predicted_labels_earlier"] == list("xyz")
    assert table["predicted_labels_earlier_earlier"] == list("abc")
    assert table["score_late"] == [0.1, 0.3, 0.75]


def test_no_rows_and_no_labels_given():
    assert predictions_table({}, NAMES, SCORES[:0], SCORES[:0] > 0).num_rows == 0
    none = predictions_table({}, NAMES, SCORES, SCORES > 1)
    assert none["predicted_labels"].to_pylist() == ["", "", ""]
