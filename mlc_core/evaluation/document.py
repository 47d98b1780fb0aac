"""One document as the model sees it: its scores, where the rule cut, and its nearest neighbours."""

from dataclasses import dataclass, replace

import numpy as np

from mlc_core.data.dataset import Documents, as_features, as_texts
from mlc_core.evaluation.documents import SCORED_PARTS
from mlc_core.evaluation.memory import remember
from mlc_core.features.numeric import unit_rows
from mlc_core.features.source import Source
from mlc_core.features.views import View, text_view
from mlc_core.models.decision import Decision
from mlc_core.models.members.neighbours import Neighbours
from mlc_core.models.model import Model
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run
from mlc_core.solvers.products import transposed

LABELS_SHOWN, MOST_LABELS_SHOWN = 7, 40
# A run without a neighbours member searches at most this many training rows.
MAX_INDEXED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Scored:
    """Arrays are (labels,). `truth` is None for an untagged or a new document."""

    model: Model
    document: Documents
    members: dict[str, np.ndarray]
    scores: np.ndarray
    truth: np.ndarray | None

    @property
    def predicted(self) -> np.ndarray:
        return self.model.decide(self.scores[None])[0]

    @property
    def outcomes(self) -> np.ndarray:
        """For each label "right", "missed", "extra", "predicted" (without a truth) or ""."""
        if self.truth is None:
            return np.where(self.predicted, "predicted", "")
        return np.array(["", "extra", "missed", "right"])[2 * self.truth + self.predicted]

    def leading(self, count: int = LABELS_SHOWN) -> np.ndarray:
        """The true and predicted labels, and the runners-up to make `count`; the best first."""
        order = np.argsort(-self.scores, kind="stable")
        involved = self.outcomes[order] != ""
        kept = involved | (np.cumsum(~involved) <= max(count - involved.sum(), 1))
        return order[kept][:MOST_LABELS_SHOWN]

    def worth_showing(self, chosen: int, before: Scored | None = None) -> np.ndarray:
        """The leading labels, those that were predicted before an edit, and the chosen one."""
        earlier = np.flatnonzero(before.predicted)[:MOST_LABELS_SHOWN].tolist() if before else []
        return np.array(list(dict.fromkeys([*self.leading(), *earlier, chosen])))

    def gained_and_lost(self, before: Scored) -> tuple[np.ndarray, np.ndarray]:
        """The labels that an edit adds to the predicted ones, and those that it drops."""
        now, then = self.predicted, before.predicted
        return np.flatnonzero(now & ~then), np.flatnonzero(then & ~now)

    def most_interesting(self) -> int:
        """The label of the worst mistake, or else the top one."""
        if self.truth is None or not (wrong := self.truth != self.predicted).any():
            return int(self.scores.argmax())
        return int(np.where(wrong, np.abs(self.truth - self.scores), -1).argmax())

    def with_text(self, text: str) -> Scored:
        """The same model on another text, beside the same features and truth."""
        return _score(self.model, replace(self.document, texts=as_texts([text])), self.truth)


def _score(model: Model, document: Documents, truth: np.ndarray | None) -> Scored:
    members = model.member_scores(document)
    scores = model.combiner.combine(members)[0]
    return Scored(model, document, {name: row[0] for name, row in members.items()}, scores, truth)


def score_row(run: Run, point: OperatingPoint, row: int) -> Scored:
    """By the fit that gave the row the scores that the run shows."""
    dataset = run.dataset
    truth = dataset.labels[[row]].toarray()[0] if dataset.tagged[row] else None
    scored = _score(run.model(point, row=row), dataset.documents.take(np.array([row])), truth)
    for part in SCORED_PARTS:
        # Rounding must not let a borderline label differ from the table's.
        if len(place := np.flatnonzero(run.rows(part) == row)):
            return replace(scored, scores=run.scores(part, point)[place[0]].copy())
    return scored


def score_text(run: Run, point: OperatingPoint, text: str) -> Scored:
    """By the final model. Any numeric features count as missing."""
    known = run.dataset.documents
    missing = None
    if known.features is not None:
        missing = as_features(np.full((1, known.features.shape[1]), np.nan))
    return _score(run.model(point), replace(known, texts=as_texts([text]), features=missing), None)


def cuts(decision: Decision, scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The score from which each of `labels` is given while the others keep theirs, whatever the
    rule; NaN for a label that is always or never given."""
    trials, own = np.tile(scores, (len(labels), 1)), (np.arange(len(labels)), labels)

    def given_at(values: np.ndarray) -> np.ndarray:
        trials[own] = values
        return decision.apply(trials)[own]

    reach = 2 * max(float(np.abs(scores).max()), 1.0)
    low, high = np.full(len(labels), -reach), np.full(len(labels), reach)
    flips = ~given_at(low) & given_at(high)
    # The side of the present score is known, which settles the rules' special cases at 0.
    now = given_at(scores[labels])
    low, high = np.where(now, low, scores[labels]), np.where(now, scores[labels], high)
    for _ in range(22):
        middle = (low + high) / 2
        given = given_at(middle)
        low, high = np.where(given, low, middle), np.where(given, middle, high)
    return np.where(flips, high, np.nan)


@dataclass(frozen=True, eq=False)
class NeighbourIndex:
    """The training rows of one fit; `rows` are those that can be found, of `fitted` in all."""

    view: View
    member: Neighbours
    rows: np.ndarray
    fitted: int

    @classmethod
    def for_row(cls, run: Run, row: int | None) -> NeighbourIndex:
        """Of the fit that scored the row, or the final one; by its neighbours member, if any."""
        number = len(run.split.folds) if row is None else run.fit_number(row)
        return remember(run, ("neighbour index", number), lambda: cls._of_fit(run, number))

    @classmethod
    def _of_fit(cls, run: Run, number: int) -> NeighbourIndex:
        everything = run.fitted_rows(number)
        for fitted in run.fits[number].members:
            if isinstance(fitted.member, Neighbours):
                return cls(fitted.view, fitted.member, everything, len(everything))
        rows = everything[:: (len(everything) - 1) // MAX_INDEXED_ROWS + 1]
        source = Source.of(run.dataset.documents.take(rows))
        view = text_view(source, "words")
        index = transposed(unit_rows(view.transform(source)))
        return cls(view, Neighbours((1,), index, run.dataset.labels[rows]), rows, len(everything))

    def nearest(
        self, document: Documents, count: int, except_row: int | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The data set's row numbers and their cosines, the nearest first."""
        X = self.view.transform(Source.of(document))
        (found,), (cosines,) = self.member.search(X, count + 1)
        keep = (found >= 0) & (self.rows[found] != except_row)
        return self.rows[found[keep]][:count], cosines[keep][:count]
