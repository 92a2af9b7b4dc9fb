"""Takes what is dropped anywhere on a window."""

from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QDropEvent, QWindow
from PySide6.QtWidgets import QWidget

from gapfill_gui.ui.widgets.text import label


def local_paths(content: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]


class DropCatcher(QObject):
    """Listens to the native window, or a text field would take a file's address as its text."""

    dropped = Signal(QMimeData)

    def __init__(self, area: QWidget) -> None:
        """A hint covers `area` while something is held over the window."""
        super().__init__(area)
        self._area = area
        self._hint = label("Drop to open")
        self._hint.setObjectName("dropHint")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._hint.setParent(area)
        self._hint.hide()

    def watch(self, window: QWindow) -> None:
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DragLeave:
            self._hint.hide()
        if not isinstance(event, QDropEvent) or event.source():
            return False
        content = event.mimeData()
        if not content.hasUrls() and not content.hasText():
            return False
        # Never a move: the file manager would delete what was dropped.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if event.type() == QEvent.Type.Drop:
            self._hint.hide()
            self.dropped.emit(content)
        else:
            self._hint.setGeometry(self._area.rect().adjusted(10, 10, -10, -10))
            self._hint.raise_()
            self._hint.show()
        return True
