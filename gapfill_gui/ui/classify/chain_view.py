"""A chain laid out in lines, with domain bars whose ends can be dragged."""

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPointF, QSize, Qt
from PySide6.QtGui import (
    QFontMetricsF,
    QGuiApplication,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from gapfill_gui.structures.edits import Edge, drag_boundary
from gapfill_gui.structures.types import Domain
from gapfill_gui.ui import theme
from gapfill_gui.ui.classify.selection import UNASSIGNED, ChainSelection
from gapfill_gui.ui.classify.tracks import LINE_GAP, TrackGrid, TrackPainter, tracks_of
from gapfill_gui.ui.widgets.text import tooltip

_GRIP_PIXELS = 6
_RIGHT_MARGIN = 8


@dataclass(frozen=True)
class _Drag:
    """One end of one span, and the domains as they were when it was picked up."""

    domains: tuple[Domain, ...]
    index: int
    span: int
    edge: Edge


def _residue_inside(boundary: int, edge: Edge) -> int:
    """The first or the last residue of a span."""
    return boundary if edge is Edge.START else boundary - 1


class ChainView(QAbstractScrollArea):
    """With `letters`, the residues in wrapped lines; without, a map of the whole on one line."""

    def __init__(self, selection: ChainSelection, letters: bool) -> None:
        super().__init__()
        self.setAccessibleName("Sequence" if letters else "Domain map")
        self._selection, self._letters = selection, letters
        self._drag: _Drag | None = None
        self._place: object = None
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.viewport().setMouseTracking(True)
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAlwaysOn if letters else policy.ScrollBarAlwaysOff
        )
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if letters else Qt.FocusPolicy.ClickFocus)
        self.grid = self._measure()
        selection.changed.connect(self._follow)

    def minimumSizeHint(self) -> QSize:
        return QSize(240, round(self.grid.line_height))

    @property
    def _whole_lines(self) -> int:
        """How many fit. It scrolls by lines, and shows no half of one."""
        return max(1, int((self.viewport().height() + LINE_GAP) // self.grid.line_height))

    def copy(self) -> None:
        selection = self._selection
        chain = selection.chain
        if selection.current != UNASSIGNED:
            chain = chain.part(selection.domains[selection.current])
        QGuiApplication.clipboard().setText(chain.sequence)

    def paintEvent(self, event: QPaintEvent) -> None:
        grid, first = self.grid, self.verticalScrollBar().value()
        with QPainter(self.viewport()) as painter:
            tracks = TrackPainter(painter, grid, self._selection, self.hasFocus())
            for line in range(first, min(first + self._whole_lines, grid.lines)):
                tracks.paint_line(line)
                painter.translate(0, grid.line_height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._drag = self._grip_at(event.position())
        if self._drag is None and self.grid.length:
            self._selection.point_at(self._residue_at(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if drag := self._drag:
            boundary = round(self._position_at(event.position()))
            moved = drag_boundary(
                drag.domains, drag.index, drag.span, drag.edge, boundary, self.grid.length
            )
            self._selection.preview(moved)
            self._selection.point_at(_residue_inside(boundary, drag.edge), pick=False)
        else:
            gripping = self._grip_at(event.position())
            shape = Qt.CursorShape.SizeHorCursor if gripping else Qt.CursorShape.ArrowCursor
            self.viewport().setCursor(shape)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag and drag.domains != self._selection.domains:
            self._selection.edited.emit(self._selection.domains)
        elif drag:
            self._selection.restore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        grid = self.grid
        stride = 10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
        steps = {
            Qt.Key.Key_Left: -stride,
            Qt.Key.Key_Right: stride,
            Qt.Key.Key_Up: -grid.per_line,
            Qt.Key.Key_Down: grid.per_line,
            Qt.Key.Key_Home: -grid.length,
            Qt.Key.Key_End: grid.length,
        }
        if event.key() == Qt.Key.Key_Escape and self._drag:
            self._drag = None
            self._selection.restore()
        elif event.key() in steps and grid.length:
            # The domain stays chosen, so that its end can be moved into its neighbour.
            cursor = self._selection.cursor + steps[Qt.Key(event.key())]
            self._selection.point_at(cursor, pick=False)
        elif event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return) and grid.length:
            self._selection.point_at(self._selection.cursor)
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.grid.length:
            point = QPointF(event.pos())
            text = self._selection.describe(self._residue_at(point))
            if point.x() < self.grid.left - _GRIP_PIXELS:
                text = self.grid.track_at(self._y(point) % self.grid.line_height).meaning
            elif self._grip_at(point):
                text = "Drag to move this boundary"
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().viewportEvent(event)

    def _measure(self) -> TrackGrid:
        length, metrics = len(self._selection.chain), QFontMetricsF(self.font())
        left = metrics.horizontalAdvance("Sequence") + 6
        room = self.viewport().width() - left - _RIGHT_MARGIN
        if self._letters:
            cell = QFontMetricsF(theme.monospace()).horizontalAdvance("M") + 1
            per_line = max(10, int(room / cell) // 10 * 10)
            cell = max(cell, room / per_line)
        else:
            per_line = max(length, 1)
            cell = max(room, 1) / per_line
        tracks = tracks_of(self._selection, self._letters, metrics.height())
        return TrackGrid(length, per_line, left, cell, tracks)

    def _lay_out(self) -> None:
        grid = self.grid = self._measure()
        bar = self.verticalScrollBar()
        if self._letters:
            bar.setRange(0, max(0, grid.lines - self._whole_lines))
            bar.setEnabled(bar.maximum() > 0)
            bar.setPageStep(self._whole_lines)
        else:
            self.setFixedHeight(round(grid.line_height))

    def _follow(self) -> None:
        self._lay_out()
        place = self._selection.depiction, self._selection.cursor
        if self._place != place and not self._drag:
            bar, line = self.verticalScrollBar(), self.grid.line_of(self._selection.cursor)
            if not 0 <= line - bar.value() < self._whole_lines:
                bar.setValue(line)
        self._place = place
        self.viewport().update()

    def _y(self, point: QPointF) -> float:
        return point.y() + self.verticalScrollBar().value() * self.grid.line_height

    def _line_at(self, point: QPointF) -> int:
        in_view = self.verticalScrollBar().value() + self._whole_lines
        last = (self.grid.lines if self._drag else min(self.grid.lines, in_view)) - 1
        return min(max(int(self._y(point) // self.grid.line_height), 0), last)

    def _position_at(self, point: QPointF) -> float:
        grid = self.grid
        along = min(max((point.x() - grid.left) / grid.cell, 0), grid.per_line - 1e-6)
        return min(self._line_at(point) * grid.per_line + along, grid.length - 1e-6)

    def _residue_at(self, point: QPointF) -> int:
        return int(self._position_at(point))

    def _grip_at(self, point: QPointF) -> _Drag | None:
        """Where two domains meet, the one on the pointer's side."""
        grid, domains = self.grid, self._selection.domains
        if abs(self._y(point) % grid.line_height - grid.bar_middle) > 2 * _GRIP_PIXELS:
            return None
        line = self._line_at(point)
        inward = {Edge.START: 1, Edge.STOP: -1}
        grips = [
            (abs(grid.x(span[edge], line) + inward[edge] - point.x()), index, place, edge)
            for index, domain in enumerate(domains)
            for place, span in enumerate(domain.spans)
            for edge in Edge
            if grid.line_of(_residue_inside(span[edge], edge)) == line
        ]
        nearest = min(grips, default=None)
        return _Drag(domains, *nearest[1:]) if nearest and nearest[0] <= _GRIP_PIXELS else None
