import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt

from gapfill_gui.jobs.classify.job import load_chain
from gapfill_gui.ui.classify.cartoon import Cartoon
from tests.project.sample_project import STRUCTURES

LEFT = Qt.MouseButton.LeftButton
WHOLE = "1856..1970"


@pytest.fixture
def detail(bromodomain):
    return bromodomain.inspector.detail


@pytest.fixture
def split(detail, qtbot, press):
    qtbot.mouseClick(detail.map.viewport(), LEFT, pos=point_of(detail.map, 55.5))
    press(Qt.Key.Key_K)


def point_of(view, position):
    """Where a position, or the boundary before it, lies on the domain bars."""
    grid, line = view.grid, view.grid.line_of(position)
    top = (line - view.verticalScrollBar().value()) * grid.line_height
    return QPointF(grid.x(position, line), top + grid.bar_middle).toPoint()


def drag(qtbot, view, start, stop, release=True):
    qtbot.mousePress(view.viewport(), LEFT, pos=point_of(view, start))
    qtbot.mouseMove(view.viewport(), point_of(view, stop))
    if release:
        qtbot.mouseRelease(view.viewport(), LEFT, pos=point_of(view, stop))


@pytest.mark.parametrize("name", ["map", "sequence"])
def test_a_dragged_boundary_is_classified_again_and_can_be_undone(
    bromodomain, detail, name, qtbot, settle, column, press
):
    before = column("probability")
    drag(qtbot, getattr(detail, name), 0, 40)
    assert not detail.probabilities.bars
    settle(detail)
    assert (column("residues"), column("note")) == (["1896..1970"], ["boundaries edited"])
    assert column("probability") != before
    assert detail.probabilities.bars[0].share == column("probability")[0]
    press(Qt.Key.Key_Z)
    assert (column("residues"), column("probability")) == ([WHOLE], before)
    assert len(bromodomain.inspector.selection.domains[0]) == 115


def test_escape_abandons_a_drag(bromodomain, detail, qtbot):
    drag(qtbot, detail.map, 0, 40, release=False)
    assert len(bromodomain.inspector.selection.domains[0]) == 75
    qtbot.keyClick(detail.map, Qt.Key.Key_Escape)
    qtbot.mouseRelease(detail.map.viewport(), LEFT)
    assert len(bromodomain.inspector.selection.domains[0]) == 115
    assert not bromodomain.undo_stack.canUndo()


def test_split_move_the_shared_boundary_and_merge(split, detail, qtbot, settle, column, press):
    assert column("residues") == ["1856..1910", "1911..1970"]
    drag(qtbot, detail.map, 55, 100)
    settle(detail)
    assert column("residues") == ["1856..1955", "1956..1970"]
    assert column("status")[1] == "too short"
    press(Qt.Key.Key_J)
    assert column("residues") == [WHOLE]


def test_clicking_a_domain_selects_its_row(split, bromodomain, detail, qtbot):
    for position, row in ((90, 1), (20, 0)):
        qtbot.mouseClick(detail.map.viewport(), LEFT, pos=point_of(detail.map, position))
        assert bromodomain.batch.table.current_row() == row
        assert bromodomain.inspector.selection.current == row


def test_boundaries_can_be_set_with_the_keyboard(bromodomain, detail, qtbot, column, press, settle):
    detail.sequence.setFocus()
    qtbot.keyClick(detail.sequence, Qt.Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    press(Qt.Key.Key_BracketLeft)
    qtbot.keyClick(detail.sequence, Qt.Key.Key_End)
    qtbot.keyClick(detail.sequence, Qt.Key.Key_Left)
    press(Qt.Key.Key_BracketRight)
    assert column("residues") == ["1866..1969"]
    bromodomain.inspector.reset.trigger()
    settle(detail)
    assert column("residues") == [WHOLE]


def test_edits_outlast_a_change_of_settings_and_a_second_drop(split, bromodomain, drop, column):
    edited = column("residues")
    bromodomain.settings.whole.click()
    drop(bromodomain, STRUCTURES / "4CUP.cif.gz")
    assert column("residues") == edited
    assert "out of date" not in column("status")


def test_the_trace_turns_under_the_mouse(detail, qtbot):
    before = detail.trace.grab().toImage()
    qtbot.mousePress(detail.trace, LEFT, pos=QPoint(20, 20))
    qtbot.mouseMove(detail.trace, QPoint(90, 40))
    qtbot.mouseRelease(detail.trace, LEFT, pos=QPoint(90, 40))
    detail.trace.clearFocus()
    assert detail.trace.grab().toImage() != before


def test_the_drawing_is_never_a_mirror_image_and_skips_breaks(bromodomain):
    def twist(points):
        steps = np.diff(points, axis=0)
        return np.median((np.cross(steps[:-2], steps[1:-1]) * steps[2:]).sum(axis=1))

    atoms = np.delete(load_chain(bromodomain.results.rows[0]).alpha_carbons, range(50, 60), axis=0)
    for flips in ((1, 1, 1), (-1, 1, 1), (-1, -1, 1), (1, 1, -1)):
        cartoon = Cartoon.of(atoms * np.float32(flips))
        assert np.sign(twist(cartoon.atoms)) == np.prod(flips)
        assert np.linalg.norm(cartoon.ends[:, 1] - cartoon.ends[:, 0], axis=1).max() < 1.5
