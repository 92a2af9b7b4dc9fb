"""Test on my protein: how far the fillers can be trusted on the user's own sequences."""

import time
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from gapfill_gui.common.errors import InputError
from gapfill_gui.evaluation.simulated_gaps import GapKind
from gapfill_gui.evaluation.trials import Trial
from gapfill_gui.jobs.evaluate import SelfTest, SelfTestSettings, Subject, run_self_test
from gapfill_gui.jobs.fill.words import METHOD_NAMES
from gapfill_gui.ui.models.materials import HomologPage, HomologPicker, Materials
from gapfill_gui.ui.models.page import Stage, sidebar
from gapfill_gui.ui.models.topics import ModelsTopic
from gapfill_gui.ui.runner import TaskProgress
from gapfill_gui.ui.widgets.controls import button, column, row
from gapfill_gui.ui.widgets.empty_state import EmptyState
from gapfill_gui.ui.widgets.forms import choice
from gapfill_gui.ui.widgets.knob_forms import KnobForm, Ticks
from gapfill_gui.ui.widgets.table_view import TableView
from gapfill_gui.ui.widgets.text import counted, label

# Results so far are drawn again only after this many times as long as the last drawing took.
_REST = 20
_KINDS = {
    GapKind.LENGTH: "Length",
    GapKind.MASS: "Mass",
    GapKind.NOMINAL: "Nominal mass",
    GapKind.NOISY: "Mass, noisy flanks",
}
_KIND_TIPS = {
    GapKind.NOMINAL: "A whole number",
    GapKind.NOISY: "Every I written as L, and one pair of neighbours in forty swapped",
}


def _results() -> QWidget:
    from gapfill_gui.ui.models.self_test_results import SelfTestResults

    return SelfTestResults()


def _test(question: dict[str, Any], progress: TaskProgress) -> SelfTest:
    return run_self_test(**question, progress=progress, on_trials=progress.publish)


class SelfTestPage(HomologPage):
    takes_proteins = True

    def __init__(self, materials: Materials) -> None:
        super().__init__(materials)
        self._trials: list[Trial] = []
        self._asked: dict[str, Any] = {}
        self._next_drawing = 0.0
        default = SelfTestSettings()
        self.subject = choice([], lambda _: None)
        self.subject.setAccessibleName("Hide stretches of")
        self.subject.addItems(["", "Held-out homologs"])
        self.methods = Ticks(METHOD_NAMES, default.methods)
        self.kinds = Ticks(_KINDS, default.kinds, _KIND_TIPS)
        self.knobs = KnobForm(default)
        self.test_button = button("Test", self.test_or_cancel, primary=True)
        self.stale = label("These results are for other inputs. Test again.", "warning", wrap=True)
        self.stage = Stage(
            EmptyState(
                "How far can a fill be trusted?",
                "GapFill hides stretches of residues that you already know, fills them by each "
                "method, and counts how often it was right and how honest its probabilities were.",
                {"Try the example": self.open_example},
                "Drop your protein and its homologs, or use those that are open in Fill gaps. "
                "The chemistry is the one set there.",
            ),
            _results,
        )
        settings = sidebar(
            label("Homologs", "section"),
            HomologPicker(materials),
            label("Hide stretches of", "section"),
            self.subject,
            label("Give each gap as its", "section"),
            self.kinds,
            label("Methods", "section"),
            self.methods,
            label("Settings", "section"),
            self.knobs,
            footer=column(self.stale, self.test_button),
        )
        self.setLayout(row(settings, self.stage))
        self.subject.currentIndexChanged.connect(self._refresh)
        for source in (materials, self.methods, self.kinds, self.knobs):
            source.changed.connect(self._refresh)

    def main_table(self) -> TableView | None:
        return self.stage.results().summary if self.stage.has_results else None

    def open_example(self) -> None:
        if self.may_replace_results("Test the example?"):
            self.materials.open_example()
            self.subject.setCurrentIndex(0)
            self.test()

    def test_or_cancel(self) -> None:
        if self.workspace.is_running(ModelsTopic.SELF_TEST):
            self.workspace.cancel(ModelsTopic.SELF_TEST)
        else:
            self.test()

    def test(self) -> None:
        try:
            self._asked = self._question()
        except InputError as error:
            self.workspace.messages.error(str(error), ModelsTopic.SELF_TEST)
            return
        self._trials = []
        self.workspace.run(
            ModelsTopic.SELF_TEST,
            "Testing",
            partial(_test, self._asked),
            self._finish,
            on_partial=self._hear,
            on_error=self._fail,
            on_cancel=lambda: self._show("The test was stopped: these are the gaps filled so far."),
        )
        self.stage.set_working(True)
        self._refresh()

    def _question(self) -> dict[str, Any]:
        materials, trained = self.materials, self.materials.trained
        subject = list(Subject)[self.subject.currentIndex()]
        return {
            "scaffolds": materials.scaffolds if subject == Subject.SCAFFOLDS else (),
            "homologs": materials.homologs,
            "settings": materials.document.settings,
            "test": SelfTestSettings(
                subject, self.methods.value(), self.kinds.value(), **self.knobs.values()
            ),
            # The ensemble of the training page, if it is these homologs'.
            "trained": trained if trained and trained.homologs == materials.homologs else None,
        }

    def _hear(self, batches: list[list[Trial]]) -> None:
        self._trials += [trial for batch in batches for trial in batch]
        if (start := time.monotonic()) >= self._next_drawing:
            self._show("Testing: these are the gaps filled so far.")
            self._next_drawing = start + _REST * min(time.monotonic() - start, 0.2)

    def _finish(self, result: SelfTest) -> None:
        self._trials = list(result.trials)
        self._show(*result.notes)
        if result.failures:
            self.workspace.messages.warning("\n".join(result.failures), ModelsTopic.SELF_TEST)

    def _fail(self, message: str) -> None:
        self.workspace.messages.error(message, ModelsTopic.SELF_TEST)
        self._show("The test ended early: these are the gaps filled so far.")

    def _show(self, *notes: str) -> None:
        if self._trials:
            self.stage.results().show_trials(tuple(self._trials), notes)
        self.stage.set_working(False)
        self._refresh()

    def _is_stale(self) -> bool:
        try:
            return bool(self._trials) and self._asked != self._question()
        except InputError:
            return bool(self._trials)

    def _refresh(self) -> None:
        held = self.materials.scaffolds
        name = held[0].name if len(held) == 1 else counted(len(held), "scaffold")
        self.subject.setItemText(0, f"My known residues ({name})")
        self.test_button.setText(
            "Cancel" if self.workspace.is_running(ModelsTopic.SELF_TEST) else "Test"
        )
        self.stale.setVisible(self._is_stale())
