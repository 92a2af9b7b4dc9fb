"""Sorts what was dropped by kind, and says which workspace each kind belongs in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import islice
from pathlib import Path

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.progress import Progress
from gapfill_gui.formats.kinds import (
    Kind,
    identify_file,
    is_named_as_archive,
    is_named_as_structure,
)


class Place(Enum):
    """A workspace, by its title."""

    FILL = "Fill gaps"
    CLASSIFY = "Classify"
    MODELS = "Models"


_HOMES = {Kind.STRUCTURE: Place.CLASSIFY, Kind.MODEL: Place.MODELS}
# Up to this many files are each looked into; past it, a structure's suffix is believed.
_FEW_FILES = 20


@dataclass
class Sorted:
    """Dropped files by their kind, and a message for each that has no place."""

    files: dict[Kind, list[Path]] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)


def home_of(kind: Kind) -> Place:
    """The workspace that opens a kind of file, unless the current one takes it."""
    return _HOMES.get(kind, Place.FILL)


def _kind_of(path: Path, look_inside: bool) -> Kind:
    named_as_structure = is_named_as_structure(path.name) or is_named_as_archive(path.name)
    if path.is_dir() or (named_as_structure and not look_inside):
        return Kind.STRUCTURE
    identity = identify_file(path)
    if identity.kind is not Kind.OTHER:
        return identity.kind
    if named_as_structure:
        # Classify looks into zips, and keeps a row with the reason for a file that fails.
        return Kind.STRUCTURE
    raise identity.refusal(path.name)


def _unfolded(path: Path) -> list[Path]:
    """A small folder with a scaffold in it is a job for Fill gaps; any other is a batch."""
    try:
        files = sorted(islice(path.glob("[!.]*"), _FEW_FILES + 1))
        if len(files) <= _FEW_FILES:
            kinds = {file: identify_file(file).kind for file in files}
            if Kind.SCAFFOLDS in kinds.values() and Kind.STRUCTURE not in kinds.values():
                return [file for file in files if kinds[file] not in (Kind.OTHER, Kind.PROJECT)]
    except InputError:
        pass
    return [path]


def sort_paths(paths: Sequence[Path], progress: Progress) -> Sorted:
    """The kind of each dropped file. A folder is a batch of structures, or else unfolded."""
    few = len(paths) <= _FEW_FILES
    if few:
        paths = [each for path in paths for each in (_unfolded(path) if path.is_dir() else [path])]
    found = Sorted()
    for done, path in enumerate(paths):
        progress.report(done, len(paths))
        try:
            found.files.setdefault(_kind_of(path, few), []).append(path)
        except InputError as error:
            found.refusals.append(str(error))
    if not few and Kind.STRUCTURE in found.files:
        # Everything in a predictor's folder was selected: its alignments and scores came along.
        return Sorted({Kind.STRUCTURE: found.files[Kind.STRUCTURE]}, found.refusals)
    return found
