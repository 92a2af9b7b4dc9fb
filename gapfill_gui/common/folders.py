"""Where the program keeps its own files."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def cache_folder() -> Path:
    """The user's cache, which may not exist yet. GAPFILL_CACHE moves it."""
    return Path(os.environ.get("GAPFILL_CACHE") or user_cache_path("GapFill", appauthor=False))


def home_folder() -> Path:
    """Holds preferences, autosaved work and files unpacked from projects. GAPFILL_HOME moves it."""
    return Path(os.environ.get("GAPFILL_HOME") or user_data_path("GapFill", appauthor=False))
