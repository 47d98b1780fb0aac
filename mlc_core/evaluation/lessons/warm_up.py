"""Fit what the lessons need before anyone moves a control."""

from mlc_core.evaluation.lessons import blending, dictionary
from mlc_core.evaluation.lessons.corpus import corpus


def warm_up() -> None:
    for k in dictionary.KS:
        dictionary.stages(next(iter(corpus().examples)), k)
    for penalised_bias in True, False:
        dictionary.penalty_path(penalised_bias)
    for pair in blending.PAIRS:
        blending.mixing(pair, 0.5)
    for rows in blending.VALIDATION_SIZES:
        blending.tuning(rows)
