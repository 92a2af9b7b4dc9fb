"""The key to the sequence's marks, for the window and the report."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from gapfill_gui.filling.flags import FlagKind
from gapfill_gui.jobs.fill.cells import GUESS_BELOW, ResidueConfidence
from gapfill_gui.ui.fill.look import Look, width_of, write
from gapfill_gui.ui.fill.sequence.painter import paint_flag, wave
from gapfill_gui.ui.widgets.text import tooltip

_MEANINGS = (
    "Known: given in your scaffold.\n"
    "Measured: shown by your reads or spectra.\n"
    "Inferred: from homologs or mass. So is an I or L that no w ion shows.\n"
    f"Guessed: with no evidence, or a probability under {GUESS_BELOW:.0%}.\n"
    "Not accepted: the best fill of a gap that is still open.\n"
    "Suspect: a known residue that may be misread; click it.\n"
    "Worth checking: unusual beside germlines or homologs, or disputed by reads.\n"
    "No read: none of your reads bears it out. F8 steps through all the doubtful places.\n"
    "Bars: conservation under known residues, probability under filled ones."
)
_FLAGS = {"Worth checking": FlagKind.UNUSUAL, "No read": FlagKind.UNCOVERED}


def paint_legend(painter: QPainter, look: Look, width: float) -> None:
    colors, left = look.colors, 4.0
    names = (
        "Known",
        *(confidence.capitalize() for confidence in ResidueConfidence),
        "Not accepted",
        "Suspect",
        *_FLAGS,
    )
    for name in (*names, "Conservation or probability"):
        cell = QRectF(left, 1, look.cell + 2, look.line - 3)
        words = QRectF(cell.right() + 5, cell.top(), width_of(name, look.small), cell.height())
        if words.right() > width:
            return
        if name.lower() in tuple(ResidueConfidence):
            look.draw_residue(painter, cell, "A", ResidueConfidence(name.lower()))
        elif name == "Not accepted":
            painter.setPen(QPen(colors.gap, 1, Qt.PenStyle.DashLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(cell.adjusted(0, 0, -1, -1))
        elif name in names:
            look.draw_letter(painter, cell, "A", colors.text, look.letters)
        else:
            for step, share in enumerate((0.3, 0.6, 0.45)):
                bar = QRectF(cell.left() + 4 * step, cell.bottom() - 3, 3, -share * cell.height())
                painter.fillRect(bar.normalized(), colors.tint(colors.muted, 0.45))
        if name in _FLAGS:
            paint_flag(painter, colors, cell, _FLAGS[name])
        if name == "Suspect":
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colors.error, 1.2))
            painter.drawPolyline(wave(cell))
            painter.restore()
        write(painter, words, name, colors.muted, look.small)
        left = words.right() + 16


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__(toolTip=tooltip(_MEANINGS), accessibleName=_MEANINGS)
        self.setFixedHeight(Look.of_window().line)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_legend(painter, Look.of_window(), self.width())
