"""Reading what the user brings to the Fill gaps workspace, and deciding what each part is for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.progress import Progress
from gapfill_gui.formats.kinds import Kind
from gapfill_gui.formats.reads.files import load_reads, parse_reads
from gapfill_gui.formats.reads.tables import UnknownColumnsError
from gapfill_gui.formats.sequences.files import (
    PASTED,
    parse_records,
    parse_scaffolds,
    read_records,
    read_scaffolds,
)
from gapfill_gui.jobs.fill.inputs import HomologFile, ReadFile
from gapfill_gui.project.fill.document import FillDocument

# A heavy and a light chain: more sequences than this, without gaps, are taken for homologs.
_FEW = 2


class Role(StrEnum):
    SCAFFOLDS = "scaffolds"
    HOMOLOGS = "homologs"
    READS = "reads"
    SPECTRA = "spectra"
    REFERENCE = "reference"


ROLE_OF_KIND = {
    Kind.SCAFFOLDS: Role.SCAFFOLDS,
    Kind.SEQUENCES: Role.HOMOLOGS,
    Kind.READS: Role.READS,
    Kind.TABLE: Role.READS,
    Kind.SPECTRA: Role.SPECTRA,
}


@dataclass(frozen=True)
class GivenInput:
    """A file or, without a `path`, pasted text. A role that was `guessed` may be revised."""

    role: Role
    path: Path | None = None
    text: str = ""
    guessed: bool = False
    column: str | None = None

    @property
    def name(self) -> str:
        return self.path.name if self.path else PASTED


@dataclass(frozen=True)
class Opened:
    """`items` are scaffolds, records or a set of reads. `columns` ask which holds the peptides."""

    source: GivenInput
    items: Any = ()
    notes: Sequence[str] = ()
    fault: str = ""
    other_roles: Sequence[Role] = ()
    columns: Sequence[str] = ()
    likely_column: str = ""


SpectraReader = Callable[[Path, Progress], int]


def _read(source: GivenInput, read_spectra: SpectraReader, progress: Progress) -> Opened:
    path, text = source.path, source.text
    if source.role is Role.SPECTRA:
        if not path:
            raise InputError("Spectra cannot be pasted. Save them as a file and drop that.")
        read_spectra(path, progress)
        return Opened(source)
    if source.role is Role.READS:
        if path:
            reads = load_reads(path, source.column, progress)
        else:
            reads = parse_reads(text, column=source.column, progress=progress)
        skipped = f"{source.name}: left out {reads.skipped:,} rows that hold no readable peptide."
        return Opened(source, reads, [skipped] if reads.skipped else [])
    if source.role is Role.SCAFFOLDS:
        scaffolds = read_scaffolds(path) if path else parse_scaffolds(text)
        return Opened(source, scaffolds.items, scaffolds.notes)
    records = read_records(path) if path else parse_records(text)
    return Opened(source, records.items, records.notes)


def open_sources(
    sources: Sequence[GivenInput],
    has_scaffold: bool,
    read_spectra: SpectraReader,
    progress: Progress,
) -> list[Opened]:
    """One result a source: a bad one does not stop the rest."""

    def attempt(source: GivenInput) -> Opened:
        progress.report(0, 0, f"Reading {source.name}")
        try:
            return _read(source, read_spectra, progress)
        except UnknownColumnsError as error:
            return Opened(
                source, fault=str(error), columns=error.columns, likely_column=error.likely
            )
        except InputError as error:
            return Opened(source, fault=str(error))

    results = [attempt(source) for source in sources]
    wants_scaffold = not has_scaffold and all(each.role is not Role.SCAFFOLDS for each in sources)
    for index, opened in sorted(enumerate(results), key=lambda pair: len(pair[1].items)):
        source, few = opened.source, len(opened.items) <= _FEW
        if opened.fault or not source.guessed:
            continue
        if source.role is Role.SCAFFOLDS and not few and has_scaffold:
            results[index] = replace(opened, other_roles=[Role.HOMOLOGS])
        elif source.role is Role.HOMOLOGS and few and wants_scaffold:
            # A whole sequence, to mark gaps in.
            wants_scaffold = False
            as_scaffolds = attempt(replace(source, role=Role.SCAFFOLDS))
            if not as_scaffolds.fault:
                results[index] = replace(as_scaffolds, other_roles=[Role.HOMOLOGS])
        elif source.role is Role.HOMOLOGS and (few or wants_scaffold):
            roles = [Role.SCAFFOLDS] if wants_scaffold else [Role.SCAFFOLDS, Role.REFERENCE]
            results[index] = replace(opened, other_roles=roles)
    return results


def add(document: FillDocument, opened: Opened, current: int) -> FillDocument:
    """A reference goes to the `current` entry, and to every other that it names."""
    source, path = opened.source, str(opened.source.path or "")
    if source.role is Role.SCAFFOLDS:
        return document.with_scaffolds(opened.items, path)
    if source.role is Role.HOMOLOGS:
        return document.with_homologs(HomologFile(source.name, opened.items, path))
    if source.role is Role.READS:
        return document.with_reads(ReadFile(opened.items, path, source.column))
    if source.role is Role.SPECTRA:
        return document.with_spectra(path)
    from gapfill_gui.evaluation.reference import References

    references, names = References(opened.items), {record.name for record in opened.items}
    entries = tuple(
        replace(entry, reference=references.of(entry.scaffold))
        if index == current or entry.scaffold.name in names
        else entry
        for index, entry in enumerate(document.entries)
    )
    return replace(document, entries=entries, reference_paths=(*document.reference_paths, path))
