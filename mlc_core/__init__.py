"""A workbench for multi-label classification. `__all__` is the public API."""

from importlib import import_module
from typing import Any

# Each name is imported when it is first used, so that the command line starts quickly.
_MODULES = {
    "AutoClassifier": "models.estimators",
    "BlendClassifier": "models.estimators",
    "DictionaryClassifier": "models.estimators",
    "DictionaryTransformer": "models.estimators",
    "Reading": "data.reading",
    "Settings": "models.settings",
    "WorkbenchError": "errors",
    "load_model": "runs.model_file",
    "predict_labels": "models.estimators_documents",
    "preset": "models.settings",
    "read_dataset": "data.read",
    "read_like": "data.read",
    "sample_dataset": "data.sample",
    "save_model": "runs.model_file",
    "train": "models.pipeline",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
