"""Bar charts of a gap's fills and of one fill's residues, for the window and the report."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gapfill_gui.filling.results import Candidate
from gapfill_gui.jobs.fill.cells import ResidueConfidence
from gapfill_gui.jobs.fill.words import LONG_FILL, SOMETHING_ELSE, differences, percent, starred
from gapfill_gui.ui.fill.look import CENTRE, RIGHT, Look, width_of, write

# In a long fill, only residues less probable than this have their figure written.
_SURE = 0.95


@dataclass(frozen=True)
class RankingChart:
    """A bar a fill: its probability or, where a method gives scores, their terms end to end."""

    fills: Sequence[Candidate]
    remainder: float | None
    look: Look
    current: Candidate | None = None

    @property
    def _terms(self) -> list[str]:
        return list(dict.fromkeys(name for fill in self.fills for name, _ in fill.terms))

    @property
    def _scored(self) -> bool:
        return all(fill.probability is None for fill in self.fills)

    def height(self, width: float) -> float:
        rows = len(self.fills) + (self.remainder is not None)
        legend = self._legend(width)
        return rows * self.look.line + (legend[-1].bottom() + 4 if legend else 0)

    def fill_at(self, y: float) -> Candidate | None:
        row = int(y // self.look.line)
        return self.fills[row] if 0 <= row < len(self.fills) else None

    def paint(self, painter: QPainter, width: float) -> None:
        look, colors = self.look, self.look.colors
        names = [
            (len(fill.sequence) > LONG_FILL and differences(self.fills[0], fill)) or starred(fill)
            for fill in self.fills
        ]
        widths = [width_of(name, look.letters) for name in names]
        left = min(max([*widths, width_of(SOMETHING_ELSE, look.text)]) + 14, width * 0.5)
        track = QRectF(left, 0, width - left - width_of(" −000.00", look.text) - 4, look.line)
        for row, (fill, name) in enumerate(zip(self.fills, names, strict=True)):
            line = QRectF(0, row * look.line, width, look.line)
            if fill == self.current:
                painter.fillRect(line, colors.selection)
            write(
                painter, line.adjusted(4, 0, left - width - 6, 0), name, colors.text, look.letters
            )
            bar = track.translated(0, line.top()).adjusted(0, 4, 0, -4)
            if self._scored:
                self._paint_terms(painter, bar, fill)
                figure = "" if fill.score is None else f"{fill.score:.2f}"
            else:
                self._paint_share(painter, bar, fill.probability or 0.0, True)
                figure = percent(fill.probability)
            write(painter, line.adjusted(0, 0, -4, 0), figure, colors.text, look.text, RIGHT)
        top = len(self.fills) * look.line
        if self.remainder is not None:
            line = QRectF(4, top, width - 8, look.line)
            write(painter, line, SOMETHING_ELSE, colors.muted, look.text)
            bar = track.translated(0, top).adjusted(0, 4, 0, -4)
            self._paint_share(painter, bar, self.remainder, False)
            write(painter, line, percent(self.remainder), colors.muted, look.text, RIGHT)
        for index, (term, area) in enumerate(zip(self._terms, self._legend(width), strict=False)):
            area = area.translated(0, top + 4)
            painter.fillRect(QRectF(area.left(), area.center().y() - 4, 8, 8), colors.nth(index))
            write(painter, area.adjusted(12, 0, 0, 0), term, colors.muted, look.small)

    def _legend(self, width: float) -> list[QRectF]:
        areas: list[QRectF] = []
        corner = QPointF(4, 0)
        for term in self._terms if self._scored else ():
            needed = width_of(term, self.look.small) + 24
            if corner.x() + needed > width and areas:
                corner = QPointF(4, corner.y() + self.look.small_line)
            areas.append(QRectF(corner.x(), corner.y(), needed, self.look.small_line))
            corner += QPointF(needed, 0)
        return areas

    def _paint_share(self, painter: QPainter, track: QRectF, share: float, listed: bool) -> None:
        colors = self.look.colors
        painter.fillRect(track, colors.tint(colors.text, 0.06))
        bar = QRectF(track.left(), track.top(), track.width() * share, track.height())
        painter.fillRect(bar, colors.accent if listed else colors.tint(colors.muted, 0.6))

    def _paint_terms(self, painter: QPainter, track: QRectF, fill: Candidate) -> None:
        """Terms that add to the score run right from zero, and those that take from it left."""
        gains = max(sum(max(value, 0) for _, value in each.terms) for each in self.fills)
        losses = max(sum(max(-value, 0) for _, value in each.terms) for each in self.fills)
        scale = track.width() / (gains + losses or 1)
        left = right = zero = track.left() + losses * scale
        for name, value in fill.terms:
            length = abs(value) * scale
            start = right if value > 0 else left - length
            left, right = min(left, start), max(right, start + length)
            bar = QRectF(start, track.top(), max(length - 1, 0), track.height())
            painter.fillRect(bar, self.look.colors.nth(self._terms.index(name)))
        painter.fillRect(
            QRectF(zero - 1, track.top() - 4, 1, self.look.line), self.look.colors.muted
        )


@dataclass(frozen=True)
class ResidueChart:
    """A column a residue: how probable it is, and under it what it came from."""

    fill: Candidate
    confidences: Sequence[ResidueConfidence]
    look: Look

    @property
    def _is_long(self) -> bool:
        return len(self.fill.sequence) > LONG_FILL

    @property
    def _bar(self) -> float:
        if not self.fill.residue_probabilities:
            return 0
        return self.look.size * (1.2 if self._is_long else 2.2)

    @property
    def _column(self) -> float:
        return max(self.look.cell, width_of("99", self.look.small)) + (2 if self._is_long else 9)

    @property
    def _row_height(self) -> float:
        figures = self.look.small_line if self.fill.residue_probabilities else 0
        return figures + self._bar + self.look.line + self.look.small_line + 10

    def _per_row(self, width: float) -> int:
        return max(1, int((width - 8) // self._column))

    def height(self, width: float) -> float:
        return math.ceil(len(self.fill.sequence) / self._per_row(width)) * self._row_height

    def residue_at(self, point: QPointF, width: float) -> int | None:
        column, per_row = int((point.x() - 4) // self._column), self._per_row(width)
        index = int(point.y() // self._row_height) * per_row + column
        return index if 0 <= column < per_row and 0 <= index < len(self.fill.sequence) else None

    def paint(self, painter: QPainter, width: float) -> None:
        look, fill, per_row = self.look, self.fill, self._per_row(width)
        cells = []
        for index, (residue, confidence) in enumerate(
            zip(fill.sequence, self.confidences, strict=True)
        ):
            row, column = divmod(index, per_row)
            top = (row + 1) * self._row_height - look.line - look.small_line - 8
            cell = QRectF(4 + column * self._column, top, self._column - 3, look.line)
            cells.append(cell)
            look.draw_residue(painter, cell, residue, confidence)
            if fill.residue_probabilities:
                chance = fill.residue_probabilities[index]
                height = max(self._bar * chance, 1)
                bar = QRectF(cell.left(), top - 2 - height, cell.width(), height)
                painter.fillRect(bar, look.inks[confidence].color)
                if chance < _SURE or not self._is_long:
                    area = QRectF(bar.left() - 3, bar.top(), bar.width() + 6, -look.small_line)
                    figure = str(min(round(chance * 100), 99))
                    write(painter, area.normalized(), figure, look.colors.muted, look.small, CENTRE)
        self._paint_sources(painter, cells, per_row)

    def _paint_sources(self, painter: QPainter, cells: list[QRectF], per_row: int) -> None:
        """A bracket under each run of residues with one source, named as fully as it has room."""
        look, sources = self.look, self.fill.sources
        starts = [
            at for at in range(len(sources)) if at % per_row == 0 or sources[at] != sources[at - 1]
        ]
        for start, stop in zip(starts, [*starts[1:], len(sources)], strict=False):
            run = cells[start].united(cells[stop - 1])
            painter.fillRect(
                QRectF(run.left(), run.bottom() + 2, run.width(), 1), look.colors.muted
            )
            area = QRectF(run.left(), run.bottom() + 3, run.width(), look.small_line)
            name = str(sources[start])
            shorter = (
                text
                for text in (name, name[:4], name[:3])
                if width_of(text, look.small) <= area.width()
            )
            write(painter, area, next(shorter, name[0]), look.colors.muted, look.small, CENTRE)
