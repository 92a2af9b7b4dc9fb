"""Draws a laid-out scaffold in blocks of ten, a row at a time, on the screen or on a page."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from gapfill_gui.filling.flags import FlagKind
from gapfill_gui.filling.fragment_map import FragmentMap
from gapfill_gui.jobs.fill.cells import ChainCells, ResidueConfidence, Slot
from gapfill_gui.jobs.fill.numbering import Numbering
from gapfill_gui.sequences.gap_text import write_gap
from gapfill_gui.ui.fill.look import CENTRE, RIGHT, Look, width_of, write
from gapfill_gui.ui.fill.sequence.fragments import paint_cleavage
from gapfill_gui.ui.fill.sequence.tracks import Tracks
from gapfill_gui.ui.theme import Colors

BLOCK = 10
# A chain of more rows than this has its letters set closer, if that lengthens the rows.
_FEW_ROWS = 3
_READS, _IMGT = "reads", "IMGT"


@dataclass(frozen=True)
class Rows:
    """The optional lines around the residues. They keep their room while results are awaited.

    `numbered` spans the cells that have IMGT numbers: only their rows have a line for those.
    """

    depth: bool = False
    numbered: range = range(0)
    fragments: bool = False

    @classmethod
    def of(cls, depth: bool, numbering: Numbering, fragments: bool) -> "Rows":
        cells = [cell for cell, number in enumerate(numbering.numbers) if number]
        return cls(depth, range(cells[0], cells[-1] + 1) if cells else range(0), fragments)


class SequencePainter:
    def __init__(
        self, layout: ChainCells, tracks: Tracks, rows: Rows, look: Look, width: float
    ) -> None:
        self.layout, self.tracks, self.look = layout, tracks, look
        labels = max(width_of(name, look.small) for name in (_READS, _IMGT))
        self._left = math.ceil(labels) + 5 if rows.depth or rows.numbered else 4
        self._space = round(look.cell * 0.6)

        def columns_at(cell: int) -> int:
            room = width - self._left + self._space - 2
            return BLOCK * max(1, int(room // (BLOCK * cell + self._space)))

        self.cell = look.cell
        if len(layout) > _FEW_ROWS * columns_at(look.cell):
            self.cell = max(range(look.cell, look.narrowest_cell - 1, -1), key=columns_at)
        self.columns = columns_at(self.cell)
        self._block_width = BLOCK * self.cell + self._space
        self._lefts = [
            self._left + column * self.cell + column // BLOCK * self._space
            for column in range(self.columns)
        ]
        self.row_count = math.ceil(len(layout) / self.columns)
        self._bar = round(look.size * 0.4)
        # The flags of cleaved bonds stand clear of the letters, above and below.
        self._flag_room = rows.fragments * round(look.size * 0.35)
        self._letters_top, self._line = look.small_line - 1 + self._flag_room, look.line - 1
        self._bars_top = self._letters_top + self._line + 2 + self._flag_room
        self._depth_top = self._bars_top + self._bar + 1
        self._numbers_top = self._depth_top + rows.depth * (self._bar + 1)
        first, stop = rows.numbered.start, rows.numbered.stop
        self._numbered_rows = range(first // self.columns, math.ceil(stop / self.columns))
        heights = (
            self._numbers_top + 2 + (row in self._numbered_rows) * (look.small_line - 2)
            for row in range(self.row_count)
        )
        # Of each row, and last the bottom of them all.
        self.tops = [0, *accumulate(heights)]
        self._deepest = math.log1p(max(tracks.depth, default=0) or 1)
        fragments = tracks.fragments or FragmentMap((0, 0))
        self._cleaved = {each.position: each.series for each in fragments.cleavages}
        self._shifts = fragments.shifts
        # Known residues that are not drawn as merely given.
        corrected = (layout.cell(each.position) for each in tracks.corrected)
        self._inked = dict.fromkeys(corrected, ResidueConfidence.INFERRED) | {
            ion.position: ResidueConfidence.MEASURED
            for ion in fragments.w_ions
            if layout.letters[ion.position] == ion.residue
        }
        self._modified = {layout.cell(each.position) for each in layout.scaffold.modifications}
        self._modified.update(
            slot.start + placed.position
            for slot in layout.slots
            if slot.fill and not slot.fill.is_unfounded
            for placed in slot.fill.candidate.modifications
        )

    @property
    def height(self) -> int:
        return self.tops[-1]

    def row_height(self, row: int) -> int:
        return self.tops[row + 1] - self.tops[row]

    def rows_from(self, first: int, height: int) -> range:
        """The rows that fit whole into `height`, and at least one."""
        return range(first, max(bisect_right(self.tops, self.tops[first] + height) - 1, first + 1))

    def rows_to(self, last: int, height: int) -> range:
        """As `rows_from`, counting back."""
        first = bisect_right(self.tops, self.tops[last + 1] - height - 1)
        return range(min(first, last), last + 1)

    def box(self, start: int, stop: int) -> QRectF:
        """Around the letters of some cells of one row."""
        row, column = divmod(start, self.columns)
        left, right = self._lefts[column], self._lefts[column + stop - start - 1] + self.cell
        return QRectF(left, self.tops[row] + self._letters_top, right - left, self._line)

    def cell_at(self, point: QPointF) -> int:
        """The nearest cell."""
        row = min(max(bisect_right(self.tops, point.y()) - 1, 0), self.row_count - 1)
        block, inside = divmod(max(point.x() - self._left + self._space / 2, 0), self._block_width)
        column = min(max(int((inside - self._space / 2) // self.cell), 0), BLOCK - 1)
        column = min(int(block) * BLOCK + column, self.columns - 1)
        return min(row * self.columns + column, len(self.layout) - 1)

    def cells_of(self, start: int, stop: int) -> tuple[int, int]:
        """The cells from one known residue to before another."""
        return self.layout.cell(start), self.layout.cell(stop - 1) + 1

    def paint_row(
        self,
        painter: QPainter,
        row: int,
        selected: tuple[int, int] = (0, 0),
        current_gap: int | None = None,
    ) -> None:
        cells = range(row * self.columns, min((row + 1) * self.columns, len(self.layout)))
        slots = self.layout.slots_between(cells.start, cells.stop)
        colors = self.look.colors
        for region in self.tracks.numbering.regions:
            for box in self._boxes(cells, region.start, region.stop):
                box.setBottom(self.tops[row + 1])
                painter.fillRect(box, colors.tint(colors.nth(6), 0.14))
        for box in self._boxes(cells, *selected):
            painter.setPen(colors.accent)
            painter.setBrush(colors.selection)
            painter.drawRect(box.adjusted(0, 0, -1, -1))
        edges = [cells.start, *(edge for s in slots for edge in (s.start, s.stop)), cells.stop]
        for start, stop in zip(edges[::2], edges[1::2], strict=True):
            if start < stop:
                self._paint_known(painter, start, stop)
        for slot in slots:
            self._paint_slot(painter, cells, slot, slot.index == current_gap)
        self._paint_ruler(painter, cells, self._paint_labels(painter, cells, slots, current_gap))
        if self.tracks.depth:
            self._paint_depth(painter, cells)
        self._paint_marks(painter, cells)
        for cell in self._cleaved.keys() & cells:
            after = self.box(cell, cell + 1).adjusted(0, -self._flag_room, 0, self._flag_room)
            paint_cleavage(painter, colors, after, self._cleaved[cell])
        for shift in self._shifts:
            for box in self._boxes(cells, shift.start, shift.stop):
                paint_flag(painter, colors, box, FlagKind.UNUSUAL)
        if row in self._numbered_rows:
            self._paint_numbers(painter, cells)

    def _boxes(self, cells: range, start: int, stop: int) -> Iterator[QRectF]:
        """The part of a span that lies in a row, if any does."""
        start, stop = max(start, cells.start), min(stop, cells.stop)
        if start < stop:
            yield self.box(start, stop)

    def _paint_known(self, painter: QPainter, start: int, stop: int) -> None:
        """A run of known residues in one row. These are most of the cells, so the loop is bare."""
        look, layout = self.look, self.layout
        box = self.box(start, start + 1)
        origin = look.letter_origin(box)
        inset, baseline = origin.x() - box.left(), origin.y()
        painter.setFont(look.letters)
        painter.setPen(look.colors.text)
        for cell, left in zip(
            range(start, stop), self._lefts[start % self.columns :], strict=False
        ):
            if cell not in self._inked:
                painter.drawText(QPointF(left + inset, baseline), layout.letters[cell])
        for cell in self._inked.keys() & range(start, stop):
            box = self.box(cell, cell + 1)
            look.draw_residue(painter, box, layout.letters[cell], self._inked[cell])
        first = layout.position(start)
        shares = self.tracks.conservation[first : first + stop - start]
        self._paint_bars(
            painter, start, shares, self._bars_top, look.colors.tint(look.colors.muted, 0.3)
        )

    def _paint_depth(self, painter: QPainter, cells: range) -> None:
        """On a logarithmic scale: the step from one read to ten matters most."""
        look, depths = self.look, self.tracks.depth[cells.start : cells.stop]
        shares = [math.log1p(depth) / self._deepest for depth in depths]
        color = look.colors.tint(look.colors.success, 0.5)
        self._paint_bars(painter, cells.start, shares, self._depth_top, color)
        area = QRectF(0, self._top(cells) + self._depth_top - 2, self._left, self._bar)
        write(painter, area, _READS, look.colors.muted, look.small)

    def _paint_bars(
        self, painter: QPainter, start: int, shares: Sequence[float], top: int, color: QColor
    ) -> None:
        row, column = divmod(start, self.columns)
        bottom, width = self.tops[row] + top + self._bar, self.cell - 2
        bars = [
            QRect(left + 1, bottom - height, width, height)
            for left, share in zip(self._lefts[column:], shares, strict=False)
            if (height := math.ceil(self._bar * share))
        ]
        if bars:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(color)
            painter.drawRects(bars)

    def _paint_slot(self, painter: QPainter, cells: range, slot: Slot, current: bool) -> None:
        look, colors, fill = self.look, self.look.colors, slot.fill
        start, stop = max(slot.start, cells.start), min(slot.stop, cells.stop)
        for cell in range(start, stop):
            box, offset = self.box(cell, cell + 1), cell - slot.start
            if not fill or fill.is_unfounded:
                look.draw_letter(painter, box, "?", colors.gap, look.letters)
                continue
            confidence = fill.confidences[offset]
            if fill.accepted:
                # The wash runs on across the space between two blocks.
                wash = self.box(cell, min(cell + 2, stop))
                painter.fillRect(wash, look.inks[confidence].wash)
            look.draw_residue(painter, box, self.layout.letters[cell], confidence, washed=False)
            chance = fill.candidate.residue_probabilities[offset : offset + 1]
            self._paint_bars(painter, cell, chance, self._bars_top, look.inks[confidence].color)
        accepted = bool(fill and fill.accepted)
        pen = QPen(self._slot_color(slot, current), 2.0 if current else 1.0)
        if not accepted:
            pen.setDashPattern([2, 1.5] if current else [3, 2])
        painter.setPen(pen)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        inset = 0 if current else 0.5
        painter.drawRoundedRect(self.box(start, stop).adjusted(inset, inset, -inset, -inset), 3, 3)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def _slot_color(self, slot: Slot, current: bool) -> QColor:
        colors = self.look.colors
        if current:
            return colors.accent
        return colors.muted if slot.fill and slot.fill.accepted else colors.gap

    def _paint_labels(
        self, painter: QPainter, cells: range, slots: list[Slot], current_gap: int | None
    ) -> list[QRectF]:
        """Each gap's number and size above it, as far as there is room. Returns the room taken."""
        font, taken = self.look.small_strong, []
        starting = [slot for slot in slots if slot.start in cells]
        lefts = [self.box(slot.start, slot.start + 1).left() for slot in starting]
        limits = [*lefts[1:], self._lefts[-1] + self.cell + 4]
        for slot, left, limit in zip(starting, lefts, limits, strict=False):
            number = f"{'✓' if slot.fill and slot.fill.accepted else ''}{slot.index + 1}"
            text = f"{number} · {write_gap(slot.gap)}"
            if left + width_of(text, font) + 4 > limit:
                text = number
            area = QRectF(left, self._top(cells), width_of(text, font), self.look.small_line)
            write(painter, area, text, self._slot_color(slot, slot.index == current_gap), font)
            taken.append(area.adjusted(-5, 0, 5, 0))
        return taken

    def _top(self, cells: range) -> int:
        return self.tops[cells.start // self.columns]

    def _paint_ruler(self, painter: QPainter, cells: range, taken: list[QRectF]) -> None:
        look = self.look
        for cell in cells[BLOCK - 1 :: BLOCK]:
            text = str(cell + 1)
            width = width_of(text, look.small)
            right = self.box(cell, cell + 1).right() - 1
            area = QRectF(right - width, self._top(cells), width, look.small_line)
            if not any(area.intersects(label) for label in taken):
                write(painter, area, text, look.colors.muted, look.small, RIGHT)

    def _paint_marks(self, painter: QPainter, cells: range) -> None:
        """A wave under suspect stretches, and the marks of flagged ones.

        Unordered stretches have dots under them, and modifications a spot.
        """
        colors = self.look.colors
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        first, last = self.layout.position(cells.start), self.layout.position(cells.stop)
        painter.setPen(QPen(colors.error, 1.2))
        for suspect in self.tracks.suspects:
            if suspect.start <= last and suspect.stop >= first:
                for box in self._boxes(cells, *self.cells_of(suspect.start, suspect.stop)):
                    painter.drawPolyline(wave(box))
        for flag in self.tracks.flags:
            if flag.start <= last and flag.stop >= first:
                for box in self._boxes(cells, *self.cells_of(flag.start, flag.stop)):
                    paint_flag(painter, colors, box, flag.kind)
        painter.setPen(QPen(colors.muted, 1.4, Qt.PenStyle.DotLine))
        for span in self.layout.scaffold.unordered:
            for box in self._boxes(cells, *self.cells_of(*span)):
                painter.drawLine(box.bottomLeft(), box.bottomRight())
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colors.gap)
        for cell in self._modified.intersection(cells):
            painter.drawEllipse(self.box(cell, cell + 1).topRight() + QPointF(-1.5, 2.5), 2.3, 2.3)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def _paint_numbers(self, painter: QPainter, cells: range) -> None:
        look, tracks, muted = self.look, self.tracks, self.look.colors.muted
        top = self._top(cells)
        numbering = tracks.numbering
        numbers = numbering.numbers[cells.start : cells.stop]
        if not any(numbers):
            return
        line = QRectF(0, top + self._numbers_top, self._left, look.small_line)
        write(painter, line, _IMGT, muted, look.small)
        taken = []
        for region in numbering.regions:
            for box in self._boxes(cells, region.start, region.stop):
                taken.append(QRectF(box.left(), line.top(), box.width(), line.height()))
                ends = numbering.numbers[region.start], numbering.numbers[region.stop - 1]
                text = f"{region.name} {ends[0]}–{ends[1]}" if all(ends) else region.name
                if width_of(text, look.small_strong) > box.width():
                    text = region.name
                write(painter, taken[-1], text, look.colors.nth(6), look.small_strong, CENTRE)
        for cell, number in zip(cells, numbers, strict=False):
            if number == "1" or (number.isdecimal() and number.endswith("0")):
                width = width_of(number, look.small)
                centre = self.box(cell, cell + 1).center().x()
                area = QRectF(centre - width / 2, line.top(), width, line.height())
                if not any(area.intersects(label) for label in taken):
                    write(painter, area, number, muted, look.small, CENTRE)


def paint_flag(painter: QPainter, colors: Colors, box: QRectF, kind: FlagKind) -> None:
    """A bracket over residues that no read holds, and a thick line under those worth checking."""
    box = box.adjusted(1, 0.5, -1, -1)
    if kind is FlagKind.UNCOVERED:
        painter.setPen(QPen(colors.muted, 1.2))
        drop = QPointF(0, 4)
        left, right = box.topLeft(), box.topRight()
        painter.drawPolyline([left + drop, left, right, right + drop])
    else:
        painter.fillRect(QRectF(box.left(), box.bottom(), box.width(), 2.5), colors.warning)


def wave(box: QRectF) -> list[QPointF]:
    """A spelling checker's underline."""
    steps = range(int(box.width() / 2.5) + 1)
    return [QPointF(box.left() + 2.5 * step, box.bottom() - 2 + step % 2 * 2.2) for step in steps]
