import os
import shutil
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import Qt

from gapfill_gui.common.folders import home_folder
from gapfill_gui.project import project_file
from gapfill_gui.ui.shell.routing import Place
from gapfill_gui.ui.topics import ShellTopic
from tests.filling.globins import SCAFFOLD_FILE
from tests.project.sample_project import EDITED, NOTE, SAMPLES, STRUCTURES
from tests.systems import CRASH, CRASH_STATUS

CONTROL = Qt.KeyboardModifier.ControlModifier
SCAFFOLD = ">ubiquitin\nMQIFVKTL----ITLEVE"
OTHER = ">other\nACDEFGHIK---NPQRST"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "lab").mkdir()
    return tmp_path / "lab" / "day.gapfill"


@pytest.fixture
def saved(window, drop, answers, settle, qtbot, path):
    drop(window, SCAFFOLD)
    answers.paths.append(path)
    qtbot.keyClick(window, Qt.Key.Key_S, CONTROL)
    settle(window)
    return window


def names(window):
    document = window.fill_document()
    return [scaffold.name for scaffold in document.scaffolds] if document else []


def names_in(path):
    return [each.name for each in project_file.load_project(path, path.parent).fill.scaffolds]


def offer_in(window):
    [banner] = window.projects.offers.banners.values()
    assert banner.isVisible()
    return banner


def recovery_files():
    return list(home_folder().glob("recovery/*.gapfill"))


def test_the_modified_mark_follows_edits_and_saves(saved, drop, qtbot, settle, path):
    assert (saved.isWindowModified(), saved.header.project.text()) == (False, "day · Saved")
    drop(saved, OTHER)
    assert (saved.isWindowModified(), saved.header.project.text()) == (True, "day · Edited")
    qtbot.keyClick(saved, Qt.Key.Key_S, CONTROL)
    settle(saved)
    assert not saved.isWindowModified()
    assert names_in(path) == ["ubiquitin", "other"]


def test_a_dropped_project_fills_both_workspaces(window, drop):
    drop(window, SAMPLES / "format_1.gapfill")
    classify = window.show_place(Place.CLASSIFY)
    assert window.fill_document().entries[0].note == NOTE
    assert classify.document().chains[0].domains == EDITED
    assert "1 input not classified yet" in classify.messages.text()
    assert not window.isWindowModified()


def test_new_empties_the_window_and_recent_brings_the_work_back(saved, qtbot, settle):
    qtbot.keyClick(saved, Qt.Key.Key_N, CONTROL)
    assert (names(saved), saved.projects.path, saved.undo_group.canUndo()) == ([], None, False)
    saved.menus.list_recent()
    saved.menus.recent.actions()[0].trigger()
    settle(saved)
    assert names(saved) == ["ubiquitin"]


@pytest.mark.parametrize(
    ("choice", "closes", "kept"), [(None, False, 1), ("Don't save", True, 1), ("Save", True, 2)]
)
def test_closing_with_changes_asks(saved, drop, answers, settle, path, choice, closes, kept):
    drop(saved, OTHER)
    answers.choices.append(choice)
    saved.close()
    settle(saved)
    assert (saved.isVisible(), len(names_in(path))) == (not closes, kept)


def test_the_window_stays_open_if_saving_fails(window, drop, answers, settle, tmp_path):
    drop(window, SCAFFOLD)
    answers.choices.append("Save")
    answers.paths.append(tmp_path / "unplugged" / "day.gapfill")
    window.close()
    settle(window)
    assert window.isVisible() and window.isWindowModified()
    assert "not saved" in window.current.messages.text()


def test_an_edit_during_a_save_is_not_taken_for_saved(saved, drop, qtbot, settle, monkeypatch):
    release, save = threading.Event(), project_file.save_project
    monkeypatch.setattr(project_file, "save_project", lambda *a: release.wait() and save(*a))
    saved.projects.save()
    drop(saved, OTHER, wait=False)
    qtbot.waitUntil(lambda: len(names(saved)) == 2)
    release.set()
    settle(saved)
    assert saved.isWindowModified()


