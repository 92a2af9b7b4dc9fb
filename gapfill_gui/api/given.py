"""What a caller passes for an input: a file, or its content as text."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from gapfill_gui.common.errors import InputError
from gapfill_gui.formats.kinds import PROJECT_SUFFIX
from gapfill_gui.sequences.pasted import without_brackets

PathOrText = str | os.PathLike[str]

# Set by hand, to be more capitals than file names have and fewer than chains have.
_CHAIN_CAPITALS = 15
_CAPITALS_BESIDE_A_GAP = 3
_GAP_MARK = re.compile(r"[-.X]{2}|[?\[{]")
_PATH_MARK = re.compile(r"[/\\_~]|(?<!\.)\.\w+$|\.[a-z]\w{0,4}$")


def path_or_text(given: PathOrText) -> Path | str:
    """A `Path` if `given` names a file or folder, and otherwise the text that it is.

    Most words spell residues, so a mistyped file name must not pass for a sequence:

    >>> path_or_text("EVQLVES---LVQPGG")
    'EVQLVES---LVQPGG'
    >>> path_or_text("heavy-chain")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    gapfill_gui.common.errors.InputError: There is no file named heavy-chain. ...
    """
    if not isinstance(given, str):
        return Path(given).expanduser()
    line = given.strip()
    for name in (given, line):
        if os.path.exists(os.path.expanduser(name)):
            return Path(name).expanduser()
    if len(line.splitlines()) > 1 or line.startswith(">") or _is_sequence(line):
        return given
    raise InputError(
        f"There is no file named {line or repr(given)}. "
        'If this is a sequence, put a line such as ">name" before it.'
    )


def paths_or_texts(given: PathOrText | Iterable[PathOrText]) -> list[Path | str]:
    """As `path_or_text`, for one input or several."""
    several = [given] if isinstance(given, str | os.PathLike) else given
    return [path_or_text(each) for each in several]


def is_project(path: str | Path) -> bool:
    return Path(path).suffix.lower() == PROJECT_SUFFIX


def _is_sequence(line: str) -> bool:
    bare = without_brackets(line)
    capitals = sum(map(str.isupper, bare))
    needed = _CAPITALS_BESIDE_A_GAP if _GAP_MARK.search(line) else _CHAIN_CAPITALS
    return capitals >= needed and not _PATH_MARK.search(bare)
