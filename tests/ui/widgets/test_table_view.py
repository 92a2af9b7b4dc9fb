import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication, QTextDocumentFragment

from gapfill_gui.common.tables import Column, Table
from gapfill_gui.ui.widgets.table_view import TableView

COLUMNS = (Column("name", "Name"), Column("score", "Score", ".2f"))
ROWS = [("m10", 0.5), ("=cmd", None), ("M9 <b>", 0.75), ("m1", 0.25)]


@pytest.fixture
def view(qtbot):
    view = TableView()
    qtbot.addWidget(view)
    view.set_table(Table(COLUMNS, ROWS))
    view.show()
    return view


def click_heading(view, qtbot, place):
    header = view.horizontalHeader()
    point = QPoint(header.sectionViewportPosition(place) + 20, 8)
    qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=point)


def test_headings_sort_both_ways_with_empty_cells_last(view, qtbot):
    view.select_row(2)
    orders = []
    for _ in range(3):
        click_heading(view, qtbot, 1)
        orders.append(list(view.shown_rows))
    assert orders == [[3, 0, 2, 1], [2, 0, 3, 1], [0, 1, 2, 3]]
    assert (view.current_row(), view.selected_rows()) == (2, [2])


def test_rows_that_arrive_obey_the_sort_and_the_filter(view, qtbot, settle):
    click_heading(view, qtbot, 0)
    qtbot.keyClicks(view.filter_box(), "M")
    for start in range(20, 3020, 1000):
        view.append_rows((f"{'mx'[i % 2]}{i}", 0.0) for i in reversed(range(start, start + 1000)))
    settle(view)
    names = [row[0] for row in view.shown_table().rows]
    assert names == ["=cmd", "m1", "M9 <b>", "m10", *(f"m{i}" for i in range(20, 3020, 2))]


def test_copy_gives_headings_and_no_formula(view, qtbot):
    view.select_row(1)
    qtbot.keyClick(view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QGuiApplication.clipboard().text() == "name\tscore\n'=cmd\t\n"


def test_markup_in_a_cell_stays_text_in_its_tooltip(view):
    tip = view.model().index(2, 0).data(Qt.ItemDataRole.ToolTipRole)
    assert QTextDocumentFragment.fromHtml(tip).toPlainText() == "M9 <b>"
