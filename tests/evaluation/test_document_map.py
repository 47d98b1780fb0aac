import numpy as np
import pytest
from sklearn.manifold import TSNE, trustworthiness

from mlc_core.data.dataset import as_features
from mlc_core.evaluation import document_map
from mlc_core.evaluation.document_map import error_groups, label_groups, map_documents
from mlc_core.evaluation.selection import Outcomes
from mlc_core.features.numeric import unit_rows
from mlc_core.solvers.layout import lay_out


def test_the_layout_keeps_neighbours_about_as_well_as_t_sne():
    random = np.random.default_rng(0)
    X = np.repeat(random.normal(size=(12, 30)), 25, axis=0) + random.normal(0, 0.7, (300, 30))
    oracle = TSNE(metric="cosine", max_iter=400, random_state=0).fit_transform(X)
    ours, theirs = (
        trustworthiness(X, Y, metric="cosine") for Y in (lay_out(unit_rows(as_features(X))), oracle)
    )
    assert ours > theirs - 0.02


@pytest.mark.parametrize("X", [np.ones((1, 3)), np.ones((20, 3)), np.zeros((5, 3))])
def test_lone_identical_and_empty_documents_get_a_place(X):
    assert np.isfinite(lay_out(unit_rows(as_features(X)))).all()


def test_a_sampled_maps_colours_belong_to_its_rows(blend_run, monkeypatch):
    monkeypatch.setattr(document_map, "MAX_POINTS", 40)
    run, drawn = blend_run, map_documents(blend_run, "validation")
    assert (drawn.places.shape, drawn.total) == ((40, 2), len(run.rows("validation")))
    wrong = (run.truth("validation") != run.predictions("validation")).any(axis=1)
    groups = error_groups(run, drawn, Outcomes.of(run, run.point, "validation"), None)
    assert (sum(groups.values()) == 1).all()
    assert groups["right"].tolist() == np.isin(drawn.rows, run.rows("validation")[~wrong]).tolist()
    by_label = label_groups(run, drawn, None)
    assert sum(by_label.values()).max() == 1
    for label, inside in by_label.items():
        assert run.dataset.labels.toarray()[drawn.rows[inside], label].all()
