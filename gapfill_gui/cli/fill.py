"""`gapfill fill`: ranked fills for the gaps of scaffolds."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from gapfill_gui.cli import options
from gapfill_gui.common.errors import InputError
from gapfill_gui.common.files import replacing
from gapfill_gui.common.parallel.batches import run_batch
from gapfill_gui.common.progress import Progress
from gapfill_gui.common.table_files import SEPARATORS, write_table
from gapfill_gui.common.tables import Cell, Table
from gapfill_gui.filling.results import ScaffoldResult
from gapfill_gui.formats.sequences.files import read_scaffolds
from gapfill_gui.jobs.exports.fills import COLUMNS, refusal_row
from gapfill_gui.jobs.fill.batch import CORRECTION_COLUMNS, FillJob
from gapfill_gui.jobs.fill.fillers import make_filler
from gapfill_gui.jobs.fill.flags import (
    add_flags,
    add_intact_flags,
    flags,
    intact_from,
    settings_from,
)

if TYPE_CHECKING:
    from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence
    from gapfill_gui.filling.evidence.spectra.evidence import SpectrumEvidence

_TEXTS = ("fasta", "proforma", "alternatives")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scaffolds", type=Path, metavar="SCAFFOLDS", help="FASTA or plain text")
    add = parser.add_argument_group("evidence").add_argument
    for name, text in {
        "--homologs": "related sequences, aligned or not",
        "--peptides": "de novo reads of the sample",
        "--spectra": "MGF or mzML files of the sample",
    }.items():
        add(name, type=Path, nargs="+", action="extend", default=[], metavar="FILE", help=text)
    add("--peptide-column", metavar="NAME", help="for a table of reads from an unknown tool")
    add_flags(parser)
    add_intact_flags(parser)

    options.add_output_options(parser)
    options.add_batch_options(parser)
    add = parser.add_argument_group("more outputs").add_argument
    add("--fasta", type=Path, metavar="OUT.fasta", help="each scaffold with its best fills")
    add("--proforma", type=Path, metavar="OUT.txt", help="the same, with modifications")
    add("--alternatives", type=Path, metavar="OUT.fasta", help="every fill, for a database search")
    add("--corrections", type=Path, metavar="OUT.csv", help="list suspect known residues")
    add("--correct", action="store_true", help="apply the suggested corrections, then fill")
    add("--reference", type=Path, metavar="FILE", help="true sequences to compare the fills with")
    add("--comparison", type=Path, metavar="OUT.csv", help="where that comparison goes")


def _reads(arguments: argparse.Namespace, progress: Progress) -> "ReadEvidence":
    from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence
    from gapfill_gui.formats.reads.files import load_reads
    from gapfill_gui.formats.reads.tables import UnknownColumnsError

    try:
        sets = [load_reads(p, arguments.peptide_column, progress) for p in arguments.peptides]
    except UnknownColumnsError as error:
        raise InputError(f"{error} Use --peptide-column.") from error
    for reads in sets:
        if reads.skipped:
            options.note(f"{reads.name}: {reads.skipped:,} rows hold no readable peptide.")
    return ReadEvidence(sets)


def _spectra(paths: Sequence[Path], progress: Progress) -> "SpectrumEvidence":
    from gapfill_gui.filling.evidence.spectra.evidence import SpectrumEvidence
    from gapfill_gui.formats.spectra.files import read_spectra

    return SpectrumEvidence([spectrum for p in paths for spectrum in read_spectra(p, progress)])


def _job(arguments: argparse.Namespace, progress: Progress) -> FillJob:
    settings = settings_from(arguments)
    homologs = options.read_sequences(arguments.homologs)
    job = FillJob(
        settings,
        homologs,
        _reads(arguments, progress) if arguments.peptides else None,
        _spectra(arguments.spectra, progress) if arguments.spectra else None,
        intact=intact_from(arguments),
        suggest=bool(arguments.corrections),
        correct=arguments.correct,
        texts=tuple(name for name in _TEXTS if getattr(arguments, name)),
        keep_result=bool(arguments.reference),
    )
    if settings.method == "ensemble":
        if job.reads or job.spectra:
            options.note(
                "The published method fills from homologs alone, without reads or spectra."
            )
        job.trained = make_filler(settings, homologs, progress=progress)
    return job


def _check_files(arguments: argparse.Namespace) -> None:
    if bool(arguments.reference) != bool(arguments.comparison):
        raise argparse.ArgumentTypeError("--reference and --comparison go together")
    outputs = ("output", *_TEXTS, "corrections", "comparison")
    inputs = [arguments.scaffolds, *arguments.homologs, *arguments.peptides, *arguments.spectra]
    inputs += map(Path, filter(None, [arguments.reference, arguments.model]))
    options.check_outputs([getattr(arguments, name) for name in outputs], inputs)


def run(arguments: argparse.Namespace) -> None:
    _check_files(arguments)
    progress = options.stderr_progress()
    scaffolds = read_scaffolds(arguments.scaffolds)
    for note in scaffolds.notes:
        options.note(note)
    if arguments.intact_mass and len(scaffolds.items) > 1:
        raise InputError("An intact mass belongs to one chain. Put its scaffold in a file alone.")
    references = options.read_sequences([arguments.reference]) if arguments.reference else []
    job, batching = _job(arguments, progress), options.batching(arguments)
    if job.keep_result:
        batching = replace(batching, resume_beside=None)
    corrections: list[list[Cell]] = []
    results: list[ScaffoldResult] = []

    with ExitStack() as stack:
        streams = {
            name: stack.enter_context(
                stack.enter_context(replacing(getattr(arguments, name))).open("w", encoding="utf-8")
            )
            for name in job.texts
        }
        outcomes = run_batch(job, scaffolds.items, batching, progress, message="Filling")
        stack.enter_context(closing(outcomes))

        def rows() -> Iterator[Sequence[Cell]]:
            refused = dict(scaffolds.refused)
            for scaffold in scaffolds.names:
                if scaffold in refused:
                    yield refusal_row(scaffold, refused[scaffold])
                    continue
                outcome = next(outcomes)
                for note in outcome["notes"]:
                    options.note(note)
                for name, text in outcome["texts"].items():
                    streams[name].write(text)
                corrections.extend(outcome["corrections"])
                if "result" in outcome:
                    results.append(outcome["result"])
                yield from outcome["rows"]
            # Only a batch that has run to its end clears its journal.
            next(outcomes, None)

        settings = {
            "Scaffolds": str(arguments.scaffolds),
            **{
                kind.title(): ", ".join(map(str, getattr(arguments, kind)))
                for kind in ("homologs", "peptides", "spectra")
            },
            "Settings": " ".join(flags(job.settings, job.intact)) or "defaults",
        }
        options.write_output(Table(COLUMNS, rows()), arguments, settings)

    separator = SEPARATORS.get(arguments.separator)
    if arguments.corrections:
        write_table(
            Table(CORRECTION_COLUMNS, corrections), arguments.corrections, separator=separator
        )
    if references:
        from gapfill_gui.evaluation.reference import compare_with_reference

        comparison = compare_with_reference(results, references, job.settings.chemistry)
        write_table(comparison, arguments.comparison, separator=separator)
