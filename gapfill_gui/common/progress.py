"""The progress-and-cancel object that every long job takes."""

import threading
from collections.abc import Callable

from gapfill_gui.common.errors import Cancelled

# Hears how much is done, out of how much, and a message.
Listener = Callable[[int, int, str], None]


class Progress:
    """Carries a job's progress out and a request to stop in. Safe across threads."""

    def __init__(self, listener: Listener | None = None) -> None:
        self._listener = listener
        self._stop = threading.Event()

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()

    def cancel(self) -> None:
        self._stop.set()

    def check(self) -> None:
        """Raise `Cancelled` if the job should stop."""
        if self.cancelled:
            raise Cancelled

    def report(self, done: int, total: int, message: str = "") -> None:
        """Tell the listener how far the job is (`total` 0: unknown), then `check`."""
        if self._listener:
            self._listener(done, total, message)
        self.check()

    def silent(self) -> "Progress":
        """For a part of the job whose own counts would disturb ours: it shares only the cancel."""
        part = Progress()
        part._stop = self._stop
        return part


# The default of jobs that nobody watches; never cancel it.
UNWATCHED = Progress()
