"""`gapfill_gui.assemble`: what `gapfill assemble` does, from Python."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from gapfill_gui.api.given import PathOrText, paths_or_texts
from gapfill_gui.common.errors import InputError, OptionError
from gapfill_gui.common.files import replacing
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.common.table_files import SEPARATORS, write_table
from gapfill_gui.common.tables import Cell
from gapfill_gui.formats.reads.tables import UnknownColumnsError
from gapfill_gui.formats.sequences.writing import FastaEntry, fasta_text
from gapfill_gui.jobs.assemble.job import assemble_reads
from gapfill_gui.jobs.assemble.words import chain_notes
from gapfill_gui.jobs.exports.fill_sequences import completed_fasta
from gapfill_gui.jobs.exports.outputs import check_outputs
from gapfill_gui.jobs.exports.residues import residues_table
from gapfill_gui.jobs.fill.assembled import as_assembled
from gapfill_gui.jobs.fill.job import fill_entries
from gapfill_gui.jobs.fill.prepared import InputCache
from gapfill_gui.jobs.fill.reading import GivenInput, Role, read_input
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.sequences.notation import write_scaffold

Given = PathOrText | Iterable[PathOrText]
OutputPath = str | os.PathLike[str] | None


class AssemblyResult:
    """A sample's chains.

    `sequences` has each by name with its best fills, and `scaffolds` has it with its gaps open, in
    scaffold notation. `notes` are the lines that the command writes to standard error.
    """

    def __init__(self, reviews: Sequence[Review], notes: list[str]) -> None:
        self._reviews = reviews
        self.table = residues_table(reviews)
        self.sequences = {review.scaffold.name: review.layout.letters for review in reviews}
        self.scaffolds = {r.scaffold.name: write_scaffold(r.scaffold) for r in reviews}
        self.notes = notes

    def records(self) -> list[dict[str, Cell]]:
        """The rows of the residues table, as dictionaries by column name."""
        return self.table.records()

    def write_sequences(self, fasta: Path | None, scaffolds: Path | None) -> None:
        """Write the finished chains and the open scaffolds, each if a file is named for it."""
        open_chains = (
            FastaEntry(name, text, review.scaffold.description)
            for (name, text), review in zip(self.scaffolds.items(), self._reviews, strict=True)
        )
        for path, text in (
            (fasta, completed_fasta(self._reviews)),
            (scaffolds, fasta_text(open_chains)),
        ):
            if path:
                with replacing(path) as scratch:
                    scratch.write_text(text, encoding="utf-8")

    def __repr__(self) -> str:
        return f"<AssemblyResult chains={list(self.sequences)} notes={len(self.notes)}>"


def assemble(
    peptides: Given,
    *,
    homologs: Given = (),
    database: str | os.PathLike[str] | None = None,
    spectra: Given = (),
    antibodies: int = 1,
    peptide_column: str | None = None,
    output: OutputPath = None,
    separator: str | None = None,
    fasta: OutputPath = None,
    scaffolds: OutputPath = None,
) -> AssemblyResult:
    """Assemble one sample's de novo reads into whole chains, with a probability for each residue.

    `peptides`, `homologs` and `spectra` each take a path, or a list of them; the first two also
    take text. The keywords are the flags of `gapfill assemble`. Nothing is printed, and no file is
    written but those that are named. Raises `InputError` for input that cannot be used.
    """
    if not isinstance(antibodies, int) or antibodies < 1:
        raise OptionError("antibodies", f"{antibodies!r} is not a whole number of 1 or more.")
    if separator and separator not in SEPARATORS:
        raise OptionError("separator", f"{separator!r} is not one of {', '.join(SEPARATORS)}.")
    files = (paths_or_texts(each or ()) for each in (peptides, homologs, spectra))
    given = given_inputs(*files, column=peptide_column)
    outputs = [Path(path).expanduser() if path else None for path in (output, fasta, scaffolds)]
    searched = Path(database).expanduser() if database else None
    try:
        result = run_assembly(given, antibodies, outputs, UNWATCHED, lambda note: None, searched)
    except UnknownColumnsError as error:
        raise InputError(f"{error} Use peptide_column.") from error
    if outputs[0]:
        write_table(result.table, outputs[0], separator=SEPARATORS.get(separator or ""))
    result.write_sequences(*outputs[1:])
    return result


def given_inputs(*files: Sequence[Path | str], column: str | None) -> list[GivenInput]:
    """From the reads, the homologs and the spectra, in that order."""
    roles = zip((Role.READS, Role.HOMOLOGS, Role.SPECTRA), files, strict=True)
    return [GivenInput.of(role, each, column) for role, of_role in roles for each in of_role]


def run_assembly(
    given: Sequence[GivenInput],
    antibodies: int,
    outputs: Iterable[Path | None],
    progress: Progress,
    listener: Callable[[str], object],
    database: Path | None = None,
) -> AssemblyResult:
    """Check the outputs, read the inputs and assemble them. `listener` hears each note at once."""
    notes: list[str] = []

    def note(lines: Iterable[str]) -> None:
        for line in lines:
            notes.append(line)
            listener(line)

    check_outputs(outputs, filter(None, [database, *(each.path for each in given)]))
    document, cache = FillDocument(), InputCache()
    for each in given:
        content = read_input(each, cache, progress)
        note(content.notes)
        document = document.with_file(content.file)
    inputs = document.inputs
    reads = [file.reads for file in inputs.reads]
    assembly = assemble_reads(reads, inputs.records, antibodies, progress, database)
    if inputs.spectra:
        reviews = list(fill_entries(cache.prepare(inputs, progress), assembly.entries, progress))
    else:
        # Without spectra, a filler would change no fill and no probability.
        chemistry = inputs.settings.chemistry
        reviews = [Review(entry, chemistry, as_assembled(entry)) for entry in assembly.entries]
    note([*(line for review in reviews for line in chain_notes(review)), *assembly.notes])
    return AssemblyResult(reviews, notes)
