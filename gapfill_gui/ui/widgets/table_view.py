"""A sortable, filterable view of a `Table`. Rows are always named by their place in the table."""

import io
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from PySide6.QtCore import QItemSelectionModel, QLocale, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from gapfill_gui.common.table_files import write_csv
from gapfill_gui.common.tables import Table
from gapfill_gui.ui import theme
from gapfill_gui.ui.runner import Runner, Task
from gapfill_gui.ui.widgets.icons import icon
from gapfill_gui.ui.widgets.table_model import (
    VALUE_ROLE,
    Index,
    Row,
    TableModel,
    arrange,
    cell_text,
)
from gapfill_gui.ui.workspace import workspace_of

_FEW_ROWS = 1000
_ROWS_MEASURED = 40
_WIDEST_COLUMN = 260


class _BarDelegate(QStyledItemDelegate):
    """Draws a fraction as a bar after its figure."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        value = index.data(VALUE_ROLE)
        cell = QRectF(option.rect)
        start = option.fontMetrics.horizontalAdvance("0.0000") + 6
        track = QRectF(cell.left() + start, cell.center().y() - 3, cell.width() - start - 10, 6)
        if isinstance(value, float) and track.width() > 0:
            colors = theme.colors()
            painter.fillRect(track, colors.tint(colors.text, 0.1))
            track.setWidth(track.width() * min(max(value, 0.0), 1.0))
            painter.fillRect(track, colors.accent)


class TableView(QTableView):
    # Each carries a row; -1 is none.
    current_row_changed = Signal(int)
    row_activated = Signal(int)
    # The rows shown, or their order, have changed.
    arranged = Signal()

    def __init__(self, name: str = "table") -> None:
        """`name` is for screen readers and the file that the table is exported to."""
        super().__init__()
        self.setAccessibleName(name)
        self._model = TableModel()
        self._runner = Runner(self)
        self._words: list[str] = []
        # Limits, by column name, to the width that a column takes by itself.
        self.widest: dict[str, int] = {}
        # The names of columns that the filter passes over.
        self.unsearched: tuple[str, ...] = ()
        self._stale = self._reveal = False
        self._bar_columns: tuple[str, ...] = ()
        self._bars = _BarDelegate(self)
        self.setModel(self._model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        rows = self.verticalHeader()
        rows.hide()
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setDefaultSectionSize(self.fontMetrics().height() + 10)
        header = self.horizontalHeader()
        header.setStretchLastSection(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        # With the view's own, the header asks about every selected row each time it is painted.
        header.setSelectionModel(QItemSelectionModel(self._model, self))
        header.sortIndicatorChanged.connect(self._rearrange)
        header.sectionPressed.disconnect()
        self.selectionModel().currentRowChanged.connect(self._announce_current)
        self.activated.connect(self._announce_activated)

    @property
    def rows(self) -> list[Row]:
        return self._model.rows

    @property
    def shown_rows(self) -> list[int]:
        return self._model.order

    def set_table(self, table: Table) -> None:
        """The sort and the filter stay, and so do the widths if the columns are the same."""
        fresh = not self.rows or tuple(table.columns) != tuple(self._model.columns)
        self._runner.discard("arrange")
        self._model.reset(table.columns, list(table.rows))
        if fresh:
            self.fit_columns()
        self._rearrange()

    def update_rows(self, rows: Iterable[Row]) -> None:
        """Other rows under the same columns, with the view staying where it is."""
        rows, before = list(rows), len(self.rows)
        order = [row for row in self.shown_rows if row < len(rows)]
        self._model.reorder([*order, *range(before, len(rows))], rows)
        if not before:
            self.fit_columns()
        self._rearrange()

    def append_rows(self, rows: Iterable[Row]) -> None:
        start = len(self.rows)
        self.rows.extend(rows)
        if len(self.rows) == start:
            return
        if not self._words:
            self._model.show_more(range(start, len(self.rows)))
        if start < _ROWS_MEASURED:
            self.fit_columns()
        if not self._words and self._sort_column() < 0:
            self.arranged.emit()
        elif "arrange" not in self._runner.tasks:
            self._rearrange()
        else:
            # Restarting for each arrival could keep a long sort from ever ending.
            self._stale = True

    def show_bars(self, *names: str) -> None:
        """Draw these columns' fractions as bars too."""
        self._bar_columns = names
        self.fit_columns()

    def fit_columns(self) -> None:
        measure = self.fontMetrics().horizontalAdvance
        for place, column in enumerate(self._model.columns):
            texts = [cell_text(row[place], column) for row in self.rows[:_ROWS_MEASURED]]
            title = measure(column.title or column.name) * 1.08 + 26
            width = max([title, *(measure(text[:80]) + 18 for text in texts)])
            barred = column.name in self._bar_columns
            self.setItemDelegateForColumn(place, self._bars if barred else self.itemDelegate())
            widest = self.widest.get(column.name, _WIDEST_COLUMN)
            self.setColumnWidth(place, round(min(max(width, 110 * barred), widest)))

    def set_filter(self, text: str) -> None:
        self._words = text.casefold().split()
        self._reveal = True
        self._rearrange()

    def filter_box(self) -> QLineEdit:
        """A search field for this table, for the caller to place."""
        box = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        box.setAccessibleName(f"Filter the {self.accessibleName()}")
        box.addAction(icon("search", "muted"), QLineEdit.ActionPosition.LeadingPosition)
        box.textChanged.connect(self.set_filter)
        return box

    def current_row(self) -> int:
        index = self.currentIndex()
        return self.shown_rows[index.row()] if index.isValid() else -1

    def select_row(self, row: int) -> None:
        if row in self.shown_rows:
            current, leftmost = self.currentIndex(), self.horizontalHeader().logicalIndex(0)
            place = current.column() if current.isValid() else leftmost
            self.selectionModel().setCurrentIndex(
                self._model.index(self.shown_rows.index(row), place),
                QItemSelectionModel.SelectionFlag.ClearAndSelect
                | QItemSelectionModel.SelectionFlag.Rows,
            )

    def selected_rows(self) -> list[int]:
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        places = {place for span in spans for place in range(span.top(), span.bottom() + 1)}
        return [self.shown_rows[place] for place in sorted(places)]

    def shown_table(self) -> Table:
        """The rows that pass the filter, in the order shown."""
        return Table(self._model.columns, [self.rows[row] for row in self.shown_rows])

    def copy(self) -> None:
        """The selected rows, or all, under their headings, for pasting into a spreadsheet."""
        rows = [self.rows[row] for row in self.selected_rows() or self.shown_rows]
        table, mark = Table(self._model.columns, rows), QLocale().decimalPoint()

        def spell() -> str:
            text = io.StringIO()
            write_csv(table, text, "\t", mark)
            return text.getvalue()

        self._work_out("copy", spell, len(rows), QGuiApplication.clipboard().setText)

    def paintEvent(self, event: QPaintEvent) -> None:
        # Entered from Python, a repaint takes the interpreter lock once, not once for every cell.
        super().paintEvent(event)
        # Half a row of residues would be misread, so a row that does not fit is left out.
        area = self.viewport().rect()
        last = self.rowAt(area.bottom())
        top = self.rowViewportPosition(last)
        if last >= 0 and top > 0 and top + self.rowHeight(last) > area.height():
            area.setTop(top)
            with QPainter(self.viewport()) as painter:
                painter.fillRect(area, theme.colors().surface)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        # At the end of the table, Qt would cut the top row to make the last one flush.
        self.verticalHeader().setOffsetToSectionPosition(self.verticalScrollBar().value())
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(self.actions())
        menu.addSeparator()
        menu.addAction("&Copy", self.copy)
        if workspace := workspace_of(self):
            menu.addAction(
                "&Export these rows…",
                lambda: workspace.export_table(self.shown_table(), self.accessibleName()),
            )
        place = max(self.columnAt(event.pos().x()), 0)
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            place = max(self.currentIndex().column(), 0)
        menu.addSeparator()
        menu.addAction(
            "Sort &ascending", lambda: self.sortByColumn(place, Qt.SortOrder.AscendingOrder)
        )
        menu.addAction(
            "Sort &descending", lambda: self.sortByColumn(place, Qt.SortOrder.DescendingOrder)
        )
        menu.popup(event.globalPos())

    def _sort_column(self) -> int:
        place = self.horizontalHeader().sortIndicatorSection()
        return place if place < len(self._model.columns) else -1

    def _rearrange(self) -> None:
        self._stale = False
        descending = self.horizontalHeader().sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        rows, words, place = list(self.rows), self._words, self._sort_column()
        names = [column.name for column in self._model.columns]
        searched = [index for index, name in enumerate(names) if name not in self.unsearched]
        order = partial(arrange, rows, words, searched, place, descending)
        self._work_out("arrange", order, len(rows) if words or place >= 0 else 0, self._show)

    def _work_out(
        self, key: str, job: Callable[[], Any], rows: int, then: Callable[[Any], None]
    ) -> None:
        """At once for a few rows, and otherwise on a worker."""
        self._runner.discard(key)
        if rows <= _FEW_ROWS:
            then(job())
        else:
            self._runner.start(key, Task("", lambda _: job(), then))

    def _show(self, order: list[int]) -> None:
        if order != self.shown_rows:
            self._model.reorder(order)
        if self._reveal:
            self._reveal = False
            self.updateGeometries()
            self.scrollTo(self.currentIndex())
        self.arranged.emit()
        if self._stale:
            self._rearrange()

    def _announce_current(self) -> None:
        self.current_row_changed.emit(self.current_row())

    def _announce_activated(self) -> None:
        self.row_activated.emit(self.current_row())
