"""Short ways to make the buttons, cards and layouts that recur."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QPushButton,
    QScrollArea,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gapfill_gui.ui import preferences
from gapfill_gui.ui.widgets.icons import icon
from gapfill_gui.ui.widgets.text import tooltip

Slot = Callable[[], object]
# `None` is a stretch.
Part = QWidget | QLayout | None


def button(text: str, slot: Slot, primary: bool = False, tip: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("role", "primary" if primary else "")
    widget.setToolTip(tooltip(tip))
    widget.clicked.connect(lambda: slot())
    return widget


def action_button(action: QAction, flat: bool = False) -> QToolButton:
    """A button that follows an action's text, icon and enabled state."""
    widget = QToolButton(autoRaise=flat)
    widget.setDefaultAction(action)
    widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    widget.setIconSize(QSize(19, 16))
    return widget


def icon_button(name: str, tip: str) -> QToolButton:
    """A small flat button with an icon and no text."""
    widget = QToolButton(autoRaise=True)
    widget.setToolTip(tip)
    widget.setAccessibleName(tip)
    widget.setIcon(icon(name, "muted"))
    widget.setIconSize(QSize(14, 14))
    return widget


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], margin: int, spacing: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)


def row(*parts: Part, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    layout = QHBoxLayout()
    _fill(layout, parts, margin, spacing)
    return layout


def column(*parts: Part, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, parts, margin, spacing)
    return layout


def card(*parts: Part, margin: int = 10, spacing: int = 6) -> QFrame:
    """A raised panel with its parts one above another."""
    frame = QFrame()
    frame.setProperty("role", "card")
    frame.setLayout(column(*parts, margin=margin, spacing=spacing))
    return frame


def scrolling(content: QWidget) -> QScrollArea:
    """Lets `content` grow downwards, on whatever background it stands on."""
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    area.setObjectName("scrolling")
    return area


def splitter(
    name: str, orientation: Qt.Orientation, shares: Mapping[Any, int], parent: QWidget | None = None
) -> QSplitter:
    """`shares` maps its panes to their sizes. Changes to them are remembered under `name`."""
    widget = QSplitter(orientation, parent, childrenCollapsible=False)
    widget.setObjectName(name)
    for index, (pane, share) in enumerate(shares.items()):
        widget.addWidget(pane)
        widget.setStretchFactor(index, share)
    # Sizes too large to fit are scaled down in proportion.
    widget.setSizes([share * 10_000 for share in shares.values()])
    preferences.remember_splitter(widget)
    return widget


class Glyph(QWidget):
    """An icon on its own."""

    def __init__(self, icon: QIcon, size: int) -> None:
        super().__init__()
        self._icon = icon
        self.setFixedSize(QSize(size, size))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())
