"""Retake the manual's screenshots from the shipped examples.

python packaging/take_screenshots.py [NAME...]
"""

import argparse
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from gapfill_gui.common.shipped import MANUAL
from gapfill_gui.ui.shell.app import make_application
from gapfill_gui.ui.shell.main_window import MainWindow
from gapfill_gui.ui.shell.routing import Place
from gapfill_gui.ui.theme import Scheme

SIZE = (1280, 760)
# Long enough for what the window puts off, such as the batch's chart.
_PAUSE_MS = 400


def settle(window: MainWindow) -> None:
    quiet = 0
    while quiet < 2:
        loop = QEventLoop()
        QTimer.singleShot(_PAUSE_MS, loop.quit)
        loop.exec()
        quiet = quiet + 1 if window.runner.idle else 0


def fill(window: MainWindow) -> None:
    window.show_place(Place.FILL).open_example()


def classify(window: MainWindow) -> None:
    workspace = window.show_place(Place.CLASSIFY)
    workspace.open_example()
    settle(window)
    rows = workspace.results.rows
    protease = next(i for i, row in enumerate(rows) if row.source.name.startswith("4ZHL"))
    workspace.batch.table.select_row(protease)


def models(window: MainWindow) -> None:
    window.show_place(Place.MODELS).open_example()


SCENES: dict[str, tuple[Callable[[MainWindow], None], Scheme]] = {
    "fill": (fill, Scheme.LIGHT),
    "classify": (classify, Scheme.LIGHT),
    "models": (models, Scheme.LIGHT),
}


def take(name: str, folder: Path) -> None:
    scene, scheme = SCENES[name]
    window = MainWindow(scheme)
    window.resize(*SIZE)
    window.show()
    window.start()
    scene(window)
    settle(window)
    if not window.grab().save(str(folder / f"{name}.png")):
        raise SystemExit(f"Cannot write to {folder}")
    window.runner.shut_down()
    window.hide()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(SCENES)} (default: all)")
    parser.add_argument("--folder", type=Path, default=MANUAL / "images")
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    os.environ.update(QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="1.5")
    application = make_application()
    for name in arguments.names or SCENES:
        with tempfile.TemporaryDirectory() as home:
            os.environ["GAPFILL_HOME"] = home
            take(name, arguments.folder)
    application.quit()


if __name__ == "__main__":
    main()
