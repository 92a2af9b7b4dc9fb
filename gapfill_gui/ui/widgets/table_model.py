"""A `Table` as a Qt model, in an order that can be worked out away from the GUI thread."""

import re
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from gapfill_gui.common.tables import Cell, Column
from gapfill_gui.ui.widgets.text import tooltip

Row = Sequence[Cell]
Index = QModelIndex | QPersistentModelIndex
VALUE_ROLE = Qt.ItemDataRole.UserRole

_DIGITS = re.compile(r"\d+")
_TOP = QModelIndex()
# Looked up once: `data` is called thousands of times for each repaint.
_DISPLAY = Qt.ItemDataRole.DisplayRole
_TOOLTIP = Qt.ItemDataRole.ToolTipRole
_ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


def cell_text(cell: Cell, column: Column) -> str:
    if cell is None:
        return ""
    return cell if isinstance(cell, str) else format(cell, column.spec)


def _natural(text: str) -> str:
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), text.casefold())


def arrange(
    rows: Sequence[Row],
    words: Sequence[str],
    searched: Sequence[int],
    column: int,
    descending: bool,
) -> list[int]:
    """The rows that hold every word in their `searched` columns, sorted by `column` (-1: none).

    Numbers within text sort by value, and empty cells come last.

    >>> arrange([("m10",), (None,), ("M9",), ("x",)], [], [], 0, False)
    [2, 0, 3, 1]
    """
    order = list(range(len(rows)))
    if words:
        texts = (
            " ".join([c for i in searched if isinstance(c := row[i], str)]).casefold()
            for row in rows
        )
        order = [i for i, text in enumerate(texts) if all(word in text for word in words)]
    if column < 0:
        return order
    cells = [row[column] for row in rows]
    # Sorting holds the interpreter lock throughout, so sort distinct values, and then their ranks.
    values = dict.fromkeys(cells)
    distinct: list[Cell] = [
        *sorted(cell for cell in values if isinstance(cell, int | float) and cell == cell),
        *sorted((cell for cell in values if isinstance(cell, str) and cell), key=_natural),
    ]
    rank = {cell: place for place, cell in enumerate(distinct[::-1] if descending else distinct)}
    ranks = [rank.get(cell, len(rank)) for cell in cells]
    return sorted(order, key=ranks.__getitem__)


class TableModel(QAbstractTableModel):
    """`order[i]` is the index into `rows` of the i-th row shown."""

    def __init__(self) -> None:
        super().__init__()
        self.columns: Sequence[Column] = ()
        self.rows: list[Row] = []
        self.order: list[int] = []

    def reset(self, columns: Sequence[Column], rows: list[Row]) -> None:
        self.beginResetModel()
        self.columns, self.rows, self.order = columns, rows, list(range(len(rows)))
        self.endResetModel()

    def show_more(self, indices: range) -> None:
        self.beginInsertRows(_TOP, len(self.order), len(self.order) + len(indices) - 1)
        self.order.extend(indices)
        self.endInsertRows()

    def reorder(self, order: list[int], rows: list[Row] | None = None) -> None:
        """The selection stays with its rows."""
        self.layoutAboutToBeChanged.emit()
        held = self.persistentIndexList()
        sources = [self.order[index.row()] for index in held]
        self.order, self.rows = order, self.rows if rows is None else rows
        place = dict(zip(order, range(len(order)), strict=True)) if held else {}
        moved = [
            self.createIndex(place[source], index.column()) if source in place else _TOP
            for index, source in zip(held, sources, strict=True)
        ]
        self.changePersistentIndexList(held, moved)
        self.layoutChanged.emit()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TOOLTIP, VALUE_ROLE):
            return None
        cell = self.rows[self.order[index.row()]][index.column()]
        if role == VALUE_ROLE:
            return cell
        text = cell_text(cell, self.columns[index.column()])
        return text if role == _DISPLAY else tooltip(text)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TOOLTIP, _ALIGNMENT) or orientation == Qt.Orientation.Vertical:
            return None
        column = self.columns[section]
        if role == _DISPLAY:
            return column.title or column.name
        return tooltip(column.tooltip) if role == _TOOLTIP else _LEFT
