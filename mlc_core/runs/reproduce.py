"""A run as a settings file, a command and a few lines of Python."""

import shlex

from mlc_core.data.dataset import Dataset
from mlc_core.data.reading import flag
from mlc_core.data.sample import SAMPLE_NAME
from mlc_core.errors import WorkbenchError
from mlc_core.evaluation.corrections import CORRECTED
from mlc_core.models.settings import Settings, preset

SETTINGS_FILE = "settings.toml"
MODEL_FILE = "model.mlc"


def settings_from_bytes(data: bytes, method: str | None = None) -> Settings:
    try:
        return Settings.from_toml(data.decode("utf-8-sig"), method)
    except UnicodeDecodeError:
        raise WorkbenchError("The settings file is not UTF-8 text; save it as that.") from None


def can_be_read_again(dataset: Dataset) -> bool:
    """False for a public set or corrected labels, which only `stored_command` can train on."""
    from_a_file = bool(dataset.reading.file_format) and not dataset.name.endswith(CORRECTED)
    return from_a_file or _is_sample(dataset)


def command(dataset: Dataset, settings: Settings) -> str:
    """Trains on the file that the data set was read from, with the same corrections."""
    if _is_sample(dataset):
        return _train_command(["--sample"], settings)
    words = [f"./{dataset.name}" if dataset.name.startswith("-") else dataset.name]
    for option, name in _further_files(dataset).items():
        words += [flag(option), name]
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
    arguments = [repr(dataset.name)]
    arguments += [f"{option}={name!r}" for option, name in _further_files(dataset).items()]
    if corrections := dataset.reading.corrections():
        choices = ", ".join(f"{name}={value!r}" for name, value in corrections.items())
        arguments.append(f"reading=mlc.Reading({choices})")
    data = "sample_dataset()" if _is_sample(dataset) else f"read_dataset({', '.join(arguments)})"
    chosen = f"preset({settings.method!r})"
    if settings != preset(settings.method):
        chosen = f"Settings.from_toml(open({SETTINGS_FILE!r}, encoding='utf-8').read())"
    return (
        "import mlc_core as mlc\n\n"
        f"dataset = mlc.{data}\n"
        f"run = mlc.train(dataset, mlc.{chosen})\n"
        "print(run.figures('validation'))\n"
        f"mlc.save_model(run.model(), {MODEL_FILE!r})"
    )


def placeholders(dataset: Dataset) -> str | None:
    """What the user must fill in, since a data set keeps only its training file's name."""
    names = _further_files(dataset).values()
    return f"Put your own files' names in place of {', '.join(names)}." if names else None


def _further_files(dataset: Dataset) -> dict[str, str]:
    reading, tested = dataset.reading, bool(dataset.in_test_file.any())
    apart = bool(reading.file_format) and not reading.label_columns
    needed = {
        "labels": apart,
        "label_names": bool(reading.names_of_numbers),
        "test": tested,
        "test_labels": apart and tested,
        "unlabelled": dataset.in_unlabelled_file is not None,
    }
    return {option: f"{option.upper()}_FILE" for option in needed if needed[option]}


def _train_command(source: list[str], settings: Settings) -> str:
    is_preset = settings == preset(settings.method)
    chosen = ["--method", settings.method] if is_preset else ["--config", SETTINGS_FILE]
    return shlex.join(["mlc", "train", *source, *chosen, "--out", MODEL_FILE])


def _is_sample(dataset: Dataset) -> bool:
    return dataset.name == SAMPLE_NAME
