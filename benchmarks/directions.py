"""Two open directions of the dictionary paper, as test-file F1 averaged over seeds."""

from dataclasses import replace

import numpy as np

from benchmarks.harness import F1, f1_text, load
from mlc_core import preset, train

TAGGED_SHARE = 0.05
# Smaller than the paper's, so that 5% of the rows do not force k and d down.
SIZES = {"k": 200, "d": 400, "baseline": False}


def measure():
    for name in "reuters", "tmc2007":
        whole = load(name)
        partial = [
            replace(
                whole,
                tagged=whole.in_test_file
                | (np.random.default_rng(seed).random(len(whole)) < TAGGED_SHARE),
            )
            for seed in range(3)
        ]
        yield {
            "data": name,
            "5% tagged": _mean_f1(partial),
            "5% tagged, with the untagged rows": _mean_f1(partial, use_untagged=True),
            "one layer": _mean_f1([whole]),
            "two layers": _mean_f1([whole], layers=2),
        }


def _mean_f1(datasets, **changes):
    settings = preset("dictionary").changed({"dictionary": SIZES | changes})
    results = [train(dataset, settings).figures("test") for dataset in datasets]
    return f1_text({key: np.mean([result[key] for result in results]) for key in F1})