def test_a_damaged_project_leaves_the_open_work(window, drop, path):
    drop(window, SCAFFOLD)
    path.write_text("half a downl")
    drop(window, path)
    assert "day.gapfill is damaged" in window.current.messages.text()
    assert (names(window), window.projects.path) == (["ubiquitin"], None)


def test_saving_on_the_way_to_reopening_keeps_the_changes(saved, drop, answers, path):
    drop(saved, OTHER)
    answers.choices.append("Save")
    drop(saved, path)
    assert names(saved) == ["ubiquitin", "other"]


def test_two_windows_on_one_project_keep_both_versions(
    saved, new_window, drop, answers, settle, path
):
    second = new_window(path)
    settle(second)
    for window, dropped in ((saved, OTHER), (second, SCAFFOLD_FILE)):
        drop(window, dropped)
        window.projects.save()
        settle(window)
    assert names_in(path) == ["ubiquitin", "other"]
    assert second.isWindowModified()
    answers.paths.append(path.with_name("mine"))
    second.current.messages.banners[ShellTopic.SAVE].buttons["Save as…"].click()
    settle(second)
    assert names_in(path.with_name("mine.gapfill")) == names(second)


def test_work_is_recovered_after_a_crash(saved, new_window, settle, path):
    script = f"""
import os, sys
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from gapfill_gui.common.folders import home_folder
from gapfill_gui.ui import preferences
from gapfill_gui.ui.shell import projects
from gapfill_gui.ui.shell.main_window import MainWindow
projects.AUTOSAVE_MS = 10
application, timer = QApplication([]), QTimer()
window = MainWindow()
window.start([Path(name) for name in sys.argv[1:]])
def crash_once_autosaved():
    if any(home_folder().glob("recovery/[!.]*.gapfill")):
        {CRASH}
timer.timeout.connect(crash_once_autosaved)
timer.start(20)
application.exec()
"""
    command = [sys.executable, "-c", script, path, SCAFFOLD_FILE]
    assert subprocess.run(command, timeout=120).returncode == CRASH_STATUS
    window = new_window(path)
    settle(window)
    assert window.header.project.text() == "day · Changes to recover"
    offer_in(window).buttons["Recover"].click()
    settle(window)
    assert (len(names(window)), window.projects.path, window.isWindowModified()) == (2, path, True)
    assert names_in(path) == ["ubiquitin"]
    window.projects.save()
    settle(window)
    assert (names_in(path), recovery_files()) == (names(window), [])


def test_a_living_windows_autosave_is_no_crash(window, new_window, drop, answers, settle):
    drop(window, SCAFFOLD)
    window.projects.autosave()
    settle(window)
    assert len(recovery_files()) == 1
    assert not new_window().projects.offers.banners
    answers.choices.append("Don't save")
    window.close()
    assert recovery_files() == []


def test_moved_files_are_found_in_a_folder_that_the_user_names(
    window, drop, answers, settle, path, tmp_path, monkeypatch
):
    monkeypatch.setattr(project_file, "COPIES_MB", 0)
    shutil.copy(STRUCTURES / "1A8O.pdb.gz", tmp_path)
    drop(window, tmp_path / "1A8O.pdb.gz")
    answers.paths.append(path)
    window.projects.save()
    settle(window)
    os.renames(tmp_path / "1A8O.pdb.gz", tmp_path / "old" / "1A8O.pdb.gz")
    drop(window, path)
    classify = window.current
    assert "Cannot read" in classify.inspector.selection.depiction.problem
    answers.paths.append(tmp_path)
    classify.messages.banners[ShellTopic.MISSING_FILES].buttons["Look in a folder…"].click()
    settle(window)
    assert classify.inspector.selection.chain.backbone is not None
    assert window.isWindowModified()
