"""A window of its own for each test, with dialogs that the test answers and real drop events."""

import gc
import threading
import warnings
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QFont
from PySide6.QtWidgets import QApplication, QFileDialog

from gapfill_gui.ui.runner import THREAD_NAME, Runner
from gapfill_gui.ui.shell.main_window import MainWindow
from gapfill_gui.ui.widgets import dialogs
from tests.systems import ON_WINDOWS

if ON_WINDOWS:
    # Off screen, Qt asks for these by name, and would take whichever font comes first.
    QFont.insertSubstitutions("monospace", ["Courier New", "DejaVu Sans Mono"])
    QFont.insertSubstitutions("Sans Serif", ["Segoe UI", "DejaVu Sans"])


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """Keeps the user's preferences out of reach, and fails a test that leaves a worker running."""
    monkeypatch.setenv("GAPFILL_HOME", str(tmp_path_factory.mktemp("home")))
    # As in the application, Qt objects must not be collected on a worker.
    gc.disable()
    yield
    workers = [thread for thread in threading.enumerate() if thread.name == THREAD_NAME]
    for worker in workers:
        worker.join(20)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)
    gc.enable()
    assert not any(worker.is_alive() for worker in workers), "a worker outlived its test"


class Answers:
    """Queue replies here before the action that asks. An unforeseen question fails the test."""

    def __init__(self):
        self.paths = []  # for file dialogs: a path, a list of them, or None to cancel
        self.choices = []  # for questions: a button's text, or None to cancel
        self.asked = []

    def _paths(self, _parent, title, *_):
        self.asked.append(title)
        answer = self.paths.pop(0) or []
        return [str(path) for path in (answer if isinstance(answer, list) else [answer])]

    def path(self, *arguments):
        return next(iter(self._paths(*arguments)), ""), ""

    def several_paths(self, *arguments):
        return self._paths(*arguments), ""

    def choice(self, _parent, question, _detail, choices):
        self.asked.append(question)
        answer = self.choices.pop(0)
        assert answer is None or answer in choices
        return answer


@pytest.fixture
def answers(monkeypatch):
    answers = Answers()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", answers.path)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", answers.path)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", answers.several_paths)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *a: answers.path(*a)[0])
    monkeypatch.setattr(dialogs, "ask_choice", answers.choice)
    return answers


@pytest.fixture
def new_window(qtbot, answers):
    windows = []

    def make(*files):
        window = MainWindow()
        windows.append(window)
        window.resize(1280, 720)
        window.show()
        window.start(files)
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        return window

    yield make
    for window in windows:
        window.runner.shut_down()
        window.hide()
        window.deleteLater()


@pytest.fixture
def window(new_window):
    return new_window()


@pytest.fixture
def settle(qtbot):
    """`settle(widget)` waits until no task is running anywhere in the widget's window."""

    def wait(widget, timeout=120_000):
        def quiet():
            QApplication.processEvents()
            return all(runner.idle for runner in widget.window().findChildren(Runner))

        qtbot.waitUntil(quiet, timeout=timeout)

    return wait


@pytest.fixture
def drop(settle):
    """`drop(widget, path, ...)` or `drop(widget, "text")`, as from a file manager; then settles."""

    def send(widget, *dropped, wait=True):
        content = QMimeData()
        if isinstance(dropped[0], Path):
            content.setUrls([QUrl.fromLocalFile(path) for path in dropped])
        else:
            content.setText(dropped[0])
        # Sent to the native window, so that Qt itself finds the widget that takes it.
        top = widget.window()
        point = widget.mapTo(top, widget.rect().center())
        rest = (
            Qt.DropAction.CopyAction | Qt.DropAction.MoveAction,
            content,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
        # Qt 6.12 prefers a QPointF here, which earlier versions refuse.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            QApplication.sendEvent(top.windowHandle(), QDragEnterEvent(point, *rest))
        QApplication.sendEvent(top.windowHandle(), QDropEvent(QPointF(point), *rest))
        if wait:
            settle(widget)

    return send
