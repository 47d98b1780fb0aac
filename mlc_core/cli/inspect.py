"""`mlc inspect`"""

import argparse

from mlc_core.cli.output import print_json, tell
from mlc_core.cli.reading import read_training_files
from mlc_core.data.summary import inspect_summary, inspect_text
from mlc_core.data.wording import printable


def run(arguments: argparse.Namespace) -> None:
    dataset = read_training_files(arguments)
    if arguments.json:
        tell(*dataset.notes)
        print_json(inspect_summary(dataset))
    else:
        print(*map(printable, inspect_text(dataset).split("\n")), sep="\n")
