"""Starts the application."""

import gc
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from gapfill_gui import __version__
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.ui.main_window import MainWindow
from gapfill_gui.ui.runner import describe

_COLLECT_MS = 500


def _collect_garbage() -> None:
    for generation in (2, 1, 0):
        if gc.get_count()[generation] > gc.get_threshold()[generation]:
            gc.collect(generation)
            return


def favour_the_window(owner: QObject) -> None:
    """Keep workers from stalling or crashing the GUI thread."""
    # The GUI thread waits this long for the interpreter lock each time that Qt calls into Python.
    sys.setswitchinterval(0.0002)
    # Left automatic, collection would run on workers too, and destroy Qt objects there.
    gc.disable()
    timer = QTimer(owner)
    timer.timeout.connect(_collect_garbage)
    timer.start(_COLLECT_MS)


class _Application(QApplication):
    # macOS hands over a double-clicked file as an event, not as an argument.
    file_opened = Signal(str)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_opened.emit(event.file())
        return super().event(event)


def run(files: Sequence[Path]) -> int:
    application = _Application(sys.argv[:1])
    application.setApplicationName("GapFill")
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("gapfill")
    application.setWindowIcon(QIcon(str(RESOURCES / "icons" / "gapfill.svg")))
    favour_the_window(application)
    window = MainWindow()
    sys.excepthook = lambda _kind, error, _traceback: window.show_error(describe(error))
    signal.signal(signal.SIGINT, lambda *_: window.close())
    application.file_opened.connect(lambda name: window.open_paths([Path(name)]))
    window.show()
    QTimer.singleShot(0, window, lambda: window.start(files))
    return application.exec()
