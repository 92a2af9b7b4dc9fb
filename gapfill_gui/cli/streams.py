"""Speaking on standard error, which may be closed, full or a pipe that nobody reads any more."""

import os
import sys
from contextlib import suppress
from typing import TextIO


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


def note(message: str) -> None:
    """Tell the user something without disturbing the table."""
    wipe = "\r\x1b[K" if is_terminal() else ""
    say(f"{wipe}gapfill: {message}\n")
