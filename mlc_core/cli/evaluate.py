"""`mlc evaluate`"""

import argparse

from mlc_core.cli import output
from mlc_core.cli.reading import read_for_model
from mlc_core.runs.model_file import load_model
from mlc_core.runs.predictions import model_figures


def run(arguments: argparse.Namespace) -> None:
    model = load_model(arguments.model)
    [dataset] = read_for_model(arguments, model, to_score=True)
    output.tell(*dataset.notes)
    figures, rows = model_figures(model, dataset), int(dataset.tagged.sum())
    if arguments.json:
        output.print_json(figures | {"rows": rows})
    else:
        output.print_figures("Scored", rows, figures)
