"""Test-file F1 of the three presets on the Mulan sets, which the baselines do not read."""

from benchmarks.harness import f1_text, load
from mlc_core import preset, train
from mlc_core.metrics import figures
from mlc_core.models.member_settings import BASELINE

SETS = "emotions", "yeast", "enron", "bibtex", "tmc2007", "delicious"


def measure():
    for name in SETS:
        dataset, row = load(name), {"data": name}
        for method in "auto", "blend", "dictionary":
            run = train(dataset, preset(method))
            row[method] = f"{f1_text(run.figures('test'))} ({run.seconds:.0f} s)"
        scores = run.stored_scores("test", BASELINE)[
            run.penalties(BASELINE).index(run.best_penalty(BASELINE))
        ]
        yield row | {BASELINE: f1_text(figures(run.truth("test"), scores >= 0.5))}
