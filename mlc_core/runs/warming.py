"""Kernels are loaded before the first click; on a fresh install, two processes compile them."""

import importlib
import threading
from dataclasses import replace
from typing import TYPE_CHECKING

from mlc_core.runs.background import (
    end_with_parent,
    give_way_to_all,
    give_way_to_pages,
    start_background,
)

if TYPE_CHECKING:
    from mlc_core.models.run import Run

_ROWS = 120


def get_ready() -> list[Run]:
    """Train the sample, which loads what the default method needs; returns a run worth reusing.

    Where the store already has that run, a few rows do. If any kernel must be compiled, a helper
    compiles the rest.
    """
    from numba.core import event

    from mlc_core.data.sample import sample_dataset
    from mlc_core.models.pipeline import train
    from mlc_core.models.settings import preset
    from mlc_core.runs.store import Workspace

    sample, settings = sample_dataset(), preset()
    stored = any(
        info.finished and (info.content_id, info.settings) == (sample.content_id, settings)
        for info in Workspace.local().runs()
    )
    first = threading.Lock()

    class CallHelper(event.Listener):
        def on_start(self, _: object) -> None:
            if first.acquire(blocking=False):
                threading.Thread(target=start_background(__name__).wait, daemon=True).start()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", CallHelper()):
        run = train(sample_dataset(_ROWS) if stored else sample, settings)
    return [] if stored else [run]


def load_tuning_kernels() -> None:
    """What the server itself needs to queue the sample and draw its curves."""
    import numpy as np

    from mlc_core.data.sample import sample_dataset
    from mlc_core.models.decision import RULES, Decision
    from mlc_core.models.estimate import estimate
    from mlc_core.models.settings import preset

    importlib.import_module("mlc_core.models.pipeline")
    estimate(sample_dataset(), preset())
    scores = np.eye(3, dtype=np.float32)
    for rule in RULES:
        Decision.plain(rule, 1, len(scores)).curve(scores > 0, scores)


def _compile_the_rest() -> None:
    """Start with what the worker reaches last, so that it finds those kernels in the cache."""
    import numpy as np
    import scipy.sparse as sp

    from mlc_core.solvers.l1_logistic import fit_l1_logistic

    # The slowest to compile, so it cannot wait for the other imports.
    fit_l1_logistic(sp.eye_array(2, format="csr"), np.eye(2, dtype=bool), [1.0])

    from mlc_core.data.dataset import Documents, as_features
    from mlc_core.data.sample import sample_dataset
    from mlc_core.models.pipeline import train
    from mlc_core.models.settings import preset
    from mlc_core.models.warm_up import warm_up

    numbers = Documents(features=as_features(np.random.default_rng(0).random((_ROWS, 4))))
    members = [{"kind": "logistic"}]
    train(replace(sample_dataset(_ROWS), documents=numbers), preset().changed({"members": members}))
    give_way_to_all()
    warm_up()


if __name__ == "__main__":
    end_with_parent()
    give_way_to_pages()
    _compile_the_rest()
