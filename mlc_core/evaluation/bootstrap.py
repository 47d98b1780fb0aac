"""How much a figure would move on another sample of rows.

Rows are dealt at random into blocks, and the blocks are drawn again with replacement. That has the
variance of drawing single rows, at the price of one pass over the scores. A margin is 1.96 standard
deviations of the draws: macro figures fall when a draw loses a rare label, so the draws' own
percentiles would miss the figure itself.
"""

import numpy as np

from mlc_core.metrics import MEASURES, counts_by_cut, rates

_STANDARD_DEVIATIONS = 1.96


def draw_figures(
    truth: np.ndarray,
    strengths: np.ndarray,
    cuts: np.ndarray,
    average: str,
    *,
    blocks: int = 128,
    draws: int = 200,
) -> dict[str, np.ndarray]:
    """Precision, recall and F1 of `strengths >= cut` on each draw, as (draws, cuts).

    The draws depend only on the number of rows, so two calls on the same rows are paired.
    """
    random = np.random.default_rng(0)
    dealt = np.array_split(random.permutation(len(truth)), max(1, min(blocks, len(truth))))
    times = random.multinomial(len(dealt), np.full(len(dealt), 1 / len(dealt)), draws)
    order = np.argsort(cuts)
    rising, back = np.asarray(cuts, np.float32)[order], np.argsort(order)
    strengths = np.asarray(strengths, np.float32)
    tallies = (counts_by_cut(truth[rows], strengths[rows], rising) for rows in dealt)

    def drawn(by_block: np.ndarray) -> np.ndarray:
        return np.tensordot(times.astype(np.float32), by_block, axes=1)

    if average == "example":
        sums = drawn(np.array([example for *_, example in tallies]))
        rows = drawn(np.array([max(len(rows), 1) for rows in dealt]))
        return {name: sums[:, i, back] / rows[:, None] for i, name in enumerate(MEASURES)}

    def pooled(counts: np.ndarray) -> np.ndarray:
        kept = counts if average == "macro" else counts.sum(axis=-1, keepdims=True)
        return kept.astype(np.float32)

    by_block = zip(*([pooled(counts) for counts in tally[:3]] for tally in tallies), strict=True)
    hits, given, true = (np.array(counts) for counts in by_block)
    hits, given = (drawn(np.cumsum(c[:, ::-1], axis=1)[:, ::-1]) for c in (hits, given))
    true = drawn(true).astype(float)
    by_cut = [rates(hits[:, cut], given[:, cut].astype(float), true) for cut in back]
    return {name: np.stack([cut[name].mean(axis=1) for cut in by_cut], 1) for name in MEASURES}


def margin(draws: np.ndarray) -> np.ndarray:
    """Half the width of the 95% interval, from values whose first axis is the draw."""
    return _STANDARD_DEVIATIONS * draws.std(axis=0, ddof=1)
