"""Open the window and leave as soon as it is painted: the start-up that bench_window times."""

import os

from PySide6.QtCore import QTimer

from gapfill_gui.ui.shell import app
from gapfill_gui.ui.shell.main_window import MainWindow


def main():
    start = MainWindow.start

    def start_and_leave(window, files):
        start(window, files)
        window.repaint()
        QTimer.singleShot(0, lambda: os._exit(0))

    MainWindow.start = start_and_leave
    app.run([])


if __name__ == "__main__":
    main()
