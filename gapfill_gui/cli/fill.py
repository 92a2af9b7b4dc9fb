"""`gapfill fill`: ranked fills for the gaps of scaffolds."""

import argparse
from collections import deque
from contextlib import closing
from pathlib import Path

from gapfill_gui.api.fill_run import FillRun
from gapfill_gui.cli import options
from gapfill_gui.cli.fill_options import add_options, options_from
from gapfill_gui.common.errors import InputError
from gapfill_gui.formats.reads.tables import UnknownColumnsError
from gapfill_gui.jobs.fill.options import FillOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scaffolds", type=Path, metavar="SCAFFOLDS", help="FASTA, plain text or a .gapfill project"
    )
    parser.epilog = "With a project, files are added to its own, and settings replace its own."
    add_options(parser, FillOptions)
    options.add_output_options(parser)
    options.add_batch_options(parser)


def run(arguments: argparse.Namespace) -> None:
    wanted = options_from(arguments, FillOptions)
    try:
        job = FillRun(arguments.scaffolds, wanted, options.stderr_progress(), options.note)
    except UnknownColumnsError as error:
        raise InputError(f"{error} Use --peptide-column.") from error
    with closing(job.reviews(gives_sequences=False)) as reviews:
        options.write_output(job.table(reviews), arguments, job.settings_sheet())
        if wanted.side_outputs:
            # Even if the table's reader has had enough.
            deque(reviews, maxlen=0)
