"""The fragment map: a flag at each cleaved bond, toward the terminus that its ion holds."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from gapfill_gui.ui.fill.look import Look, width_of, write
from gapfill_gui.ui.theme import Colors
from gapfill_gui.ui.widgets.text import tooltip

# By series: 1 for a flag below and to the right, or -1 for one above and to the left; how far it
# slants outward, as a share of its length; and its colour among the theme's series.
_FLAGS = {"b": (-1, 0.6, 0), "y": (1, 0.6, 0), "c": (-1, 0, 5), "z": (1, 0, 5)}


def paint_cleavage(painter: QPainter, colors: Colors, after: QRectF, series: str) -> None:
    """`after` is the box of the residue that follows the bond."""
    middle, length = QPointF(after.left() + 0.5, after.center().y()), after.width() * 0.4
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for letter in series:
        way, slant, color = _FLAGS[letter]
        corner = middle + QPointF(0, way * (after.height() / 2 - 2.5))
        painter.setPen(QPen(colors.nth(color), 1.2))
        # The stem stops short of the middle, where it would run into the letters.
        foot = (middle + corner) / 2
        painter.drawPolyline([foot, corner, corner + QPointF(way, way * slant) * length])
    painter.restore()


def paint_coverage(painter: QPainter, look: Look, width: float, words: str) -> None:
    """The key to the flags, and then `words`, on one line."""
    left, colors = 4.0, look.colors
    for series in ("by", "cz"):
        box = QRectF(left + look.cell / 2, 2, look.cell, look.line - 4)
        paint_cleavage(painter, colors, box, series)
        name = "/".join(series)
        area = QRectF(box.right() - 3, box.top(), width_of(name, look.small), box.height())
        write(painter, area, name, colors.muted, look.small)
        left = area.right() + 12
    area, metrics = QRectF(left, 2, width - left, look.line - 4), QFontMetrics(look.small)
    shown = metrics.elidedText(words, Qt.TextElideMode.ElideRight, int(area.width()))
    write(painter, area, shown, colors.muted, look.small)


class Coverage(QWidget):
    """The line under the sequence that says how much of it spectra show."""

    def __init__(self) -> None:
        super().__init__(visible=False)
        self.words = ""
        self.setFixedHeight(Look.of_window().line)

    def show_words(self, words: str) -> None:
        self.words = words
        self.setAccessibleName(words)
        self.setToolTip(tooltip(words))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_coverage(painter, Look.of_window(), self.width(), self.words)
