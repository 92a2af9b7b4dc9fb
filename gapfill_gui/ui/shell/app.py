"""Starts the application."""

import gc
import importlib
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from gapfill_gui import __version__
from gapfill_gui.common.progress import Progress
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.common.signals import killed_status, on_termination
from gapfill_gui.ui.runner import Task, describe
from gapfill_gui.ui.shell.main_window import MainWindow

_YOUNG_MS = 100
_OLD_MS = 120_000
_PRELOAD_AFTER_MS = 200
# Importing these makes no Qt object, so any thread may do it.
_PRELOADED = (
    "ui.fill.editor",
    "ui.classify.workspace",
    "project.project_file",
    "ui.models.workspace",
)


def _collect_young() -> None:
    if gc.get_count()[0] > gc.get_threshold()[0]:
        gc.collect(1)


def _collect_old() -> None:
    """This takes as long as the open work is large, so it is rare."""
    if gc.get_count()[2] > gc.get_threshold()[2]:
        gc.collect()


def _favour_the_window(owner: QObject) -> None:
    """Keep workers from stalling or crashing the GUI thread."""
    # The GUI thread waits this long for the interpreter lock each time that Qt calls into Python.
    sys.setswitchinterval(0.0002)
    # Left automatic, collection would run on workers too, and destroy Qt objects there.
    gc.disable()
    for collect, interval in ((_collect_young, _YOUNG_MS), (_collect_old, _OLD_MS)):
        timer = QTimer(owner)
        timer.timeout.connect(collect)
        timer.start(interval)


class _Application(QApplication):
    # macOS hands over a double-clicked file as an event, not as an argument.
    file_opened = Signal(str)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_opened.emit(event.file())
        return super().event(event)


def make_application() -> _Application:
    application = _Application(sys.argv[:1])
    application.setApplicationName("GapFill")
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("gapfill")
    application.setWindowIcon(QIcon(str(RESOURCES / "icons" / "gapfill.svg")))
    _favour_the_window(application)
    return application


def _preload(progress: Progress) -> None:
    for name in _PRELOADED:
        progress.check()
        importlib.import_module(f"gapfill_gui.{name}")


def preload(window: MainWindow) -> None:
    """Import on a worker what the first clicks would otherwise wait for."""
    # What has been loaded by then lives to the end, and need never be searched for garbage.
    window.runner.start("preload", Task("", _preload, lambda _: gc.freeze()))


def run(files: Sequence[Path]) -> int:
    application = make_application()
    window = MainWindow()
    sys.excepthook = lambda _kind, error, _traceback: window.show_error(describe(error))
    signal.signal(signal.SIGINT, lambda *_: window.close())

    def stop(number: int) -> None:
        window.projects.autosave_now()
        window.runner.shut_down()
        # Unlike `quit`, this asks nothing, and so leaves the autosave to be recovered.
        application.exit(killed_status(number))

    # Between events, so that no edit is caught half done.
    on_termination(lambda number, _: QTimer.singleShot(0, window, lambda: stop(number)))
    application.commitDataRequest.connect(lambda _: window.projects.autosave_now())
    application.file_opened.connect(lambda name: window.open_paths([Path(name)]))
    window.show()
    QTimer.singleShot(0, window, lambda: window.start(files))
    QTimer.singleShot(_PRELOAD_AFTER_MS, window, lambda: preload(window))
    return application.exec()
