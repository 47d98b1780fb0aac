"""A run as a settings file, a command and a few lines of Python."""

import shlex

from mlc_core.data.dataset import Dataset
from mlc_core.data.reading import flag
from mlc_core.data.sample import SAMPLE_NAME
from mlc_core.errors import WorkbenchError
from mlc_core.models.settings import Settings, preset

SETTINGS_FILE = "settings.toml"
MODEL_FILE = "model.mlc"
TEST_FILE = "TEST_FILE"


def settings_from_bytes(data: bytes, method: str | None = None) -> Settings:
    try:
        return Settings.from_toml(data.decode("utf-8-sig"), method)
    except UnicodeDecodeError:
        raise WorkbenchError("The settings file is not UTF-8 text; save it as that.") from None


def command(dataset: Dataset, settings: Settings) -> str:
    """Trains on the file that the data set was read from, with the same corrections."""
    if _is_sample(dataset):
        return _train_command(["--sample"], settings)
    words = [f"./{dataset.name}" if dataset.name.startswith("-") else dataset.name]
    if dataset.in_test_file.any():
        words += ["--test", TEST_FILE]
    for option, value in dataset.reading.corrections().items():
        if isinstance(value, bool):
            words.append(flag(option if value else f"no_{option}"))
        elif isinstance(value, tuple):
            words += [f"{flag(option)}={name}" for name in value] or [flag(option)]
        else:
            words.append(f"{flag(option)}={value}")
    return _train_command(words, settings)


def stored_command(data_id: str, settings: Settings) -> str:
    """Trains on the data set as the app stored it, with every change made on the Data page."""
    return _train_command(["--stored", data_id], settings)


def python(dataset: Dataset, settings: Settings) -> str:
    imports = {"models.pipeline": "train", "runs.model_file": "save_model"}
    if _is_sample(dataset):
        imports["data.sample"], data = "sample_dataset", "sample_dataset()"
    else:
        imports["data.read"], arguments = "read_dataset", [repr(dataset.name)]
        if dataset.in_test_file.any():
            arguments.append(f"test={TEST_FILE!r}")
        if corrections := dataset.reading.corrections():
            imports["data.reading"] = "Reading"
            choices = ", ".join(f"{name}={value!r}" for name, value in corrections.items())
            arguments.append(f"reading=Reading({choices})")
        data = f"read_dataset({', '.join(arguments)})"
    if settings == preset(settings.method):
        imports["models.settings"], chosen = "preset", f"preset({settings.method!r})"
    else:
        imports["models.settings"] = "Settings"
        chosen = f"Settings.from_toml(open({SETTINGS_FILE!r}, encoding='utf-8').read())"
    lines = [f"from mlc_core.{module} import {name}" for module, name in sorted(imports.items())]
    lines += ["", f"dataset = {data}", f"run = train(dataset, {chosen})"]
    lines += ["print(run.figures('validation'))", f"save_model(run.model(), {MODEL_FILE!r})"]
    return "\n".join(lines)


def _train_command(source: list[str], settings: Settings) -> str:
    is_preset = settings == preset(settings.method)
    chosen = ["--method", settings.method] if is_preset else ["--config", SETTINGS_FILE]
    return shlex.join(["mlc", "train", *source, *chosen, "--out", MODEL_FILE])


def _is_sample(dataset: Dataset) -> bool:
    return dataset.name == SAMPLE_NAME
