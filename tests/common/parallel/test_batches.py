import multiprocessing
import os
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from joblib.externals.loky.backend.process import LokyProcess

from gapfill_gui.common.errors import Cancelled, GapFillError, InputError
from gapfill_gui.common.parallel import batches, processes
from gapfill_gui.common.parallel import journal as batch_journal
from gapfill_gui.common.parallel.batches import Batching, run_batch
from gapfill_gui.common.parallel.journal import journal_path
from gapfill_gui.common.progress import Progress
from tests.common.parallel.batch_jobs import Scale, Weighed, refuse, weigh

ROOT = Path(__file__).parents[3]
EITHER = pytest.mark.parametrize("jobs", [1, 2])


def values(results):
    return [result[0] for result in results]


@EITHER
def test_results_come_in_order_with_progress(jobs):
    seen = []
    progress = Progress(lambda done, total, _: seen.append((done, total)))
    results = list(run_batch(Scale(), range(300), Batching(jobs), progress, load=lambda n: n + 1))
    assert values(results) == [2 * n for n in range(1, 301)]
    assert ({pid for _, pid, _ in results} == {os.getpid()}) == (jobs == 1)
    assert seen == [(done, 300) for done in range(301)]


def test_an_empty_batch_is_empty():
    assert list(run_batch(Scale(), [], Batching(2))) == []


