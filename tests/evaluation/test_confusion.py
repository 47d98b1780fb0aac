from collections import Counter
from itertools import product

import numpy as np

from mlc_core.evaluation.confusion import confusion


def test_pairs_and_cells_count_documents(blend_run):
    point = blend_run.point.changed(rule="top_k", p=2)
    wanted = Counter()
    rows = zip(
        blend_run.truth("validation"), blend_run.predictions("validation", point), strict=True
    )
    for true, given in rows:
        wanted.update(product(np.flatnonzero(true & ~given), np.flatnonzero(given & ~true)))
    found = confusion(blend_run, point)
    pairs = found.pairs(10_000)
    assert {(missed, given): count for missed, given, count in pairs} == wanted != {}
    assert pairs[0][2] == max(wanted.values())
    label = pairs[0][1]
    assert found.pairs(10_000, label) == [pair for pair in pairs if label in pair[:2]]
    missed, given, counts = found.grid(3)
    assert (missed[0], given[0]) == pairs[0][:2]
    assert counts.tolist() == [[wanted[row, column] for column in given] for row in missed]


def test_giving_no_label_confuses_none(blend_run):
    found = confusion(blend_run, blend_run.point.changed(rule="threshold", p=99))
    assert not found
    assert found.grid(5)[2].size == 0
