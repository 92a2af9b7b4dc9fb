import pytest
from PySide6.QtCore import Qt

from gapfill_gui.ui.shell.routing import Place
from tests.project.sample_project import STRUCTURES


@pytest.fixture
def classify(window):
    return window.show_place(Place.CLASSIFY)


@pytest.fixture
def bromodomain(classify, drop):
    """The workspace with one chain of one domain, residues 1856 to 1970."""
    classify.settings.whole.click()
    drop(classify, STRUCTURES / "4CUP.cif.gz")
    return classify


@pytest.fixture
def column(classify):
    def cells(name):
        table = classify.batch.table.shown_table()
        place = [column.name for column in table.columns].index(name)
        return [row[place] for row in table.rows]

    return cells


@pytest.fixture
def press(window, qtbot, settle):
    """Ctrl and a key."""

    def send(key):
        qtbot.keyClick(window.focusWidget() or window, key, Qt.KeyboardModifier.ControlModifier)
        settle(window)

    return send


@pytest.fixture
def choose_model(classify, qtbot, settle):
    def choose(text):
        box = classify.settings.model
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
        qtbot.keyClick(box.view(), Qt.Key.Key_Return)
        settle(classify)

    return choose
