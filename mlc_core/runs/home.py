"""Where the store lives."""

from pathlib import Path

import platformdirs

from mlc_core.environment import chosen_home


def home_folder() -> Path:
    return chosen_home() or platformdirs.user_data_path("multilabel-workbench", appauthor=False)
