"""What each view and member costs on data of a given shape, over all the fits of a run.

The constants are processor seconds and bytes, fitted to the sets in the benchmark.
"""

import math
import re
from dataclasses import dataclass

import numpy as np

from mlc_core.data.dataset import Dataset
from mlc_core.data.splits import scored_row_limit
from mlc_core.models.member_settings import DictionarySettings, MemberSettings, member_names
from mlc_core.models.settings import Settings
from mlc_core.solvers.lbfgs import PRECONDITIONER_RANK

SAMPLED_TEXTS = 300
SAMPLED_CHARACTERS = 20_000
FLOPS = 110e9


@dataclass(frozen=True)
class Shape:
    """rows: learning rows; scored: validation and test rows; fits: in units of the final one.

    By view: the non-zeros in a row, and the number of columns.
    """

    rows: float
    scored: float
    labels: int
    folds: int
    fits: float
    per_row: dict[str, float]
    columns: dict[str, float]
    data_bytes: float
    numeric_columns: int
    tokens: float


@dataclass(frozen=True)
class Cost:
    """`kept` bytes stay until the run ends, `passing` ones do not; `lever` is what to lower."""

    seconds: float
    kept: float
    passing: float
    lever: str


def shape_of(dataset: Dataset, settings: Settings) -> Shape:
    split, labels = settings.split, len(dataset.label_names)
    limit, folds = scored_row_limit(labels), split.folds or 1
    rows = float(np.sum(dataset.trainable))
    test = float(np.sum(dataset.tagged & dataset.in_test_file))
    if not test:
        test = min(rows * split.test, limit)
        rows -= test
    validation = min(rows * split.validation * folds, limit)
    fits = 1 + folds - validation / max(rows, 1)
    rows = max(rows * split.training_share, 1)

    texts, numbers = dataset.documents.texts, dataset.documents.features
    per_row, columns = (
        dict.fromkeys(("words", "phrases", "ngrams"), 0.0),
        dict.fromkeys(("words", "phrases", "ngrams"), 1.0),
    )
    data_bytes = tokens = 0.0
    if texts is not None and len(texts):
        sample = texts.take(
            np.linspace(0, len(texts) - 1, min(SAMPLED_TEXTS, len(texts))).astype(int)
        )
        # The cap on a word's length stands in for splitting scripts that have no spaces.
        words = [
            re.findall(r"\w{1,12}", text[:SAMPLED_CHARACTERS].lower())
            for text in sample.to_pylist()
        ]
        different = float(np.mean([len(set(row)) for row in words]))
        letters = float(np.mean([sum(map(len, set(row))) for row in words]))
        tokens = float(np.mean([min(len(row), 200) for row in words]))
        # Heaps' law.
        vocabulary = 1 + len(set().union(*words)) * max(rows / len(words), 1) ** 0.55
        pairs = min(rows * different / 12, 2e5)
        per_row = {
            "words": different,
            "phrases": 2.3 * different,
            "ngrams": 2.3 * different + 3 * letters,
        }
        phrases = min(vocabulary, 2e5) + pairs
        columns = {
            "words": vocabulary,
            "phrases": phrases,
            "ngrams": phrases + min(3.5 * vocabulary, 2e5),
        }
        data_bytes += 4 * texts.nbytes
    if numbers is not None:
        per_row = {
            view: count + numbers.nnz / max(numbers.shape[0], 1) for view, count in per_row.items()
        }
        columns = {view: count + numbers.shape[1] for view, count in columns.items()}
        data_bytes += 12 * numbers.nnz
    if svd := settings.features.svd:
        per_row["words"] = columns["words"] = min(svd, columns["words"])
    per_row["embeddings"] = columns["embeddings"] = 384
    width = 0 if numbers is None else numbers.shape[1]
    return Shape(
        rows, validation + test, labels, folds, fits, per_row, columns, data_bytes, width, tokens
    )


def view_cost(shape: Shape, view: str) -> Cost:
    entries = shape.rows * shape.per_row[view]
    seconds = entries * (0.15e-6 + 0.08e-6 * shape.fits)
    if view == "embeddings":
        seconds += embedding_seconds(shape)
    return Cost(seconds, 24 * entries, 16 * entries, "the training-set size")


