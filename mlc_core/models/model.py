"""A trained model at one operating point: all that is needed to label new documents."""

from dataclasses import dataclass

import numpy as np

from mlc_core.data.dataset import Documents
from mlc_core.data.reading import Reading
from mlc_core.errors import WorkbenchError
from mlc_core.executor import one_blas_thread, row_chunks
from mlc_core.models.decision import RULES, Decision
from mlc_core.models.fits import Fit
from mlc_core.models.point import OperatingPoint
from mlc_core.models.settings import Settings
from mlc_core.models.shared_stacker import SharedStacker
from mlc_core.models.stacking import Mix
from mlc_core.storable import storable

# Bounds the members' scores that are in memory at once.
PAIRS_A_CHUNK = 4_000_000


@storable("model")
@dataclass(frozen=True, eq=False)
class Model:
    label_names: tuple[str, ...]
    reading: Reading
    settings: Settings
    point: OperatingPoint
    fit: Fit
    combiner: Mix | SharedStacker
    decision: Decision

    def member_scores(self, documents: Documents) -> dict[str, np.ndarray]:
        """By member name, (rows, labels)."""
        with one_blas_thread():
            scores = self.fit.score(documents)
        return {name: array[0] if array.ndim == 3 else array for name, array in scores.items()}

    def scores(self, documents: Documents) -> np.ndarray:
        """(rows, labels), combined."""
        rows, labels = len(documents), len(self.label_names)
        scores = np.empty((rows, labels), np.float32)
        for chunk in (
            row_chunks(rows, int(np.clip(PAIRS_A_CHUNK // labels, 256, 50_000))) if rows else ()
        ):
            members = self.member_scores(documents.take(np.arange(chunk.start, chunk.stop)))
            with one_blas_thread():
                scores[chunk] = self.combiner.combine(members)
        return scores

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """Boolean (rows, labels)."""
        return self.decision.apply(scores)

    def predict(self, documents: Documents) -> np.ndarray:
        return self.decide(self.scores(documents))

    def check(self) -> None:
        """Refuse a model whose parts do not fit together, before any kernel reads them."""
        labels, decision = len(self.label_names), self.decision
        try:
            sound = (
                labels > 0
                and all(
                    m.view.is_sound() and m.member.is_sound(m.view.width, labels)
                    for m in self.fit.members
                )
                and all(
                    m.view.encoders() <= {self.settings.features.embeddings}
                    for m in self.fit.members
                )
                and set(self.combiner.names) <= set(self.fit.names)
                and self.combiner.is_sound(labels)
                and decision.rule in RULES
                and {decision.learnable.shape, decision.own.shape, decision.tuned.shape}
                == {(labels,)}
            )
        except AttributeError, TypeError, ValueError, IndexError:
            sound = False
        if not sound:
            raise WorkbenchError("The model is damaged: its parts do not fit together.")
