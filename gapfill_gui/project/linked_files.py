"""Recognising a file that a project refers to, and finding it again after a move."""

import operator
import os
import zlib
from collections import defaultdict
from collections.abc import Mapping
from itertools import islice, takewhile
from pathlib import Path

from gapfill_gui.common.progress import Progress

_SAMPLE_BYTES = 2**13
# A project may lie in a home folder: opening it must not walk all of that.
_MOST_FOLDERS = 5_000


def signature(path: str | Path) -> str | None:
    """The size, and a checksum of the middle, where no two structures or spectra agree."""
    try:
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as stream:
            size = stream.seek(0, os.SEEK_END)
            stream.seek(max(0, size - _SAMPLE_BYTES) // 2)
            return f"{size}-{zlib.crc32(stream.read(_SAMPLE_BYTES)):08x}"
    except OSError:
        return None


def parts(path: str) -> tuple[str, ...]:
    """A path's parts, whichever system wrote it."""
    return tuple(path.replace("\\", "/").split("/"))


def _shared(first: tuple[str, ...], second: tuple[str, ...]) -> int:
    return len(list(takewhile(bool, map(operator.eq, first, second))))


def moved_along(path: str, old_folder: str, new_folder: Path) -> Path:
    """Where a file is if it kept its place relative to the project.

    >>> moved_along("C:/lab/pdb/a.pdb", "C:/lab/work", Path("/usb/work")).as_posix()
    '/usb/pdb/a.pdb'
    """
    file, folder = parts(path), parts(old_folder)
    shared = _shared(file, folder)
    return Path(
        os.path.normpath(new_folder.joinpath(*[".."] * (len(folder) - shared), *file[shared:]))
    )


def search(lost: Mapping[str, str], folder: Path, progress: Progress) -> dict[str, str]:
    """The new paths of files, given by old path and signature, that lie anywhere under `folder`."""
    wanted = {parts(path)[-1] for path in lost}
    candidates = defaultdict(list)
    for root, folders, names in islice(os.walk(folder), _MOST_FOLDERS if lost else 0):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in wanted.intersection(names):
            path = os.path.join(root, name)
            candidates[name, signature(path)].append(path)
        progress.report(0, 0, "Looking for moved files")
    found = {}
    for old, mark in lost.items():
        backwards = parts(old)[::-1]
        if matches := candidates.get((backwards[0], mark)):
            found[old] = max(matches, key=lambda path: _shared(parts(path)[::-1], backwards))
            # Two copies of a file must stay two, or their rows would merge.
            matches.remove(found[old])
    return found
