"""One path from a scaffold to its export, and a layout that fits a laptop."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QLabel

from gapfill_gui.filling.results import Candidate, ResidueSource
from gapfill_gui.jobs.fill.cells import residue_confidences
from gapfill_gui.reads.views import Agreement, ReadStack, StackedRead
from gapfill_gui.ui.fill import editor
from gapfill_gui.ui.fill.charts import ResidueChart
from gapfill_gui.ui.fill.look import Look, width_of
from gapfill_gui.ui.fill.path import State, Step
from gapfill_gui.ui.fill.tabs.pileup import Mark, read_pileup
from gapfill_gui.ui.fill.topics import FillTopic
from gapfill_gui.ui.topics import ShellTopic
from tests.filling.evidence.samples import tiled
from tests.filling.globins import BETA, HOMOLOG_FILE
from tests.filling.trastuzumab import HEAVY

# Of a screen of 1366x768, less a title bar.
LAPTOP = 1366, 736


def states(user):
    return {step: each.state for step, each in user.workspace.path.steps.items()}


def tabs(widget):
    return [widget.tabText(at) for at in range(widget.count()) if widget.isTabVisible(at)]


def test_one_button_leads_from_scaffolds_to_their_export(user, drop, answers, tmp_path):
    first, second = BETA.replace("CVLAHHF", "-------"), BETA.replace("VNVDEV", "------")
    drop(user.workspace, f">first\n{first}\n>second\n{second}")
    answers.choices.append("Choose a file…")
    answers.paths.append(HOMOLOG_FILE)
    user.go_on("Find homologs")
    assert states(user)[Step.HOMOLOGS] is State.DONE
    user.go_on("Accept best fills")
    user.go_on("Check before ordering")
    user.go_on("Next scaffold")
    assert user.scaffold.name == "second" and user.editor.fills.isVisible()
    user.go_on("Accept best fills")
    user.go_on("Check before ordering")
    assert states(user)[Step.EXPORT] is State.TO_DO
    answers.paths.append(tmp_path / "out.fasta")
    user.go_on("Export sequences…")
    assert (tmp_path / "out.fasta").read_text().count(">") == 2
    assert states(user)[Step.EXPORT] is State.DONE

    user.show(user.editor.fills)
    user.drag(2, 2 + 1)
    user.click(user.editor.sequence.bar.delete_button)
    assert (states(user)[Step.CHECK], states(user)[Step.EXPORT]) == (State.TO_DO, State.TO_DO)


def test_without_a_database_the_path_goes_on_and_no_guess_goes_out_unasked(user, drop, answers):
    drop(user.workspace, f">beta\n{BETA.replace('CVLAHHF', '-------')}")
    answers.choices += [None, None]
    user.go_on("Find homologs")
    user.go_on("Check before ordering")
    assert states(user)[Step.CHECK] is State.IN_DOUBT
    user.go_on("Export sequences…")
    assert answers.asked[-1] == "No fill is accepted for 1 gap."


def test_tabs_are_offered_only_with_something_to_say(example):
    shown = example.editor
    assert tabs(shown.evidence) == ["Scores", "Homologs"]
    assert tabs(shown.checks)[1:] == ["Intact mass"]
    example.show(shown.notes)
    example.type("tube 4")
    example.show(shown.fills)
    assert tabs(shown.checks)[1:] == ["Intact mass", "Notes"]


def test_a_heavy_chain_shows_whole_on_a_laptop_and_else_in_whole_rows(user, drop):
    user.window.resize(*LAPTOP)
    drop(user.workspace, f">heavy\n{HEAVY[:200]}---{HEAVY[203:]}")
    drop(user.workspace, "\n".join(tiled(HEAVY[:60])))
    view, drawing = user.view, user.view.drawing
    assert drawing.tracks.depth and any(drawing.tracks.numbering.numbers)
    assert user.window.size().toTuple() == LAPTOP
    assert len(view.shown_rows) == drawing.row_count

    user.window.resize(1100, 640)
    user.settle()
    rows, drawing = view.shown_rows, view.drawing
    assert len(rows) < drawing.row_count
    below = view.viewport().grab().toImage()
    used = drawing.tops[rows.stop]
    assert used <= below.height()
    rest = {below.pixel(x, y) for y in range(used, below.height()) for x in range(200)}
    assert len(rest) <= 1
    user.press("Ctrl+End")
    assert view.shown_rows.stop == drawing.row_count


def test_banners_move_no_control_and_the_gravest_is_in_view(example):
    window, messages, fills = example.window, example.workspace.messages, example.editor.fills
    controls = example.workspace.path, example.view, fills.table, fills.accept_button

    def places():
        example.settle()
        return [each.mapTo(window, QPoint()) for each in controls]

    before = places()
    messages.error("No such file.", ShellTopic.OPEN)
    messages.info("A note. " * 20, FillTopic.OPEN_NOTES)
    fills.messages.warning("A hint.", FillTopic.HINT)
    assert places() == before
    assert [each.isVisible() for each in messages.banners.values()] == [True, False]
    assert messages.y() >= window.status_bar.y()
    example.click(messages.more)
    assert all(each.isVisible() for each in messages.banners.values()) and places() == before


@pytest.mark.parametrize("actions", [{}, {"Choose another…": print}], ids=["plain", "button"])
@pytest.mark.parametrize("is_first", [True, False], ids=["first", "replacing"])
def test_a_banner_of_any_length_is_shown_whole(user, actions, is_first):
    messages = user.workspace.messages
    for count in range(4, 80, 4):
        if is_first:
            messages.clear()
        else:
            messages.error("No such file.", ShellTopic.OPEN)
        user.settle()
        messages.error("chains " * count, ShellTopic.OPEN, actions)
        user.settle()
        words = messages.banners[ShellTopic.OPEN].findChild(QLabel)
        assert words.height() >= words.heightForWidth(words.width()), count
        assert user.window.rect().contains(messages.geometry())
    assert words.height() > 2 * words.fontMetrics().height()


def test_known_residues_are_deleted_by_mouse_and_come_back(example):
    before = example.scaffold
    example.drag(3, 4)
    example.click(example.editor.sequence.bar.delete_button)
    assert example.scaffold.residues == before.residues[:3] + before.residues[5:]
    assert [gap.position + 2 for gap in example.scaffold.gaps] == [g.position for g in before.gaps]
    example.press("Ctrl+Z")
    assert example.scaffold == before


def test_like_lines_on_i_or_l_are_folded_until_looked_into(user, drop):
    drop(user.workspace, f">beta\n{BETA.replace('LGRLLV', '------').replace('LLGNVL', '------')}")
    drop(user.workspace, HOMOLOG_FILE)
    page = user.editor.checklist
    user.show(page)
    places = user.column("place", page.table)
    user.click_row(page.table, places.index("6 places"))
    user.click(page.open_button)
    assert len(page.table.rows) == len(places) + 5


def test_a_build_that_fails_is_not_tried_for_ever(user, drop, monkeypatch, qtbot):
    monkeypatch.setattr(editor, "HitsPage", None)
    with qtbot.captureExceptions() as failures:
        drop(user.workspace, f">beta\n{BETA}")
        user.session.changed.emit()
        user.settle()
    assert len(failures) == 1


@pytest.mark.parametrize(
    ("chain", "read", "mark"), [("N", "D", Mark.DEAMIDATED), ("D", "N", Mark.DIFFERS)]
)
def test_d_and_n_never_weigh_the_same(chain, read, mark):
    stacked = StackedRead(read, (0,), (Agreement.DEAMIDATED,), (), 1)
    assert read_pileup(ReadStack(chain, 0, 1, (stacked,), 1)).lines[0].cells == [(0, read, mark)]


@pytest.mark.parametrize("width", [150, 400])
def test_each_source_has_room_for_its_whole_name(qapp, width):
    sources = (ResidueSource.HOMOLOGS, ResidueSource.READS) * 4
    fill, look = Candidate("ACDEFGHK", 0, sources=sources), Look.of_window()
    runs = ResidueChart(fill, residue_confidences(fill, False), look).runs(width)
    assert [name for _, name, _ in runs] == list(sources)
    assert all(width_of(name, look.small) < a.width() and a.right() <= width for _, name, a in runs)
