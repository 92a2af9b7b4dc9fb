"""Recognising a file that a project refers to, and finding it again after a move."""

import operator
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice, takewhile
from pathlib import Path

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.files import file_signature, signature
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.formats.structures.sources import SourceFile, SourceReader

# The signature of each member of an archive that was read, or under "" of a plain file.
# It is empty for what has not been read yet, and so may hold anything.
Contents = Mapping[str, str]

_SAMPLE_BYTES = 2**13
_SAMPLED_SIGNATURE = re.compile(r"\d+-[0-9a-f]{8}")
# A project may lie in a home folder: opening it must not walk all of that.
_MOST_FOLDERS = 5_000


def by_path(signatures: Mapping[SourceFile, str]) -> dict[str, Contents]:
    contents: dict[str, dict[str, str]] = defaultdict(dict)
    for source, mark in signatures.items():
        contents[source.path][source.member] = mark
    return dict(contents)


def is_sampled(contents: Contents) -> bool:
    """Whether a file is known only as format 1 knew it: by its size and its middle 8 KB."""
    return any(map(_SAMPLED_SIGNATURE.fullmatch, contents.values()))


def _sampled_signature(path: str) -> str:
    with open(path, "rb") as stream:
        size = stream.seek(0, os.SEEK_END)
        stream.seek(max(0, size - _SAMPLE_BYTES) // 2)
        return f"{size}-{zlib.crc32(stream.read(_SAMPLE_BYTES)):08x}"


def contents_of(path: str, members: Iterable[str], progress: Progress = UNWATCHED) -> Contents:
    """What a file holds now. Raises `InputError` if that cannot be read."""
    contents = {}
    with SourceReader() as reader:
        for member in members:
            progress.check()
            contents[member] = (
                signature(reader.read(SourceFile(path, member))) if member else file_signature(path)
            )
    return contents


def holds(path: str, contents: Contents, progress: Progress = UNWATCHED) -> bool:
    """Whether there is a file at `path` with these contents."""
    known = {member: mark for member, mark in contents.items() if mark}
    try:
        if not os.path.isfile(path):
            return False
        if is_sampled(known):
            return _sampled_signature(path) in known.values()
        return contents_of(path, known, progress) == known
    except (InputError, OSError):
        return False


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


def search(
    lost: Mapping[str, Contents], taken: Iterable[str], folder: Path, progress: Progress
) -> dict[str, str]:
    """The new paths of files, given by old path, that lie anywhere under `folder`.

    No path is given out twice, nor one that is `taken`: the rows of two files would merge.
    """
    wanted, taken = {parts(path)[-1] for path in lost}, set(taken)
    # By the name, and by ever more of the folders above it: predictors give all models one name.
    by_ending = defaultdict(list)
    for root, folders, names in islice(os.walk(folder), _MOST_FOLDERS if lost else 0):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in wanted.intersection(names):
            path = os.path.join(root, name)
            for ending in _endings(path):
                by_ending[ending].append(path)
        progress.report(0, 0, "Looking for moved files")
    found, signatures = {}, dict[str, str]()

    def is_match(path: str, contents: Contents) -> bool:
        if contents.keys() != {""} or not contents[""] or is_sampled(contents):
            return holds(path, contents, progress)
        if path not in signatures:
            progress.check()
            signatures[path] = file_signature(path)
        return signatures[path] == contents[""]

    # Files that were not read yet come last, since any namesake will do for them.
    for old in sorted(lost, key=lambda path: not any(lost[path].values())):
        namesakes = dict.fromkeys(path for ending in _endings(old) for path in by_ending[ending])
        for path in namesakes:
            if path not in taken and is_match(path, lost[old]):
                found[old] = path
                taken.add(path)
                break
    return found


def _endings(path: str) -> list[tuple[str, ...]]:
    """The whole path, and then with one folder after another left off its start."""
    whole = parts(path)
    return [whole[start:] for start in range(len(whole))]
