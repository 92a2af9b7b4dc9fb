"""Commands as the user would type them."""

import os
import shlex
import subprocess
from collections.abc import Iterable
from pathlib import Path


def quote_command(words: Iterable[str | Path]) -> str:
    """One line that this system's shell splits into these words."""
    texts = [str(word) for word in words]
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)


def flag_name(option: str) -> str:
    """The flag for a keyword of the API, such as --intact-mass for intact_mass."""
    return f"--{option.replace('_', '-')}"
