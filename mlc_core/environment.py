"""What the environment says about where files are kept."""

import os
from pathlib import Path


def chosen_home() -> Path | None:
    chosen = os.environ.get("MLC_HOME")
    return Path(chosen).expanduser().resolve() if chosen else None
