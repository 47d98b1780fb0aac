"""Seeded data sets of competition size, with Zipf-distributed features and learnable labels."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import scipy.sparse as sp
from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import TfidfTransformer

TELLING_FEATURES = 40
SYLLABLES = [c + v for c in "bdfghklmnprstvwz" for v in "aeiou"]


def _zipf(random, size, values, offset=1.0):
    cumulative = np.cumsum(1 / (np.arange(values) + offset))
    return np.searchsorted(cumulative, random.random(size) * cumulative[-1]).astype(np.int32)


def draw(rows, features, labels, length, telling_share, seed=0):
    """Feature numbers (rows, length), and label numbers (rows, 3) in which repeats mean fewer.

    Each label has its own telling features, some of them shared with other labels; the rest of a
    document is background.
    """
    random = np.random.default_rng(seed)
    telling = _zipf(random, (labels, TELLING_FEATURES), features, offset=300.0)
    tags = _zipf(random, (rows, 3), labels, offset=3.0)
    tags = np.where(random.random((rows, 3)) < [1, 0.4, 0.1], tags, tags[:, :1])
    speaker = np.take_along_axis(tags, random.integers(0, 3, (rows, length)), axis=1)
    topical = telling[speaker, _zipf(random, (rows, length), TELLING_FEATURES)]
    background = _zipf(random, (rows, length), features, offset=2.0)
    return np.where(random.random((rows, length)) < telling_share, topical, background), tags


def _counts(numbers, width):
    rows, length = numbers.shape
    starts = np.arange(0, numbers.size + 1, length, dtype=np.int32)
    matrix = sp.csr_matrix((np.ones(numbers.size), numbers.ravel(), starts), (rows, width))
    matrix.sum_duplicates()
    return matrix


def write_libsvm(path: Path, rows, features, labels, length):
    """Unit TF-IDF rows, as WISE 2014's were."""
    numbers, tags = draw(rows, features, labels, length, telling_share=0.04)
    numbers[0, 0] = features - 1
    X = TfidfTransformer(sublinear_tf=True).fit_transform(_counts(numbers, features))
    X.data = X.data.round(5)
    Y = (_counts(tags, labels) > 0).astype(np.int8)
    dump_svmlight_file(X, Y, str(path), zero_based=False, multilabel=True)


def write_wise(path: Path):
    # 245 draws leave about 200 different features in a row.
    write_libsvm(path, 64_857, 301_561, 203, 245)


def write_jrs(path: Path):
    write_libsvm(path, 10_000, 25_640, 83, 220)


def write_texts(path: Path, rows, labels=1000, words=200_000, length=12):
    numbers, tags = draw(rows, words, labels, length, telling_share=0.35)
    spellings = pa.array([_spell(number) for number in range(words)])
    starts = pa.array(np.arange(0, numbers.size + 1, length))
    texts = pc.binary_join(
        pa.LargeListArray.from_arrays(starts, spellings.take(numbers.ravel())), " "
    )
    cells = [";".join(f"tag{tag}" for tag in sorted(set(row))) for row in tags.tolist()]
    pyarrow.csv.write_csv(pa.table({"text": texts, "labels": cells}), path)


def _spell(number):
    word = ""
    while True:
        number, digit = divmod(number, len(SYLLABLES))
        word += SYLLABLES[digit]
        if not number:
            return word
