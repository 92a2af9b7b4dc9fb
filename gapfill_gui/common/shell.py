"""Commands as the user would type them."""

import glob
import os
import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

_PLAIN_IN_CMD = re.compile(r"[\w.:\\/=+-]+")


def gapfill_command(words: Iterable[str | Path]) -> str:
    """The line that runs `gapfill` with these words in this system's shell: `cmd`, on Windows."""
    texts = [_program(), *map(str, words)]
    return " ".join(map(_quoted_for_cmd, texts)) if os.name == "nt" else shlex.join(texts)


def _program() -> str:
    """A bundle is on no search path, and on Windows its window is a program of another name."""
    if getattr(sys, "frozen", False):
        return str(Path(sys.executable).with_stem("gapfill"))
    return "gapfill"


def _quoted_for_cmd(word: str) -> str:
    """`subprocess.list2cmdline` quotes for the program alone, and leaves & | ^ and % to cmd."""
    if _PLAIN_IN_CMD.fullmatch(word):
        return word
    # A backslash would escape the quote after it. A doubled quote leaves cmd within quotes.
    parts = (re.sub(r'(\\+)(?="|\Z)', r"\1\1", part).replace('"', '""') for part in word.split("%"))
    # cmd expands %NAME% even within quotes, but no variable is called "NAME".
    return "%".join(f'"{part}"' for part in parts)


def expand_wildcards(words: Iterable[str]) -> list[str]:
    """Do for * and ? what Windows' shells leave to the program. What matches no file stays."""
    expanded = []
    for word in words:
        # Brackets are ordinary characters there.
        is_pattern = os.name == "nt" and not {"*", "?"}.isdisjoint(word)
        matches = sorted(glob.glob(word.replace("[", "[[]"))) if is_pattern else []
        expanded += matches or [word]
    return expanded


def flag_name(option: str) -> str:
    """The flag for a keyword of the API, such as --intact-mass for intact_mass."""
    return f"--{option.replace('_', '-')}"
