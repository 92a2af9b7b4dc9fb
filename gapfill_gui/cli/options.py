"""The flags that subcommands share, and how they speak on standard output and standard error."""

import argparse
import sys
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from gapfill_gui.cli.streams import give_up_on, has_lost_its_reader, is_terminal, note, show_status
from gapfill_gui.common.errors import GapFillError
from gapfill_gui.common.files import ReaderGoneError
from gapfill_gui.common.parallel.batches import Batching
from gapfill_gui.common.progress import Progress
from gapfill_gui.common.table_files import SEPARATORS, write_csv, write_table
from gapfill_gui.common.tables import Cell, Table
from gapfill_gui.formats.sequences.files import read_records
from gapfill_gui.jobs.exports.outputs import (
    check_outputs,  # noqa: F401
    resumable_batching,
)
from gapfill_gui.jobs.fill.inputs import FillInputs, HomologFile, check_homolog_count
from gapfill_gui.sequences.types import Record

_TERMINAL_INTERVAL_S = 0.2
_LOG_INTERVAL_S = 10.0


def positive_int(text: str) -> int:
    """An argparse type."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT.csv",
        help="write the table to a .csv, .tsv or .xlsx file (default: standard output)",
    )
    parser.add_argument(
        "--separator",
        choices=SEPARATORS,
        help="between columns (default: comma); semicolon also writes decimal commas",
    )


def add_batch_options(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "-j",
        "--jobs",
        type=positive_int,
        metavar="N",
        help="processes to use (default: one, and more if the batch proves long)",
    )
    where.add_argument(
        "--cluster",
        metavar="ADDRESS",
        help="send the inputs to this Dask scheduler, such as tcp://HOST:8786",
    )


def batching(arguments: argparse.Namespace) -> Batching:
    """Where to run, from both groups of flags. A run with `--output` can be resumed."""
    return resumable_batching(arguments.jobs, arguments.cluster, arguments.output, note)


def write_output(
    table: Table, arguments: argparse.Namespace, settings: Mapping[str, Cell] | None = None
) -> None:
    """Stream the table to where the flags say. `settings` fill the second sheet of an XLSX file.

    If its reader has had enough, as `head` does, this returns: other outputs are still wanted.
    """
    separator = SEPARATORS.get(arguments.separator)
    if not arguments.output:
        _print_table(table, separator or ",")
        return
    try:
        write_table(table, arguments.output, separator=separator, settings=settings)
    except ReaderGoneError as error:
        if error.path != arguments.output:
            raise


def _print_table(table: Table, separator: str) -> None:
    if sys.stdout is None:
        raise GapFillError("Standard output is closed. Name a file with --output.")
    try:
        write_csv(table, sys.stdout, separator)
        sys.stdout.flush()
    except OSError as error:
        give_up_on(sys.stdout)
        if not has_lost_its_reader(error):
            raise GapFillError(f"Cannot write the table: {error.strerror or error}.") from error


def read_sequences(paths: Iterable[Path]) -> list[Record]:
    """The records of all the files, with what the user should know about reading them."""
    files = []
    for path in paths:
        parsed = read_records(path)
        for message in parsed.notes:
            note(message)
        files.append(HomologFile(path.name, parsed.items))
        check_homolog_count(files)
    return FillInputs(tuple(files)).records


def stderr_progress() -> Progress:
    """One line that updates in a terminal, or a line now and then in a log."""
    live = is_terminal()
    interval = _TERMINAL_INTERVAL_S if live else _LOG_INTERVAL_S
    due = time.monotonic() + interval

    def show(done: int, total: int, message: str) -> None:
        nonlocal due
        if live and done == total > 0:
            show_status("")
        elif time.monotonic() >= due:
            due = time.monotonic() + interval
            line = f"{message} {done:,}/{total:,}".strip() if total else message
            if live:
                show_status(line)
            else:
                note(line)

    return Progress(show)
