import multiprocessing
import os
import threading
from functools import partial

import pytest

from gapfill_gui.common.errors import Cancelled, GapFillError
from gapfill_gui.common.parallel.processes import Failed, Finished, run_killable, run_killable_jobs
from gapfill_gui.common.progress import Progress


def square(number, progress):
    progress.report(1, 2, "half way")
    if number < 0:
        raise ValueError("no negatives")
    if number == 0:
        os._exit(1)
    return number**2


def hang(progress):
    progress.report(0, 1)
    threading.Event().wait()


def test_a_job_gives_its_result_and_its_progress():
    steps = []
    assert run_killable(partial(square, 3), Progress(lambda *step: steps.append(step))) == 9
    assert steps == [(1, 2, "half way")]
    with pytest.raises(GapFillError, match="no negatives"):
        run_killable(partial(square, -1), Progress())


def test_other_jobs_outlive_one_that_fails_and_one_that_dies():
    jobs = [partial(square, number) for number in (2, -1, 0, 0, 5)]
    news = list(run_killable_jobs(jobs, Progress(), workers=2))
    assert {n.index: n.result for n in news if isinstance(n, Finished)} == {0: 4, 4: 25}
    assert {n.index for n in news if isinstance(n, Failed)} == {1, 2, 3}


def test_cancelling_kills_a_job_that_never_looks():
    progress = Progress(lambda *_: threading.Timer(0.01, progress.cancel).start())
    before = set(multiprocessing.active_children())
    with pytest.raises(Cancelled):
        run_killable(hang, progress)
    assert set(multiprocessing.active_children()) <= before
