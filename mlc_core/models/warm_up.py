"""Compile every kernel, or load it from the cache, before a user waits for it."""

import numpy as np

from mlc_core.data.dataset import Dataset, Documents, as_features, as_texts
from mlc_core.models.decision import RULES
from mlc_core.models.pipeline import train
from mlc_core.models.settings import preset


def warm_up() -> None:
    """Train each method on a few made-up rows, the default one first."""
    random = np.random.default_rng(0)
    labels = random.random((80, 3)) < 0.4
    texts = as_texts(f"w{a}x w{b}y w{c}z n{row}" for row, (a, b, c) in enumerate(labels))
    dataset = Dataset.from_labels("warm-up", Documents(texts), labels, ("a", "b", "c"))
    run = train(dataset, preset("auto"))
    for rule in RULES:
        run.curve("validation", run.point.changed(rule=rule))
    train(dataset, preset("blend").changed({"features": {"sorted_values": 1}}))
    numeric = Dataset.from_labels(
        "warm-up", Documents(features=as_features(random.random((80, 4)))), labels, ("a", "b", "c")
    )
    train(numeric, preset("dictionary").changed({"dictionary": {"d": 8, "penalty": 1}}))
