"""The scaffold on screen: selecting residues and gaps with the mouse or the keyboard."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QGuiApplication,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from gapfill_gui.filling.completion import complete
from gapfill_gui.filling.flags import Flag, FlagKind
from gapfill_gui.filling.results import Correction
from gapfill_gui.jobs.fill.cells import ChainCells
from gapfill_gui.jobs.fill.entry import around_residues, piece
from gapfill_gui.sequences.notation import write_scaffold
from gapfill_gui.ui import theme
from gapfill_gui.ui.fill.look import Look
from gapfill_gui.ui.fill.sequence.painter import Rows, SequencePainter
from gapfill_gui.ui.fill.sequence.tracks import Tracks, describe_cell
from gapfill_gui.ui.fill.session import Selection, Session
from gapfill_gui.ui.widgets.text import tooltip

_Key = Qt.Key
_DRAG_PIXELS = 4


class SequenceView(QAbstractScrollArea):
    """It scrolls by rows and shows only whole ones: half a Q reads as an O."""

    # The user wants to type the selection's length or mass, beginning with this text.
    edit_requested = Signal(str)
    delete_requested = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName("Sequence")
        self._session = session
        self.drawing: SequencePainter | None = None
        self._content: tuple[ChainCells, Tracks, Rows] | None = None
        self._selection = Selection()
        # Where the mouse went down, on the whole drawing, and the cell there.
        self._press: tuple[QPointF, int] | None = None
        # The ends of a stretch selected by keyboard: the one that stays and the one that moves.
        self._anchor = self._caret = 0
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setMinimumHeight(round(Look.of_window().line * 3.2))
        self.viewport().setCursor(Qt.CursorShape.IBeamCursor)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        theme.changed.connect(self._lay_out)

    def show_sequence(self, layout: ChainCells, tracks: Tracks, rows: Rows) -> None:
        if (layout, tracks, rows) != self._content:
            self._content = layout, tracks, rows
            self._lay_out()
        if self._selection != (selection := self._session.selection):
            before, self._selection = self._selection, selection
            if before.entry != selection.entry:
                self.verticalScrollBar().setValue(0)
            if (before.gap, before.stretch) != (selection.gap, selection.stretch):
                self._follow_selection()
            self.viewport().update()

    @property
    def shown_rows(self) -> range:
        assert self.drawing
        return self.drawing.rows_from(self.verticalScrollBar().value(), self.viewport().height())

    @property
    def offset(self) -> int:
        """How much of the drawing lies above the view, in pixels."""
        assert self.drawing
        return self.drawing.tops[self.verticalScrollBar().value()]

    def copy(self) -> None:
        """The selected residues, or the gap's fill. Gaps in a stretch are copied as notation."""
        if not self.drawing:
            return
        layout, stretch, gap = self.drawing.layout, self._selection.stretch, self._selection.gap
        if stretch is None and gap is not None and (fill := self._session.fill()):
            text = fill.sequence
        elif entry := self._session.entry:
            start, stop = stretch if stretch and stretch[0] < stretch[1] else (0, len(layout))
            ends = around_residues(entry.scaffold, start, min(stop, len(entry.scaffold.residues)))
            part = piece(entry.scaffold, *ends)
            text = write_scaffold(complete(part, entry.fills[ends[0].gaps : ends[1].gaps]))
        QGuiApplication.clipboard().setText(text)

    def _lay_out(self) -> None:
        if self._content:
            # The scroll bar's room is always left: its coming would change the wrapping.
            width = self.width() - self.verticalScrollBar().sizeHint().width()
            self.drawing = SequencePainter(*self._content, Look.of_window(), width)
            # A short scaffold leaves the rest of the window to its results.
            self.setMaximumHeight(max(self.drawing.height, self.minimumHeight()))
            last = self.drawing.rows_to(self.drawing.row_count - 1, self.viewport().height())
            self.verticalScrollBar().setRange(0, last.start)
            self.verticalScrollBar().setPageStep(len(last))
            self.viewport().update()

    def _follow_selection(self) -> None:
        assert self.drawing
        layout, stretch, gap = self.drawing.layout, self._selection.stretch, self._selection.gap
        if stretch is None and gap is not None:
            self._anchor = self._caret = layout.slots[gap].gap.position
            cell = layout.slots[gap].start
        else:
            if stretch and stretch != tuple(sorted((self._anchor, self._caret))):
                self._anchor, self._caret = stretch
            cell = min(layout.cell(self._caret), len(layout) - 1)
        self.setAccessibleDescription(describe_cell(layout, self.drawing.tracks, cell))
        if not self._press:
            bar, row = self.verticalScrollBar(), cell // self.drawing.columns
            least = self.drawing.rows_to(row, self.viewport().height()).start
            bar.setValue(min(max(bar.value(), least), row))

    def _selected_cells(self) -> tuple[int, int]:
        """With the gaps that the stretch touches, since marking it would take them in."""
        assert self.drawing
        layout, stretch = self.drawing.layout, self._selection.stretch
        if not stretch or stretch[0] == stretch[1]:
            return 0, 0
        return layout.cell(stretch[0] - 1) + 1 if stretch[0] else 0, layout.cell(stretch[1])

    def _on_drawing(self, point: QPointF) -> QPointF:
        """Above or below the rows in view, a point counts as in the nearest of them."""
        assert self.drawing
        bottom = self.drawing.tops[self.shown_rows.stop] - 1
        return QPointF(point.x(), min(max(point.y(), 0) + self.offset, bottom))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.colors().surface)
            if not (drawing := self.drawing):
                return
            rows, stretch = self.shown_rows, self._selection.stretch
            painter.translate(0, -self.offset)
            painter.setClipRect(0, 0, self.width(), drawing.tops[rows.stop])
            for row in rows:
                drawing.paint_row(painter, row, self._selected_cells(), self._selection.gap)
            if stretch and stretch[0] == stretch[1]:
                cell = drawing.layout.cell(stretch[0])
                at_end = cell == len(drawing.layout)
                box = drawing.box(cell - at_end, cell - at_end + 1)
                x = box.right() if at_end else box.left()
                painter.fillRect(QRectF(x - 1, box.top(), 2, box.height()), theme.colors().accent)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip and self.drawing:
            cell = self.drawing.cell_at(self._on_drawing(QPointF(event.pos())))
            text = describe_cell(self.drawing.layout, self.drawing.tracks, cell)
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not (drawing := self.drawing):
            return
        point = self._on_drawing(event.position())
        cell, layout = drawing.cell_at(point), drawing.layout
        start, stop = self._selected_cells()
        if event.button() == Qt.MouseButton.LeftButton:
            self._press = point, cell
        elif start <= cell < stop:
            return
        box, position = drawing.box(cell, cell + 1), layout.position(cell)
        slot = layout.slot_at(cell)
        boundary = position + (not slot and point.x() > box.center().x())
        # A stretch without reads may be most of the chain, and is not selected whole by a click.
        flags = (flag for flag in drawing.tracks.flags if flag.kind is not FlagKind.UNCOVERED)
        marked: list[Correction | Flag] = [*drawing.tracks.suspects, *flags]
        suspect = next((each for each in marked if each.start <= position < each.stop), None)
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._move_caret(boundary, extend=True)
        elif slot and point.x() <= box.right() + drawing.cell:
            self._session.select_gap(slot.index)
        elif suspect and abs(point.x() - box.center().x()) < box.width() * 0.4:
            self._session.select_stretch(suspect.start, suspect.stop)
        else:
            self._session.select_stretch(boundary, boundary)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._press or not (drawing := self.drawing):
            return
        if not 0 <= (y := event.position().y()) < self.viewport().height():
            bar = self.verticalScrollBar()
            bar.setValue(bar.value() + (1 if y > 0 else -1))
        point, layout = self._on_drawing(event.position()), drawing.layout
        if (point - self._press[0]).manhattanLength() >= _DRAG_PIXELS:
            first, last = sorted((min(self._press[1], len(layout) - 1), drawing.cell_at(point)))
            self._session.select_stretch(layout.position(first), layout.position(last + 1))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._press = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if drawing := self.drawing:
            cell = drawing.cell_at(self._on_drawing(event.position()))
            if slot := drawing.layout.slot_at(cell):
                self._session.select_gap(slot.index)
                self.edit_requested.emit("")
            else:
                position = drawing.layout.position(cell)
                self._session.select_stretch(position, position + 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (drawing := self.drawing):
            return
        key, end = event.key(), len(drawing.layout.scaffold.residues)
        if (target := self._target_of(event)) is not None:
            extend = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._move_caret(min(max(target, 0), end), extend)
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self._session.select_stretch(0, end)
        elif key in (_Key.Key_Return, _Key.Key_Enter, _Key.Key_F2):
            self.edit_requested.emit("")
        elif key in (_Key.Key_Delete, _Key.Key_Backspace):
            self.delete_requested.emit()
        elif event.text().isdecimal() or event.text() == "?":
            self.edit_requested.emit(event.text())
        elif key == _Key.Key_Escape and self._selection.gap is not None:
            self._session.select_gap(self._selection.gap)
        else:
            super().keyPressEvent(event)

    def _target_of(self, event: QKeyEvent) -> int | None:
        """The position that a key moves the caret to, if it is such a key."""
        assert self.drawing
        layout, columns = self.drawing.layout, self.drawing.columns
        far = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        key, cell = _Key(event.key()), layout.cell(self._caret)
        if key in (_Key.Key_Left, _Key.Key_Right):
            return self._caret + (10 if far else 1) * (1 if key == _Key.Key_Right else -1)
        page = columns * len(self.shown_rows)
        cells = {
            _Key.Key_Up: cell - columns,
            _Key.Key_Down: cell + columns,
            _Key.Key_PageUp: cell - page,
            _Key.Key_PageDown: cell + page,
            _Key.Key_Home: 0 if far else cell - cell % columns,
            _Key.Key_End: len(layout) if far else cell - cell % columns + columns,
        }
        return layout.position(max(cells[key], 0)) if key in cells else None

    def _move_caret(self, position: int, extend: bool) -> None:
        self._caret = position
        if not extend:
            self._anchor = position
        self._session.select_stretch(*sorted((self._anchor, self._caret)))
