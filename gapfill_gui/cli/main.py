"""The `gapfill` command: a subcommand if one is named, and otherwise the window."""

import argparse
import importlib
import multiprocessing
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from gapfill_gui import __version__
from gapfill_gui.cli.streams import note, use_utf8
from gapfill_gui.common.errors import OUT_OF_MEMORY, GapFillError, OptionError, is_out_of_memory
from gapfill_gui.common.shell import expand_wildcards, flag_name
from gapfill_gui.common.signals import exiting_on_termination, killed_status

# Each is a module of this package with `add_arguments(parser)` and `run(arguments)`. Only the one
# asked for is imported, so that none pays for another's libraries.
COMMANDS = {
    "assemble": "assemble de novo reads into whole chains",
    "search": "find the homologs of scaffolds in a protein database",
    "fill": "fill the gaps of scaffolds",
    "classify": "cut structures or sequences into domains and name their CATH architectures",
    "kmers": "score or train the published k-mer classifier of architectures",
    "train": "train the published gap-filling models on homologs, and compare them",
    "evaluate": "hide known residues, fill them by each method, and count what is right",
}


def _run_command(name: str, argv: Sequence[str]) -> None:
    command = importlib.import_module(f"gapfill_gui.cli.{name}")
    parser = argparse.ArgumentParser(prog=f"gapfill {name}", description=COMMANDS[name])
    command.add_arguments(parser)
    try:
        command.run(parser.parse_args(argv))
    except argparse.ArgumentTypeError as error:
        parser.error(str(error))
    except OptionError as error:
        parser.error(f"{flag_name(error.option)}: {error.reason}")


def has_display() -> bool:
    variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform != "linux" or any(map(os.environ.get, variables))


def _open_window(argv: Sequence[str]) -> int:
    listing = "\n".join(f"  gapfill {name:18}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="gapfill",
        description="Open the GapFill window, with any files given.",
        epilog=f"without the window (each takes --help):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--version", action="version", version=f"GapFill {__version__}")
    files = parser.parse_args(argv).files
    if not has_display():
        raise GapFillError(
            "There is no display to open the window on. Use the command line: "
            "gapfill fill SCAFFOLDS --homologs FILE, or gapfill classify PATH"
        )
    from gapfill_gui.ui.shell.app import run

    return run(files)


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 done, 1 nothing could be done, 2 wrong usage."""
    multiprocessing.freeze_support()
    # Our matrices are small: further BLAS threads only spin, at a core each. ESM-2 takes its own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    use_utf8()
    argv = expand_wildcards(sys.argv[1:]) if argv is None else argv
    try:
        if argv and argv[0] in COMMANDS:
            with exiting_on_termination():
                _run_command(argv[0], argv[1:])
            return 0
        return _open_window(argv)
    except KeyboardInterrupt:
        return killed_status(signal.SIGINT)
    except Exception as error:
        if not (cause := _cause_of(error)):
            raise
    note(cause)
    return 1


def _cause_of(error: Exception) -> str:
    """In one line; nothing for a fault of GapFill's own, whose traceback is wanted."""
    if is_out_of_memory(error):
        return OUT_OF_MEMORY
    return str(error) if isinstance(error, GapFillError | OSError) else ""
