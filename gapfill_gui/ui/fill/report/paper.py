"""A column of text, tables and drawings that runs on over as many pages as it needs."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QPainter, QPdfWriter, QTextLayout, QTextOption

from gapfill_gui.ui.fill.look import RIGHT, Look, write

_LINE_BREAK = "\u2028"


class Paper:
    """All text is drawn as it is: nothing here reads markup."""

    def __init__(self, writer: QPdfWriter, painter: QPainter, look: Look, footer: str) -> None:
        self._writer, self._painter, self.look, self._footer = writer, painter, look, footer
        self.width = float(writer.width())
        self._bottom = writer.height() - 2 * look.line
        self._top, self._page = 0.0, 1
        self._draw_footer()

    def new_page(self) -> None:
        self._writer.newPage()
        self._top, self._page = 0.0, self._page + 1
        self._draw_footer()

    def keep(self, height: float) -> None:
        """Turn the page now, unless so much fits on it."""
        if self._top and self._top + height > self._bottom:
            self.new_page()

    def space(self, height: float) -> None:
        self._top += height

    def draw(self, height: float, paint: Callable[[QPainter], object]) -> None:
        """`paint` draws from the origin down."""
        self.keep(height)
        self._painter.save()
        self._painter.translate(0, self._top)
        paint(self._painter)
        self._painter.restore()
        self._top += height

    def text(
        self, words: str, color: QColor | None = None, font: QFont | None = None, indent: float = 0
    ) -> None:
        if not words:
            return
        layout = QTextLayout(words.replace("\n", _LINE_BREAK), font or self.look.text, self._writer)
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(self.width - indent)
        layout.endLayout()
        for line in map(layout.lineAt, range(layout.lineCount())):
            self.keep(line.height())
            self._painter.setPen(color or self.look.colors.text)
            line.draw(self._painter, QPointF(indent, self._top))
            self._top += line.height() * 1.15

    def heading(self, words: str, scale: float = 1.15, follows: float = 40) -> None:
        """It stays on the page of what `follows` it."""
        font = QFont(self.look.strong)
        font.setPixelSize(round(self.look.size * scale))
        self.space(self.look.size if self._top else 0)
        self.keep(font.pixelSize() * 1.5 + follows)
        self.text(words, font=font)
        self.space(3)

    def pair(self, name: str, value: str, color: QColor | None = None, ems: int = 14) -> None:
        """A name in `color`, with its value in a column that many ems from the margin."""
        look, indent = self.look, self.look.size * ems
        self.keep(look.line)
        top = self._top
        self.text(name, color or look.colors.muted)
        self._top = top
        self.text(value, indent=indent)

    def table(
        self,
        shares: Sequence[float],
        head: Sequence[str],
        rows: Sequence[Sequence[str]],
        fixed: int = -1,
    ) -> None:
        """`shares` divide the width. The column `fixed` holds residues."""
        look = self.look
        for number, cells in enumerate([head, *rows]):
            self.keep(look.line * (1 if number else 2))
            left = 0.0
            for place, (share, cell) in enumerate(zip(shares, cells, strict=True)):
                width = self.width * share / sum(shares)
                font = (
                    look.small_strong
                    if not number
                    else look.letters
                    if place == fixed
                    else look.text
                )
                color = look.colors.text if number else look.colors.muted
                write(
                    self._painter, QRectF(left, self._top, width - 6, look.line), cell, color, font
                )
                left += width
            self._top += look.line
            self._painter.fillRect(QRectF(0, self._top, self.width, 0.5), look.colors.border)

    def _draw_footer(self) -> None:
        look = self.look
        area = QRectF(0, self._writer.height() - look.line, self.width, look.line)
        write(self._painter, area, self._footer, look.colors.muted, look.small)
        write(self._painter, area, f"Page {self._page}", look.colors.muted, look.small, RIGHT)
