"""Which labels go together."""

import numpy as np
import scipy.sparse as sp


def cooccurrence(labels: sp.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """(labels, labels): the documents that have both, and their share of the row's label's.

    The share of a label with itself is NaN.
    """
    counts = labels.astype(np.int32)
    together = (counts.T @ counts).toarray()
    shares = together / np.maximum(together.diagonal(), 1)[:, None]
    np.fill_diagonal(shares, np.nan)
    return together, shares
