"""A confusion matrix, shaded by each true class's shares, with its counts on hover."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QContextMenuEvent, QFont, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from gapfill_gui.common.metrics import Confusion
from gapfill_gui.ui import theme
from gapfill_gui.ui.widgets.pictures import show_picture_menu
from gapfill_gui.ui.widgets.text import tooltip

_CENTRE = Qt.AlignmentFlag.AlignCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_GUTTER = 4


class ConfusionPlot(QWidget):
    def __init__(self, name: str = "confusion matrix") -> None:
        super().__init__(accessibleName=name, mouseTracking=True)
        self.confusion: Confusion | None = None
        self.setMinimumSize(200, 180)

    def show_confusion(self, confusion: Confusion | None) -> None:
        self.confusion = confusion
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(400, 360)

    def text_at(self, point: QPointF) -> str:
        """What the cell under `point` counts, in words."""
        if self.confusion is None or not (grid := self._grid(self.confusion)).contains(point):
            return ""
        labels, offset = self.confusion.labels, point - grid.topLeft()
        true, predicted = (
            min(int(part * len(labels)), len(labels) - 1)
            for part in (offset.y() / grid.height(), offset.x() / grid.width())
        )
        count, support = self.confusion.counts[true, predicted], self.confusion.support[true]
        share = f" ({count / support:.1%})" if support else ""
        return (
            f"True {labels[true]}, predicted {labels[predicted]}: {count:,} of {support:,}{share}"
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        text = tooltip(self.text_at(event.position()))
        QToolTip.showText(event.globalPosition().toPoint(), text, self)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        show_picture_menu(self, event.globalPos())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.confusion is not None:
            with QPainter(self) as painter:
                grid = self._grid(self.confusion)
                self._paint_titles(painter, grid)
                self._paint_cells(painter, grid, self.confusion)

    def _label_room(self, confusion: Confusion) -> int:
        return max(map(self.fontMetrics().horizontalAdvance, confusion.labels)) + _GUTTER

    def _grid(self, confusion: Confusion) -> QRectF:
        margin = self.fontMetrics().height() + self._label_room(confusion)
        height = self.height() - margin - _GUTTER
        width = min(self.width() - margin - _GUTTER, 2 * height)
        return QRectF(margin + (self.width() - margin - width) / 2, _GUTTER, width, height)

    def _paint_titles(self, painter: QPainter, grid: QRectF) -> None:
        line = self.fontMetrics().height()
        painter.setPen(theme.colors().muted)
        below = QRectF(grid.left(), self.height() - line, grid.width(), line)
        painter.drawText(below, _CENTRE, "Predicted")
        _draw_upright(
            painter,
            QRectF(grid.left() - (self.height() - grid.bottom()), grid.top(), line, grid.height()),
            _CENTRE,
            "True",
        )

    def _paint_cells(self, painter: QPainter, grid: QRectF, confusion: Confusion) -> None:
        colors, size, room = theme.colors(), len(confusion.labels), self._label_room(confusion)
        wide, high = grid.width() / size, grid.height() / size
        font = QFont(self.font())
        font.setPixelSize(max(min(self.fontInfo().pixelSize() - 1, int(min(high, wide))), 5))
        painter.setFont(font)
        measure = painter.fontMetrics().horizontalAdvance
        numbered = measure(str(confusion.counts.max())) < wide - 2 and high > font.pixelSize() + 2
        # The root makes the rare mistakes visible beside the diagonal.
        shades = np.sqrt(confusion.counts / np.maximum(confusion.support, 1)[:, None])
        for true, predicted in np.argwhere(confusion.counts).tolist():
            cell = QRectF(grid.left() + predicted * wide, grid.top() + true * high, wide, high)
            shade = float(shades[true, predicted])
            painter.fillRect(cell, colors.tint(colors.accent, shade))
            if numbered:
                painter.setPen(colors.on_accent if shade > 0.65 else colors.text)
                painter.drawText(cell, _CENTRE, str(confusion.counts[true, predicted]))
        painter.setPen(colors.border)
        painter.drawRect(grid)
        painter.setPen(colors.text)
        level = max(map(measure, confusion.labels)) <= wide
        for place, name in enumerate(confusion.labels):
            beside = QRectF(grid.left() - room, grid.top() + place * high, room - _GUTTER, high)
            painter.drawText(beside, _RIGHT | Qt.TextFlag.TextDontClip, name)
            under = QRectF(grid.left() + place * wide, grid.bottom() + 2, wide, room - 2)
            if level:
                painter.drawText(under, Qt.AlignmentFlag.AlignHCenter, name)
            else:
                _draw_upright(painter, under, _RIGHT, name)


def _draw_upright(painter: QPainter, area: QRectF, alignment: Qt.AlignmentFlag, text: str) -> None:
    painter.save()
    painter.translate(area.bottomLeft())
    painter.rotate(-90)
    turned = QRectF(0, 0, area.height(), area.width())
    painter.drawText(turned, alignment | Qt.TextFlag.TextDontClip, text)
    painter.restore()
