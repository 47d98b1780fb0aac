"""The options that correct how a file is read: one for each choice on the Data page."""

import argparse
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from mlc_core.data.correcting import FILE_OPTIONS
from mlc_core.data.dataset import Dataset
from mlc_core.data.reading import OPTIONS, Reading, flag
from mlc_core.errors import WorkbenchError

if TYPE_CHECKING:
    from mlc_core.models.model import Model

# A model settles what a document is made of; only these and FILE_OPTIONS can differ later.
_OF_THE_COLUMNS = "text_columns", "label_columns", "label_separator", "blank_labels"


def add_reading_options(parser: argparse.ArgumentParser, for_a_model: bool) -> None:
    group = parser.add_argument_group("correcting how the file is read")
    schemas = Reading.model_json_schema()["properties"]
    for option in OPTIONS:
        if for_a_model and option not in FILE_OPTIONS + _OF_THE_COLUMNS:
            continue
        schema = schemas[option]["anyOf"][0]
        forms: dict[str, dict[str, Any]] = {
            "array": {"nargs": "*", "action": "extend", "metavar": "NAME"},
            "boolean": {"action": argparse.BooleanOptionalAction},
            "integer": {"type": int, "metavar": "N"},
            "string": {"choices": schema["enum"]} if "enum" in schema else {"metavar": "TEXT"},
        }
        about = schemas[option]["description"].replace("%", "%%")
        group.add_argument(flag(option), help=about, **forms[schema["type"]])


def asked_reading(arguments: argparse.Namespace, options: Iterable[str] = OPTIONS) -> Reading:
    given = {name: vars(arguments).get(name) for name in options}
    try:
        return Reading(**given)
    except ValidationError as error:
        first = error.errors()[0]
        raise WorkbenchError(
            f"{flag(str(first['loc'][0]))} is not valid: {first['msg'].lower()}."
        ) from None


def read_training_files(arguments: argparse.Namespace) -> Dataset:
    from mlc_core.data.read import read_dataset

    return read_dataset(
        arguments.file,
        labels=arguments.labels,
        test=arguments.test,
        test_labels=arguments.test_labels,
        label_names=arguments.label_names,
        unlabelled=getattr(arguments, "unlabelled", None),
        reading=asked_reading(arguments),
    )


def read_for_model(
    arguments: argparse.Namespace, model: Model, to_score: bool
) -> Iterable[Dataset]:
    """A file to predict comes in chunks where it can; one to score comes whole."""
    from mlc_core.data import read
    from mlc_core.data.formats import read_table
    from mlc_core.data.later_file import read_later
    from mlc_core.data.sources import open_source
    from mlc_core.data.table import Request

    changes = asked_reading(arguments, _OF_THE_COLUMNS).model_dump(exclude_defaults=True)
    reading = model.reading.but(**changes, corrected=(*model.reading.corrected, *changes))
    names, labels = model.label_names, arguments.labels if to_score else None
    if (choices := asked_reading(arguments, FILE_OPTIONS)) != Reading():
        # The training file's choices are only tried on a later file; these must be obeyed.
        file = open_source(arguments.file, choices.archive_member, prefer="test")
        table = read_table(file, Request(file.name, file.suffix, choices, reading))
        companion = open_source(labels, prefer="label") if labels else None
        return [read_later(table, reading, names, companion, to_score)]
    if to_score:
        return [read.read_like(arguments.file, reading, names, labels=labels, need_labels=True)]
    return read.read_chunks(arguments.file, reading, names)
