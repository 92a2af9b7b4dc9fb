"""The standard streams, which may be closed, full or pipes that nobody reads any more."""

import errno
import io
import os
import shutil
import sys
from contextlib import suppress
from typing import TextIO


def use_utf8() -> None:
    """Windows writes redirected text in a code page that has no β."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def has_lost_its_reader(error: OSError) -> bool:
    """Whether a write failed because the pipe's other end is closed. Windows says EINVAL."""
    return error.errno in (errno.EPIPE, errno.EINVAL)


def give_up_on(stream: TextIO) -> None:
    """Send what a failed stream holds nowhere, or Python would try it again at exit."""
    with suppress(OSError), open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def is_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def say(text: str) -> None:
    """The run goes on even if nobody can hear this."""
    if sys.stderr is not None:
        try:
            print(text, end="", file=sys.stderr, flush=True)
        except OSError:
            give_up_on(sys.stderr)


def show_status(line: str) -> None:
    """Overwrite the terminal's line, and go back to its start for whatever is written next.

    With spaces: Windows' older console prints escape codes as they are.
    """
    width = shutil.get_terminal_size().columns - 1
    say(f"\r{line[:width]:{width}}\r")


def note(message: str) -> None:
    """Tell the user something without disturbing the table."""
    if is_terminal():
        show_status("")
    say(f"gapfill: {message}\n")
