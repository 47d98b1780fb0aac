"""`mlc train`"""

import argparse
from pathlib import Path

from mlc_core.cli import output
from mlc_core.cli.reading import asked_reading, read_training_files
from mlc_core.data.dataset import Dataset
from mlc_core.data.reading import Reading
from mlc_core.errors import WorkbenchError
from mlc_core.executor import open_executor
from mlc_core.models.settings import Settings, preset
from mlc_core.runs.model_file import CONTENTS_NOTICE, save_model
from mlc_core.runs.reproduce import settings_from_bytes
from mlc_core.runs.store import Workspace
from mlc_core.units import duration

_FURTHER_FILES = "labels", "test", "test_labels", "label_names", "unlabelled"


def run(arguments: argparse.Namespace) -> None:
    settings = _settings(arguments)
    inputs = [getattr(arguments, name) for name in ("file", "config", *_FURTHER_FILES)]
    target = output.checked_target(arguments.out, *inputs) if arguments.out else None
    workspace = Workspace.local()
    dataset = _dataset(arguments, workspace)
    output.tell(*dataset.notes)

    from mlc_core.models.pipeline import train

    reuse = [] if arguments.no_store else workspace.reusable_runs(dataset.content_id)
    with open_executor(arguments.scheduler) as executor, output.terminal_progress() as progress:
        trained = train(dataset, settings, progress=progress, reuse=reuse, executor=executor)
    output.tell(*trained.notes)

    run_id = None
    if not arguments.no_store:
        try:
            run_id = workspace.save_run(trained, name=arguments.name)
            output.tell(f"To explore it, start mlc and open /Curves?run={run_id}")
        except WorkbenchError as refusal:
            output.tell(f"The run was not kept for the app. {refusal}")
    if target:
        save_model(trained.model(), target)
        output.tell(f"Wrote {arguments.out}. {CONTENTS_NOTICE}")

    validation = trained.figures("validation")
    test = trained.figures("test") if len(trained.split.test) else None
    if arguments.json:
        result = {"seconds": trained.seconds, "validation": validation, "test": test}
        output.print_json(result | {"method": settings.method, "run": run_id})
        return
    print(f"Trained {settings.method} in {duration(trained.seconds)}.")
    output.print_figures("Validation", len(trained.split.validation), validation)
    if test:
        output.print_figures("Test", len(trained.split.test), test)


def _settings(arguments: argparse.Namespace) -> Settings:
    if not arguments.config:
        return preset(arguments.method or "auto")
    try:
        data = Path(arguments.config).read_bytes()
    except OSError as error:
        raise WorkbenchError(f"{arguments.config} cannot be opened: {error.strerror}.") from None
    return settings_from_bytes(data, arguments.method)


def _dataset(arguments: argparse.Namespace, workspace: Workspace) -> Dataset:
    if arguments.file is not None:
        return read_training_files(arguments)
    if any(getattr(arguments, name) for name in _FURTHER_FILES) or (
        asked_reading(arguments) != Reading()
    ):
        raise WorkbenchError("Further files and reading options need a training FILE.")
    if arguments.stored is not None:
        return workspace.open_dataset(arguments.stored)
    from mlc_core.data.sample import sample_dataset

    return sample_dataset()
