"""The fonts and colours of the drawings that the window and the report share."""

from dataclasses import dataclass
from typing import ClassVar

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontInfo, QFontMetricsF, QGuiApplication, QPainter

from gapfill_gui.jobs.fill.cells import ResidueConfidence, spelled
from gapfill_gui.ui import theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter


def _sized(font: QFont, pixels: float, bold: bool = False, italic: bool = False) -> QFont:
    font = QFont(font)
    font.setPixelSize(round(pixels))
    font.setBold(bold)
    font.setItalic(italic)
    # Ligatures and alternate signs would spoil text that is searched for or copied in a PDF.
    for feature in ("calt", "liga"):
        font.setFeature(QFont.Tag(feature), 0)
    return font


@dataclass(frozen=True)
class Ink:
    """How residues of one confidence are drawn. Case, weight and hatching repeat the colour."""

    color: QColor
    font: QFont
    wash: QColor
    hatch: QBrush | None = None


class Look:
    """Sizes are in pixels, so that a drawing measures the same on the screen and on a page."""

    _latest: ClassVar["Look | None"] = None

    def __init__(self, colors: theme.Colors, size: float) -> None:
        self.colors, self.size = colors, size
        plain, fixed = QGuiApplication.font(), theme.monospace()
        self.text, self.strong = _sized(plain, size), _sized(plain, size, bold=True)
        self.small = _sized(plain, size * 0.8)
        self.small_strong = _sized(plain, size * 0.8, bold=True)
        self.letters = _sized(fixed, size * 1.15)
        self.bold_letters = _sized(fixed, size * 1.15, bold=True)
        metrics = QFontMetricsF(self.letters)
        self._advance, self._cap_height = metrics.horizontalAdvance("M"), metrics.capHeight()
        self.cell = round(self._advance * 1.2)
        self.narrowest_cell = round(self._advance)
        self.line = round(size * 1.55)
        self.small_line = round(size * 1.1)
        hatch = QBrush(colors.tint(colors.guess, 0.35), Qt.BrushStyle.BDiagPattern)
        slanted = _sized(fixed, size * 1.15, italic=True)
        self.inks = {
            confidence: Ink(color, font, colors.tint(color, 0.17), pattern)
            for confidence, color, font, pattern in (
                (ResidueConfidence.MEASURED, colors.success, self.bold_letters, None),
                (ResidueConfidence.INFERRED, colors.inferred, self.letters, None),
                (ResidueConfidence.GUESSED, colors.guess, slanted, hatch),
            )
        }

    @classmethod
    def of_window(cls) -> "Look":
        wanted = theme.colors(), QFontInfo(QGuiApplication.font()).pixelSize()
        if not cls._latest or (cls._latest.colors, cls._latest.size) != wanted:
            cls._latest = cls(*wanted)
        return cls._latest

    def letter_origin(self, cell: QRectF) -> QPointF:
        centre = cell.center()
        return QPointF(centre.x() - self._advance / 2, round(centre.y() + self._cap_height / 2))

    def draw_letter(
        self, painter: QPainter, cell: QRectF, letter: str, color: QColor, font: QFont
    ) -> None:
        painter.setFont(font)
        painter.setPen(color)
        painter.drawText(self.letter_origin(cell), letter)

    def draw_residue(
        self,
        painter: QPainter,
        cell: QRectF,
        residue: str,
        confidence: ResidueConfidence,
        washed: bool = True,
    ) -> None:
        ink = self.inks[confidence]
        if washed:
            painter.fillRect(cell, ink.wash)
        if ink.hatch:
            painter.fillRect(cell, ink.hatch)
        self.draw_letter(painter, cell, spelled(residue, confidence), ink.color, ink.font)


def write(
    painter: QPainter,
    area: QRectF,
    text: str,
    color: QColor,
    font: QFont,
    alignment: Qt.AlignmentFlag = LEFT,
) -> None:
    """One line of plain text, shortened to fit."""
    painter.setFont(font)
    painter.setPen(color)
    shown = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, area.width() + 1)
    painter.drawText(area, alignment | Qt.TextFlag.TextDontClip, shown)


def width_of(text: str, font: QFont) -> float:
    return QFontMetricsF(font).horizontalAdvance(text)
