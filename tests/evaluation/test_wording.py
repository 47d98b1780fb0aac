import pytest

from mlc_core.evaluation.wording import describe_point, flattery
from mlc_core.models.point import OperatingPoint

POINT = OperatingPoint(combiner="weights", weights={"dictionary": 1}, penalty=1 / 16)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, "Plain threshold, p = 0.5, λ = 1/16."),
        ({"per_label_penalty": True}, "Plain threshold, p = 0.5, one λ for each label."),
        ({"weights": {"dictionary": 0, "centroid": 1}, "rule": "top_k", "p": 3}, "Top k, k = 3."),
    ],
)
def test_a_point_in_words(changes, words):
    assert describe_point(POINT.changed(**changes)) == words


@pytest.mark.parametrize(
    ("changes", "warned"),
    [
        ({}, False),
        ({"rule": "label_thresholds"}, True),
        ({"rule": "balanced", "balance": 0.25}, True),
        ({"rule": "balanced", "floor": 0.4}, False),
        ({"rule": "2", "balance": 0.25}, False),
        ({"thresholds": {"late": 0.3}}, True),
        ({"per_label_penalty": True}, True),
        ({"per_label_penalty": True, "weights": {"centroid": 1}}, False),
    ],
)
def test_whatever_is_fitted_to_single_labels_gets_a_warning(changes, warned):
    assert bool(flattery(POINT.changed(**changes))) == warned
