"""Retake the manual's screenshots, from the shipped examples and simulated fragments.

python packaging/take_screenshots.py [SCENE...]

Run it in a checkout: the fragments come from the tests' simulator. It needs ImageMagick, which
reduces each picture to 256 colours and a third of its size.
"""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from gapfill_gui.common.shipped import MANUAL
from gapfill_gui.formats.kinds import Kind
from gapfill_gui.ui import preferences
from gapfill_gui.ui.fill.opening import EXAMPLE
from gapfill_gui.ui.fill.path import Page
from gapfill_gui.ui.shell.app import make_application
from gapfill_gui.ui.shell.main_window import MainWindow
from gapfill_gui.ui.shell.routing import Place
from gapfill_gui.ui.theme import Scheme
from tests.filling.evidence.top_down_samples import msalign, scans_of
from tests.filling.globins import BETA

# A screen of 1366x768, less the title bar.
SIZE = (1366, 736)
# Long enough for what the window puts off, such as the batch's chart.
_PAUSE_MS = 400
# The average mass of haemoglobin beta with one oxidation.
_INTACT_MASS = "15883.2"

# Sets the window up step by step. After each it yields the name of a picture to take, or None.
Scene = Callable[[MainWindow, Path], Iterator[str | None]]


def settle(window: MainWindow) -> None:
    quiet = 0
    while quiet < 2:
        loop = QEventLoop()
        QTimer.singleShot(_PAUSE_MS, loop.quit)
        loop.exec()
        quiet = quiet + 1 if window.runner.idle else 0


def antibody(window: MainWindow, scratch: Path) -> Iterator[str | None]:
    workspace = window.show_place(Place.FILL)
    workspace.open_antibody_example()
    yield None
    workspace.editor.evidence.setCurrentWidget(workspace.editor.reads)
    yield "antibody-assembled"
    workspace.messages.clear()
    workspace.commands.accept_best.trigger()
    yield None
    workspace.commands.check.trigger()
    yield "antibody-check"


def proteoform(window: MainWindow, scratch: Path) -> Iterator[str | None]:
    """The example's globins stand in for Swiss-Prot."""
    workspace, fragments = window.show_place(Place.FILL), scratch / "simulated_fragments.msalign"
    fragments.write_text(msalign(scans_of(BETA, count=2, reach=4000)))
    scaffold, globins = (Path(str(each.path)) for each in EXAMPLE)
    preferences.choose_database(globins)
    workspace.open_text(scaffold.read_text(), Kind.SCAFFOLDS)
    yield None
    window.open_paths([fragments])
    workspace.editor.turn_to(Page.HITS)
    workspace.messages.clear()
    yield "proteoform-homologs"
    workspace.editor.turn_to(Page.FILLS)
    workspace.session.select_gap(1)
    yield "fill"
    workspace.editor.turn_to(Page.INTACT)
    workspace.editor.intact.form.mass.insert(_INTACT_MASS)
    window.enter_typed_values()
    yield "proteoform-mass"


def structures(window: MainWindow, scratch: Path) -> Iterator[str | None]:
    workspace = window.show_place(Place.CLASSIFY)
    workspace.open_example()
    yield None
    rows = workspace.results.rows
    protease = next(i for i, row in enumerate(rows) if row.source.name.startswith("4ZHL"))
    workspace.batch.table.select_row(protease)
    yield "classify"
    workspace.batch.views.setCurrentIndex(1)
    yield "classify-proteins"


def models(window: MainWindow, scratch: Path) -> Iterator[str | None]:
    window.show_place(Place.MODELS).open_example()
    yield "models"


SCENES: dict[str, Scene] = {
    each.__name__: each for each in (antibody, proteoform, structures, models)
}


def take(scene: Scene, scratch: Path, folder: Path) -> None:
    window = MainWindow(Scheme.LIGHT)
    window.resize(*SIZE)
    window.show()
    window.start()
    for name in scene(window, scratch):
        settle(window)
        if name:
            window.grab().save(full := str(scratch / "full.png"))
            small = f"PNG8:{folder / name}.png"
            subprocess.run(
                ["convert", full, "+dither", "-colors", "256", "-strip", small], check=True
            )
    window.runner.shut_down()
    window.hide()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", help=f"of {', '.join(SCENES)} (default: all)")
    parser.add_argument("--folder", type=Path, default=MANUAL / "images")
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = make_application()
    for name in arguments.scenes or SCENES:
        with tempfile.TemporaryDirectory() as home:
            os.environ.update(GAPFILL_HOME=home, GAPFILL_CACHE=home)
            take(SCENES[name], Path(home), arguments.folder)
    application.quit()


if __name__ == "__main__":
    main()
