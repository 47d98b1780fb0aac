"""Where the store lives."""

import os
from pathlib import Path

import platformdirs


def home_folder() -> Path:
    chosen = os.environ.get("MLC_HOME")
    default = platformdirs.user_data_path("multilabel-workbench", appauthor=False)
    return Path(chosen).expanduser().resolve() if chosen else default
