"""Talking to a server in a worker process, so that even a stalled connection can be cancelled."""

import socket
from concurrent.futures import wait
from contextlib import suppress
from functools import partial
from typing import TypeVar

from gapfill_gui.common.errors import Cancelled
from gapfill_gui.common.parallel.processes import POLL_S, Call, ProcessPool
from gapfill_gui.common.progress import Progress

Result = TypeVar("Result")

# A server that sends nothing for this long has failed.
_SILENCE_S = 120  # by hand


def over_network(call: Call[Result], progress: Progress) -> Result:
    """Run `call`, which uses urllib. Its progress and its errors are passed on."""

    def pass_on(done: int, total: int, message: str) -> None:
        with suppress(Cancelled):
            progress.report(done, total, message)

    progress.check()
    with ProcessPool(1) as pool:
        outcome = pool.submit(partial(_in_worker, call), pass_on)
        while not wait([outcome], POLL_S).done:
            progress.check()
        return outcome.result()


def _in_worker(call: Call[Result], progress: Progress) -> Result:
    import truststore

    # A bundle has no certificates of its own, and an institute's proxy has one in the system's.
    truststore.inject_into_ssl()
    socket.setdefaulttimeout(_SILENCE_S)
    return call(progress)
