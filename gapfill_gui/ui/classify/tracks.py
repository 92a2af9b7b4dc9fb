"""The tracks that run along a chain, where they lie and how they are painted."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from gapfill_gui.ui import theme
from gapfill_gui.ui.classify.selection import ChainSelection, band_color, domain_color, plddt_bands

LINE_GAP = 8
_CENTRE = Qt.AlignmentFlag.AlignCenter
_RULER_STEPS = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 50_000)
_RULER_SPACING = 60


class Track(Enum):
    RULER = "", "Residue numbers, as the file gives them."
    RESIDUES = "Sequence", "Residues in no domain are grey."
    BLOCKS = "Blocks", "Protein Blocks: m is helix, d is strand, and Z is undefined."
    PLDDT = "pLDDT", "The predictor's confidence. Blue is over 70, dark blue over 90."
    DOMAINS = "Domains", "Drag the end of a bar to move that boundary."

    def __init__(self, title: str, meaning: str) -> None:
        self.title, self.meaning = title, meaning


def tracks_of(selection: ChainSelection, letters: bool, text_height: float) -> dict[Track, float]:
    """The tracks to show, top first, with their heights."""
    has_blocks = bool(selection.depiction and selection.depiction.blocks)
    heights = {
        Track.RULER: 0.9,
        Track.RESIDUES: letters * 1.1,
        Track.BLOCKS: (letters and has_blocks) * 1.0,
        Track.PLDDT: (selection.chain.plddt is not None) * (0.8 if letters else 1.2),
        Track.DOMAINS: 0.55 if letters else 1.6,
    }
    return {track: round(share * text_height) for track, share in heights.items() if share}


@dataclass(frozen=True)
class TrackGrid:
    """`length` residues in lines of `per_line`, each `cell` pixels wide, from x = `left`."""

    length: int
    per_line: int
    left: float
    cell: float
    heights: dict[Track, float]

    @cached_property
    def tops(self) -> dict[Track, float]:
        return dict(zip(self.heights, accumulate(self.heights.values(), initial=0), strict=False))

    @property
    def lines(self) -> int:
        return -(-self.length // self.per_line)

    @property
    def line_height(self) -> float:
        return sum(self.heights.values()) + LINE_GAP

    @property
    def bar_middle(self) -> float:
        return self.tops[Track.DOMAINS] + self.heights[Track.DOMAINS] / 2

    def line_of(self, position: float) -> int:
        return min(int(position // self.per_line), max(self.lines - 1, 0))

    def x(self, position: float, line: int) -> float:
        return self.left + (position - line * self.per_line) * self.cell

    def track_at(self, y: float) -> Track:
        return [track for track, top in self.tops.items() if top <= y][-1]


class TrackPainter:
    def __init__(
        self, painter: QPainter, grid: TrackGrid, selection: ChainSelection, focused: bool
    ) -> None:
        self._painter, self._grid, self._selection = painter, grid, selection
        self._focused, self._colors = focused, theme.colors()
        self._letters = Track.RESIDUES in grid.heights
        self._plain, self._small = painter.font(), painter.font()
        self._small.setPointSizeF(self._plain.pointSizeF() * 0.85)
        self._line = self._start = self._stop = 0
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def paint_line(self, line: int) -> None:
        """Paints from y = 0."""
        grid, selection = self._grid, self._selection
        self._line, self._start = line, line * grid.per_line
        self._stop = min(self._start + grid.per_line, grid.length)
        self._paint_titles_and_ruler()
        self._paint_domains()
        if self._letters:
            self._paint_letters(Track.RESIDUES, selection.chain.sequence)
        if Track.BLOCKS in grid.heights and selection.depiction:
            self._paint_letters(Track.BLOCKS, selection.depiction.blocks)
        if Track.PLDDT in grid.heights:
            self._paint_plddt()
        if self._start <= selection.cursor < self._stop:
            self._paint_cursor()

    def _box(self, track: Track, start: float, stop: float) -> QRectF:
        grid = self._grid
        left = grid.x(start, self._line)
        return QRectF(left, grid.tops[track], (stop - start) * grid.cell, grid.heights[track])

    def _paint_titles_and_ruler(self) -> None:
        painter, grid = self._painter, self._grid
        painter.setFont(self._small)
        painter.setPen(self._colors.muted)
        for track, top in grid.tops.items():
            if not (self._letters and track is Track.DOMAINS):
                area = QRectF(0, top - 2, grid.left, grid.heights[track] + 4)
                painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, track.title)
        step = next((s for s in _RULER_STEPS if s * grid.cell >= _RULER_SPACING), grid.length)
        for position in range(self._start + step - 1, self._stop, step):
            area = self._box(Track.RULER, position + 1 - step, position + 1)
            number = self._selection.chain.number(position)
            painter.drawText(area, Qt.AlignmentFlag.AlignRight, number)

    def _paint_domains(self) -> None:
        painter, selection, colors = self._painter, self._selection, self._colors
        whole = self._box(Track.DOMAINS, self._start, self._stop)
        painter.fillRect(QRectF(whole.x(), whole.center().y(), whole.width(), 2), colors.border)
        for index, domain in enumerate(selection.domains):
            color, current = domain_color(index), index == selection.current
            for start, stop in domain.spans:
                if stop <= self._start or start >= self._stop:
                    continue
                shown = max(start, self._start), min(stop, self._stop)
                bar = self._box(Track.DOMAINS, *shown).adjusted(0.5, 2, -0.5, 0)
                if self._letters:
                    wash = colors.tint(color, 0.22 if current else 0.08)
                    painter.fillRect(self._box(Track.RESIDUES, *shown), wash)
                    painter.fillRect(bar.adjusted(0, 1, 0, -1), color)
                else:
                    self._paint_labelled_bar(bar, index, color, current)
                for at_end, x in (
                    (start == shown[0], bar.left()),
                    (stop == shown[1], bar.right() - 4),
                ):
                    if at_end:
                        reach = 2 * self._letters
                        grip = QRectF(x, bar.top() - reach, 4, bar.height() + 2 * reach)
                        painter.fillRect(grip, color)

    def _paint_labelled_bar(self, bar: QRectF, index: int, color: QColor, current: bool) -> None:
        painter = self._painter
        painter.setPen(QPen(color, 2 if current else 1))
        painter.setBrush(self._colors.tint(color, 0.36 if current else 0.14))
        painter.drawRect(bar.adjusted(1, 1, -1, -1))
        painter.setFont(self._plain)
        painter.setPen(self._colors.text)
        label = self._selection.labels[index]
        measure = QFontMetricsF(self._plain).horizontalAdvance
        number = str(index + 1)
        wordings = [f"{number} · {label}", f"{number} · {label.split()[0]}"] if label else []
        fitting = (text for text in (*wordings, number) if measure(text) < bar.width() - 12)
        painter.drawText(bar, _CENTRE, next(fitting, ""))

    def _paint_letters(self, track: Track, text: str) -> None:
        painter, grid, colors = self._painter, self._grid, self._colors
        font = theme.monospace()
        metrics = QFontMetricsF(font)
        spare = grid.cell - metrics.horizontalAdvance("M")
        font.setLetterSpacing(font.SpacingType.AbsoluteSpacing, spare)
        painter.setFont(font)
        baseline = grid.tops[track] + (grid.heights[track] + metrics.capHeight()) / 2
        assigned = self._selection.owners[self._start : self._stop] >= 0
        cuts = [0, *(np.flatnonzero(np.diff(assigned)) + 1).tolist(), len(assigned)]
        for begin, end in pairwise(cuts):
            strong = track is Track.RESIDUES and assigned[begin]
            painter.setPen(colors.text if strong else colors.muted)
            origin = QPointF(grid.x(self._start + begin, self._line) + spare / 2, baseline)
            painter.drawText(origin, text[self._start + begin : self._start + end])

    def _paint_plddt(self) -> None:
        """Height says the same as colour. The map shows the mean of the residues under a pixel."""
        plddt = self._selection.chain.plddt
        assert plddt is not None
        values = np.nan_to_num(plddt[self._start : self._stop])
        stride = max(1, round(2 / self._grid.cell))
        starts = np.arange(0, len(values), stride)
        counts = np.diff(starts, append=len(values))
        means = np.add.reduceat(values, starts) / counts
        bands = plddt_bands(means)
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for start, count, mean, band in np.stack([starts, counts, means, bands], 1).tolist():
            box = self._box(Track.PLDDT, self._start + start, self._start + start + count)
            box.setTop(box.bottom() - (box.height() - 1) * mean / 100)
            self._painter.fillRect(box, band_color(int(band)))
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _paint_cursor(self) -> None:
        painter, cursor = self._painter, self._selection.cursor
        color = self._colors.accent if self._focused else self._colors.text
        painter.setPen(QPen(color, 2 if self._focused else 1))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if self._letters:
            painter.drawRect(self._box(Track.RESIDUES, cursor, cursor + 1))
        else:
            box = self._box(Track.DOMAINS, cursor, cursor + 1)
            x = box.center().x()
            painter.drawLine(QLineF(x, box.bottom() + 1, x, box.bottom() + LINE_GAP - 2))
