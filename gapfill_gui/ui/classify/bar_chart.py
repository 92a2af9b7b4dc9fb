"""Labelled bars, for a batch's architectures and for a domain's probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from gapfill_gui.ui import theme
from gapfill_gui.ui.widgets.pictures import show_picture_menu
from gapfill_gui.ui.widgets.text import tooltip

_THICKNESS = 6


@dataclass(frozen=True)
class Bar:
    """`share` of the track is drawn, of which `pale_share` in a paler colour."""

    label: str
    figure: str
    share: float
    pale_share: float = 0.0
    tip: str = ""


class LabelledBars(QWidget):
    clicked = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name)
        self.bars: Sequence[Bar] = ()

    def set_bars(self, bars: Sequence[Bar]) -> None:
        self.bars = bars
        self.setAccessibleDescription("; ".join(f"{bar.label}: {bar.figure}" for bar in bars))
        self.setMinimumHeight(len(bars) * self._pitch())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, metrics = theme.colors(), self.fontMetrics()
        width = self.width() - 4
        with QPainter(self) as painter:
            for index, bar in enumerate(self.bars):
                line = QRectF(0, index * self._pitch(), width, metrics.height())
                room = width - metrics.horizontalAdvance(bar.figure) - 10
                painter.setPen(colors.text)
                painter.drawText(
                    line, metrics.elidedText(bar.label, Qt.TextElideMode.ElideRight, room)
                )
                painter.drawText(line, Qt.AlignmentFlag.AlignRight, bar.figure)
                for share, fill in (
                    (1.0, colors.tint(colors.text, 0.08)),
                    (bar.share, colors.tint(colors.accent, 0.4)),
                    (bar.share - bar.pale_share, colors.accent),
                ):
                    painter.fillRect(QRectF(0, line.bottom() + 2, width * share, _THICKNESS), fill)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (bar := self._at(event.position().y())):
            self.clicked.emit(bar.label)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        show_picture_menu(self, event.globalPos())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (bar := self._at(event.y())):
            QToolTip.showText(event.globalPos(), tooltip(f"{bar.label}\n{bar.tip}".strip()), self)
            return True
        return super().event(event)

    def _pitch(self) -> int:
        return self.fontMetrics().height() + _THICKNESS + 9

    def _at(self, y: float) -> Bar | None:
        index = int(y // self._pitch())
        return self.bars[index] if index < len(self.bars) else None
