"""The commands and their options."""

import argparse
import os
from collections.abc import Sequence
from typing import NoReturn

from mlc_core.errors import WorkbenchError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise WorkbenchError(f"{message[0].upper()}{message[1:]}; see {self.prog} --help.")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        from importlib.metadata import version

        print(version("multilabel-workbench"))
        parser.exit()


def parse(words: Sequence[str]) -> argparse.Namespace:
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words = ["app", *words]
    parser = _Parser(
        prog="mlc", description="Multilabel Workbench. Without a command, it opens the app."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    app, inspect, train, evaluate, predict = (
        commands.add_parser(name, help=about, description=f"{about[0].upper()}{about[1:]}.")
        for name, about in {
            "app": "open the app in a browser",
            "inspect": "show how a file is understood",
            "train": "train a model, and keep the run for the app",
            "evaluate": "score a model on a labelled file",
            "predict": "label new documents",
        }.items()
    )

    app.add_argument(
        "--host",
        default="127.0.0.1",
        help="the address to listen on; any but loopback gives each visitor a private workspace",
    )
    app.add_argument("--port", type=int, help="default: the first free port from 8501")

    inspect.add_argument("file", metavar="FILE")

    source = train.add_mutually_exclusive_group(required=True)
    source.add_argument("file", metavar="FILE", nargs="?")
    source.add_argument("--sample", action="store_true", help="use the synthetic sample")
    source.add_argument("--stored", metavar="ID", help="use a data set that the app has stored")
    train.add_argument("--method", choices=["auto", "blend", "dictionary"], help="default: auto")
    train.add_argument("--config", metavar="SETTINGS.toml", help="changes to the method's preset")
    train.add_argument("--out", metavar="MODEL", help="write the model file here")
    train.add_argument("--name", help="the run's name in the app")
    train.add_argument("--no-store", action="store_true", help="neither keep nor reuse any run")
    train.add_argument("--unlabelled", metavar="FILE", help="further documents, without labels")

    for command in (evaluate, predict):
        command.add_argument("model", metavar="MODEL")
        command.add_argument("file", metavar="FILE")
    predict.add_argument(
        "--out", metavar="PREDICTIONS.csv", help="CSV, or Excel if .xlsx; default: standard output"
    )
    predict.add_argument(
        "--scores", action="store_true", help="add a column for each label's score"
    )

    for command in (inspect, train):
        command.add_argument("--test", metavar="FILE", help="the rows for the final check")
        command.add_argument("--test-labels", metavar="FILE", help="the test file's labels")
        command.add_argument("--label-names", metavar="FILE", help="names for numbered labels")
    for command in (inspect, train, evaluate):
        command.add_argument("--labels", metavar="FILE", help="labels in a file of their own")
        command.add_argument("--json", action="store_true", help="print the result as JSON")
    for command in (app, train):
        command.add_argument(
            "--scheduler",
            metavar="ADDRESS",
            default=os.environ.get("MLC_SCHEDULER"),
            help="train on this Dask cluster (default: MLC_SCHEDULER)",
        )
    if words[0] in ("inspect", "train", "evaluate", "predict"):
        from mlc_core.cli.reading import add_reading_options

        chosen = commands.choices[words[0]]
        add_reading_options(chosen, for_a_model=chosen in (evaluate, predict))
    return parser.parse_args(words)
