"""Running a batch's chunks: in our own processes, or through joblib on a Dask cluster."""

import logging
import os
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from gapfill_gui import __version__
from gapfill_gui.common.errors import GapFillError
from gapfill_gui.common.parallel.processes import POLL_S, ProcessPool
from gapfill_gui.common.progress import Progress

CONNECT_TIMEOUT_S = 10
WORKER_TIMEOUT_S = 300
_DASK_LOGGERS = ("distributed", "distributed.client", "tornado.application", "asyncio")

# A chunk's results, and the seconds that they took.
TimedResults = tuple[list[Any], float]

# A Dask worker has several threads, and the work need not be safe across them.
_this_thread = threading.local()


@dataclass(frozen=True)
class Workers:
    """Where chunks are sent.

    `submit` takes a chunk's pickled items, and `unwrap` finds their results in its answer. `count`
    says how many chunks can run at once.
    """

    submit: Callable[[list[bytes]], Future[Any]]
    count: Callable[[], int]
    unwrap: Callable[[Any], TimedResults] = tuple

    def wait(self, future: Future[Any], progress: Progress) -> TimedResults:
        while not future.done():
            progress.check()
            # A cluster that has no worker left raises here.
            self.count()
            wait([future], POLL_S)
        return self.unwrap(future.result())


def _run_chunk(packed_items: list[bytes]) -> TimedResults:
    start = time.perf_counter()
    results = [_this_thread.work(pickle.loads(item)) for item in packed_items]
    return results, time.perf_counter() - start


def _prepare_process(packed_work: bytes, _: Progress) -> None:
    # The variable reaches the libraries that load later, the call those already loaded.
    os.environ["OMP_NUM_THREADS"] = "1"
    threadpool_limits(1)
    _this_thread.work = pickle.loads(packed_work)


def _run_local_chunk(items: list[bytes], _: Progress) -> TimedResults:
    return _run_chunk(items)


@contextmanager
def local_workers(packed_work: bytes, jobs: int) -> Iterator[Workers]:
    """Processes on this machine, of one thread each."""
    with ProcessPool(jobs, partial(_prepare_process, packed_work)) as pool:
        yield Workers(lambda chunk: pool.submit(partial(_run_local_chunk, chunk)), lambda: jobs)


def _run_cluster_chunk(
    version: str, run: str, packed_work: bytes, items: list[bytes]
) -> TimedResults:
    if version != __version__:
        raise GapFillError(
            f"A worker of the cluster has GapFill {__version__}, and this is {version}. "
            "Install the same version on every worker."
        )
    if getattr(_this_thread, "run", None) != run:
        _this_thread.work, _this_thread.run = pickle.loads(packed_work), run
    return _run_chunk(items)


class _ThreadCount:
    """The cluster's threads, asked for once a second. Raises after long with none."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._threads, self._asked, self._seen = 0, float("-inf"), time.monotonic()

    def __call__(self) -> int:
        if self._client.status != "running":
            raise ConnectionError
        now = time.monotonic()
        if now - self._asked > 1:
            self._threads, self._asked = sum(self._client.nthreads().values()), now
        if self._threads:
            self._seen = now
        elif now - self._seen > WORKER_TIMEOUT_S:
            raise GapFillError(f"The cluster at {self._address} has no workers. Start some.")
        return max(1, self._threads)


@contextmanager
def _dask_back_end(client: Any) -> Iterator[Any]:
    """Used directly: `joblib.Parallel` waits for ever once the scheduler gives up a task."""
    from joblib.parallel import get_active_backend, parallel_config

    with parallel_config("dask", client=client):
        back_end, _ = get_active_backend()
    back_end.start_call()
    try:
        yield back_end
    finally:
        back_end.stop_call()


@contextmanager
def _in_plain_words(address: str) -> Iterator[None]:
    """A cluster's failure as one message, in place of the tracebacks that Dask raises and logs."""
    import distributed

    levels = {logger: logger.level for logger in map(logging.getLogger, _DASK_LOGGERS)}
    for logger in levels:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    except distributed.KilledWorker as error:
        raise GapFillError(
            "One input killed several of the cluster's workers, perhaps for lack of memory."
        ) from error
    except (CancelledError, OSError, distributed.client.ClosedClientError) as error:
        raise GapFillError(f"The connection to the cluster at {address} was lost.") from error
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


@contextmanager
def cluster_workers(packed_work: bytes, address: str) -> Iterator[Workers]:
    """The workers of the Dask scheduler at `address`, which reruns the chunks of any that die."""
    from joblib.parallel import BatchedCalls, delayed

    try:
        import distributed
    except ImportError as error:
        raise GapFillError(
            "A cluster needs Dask, which is not installed. Install GapFill with its `cluster` "
            'extra: pip install ".[cluster]" in its source folder.'
        ) from error
    try:
        client = distributed.Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        raise GapFillError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with _in_plain_words(address), client, _dask_back_end(client) as back_end:
        # A task rather than scattered data, so that it can be made again if its holder dies.
        shared, run = client.submit(bytes, packed_work, pure=False), uuid.uuid4().hex

        def submit(chunk: list[bytes]) -> Future[Any]:
            call = delayed(_run_cluster_chunk)(__version__, run, shared, chunk)
            return back_end.submit(BatchedCalls([call], back_end), lambda _: None)

        def unwrap(answer: Any) -> TimedResults:
            return back_end.retrieve_result_callback(answer)[0]

        yield Workers(submit, _ThreadCount(client, address), unwrap)
