"""Work that is in view when the window saves, exports, closes or is told to end."""

import shutil
import signal
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from gapfill_gui.common.folders import home_folder
from gapfill_gui.project import project_file
from gapfill_gui.project.project_file import load_project
from gapfill_gui.ui.classify import inspector
from gapfill_gui.ui.fill.exports import LEAVE_OPEN
from gapfill_gui.ui.fill.path import Page
from gapfill_gui.ui.shell.routing import Place
from gapfill_gui.ui.topics import ShellTopic
from tests.project.test_changed_files import CAPSID, SPECTRUM, move_an_atom, overwrite
from tests.systems import unix_only
from tests.ui.shell.test_projects import OTHER, SCAFFOLD, names, offer_in

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def path(tmp_path):
    return tmp_path / "day.gapfill"


@pytest.fixture
def save(window, answers, settle, qtbot, path):
    """By the shortcut, which leaves the focus where it is."""

    def press():
        if not window.projects.path:
            answers.paths.append(path)
        qtbot.keyClick(QApplication.focusWidget() or window, Qt.Key.Key_S, CONTROL)
        settle(window)

    return press


@pytest.fixture
def type_into(qtbot):
    def keys(field, text):
        field.setFocus()
        field.selectAll()
        qtbot.keyClicks(field, text)

    return keys


@pytest.fixture
def editor(window, drop):
    drop(window, SCAFFOLD)
    editor = window.current.editor
    editor.turn_to(Page.INTACT)
    return editor


@pytest.fixture
def structure(tmp_path):
    (tmp_path / "capsid.pdb").write_bytes(CAPSID)
    return tmp_path / "capsid.pdb"


@pytest.fixture
def classify(window, drop, structure):
    drop(window, structure)
    return window.current


def split(classify):
    classify.inspector.selection.point_at(35)
    classify.inspector.split.trigger()


def domains_in(document):
    return [len(chain.domains) for chain in document.chains]


TYPED = {
    "intact mass": (lambda e: e.intact.form.mass, "2034.5", lambda d: d.entries[0].intact.mass),
    "tolerance": (
        lambda e: e.sidebar.settings.tolerance,
        "0.5",
        lambda d: d.settings.chemistry.tolerance,
    ),
    "fills listed": (lambda e: e.sidebar.settings.ranks, "25", lambda d: d.settings.ranks),
    "gap": (lambda e: e.sequence.bar.field, "7", lambda d: d.scaffolds[0].gaps[0].lengths[0]),
}


@pytest.mark.parametrize("name", TYPED)
def test_a_value_that_was_typed_but_not_entered_is_saved(editor, type_into, save, path, name):
    field, text, stored = TYPED[name]
    type_into(field(editor), text)
    save()
    assert stored(load_project(path).fill) == float(text)


def test_typed_boundaries_are_saved(classify, type_into, save, path):
    type_into(classify.inspector.detail.residues, "160..210")
    save()
    assert load_project(path).classify.chains[0].first.residues == "A:160..210"


def test_closing_asks_about_a_value_that_was_only_typed(window, editor, type_into, save, answers):
    save()
    type_into(editor.intact.form.mass, "2034.5")
    answers.choices.append(None)
    assert not window.close()


def test_a_save_that_leaves_out_a_refused_value_says_so(window, editor, type_into, save):
    type_into(editor.intact.form.mass, "about 2 kDa?")
    save()
    assert "not saved" in window.current.messages.text()
    assert window.header.project.text() == "day · Edited"


def test_an_export_takes_a_typed_value_and_does_not_count_as_saving(
    window, editor, type_into, answers, settle, tmp_path
):
    type_into(editor.sequence.bar.field, "7")
    answers.choices += [LEAVE_OPEN, None]
    answers.paths.append(tmp_path / "out.fasta")
    next(a for a in window.menus.export.actions() if "&sequences as FASTA" in a.text()).trigger()
    settle(window)
    assert "TLXXXXXXXIT" in (tmp_path / "out.fasta").read_text()
    assert not window.close()
    assert answers.asked[-1] == "Save your work?"


def test_a_split_just_before_closing_is_saved(
    window, classify, save, answers, qtbot, path, monkeypatch
):
    save()
    release, classify_again = threading.Event(), inspector.with_domains
    monkeypatch.setattr(inspector, "with_domains", lambda *a: release.wait() and classify_again(*a))
    split(classify)
    answers.choices.append("Save")
    assert not window.close()
    release.set()
    qtbot.waitUntil(window.isHidden, timeout=60_000)
    assert domains_in(load_project(path).classify) == [2]


