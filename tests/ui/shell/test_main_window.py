import shutil
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QGuiApplication, QImage, QPalette
from PySide6.QtWidgets import QMenu

from gapfill_gui.common.shipped import MANUAL
from gapfill_gui.common.tables import Column, Table
from gapfill_gui.ui import theme
from gapfill_gui.ui.shell import main_window
from gapfill_gui.ui.shell.routing import Place
from gapfill_gui.ui.widgets.pictures import export_picture
from gapfill_gui.ui.widgets.plot import Plot
from tests.filling.globins import HOMOLOG_FILE, SCAFFOLD_FILE
from tests.project.sample_project import STRUCTURES
from tests.systems import needs_symlinks

CONTROL = Qt.KeyboardModifier.ControlModifier
TABLE = Table([Column("name"), Column("mass", spec=".2f")], [("a", 1.5)])


def test_workspaces_are_built_only_when_shown(window, qtbot):
    assert list(window.workspaces) == [Place.FILL]
    qtbot.keyClick(window, Qt.Key.Key_2, CONTROL)
    assert list(window.workspaces) == [Place.FILL, Place.CLASSIFY]
    assert window.current.isVisible()


def test_each_file_of_a_mixed_drop_goes_where_it_belongs(window, drop, tmp_path):
    (tmp_path / "page.fasta").write_text("<!DOCTYPE html><html><body>Not found</body></html>")
    window.show_place(Place.CLASSIFY)
    drop(window, HOMOLOG_FILE, SCAFFOLD_FILE, STRUCTURES / "1A8O.pdb.gz", tmp_path / "page.fasta")
    document = window.fill_document()
    assert (len(document.entries), len(document.homologs)) == (1, 45)
    assert [row.chain for row in window.workspace(Place.CLASSIFY).results.rows] == ["A"]
    assert "page.fasta is an HTML web page" in window.current.messages.text()


def test_a_folder_with_a_scaffold_goes_to_fill_gaps(window, drop, tmp_path):
    for file in (SCAFFOLD_FILE, HOMOLOG_FILE):
        shutil.copy(file, tmp_path)
    drop(window, tmp_path)
    assert (window.place, len(window.fill_document().homologs)) == (Place.FILL, 45)


def test_a_paste_goes_where_it_belongs(window, qtbot, settle):
    window.show_place(Place.CLASSIFY)
    QGuiApplication.clipboard().setText("ATGGTGCATCTGACTCCTGAGGAGAAGTCTGCCGTTACTGCC")
    qtbot.keyClick(window, Qt.Key.Key_V, CONTROL)
    assert "nucleotide" in window.current.messages.text()
    QGuiApplication.clipboard().setText("MQIFVKTL[513.24]ENVKAK")
    qtbot.keyClick(window, Qt.Key.Key_V, CONTROL)
    settle(window)
    assert (window.place, len(window.fill_document().scaffolds[0].gaps)) == (Place.FILL, 1)


@needs_symlinks
def test_an_export_never_replaces_an_input(window, drop, answers, settle, tmp_path):
    homologs = tmp_path / "homologs.csv"
    shutil.copy(HOMOLOG_FILE, homologs)
    (tmp_path / "link.csv").symlink_to(homologs)
    drop(window, homologs)
    answers.paths.append(tmp_path / "link.csv")
    window.show_place(Place.CLASSIFY).export_table(TABLE, "table")
    settle(window)
    assert "one of the inputs" in window.current.messages.text()
    assert homologs.read_bytes() == HOMOLOG_FILE.read_bytes()


def test_an_added_suffix_does_not_replace_a_file_unasked(window, answers, settle, tmp_path):
    (tmp_path / "old.csv").write_text("precious")
    for choice, content in ((None, "precious"), ("Replace", "name,mass\na,1.50\n")):
        answers.paths.append(tmp_path / "old")
        answers.choices.append(choice)
        window.current.export_table(TABLE, "table")
        settle(window)
        assert (tmp_path / "old.csv").read_text("utf-8-sig") == content


def test_a_plot_is_saved_as_png_and_svg(window, answers, settle, tmp_path):
    plot = Plot("scores", "Rank", "Score")
    plot.item.plot([1, 3, 2], pen="#123456")
    window.current.set_content(plot)
    settle(window)
    size = plot.size()
    for name in ("plot.png", "plot.svg"):
        answers.paths.append(tmp_path / name)
        export_picture(plot)
    settle(window)
    assert QImage(tmp_path / "plot.png").size() == size * 3
    drawing = ElementTree.parse(tmp_path / "plot.svg").getroot()
    assert any(part.get("stroke") == "#123456" for part in drawing.iter())


def test_the_appearance_and_the_layout_are_remembered(new_window):
    first = new_window()
    theme.prefer(theme.Scheme.DARK)
    first.show_place(Place.CLASSIFY)
    first.close()
    theme.apply(theme.Scheme.LIGHT)
    second = new_window()
    assert QGuiApplication.palette().color(QPalette.ColorRole.Window) == theme.DARK.window
    assert second.place is Place.CLASSIFY


def contrast(first, second):
    def luminance(color):
        channels = color.getRgbF()[:3]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    return max(luminance(first), luminance(second)) / min(luminance(first), luminance(second))


@pytest.mark.parametrize("colors", [theme.LIGHT, theme.DARK])
def test_every_text_colour_is_readable(colors):
    evidence, levels = ("inferred", "guess", "gap"), ("error", "warning", "success")
    for name in ("text", "muted", "accent", *evidence, *levels):
        assert contrast(getattr(colors, name), colors.surface) >= 4.5, name


@pytest.mark.parametrize("place", Place)
def test_no_two_commands_share_a_shortcut(window, place):
    window.show_place(place)
    menus = window.menuBar().findChildren(QMenu)
    actions = {action for menu in menus for action in menu.actions()}
    keys = [key.toString() for action in actions for key in action.shortcuts()]
    assert "Ctrl+S" in keys
    assert {key for key in keys if keys.count(key) > 1} == set()


@pytest.mark.parametrize("place", Place)
def test_help_opens_the_page_of_the_workspace(window, qtbot, place):
    page = MANUAL / window.show_place(place).help_page.partition("#")[0]
    qtbot.keyClick(window, Qt.Key.Key_F1)
    pages = window.help_window.pages
    assert pages.toPlainText().startswith(page.read_text("utf-8").splitlines()[0].strip("# "))
    pages.anchorClicked.emit(QUrl("../using/projects.md"))
    assert pages.toPlainText().startswith("Projects")


@pytest.mark.parametrize("broken", [[Place.CLASSIFY], [Place.FILL, Place.CLASSIFY], list(Place)])
def test_a_workspace_that_cannot_be_built_is_reported_and_left(new_window, monkeypatch, broken):
    class_of, tries = main_window._workspace_class, []

    def fail(place):
        tries.append(place)
        raise ImportError("a faulty library")

    monkeypatch.setattr(
        main_window, "_workspace_class", lambda p: fail(p) if p in broken else class_of(p)
    )
    window = new_window()
    window.header.tabs.setCurrentIndex(list(Place).index(Place.CLASSIFY))
    assert "a faulty library" in window.projects.offers.text() and len(tries) <= len(broken) + 1
    assert list(window.workspaces) == [place for place in Place if place not in broken][:1]
    assert not window.workspaces or window.current.isVisible()
