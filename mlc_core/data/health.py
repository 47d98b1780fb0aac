"""What in a data set would mislead training or its figures, and how to mend it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mlc_core.data.copies import copy_numbers
from mlc_core.data.dataset import Dataset, Documents
from mlc_core.data.labels import indicator
from mlc_core.data.leaks import category_spans, find_leaks
from mlc_core.data.table import filled
from mlc_core.data.wording import counted, listed, quoted

FEWEST_EXAMPLES = 5


@dataclass(frozen=True, eq=False)
class Finding:
    """`rows` show the problem. `remedy` names what `mend` does, where there is one."""

    kind: str
    title: str
    detail: str
    rows: np.ndarray
    remedy: str | None = None
    mend: Callable[[], Dataset] | None = None


def check_health(dataset: Dataset) -> list[Finding]:
    """The gravest first. No remedy removes a row of the test file."""
    copies, empty = copy_numbers(dataset.documents), _empty(dataset.documents)
    return [
        *_leaks(dataset),
        *_shared(dataset, copies),
        *_duplicates(dataset, copies, empty),
        *_empty_documents(dataset, empty),
        *_thin_labels(dataset),
    ]


def _empty(documents: Documents) -> np.ndarray:
    empty = np.ones(len(documents), bool)
    if documents.texts is not None:
        empty &= ~filled(documents.texts)
    if documents.features is not None:
        empty &= np.diff(documents.features.indptr) == 0
    return empty


def _side_by_side(chosen: np.ndarray, copies: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(chosen)
    return rows[np.argsort(copies[rows], kind="stable")]


def _noted(dataset: Dataset, note: str) -> Dataset:
    return replace(dataset, notes=(*dataset.notes, note))


def _removal(dataset: Dataset, unwanted: np.ndarray, why: str) -> dict:
    """A remedy that removes training rows, unless there are none or too few would be left."""
    unwanted = unwanted & ~dataset.in_test_file
    if not unwanted.any() or (dataset.trainable & ~unwanted).sum() < 2:
        return {}
    rows = counted(int(unwanted.sum()), "training row")
    return {
        "remedy": f"Remove {rows}",
        "mend": lambda: _noted(dataset.take(np.flatnonzero(~unwanted)), f"Removed {rows}: {why}."),
    }


def shared_rows(dataset: Dataset, copies: np.ndarray) -> np.ndarray:
    """(rows,) the training and test rows whose document is in both files."""
    test, training = dataset.in_test_file & ~_empty(dataset.documents), dataset.trainable
    in_test, in_training = (np.bincount(copies[r], minlength=len(copies)) for r in (test, training))
    return ((in_test > 0) & (in_training > 0))[copies] & (test | training)


def _shared(dataset: Dataset, copies: np.ndarray) -> Iterator[Finding]:
    if (shared := shared_rows(dataset, copies)).any():
        both = np.unique(copies[shared])
        yield Finding(
            "shared",
            f"{counted(len(both), 'document')} in both the training and the test file",
            "A model has seen these before, so its test figures look better than they should.",
            _side_by_side(shared, copies),
            **_removal(dataset, shared, "the test file has them too"),
        )


def _duplicates(dataset: Dataset, copies: np.ndarray, empty: np.ndarray) -> Iterator[Finding]:
    counts = ~dataset.in_test_file & ~empty
    repeated = counts & (np.bincount(copies[counts], minlength=len(copies))[copies] > 1)
    if not repeated.any():
        return
    rows = _side_by_side(repeated, copies)
    judged = rows[dataset.tagged[rows]]
    differs = (dataset.labels[judged[1:]] != dataset.labels[judged[:-1]]).sum(axis=1) > 0
    disputed = len(np.unique(copies[judged[1:]][differs & (np.diff(copies[judged]) == 0)]))
    yield Finding(
        "duplicates",
        f"{counted(len(np.unique(copies[rows])), 'document')} repeated in the training file",
        "Copies count more than once in training, though the split keeps them in one part."
        + (f" For {disputed:,} of them the copies have different labels." if disputed else ""),
        rows,
        "Keep one copy, with the labels of all" if disputed else "Keep one copy of each",
        partial(_without_copies, dataset, rows, copies),
    )


def _without_copies(dataset: Dataset, rows: np.ndarray, copies: np.ndarray) -> Dataset:
    everyone = np.arange(len(dataset))
    _, firsts, group = np.unique(copies[rows], return_index=True, return_inverse=True)
    keeper = everyone.copy()
    keeper[rows] = rows[firsts][group]
    entries = dataset.labels.tocoo()
    pooled = replace(
        dataset,
        labels=indicator(keeper[entries.row], entries.col, dataset.labels.shape),
        tagged=np.isin(everyone, keeper[dataset.tagged]),
    )
    note = f"Removed {counted(len(rows) - len(firsts), 'repeated row')}, and pooled their labels."
    return _noted(pooled.take(np.flatnonzero(keeper == everyone)), note)


def _empty_documents(dataset: Dataset, empty: np.ndarray) -> Iterator[Finding]:
    texts = dataset.documents.texts
    rows = np.flatnonzero(empty if texts is None else ~filled(texts))
    if len(rows):
        yield Finding(
            "empty",
            counted(len(rows), "empty document" if texts is None else "empty text"),
            "There is nothing in these to learn from or to judge by."
            if empty[rows].all()
            else "Where such a row has other features, it is judged by those alone.",
            rows,
            **_removal(dataset, empty, "they are empty"),
        )


def _thin_labels(dataset: Dataset) -> Iterator[Finding]:
    def counts(rows: np.ndarray) -> np.ndarray:
        return dataset.labels[np.flatnonzero(rows & dataset.tagged)].sum(axis=0)

    training, test = counts(~dataset.in_test_file), counts(dataset.in_test_file)
    unseen = (training == 0) & (test > 0)
    rare = (training < FEWEST_EXAMPLES) & ~unseen
    for kind, chosen, title, effect in (
        ("test-only", unseen, "only in the test file", "No model can learn them"),
        (
            "rare",
            rare,
            f"with fewer than {FEWEST_EXAMPLES} training rows",
            "They are hard to learn",
        ),
    ):
        if not chosen.any() or not training.any():
            continue
        names = [name for name, flag in zip(dataset.label_names, chosen, strict=True) if flag]
        finding = Finding(
            kind,
            f"{counted(len(names), 'label')} {title}",
            f"{effect}, and they pull macro F1 down: {listed(names, 12)}.",
            np.flatnonzero(dataset.labels[:, chosen].sum(axis=1)),
        )
        if training[~chosen].any():
            mend = partial(_without_labels, dataset, chosen, f"Left out labels {title}")
            finding = replace(
                finding, remedy=f"Leave out {counted(len(names), 'label')}", mend=mend
            )
        yield finding


def _without_labels(dataset: Dataset, unwanted: np.ndarray, why: str) -> Dataset:
    names = np.array(dataset.label_names, object)
    kept = replace(
        dataset, labels=dataset.labels[:, ~unwanted], label_names=tuple(names[~unwanted])
    )
    return _noted(kept, f"{why}: {listed(names[unwanted])}.")


def _leaks(dataset: Dataset) -> Iterator[Finding]:
    if not (leaks := find_leaks(dataset)):
        return
    columns = {span.start: column for column, span in category_spans(dataset).items()}
    called = {at: columns.get(at) or dataset.documents.feature_name(at) for at in leaks}
    pairs = [f"{quoted(called[at])} tells {quoted(dataset.label_names[leaks[at]])}" for at in leaks]
    finding = Finding(
        "leak",
        f"{counted(len(leaks), 'feature')} giving a label away",
        f"{'; '.join(pairs[:8])}{'; and more' * (len(pairs) > 8)}. If that is only known once a "
        "document has been tagged, the figures will not hold for new documents.",
        np.flatnonzero(dataset.labels[:, sorted(set(leaks.values()))].sum(axis=1)),
    )
    mended = _without_features(dataset, called)
    if mended.documents.texts is not None or mended.documents.features is not None:
        finding = replace(
            finding, remedy=f"Leave out {listed(called.values(), 2)}", mend=lambda: mended
        )
    yield finding


def _without_features(dataset: Dataset, unwanted: dict[int, str]) -> Dataset:
    """The reading changes too, so that later files lose the same features."""
    documents, reading = dataset.documents, dataset.reading
    features = documents.features
    assert features is not None
    if documents.feature_names is None:
        features = features.copy()
        features.data[np.isin(features.indices, list(unwanted))] = 0
        features.eliminate_zeros()
        documents = replace(documents, features=features)
        reading = reading.but(dropped_features=(*reading.dropped_features, *unwanted))
    else:
        gone = set(unwanted.values())
        spans = [span for column, span in category_spans(dataset).items() if column in gone]
        dropped = {*unwanted, *(at for span in spans for at in span)}
        kept = [at for at in range(len(documents.feature_names)) if at not in dropped]
        names = tuple(documents.feature_names[at] for at in kept)
        documents = Documents(documents.texts, features[:, kept] if kept else None, names or None)
        reading = reading.correcting(
            number_columns=[name for name in reading.number_columns or () if name not in gone],
            category_columns=[name for name in reading.categories if name not in gone],
        ).but(categories={c: values for c, values in reading.categories.items() if c not in gone})
    mended = replace(dataset, documents=documents, reading=reading)
    return _noted(mended, f"Left out {listed(unwanted.values())}, which gave a label away.")
