"""Files to data sets: the one reader behind the Data page, the command line and Python."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from mlc_core.data.chunks import tables_in_turn
from mlc_core.data.copies import copy_numbers
from mlc_core.data.dataset import Dataset, Documents, as_texts
from mlc_core.data.formats import read_later_table, read_table
from mlc_core.data.formats.columnar import frame_table
from mlc_core.data.guess_documents import guess_roles
from mlc_core.data.health import shared_rows
from mlc_core.data.label_names import is_xml
from mlc_core.data.labels import Labels
from mlc_core.data.later_file import read_later
from mlc_core.data.profile import profile
from mlc_core.data.reading import Question, Reading
from mlc_core.data.sources import File, Source, Upload, is_same_file, open_source
from mlc_core.data.table import Request, Table
from mlc_core.data.training_file import read_training, settled_by, training_documents
from mlc_core.data.wording import counted
from mlc_core.errors import WorkbenchError

__all__ = ["Source", "Upload", "read_chunks", "read_dataset", "read_frame", "read_like"]


def read_dataset(
    source: Source,
    *,
    labels: Source | None = None,
    test: Source | None = None,
    test_labels: Source | None = None,
    label_names: Source | None = None,
    unlabelled: Source | None = None,
    reading: Reading | None = None,
) -> Dataset:
    """A training file, with the rows of `test` and then of `unlabelled` after its own.

    labels: a file of labels, a Mulan XML file or a file of names, told apart by content.
    reading: the user's corrections; what is unset is guessed.
    """
    choices = reading or Reading()
    if choices.columns:
        choices = Reading(**choices.corrections())
    if test_labels is not None and test is None:
        raise WorkbenchError("Test labels were given without a test file, so add one with --test.")
    file, companion = open_source(source, choices.archive_member), _opened(labels)
    apart = companion is not None and not is_xml(companion)
    table = read_table(file, Request(file.name, file.suffix, choices, labels_apart=apart))
    try:
        dataset = read_training(file, table, choices, companion, _opened(label_names))
    except Question as question:
        question.reading = Reading(**table.found, columns=table.names)
        raise
    if test is not None:
        later = _further(test, source, dataset, test_labels)
        if not later.tagged.any():
            if not dataset.reading.label_columns and test_labels is None:
                raise WorkbenchError(
                    f"{later.name} has no labels, so give them with --test-labels."
                )
            note = f"{later.name} has no labels, so its rows are predicted but not scored."
            later = replace(later, notes=(*later.notes, note))
        dataset = _with_overlap_noted(_appended(dataset, later, in_test_file=True))
    if unlabelled is not None:
        extra = _further(unlabelled, source, dataset)
        note = f"Added {counted(len(extra), 'document')} from {extra.name} as not tagged yet."
        extra = replace(
            extra,
            labels=sp.csr_array((len(extra), len(dataset.label_names)), dtype=bool),
            label_names=dataset.label_names,
            tagged=np.zeros(len(extra), bool),
            notes=(note,),
        )
        is_extra = np.arange(len(dataset) + len(extra)) >= len(dataset)
        dataset = _appended(dataset, extra, in_test_file=False)
        dataset = replace(dataset, in_unlabelled_file=is_extra)
    return dataset


def read_like(
    source: Source,
    reading: Reading,
    label_names: Sequence[str],
    *,
    labels: Source | None = None,
    need_labels: bool = False,
) -> Dataset:
    """A file to predict or score, lined up with the training file that `reading` describes.

    Its label columns are `label_names`, then any new ones. Rows without labels are untagged.
    """
    table = _later_table(source, reading)
    return read_later(table, reading, label_names, _opened(labels), need_labels)


def read_chunks(
    source: Source, reading: Reading, label_names: Sequence[str], rows: int = 20_000
) -> Iterator[Dataset]:
    """As `read_like`, `rows` documents at a time; a large line-based file is never held whole."""
    file = open_source(source, prefer="test")
    for table in tables_in_turn(file, Request(file.name, file.suffix, Reading(), reading)):
        dataset = read_later(table, reading, label_names)
        for start in range(0, len(dataset), rows):
            chunk = dataset.take(np.arange(start, min(start + rows, len(dataset))))
            yield replace(chunk, notes=() if start else chunk.notes)


def read_frame(frame: Any, reading: Reading | None = None) -> tuple[Documents, Reading]:
    """A pandas frame of documents without labels.

    Given the reading that an earlier call returned, the frame is lined up with that call's.
    """
    table = frame_table(frame)
    if reading is not None and reading.columns:
        return read_later(table, reading.but(label_columns=()), ()).documents, reading
    settled = settled_by(table, reading or Reading())
    roles = guess_roles(
        table, profile(table), settled, Labels.absent(len(table)), [], every_column=True
    )
    return training_documents(table, roles, [])


def _further(
    source: Source, first: Source, training: Dataset, labels: Source | None = None
) -> Dataset:
    """As `read_like`; but of the training file itself, another member or sheet is read."""
    table = _later_table(source, training.reading, again=is_same_file(source, first))
    return read_later(table, training.reading, training.label_names, _opened(labels))


def _later_table(source: Source, reading: Reading, again: bool = False) -> Table:
    """again: the training rows came from this source too."""
    file = open_source(source, prefer="test", taken=reading.archive_member if again else None)
    again &= file.member == reading.archive_member
    request = Request(file.name, file.suffix, Reading(), reading, is_training_file=again)
    return read_later_table(file, request)


def _with_overlap_noted(dataset: Dataset) -> Dataset:
    scored = dataset.in_test_file & dataset.tagged
    if not (seen := int((shared_rows(dataset, copy_numbers(dataset.documents)) & scored).sum())):
        return dataset
    note = (
        f"The training file has the documents of {seen:,} of the "
        f"{counted(int(scored.sum()), 'test row')}, so test figures look better than they should."
    )
    return replace(dataset, notes=(*dataset.notes, note))


def _opened(source: Source | None) -> File | None:
    return None if source is None else open_source(source, prefer="label")


def _appended(first: Dataset, second: Dataset, in_test_file: bool) -> Dataset:
    """`second` is lined up with `first`, and may have further labels."""
    above, below = first.documents, second.documents
    widened = first.labels.copy()
    widened.resize((len(first), len(second.label_names)))
    theirs = Table(second.name, second.columns, np.arange(len(second)))

    def cells_below(name: str) -> pa.LargeStringArray:
        if found := theirs.find(name):
            return second.columns[found]
        is_text = (first.reading.text_columns or ())[:1] == (name,)
        return below.texts if is_text else as_texts([""] * len(second))

    new_rows = np.arange(len(second)) + 1
    return replace(
        first,
        documents=replace(
            above,
            texts=None if above.texts is None else pa.concat_arrays([above.texts, below.texts]),
            features=None
            if above.features is None
            else sp.vstack([above.features, below.features], format="csr"),
        ),
        labels=sp.vstack([widened, second.labels], format="csr"),
        label_names=second.label_names,
        tagged=np.r_[first.tagged, second.tagged],
        in_test_file=np.r_[first.in_test_file, np.full(len(second), in_test_file)],
        groups=None if first.groups is None else np.r_[first.groups, first.groups.max() + new_rows],
        dates=None if first.dates is None else np.r_[first.dates, first.dates.max() + new_rows],
        columns={
            name: pa.concat_arrays([cells, cells_below(name)])
            for name, cells in first.columns.items()
        },
        notes=first.notes + second.notes,
    )
