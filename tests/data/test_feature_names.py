"""A numbered feature has the file's own number everywhere."""

from dataclasses import replace

import numpy as np
import pytest

from mlc_core.data.export import training_columns
from mlc_core.data.summary import preview_columns
from mlc_core.evaluation.documents import previews
from mlc_core.evaluation.text_search import matches
from mlc_core.features.numeric import fit_numbers
from mlc_core.features.source import Source
from mlc_core.storable import flatten, rebuild
from tests.data.files import read

FROM_ZERO = "0,2 0:0.5 7:1\n1 17:2\n"
ROWS = np.arange(2)


def test_features_that_count_from_zero():
    dataset = read(FROM_ZERO)
    assert preview_columns(dataset, ROWS)["feature 7"] == [1, 0]
    assert training_columns(dataset)["feature 7"].tolist() == [1, 0]
    assert "feature 7 = 1" in previews(dataset, ROWS)[0]
    assert fit_numbers(Source.of(dataset.documents)).names([7]) == ["feature 7"]


def test_a_data_set_stored_without_the_first_number_takes_its_readings():
    tree, arrays = flatten(read(FROM_ZERO))
    del tree["fields"]["documents"]["fields"]["first_feature"]
    assert rebuild(tree, arrays).documents.feature_name(0) == "feature 0"


def test_the_usual_first_number_is_not_stored():
    documents = replace(read(FROM_ZERO).documents, first_feature=1)
    assert list(flatten(documents)[0]["fields"]) == ["texts", "features", "feature_names"]


@pytest.mark.parametrize(
    "search, rows",
    [("7", [0]), ('"Feature 7"', [0]), ("feature 17", [1]), ("feature", [0, 1]), ("99", [])],
)
def test_search_takes_a_features_number_whole(search, rows):
    assert np.flatnonzero(matches(read(FROM_ZERO), ROWS, search)).tolist() == rows
