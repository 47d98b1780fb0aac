from dataclasses import replace

import numpy as np
import pytest

from mlc_core.errors import WorkbenchError
from mlc_core.evaluation import curves, moves, search


@pytest.mark.parametrize("average", ["micro", "macro", "example"])
def test_no_other_rule_p_or_penalty_alone_beats_the_best_f1(dictionary_run, average):
    run, name = dictionary_run, f"{average}_f1"
    found = search.best_f1(run, run.point.changed(p=0.95), average)
    rivals = [found.changed(penalty=penalty) for penalty in run.penalties()]
    rivals += [moves.with_rule(found, rule) for rule in curves.PLAIN_RULES]
    best = max(run.curve("validation", rival)[name].max() for rival in rivals)
    assert run.figures("validation", found)[name] >= best - 1e-12
    assert search.best_f1(run, found, average) == found


@pytest.mark.parametrize(("measure", "other"), search.OPPOSITE.items())
def test_a_floor_is_met_at_the_least_cost(blend_run, measure, other):
    found = search.best_with_floor(blend_run, blend_run.point, "micro", measure, 0.85)
    figures, curve = blend_run.figures("validation", found), blend_run.curve("validation", found)
    assert figures[f"micro_{other}"] >= 0.85
    meeting = curve[f"micro_{measure}"][curve[f"micro_{other}"] >= 0.85]
    assert figures[f"micro_{measure}"] >= meeting.max(initial=0)


def test_a_floor_out_of_reach_is_refused(blend_run):
    with pytest.raises(WorkbenchError, match=r"at most \d+\.\d% macro precision"):
        search.best_with_floor(blend_run, blend_run.point, "macro", "recall", 1.0)


def test_test_rows_choose_nothing(blend_run):
    blank = {name: np.zeros_like(scores) for name, scores in blend_run.fit_scores[-1].items()}
    blinded = replace(blend_run, fit_scores=(*blend_run.fit_scores[:-1], blank))
    found = [search.best_f1(run, run.point, "micro") for run in (blend_run, blinded)]
    assert found[0] == found[1]
