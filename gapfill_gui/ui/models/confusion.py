"""A confusion matrix, shaded by each true class's shares, with its counts on hover."""

from math import ceil

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QSize
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QToolTip

from gapfill_gui.common.metrics import Confusion
from gapfill_gui.ui import theme
from gapfill_gui.ui.widgets.plot import Plot
from gapfill_gui.ui.widgets.text import tooltip

# The shares that the colour scale names. Shades go by a share's square root, which makes the rare
# mistakes visible beside the diagonal.
_SCALE = (0, 0.01, 0.1, 0.25, 0.5, 0.9)
# As a share of the matrix's width.
_SCALE_WIDTH = 0.03


class ConfusionPlot(Plot):
    def __init__(self, name: str = "confusion matrix") -> None:
        super().__init__(name, "Predicted", "True")
        self.confusion: Confusion | None = None
        self.setMinimumSize(200, 180)
        self.item.invertY()
        # pyqtgraph's own colour bar crashes the interpreter as it exits, so the scale is an image.
        self._cells = pg.ImageItem(axisOrder="row-major")
        self._scale = pg.ImageItem(np.linspace(1, 0, 64)[None], levels=(0, 1))
        self.item.addItem(self._cells)
        self.item.addItem(self._scale)
        self.item.showAxis("right")
        for side in ("left", "bottom", "right"):
            self.item.getAxis(side).setStyle(tickLength=0, hideOverlappingLabels=False)
        self.item.vb.sigResized.connect(self._label_axes)
        self.redraw()

    def show_confusion(self, confusion: Confusion | None) -> None:
        self.confusion = confusion
        self.redraw()

    def sizeHint(self) -> QSize:
        return QSize(400, 360)

    def redraw(self) -> None:
        colors, confusion = theme.colors(), self.confusion
        self.item.setVisible(confusion is not None)
        if confusion is None:
            return
        size = len(confusion.labels)
        shares = confusion.counts / np.maximum(confusion.support, 1)[:, None]
        self._cells.setImage(np.sqrt(shares), levels=(0, 1))
        self._scale.setRect(size * (1 + _SCALE_WIDTH), 0, size * _SCALE_WIDTH, size)
        for image in (self._cells, self._scale):
            image.setColorMap(pg.ColorMap(None, [colors.surface, colors.accent]))
        self.item.setRange(xRange=(0, size * (1 + 2 * _SCALE_WIDTH)), yRange=(0, size), padding=0)
        marks = [(size * (1 - share**0.5), f"{share:.0%}") for share in _SCALE]
        self.item.getAxis("right").setTicks([marks])
        self._label_axes()

    def _label_axes(self) -> None:
        """Where classes are too many for the room, only every second or third is named."""
        if self.confusion is None:
            return
        labels, metrics, area = self.confusion.labels, self.fontMetrics(), self.item.vb.size()
        ticks = [(place + 0.5, label) for place, label in enumerate(labels)]
        widest = max(metrics.horizontalAdvance(label) for label in labels) + 2
        needs = {"left": (metrics.ascent(), area.height()), "bottom": (widest, area.width())}
        for side, (size, room) in needs.items():
            self.item.getAxis(side).setTicks([ticks[:: ceil(size * len(ticks) / max(room, 1))]])

    def text_at(self, point: QPoint) -> str:
        """What the cell under `point` counts, in words."""
        cell = self._cells.mapFromScene(self.mapToScene(point))
        if self.confusion is None or not self._cells.boundingRect().contains(cell):
            return ""
        labels = self.confusion.labels
        true, predicted = (min(int(place), len(labels) - 1) for place in (cell.y(), cell.x()))
        count, support = self.confusion.counts[true, predicted], self.confusion.support[true]
        share = f" ({count / support:.1%})" if support else ""
        return (
            f"True {labels[true]}, predicted {labels[predicted]}: {count:,} of {support:,}{share}"
        )

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tooltip(self.text_at(event.pos())), self)
            return True
        return super().viewportEvent(event)
