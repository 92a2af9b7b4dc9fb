"""A user's hands on the Fill gaps workspace: real mouse and key events."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from gapfill_gui.ui.shell.routing import Place
from gapfill_gui.ui.widgets.forms import Prompt
from gapfill_gui.ui.workspace import Menu

LEFT = Qt.MouseButton.LeftButton


class User:
    def __init__(self, window, qtbot, settle):
        self.window, self.qtbot, self._settle = window, qtbot, settle
        self.workspace = window.show_place(Place.FILL)
        self.session = self.workspace.session

    @property
    def editor(self):
        return self.workspace.editor

    @property
    def view(self):
        return self.editor.sequence.view

    @property
    def scaffold(self):
        return self.session.entry.scaffold

    @property
    def accepted(self):
        return [fill and fill.sequence for fill in self.session.entry.fills]

    @property
    def prompt(self):
        return next(each for each in self.window.findChildren(Prompt) if each.isVisible())

    def settle(self):
        self._settle(self.window)

    def column(self, name, table=None):
        shown = (table or self.editor.fills.table).shown_table()
        place = [column.name for column in shown.columns].index(name)
        return [row[place] for row in shown.rows]

    def click(self, widget, point=None):
        assert widget.isVisible() and widget.isEnabled()
        self.qtbot.mouseClick(widget, LEFT, pos=point or QPoint())
        self.settle()

    def cell_box(self, cell):
        box = self.view.drawing.box(cell, cell + 1)
        return box.translated(0, -self.view.offset)

    def at(self, cell):
        return self.cell_box(cell).center().toPoint()

    def click_cell(self, cell):
        self.click(self.view.viewport(), self.at(cell))

    def drag(self, first, last):
        surface = self.view.viewport()
        self.qtbot.mousePress(surface, LEFT, pos=self.at(first))
        self.qtbot.mouseMove(surface, self.at(last))
        self.qtbot.mouseRelease(surface, LEFT, pos=self.at(last))
        self.settle()

    def click_row(self, table, row):
        self.click(table.viewport(), table.visualRect(table.model().index(row, 1)).center())

    def show(self, page):
        editor = self.editor
        if editor.evidence.indexOf(page) < 0:
            name = next(name for name, each in editor.pages.items() if each is page)
            self.click(self.workspace.path.steps[name.step])
        for tabs in (editor.checks, editor.evidence):
            if (index := tabs.indexOf(page)) >= 0 and tabs.isTabVisible(index):
                self.click(tabs.tabBar(), tabs.tabBar().tabRect(index).center())
            elif index >= 0:
                self.menu(tabs.tabText(index))
        assert page.isVisible()

    def go_on(self, words):
        """Click the one button that leads on, which must say `words`."""
        assert self.workspace.path.next_button.text() == words
        self.click(self.workspace.path.next_button)

    def press(self, keys, times=1):
        """To whatever has the focus."""
        for _ in range(times):
            self.qtbot.keySequence(QApplication.focusWidget() or self.window, keys)
        self.settle()

    def type(self, text):
        for letter in text:
            self.qtbot.keyClick(QApplication.focusWidget(), letter)

    def enter(self, field, text):
        field.window().activateWindow()
        self.qtbot.waitUntil(field.window().isActiveWindow)
        field.setFocus()
        field.selectAll()
        self.type(text)
        self.press("Return")

    def choose(self, box, text):
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
        self.qtbot.keyClick(box.view(), Qt.Key.Key_Return)
        # With no window manager, nothing hands the keyboard back after a pop-up.
        self.window.activateWindow()
        self.settle()

    def menu(self, words):
        actions = (action for menu in Menu for action in self.workspace.menu_actions[menu])
        action = next(each for each in actions if words in each.text().replace("&", ""))
        assert action.isEnabled()
        action.trigger()
        self.settle()


@pytest.fixture
def user(window, qtbot, settle):
    return User(window, qtbot, settle)


@pytest.fixture
def example(user):
    """Haemoglobin beta: TALWGK and KGTFAT by length, FGDLSTPD and CVLAHHF by mass."""
    user.click(user.workspace.empty.buttons["Open the example"])
    return user
