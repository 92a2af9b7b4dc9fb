"""Labels and tooltips in which a user's `<b>` stays text."""

import html
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel

Role = Literal["", "title", "heading", "section", "muted", "error", "warning", "success"]


def label(text: str = "", role: Role = "", wrap: bool = False) -> QLabel:
    widget = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setText(text)
    widget.setProperty("role", role)
    return widget


def link(text: str, url: str) -> str:
    """Markup for a label of rich text."""
    return f'<a href="{html.escape(url)}">{html.escape(text)}</a>'


def tooltip(text: str) -> str:
    """Tooltips are always open to markup; this one shows `text` as it is, wrapped."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def menu_text(text: str) -> str:
    """For menus, buttons and tabs, where a lone ampersand marks a shortcut."""
    return text.replace("&", "&&")


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "file"), counted(1200, "domain")
    ('1 file', '1,200 domains')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class ElidedLabel(QLabel):
    """One line that gives way to its neighbours, and shows the whole in a tooltip."""

    def __init__(self, text: str = "", role: Role = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        shown = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, area.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), shown)
