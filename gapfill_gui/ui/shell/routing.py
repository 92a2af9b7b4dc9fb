"""Sorts what was dropped by kind, and says which workspace each kind belongs in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import islice
from pathlib import Path

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.progress import Progress
from gapfill_gui.formats.kinds import Kind, identify_file


class Place(Enum):
    FILL = "Fill gaps"
    CLASSIFY = "Classify"
    MODELS = "Models"


_HOMES = {Kind.STRUCTURE: Place.CLASSIFY, Kind.MODEL: Place.MODELS}
_STRUCTURE_NAME = re.compile(r"\.(pdb\d*|ent|cif|mmcif|zip)(\.gz)?$", re.IGNORECASE)
# Up to this many files are each looked into; past it, a structure's suffix is believed.
_FEW_FILES = 20


@dataclass
class Sorted:
    files: dict[Kind, list[Path]] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)


def home_of(kind: Kind) -> Place:
    return _HOMES.get(kind, Place.FILL)


def _kind_of(path: Path, look_inside: bool) -> Kind:
    named_as_structure = bool(_STRUCTURE_NAME.search(path.name))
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
