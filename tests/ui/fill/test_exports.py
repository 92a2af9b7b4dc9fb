import csv
import shutil
import subprocess

import pytest
from openpyxl import load_workbook
from PySide6.QtGui import QGuiApplication

from gapfill_gui.ui.fill.exports import GO_ON, LEAVE_OPEN, USE_BEST
from gapfill_gui.ui.shell.routing import Place
from tests.filling.globins import BETA

SECOND = ">=cmd|<b>x\nGGEALGRLLVVY---QRFFESFGDLSTPDAVMGNPKVKAHGKKVLGAF"


def test_open_gaps_are_asked_about_before_a_sequence_goes_out(example, answers, tmp_path):
    path = tmp_path / "out.fasta"
    answers.choices.append(None)
    example.menu("as FASTA…")
    assert "accepted for 4 gaps" in answers.asked[-1] and not path.exists()
    for choice, expected in ((LEAVE_OPEN, "FFESX[+832.36]AVMG"), (USE_BEST, "FFESFGDLSTPDAVMG")):
        answers.choices.append(choice)
        answers.paths.append(path)
        example.menu("as FASTA…")
        assert expected in path.read_text()


def test_a_guess_is_asked_about_and_a_sure_fill_is_not(user, drop, answers):
    drop(user.workspace, f">beta\n{BETA.replace('YPW', 'XXX')}")
    user.session.list_guesses()
    user.menu("Accept the fill")
    answers.choices.append(GO_ON)
    user.menu("Copy the completed")
    assert "not finished" in answers.asked[-1]
    user.menu("Reopen the gap")
    user.workspace.open_example()
    user.settle()
    user.menu("in all scaffolds")
    assert all(all(entry.fills) for entry in user.session.document.entries)
    user.editor.sidebar.remove_scaffold()
    user.menu("Copy the completed")
    assert len(answers.asked) == 1
    assert "VVYPWTQRF" in QGuiApplication.clipboard().text()


def test_a_workbook_has_every_scaffold_the_settings_and_no_formula(
    example, drop, answers, tmp_path
):
    drop(example.workspace, SECOND)
    answers.paths.append(tmp_path / "fills.xlsx")
    example.menu("CSV or Excel")
    book = load_workbook(tmp_path / "fills.xlsx")
    names = {(cell.value, cell.data_type) for cell in book.worksheets[0]["A"][1:]}
    assert names == {("HBB_HUMAN", "s"), ("=cmd|<b>x", "s")}
    assert dict(book["Settings"].values)["Homologs"] == "globins.fasta (45)"


def test_scaffolds_never_looked_at_are_filled_for_an_export(example, drop, answers, tmp_path):
    hidden = ["YPW", "PWT", "WTQ", "TQR"]
    drop(example.workspace, "\n".join(BETA[start : start + 14] for start in range(24, 36, 2)))
    drop(example.workspace, "".join(f">{f}\n{BETA.replace(f, 'XXX')}\n" for f in hidden))
    assert example.session.document.inputs.reads
    answers.paths.append(tmp_path / "fills.csv")
    example.menu("CSV or Excel")
    with (tmp_path / "fills.csv").open(encoding="utf-8-sig") as stream:
        firsts = [row for row in csv.DictReader(stream) if row["rank"] == "1"][4:]
    assert [(row["scaffold"], row["sequence"]) for row in firsts] == [(f, f) for f in hidden]


def test_proforma_carries_the_cysteine_and_alternatives_carry_each_fill(example, answers, tmp_path):
    answers.paths.append(tmp_path / "other.fasta")
    example.menu("Alternative fills")
    assert (tmp_path / "other.fasta").read_text().count(">") == 1 + 4 * 9
    example.choose(example.editor.sidebar.settings.cysteine, "Carboxymethyl")
    answers.choices.append(LEAVE_OPEN)
    answers.paths.append(tmp_path / "out.txt")
    example.menu("ProForma")
    assert "HC[Carboxymethyl]DK" in (tmp_path / "out.txt").read_text()


def test_an_export_never_replaces_an_input(user, drop, answers, tmp_path):
    scaffold = tmp_path / "mine.fasta"
    scaffold.write_text(SECOND)
    drop(user.workspace, scaffold)
    answers.choices.append(USE_BEST)
    answers.paths.append(scaffold)
    user.menu("as FASTA…")
    assert scaffold.read_text() == SECOND and "input" in user.workspace.messages.text()


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler's pdftotext")
def test_the_report_holds_fills_warnings_notes_and_settings(example, drop, answers, tmp_path):
    example.editor.notes.text.setPlainText("<i>as typed</i>")
    example.press("F3")
    example.click(example.editor.fills.accept_button)
    drop(example.workspace, SECOND)
    answers.paths.append(tmp_path / "report.pdf")
    example.menu("report of all")
    command = ["pdftotext", "-layout", tmp_path / "report.pdf", "-"]
    text = " ".join(subprocess.check_output(command, text=True).split())
    for words in (
        "2 scaffolds",
        "=cmd|<b>x",
        "<i>as typed</i>",
        "Accepted FGDLSTPD",
        "No fill is accepted for gap 1, gap 3, gap 4",
        "Chain mass",
        "Check before ordering Uncertain fill gap",
        "globins.fasta (45)",
    ):
        assert words in text


def test_the_completed_scaffold_goes_to_classify(example, monkeypatch):
    sent = []
    monkeypatch.setattr(example.window.workspace(Place.CLASSIFY), "add_sequences", sent.extend)
    example.menu("Classify")
    assert example.window.place is Place.CLASSIFY
    assert [(name, len(residues)) for name, residues in sent] == [("HBB_HUMAN", 146)]


def test_uncertain_fills_dropped_ahead_of_their_scaffold_are_no_homolog(user, drop, tmp_path):
    filled, scaffold = tmp_path / "filled.fasta", tmp_path / "scaffold.fasta"
    filled.write_text(f">beta [GapFill: has uncertain fills]\n{BETA}\n")
    scaffold.write_text(f">beta\n{BETA.replace('YPW', 'XXX')}\n")
    drop(user.workspace, filled, scaffold)
    user.settle()
    assert len(user.session.document.entries) == 1 and not user.session.document.homologs
