"""An annotated spectrum under its peptide's ion ladder."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from gapfill_gui.filling.evidence.spectra.views import AnnotatedSpectrum
from gapfill_gui.ui import theme
from gapfill_gui.ui.fill.look import Look
from gapfill_gui.ui.widgets.plot import Plot

_LEFT_SERIES = "bc"
_MOST_LABELS = 24


def _series_color(series: str) -> QColor:
    return theme.colors().nth(0 if series in _LEFT_SERIES else 5)


class Ladder(QWidget):
    """Flags point left and down for b and c ions, right and up for y and z ions."""

    def __init__(self) -> None:
        super().__init__(accessibleName="ion ladder")
        self.match: AnnotatedSpectrum | None = None
        self.setFixedHeight(Look.of_window().line + 14)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (match := self.match):
            return
        look = Look.of_window()
        colors, count = look.colors, len(match.peptide)
        step = min(look.cell * 1.7, (self.width() - 8) / count)
        left = (self.width() - step * count) / 2

        def box(start: int, stop: int) -> QRectF:
            return QRectF(left + start * step, 7, (stop - start) * step, look.line)

        with QPainter(self) as painter:
            painter.fillRect(box(match.start, match.stop), colors.tint(colors.accent, 0.13))
            for span in match.unproven:
                painter.fillRect(
                    box(*span), next(ink.hatch for ink in look.inks.values() if ink.hatch)
                )
            for index, letter in enumerate(match.peptide):
                inside = match.start <= index < match.stop
                font = look.bold_letters if inside else look.letters
                look.draw_letter(painter, box(index, index + 1), letter, colors.text, font)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for series, cleavage in {(ion.series, ion.cleavage) for ion in match.ions}:
                way = 1 if series in _LEFT_SERIES else -1
                bond = QPointF(left + cleavage * step, 7 + look.line / 2)
                bend = bond + QPointF(0, way * look.line / 2)
                proven = match.proven[cleavage - 1]
                style = Qt.PenStyle.SolidLine if proven else Qt.PenStyle.DotLine
                painter.setPen(QPen(_series_color(series), 1.6 if proven else 1.0, style))
                painter.drawPolyline([bond, bend, bend + QPointF(-way * step * 0.45, way * 4)])


class SpectrumPlot(Plot):
    """The wheel zooms, a drag pans, and a double click shows the whole again."""

    def __init__(self) -> None:
        super().__init__("spectrum", "m/z")
        self.match: AnnotatedSpectrum | None = None
        self.item.setMouseEnabled(True, False)
        self.item.hideAxis("left")

    def redraw(self) -> None:
        self.item.clear()
        if not (match := self.match):
            return
        colors, mz = theme.colors(), match.spectrum.mz.astype(float)
        heights = match.spectrum.intensity.astype(float) / match.spectrum.intensity.max()

        def draw_peaks(peaks: list[int], color: QColor, width: float) -> None:
            ends = np.column_stack([np.zeros(len(peaks)), heights[peaks]]).ravel()
            pen = pg.mkPen(color, width=width)
            self.item.addItem(
                pg.PlotCurveItem(np.repeat(mz[peaks], 2), ends, connect="pairs", pen=pen)
            )

        draw_peaks(list(range(len(mz))), colors.tint(colors.muted, 0.55), 1)
        for series in sorted({ion.series for ion in match.ions}):
            peaks = [ion.peak for ion in match.ions if ion.series == series]
            draw_peaks(peaks, _series_color(series), 1.6)
        font = Look.of_window().small
        placed: list[tuple[float, float]] = []
        for ion in sorted(match.ions, key=lambda ion: (bool(ion.loss), -heights[ion.peak])):
            place = float(mz[ion.peak]), float(heights[ion.peak])
            crowded = any(
                abs(place[0] - x) < mz[-1] * 0.05 and abs(place[1] - y) < 0.12 for x, y in placed
            )
            if not crowded and len(placed) < _MOST_LABELS:
                text = pg.TextItem(ion.label, _series_color(ion.series), anchor=(0.5, 0.85))
                text.setFont(font)
                text.setPos(*place)
                self.item.addItem(text)
                placed.append(place)
        self._show_all()

    def _show_all(self) -> None:
        if self.match:
            mz = self.match.spectrum.mz.astype(float)
            self.item.setRange(xRange=(mz[0] - 30, mz[-1] + 30), yRange=(0, 1.18), padding=0)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._show_all()
