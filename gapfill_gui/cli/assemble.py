"""`gapfill assemble`: whole chains from de novo reads."""

import argparse
from functools import partial
from pathlib import Path

from gapfill_gui.api.assemble import given_inputs, run_assembly
from gapfill_gui.cli import options
from gapfill_gui.common.errors import InputError
from gapfill_gui.formats.reads.tables import UnknownColumnsError
from gapfill_gui.jobs.assemble.limits import MAX_ANTIBODIES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "peptides", type=Path, nargs="+", metavar="PEPTIDES", help="de novo reads of one sample"
    )
    files = partial(
        parser.add_argument, type=Path, nargs="+", action="extend", default=[], metavar="FILE"
    )
    files("--homologs", help="templates for another protein, or for another species' antibody")
    parser.add_argument(
        "--database",
        type=Path,
        metavar="FILE",
        help="a protein FASTA file, or swissprot, from which the reads pick their templates",
    )
    files("--spectra", help="spectra of the sample, to help rank the fills of doubtful places")
    parser.add_argument(
        "--antibodies",
        type=options.positive_int,
        default=1,
        metavar="N",
        help=f"how many the sample holds, up to {MAX_ANTIBODIES} (default: 1)",
    )
    parser.add_argument(
        "--peptide-column", metavar="COLUMN", help="the heading or number of the column of reads"
    )
    options.add_output_options(parser)
    parser.add_argument(
        "--fasta", type=Path, metavar="OUT.fasta", help="write the chains with their best fills"
    )
    parser.add_argument(
        "--scaffolds",
        type=Path,
        metavar="OUT.fasta",
        help="write the chains with their gaps open, for `gapfill fill`",
    )


def run(arguments: argparse.Namespace) -> None:
    files = arguments.peptides, arguments.homologs, arguments.spectra
    given = given_inputs(*files, column=arguments.peptide_column)
    outputs = arguments.output, arguments.fasta, arguments.scaffolds
    try:
        progress = options.stderr_progress()
        result = run_assembly(
            given, arguments.antibodies, outputs, progress, options.note, arguments.database
        )
    except UnknownColumnsError as error:
        raise InputError(f"{error} Use --peptide-column.") from error
    options.write_output(result.table, arguments)
    result.write_sequences(arguments.fasta, arguments.scaffolds)
