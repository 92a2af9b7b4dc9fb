"""`gapfill search`: the homologs of scaffolds in a protein database."""

import argparse
from collections import deque
from pathlib import Path

from gapfill_gui.api.search import SearchRun
from gapfill_gui.cli import options
from gapfill_gui.common.tables import Table
from gapfill_gui.jobs.exports.hits import HIT_COLUMNS
from gapfill_gui.jobs.fill.options import DATABASE_HELP, NCBI_HELP


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scaffolds", type=Path, metavar="SCAFFOLDS", help="FASTA, plain text or a .gapfill project"
    )
    parser.add_argument("--database", type=Path, metavar="FILE", help=DATABASE_HELP)
    parser.add_argument("--ncbi", action="store_true", help=NCBI_HELP)
    parser.add_argument("--fasta", type=Path, metavar="OUT.fasta", help="the hits' sequences")
    options.add_output_options(parser)


def run(arguments: argparse.Namespace) -> None:
    job = SearchRun(
        arguments.scaffolds,
        arguments.database,
        arguments.ncbi,
        [arguments.output, arguments.fasta],
        options.stderr_progress(),
        options.note,
    )
    rows = job.rows()
    options.write_output(Table(HIT_COLUMNS, rows), arguments)
    if arguments.fasta:
        # Even if the table's reader has had enough.
        deque(rows, maxlen=0)
        job.write_fasta(arguments.fasta)
