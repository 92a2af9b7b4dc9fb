"""Fits, which cannot be interrupted, run in worker processes that can be killed instead."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

from gapfill_gui.common.parallel.processes import POLL_S, Call, ProcessPool
from gapfill_gui.common.progress import Progress

Result = TypeVar("Result")


@dataclass(frozen=True)
class FitAdvanced:
    """The fit at `index` has done this `share` of its work, from 0 to 1."""

    index: int
    share: float


@dataclass(frozen=True)
class FitFinished(Generic[Result]):
    index: int
    result: Result


@dataclass(frozen=True)
class FitFailed:
    index: int
    reason: str


def _reason(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "There is too little memory for it."
    return str(error) or type(error).__name__


def run_fits(
    fits: Sequence[Call[Result]], progress: Progress, workers: int, message_of: Callable[[int], str]
) -> Generator[FitAdvanced | FitFinished[Result] | FitFailed, None, None]:
    """Run fits side by side, and yield what happens to each as it happens.

    Each ends in `FitFinished` or `FitFailed`, and a failure leaves the others running. `progress`
    is told the mean of their shares, with the message of the one that moved last. Cancelling it,
    or closing the generator, kills the processes at once.
    """
    events: SimpleQueue[FitAdvanced | FitFinished[Result] | FitFailed] = SimpleQueue()

    def advance(index: int, done: int, total: int, _: str) -> None:
        events.put(FitAdvanced(index, done / total if total else 0.0))

    def end(index: int, future: Future[Result]) -> None:
        try:
            events.put(FitFinished(index, future.result()))
        except Exception as error:
            events.put(FitFailed(index, _reason(error)))

    shares, running = [0.0] * len(fits), len(fits)
    with ProcessPool(workers) as pool:
        for index, fit in enumerate(fits):
            pool.submit(fit, partial(advance, index)).add_done_callback(partial(end, index))
        while running:
            progress.check()
            try:
                event = events.get(timeout=POLL_S)
            except Empty:
                continue
            if isinstance(event, FitAdvanced):
                shares[event.index] = event.share
            else:
                shares[event.index] = 1.0
                running -= 1
            yield event
            progress.report(int(100 * sum(shares) / len(fits)), 100, message_of(event.index))
