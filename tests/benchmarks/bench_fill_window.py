"""The Fill gaps workspace: how long each action takes, and the longest that the window stalls.

A stall is the longest turn of the event loop, or the action's own call, on the GUI thread. Its CPU
time is the window's own work; its wall time adds waiting for the interpreter lock and for a core.
"""

import os
import random
import tempfile
import time
from functools import partial
from pathlib import Path

from gapfill_gui.training.data import data_folder

RESIDUES, GAPS = 35_000, 200


class Driver:
    def __init__(self):
        from gapfill_gui.ui.shell.app import make_application, preload
        from gapfill_gui.ui.shell.main_window import MainWindow
        from gapfill_gui.ui.shell.routing import Place

        self.application = make_application()
        self.window = MainWindow()
        self.window.resize(1920, 1080)
        self.window.show()
        self.window.start()
        self.workspace = self.window.show_place(Place.FILL)
        self.session, self.edits = self.workspace.session, self.workspace.commands.edits
        preload(self.window)
        while not self.window.runner.idle:
            time.sleep(0.01)
            self.application.processEvents()

    def time(self, label, *actions, until=None):
        """Do each action, and let the window run until `until` holds or it has nothing to do."""
        stalls, answered = [], None
        cpu, wall = time.process_time(), time.perf_counter()

        def turn(call):
            own, clock = time.thread_time(), time.perf_counter()
            call()
            stalls.append((time.thread_time() - own, time.perf_counter() - clock))

        for action in actions:
            turn(action)
            turn(self.application.processEvents)
        while not self.window.runner.idle:
            time.sleep(0.002)
            turn(self.application.processEvents)
            if until and not answered and until():
                answered = time.process_time(), time.perf_counter()
        turn(self.application.processEvents)
        ends = answered or (time.process_time(), time.perf_counter())
        cpu, wall = (ends[0] - cpu) / len(actions), (ends[1] - wall) / len(actions)
        own, clock = map(max, zip(*stalls, strict=True))
        print(
            f"{label:46}{cpu:7.3f} s CPU {wall:7.3f} s wall; "
            f"longest stall {own * 1e3:4.0f} ms CPU {clock * 1e3:4.0f} ms wall",
            flush=True,
        )

    def has_fills(self):
        return self.session.gap_result is not None

    def open(self, label, *paths):
        self.workspace.set_document(None)
        self.time(label, lambda: self.window.open_paths(paths), until=self.has_fills)

    def exercise(self):
        from gapfill_gui.sequences.types import Gap
        from gapfill_gui.ui.fill.path import Page

        session, editor = self.session, self.workspace.editor
        bar = editor.sequence.view.verticalScrollBar()
        self.time("  select another gap", *[lambda: self.edits.step(1)] * 5)
        self.time("  accept a fill", self.edits.accept)
        self.time("  drag over one more residue", *[self._stretch(n) for n in range(1, 11)])
        self.time(
            "  mark a gap", lambda: self.edits.set_gap(Gap(12, (10, 10))), until=self.has_fills
        )
        self.time("  edit it", lambda: self.edits.set_gap(Gap(12, (9, 9))), until=self.has_fills)
        self.time("  undo", session.workspace.undo_stack.undo, until=self.has_fills)
        for page in Page:
            self.time(f"  turn to {page.name.lower()}", partial(editor.turn_to, page))
        editor.turn_to(Page.FILLS)
        for index in filter(editor.evidence.isTabVisible, range(editor.evidence.count())):
            title = editor.evidence.tabText(index).lower()
            self.time(f"  show the {title}", partial(editor.evidence.setCurrentIndex, index))
        self.time("  accept the best fills", self.edits.accept_best)
        if bar.maximum():
            self.time("  scroll a page", *[lambda: bar.setValue(bar.value() + bar.pageStep())] * 30)

    def _stretch(self, length):
        return lambda: self.session.select_stretch(12, 12 + length)


def _long_scaffold(family, path):
    """Domains of one family end to end, as in titin."""
    from gapfill_gui.formats.sequences.files import read_records

    records, choose = read_records(family).items, random.Random(1).choice
    chain = "".join(choose(records).residues for _ in range(RESIDUES // 50))
    chain = "".join(letter for letter in chain if letter not in "BXZ")[:RESIDUES]
    step = RESIDUES // GAPS
    path.write_text("".join(chain[at : at + step - 5] + "XXXXX" for at in range(0, RESIDUES, step)))
    return path


def main():
    gaps = data_folder() / "gaps"
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GAPFILL_HOME"] = folder
        driver = Driver()
        driver.time("Open the example", driver.workspace.open_example, until=driver.has_fills)
        driver.exercise()
        driver.workspace.set_document(None)
        driver.time("Assemble the antibody example", driver.workspace.open_antibody_example)
        driver.exercise()
        case = gaps / "peptide_cases" / "trastuzumab"
        files = [case / name for name in ("mass.fasta", "homologs.fasta.gz", "peptides.csv")]
        driver.open("Open a heavy chain, its homologs and reads", *files)
        driver.exercise()

        from gapfill_gui.common.shipped import RESOURCES

        globins = RESOURCES / "examples" / "globins.fasta"
        long = _long_scaffold(globins, Path(folder, "long.txt"))
        driver.open(f"Open {RESIDUES:,} residues with {GAPS} gaps", long, globins)
        driver.exercise()
        driver.window.runner.shut_down()


if __name__ == "__main__":
    main()
