"""Places on a plane for documents, such that similar ones lie close together."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from mlc_core.data.dataset import as_features
from mlc_core.evaluation.selection import SCORED_PARTS, Outcomes, has, rows_of
from mlc_core.features.numeric import unit_rows
from mlc_core.features.source import Source
from mlc_core.features.views import text_view
from mlc_core.models.run import Run
from mlc_core.solvers.layout import lay_out
from mlc_core.solvers.neighbours import largest

MAX_POINTS = 4000
SCORES_A_ROW = 5
COLOURED_LABELS = 7


@dataclass(frozen=True, eq=False)
class DocumentMap:
    """rows: those drawn, rising, of the `total` in the part. places: (rows, 2)."""

    part: str
    rows: np.ndarray
    places: np.ndarray
    total: int


def map_documents(run: Run, part: str) -> DocumentMap:
    """By their words or features and, where the run keeps them, by its own point's scores."""
    everything = rows_of(run, part)
    drawn = np.sort(np.random.default_rng(0).permutation(len(everything))[:MAX_POINTS])
    source = Source.of(run.dataset.documents.take(everything[drawn]))
    sides = [text_view(source, "words").transform(source)]
    for scored in SCORED_PARTS:
        if part == scored:
            scores = np.maximum(run.scores(scored)[drawn], 0)
            least = largest(scores, min(SCORES_A_ROW, scores.shape[1]))[1][:, -1:]
            sides.append(as_features(np.sqrt(scores) * (scores >= least)))
    X = sp.hstack([unit_rows(side) for side in sides], format="csr")
    return DocumentMap(part, everything[drawn], lay_out(unit_rows(X)), len(everything))


def error_groups(
    run: Run, drawn: DocumentMap, outcomes: Outcomes, label: int | None
) -> dict[str, np.ndarray]:
    """Boolean (points,) by outcome, for this label or for all."""
    places = np.searchsorted(rows_of(run, drawn.part), drawn.rows)
    right, missed, extra = (flags[places] for flags in outcomes.flags(label))
    return {
        "right": right if label is not None else ~missed & ~extra,
        "missed": missed & ~extra,
        "extra": extra & ~missed,
        "missed and extra": missed & extra,
    }


def label_groups(run: Run, drawn: DocumentMap, label: int | None) -> dict[int, np.ndarray]:
    """Boolean (points,) for this label or for the commonest; a document counts for its rarest."""
    labels = run.dataset.labels[drawn.rows]
    commonest = np.argsort(-labels.sum(axis=0), kind="stable")[:COLOURED_LABELS].tolist()
    free, groups = np.ones(len(drawn.rows), bool), {}
    for each in reversed(commonest) if label is None else [label]:
        groups[each] = has(labels, each) & free
        free &= ~groups[each]
    return dict(reversed(groups.items()))
