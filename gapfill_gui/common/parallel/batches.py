"""One function over many items: in this process, in several, or on a cluster.

`joblib.Parallel` does not drive this. It reads on whether or not its results are taken, cannot be
cancelled while it waits, and waits for ever once a Dask scheduler gives up a task.
"""

import pickle
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from gapfill_gui.common.parallel.journal import Journal
from gapfill_gui.common.progress import UNWATCHED, Progress

if TYPE_CHECKING:
    from concurrent.futures import Future

    from gapfill_gui.common.parallel.workers import Workers

Result = TypeVar("Result")

# These are set by hand. Each process takes a second or two to start and to load its libraries.
WORTH_PROCESSES_S = 4.0
# So many files or scaffolds take about that long. A trial here would load the models once more.
MANY_ITEMS = 250
MAX_AUTOMATIC_JOBS = 8
# Items travel in chunks: long enough to hide the cost of sending, small enough to hold in memory.
_CHUNK_S = 0.25
_CHUNK_ITEMS = 64
_CHUNK_BYTES = 4 * 2**20
_CHUNKS_A_WORKER = 3


@dataclass(frozen=True)
class Batching:
    """Where a batch runs.

    `jobs` None stays in this process unless the batch has many items or proves long. `cluster` is
    the address of a Dask scheduler. `resume_beside` is the output of this one batch: finished
    results are kept beside it until the last is done.
    """

    jobs: int | None = None
    cluster: str | None = None
    resume_beside: Path | None = None


AUTOMATIC = Batching()


@dataclass(frozen=True)
class _Chunk:
    """Consecutive items: `kept` has the journal's results by position, `future` the others'."""

    items: list[Any]
    kept: dict[int, Any]
    future: "Future[Any] | None"


def _run_here(
    work: Callable[[Any], Any], items: Iterator[Any], count: int, journal: Journal, until_long: bool
) -> Iterator[Any]:
    """Run in this process; with `until_long`, stop once the rest deserves more processes."""
    spent, computed = 0.0, 0
    for done, item in enumerate(items, 1):
        if kept := journal.find(item):
            yield kept[0]
            continue
        start = time.perf_counter()
        result = work(item)
        # The first item also pays for loading libraries and models.
        spent += time.perf_counter() - start if computed else 0.0
        computed += 1
        journal.keep(item, result)
        yield result
        left = count - done
        sampled = spent > WORTH_PROCESSES_S / 10
        if until_long and sampled and left > 1 and left * spent / computed > WORTH_PROCESSES_S:
            return


def _send_chunk(items: Iterator[Any], size: int, journal: Journal, workers: "Workers") -> _Chunk:
    taken: list[Any] = []
    kept, packed = {}, []
    for position, item in enumerate(items):
        if found := journal.find(item):
            kept[position] = found[0]
            taken.append(None)
        else:
            packed.append(pickle.dumps(item))
            taken.append(item)
        if len(taken) == size or sum(map(len, packed)) > _CHUNK_BYTES:
            break
    return _Chunk(taken, kept, workers.submit(packed) if packed else None)


def _run_on(
    workers: "Workers", items: Iterator[Any], count: int, journal: Journal, progress: Progress
) -> Iterator[Any]:
    """Keep a few chunks a worker in flight, so that memory does not grow with the batch."""
    flying: deque[_Chunk] = deque()
    size = 1
    while count or flying:
        room = _CHUNKS_A_WORKER * workers.count()
        while count and len(flying) < room:
            # Chunks shrink towards the end, so that the workers finish together.
            flying.append(_send_chunk(items, min(size, 1 + count // room), journal, workers))
            count -= len(flying[-1].items)
        chunk = flying.popleft()
        results, seconds = workers.wait(chunk.future, progress) if chunk.future else ([], 0.0)
        if seconds:
            size = min(_CHUNK_ITEMS, 1 + int(_CHUNK_S * len(results) / seconds))
        fresh = iter(results)
        for position, item in enumerate(chunk.items):
            if position in chunk.kept:
                yield chunk.kept[position]
            else:
                result = next(fresh)
                journal.keep(item, result)
                yield result


def _automatic_jobs() -> int:
    from joblib import cpu_count

    return min(cpu_count(), MAX_AUTOMATIC_JOBS)


def _results(
    work: Callable[[Any], Any],
    items: Iterator[Any],
    count: int,
    batching: Batching,
    progress: Progress,
    result_type: Any,
) -> Generator[Any, None, None]:
    alone = not batching.cluster and (batching.jobs == 1 or count < 2)
    # Packed before its first call, so that what it caches is neither sent nor fingerprinted.
    packed_work = b"" if alone and not batching.resume_beside else pickle.dumps(work)
    with Journal(batching.resume_beside, packed_work, result_type) as journal:
        jobs = 1 if alone else batching.jobs
        if jobs is None and not batching.cluster:
            if count < MANY_ITEMS:
                for result in _run_here(work, items, count, journal, until_long=True):
                    count -= 1
                    yield result
            jobs = _automatic_jobs() if count else 1
        if not count:
            return
        if jobs == 1 and not batching.cluster:
            yield from _run_here(work, items, count, journal, until_long=False)
            return
        from gapfill_gui.common.parallel.workers import cluster_workers, local_workers

        with (
            cluster_workers(packed_work, batching.cluster)
            if batching.cluster
            else local_workers(packed_work, min(jobs or 1, count))
        ) as workers:
            yield from _run_on(workers, items, count, journal, progress)


def run_batch(
    work: Callable[[Any], Result],
    items: Sequence[Any],
    batching: Batching = AUTOMATIC,
    progress: Progress = UNWATCHED,
    *,
    load: Callable[[Any], Any] = lambda item: item,
    message: str = "",
    result_type: Any = Any,
) -> Generator[Result, None, None]:
    """Yield `work(load(item))` for each item, in order.

    `load` runs in this process, shortly before its item is needed. `work` and what `load` returns
    must be picklable and hold everything that the result depends on: workers may see none of the
    user's files, and a resumed run reuses a result whenever those two are unchanged.

    `result_type` is what `work` returns, such as a list of dataclasses: a resumed run reads its
    results back as that type, with msgspec. Lists, dictionaries, strings and numbers need none.
    """
    progress.report(0, len(items), message)
    results = _results(work, map(load, items), len(items), batching, progress, result_type)
    with closing(results):
        for done, result in enumerate(results, 1):
            yield result
            progress.report(done, len(items), message)
