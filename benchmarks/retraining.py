"""Work after the first run: training again, predicting, and what a second core buys."""

import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import NearestNeighbors

from benchmarks.harness import files, load, mlc_train
from mlc_core import Settings, preset, train
from mlc_core.data.dataset import Documents, as_texts
from mlc_core.executor import in_threads, one_blas_thread
from mlc_core.models.warm_up import warm_up

NEW_TEXTS = 100_000
CHANGES = [
    (
        "a new λ after one λ",
        "dictionary",
        "[dictionary]\npenalty = 0.0625",
        "[dictionary]\npenalty = 0.03125",
    ),
    ("a new λ after the search", "dictionary", "", "[dictionary]\npenalty = 0.01"),
    ("an added member", "blend", "", "[centroid]"),
]


def measure():
    warm_up()
    dataset = load("reuters")
    for work, method, before, after in CHANGES:
        first = train(dataset, Settings.from_toml(before, method))
        second = train(dataset, Settings.from_toml(after, method), reuse=[first])
        yield _row(f"{work}, reuters, Python", "the first run", second.seconds, first.seconds)
        with tempfile.TemporaryDirectory() as home:
            first, second = (
                mlc_train(*files("reuters"), method, toml, home=Path(home))
                for toml in (before, after)
            )
        yield _row(
            f"{work}, reuters, command line", "the first run", second["seconds"], first["seconds"]
        )
    yield from map(_predicting, ("banking", "reuters"))
    for name, method in ("goemotions", "blend"), ("goemotions", "auto"), ("reuters", "dictionary"):
        times = [mlc_train(*files(name), method, cores=cores)["seconds"] for cores in (1, 2) * 2]
        one, two = min(times[::2]), min(times[1::2])
        yield _row(f"{method} on two cores, {name}", "one core", two, one)
    yield _bare_products()


@one_blas_thread()
def _bare_products():
    """What the machine gives: the dictionary classifier's product, in threads that never wait."""
    design, weights = np.ones((6200, 3200), np.float32), np.ones((3200, 90), np.float32)

    def seconds(threads):
        started = time.perf_counter()
        in_threads(lambda _: [design @ weights for _ in range(20 // threads)], range(threads))
        return time.perf_counter() - started

    one, two = np.sum([(seconds(1), seconds(2)) for _ in range(5)], axis=0)
    return _row("bare matrix products on two cores", "one core", two, one)


def _row(work, against, ours, theirs):
    return {
        "work": work,
        "against": against,
        "seconds": ours,
        "theirs": theirs,
        "times as fast": theirs / ours,
    }


def _predicting(name):
    """New texts are halves of two test texts joined, so that no two are alike."""
    dataset = load(name)
    model = train(dataset, preset("blend")).model()
    texts = np.array(dataset.documents.texts.to_pylist(), object)
    pairs = np.random.default_rng(0).choice(texts[dataset.in_test_file], (NEW_TEXTS, 2))
    new = [f"{first[: len(first) // 2]} {second[len(second) // 2 :]}" for first, second in pairs]

    learning = ~dataset.in_test_file
    vectorizer = TfidfVectorizer(sublinear_tf=True)
    X, Y = vectorizer.fit_transform(texts[learning]), dataset.labels[learning].toarray()
    options = {"l1_ratio": 1, "solver": "newton-cd", "tol": 1e-3}
    logistic = [
        LogisticRegression(alpha=1 / C, **options).fit(X, y)
        for C in (2, 6, 10)
        for y in Y.T
        if y.any()
    ]
    ridges = [Ridge(alpha).fit(X, Y) for alpha in (0.4, 0.8, 1.2)]
    index = NearestNeighbors(n_neighbors=50, metric="cosine", n_jobs=-1).fit(X)

    started = time.perf_counter()
    model.predict(Documents(as_texts(new)))
    between = time.perf_counter()
    queries = vectorizer.transform(new)
    for member in logistic:
        member.predict_proba(queries)
    for member in ridges:
        member.predict(queries)
    index.kneighbors(queries)
    work = f"predicting {NEW_TEXTS:,} texts with the blend, {name}"
    return _row(
        work, "scikit-learn's predict calls", between - started, time.perf_counter() - between
    )
