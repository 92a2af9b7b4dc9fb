"""Bar charts of a gap's fills and of one fill's residues, for the window and the report."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from PySide6.QtCore import QPointF, QRect, QRectF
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

    def whole_rows(self, area: QRect) -> QRect:
        """A part of the chart, less any fill's row that its top or bottom cuts."""
        line, area = self.look.line, QRect(area)
        if (stop := (area.bottom() + 1) // line) < len(self.fills):
            area.setBottom(stop * line - 1)
        area.setTop(min(math.ceil(area.top() / line), len(self.fills)) * line)
        return area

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

    def runs(self, width: float) -> list[tuple[range, str, QRectF]]:
        """Each row's runs of residues with one source, that source, and the room for them.

        A run has at least the room of its source's name.
        """
        sources = self.fill.sources or ("",) * len(self.fill.sequence)
        runs, start, corner = [], 0, QPointF(4, 0)
        for source, members in groupby(sources):
            stop, least = start + len(list(members)), width_of(source, self.look.small) + 6
            while start < stop:
                if corner.x() > 4 and corner.x() + max(least, self._column) > width - 4:
                    corner = QPointF(4, corner.y() + self._row_height)
                count = min(stop - start, max(1, int((width - 4 - corner.x()) // self._column)))
                room = max(count * self._column, least)
                area = QRectF(corner.x(), corner.y(), room, self._row_height)
                runs.append((range(start, start + count), str(source), area))
                start, corner = start + count, area.topRight()
        return runs

    def _columns(self, width: float) -> list[QRectF]:
        """The room of each residue, with its bar. A short run is centred over its name."""
        return [
            QRectF(
                area.center().x() + (place - len(run) / 2) * self._column,
                area.top(),
                self._column,
                area.height(),
            )
            for run, _, area in self.runs(width)
            for place in range(len(run))
        ]

    def height(self, width: float) -> float:
        return max((area.bottom() for _, _, area in self.runs(width)), default=0)

    def residue_at(self, point: QPointF, width: float) -> int | None:
        return next(
            (at for at, area in enumerate(self._columns(width)) if area.contains(point)), None
        )

    def paint(self, painter: QPainter, width: float) -> None:
        look, fill = self.look, self.fill
        for index, (residue, confidence, column) in enumerate(
            zip(fill.sequence, self.confidences, self._columns(width), strict=True)
        ):
            top = column.bottom() - look.line - look.small_line - 8
            cell = QRectF(column.left(), top, self._column - 3, look.line)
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
        for _, source, area in self.runs(width) if fill.sources else ():
            top = area.bottom() - look.small_line - 6
            painter.fillRect(QRectF(area.left(), top, area.width() - 3, 1), look.colors.muted)
            name = QRectF(area.left(), top + 1, area.width() - 3, look.small_line)
            write(painter, name, source, look.colors.muted, look.small, CENTRE)
