"""One stacker for all labels: a small network that rescores each document's best candidates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from mlc_core.executor import in_threads, row_chunks
from mlc_core.models.stacking import CROSS_FITS, Mix
from mlc_core.progress import SILENT, Progress
from mlc_core.solvers.losses import to_probabilities
from mlc_core.solvers.neighbours import largest
from mlc_core.solvers.network import Network, fit_network
from mlc_core.storable import storable

MIN_CANDIDATES, MAX_CANDIDATES = 16, 80
MAX_PAIRS = 600_000
# With fewer true pairs there is nothing to learn a stacker from.
MIN_TRUE_PAIRS = 40
CONTEXT_LABELS = 5
# The network's weight decay grows as its rows get fewer.
LEAST_DECAY, FEW_ROWS = 0.03, 100
ROWS_A_CHUNK = 512


@dataclass(frozen=True)
class Pairs:
    """labels and mean: (rows, candidates); inputs: (rows · candidates, inputs)."""

    labels: np.ndarray
    mean: np.ndarray
    inputs: np.ndarray


@storable("shared stacker")
@dataclass(frozen=True, eq=False)
class SharedStacker:
    """Gives probabilities; a label outside a document's `candidates` best scores 0.

    together: (labels, labels), in how many of the `rows` training rows two labels occur together.
    """

    names: tuple[str, ...]
    candidates: int
    together: sp.csr_array
    rows: int
    centre: np.ndarray
    scale: np.ndarray
    networks: tuple[Network, ...]

    def counting(self, labels: sp.csr_array) -> SharedStacker:
        """With `together` counted on these rows' labels."""
        ones = labels.astype(np.int32)
        together = (ones.T @ ones).tocsr()
        together.sort_indices()
        return replace(self, together=together, rows=labels.shape[0])

    def combine(self, scores: dict[str, np.ndarray], turns: np.ndarray | None = None) -> np.ndarray:
        """The networks' mean, or for row i only the network turns[i], which never saw it."""
        combined = np.zeros_like(scores[self.names[0]])

        def one(rows: slice) -> None:
            pairs = self.describe({name: scores[name][rows] for name in self.names})
            inputs, labels = (pairs.inputs - self.centre) * self.scale, pairs.labels.ravel()
            logits = np.stack([network.forward(inputs, labels)[1] for network in self.networks])
            if turns is None:
                chosen = logits.mean(axis=0)
            else:
                chosen = logits[np.repeat(turns[rows], self.candidates), np.arange(len(labels))]
            probabilities = to_probabilities(chosen).reshape(pairs.labels.shape)
            np.put_along_axis(combined[rows], pairs.labels, probabilities, axis=1)

        if len(combined):
            in_threads(one, row_chunks(len(combined), ROWS_A_CHUNK))
        return combined

    def describe(self, scores: dict[str, np.ndarray]) -> Pairs:
        """What the network is told of each candidate."""
        mean_scores = Mix.by_hand(dict.fromkeys(self.names, 1.0), self.together.shape[0]).combine(
            scores
        )
        labels, mean = largest(mean_scores, self.candidates)
        labels = np.maximum(labels, 0)
        members = [np.take_along_axis(scores[name], labels, axis=1) for name in self.names]
        columns: list[np.ndarray] = []
        for member in (*members, mean):
            logit = _logit(member)
            columns += [member, logit, logit - logit.max(axis=1, keepdims=True)]
        belief = np.clip(mean, 1e-4, 1)
        counts = self.together.diagonal().astype(np.float32)
        columns += [
            np.log1p(counts)[labels],
            np.log1p(np.arange(self.candidates))[None],
            belief / belief.sum(axis=1, keepdims=True),
            belief.sum(axis=1, keepdims=True),
            belief[:, :1],
            belief[:, min(1, self.candidates - 1), None],
            np.cumsum(belief, axis=1) - belief,
            *self._context(labels, belief, counts),
            np.ones((1, 1)),
        ]
        inputs = np.stack(np.broadcast_arrays(*columns), axis=2, dtype=np.float32)
        return Pairs(labels, mean, inputs.reshape(labels.size, -1))

    def _context(
        self, labels: np.ndarray, belief: np.ndarray, counts: np.ndarray
    ) -> list[np.ndarray]:
        """How well each candidate goes with the document's other leading labels."""
        own, other = np.broadcast_arrays(labels[:, :, None], labels[:, None, :CONTEXT_LABELS])
        both = self.together[own.ravel(), other.ravel()].reshape(own.shape).astype(np.float32)
        weight = belief[:, None, :CONTEXT_LABELS] * (own != other)
        by_chance = counts[own] * counts[other] / np.float32(self.rows)
        lift = np.log((both + np.float32(0.5)) / (by_chance + np.float32(0.5))) * weight
        follows, implies = both / (counts[other] + 1) * weight, both / (counts[own] + 1)
        return [
            lift.sum(axis=2),
            lift.min(axis=2),
            follows.sum(axis=2),
            follows.max(axis=2),
            (implies * weight).max(axis=2),
        ]

    def is_sound(self, labels: int) -> bool:
        return self.together.shape == (labels, labels) and 0 < self.candidates <= labels


