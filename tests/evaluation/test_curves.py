import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

from mlc_core import metrics
from mlc_core.data import splits
from mlc_core.data.sample import sample_dataset
from mlc_core.evaluation import curves, moves
from mlc_core.models.decision import RULES
from mlc_core.models.member_settings import BASELINE
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset


def assert_agrees_with_the_run(run, point):
    shown, wanted = curves.figures_at(run, point), run.figures("validation", point)
    del shown["p"], wanted["labels_without_positives"]
    assert shown == pytest.approx(wanted, abs=1e-12)


@pytest.mark.parametrize("rule", RULES)
def test_figures_read_off_a_curve_are_the_runs_own(blend_run, rule):
    for p in (1, 3, 40) if rule == "top_k" else (0, 0.003, 0.35, 0.4321, 1):
        assert_agrees_with_the_run(blend_run, blend_run.point.changed(rule=rule, p=p))


def test_no_change_of_the_point_gets_another_points_curve(blend_run, dictionary_run):
    first, second = blend_run.member_names[0], blend_run.member_names[-1]
    label = blend_run.label_names[blend_run.training_counts.argmax()]
    point = blend_run.point
    for change in (
        {"rule": "balanced"},
        {"balance": 1},
        {"floor": 0},
        {"thresholds": {label: 0.01}},
        {"thresholds": {label: 0.9}},
        {"weights": {first: 1, second: 1}},
        {"combiner": "weights"},
        {"weights": {first: 1, second: 0.2}},
    ):
        point = point.changed(**change)
        assert_agrees_with_the_run(blend_run, point)
    for per_label in (False, True):
        point = dictionary_run.point.changed(per_label_penalty=per_label)
        assert_agrees_with_the_run(dictionary_run, point)


def test_a_move_of_p_reuses_the_curve(blend_run):
    point = blend_run.point
    assert curves.p_curve(blend_run, point) is curves.p_curve(blend_run, point.changed(p=0.29))


def test_remembered_results_let_their_run_close(dictionary_run):
    run = replace(dictionary_run)
    curves.p_margins(run, run.point, "macro")
    curves.penalty_curve(curves.baseline_run(run), curves.baseline_point(run, run.point))
    alive = weakref.ref(run)
    del run
    gc.collect()
    assert alive() is None


def test_penalty_curves_come_from_each_members_stored_scores(dictionary_run):
    run, truth = dictionary_run, dictionary_run.truth("validation")
    baseline = curves.baseline_run(run), curves.baseline_point(run, run.point)
    for name, (shown, point) in {"dictionary": (run, run.point), BASELINE: baseline}.items():
        curve = curves.penalty_curve(shown, point)
        wanted = [
            f1_score(truth, (scores >= 0.5) & (run.training_counts > 0), average="micro")
            for scores in run.stored_scores("validation", name)
        ]
        assert tuple(curve["penalty"]) == run.penalties(name)
        assert curve["micro_f1"] == pytest.approx(wanted)
    assert baseline[1].penalty == run.best_penalty(BASELINE)


def test_the_member_table_holds_each_members_best(blend_run):
    f1, points = curves.member_rule_table(blend_run, blend_run.point, "example")
    assert f1.shape == (len(blend_run.member_names) + 1, len(curves.PLAIN_RULES))
    point = points[3][1]
    assert (point.members, point.rule) == ((blend_run.member_names[3],), "2")
    assert f1[3, 1] == pytest.approx(blend_run.figures("validation", point)["example_f1"])
    assert f1[3, 1] >= blend_run.curve("validation", point)["example_f1"].max()
    assert points[-1][0].scores_key == blend_run.point.scores_key


def test_alpha_is_the_first_members_share(blend_run):
    run, point = blend_run, blend_run.point.changed(rule="threshold", p=0.3)
    pair = curves.promising_pair(run)
    assert pair[0].split()[0] != pair[1].split()[0]
    fixed, best = curves.alpha_curves(run, point, pair, "micro")
    first, second = (run.stored_scores("validation", name) for name in pair)
    wanted = metrics.figures(run.truth("validation"), 0.75 * first + 0.25 * second >= 0.3)
    assert fixed["micro_f1"][fixed["alpha"] == 0.75] == pytest.approx(wanted["micro_f1"])
    assert (best["micro_f1"] >= fixed["micro_f1"]).all()
    assert moves.alpha_of(moves.at_alpha(point, pair, 0.75), pair) == 0.75
    assert moves.alpha_of(point, pair) is None


def test_folds_are_consecutive_and_cover_the_rows(blend_run):
    rows = blend_run.rows("validation")
    curve = curves.fold_curve(blend_run, blend_run.point, 4)
    assert (curve["first"][0], curve["last"][-1]) == (rows[0], rows[-1])
    assert (curve["first"][1:] > curve["last"][:-1]).all()
    sizes = np.searchsorted(rows, curve["last"]) - np.searchsorted(rows, curve["first"]) + 1
    whole = blend_run.figures("validation")["example_f1"]
    assert np.average(curve["example_f1"], weights=sizes) == pytest.approx(whole)
    assert len(curves.fold_curve(blend_run, blend_run.point, 10_000)["first"]) == len(rows)


def test_a_capped_validation_part_is_known_as_a_sample(blend_run, monkeypatch):
    assert curves.uncapped_validation_rows(blend_run) is None
    monkeypatch.setattr(splits, "SCORED_ROW_RANGE", (1, 30))
    run = train(sample_dataset(400), preset("blend"))
    assert len(run.rows("validation")) <= 32
    assert curves.uncapped_validation_rows(run) == round(0.23 * (400 - len(run.split.test)))
