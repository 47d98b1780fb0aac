"""One document as the model sees it: its scores, and where the rule cuts."""

from dataclasses import dataclass, replace

import numpy as np

from mlc_core.data.dataset import Documents, as_features, as_texts
from mlc_core.evaluation.selection import SCORED_PARTS
from mlc_core.models.decision import Decision
from mlc_core.models.model import Model
from mlc_core.models.point import OperatingPoint
from mlc_core.models.run import Run

LABELS_SHOWN, MOST_LABELS_SHOWN = 7, 40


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
