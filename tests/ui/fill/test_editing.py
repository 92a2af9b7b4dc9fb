import csv

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication

from gapfill_gui.jobs.fill.checklist import checklist
from gapfill_gui.sequences.notation import write_scaffold
from tests.filling.globins import BETA, HOMOLOG_FILE


def test_from_dropped_files_to_an_exported_table(user, drop, answers, tmp_path):
    scaffold = tmp_path / "beta.fasta"
    scaffold.write_text(f">beta\n{BETA}\n")
    drop(user.workspace, scaffold, HOMOLOG_FILE)
    assert (user.scaffold.residues, len(user.session.document.homologs)) == (BETA, 45)

    user.drag(33, 38)
    user.click(user.editor.sequence.bar.apply_button)
    assert write_scaffold(user.scaffold) == BETA.replace("VYPWTQ", "XXXXXX")
    assert user.column("sequence")[0] == "VYPWTQ"
    assert user.column("probability") == sorted(user.column("probability"), reverse=True)

    user.click(user.editor.fills.accept_button)
    assert user.accepted == ["VYPWTQ"]
    assert user.workspace.has_own_work()

    answers.paths.append(tmp_path / "fills.csv")
    user.press("Ctrl+E")
    with (tmp_path / "fills.csv").open(encoding="utf-8-sig") as stream:
        rows = list(csv.DictReader(stream))
    assert [rows[0][name] for name in ("scaffold", "sequence", "accepted")] == [
        "beta",
        "VYPWTQ",
        "yes",
    ]
    assert len(rows) == 10 and not rows[1]["accepted"]
    assert user.workspace.has_own_work()


def test_the_example_opens_with_one_click_and_needs_no_saving(example):
    assert "FGDLSTPD" in example.view.drawing.layout.letters
    assert example.editor.fills.table.isVisible()
    assert not example.workspace.has_own_work()


def test_marking_by_mass_and_removing_the_gap_again(example):
    before = example.scaffold
    example.drag(37, 33)
    example.click(example.editor.sequence.bar.mass_button)
    gap = example.scaffold.gaps[1]
    assert (gap.lengths, round(gap.mass.value, 2)) == (None, 646.31)
    assert example.column("sequence")[0] == "VYPWT"
    example.click(example.editor.sequence.bar.remove_button)
    assert example.scaffold == before


def test_a_click_between_residues_inserts_a_gap(example):
    box = example.cell_box(3)
    example.click(example.view.viewport(), QPoint(int(box.right()) - 1, int(box.center().y())))
    example.type("2-4")
    example.press("Return")
    assert write_scaffold(example.scaffold).startswith("VHLTX{2,4}PEEK")


def test_a_double_click_edits_a_gap_and_a_bad_size_is_explained(example):
    bar = example.editor.sequence.bar
    example.qtbot.mouseDClick(
        example.view.viewport(), Qt.MouseButton.LeftButton, pos=example.at(46)
    )
    example.type("12 Da")
    example.press("Return")
    assert bar.error.isVisible() and "lighter than glycine" in bar.error.text()
    assert example.scaffold.gaps[1].mass.value == 832.36
    example.enter(bar.field, "8")
    assert not bar.error.isVisible()
    assert (example.scaffold.gaps[1].length, example.scaffold.gaps[1].mass) == (8, None)


def test_the_keyboard_alone_marks_accepts_and_copies(example):
    example.press("Ctrl+Home")
    example.press("Right", 2)
    example.press("Shift+Right", 3)
    example.press("Ctrl+C")
    assert QGuiApplication.clipboard().text() == "LTP"
    example.press("Del")
    assert write_scaffold(example.scaffold).startswith("VHXXXEEK")
    example.press("F3", 2)
    example.press("Ctrl+Return")
    assert example.accepted == [None, None, "FGDLSTPD", None, None]


