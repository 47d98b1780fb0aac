"""A person's verdicts on suspect labels, and the data set that follows from them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from mlc_core.data import export
from mlc_core.data.dataset import Dataset
from mlc_core.data.splits import split_rows
from mlc_core.evaluation.documents import own_columns
from mlc_core.evaluation.suspects import Suspects
from mlc_core.models.run import Run

CORRECTED = " (corrected)"

# By `verdict_key`: True where the change is accepted, False where it is rejected.
Verdicts = Mapping[str, bool]


def verdict_key(suspects: Suspects, place: int) -> str:
    return f"{suspects.rows[place]}:{suspects.labels[place]}"


def shortlist(suspects: Suspects, label: int | None, given: bool | None) -> np.ndarray:
    """Places among the suspects: those of one label, and those to remove or to add."""
    of_label = (suspects.labels == label) | (label is None)
    return np.flatnonzero(of_label & ((suspects.given == given) | (given is None)))


def corrected_labels(run: Run, suspects: Suspects, verdicts: Verdicts) -> sp.csr_array:
    """A copy of the data set's labels with the accepted changes."""
    accepted = [at for at in range(len(suspects)) if verdicts.get(verdict_key(suspects, at))]
    pairs = suspects.rows[accepted], suspects.labels[accepted]
    changes = sp.csr_array((np.ones(len(accepted), bool), pairs), run.dataset.labels.shape)
    labels = run.dataset.labels != changes
    labels.indices, labels.indptr = sp.safely_cast_index_arrays(labels, np.int32)
    return labels


def corrected_file(run: Run, suspects: Suspects, verdicts: Verdicts) -> bytes:
    """The training file's rows as CSV."""
    labels = corrected_labels(run, suspects, verdicts)
    return export.write_table(export.training_columns(run.dataset, labels))


def corrected_dataset(run: Run, suspects: Suspects, verdicts: Verdicts) -> Dataset:
    """A new data set on which the run's settings hold out the same, unchanged, test rows."""
    original, labels = run.dataset, corrected_labels(run, suspects, verdicts)
    note = f"Suspect labels that were changed after reading: {(labels != original.labels).nnz:,}."
    dataset = replace(
        original,
        name=original.name.removesuffix(CORRECTED) + CORRECTED,
        labels=labels,
        columns=own_columns(original),
        notes=(*original.notes, note),
    )
    # The split keeps rare labels in training, so other labels may move it.
    if np.array_equal(
        split_rows(dataset, run.resolved.split, run.resolved.seed).test, run.split.test
    ):
        return dataset
    return replace(dataset, pinned_test=np.isin(np.arange(len(dataset)), run.split.test))
