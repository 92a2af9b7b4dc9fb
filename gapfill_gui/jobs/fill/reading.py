"""Reading one file or pasted text in the role that it has in a fill."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.progress import Progress
from gapfill_gui.formats.sequences.files import (
    PASTED,
    parse_records,
    parse_scaffolds,
    read_records,
    read_scaffolds,
)
from gapfill_gui.jobs.fill.inputs import (
    HomologFile,
    InputFile,
    ReadFile,
    ReferenceFile,
    ScaffoldFile,
)
from gapfill_gui.jobs.fill.prepared import InputCache


class Role(StrEnum):
    """What an input is for."""

    SCAFFOLDS = "scaffolds"
    HOMOLOGS = "homologs"
    READS = "reads"
    SPECTRA = "spectra"
    REFERENCE = "reference"


@dataclass(frozen=True)
class GivenInput:
    """A file or, without a `path`, pasted text. A role that was `guessed` may be revised.

    `column` names the column of a table that holds the reads.
    """

    role: Role
    path: Path | None = None
    text: str = ""
    guessed: bool = False
    column: str | None = None

    @classmethod
    def of(cls, role: Role, given: Path | str, column: str | None = None) -> "GivenInput":
        """A `str` is text."""
        if isinstance(given, Path):
            return cls(role, given, column=column)
        return cls(role, text=given, column=column)

    @property
    def name(self) -> str:
        return self.path.name if self.path else PASTED


@dataclass(frozen=True)
class RefusedScaffold:
    """A record that is no scaffold, and how many good ones come before it in its file."""

    name: str
    reason: str
    place: int


@dataclass(frozen=True)
class InputContent:
    """What an input holds, and what the user should know about the reading."""

    file: InputFile
    notes: tuple[str, ...] = ()
    refused: tuple[RefusedScaffold, ...] = ()


def read_input(given: GivenInput, cache: InputCache, progress: Progress) -> InputContent:
    """Read an input. Spectra wait in `cache` to be indexed.

    Raises `InputError`: for a table of reads whose column must be named, `UnknownColumnsError`.
    """
    progress.report(0, 0, f"Reading {given.name}")
    path = str(given.path or "")
    if given.role is Role.SCAFFOLDS:
        return _scaffolds(given, path)
    if given.role is Role.READS:
        return _reads(given, path, progress)
    if given.role is Role.SPECTRA:
        if not path:
            raise InputError("Spectra cannot be pasted. Save them as a file.")
        return InputContent(cache.read_spectra(path, progress))
    parsed = read_records(given.path) if given.path else parse_records(given.text)
    if given.role is Role.REFERENCE:
        return InputContent(ReferenceFile(parsed.items, path), parsed.notes)
    return InputContent(HomologFile(given.name, parsed.items, path), parsed.notes)


def _scaffolds(given: GivenInput, path: str) -> InputContent:
    parsed = read_scaffolds(given.path) if given.path else parse_scaffolds(given.text)
    numbers = {name: number for number, name in enumerate(parsed.names)}
    refused = tuple(
        RefusedScaffold(name, reason, numbers[name] - refused_before)
        for refused_before, (name, reason) in enumerate(parsed.refused)
    )
    return InputContent(ScaffoldFile(path, parsed.items), parsed.notes, refused)


def _reads(given: GivenInput, path: str, progress: Progress) -> InputContent:
    from gapfill_gui.formats.reads.files import load_reads, parse_reads

    if given.path:
        reads = load_reads(given.path, given.column, progress)
    else:
        reads = parse_reads(given.text, column=given.column, progress=progress)
    return InputContent(ReadFile(reads, path, given.column), reads.notes)
