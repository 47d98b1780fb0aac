"""`mlc predict`"""

import argparse
import sys
from collections.abc import Iterable, Iterator
from typing import IO

import pyarrow as pa

from mlc_core.cli import output
from mlc_core.cli.reading import read_for_model
from mlc_core.data.export import CsvWriter, write_table
from mlc_core.data.wording import counted
from mlc_core.runs.files import atomic
from mlc_core.runs.model_file import load_model
from mlc_core.runs.predictions import predictions_table, scored_batches

Columns = dict[str, pa.Array]


def run(arguments: argparse.Namespace) -> None:
    if not arguments.out:
        _write_csv(_predictions(arguments), sys.stdout.buffer)
        return
    target = output.checked_target(arguments.out, arguments.model, arguments.file)
    write = _write_workbook if target.suffix.lower() == ".xlsx" else _write_csv
    with atomic(target) as partial, partial.open("wb") as stream:
        write(_predictions(arguments), stream)


def _predictions(arguments: argparse.Namespace) -> Iterator[Columns]:
    model = load_model(arguments.model)
    told: set[str] = set()
    done = 0
    for chunk in read_for_model(arguments, model, to_score=False):
        output.tell(*(note for note in chunk.notes if note not in told))
        told.update(chunk.notes)
        for rows, scores in scored_batches(model, chunk.documents):
            own = {name: cells[rows] for name, cells in chunk.columns.items()}
            yield predictions_table(
                own, model.label_names, scores, model.decide(scores), every_score=arguments.scores
            )
        done += len(chunk)
        output.tell(f"Labelled {counted(done, 'document')}.")


def _write_csv(batches: Iterable[Columns], stream: IO[bytes]) -> None:
    writer = CsvWriter(stream)
    for columns in batches:
        writer.write(columns)


def _write_workbook(batches: Iterable[Columns], stream: IO[bytes]) -> None:
    table = pa.concat_tables(map(pa.table, batches))
    stream.write(write_table(dict(zip(table.column_names, table.columns, strict=True)), "xlsx"))