def embedding_seconds(shape: Shape) -> float:
    return 3.5e-4 * (shape.rows + shape.scored / 2) * (1.3 * shape.tokens + 2)


def member_cost(shape: Shape, member: MemberSettings) -> Cost:
    if isinstance(member, DictionarySettings):
        return _dictionary_cost(shape, member)
    rows, labels, values = shape.rows, shape.labels, len(member_names([member]))
    per_row, columns = shape.per_row[member.view], shape.columns[member.view]
    entries, blocks = rows * per_row, math.ceil(labels / 32)
    lever, passing = f"the number of {member.kind} members", 128 * 4 * (rows + columns)
    match member.kind:
        case "logistic":
            seconds = (0.2e-6 * rows * labels + 1.5e-6 * entries + 30e-6 * rows) * (1 + values) / 4
            weights = 0.0
        case "ridge":
            seconds = (0.22e-6 * entries + 4e-6 * min(rows, columns)) * blocks
            weights = 4 * columns * labels * values
            passing += weights / values
        case "svm":
            seconds = (
                (0.06e-6 * entries + 1.1e-6 * (rows + columns))
                * blocks
                * values
                * (1 + member.emphasis / 2)
            )
            weights = 8 * min(columns * labels / 2, 3 * entries) * values
            passing += weights + weights / values
        case "neighbours":
            step = min(0.1e-9 * per_row, 0.03e-9 * columns)
            seconds = shape.scored * rows * (0.3e-9 + step) / shape.fits
            weights = passing = 8 * entries
        case "kernel":
            landmarks = min(member.landmarks, rows)
            seconds = (
                values
                * landmarks
                * (rows * (4 * landmarks + 4 * min(columns, 5 * per_row)) + 3 * landmarks**2)
                / FLOPS
            )
            weights, passing = 4 * landmarks * labels * values, 100 * landmarks**2
            lever = "the kernel member's landmarks"
        case _:
            seconds, weights = 0.1e-6 * entries, 4 * entries * (member.kind == "centroid")
    scores = shape.scored * labels * values
    return Cost(
        seconds * shape.fits + 15e-9 * scores,
        weights * (shape.folds + 1) + 4 * scores,
        passing,
        lever,
    )


def _dictionary_cost(shape: Shape, settings: DictionarySettings) -> Cost:
    rows, wanted = shape.rows, settings.classifier_input.split("+")
    features = (
        min(shape.columns["words"] - shape.numeric_columns, settings.words) + shape.numeric_columns
    )
    k = min(settings.k, features, rows) * (wanted != ["normalised"])
    d = min(settings.d, rows) * ("encodings" in wanted)
    width = k * ("pca" in wanted) + d * settings.layers + 1
    penalties = 1 if settings.penalty else 16
    encoding = 2 * rows * d * (k + d * (settings.layers - 1))
    learning = (
        20 * features * k**2
        + 12 * k**3
        + encoding * (2 + min(settings.iterations, 3 + rows / max(d, 1)))
    )
    iterations = 16 + 6 * (penalties - 1)
    columns = width + 10 * shape.per_row["words"] * (
        "normalised" in wanted or settings.has_baseline
    )
    solving = iterations * rows * (4 * columns * (shape.labels + 20) + 1500 * shape.labels)
    times_over = shape.fits if shape.folds > 1 else 1
    stored = width + features * ("normalised" in wanted or settings.has_baseline)
    kept = 4 * (features * k + d * k) * times_over
    kept += (
        4
        * penalties
        * shape.labels
        * (stored * (shape.folds + 1) + shape.scored * (1 + settings.has_baseline))
    )
    passing = 4 * max(5 * features * k, rows * (2 * width + k) + d**2 * (settings.q > 1))
    passing += (8 * penalties * shape.labels + 20 * PRECONDITIONER_RANK) * stored
    lever = "k" if 5 * features * k > rows * d else "d"
    return Cost(
        (learning + solving) * times_over / FLOPS,
        kept,
        passing,
        f"{lever} or the training-set size",
    )
