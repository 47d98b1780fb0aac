"""The synthetic messages that the lessons learn from."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy.sparse as sp

from mlc_core.data.dataset import Dataset
from mlc_core.data.sample import sample_dataset
from mlc_core.features.source import Source
from mlc_core.features.views import dictionary_view
from mlc_core.models.member_settings import DictionarySettings

ROWS, TRAINING_ROWS = 2000, 1000
_EXAMPLES = 8


def messages() -> Dataset:
    return sample_dataset(ROWS)


@dataclass(frozen=True)
class Corpus:
    """The dictionary method's TF-IDF (rows, words) and boolean (rows, labels), in two parts.

    examples: a few training rows to follow, each with a rare word, and their texts.
    """

    words: np.ndarray
    X: sp.csr_array
    truth: np.ndarray
    held_out: sp.csr_array
    held_out_truth: np.ndarray
    frequencies: np.ndarray
    examples: dict[int, str]


@cache
def corpus() -> Corpus:
    dataset, source = messages(), Source.of(messages().documents)
    training, others = (source.take(rows) for rows in np.split(source.rows, [TRAINING_ROWS]))
    view = dictionary_view(training, DictionarySettings().words)
    X, truth = view.transform(training), dataset.labels.toarray()
    present = X.astype(bool)
    frequencies = present.sum(axis=0)
    suitable = (present @ (frequencies == 1)) & np.isin(present.sum(axis=1), range(6, 10))
    rows = np.flatnonzero(suitable & truth[training.rows].any(axis=1))[1 : _EXAMPLES + 1]
    return Corpus(
        np.array(view.block_names(np.arange(view.width))),
        X,
        truth[training.rows],
        view.transform(others),
        truth[others.rows],
        frequencies,
        {int(row): dataset.columns["message"][row].as_py() for row in rows},
    )