def test_a_small_batch_stays_here_and_leaves_nothing(tmp_path):
    script = (
        "import sys, pathlib; from gapfill_gui.common.parallel.batches import *;"
        "batching = Batching(resume_beside=pathlib.Path(sys.argv[1]));"
        "assert list(run_batch(abs, [-1, -2, -3], batching)) == [1, 2, 3];"
        "assert not {'joblib', 'distributed', 'multiprocessing'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "out.csv"], check=True, cwd=ROOT)
    assert not list(tmp_path.iterdir())


def test_workers_do_not_run_the_users_script_again(tmp_path):
    (tmp_path / "script.py").write_text(
        "from gapfill_gui.common.parallel.batches import Batching, run_batch\n"
        "print(list(run_batch(abs, [-1, -2, -3], Batching(2))))"
    )
    command, environment = [sys.executable, "script.py"], {**os.environ, "PYTHONPATH": str(ROOT)}
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("[1, 2, 3]\n", "")


def test_a_frozen_bundle_has_workers_too(monkeypatch):
    monkeypatch.setattr(processes, "sys", SimpleNamespace(frozen=True))
    assert values(run_batch(Scale(), range(4), Batching(2))) == [0, 2, 4, 6]


def test_a_long_batch_moves_to_processes(monkeypatch):
    monkeypatch.setattr(batches, "WORTH_PROCESSES_S", 0.1)
    monkeypatch.setattr(batches, "_automatic_jobs", lambda: 2)
    results = list(run_batch(Scale(seconds=0.01), range(40)))
    assert values(results) == [2 * n for n in range(40)]
    assert results[0][1] == os.getpid() != results[-1][1]


def test_a_batch_of_many_items_starts_in_processes(monkeypatch):
    monkeypatch.setattr(batches, "_automatic_jobs", lambda: 2)
    results = list(run_batch(Scale(), range(batches.MANY_ITEMS)))
    assert values(results) == [2 * n for n in range(batches.MANY_ITEMS)]
    assert os.getpid() not in {pid for _, pid, _ in results}


def test_items_are_loaded_only_a_little_ahead():
    loaded = []
    results = run_batch(Scale(), range(10**6), Batching(2), load=lambda n: loaded.append(n) or n)
    assert len(list(islice(results, 500))) == 500
    results.close()
    assert len(loaded) < 1000
    assert not multiprocessing.active_children()


def test_cancel_stops_workers_in_the_middle_of_an_item():
    progress = Progress()
    threading.Timer(0.5, progress.cancel).start()
    with pytest.raises(Cancelled):
        list(run_batch(time.sleep, [3600] * 4, Batching(2), progress))
    assert not multiprocessing.active_children()


def test_results_are_not_serialised_without_a_journal():
    assert list(run_batch(type, [1, "a"], Batching(1))) == [int, str]


@EITHER
def test_a_failure_keeps_its_message(jobs):
    with pytest.raises(InputError, match="item 0 is unusable"):
        list(run_batch(refuse, range(5), Batching(jobs)))


def test_a_dead_process_is_explained():
    with pytest.raises(GapFillError, match="worker process died"):
        list(run_batch(os._exit, [1, 1], Batching(2)))


def test_a_worker_that_dies_before_it_takes_its_pipe_is_not_waited_for(monkeypatch):
    far_ends = []

    def ending_at_once(pipe):
        # As on Windows, where it stays open in this process.
        far_ends.append(pipe)
        pipe.close = lambda: None
        return LokyProcess(target=int)

    monkeypatch.setattr(processes, "_new_process", ending_at_once)
    with processes.ProcessPool(1) as pool:
        try:
            assert isinstance(pool.submit(id).exception(60), processes.WorkerDied)
        finally:
            type(far_ends[0]).close(far_ends[0])


class TestResume:
    @pytest.fixture
    def output(self, tmp_path, monkeypatch):
        monkeypatch.setattr(batch_journal, "SAVE_INTERVAL_S", 0)
        return tmp_path / "out.csv"

    @pytest.fixture
    def before(self, output):
        """The first five of ten results, from a run that was then abandoned."""
        results = run_batch(Scale(), range(10), Batching(1, resume_beside=output))
        first = list(islice(results, 5))
        results.close()
        return first

    @EITHER
    def test_only_new_and_changed_items_are_run(self, output, before, jobs):
        items = [0, 1, 77, *range(3, 10)]
        after = list(run_batch(Scale(), items, Batching(jobs, resume_beside=output)))
        assert values(after) == [2 * n for n in items]
        assert [result in before for result in after[:5]] == [True, True, False, True, True]
        assert not list(output.parent.iterdir())

    @EITHER
    def test_results_keep_their_types(self, output, jobs):
        def run():
            names, where = ["a", "not text \udce9", "c"], Batching(jobs, resume_beside=output)
            return run_batch(weigh, names, where, result_type=list[Weighed])

        with closing(run()) as results:
            first, second = islice(results, 2)
        resumed = list(run())
        assert resumed[0] == first
        assert resumed[1][0].name == second[0].name

    def test_a_damaged_result_is_computed_again(self, output, before):
        with closing(sqlite3.connect(journal_path(output))) as database, database:
            database.execute("UPDATE results SET result = substr(result, 1, 5)")
        after = run_batch(Scale(), range(10), Batching(1, resume_beside=output))
        assert values(after) == [2 * n for n in range(10)]

    def test_changed_settings_reuse_nothing(self, output, before):
        after = run_batch(Scale(factor=3), range(10), Batching(1, resume_beside=output))
        assert values(after) == [3 * n for n in range(10)]

    def test_another_version_reuses_nothing(self, output, before, monkeypatch):
        monkeypatch.setattr(batch_journal, "__version__", "999")
        after = run_batch(Scale(), range(10), Batching(1, resume_beside=output))
        assert not any(result in before for result in after)

    def test_a_damaged_journal_is_named_and_left_alone(self, output):
        journal_path(output).write_text("my notes " * 100)
        with pytest.raises(GapFillError, match=r"out\.csv\.resume.*delete it"):
            list(run_batch(Scale(), range(3), Batching(1, resume_beside=output)))
        assert journal_path(output).read_text().startswith("my notes")

    def test_a_killed_run_leaves_no_process_and_resumes(self, output):
        script = (
            "import sys, pathlib; from gapfill_gui.common.parallel import journal, batches as b;"
            "from tests.common.parallel.batch_jobs import Scale; journal.SAVE_INTERVAL_S = 0;"
            "where = b.Batching(2, resume_beside=pathlib.Path(sys.argv[1]));"
            "[print(r[2], flush=True) for r in b.run_batch(Scale(2, 0.01), range(10**5), where)]"
        )
        command = [sys.executable, "-c", script, output]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, cwd=ROOT, **pipes) as run:
            stamps = [int(line) for line in islice(run.stdout, 10)]
            assert len(psutil.Process(run.pid).children()) >= 2
            run.kill()
            # The pipe ends only when the workers, which inherited it, are gone too.
            run.communicate(timeout=60)
        after = list(run_batch(Scale(2, 0.01), range(20), Batching(1, resume_beside=output)))
        assert [result[2] for result in after[:10]] == stamps
        assert values(after) == [2 * n for n in range(20)]
