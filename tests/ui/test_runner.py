import threading
import time

import pytest
from PySide6.QtCore import QObject

from gapfill_gui.common.errors import InputError
from gapfill_gui.ui.runner import Runner, Task


@pytest.fixture
def runner(qapp):
    owner = QObject()
    runner = Runner(owner)
    yield runner
    runner.shut_down()


def until_cancelled(progress):
    progress.publish("early")
    while True:
        progress.report(1, 4, "Working")
        time.sleep(0.005)


def test_the_job_runs_on_a_worker_and_the_callbacks_on_the_gui_thread(runner, qtbot):
    heard = []

    def job(progress):
        progress.publish(1)
        progress.publish(2)
        return threading.current_thread()

    def done(worker):
        heard.append((worker is threading.main_thread(), threading.current_thread()))

    runner.start("key", Task("", job, done, on_partial=heard.extend))
    qtbot.waitUntil(lambda: runner.idle)
    assert heard == [1, 2, (False, threading.main_thread())]


def test_a_replaced_task_is_never_heard_from(runner, qtbot):
    heard, release = [], threading.Event()

    def slow(progress):
        progress.publish("old part")
        release.wait()
        return "old"

    runner.start("key", Task("", slow, heard.append, heard.append, heard.extend))
    runner.start("key", Task("", lambda _: "new", heard.append))
    qtbot.waitUntil(lambda: runner.idle)
    release.set()
    runner.shut_down()
    qtbot.wait(20)
    assert heard == ["new"]


@pytest.mark.parametrize(
    ("error", "words"),
    [(InputError("Line 3 is empty."), "Line 3 is empty."), (KeyError("x"), "fault of its own")],
)
def test_a_failure_arrives_in_words(runner, qtbot, error, words):
    def job(_):
        raise error

    heard = []
    runner.start("key", Task("", job, heard.append, heard.append))
    qtbot.waitUntil(lambda: runner.idle)
    assert words in heard[0]
    assert "Traceback" not in heard[0]


def test_the_status_bar_shows_progress_and_cancels(window, qtbot):
    heard, bar = [], window.status_bar
    window.current.run(
        "key", "Job", until_cancelled, heard.append, heard.extend, None, lambda: heard.append("end")
    )
    qtbot.waitUntil(lambda: bar.task_text.text() == "Working  25%")
    bar.cancel_button.click()
    assert heard == ["early", "end"]
    assert not bar.cancel_button.isVisible()
