"""The status bar: the workspace's own line, and the newest task with its Cancel."""

from collections.abc import Hashable

from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from gapfill_gui.ui.runner import Runner
from gapfill_gui.ui.widgets.controls import button, row
from gapfill_gui.ui.widgets.text import ElidedLabel

_STEPS = 1000


class StatusBar(QStatusBar):
    def __init__(self, runner: Runner) -> None:
        super().__init__(sizeGripEnabled=False)
        self._runner = runner
        self.text = ElidedLabel(role="muted")
        self.text.setContentsMargins(10, 0, 0, 0)
        self.task_text = ElidedLabel()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(150)
        self.cancel_button = button("Cancel", self.cancel_newest, tip="Stop this task (Ctrl+.)")
        self._task = QWidget()
        self._task.setLayout(row(self.task_text, self._bar, self.cancel_button))
        self._task.setContentsMargins(0, 0, 8, 0)
        self.addWidget(self.text, 1)
        self.addPermanentWidget(self._task)
        # The window's content must not jump when a task starts.
        self.setFixedHeight(self.fontMetrics().height() + 18)
        self._task.hide()
        runner.changed.connect(self._refresh)

    def cancel_newest(self) -> None:
        if keys := self._shown_keys():
            self._runner.cancel(keys[-1])

    def _shown_keys(self) -> list[Hashable]:
        return [key for key, task in self._runner.tasks.items() if task.title]

    def _refresh(self) -> None:
        keys = self._shown_keys()
        self._task.setVisible(bool(keys))
        if not keys:
            return
        task = self._runner.tasks[keys[-1]]
        done, total, message = task.progress.latest
        self._bar.setMaximum(_STEPS if total else 0)
        self._bar.setValue(round(_STEPS * done / total) if total else 0)
        text = message or task.title
        if total > 1:
            text += f"  {done / total:.0%}"
        self.task_text.setText(text + (f"  (and {len(keys) - 1} more)" if keys[1:] else ""))
