"""Being told to end: by `kill`, a batch system, a closed terminal or a logout."""

import signal
from collections.abc import Callable


def on_termination(handler: Callable[[int, object], object]) -> None:
    """Call `handler` in place of ending at once. A signal that `nohup` ignores stays ignored."""
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, handler)


def killed_status(number: int) -> int:
    """The exit status that a shell gives a program which this signal has ended."""
    return 128 + number
