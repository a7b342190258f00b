"""Where the app keeps its own files."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    """Holds the default library, the models, the settings and the log. `TISC_HOME` moves it."""
    return Path(os.environ.get("TISC_HOME") or platformdirs.user_data_path("tisc-desktop", appauthor=False))


def default_library() -> Path:
    return data_folder() / "Photos.tisc"
