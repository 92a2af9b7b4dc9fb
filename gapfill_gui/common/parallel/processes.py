"""Jobs that cannot be interrupted, such as fits, run in processes that can be killed instead."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, TypeVar

from gapfill_gui.common.errors import GapFillError
from gapfill_gui.common.progress import Progress

T = TypeVar("T")

_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Step:
    """What the job at `index` gave to `Progress.report`."""

    index: int
    done: int
    total: int
    message: str


@dataclass(frozen=True)
class Finished(Generic[T]):
    index: int
    result: T


@dataclass(frozen=True)
class Failed:
    index: int
    reason: str


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _answer(connection: Connection, index: int, job: Callable[[Progress], Any]) -> None:
    try:
        result = job(Progress(lambda *step: connection.send(Step(index, *step))))
        connection.send(Finished(index, result))
    except Exception as error:
        connection.send(Failed(index, str(error) or type(error).__name__))


def _serve(connection: Connection) -> None:
    # Ctrl+C reaches the whole process group; the parent answers it by killing us.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        while True:
            _answer(connection, *connection.recv())
    except (EOFError, OSError):
        return


class _Worker:
    def __init__(self) -> None:
        # Forking would copy Qt's threads' locks; spawning also works in a frozen bundle.
        context = multiprocessing.get_context("spawn")
        self.connection, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end,), daemon=True)
        self.process.start()
        far_end.close()
        self.index = -1

    def begin(self, index: int, job: Callable[[Progress], Any]) -> None:
        self.index = index
        try:
            self.connection.send((index, job))
        except OSError:
            self.process.kill()

    def receive(self) -> Step | Finished | Failed:
        try:
            return self.connection.recv()
        except (EOFError, OSError):
            self.process.join()
            return Failed(self.index, "Its process ended early, perhaps for want of memory.")

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


def run_killable_jobs(
    jobs: Sequence[Callable[[Progress], T]], progress: Progress, workers: int = 1
) -> Generator[Step | Finished[T] | Failed, None, None]:
    """Run jobs (`functools.partial`s of module-level functions) and yield their news as it comes.

    Each ends in `Finished` or `Failed`, and one failing leaves the others running. Cancelling
    `progress`, or closing the generator, kills the processes at once.
    """
    waiting = deque(enumerate(jobs))
    busy: list[_Worker] = []
    try:
        while waiting or busy:
            progress.check()
            while waiting and len(busy) < workers:
                busy.append(_Worker())
                busy[-1].begin(*waiting.popleft())
            ready = wait([worker.connection for worker in busy], _POLL_SECONDS)
            for worker in [worker for worker in busy if worker.connection in ready]:
                news = worker.receive()
                if not isinstance(news, Step):
                    if waiting and worker.process.is_alive():
                        worker.begin(*waiting.popleft())
                    else:
                        worker.stop()
                        busy.remove(worker)
                yield news
    finally:
        for worker in busy:
            worker.stop()


def run_killable(job: Callable[[Progress], T], progress: Progress) -> T:
    """Run one job in a process of its own, passing its progress on."""
    with closing(run_killable_jobs([job], progress)) as stream:
        while isinstance(news := next(stream), Step):
            progress.report(news.done, news.total, news.message)
    if isinstance(news, Failed):
        raise GapFillError(news.reason)
    return news.result
