import csv
import shutil
import threading
import zipfile

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication

from gapfill_gui.cli.main import main
from gapfill_gui.jobs.classify import updates
from gapfill_gui.project.classify import document as classify_document
from gapfill_gui.ui.classify.topics import ClassifyTopic
from tests.project.sample_project import STRUCTURES
from tests.systems import ON_WINDOWS, split_command

LEFT = Qt.MouseButton.LeftButton
SMALL = ["1A7G.cif.gz", "1A8O.pdb.gz", "4CUP.cif.gz"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "models").mkdir()
    for name in SMALL:
        shutil.copy(STRUCTURES / name, tmp_path / "models")
    return tmp_path / "models"


@pytest.fixture
def gate(monkeypatch):
    """While it is cleared, a batch waits after its first file."""
    gate, classify = threading.Event(), updates.classify

    def held(*arguments):
        for rows in classify(*arguments):
            yield rows
            gate.wait(60)

    monkeypatch.setattr(updates, "classify", held)
    yield gate
    gate.set()


def test_the_example_opens_with_one_click(classify, qtbot, settle, column):
    qtbot.mouseClick(classify.empty.buttons["Open the example"], LEFT)
    settle(classify)
    assert set(column("file")) == {path.name for path in STRUCTURES.iterdir()}
    assert classify.inspector.detail.trace.isVisible()
    assert classify.inspector.detail.probabilities.bars[0].label == column("architecture")[0]
    assert not classify.has_own_work()
    answered = sum(status in ("ok", "uncertain") for status in column("status"))
    assert sum(int(bar.figure) for bar in classify.batch.chart.bars) == answered


def test_a_bad_file_keeps_a_row_and_shows_its_reason(classify, drop, folder, column):
    # Markup that Windows allows in a name.
    name = "0 &amp;.pdb" if ON_WINDOWS else "0 <b>.pdb"
    (folder / name).write_text("<html>Not found</html>")
    drop(classify, folder)
    assert column("file") == [name, *SMALL]
    assert f"{name} is an HTML" in classify.inspector.detail.notice.text()


def test_namesakes_are_told_apart_by_their_folders(classify, drop, tmp_path, column):
    for job in ("job1", "job2"):
        (tmp_path / job).mkdir()
        shutil.copy(STRUCTURES / SMALL[1], tmp_path / job / "ranked_0.pdb.gz")
    drop(classify, tmp_path)
    assert column("file") == ["job1/ranked_0.pdb.gz", "job2/ranked_0.pdb.gz"]


def test_rows_arrive_as_they_are_done_and_a_cancelled_batch_continues(
    window, classify, drop, folder, gate, qtbot, settle, column
):
    drop(classify, folder, wait=False)
    qtbot.waitUntil(lambda: column("file") == SMALL[:1], timeout=60_000)
    qtbot.mouseClick(window.status_bar.cancel_button, LEFT)
    gate.set()
    settle(classify)
    assert column("file") == SMALL[:1]
    assert "2 inputs not classified yet" in classify.messages.text()
    classify.messages.banners[ClassifyTopic.UNFINISHED].buttons["Continue"].click()
    settle(classify)
    assert (column("file"), classify.messages.text()) == (SMALL, "")


def test_a_running_batch_does_not_land_in_a_new_project(
    window, classify, drop, folder, gate, answers, qtbot, settle, column
):
    drop(classify, folder, wait=False)
    qtbot.waitUntil(lambda: column("file") == SMALL[:1], timeout=60_000)
    answers.choices.append("Don't save")
    window.projects.new()
    gate.set()
    settle(classify)
    assert (column("file"), classify.empty.isVisible()) == ([], True)


def test_a_file_dropped_on_a_text_field_is_opened(bromodomain, drop, folder, column):
    drop(bromodomain.batch.filter, folder / SMALL[0])
    assert column("file") == [SMALL[2], SMALL[0]]


def test_rows_from_other_settings_never_look_current(classify, drop, folder, settle, column):
    drop(classify, folder)
    (folder / SMALL[0]).unlink()
    classify.settings.whole.click()
    assert column("status") == ["out of date"] * 3
    settle(classify)
    assert [status == "out of date" for status in column("status")] == [True, False, False]
    assert "cannot be read" in classify.messages.text()
    classify.settings.whole.click()
    settle(classify)
    assert "out of date" not in column("status")


def test_a_batch_past_the_limit_is_refused(bromodomain, drop, folder, column, monkeypatch):
    monkeypatch.setattr(classify_document, "MAX_WINDOW_FILES", 3)
    drop(bromodomain, folder)
    assert "past the limit of 3 files" in bromodomain.messages.text()
    assert column("file") == ["4CUP.cif.gz"]


def test_a_bar_of_the_chart_filters_the_table(classify, drop, folder, qtbot, column):
    drop(classify, folder)
    bar = classify.batch.chart.bars[0]
    qtbot.mouseClick(classify.batch.chart, LEFT, pos=QPoint(10, 5))
    assert column("architecture") == [bar.label] * int(bar.figure)
    qtbot.mouseClick(classify.batch.chart, LEFT, pos=QPoint(10, 5))
    assert column("file") == SMALL


def test_removed_chains_come_back_in_place(classify, drop, folder, qtbot, column, press):
    drop(classify, folder)
    qtbot.keyClick(classify.batch.table, Qt.Key.Key_Down)
    qtbot.keyClick(classify.batch.table, Qt.Key.Key_Delete)
    assert column("file") == [SMALL[0], SMALL[2]]
    press(Qt.Key.Key_Z)
    assert column("file") == SMALL


def test_the_exported_table_is_the_copied_commands(
    classify, drop, folder, answers, press, settle, tmp_path, monkeypatch
):
    classify.settings.whole.click()
    drop(classify, folder)
    answers.paths.append(tmp_path / "window.csv")
    press(Qt.Key.Key_E)
    assert classify.has_own_work()
    classify.exports.actions[-1].trigger()
    settle(classify)
    command = split_command(QGuiApplication.clipboard().text())
    assert command[:4] == ["gapfill", "classify", str(folder), "--whole"]
    monkeypatch.chdir(tmp_path)
    assert main(command[1:]) == 0
    assert (tmp_path / "window.csv").read_bytes() == (tmp_path / "domains.csv").read_bytes()


def test_a_filtered_table_is_exported_only_as_asked(
    classify, drop, folder, answers, press, tmp_path
):
    drop(classify, folder)
    classify.batch.filter.setText("4cup")
    answers.choices.append("The 1 shown")
    answers.paths.append(tmp_path / "some.csv")
    press(Qt.Key.Key_E)
    rows = csv.DictReader((tmp_path / "some.csv").read_text("utf-8-sig").splitlines())
    assert [row["file"] for row in rows] == [str(folder / SMALL[2])]


def test_every_kind_of_export_is_written(bromodomain, answers, settle, tmp_path):
    names = ("d.fasta", "d.zip", "d.pml", "d.cxc")
    for action, name in zip(bromodomain.exports.actions[1:5], names, strict=True):
        answers.paths.append(tmp_path / name)
        action.trigger()
    settle(bromodomain)
    assert "A:1856..1970" in (tmp_path / "d.fasta").read_text()
    assert zipfile.ZipFile(tmp_path / "d.zip").namelist() == ["4CUP_A_1.pdb"]
    assert "resi 1856-1970" in (tmp_path / "d.pml").read_text()
    assert "/A:1856-1970" in (tmp_path / "d.cxc").read_text()