def _logit(scores: np.ndarray) -> np.ndarray:
    inside = np.clip(scores, np.float32(0), np.float32(1))
    return np.log((inside + np.float32(1e-3)) / (np.float32(1.001) - inside))


def fit_shared_stacker(
    scores: dict[str, np.ndarray],
    truth: np.ndarray,
    folds: Sequence[tuple[np.ndarray, sp.csr_array]],
    turns: np.ndarray,
    seed: int = 0,
    progress: Progress = SILENT,
) -> tuple[SharedStacker, np.ndarray]:
    """Learn from held-out `scores`; also returns their cross-fitted probabilities.

    Each fold is its rows' positions in `scores`, and the labels of the rows that its fit learned
    from: counting a row's own labels as going together would give its answer away.
    turns: (rows,) which of the CROSS_FITS networks does not learn from each row.
    """
    rows, labels = truth.shape
    typical = np.percentile(truth.sum(axis=1), 95)
    candidates = int(min(np.clip(3 * typical, MIN_CANDIDATES, MAX_CANDIDATES), labels))
    nothing = np.zeros(0, np.float32)
    stacker = SharedStacker(
        tuple(scores), candidates, sp.csr_array((labels, labels)), 0, nothing, nothing, ()
    )

    def scores_of(positions: np.ndarray) -> dict[str, np.ndarray]:
        return {name: member[positions] for name, member in scores.items()}

    is_used = np.random.default_rng(seed).permutation(rows) < MAX_PAIRS // candidates
    chunks = []
    for positions, learned in folds:
        counted, used = stacker.counting(learned), positions[is_used[positions]]
        chunks += [
            (counted, used[chunk]) for chunk in row_chunks(len(used), ROWS_A_CHUNK) if len(used)
        ]
    described = in_threads(lambda chunk: chunk[0].describe(scores_of(chunk[1])), chunks)
    used = np.concatenate([positions for _, positions in chunks])
    inputs = np.concatenate([pairs.inputs for pairs in described])
    pair_labels = np.concatenate([pairs.labels for pairs in described]).ravel()
    mean = np.concatenate([pairs.mean for pairs in described]).ravel()
    pair_rows = np.repeat(used, candidates)
    pair_truth = truth[pair_rows, pair_labels].astype(np.float32)
    emphasis = np.maximum(np.clip(8 * mean, 0.1, 1), pair_truth)

    sample = inputs[:: candidates * (len(used) // 2000) + 1].astype(float)
    centre, scale = (
        sample.mean(axis=0).astype(np.float32),
        (1 / (sample.std(axis=0) + 0.02)).astype(np.float32),
    )
    centre[-1], scale[-1] = 0, 1
    inputs -= centre
    inputs *= scale
    decay = LEAST_DECAY + FEW_ROWS / rows

    def fit_without(turn: int) -> Network:
        drawn = emphasis * (turns[pair_rows] != turn)
        return fit_network(inputs, pair_labels, pair_truth, drawn, labels, decay, seed + turn)

    networks = tuple(in_threads(fit_without, range(CROSS_FITS), progress))
    stacker = replace(stacker, centre=centre, scale=scale, networks=networks)
    probabilities = np.empty(truth.shape, np.float32)
    for positions, learned in folds:
        probabilities[positions] = stacker.counting(learned).combine(
            scores_of(positions), turns[positions]
        )
    return stacker, probabilities