def test_an_edit_while_saving_on_the_way_out_is_asked_about(
    window, editor, save, drop, answers, qtbot, settle, monkeypatch
):
    save()
    drop(window, OTHER)
    release, write = threading.Event(), project_file.save_project
    monkeypatch.setattr(project_file, "save_project", lambda *a: release.wait() and write(*a))
    answers.choices += ["Save", None]
    window.close()
    assert window.header.project.text() == "day · Saving…"
    editor.notes.text.setPlainText("One more thing")
    release.set()
    settle(window)
    assert window.isVisible() and not answers.choices


@pytest.mark.parametrize("broken", [b"", CAPSID[:40_000]], ids=["empty", "cut short"])
def test_edited_boundaries_outlive_a_file_that_is_dropped_while_broken(
    window, classify, structure, drop, settle, save, path, broken
):
    split(classify)
    settle(window)
    edited = classify.document().chains
    structure.write_bytes(broken)
    drop(window, structure)
    assert "1 edited chain kept as out of date" in classify.messages.text()
    save()
    drop(window, path)
    structure.write_bytes(CAPSID)
    drop(window, structure)
    assert classify.document().chains == edited
    assert not classify.messages.text()


def test_a_changed_structure_is_drawn_anew_once_it_is_dropped_again(classify, structure, drop):
    move_an_atom(structure)
    drop(classify, structure)
    assert classify.inspector.selection.chain.backbone[0, 0, 0] == pytest.approx(19.595)


def test_a_changed_file_is_named_on_opening_and_can_take_the_place_of_the_copy(
    window, classify, structure, drop, settle, save, path, tmp_path
):
    split(classify)
    (spectra := tmp_path / "run.mgf").write_text(SPECTRUM)
    drop(window, spectra)
    save()
    old = window.fill_document().inputs.spectra_files
    move_an_atom(structure)
    overwrite(spectra, b"204.134", b"260.197")
    drop(window, path)
    banner = window.current.messages.banners[ShellTopic.MISSING_FILES]
    assert "capsid.pdb" in banner.text and "own copy" in banner.text
    banner.buttons["Use the changed files"].click()
    settle(window)
    [chain], [new] = classify.document().chains, window.fill_document().inputs.spectra_files
    assert (chain.first.source.path, len(chain.domains)) == (str(structure), 2)
    assert new.path == old[0].path and new != old[0]
    save()
    assert not load_project(path).set_aside()


@pytest.mark.parametrize("name", ["capsid.pdb", "beta.fasta"])
def test_no_copied_command_names_a_changed_file(classify, drop, settle, tmp_path, name):
    (tmp_path / "beta.fasta").write_text(">beta 19.594\nVHLTPEEKSAVTALWGKV\n")
    drop(classify, tmp_path / "beta.fasta")
    overwrite(tmp_path / name, *((b"LWG", b"LFG") if "beta" in name else (b"19.594", b"19.595")))
    QGuiApplication.clipboard().setText("before")
    classify.exports.actions[-1].trigger()
    settle(classify)
    assert f"{name} has changed" in classify.messages.text()
    assert QGuiApplication.clipboard().text() == "before"


def test_every_crashed_window_is_offered_whatever_is_opened(
    window, editor, new_window, save, settle, path
):
    save()
    (folder := home_folder() / "recovery").mkdir(exist_ok=True)
    for name in "ab":
        project_file.autosave_project(project_file.Project(window.fill_document()), folder / name)
        shutil.move(folder / name, folder / f"{name}.gapfill")
    second = new_window(path)
    settle(second)
    second.projects.new()
    second.show_place(Place.MODELS)
    first, _ = second.projects.offers.banners.values()
    first.buttons["Discard"].click()
    offer_in(second).buttons["Recover"].click()
    settle(second)
    assert (names(second), second.projects.path) == (["ubiquitin"], None)
    assert not second.projects.offers.isVisible()


@unix_only("signal that asks a program to end")
def test_being_told_to_end_keeps_the_work_for_recovery(new_window, settle, tmp_path):
    script = """
import sys
from pathlib import Path
from gapfill_gui.ui.shell import app, projects
projects.AUTOSAVE_MS = 10**6
note = projects.Projects.note_change
projects.Projects.note_change = lambda self: note(self) or print("edited", flush=True)
sys.exit(app.run([Path(sys.argv[1])]))
"""
    (tmp_path / "one.fasta").write_text(SCAFFOLD)
    command = [sys.executable, "-c", script, tmp_path / "one.fasta"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    window = new_window()
    offer_in(window).buttons["Recover"].click()
    settle(window)
    assert names(window) == ["ubiquitin"]
