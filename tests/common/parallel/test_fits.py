import multiprocessing
import os
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import pytest

from gapfill_gui.common.errors import Cancelled
from gapfill_gui.common.parallel.fits import FitAdvanced, FitFailed, FitFinished, run_fits
from gapfill_gui.common.progress import UNWATCHED, Progress


def square(number, progress):
    progress.report(1, 2)
    if number < 0:
        raise ValueError("no negatives")
    if number == 0:
        os._exit(1)
    return number**2


def exhaust_memory(progress):
    return bytearray(2**60)


def hang(progress):
    progress.report(0, 1)
    threading.Event().wait()


def test_fits_give_their_results_and_their_progress_is_summed():
    reports = []
    progress = Progress(lambda *report: reports.append(report))
    events = run_fits([partial(square, 3), partial(square, 4)], progress, 1, "ab".__getitem__)
    assert list(events) == [
        FitAdvanced(0, 0.5),
        FitFinished(0, 9),
        FitAdvanced(1, 0.5),
        FitFinished(1, 16),
    ]
    assert reports == [(25, 100, "a"), (50, 100, "a"), (75, 100, "b"), (100, 100, "b")]


def test_other_fits_outlive_those_that_fail_or_die():
    fits = [*(partial(square, number) for number in (2, -1, 0, 0, 5)), exhaust_memory]
    events = list(run_fits(fits, UNWATCHED, 2, str))
    assert {e.index: e.result for e in events if isinstance(e, FitFinished)} == {0: 4, 4: 25}
    reasons = {e.index: e.reason for e in events if isinstance(e, FitFailed)}
    assert reasons.pop(1) == "no negatives"
    assert reasons.keys() == {2, 3, 5}
    assert all("memory" in reason for reason in reasons.values())


def test_cancelling_kills_a_fit_that_never_looks():
    progress = Progress(lambda *_: threading.Timer(0.01, progress.cancel).start())
    before = set(multiprocessing.active_children())
    with pytest.raises(Cancelled):
        list(run_fits([hang] * 3, progress, 2, str))
    assert set(multiprocessing.active_children()) <= before


def test_a_fit_dies_with_its_parent():
    script = (
        "from tests.common.parallel.test_fits import *\n"
        "for event in run_fits([hang], UNWATCHED, 1, str): print(event, flush=True)"
    )
    command, root = [sys.executable, "-c", script], Path(__file__).parents[3]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert run.stdout.readline().startswith(b"FitAdvanced")
        run.terminate()
        # The pipes end only when the worker, which inherited them, is gone too.
        assert run.communicate(timeout=60) == (b"", b"")
