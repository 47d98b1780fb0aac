"""Synthetic sets of competition size, from the file to a stored run and then its pages."""

import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

from benchmarks import browser, synthetic
from benchmarks.harness import baseline_module, f1_text, mlc_train
from mlc_core import preset, read_dataset
from mlc_core.models.estimate import estimate


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        synthetic.write_wise(wise := folder / "wise.txt")
        synthetic.write_jrs(jrs := folder / "jrs.txt")
        yield (blend := _train("WISE's shape", wise, "blend")[0])
        yield _train("JRS's shape", jrs, "dictionary")[0]
        for rows in 100_000, 1_000_000:
            synthetic.write_texts(texts := folder / f"{rows}.csv", rows)
            row, run = _train(f"{rows:,} texts", texts, "auto", folder / str(rows))
            yield row
        yield browser.page_seconds(row["data"], folder / str(rows), run)
        theirs = _baseline_seconds(wise)
        yield {
            "the baseline's recipe at WISE's shape, scaled": theirs,
            "times as fast": theirs / blend["whole command"],
        }


def _train(title, path, method, home=None):
    result = mlc_train(path, None, method, home=home)
    expected = estimate(read_dataset(path), preset(method))
    row = {
        "data": title,
        "method": method,
        "seconds": result["seconds"],
        "estimate": expected.seconds,
        "whole command": result["wall"],
        "GiB": result["gib"],
        "estimated GiB": expected.bytes / 2**30,
        "F1": f1_text(result["test"]),
    }
    return row, result["run"]


def _baseline_seconds(path):
    """Its two fits on every tenth label and its search for every tenth query, scaled to all."""
    import scipy.sparse as sp

    # The baselines use scikit-learn's older names, and would say so for every label.
    warnings.simplefilter("ignore", FutureWarning)
    baselines, dataset = baseline_module(), read_dataset(path)
    X, Y = (
        sp.csr_matrix(dataset.documents.features, dtype=float),
        dataset.labels.toarray().astype(np.int8),
    )
    learning = int(0.8 * len(Y))
    tenth, total = np.argsort(-Y.sum(axis=0))[5::10], 0.0
    for rows, end in (int(0.77 * learning), learning), (learning, len(Y)):
        # One query leaves the search out of the part that is scaled.
        started = time.perf_counter()
        baselines.member_scores(X[:rows], Y[:rows, tenth], X[rows : rows + 1])
        between = time.perf_counter()
        index = baselines.NearestNeighbors(n_neighbors=50, metric="cosine", n_jobs=baselines.JOBS)
        index.fit(X[:rows]).kneighbors(X[rows:end][::10])
        total += (between - started) * Y.shape[1] / len(tenth) + (
            time.perf_counter() - between
        ) * 10
    return total