def test_every_step_is_undone_and_redone(example):
    documents = [example.session.document]
    steps = [
        lambda: example.click(example.editor.fills.accept_button),
        lambda: (example.drag(2, 4), example.press("Del")),
        lambda: example.choose(example.editor.sidebar.settings.cysteine, "Carbamidomethyl"),
        lambda: example.editor.sidebar.remove_file(),
        lambda: example.editor.sidebar.remove_scaffold(),
    ]
    for step in steps:
        step()
        assert example.session.document != documents[-1]
        documents.append(example.session.document)
    assert example.workspace.empty.isVisible()
    for document in documents[-2::-1]:
        example.press("Ctrl+Z")
        assert example.session.document == document
    for document in documents[1:]:
        example.window.menus.redo.trigger()
        assert example.session.document == document


def test_old_results_leave_the_screen_at_once_and_stay_away_after_a_cancel(example):
    fills = example.editor.fills
    example.editor.sidebar.settings.ranks.setValue(3)
    assert not fills.table.isVisible()
    assert "FGDLSTPD" not in example.view.drawing.layout.letters
    example.window.status_bar.cancel_newest()
    example.settle()
    assert not fills.table.isVisible() and "Stopped" in fills.notice.text()
    example.click(fills.retry)
    assert fills.table.isVisible() and len(fills.table.rows) == 3


def test_table_sequence_and_charts_share_one_selection(example):
    editor = example.editor
    example.click_cell(46)
    assert example.column("sequence")[0] == "FGDLSTPD"
    example.click_row(editor.fills.table, 1)
    second = example.column("sequence")[1]
    assert editor.scores.charts.content[0].candidate.sequence == second
    example.show(editor.homologs)
    pileup = editor.homologs.view.pileup
    assert pileup.sequence[pileup.start : pileup.stop].strip("-") == second
    assert pileup.lines and not editor.homologs.view.grab().isNull()
    example.click(editor.fills.accept_button)
    assert second in example.view.drawing.layout.letters
    example.click(editor.fills.accept_button)
    assert example.accepted[1] is None


def test_ones_own_fill_is_scored_and_a_misfit_is_named(example):
    fills = example.editor.fills
    example.enter(fills.own, "taww1")
    assert "'1'" in fills.messages.text()
    example.enter(fills.own, "tawww")
    assert "length of 5" in fills.messages.text()
    example.enter(fills.own, "tawwwk")
    assert not fills.messages.text()
    assert (example.column("rank")[-1], example.column("sequence")[-1]) == ("–", "TAWWWK")
    assert example.column("probability")[-1] < example.column("probability")[-2]
    example.click(fills.accept_button)
    assert example.accepted[0] == "TAWWWK"
    assert checklist(example.session.review)[0].kind.is_grave


def test_a_scaffold_is_renamed_and_retyped(example):
    example.click(example.editor.fills.accept_button)
    example.menu("Rename")
    example.enter(example.prompt.field, "<b>my chain")
    assert example.editor.sequence.name.text() == "<b>my_chain"
    example.menu("as text")
    prompt = example.prompt
    written = prompt.field.toPlainText()
    prompt.field.setPlainText(f"{written}[")
    prompt.accept()
    assert prompt.isVisible() and "character" in prompt.error.text()
    prompt.field.setPlainText(f"M{written}")
    prompt.accept()
    assert example.scaffold.residues.startswith("MVHLT") and example.accepted[0]


def test_notes_belong_to_their_scaffold_and_undo_as_one_step(example, drop):
    notes = example.editor.notes
    example.show(notes)
    notes.text.setFocus()
    example.type("order it")
    drop(example.workspace, f">other\n{BETA}XXX")
    assert notes.text.toPlainText() == ""
    example.workspace.undo_stack.undo()
    assert notes.text.toPlainText() == "order it"
    example.workspace.undo_stack.undo()
    assert example.session.entry.note == ""


def test_a_long_scaffold_scrolls_to_its_end_and_is_hit_there(user, drop):
    drop(user.workspace, BETA * 30 + "XXXX")
    user.press("Ctrl+End")
    last = len(BETA) * 30 - 1
    assert user.view.viewport().rect().contains(user.at(last))
    user.drag(last - 12, last - 10)
    assert user.session.selection.stretch == (last - 12, last - 9)
