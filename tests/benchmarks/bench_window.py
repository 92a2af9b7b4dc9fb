"""Start-up, stalls, sorting and saving in the window.

A stall is the longest time for which the window answered no event. Its CPU figures, of the GUI
thread and of the whole process, do not depend on what else the machine is doing.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from tests.benchmarks.measure import measure_call, measure_command, report

START = [sys.executable, "-m", "tests.benchmarks.start_window"]
BARE_QT = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow
application, window = QApplication([]), QMainWindow()
window.show()
application.processEvents()
os._exit(0)
"""
ROWS = 50_000
FILES = 200


def clocks():
    return time.process_time(), time.perf_counter(), time.thread_time()


def watch(window, label, action):
    """Run `action` and whatever it starts, and print the cost and the longest stall."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    from gapfill_gui.ui.runner import Runner

    loop, timer = QEventLoop(), QTimer(timerType=Qt.TimerType.PreciseTimer)
    runners, ticks = window.findChildren(Runner), [clocks()]
    quiet = []

    def tick():
        ticks.append(clocks())
        quiet[:] = [*quiet, True] if all(runner.idle for runner in runners) else []
        if len(quiet) > 2:
            loop.quit()

    timer.timeout.connect(tick)
    timer.start(4)
    action()
    loop.exec()
    timer.stop()
    cpu, wall = (ticks[-1][i] - ticks[0][i] for i in (0, 1))
    stall = [1000 * max(b[i] - a[i] for a, b in pairwise(ticks)) for i in range(3)]
    print(
        f"{label:52}{cpu:8.3f} s CPU {wall:8.3f} s wall   "
        f"stall {stall[2]:4.0f} ms GUI {stall[0]:4.0f} ms CPU {stall[1]:4.0f} ms wall",
        flush=True,
    )


def enlarged(document):
    """As many rows as the largest batch gives, each chain under a file name of its own."""
    from gapfill_gui.formats.structures.sources import SourceFile

    chance, chains, rows = random.Random(0), [], 0
    while rows < ROWS:
        chain, name = chance.choice(document.chains), f"AF-{chance.getrandbits(32):X}-model_v4.cif"
        source = SourceFile(f"/models/{name}")
        copies = tuple(replace(row, source=source) for row in chain.rows)
        chains.append(replace(chain, rows=copies, title=name))
        rows += len(copies)
    return replace(document, chains=(*document.chains, *chains))


def sort_with_qt(table):
    """The usual way: Qt's proxy model over the same rows."""
    from PySide6.QtCore import QSortFilterProxyModel

    proxy = QSortFilterProxyModel()
    proxy.setSourceModel(table.model())
    proxy.sort(0)
    return proxy.rowCount()


def use_the_window(folder, full):
    from PySide6.QtCore import Qt

    from gapfill_gui.common.shipped import RESOURCES
    from gapfill_gui.ui.shell.app import make_application, preload
    from gapfill_gui.ui.shell.main_window import MainWindow
    from gapfill_gui.ui.shell.routing import Place

    application = make_application()
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    watch(window, "start", window.start)
    watch(window, "import the other workspaces", lambda: preload(window))
    watch(window, "open the example of Fill gaps", window.current.open_example)
    window.current.start_over(None)
    watch(window, "show Models", lambda: window.show_place(Place.MODELS))
    watch(window, "show Classify", lambda: window.show_place(Place.CLASSIFY))
    classify = window.current
    table = classify.batch.table
    watch(window, "classify the example", classify.open_example)
    longest = max(range(len(table.rows)), key=lambda i: len(classify.results.rows[i].sequence))
    watch(window, "select the longest chain", lambda: table.select_row(longest))
    trace = classify.inspector.detail.trace
    report("paint its 3D trace", measure_call(trace.repaint, 5))
    cut = next(i for i, row in enumerate(classify.results.rows) if row.number == 2)
    watch(window, "select a chain of two domains", lambda: table.select_row(cut))
    watch(window, "merge them", classify.inspector.merge.trigger)

    examples = sorted((RESOURCES / "examples" / "structures").iterdir())[:3]
    (folder / "batch").mkdir()
    for number in range(FILES):
        example = examples[number % len(examples)]
        shutil.copy(example, folder / "batch" / f"{number}_{example.name}")
    document = classify.document()
    watch(window, f"classify {FILES} files", lambda: window.open_paths([folder / "batch"]))

    from gapfill_gui.project.project_file import Project, save_project

    project = folder / "large.gapfill"
    save_project(Project(classify=enlarged(document)), project)
    window.projects.confirm_leaving = lambda then: then()
    watch(window, f"open a project of {ROWS:,} rows", lambda: window.projects.open(project))
    watch(window, "save it", window.projects.save)
    for name, column in (("file", 0), ("probability", 5)):
        order = Qt.SortOrder.DescendingOrder
        watch(window, f"sort it by {name}", lambda c=column, o=order: table.sortByColumn(c, o))
    watch(window, "filter it", lambda: classify.batch.filter.setText("sandwich"))
    watch(window, "clear the filter", classify.batch.filter.clear)
    watch(window, "select all", table.selectAll)
    watch(window, "copy all", table.copy)
    watch(window, "select a row", lambda: table.select_row(cut - 1))
    watch(window, "reset its boundaries", classify.inspector.reset.trigger)
    watch(window, "list it by protein", lambda: classify.batch.views.setCurrentIndex(1))
    if full:
        report("baseline: sort by file with Qt's proxy", measure_call(lambda: sort_with_qt(table)))
    window.runner.shut_down()
    application.quit()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="add the slow baseline")
    full = parser.parse_args().full
    with tempfile.TemporaryDirectory() as name:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        # An installed copy has its bytecode.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.update(GAPFILL_HOME=name, QT_LOGGING_RULES="default.warning=false")
        report("baseline: an empty Qt window", measure_command([sys.executable, "-c", BARE_QT], 3))
        report("the window, up and painted", measure_command(START, 3))
        use_the_window(Path(name), full)


if __name__ == "__main__":
    main()
