"""The status bar: the workspace's banners and its own line, and the newest task with its Cancel."""

from collections.abc import Hashable

from PySide6.QtGui import QMoveEvent, QResizeEvent
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from gapfill_gui.ui.runner import Runner
from gapfill_gui.ui.widgets.controls import button, row
from gapfill_gui.ui.widgets.messages import MessageTray
from gapfill_gui.ui.widgets.text import ElidedLabel
from gapfill_gui.ui.workspace import Workspace

_STEPS = 1000
# The share of the width that banners take. The rest is for the task and its Cancel.
_TRAY_SHARE = 0.72


class StatusBar(QStatusBar):
    def __init__(self, runner: Runner) -> None:
        super().__init__(sizeGripEnabled=False)
        self._runner = runner
        self._tray: MessageTray | None = None
        self.text = ElidedLabel(role="muted")
        self.task_text = ElidedLabel()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(90)
        self.cancel_button = button("Cancel", self.cancel_newest, tip="Stop this task (Ctrl+.)")
        self._task = QWidget()
        self._task.setLayout(row(self.task_text, self._bar, self.cancel_button))
        self._task.setContentsMargins(0, 0, 8, 0)
        self.addWidget(self.text, 1)
        self.addPermanentWidget(self._task)
        # The window's content must not jump when a task starts. Two lines of a banner fit.
        self.setFixedHeight(2 * self.fontMetrics().height() + 12)
        self._task.hide()
        runner.changed.connect(self._refresh)

    def follow(self, workspace: Workspace) -> None:
        self.text.setText(workspace.status)
        if self._tray is not workspace.messages:
            if self._tray:
                self._tray.changed.disconnect(self._place_tray)
                self._tray.hide()
            self._tray = workspace.messages
            self._tray.setParent(self.window())
            self._tray.changed.connect(self._place_tray)
            self._place_tray()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_tray()

    def moveEvent(self, event: QMoveEvent) -> None:
        self._place_tray()

    def _place_tray(self) -> None:
        """Over the left of the bar, and rising above it only for a long message."""
        if not (tray := self._tray):
            return
        width = round(self.width() * _TRAY_SHARE) if tray.banners else 0
        # First, since a hidden banner's buttons count as taking no room.
        tray.setVisible(bool(width))
        if width:
            height = max(tray.heightForWidth(width), tray.minimumSizeHint().height())
            bottom = self.geometry().bottom() - max((self.height() - height) // 2 - 1, 1)
            tray.setGeometry(6, bottom - height + 1, width, height)
            tray.raise_()
        self.text.setContentsMargins(width + 12, 0, 0, 0)
        self._task.setMaximumWidth(self.width() - width - 12)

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
