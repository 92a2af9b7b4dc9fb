"""Being told to end: by `kill`, a batch system, a closed terminal or a logout."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


def on_termination(handler: Callable[[int, object], object]) -> dict[int, Any]:
    """Call `handler` in place of ending at once. Returns the handlers that this replaces.

    A signal that `nohup` ignores stays ignored.
    """
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    heard = [number for number in numbers if signal.getsignal(number) is not signal.SIG_IGN]
    return {number: signal.signal(number, handler) for number in heard}


@contextmanager
def exiting_on_termination() -> Iterator[None]:
    """End through `SystemExit`, so that scratch files are removed and workers are stopped."""

    def leave(number: int, _: object) -> None:
        # `timeout` and batch systems signal twice, which would cut the clearing up short.
        signal.signal(number, signal.SIG_IGN)
        sys.exit(killed_status(number))

    before = on_termination(leave) if threading.current_thread() is threading.main_thread() else {}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def killed_status(number: int) -> int:
    """The exit status that a shell gives a program which this signal has ended."""
    return 128 + number
