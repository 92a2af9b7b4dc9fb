"""Line and bar charts of a few named series."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from gapfill_gui.ui import theme
from gapfill_gui.ui.widgets.plot import Plot

_SYMBOLS = ("o", "s", "t1", "d")


@dataclass(frozen=True)
class Series:
    """Series of one `group` share a colour and a marker, and differ in `style`, their line.

    `intervals` holds the low and the high end for each point.
    """

    name: str
    x: Sequence[float]
    y: Sequence[float]
    group: int = 0
    style: int = 0
    intervals: Sequence[tuple[float, float]] = ()


class Chart(Plot):
    """The legend stands under the axes, where it hides nothing."""

    def __init__(self, name: str, x_label: str, y_label: str) -> None:
        super().__init__(name, x_label, y_label)
        self.series: Sequence[Series] = ()
        self._legend = pg.LegendItem(colCount=2, verSpacing=-4, labelTextSize="9pt")
        self._legend.setEnabled(False)
        self.item.layout.addItem(self._legend, 4, 1, Qt.AlignmentFlag.AlignHCenter)
        self.item.showGrid(y=True, alpha=0.25)

    def show_series(self, series: Sequence[Series]) -> None:
        self.series = series
        self.redraw()

    def redraw(self) -> None:
        self.item.clear()
        self._legend.clear()
        self._legend.setLabelTextColor(theme.colors().text)
        for place, series in enumerate(self.series):
            self._legend.addItem(self._draw(place, series), series.name)

    def _draw(self, place: int, series: Series) -> pg.GraphicsObject:
        color = theme.colors().nth(series.group)
        x, y = np.array(series.x), np.array(series.y)
        if series.intervals:
            low, high = np.transpose(series.intervals)
            pen = pg.mkPen(theme.colors().tint(color, 0.5))
            self.item.addItem(pg.ErrorBarItem(x=x, y=y, bottom=y - low, top=high - y, pen=pen))
        return self.item.plot(
            x,
            y,
            pen=pg.mkPen(color, width=2, style=Qt.PenStyle(1 + series.style)),
            symbol=_SYMBOLS[series.group % len(_SYMBOLS)],
            symbolSize=7,
            symbolPen=color,
            symbolBrush=theme.colors().surface if series.style else color,
        )


class CalibrationChart(Chart):
    """With the diagonal on which honest probabilities lie."""

    def redraw(self) -> None:
        super().redraw()
        self.item.setRange(xRange=(0, 1), yRange=(0, 1))
        self.item.plot([0, 1], [0, 1], pen=pg.mkPen(theme.colors().muted)).setZValue(-1)


class BarChart(Chart):
    """The series stand side by side at each x; every other group is hatched."""

    def _draw(self, place: int, series: Series) -> pg.GraphicsObject:
        color, width = theme.colors().nth(series.group), 0.8 / len(self.series)
        brush = pg.mkBrush(color)
        if series.group % 2:
            brush.setStyle(Qt.BrushStyle.Dense4Pattern)
        left = np.array(series.x) - 0.4 + place * width
        bars = pg.BarGraphItem(x0=left, width=width, height=series.y, brush=brush, pen=color)
        self.item.addItem(bars)
        return bars
