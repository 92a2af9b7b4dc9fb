"""One function over many items, in this process, in several, or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from gapfill_gui.common.progress import UNWATCHED, Progress

Result = TypeVar("Result")


@dataclass(frozen=True)
class Batching:
    jobs: int | None = None
    cluster: str | None = None
    resume_beside: Path | None = None


AUTOMATIC = Batching()


def run_batch(
    work: Callable[[Any], Result],
    items: Sequence[Any],
    batching: Batching = AUTOMATIC,
    progress: Progress = UNWATCHED,
    *,
    load: Callable[[Any], Any] = lambda item: item,
    message: str = "",
) -> Iterator[Result]:
    """Yield `work(load(item))` for each item, in order."""
    for done, item in enumerate(items):
        progress.report(done, len(items), message)
        yield work(load(item))
    progress.report(len(items), len(items), message)
