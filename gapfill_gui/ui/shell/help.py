"""The manual, read from the installed copy."""

from typing import Any

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
    QKeySequence,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QLineEdit, QTextBrowser, QWidget

from gapfill_gui.common.shipped import MANUAL
from gapfill_gui.ui import theme
from gapfill_gui.ui.widgets.controls import action_button, button, column, row
from gapfill_gui.ui.widgets.icons import icon
from gapfill_gui.ui.workspace import make_action

_PICTURE_WIDTH = 800


class _Pages(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Manual")
        self.document().setDocumentMargin(24)
        self.anchorClicked.connect(self._follow)
        self.sourceChanged.connect(self._typeset)

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        resource = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource.value or resource is None:
            return resource
        image, ratio = QImage.fromData(resource), self.devicePixelRatioF()
        if image.width() > _PICTURE_WIDTH:
            smooth = Qt.TransformationMode.SmoothTransformation
            image = image.scaledToWidth(round(_PICTURE_WIDTH * ratio), smooth)
            image.setDevicePixelRatio(ratio)
        return image

    def _follow(self, link: QUrl) -> None:
        target = self.source().resolved(link)
        if target.isLocalFile():
            self.setSource(target)
        else:
            QDesktopServices.openUrl(target)

    def _typeset(self) -> None:
        """Qt sets Markdown tightly, and gives its headings no anchors."""
        document = self.document()
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                style = frame.format()
                style.setCellPadding(5)
                style.setTopMargin(8)
                style.setBottomMargin(8)
                style.setBorderCollapse(True)
                style.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
                style.setBorderBrush(theme.colors().border)
                frame.setFormat(style)
        block = document.begin()
        while block.isValid():
            if block.blockFormat().headingLevel():
                spacing = QTextBlockFormat()
                spacing.setTopMargin(20 if block.position() else 0)
                spacing.setBottomMargin(8)
                QTextCursor(block).mergeBlockFormat(spacing)
                words = "".join(c for c in block.text().lower() if c.isalnum() or c in " -")
                if words.replace(" ", "-") == self.source().fragment():
                    top = document.documentLayout().blockBoundingRect(block).top()
                    self.verticalScrollBar().setValue(round(top))
            block = block.next()


class HelpWindow(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window, windowTitle="GapFill manual")
        self.pages = _Pages()
        back = make_action(self, "Back", self.pages.backward, QKeySequence.StandardKey.Back)
        back.setIcon(icon("back"))
        back.setEnabled(False)
        self.pages.backwardAvailable.connect(back.setEnabled)
        self._search = QLineEdit(placeholderText="Find on this page", clearButtonEnabled=True)
        self._search.returnPressed.connect(self._find)
        self.addActions(
            [
                make_action(self, "Find", self._search.setFocus, QKeySequence.StandardKey.Find),
                make_action(self, "Close", self.close, "Esc"),
            ]
        )
        tools = row(action_button(back), button("Contents", self.show_page), None, self._search)
        self.setLayout(column(tools, self.pages, margin=10))
        self.resize(QSize(_PICTURE_WIDTH + 100, 720).boundedTo(parent.size()))

    def show_page(self, page: str = "index.md") -> None:
        self.show()
        self.pages.setSource(QUrl.fromLocalFile(f"{MANUAL}/").resolved(QUrl(page)))
        self.pages.setFocus()
        self.raise_()
        self.activateWindow()

    def _find(self) -> None:
        if not self.pages.find(self._search.text()):
            self.pages.moveCursor(QTextCursor.MoveOperation.Start)
            self.pages.find(self._search.text())
