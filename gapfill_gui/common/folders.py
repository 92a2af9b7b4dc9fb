"""Where the program keeps what it can make or fetch again."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """The user's cache, which may not exist yet. GAPFILL_CACHE moves it."""
    return Path(os.environ.get("GAPFILL_CACHE") or user_cache_path("GapFill", appauthor=False))
