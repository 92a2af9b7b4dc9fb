"""The one pool of worker processes, for batches and for fits.

joblib starts the processes, but its pool and the standard library's will not do. Both share one
queue among their workers: the death of one fails the calls of all, and a worker that is killed
while it sends a large result leaves the pool waiting for the rest. Here each has its own pipe.
"""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from queue import SimpleQueue
from typing import Any, Self, TypeVar

from gapfill_gui.common.errors import Cancelled, GapFillError
from gapfill_gui.common.progress import Listener, Progress

Result = TypeVar("Result")
# Sent to a worker, so a module's function, or a `functools.partial` of one.
Call = Callable[[Progress], Result]

# How often those who wait for a worker look for a cancel. Set by hand.
POLL_S = 0.05


class WorkerDied(GapFillError):
    def __init__(self) -> None:
        super().__init__(
            "A worker process died, perhaps for lack of memory. "
            "Close other programs, or run again with fewer jobs."
        )


@dataclass(frozen=True)
class _Reply:
    """The last message of a call, or of starting. Others are arguments of `Progress.report`."""

    result: Any = None
    error: Exception | None = None


def _receive_calls(pipe: Connection, calls: SimpleQueue[bytes]) -> None:
    """Ends the process, even in the middle of a call, as soon as the parent is gone."""
    try:
        while True:
            calls.put(pipe.recv_bytes())
    finally:
        os._exit(1)


def _serve(pipe: Connection) -> None:
    """All that a worker does."""
    # Ctrl+C reaches the whole process group; the parent answers it by killing its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    calls: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_receive_calls, args=(pipe, calls), daemon=True).start()
    progress = Progress(lambda *report: pipe.send(report))
    with suppress(ConnectionError):
        pipe.send(_Reply())
        while True:
            try:
                pipe.send(_Reply(pickle.loads(calls.get())(progress)))
            except Exception as error:
                error.add_note(f"In a worker process:\n{traceback.format_exc()}")
                pipe.send(_Reply(error=error))


def _new_process(pipe: Connection) -> BaseProcess:
    """A fresh interpreter: a fork would copy the locks that Qt's threads hold."""
    if getattr(sys, "frozen", False):
        # joblib's processes would open the application again.
        return multiprocessing.get_context("spawn").Process(
            target=_serve, args=(pipe,), daemon=True
        )
    # Unlike the standard library's, these do not run the user's script again.
    from joblib.externals.loky.backend.process import LokyProcess

    # No file in the user's folder may stand in for a library.
    return LokyProcess(target=_serve, args=(pipe,), daemon=True, env={"PYTHONSAFEPATH": "1"})


class _Worker:
    """A process, and our end of its pipe."""

    def __init__(self) -> None:
        self.pipe, far_end = multiprocessing.Pipe()
        with far_end:
            self.process = _new_process(far_end)
            self.process.start()
        self._has_started = False

    def _await_start(self) -> None:
        """On Windows we hold the far end until the worker takes it: an early death gives no EOF."""
        if self.pipe not in wait([self.pipe, self.process.sentinel]):
            raise EOFError
        self.pipe.recv()
        self._has_started = True

    def run(self, call: Call[Result], listener: Listener | None = None) -> Result:
        try:
            if not self._has_started:
                self._await_start()
            self.pipe.send(call)
            while not isinstance(message := self.pipe.recv(), _Reply):
                if listener:
                    listener(*message)
        except Exception as error:
            # Half a message may be left in the pipe. Closing it ends the worker.
            self.pipe.close()
            if isinstance(error, EOFError | OSError):
                raise WorkerDied from error
            raise
        if message.error:
            raise message.error
        return message.result


class ProcessPool:
    """Up to `size` worker processes, started when needed. Leaving the `with` block kills them.

    Each runs `prepare` before its first call. One that dies fails its own call with `WorkerDied`,
    and another takes its place. A thread waits on each, so Windows' limit of 63 handles in one
    wait does not apply.
    """

    def __init__(self, size: int, prepare: Call[None] | None = None) -> None:
        self._prepare = prepare
        self._threads = ThreadPoolExecutor(size, "worker")
        self._this_thread = threading.local()
        self._workers: list[_Worker] = []
        self._lock = threading.Lock()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
        for worker in self._workers:
            worker.process.terminate()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.pipe.close()
            worker.process.join()

    def submit(self, call: Call[Result], listener: Listener | None = None) -> Future[Result]:
        """Run `call` in a worker. `listener` hears its progress, on another thread."""
        return self._threads.submit(lambda: self._worker().run(call, listener))

    def _worker(self) -> _Worker:
        worker = getattr(self._this_thread, "worker", None)
        if worker is None or worker.pipe.closed:
            with self._lock:
                if self._closed:
                    raise Cancelled
                worker = _Worker()
                self._workers.append(worker)
            if self._prepare:
                worker.run(self._prepare)
            self._this_thread.worker = worker
        return worker
