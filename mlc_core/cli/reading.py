"""The options that correct how a file is read: one for each choice on the Data page."""

import argparse
from typing import Any

from pydantic import ValidationError

from mlc_core.data.dataset import Dataset
from mlc_core.data.reading import OPTIONS, Reading, flag
from mlc_core.errors import WorkbenchError

# A model settles which columns make a document; only these can differ in a file that it reads.
_FOR_A_MODEL = {
    *("file_format", "encoding", "separator", "sheet", "header_row"),
    *("text_columns", "label_columns", "label_separator", "blank_labels"),
}


def add_reading_options(parser: argparse.ArgumentParser, for_a_model: bool) -> None:
    group = parser.add_argument_group("correcting how the file is read")
    schemas = Reading.model_json_schema()["properties"]
    for option in OPTIONS:
        if for_a_model and option not in _FOR_A_MODEL:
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


def asked_reading(arguments: argparse.Namespace, base: Reading | None = None) -> Reading:
    """The options that were given, over a model's own reading if there is one."""
    given = {name: vars(arguments).get(name) for name in OPTIONS}
    given = {name: value for name, value in given.items() if value is not None}
    if base is not None:
        given = base.model_dump() | given | {"corrected": tuple({*base.corrected, *given})}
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
