"""Homologs or reads, aligned under a stretch and its flanks."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from statistics import fmean

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import (
    QGuiApplication,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip, QWidget

from gapfill_gui.filling.results import GapResult
from gapfill_gui.jobs.fill.words import percent
from gapfill_gui.reads.views import Agreement, ReadStack, StackedRead
from gapfill_gui.ui.fill.look import RIGHT, Look, width_of, write
from gapfill_gui.ui.widgets.text import counted, tooltip


class Mark(Enum):
    """How a residue compares with the one above it. The values are the words of the key."""

    AGREES = "agrees"
    DIFFERS = "differs"
    WEIGHS_THE_SAME = "weighs the same"
    DEAMIDATED = "deamidated"


_SAMPLES = {Mark.DIFFERS: "A", Mark.WEIGHS_THE_SAME: "A", Mark.DEAMIDATED: "D"}
_MEANINGS = (
    "Differs: another residue than the one at the top.\n"
    "Weighs the same: I for L, another order, or GG for N.\n"
    "Deamidated: D under N, or E under Q. It is 0.98 Da heavier, and may be damage or the truth."
)


@dataclass(frozen=True)
class Line:
    """`cells` has a column, its text and its mark for each residue."""

    name: str
    figure: str
    tip: str
    cells: Sequence[tuple[int, str, Mark]]


@dataclass(frozen=True)
class Pileup:
    """Lines under `sequence`, whose columns from `start` to before `stop` are selected."""

    sequence: str
    start: int
    stop: int
    heading: str
    lines: Sequence[Line]
    named: bool
    count: str = ""


def homolog_pileup(result: GapResult, fill: str) -> Pileup:
    width = max([len(fill), *(len(row.fill) for row in result.homologs)])
    sequence = result.left + fill.ljust(width, "-") + result.right
    lines = []
    for row in result.homologs:
        letters = row.left.rjust(len(result.left), "-") + row.fill.ljust(width, "-") + row.right
        cells = [
            (column, letter, Mark.AGREES if letter == above else Mark.DIFFERS)
            if {letter, above} != {"I", "L"}
            else (column, letter, Mark.WEIGHS_THE_SAME)
            for column, (letter, above) in enumerate(zip(letters, sequence, strict=False))
        ]
        tip = (
            f"{row.name}\n{row.identity:.0%} identical to the scaffold\n"
            f"{percent(row.weight)} of the weight at this gap"
        )
        lines.append(Line(row.name, f"{row.identity:.0%}", tip, cells))
    start, count = len(result.left), counted(len(lines), "near homolog")
    return Pileup(sequence, start, start + width, "Identity", lines, True, count)


def _mark(residue: str, agreement: Agreement) -> Mark:
    """Deamidation turns N into D and Q into E, and never back: an N under a D differs."""
    if agreement is Agreement.DEAMIDATED:
        return Mark.DEAMIDATED if residue in "DE" else Mark.DIFFERS
    marks = {Agreement.SAME: Mark.AGREES, Agreement.DIFFERENT: Mark.DIFFERS}
    return marks.get(agreement, Mark.WEIGHS_THE_SAME)


def read_pileup(stack: ReadStack) -> Pileup:
    """Reads that hold more of the selected stretch come first, and then the surer ones."""

    def rank(read: StackedRead) -> tuple[int, float]:
        missed = max(read.columns[0] - stack.start, 0) + max(stack.stop - 1 - read.columns[-1], 0)
        return missed, -read.copies * fmean(read.confidence or [1])

    lines = []
    for read in sorted(stack.reads, key=rank):
        cells: dict[int, tuple[int, str, Mark]] = {}
        for residue, column, agreement in zip(
            read.residues, read.columns, read.agreement, strict=True
        ):
            if 0 <= column < len(stack.sequence):
                text = cells[column][1] + residue if column in cells else residue
                cells[column] = column, text, _mark(residue, agreement)
        tip = f"{read.residues}\nRead {counted(read.copies, 'time')}"
        if read.confidence:
            tip += f", mean confidence {fmean(read.confidence):.0%}"
        lines.append(Line(read.residues, f"×{read.copies:,}", tip, list(cells.values())))
    part = f"{len(lines):,} of " if len(lines) < stack.total else ""
    count = part + counted(stack.total, "read")
    return Pileup(stack.sequence, stack.start, stack.stop, "Copies", lines, False, count)


class PileupView(QAbstractScrollArea):
    """The sequence stays at the top, and the names at the left, as the lines scroll."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.pileup = Pileup("", 0, 0, "", (), False)
        # For the caller to place.
        self.key = PileupKey()
        self._look = Look.of_window()

    def set_pileup(self, pileup: Pileup) -> None:
        if pileup != self.pileup:
            self.pileup = pileup
            self.key.set_pileup(pileup)
            self.verticalScrollBar().setValue(0)
            self._fit()
            self.viewport().update()

    def copy(self) -> None:
        """The alignment as text."""
        lines = [f"{self.pileup.sequence}\tscaffold"]
        for line in self.pileup.lines:
            letters = {column: text[0] for column, text, _ in line.cells}
            spelled = "".join(letters.get(at, "-") for at in range(len(self.pileup.sequence)))
            lines.append(f"{spelled}\t{line.figure}\t{line.name}")
        QGuiApplication.clipboard().setText("\n".join(f" {line}" for line in lines))

    @property
    def _left(self) -> float:
        return self._look.size * (10.5 if self.pileup.named else 3.8)

    @property
    def _step(self) -> int:
        return self._look.line - 3

    @property
    def _row_count(self) -> int:
        """How many lines fit whole under the sequence."""
        return max(1, (self.viewport().height() - 2) // self._step - 1)

    def _fit(self) -> None:
        """Keep the selected columns in the middle."""
        pileup, across, down = self.pileup, self.horizontalScrollBar(), self.verticalScrollBar()
        columns = max(1, int((self.viewport().width() - self._left) // self._look.cell))
        rows = self._row_count
        across.setRange(0, max(0, len(pileup.sequence) - columns))
        across.setPageStep(columns)
        across.setValue((pileup.start + pileup.stop - columns) // 2)
        down.setRange(0, max(0, len(pileup.lines) - rows))
        down.setPageStep(rows)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            row = event.pos().y() // self._step - 1
            lines = self.pileup.lines[self.verticalScrollBar().value() :]
            tip = lines[row].tip if 0 <= row < len(lines) else ""
            QToolTip.showText(event.globalPos(), tooltip(tip), self)
            return True
        return super().viewportEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        look = self._look = Look.of_window()
        colors, pileup, area = look.colors, self.pileup, self.viewport().rect()
        first = self.horizontalScrollBar().value()
        shown = range(first, first + int(area.width() - self._left) // look.cell)

        def cell(row: int, column: int) -> QRectF:
            left = self._left + (column - first) * look.cell
            return QRectF(left, row * self._step + 2 * bool(row), look.cell, self._step)

        with QPainter(self.viewport()) as painter:
            painter.fillRect(area, colors.surface)
            gap = cell(0, max(pileup.start, first)).united(cell(0, max(pileup.stop - 1, first)))
            if pileup.stop > first:
                painter.fillRect(
                    gap.adjusted(0, 0, 0, area.height()), colors.tint(colors.accent, 0.09)
                )
            painter.fillRect(QRectF(0, self._step, area.width(), 1), colors.border)
            margin = QRectF(4, 0, self._left - 12, self._step)
            write(painter, margin, pileup.heading, colors.muted, look.small_strong, RIGHT)
            for column, letter in enumerate(pileup.sequence):
                if column in shown:
                    color = colors.accent if pileup.start <= column < pileup.stop else colors.text
                    look.draw_letter(painter, cell(0, column), letter, color, look.bold_letters)
            top = self.verticalScrollBar().value()
            for row, line in enumerate(pileup.lines[top : top + self._row_count], 1):
                margin.moveTop(cell(row, 0).top())
                write(painter, margin, line.figure, colors.muted, look.small, RIGHT)
                if pileup.named:
                    name_area = margin.adjusted(0, 0, -2.6 * look.size, 0)
                    write(painter, name_area, line.name, colors.text, look.small)
                for column, text, mark in line.cells:
                    if column in shown:
                        _paint_cell(painter, look, cell(row, column), text, mark)


class PileupKey(QWidget):
    """How many lines a pileup has, and the marks that they hold, each with its meaning."""

    def __init__(self) -> None:
        super().__init__(toolTip=tooltip(_MEANINGS), accessibleName=_MEANINGS)
        self.count = ""
        self.marks: list[Mark] = []
        self.setFixedHeight(Look.of_window().line - 3)

    def set_pileup(self, pileup: Pileup) -> None:
        held = {mark for line in pileup.lines for _, _, mark in line.cells}
        self.count = pileup.count
        self.marks = [mark for mark in _SAMPLES if mark in held]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        look = Look.of_window()
        words = QRectF(4, 0, width_of(self.count, look.small), self.height())
        with QPainter(self) as painter:
            write(painter, words, self.count, look.colors.muted, look.small)
            for mark in self.marks:
                cell = QRectF(words.right() + 10, 0, look.cell, self.height())
                _paint_cell(painter, look, cell, _SAMPLES[mark], mark)
                words = QRectF(cell.right() + 4, 0, width_of(mark.value, look.small), cell.height())
                write(painter, words, mark.value, look.colors.muted, look.small)


def _paint_cell(painter: QPainter, look: Look, cell: QRectF, text: str, mark: Mark) -> None:
    colors = look.colors
    color, font = colors.muted, look.letters
    if mark is Mark.WEIGHS_THE_SAME:
        color = colors.inferred
        painter.fillRect(QRectF(cell.left() + 1, cell.bottom() - 2, cell.width() - 2, 1), color)
    elif mark is Mark.DEAMIDATED:
        color = colors.warning
        painter.setPen(color)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(cell.adjusted(0, 1, -1, -2))
    elif mark is Mark.DIFFERS and text != "-":
        color, font = colors.error, look.bold_letters
        painter.fillRect(cell.adjusted(0, 1, 0, 0), colors.tint(color, 0.13))
    # Two residues that weigh as one share its cell.
    painter.save()
    painter.translate(cell.topLeft())
    painter.scale(1 / len(text), 1)
    for index, letter in enumerate(text):
        place = QRectF(index * cell.width(), 0, cell.width(), cell.height())
        look.draw_letter(painter, place, letter, color, font)
    painter.restore()
