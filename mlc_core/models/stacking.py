"""Linear combiners: the weighted mean, and for each label a ridge regression on members' scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlc_core.compiling import exact_kernel
from mlc_core.executor import in_threads, row_chunks
from mlc_core.models.decision import MIN_POSITIVES
from mlc_core.storable import storable

CROSS_FITS = 5


@storable("mix")
@dataclass(frozen=True, eq=False)
class Mix:
    """score = Σ weights[member, label] · the member's score + intercept[label]."""

    names: tuple[str, ...]
    weights: np.ndarray
    intercept: np.ndarray

    @classmethod
    def by_hand(cls, weights: dict[str, float], labels: int) -> Mix:
        """The weighted mean."""
        used = {name: weight for name, weight in weights.items() if weight > 0}
        shares = np.array(list(used.values())) / sum(used.values())
        return cls(
            tuple(used),
            np.repeat(shares[:, None], labels, 1).astype(np.float32),
            np.zeros(labels, np.float32),
        )

    def combine(self, scores: dict[str, np.ndarray]) -> np.ndarray:
        return combine_in_turns([self], scores, np.zeros(len(scores[self.names[0]]), int))

    def is_sound(self, labels: int) -> bool:
        return self.weights.shape == (len(self.names), labels) and self.intercept.shape == (labels,)


def combine_in_turns(
    mixes: Sequence[Mix], scores: dict[str, np.ndarray], turns: np.ndarray
) -> np.ndarray:
    """Row i takes mixes[turns[i]]."""
    members = [np.ascontiguousarray(scores[name], np.float32) for name in mixes[0].names]
    weights = np.stack([mix.weights for mix in mixes], axis=1).astype(np.float32)
    intercepts = np.stack([mix.intercept for mix in mixes])
    combined = np.empty_like(members[0])

    def one(rows: slice) -> None:
        combined[rows] = intercepts[turns[rows]]
        for member, member_weights in zip(members, weights, strict=True):
            _add_weighted(member[rows], member_weights, turns[rows], combined[rows])

    in_threads(one, row_chunks(len(combined), max(1, 200_000 // combined.shape[1])))
    return combined


@exact_kernel
def _add_weighted(
    scores: np.ndarray, weights: np.ndarray, turns: np.ndarray, out: np.ndarray
) -> None:
    for row in range(len(scores)):
        turn = turns[row]
        for label in range(scores.shape[1]):
            out[row, label] += weights[turn, label] * scores[row, label]


def moments(scores: Sequence[np.ndarray], truth: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """(CROSS_FITS, labels, m + 2, m + 2): products of m members' scores, 1 and the truth, summed
    over each turn's rows. Any subset of members can be stacked from these at once."""
    by_turn = [np.flatnonzero(turns == turn) for turn in range(CROSS_FITS)]

    def one(labels: slice) -> np.ndarray:
        part = truth[:, labels]
        columns = np.stack(
            [*(member[:, labels] for member in scores), np.ones_like(part), part], dtype=float
        )
        blocks = (np.ascontiguousarray(columns[:, rows].transpose(2, 0, 1)) for rows in by_turn)
        return np.stack([block @ block.transpose(0, 2, 1) for block in blocks])

    return np.concatenate(in_threads(one, row_chunks(truth.shape[1], 16)), axis=1)


def fit_stack(
    sums: np.ndarray, all_names: Sequence[str], names: Sequence[str], alpha: float
) -> Mix:
    """Ridge with a free intercept, from one (labels, m + 2, m + 2) sum of `moments`."""
    chosen = [*(all_names.index(name) for name in names), -2, -1]
    sums = sums[:, chosen][:, :, chosen]
    positives = sums[:, -1, -1]
    if positives.sum() < MIN_POSITIVES:
        return Mix.by_hand(dict.fromkeys(names, 1.0), len(sums))
    sums = np.where((positives < MIN_POSITIVES)[:, None, None], sums.sum(axis=0), sums)
    penalty = np.diag([alpha] * len(names) + [0.0])
    solution = np.linalg.solve(sums[:, :-1, :-1] + penalty, sums[:, :-1, -1:])[..., 0].astype(
        np.float32
    )
    return Mix(tuple(names), np.ascontiguousarray(solution[:, :-1].T), solution[:, -1].copy())
