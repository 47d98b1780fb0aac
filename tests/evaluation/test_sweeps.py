import numpy as np
import pytest

from mlc_core.data.splits import split_rows
from mlc_core.errors import WorkbenchError
from mlc_core.evaluation import sweeps
from mlc_core.models.auto import resolve
from mlc_core.models.member_settings import MEMBER_KINDS
from mlc_core.models.pipeline import train
from mlc_core.models.settings import PRESETS, preset

K, D = "members.0.k", "members.0.d"


def test_every_suggested_value_makes_valid_settings(blend_run):
    bases = [resolve(blend_run.dataset, settings) for settings in PRESETS.values()]
    bases.append(preset("blend").changed({kind: {} for kind in MEMBER_KINDS}))
    for base in bases:
        for key, axis in sweeps.axes(base).items():
            planned = sweeps.plan(base, {key: axis.suggested})
            assert tuple(axis.value(settings) for _, settings in planned) == axis.suggested


def test_the_earlier_stage_changes_least_often():
    planned = sweeps.plan(preset("dictionary"), {D: (8.0, 16.0), K: (4.0, 6.0)})
    names = ["k = 4, d = 8", "k = 4, d = 16", "k = 6, d = 8", "k = 6, d = 16"]
    assert [name for name, _ in planned] == names


def test_a_sweep_is_put_together_again_from_its_runs():
    runs = [settings for _, settings in sweeps.plan(preset("dictionary"), {K: (4, 6), D: (8, 16)})]
    swept = sweeps.tagged_axes(sweeps.new_tag([D, K]), runs[0])
    ticks, places = sweeps.arranged(swept, runs[:3])
    assert (ticks, places.tolist()) == ([[8, 16], [4, 6]], [[0, 2], [1, -1]])


def test_a_new_d_keeps_the_pca(dictionary_run):
    base = dictionary_run.settings.changed({"dictionary": {"penalty": 0.1}})
    (_, first), (_, second) = sweeps.plan(base, {D: (8, 16)})
    earlier = train(dictionary_run.dataset, first)
    later = train(dictionary_run.dataset, second, reuse=[earlier])
    features = [run.fits[0].members[0].member.features for run in (earlier, later)]
    assert features[0].pca is features[1].pca


def test_every_training_size_is_scored_on_the_same_rows(blend_run):
    base = resolve(blend_run.dataset, preset("auto").changed({"split": {"folds": 5}}))
    planned = sweeps.plan(base, {"split.training_share": (0.2, 1)})
    small, large = (split_rows(blend_run.dataset, settings.split) for _, settings in planned)
    assert small.validation.tolist() == large.validation.tolist()
    assert len(small.training) == round(0.2 * len(large.training))


def test_weights_set_by_hand_follow_the_swept_member():
    weights = {"logistic C=2": 0.25, "logistic C=6": 0.5, "ridge α=0.8": 0.25}
    base = preset("blend").changed({"combiner": "weights", "weights": weights})
    _, settings = sweeps.plan(base, {"members.0.C": (3, 4)})[0]
    used = {name: weight for name, weight in settings.weights.items() if weight}
    assert used == {"logistic C=3": 0.75, "ridge α=0.8": 0.25}


def test_values_are_read_as_people_type_them():
    assert sweeps.parse_values(" 2, 1/4; 1e-3  2.0,") == (0.001, 0.25, 2)
    assert sweeps.parse_values("50,100,200") == (50, 100, 200)
    assert sweeps.parse_values("0.5,0.25") == (0.25, 0.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1, two", "two is not a number"),
        ("1, 1/0", "1/0 is not a number"),
        ("1,500, 2,500", "1,500 is not a number; write 1500"),
        ("1,5; 2,5", "1,5 is not a number"),
        ("1,500", "1,500 is not a number"),
        ("1,000,2,000", "is not a number"),
        ("3, 3", "at least two values"),
        ("1, 2.5", "k is not valid"),
        ("0, 1", "k is not valid"),
        ("1, nan", "k is not valid"),
        ("1, inf", "k is not valid"),
        (" ".join(map(str, range(1, 38))), "37 runs"),
    ],
)
def test_bad_values_are_refused(text, cause):
    with pytest.raises(WorkbenchError, match=cause):
        sweeps.plan(preset("dictionary"), {K: sweeps.parse_values(text)})


def test_unfinished_runs_have_no_rank():
    figures = [{"micro_f1": 0.5}, {}, {"micro_f1": 0.7}]
    cells, order = sweeps.standings(np.array([[0, 2], [1, -1]]), figures, "micro")
    np.testing.assert_equal(cells, [[0.5, 0.7], [np.nan, np.nan]])
    assert order == [2, 0]
