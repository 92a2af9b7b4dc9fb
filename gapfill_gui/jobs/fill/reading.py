"""Reading one file or pasted text in the role that it has in a fill."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from zlib import crc32

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.files import read_bytes, replacing
from gapfill_gui.common.folders import home_folder
from gapfill_gui.common.progress import Progress
from gapfill_gui.formats.kinds import Kind, identify_text
from gapfill_gui.formats.kinds.own import OWN_ALTERNATIVES, is_alternative_name
from gapfill_gui.formats.sequences.files import PASTED, parse_records, parse_scaffolds
from gapfill_gui.jobs.fill.inputs import (
    HomologFile,
    InputFile,
    ReadFile,
    ReferenceFile,
    ScaffoldFile,
)
from gapfill_gui.jobs.fill.prepared import InputCache
from gapfill_gui.sequences.questions import Answers, Question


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

    `column` names the column of a table that holds the reads. `answers` are the user's to the
    questions that its text raised.
    """

    role: Role
    path: Path | None = None
    text: str = ""
    guessed: bool = False
    column: str | None = None
    answers: Answers = field(default_factory=dict, hash=False)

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
    """What an input holds, and what the user should know about the reading.

    An answer to `question` would let one more of its sequences be read.
    """

    file: InputFile
    notes: tuple[str, ...] = ()
    refused: tuple[RefusedScaffold, ...] = ()
    question: Question | None = None


def read_input(given: GivenInput, cache: InputCache, progress: Progress) -> InputContent:
    """Read an input. Spectra wait in `cache` to be indexed.

    Raises `InputError`: for a table of reads whose column must be named, `UnknownColumnsError`.
    """
    progress.report(0, 0, f"Reading {given.name}")
    # Read with answers, a file is as good as pasted: no command could read it that way again.
    path = "" if given.answers else str(given.path or "")
    if given.role is Role.SCAFFOLDS:
        return _scaffolds(given, path)
    if given.role is Role.READS:
        return _reads(given, path, progress)
    if given.role is Role.SPECTRA:
        return InputContent(cache.read_spectra(path or _kept_as_file(given.text), progress))
    content = read_bytes(given.path) if given.path else given.text
    parsed = parse_records(content, given.name, given.answers)
    if given.role is Role.REFERENCE:
        return InputContent(ReferenceFile(parsed.items, path), parsed.notes, (), parsed.question)
    if any(is_alternative_name(record.name) for record in parsed.items):
        raise OWN_ALTERNATIVES.refusal(given.name)
    file = HomologFile(given.name, parsed.items, path)
    return InputContent(file, parsed.notes, (), parsed.question)


def _kept_as_file(pasted: str) -> str:
    """The path of a file that holds pasted spectra, since a document keeps spectra by path."""
    identity = identify_text(pasted)
    if identity.kind is not Kind.SPECTRA:
        raise InputError("The pasted text is no spectrum. Paste five or more masses, one a line.")
    folder = home_folder() / "pasted" / f"{crc32(pasted.encode()):08x}"
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(path := folder / "pasted masses.txt") as scratch:
        scratch.write_bytes(pasted.encode())
    return str(path)


def _scaffolds(given: GivenInput, path: str) -> InputContent:
    content = read_bytes(given.path) if given.path else given.text
    parsed = parse_scaffolds(content, given.name, given.answers)
    numbers = {name: number for number, name in enumerate(parsed.names)}
    refused = tuple(
        RefusedScaffold(name, reason, numbers[name] - refused_before)
        for refused_before, (name, reason) in enumerate(parsed.refused)
    )
    return InputContent(ScaffoldFile(path, parsed.items), parsed.notes, refused, parsed.question)


def _reads(given: GivenInput, path: str, progress: Progress) -> InputContent:
    from gapfill_gui.formats.reads.files import load_reads, parse_reads

    if given.path:
        reads = load_reads(given.path, given.column, progress)
    else:
        reads = parse_reads(given.text, column=given.column, progress=progress)
    return InputContent(ReadFile(reads, path, given.column), reads.notes)
