"""How many planted label errors are among the first suspects."""

import time
from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from benchmarks.harness import load
from mlc_core.data.dataset import Dataset
from mlc_core.evaluation.suspects import find_suspects
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset

ADDED = REMOVED = 100
LOOKED_AT = 200
SEEDS = 0, 1, 2


def plant_errors(dataset: Dataset, seed: int) -> tuple[Dataset, np.ndarray]:
    """The data with labels of its training file flipped at random, and (rows, labels) where."""
    random, labels = np.random.default_rng(seed), dataset.labels.toarray()
    in_training_file = ~dataset.in_test_file[:, None]
    flipped = np.zeros_like(labels)
    for candidates, count in (~labels, ADDED), (labels, REMOVED):
        places = np.flatnonzero(candidates & in_training_file)
        flipped.flat[random.choice(places, count, replace=False)] = True
    return replace(dataset, labels=sp.csr_array(labels ^ flipped)), flipped


def trial(dataset: Dataset, seed: int) -> dict:
    noisy, flipped = plant_errors(dataset, seed)
    run = train(noisy, preset())
    started = time.perf_counter()
    suspects = find_suspects(run)
    seconds = time.perf_counter() - started
    found, given = flipped[suspects.rows, suspects.labels][:LOOKED_AT], suspects.given[:LOOKED_AT]
    return {
        "seed": seed,
        "added found": int(np.sum(found & given)),
        "removed found": int(np.sum(found & ~given)),
        "share found": float(found.sum() / (ADDED + REMOVED)),
        "seconds": round(seconds, 1),
    }


def measure() -> list[dict]:
    """One result for each seed of the planted errors."""
    dataset = load("banking")
    return [trial(dataset, seed) for seed in SEEDS]
