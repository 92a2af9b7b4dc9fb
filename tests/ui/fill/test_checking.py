"""The intact mass and the checklist, from the fills to the export."""

from gapfill_gui.filling.intact import Change, Molecule
from gapfill_gui.ui.fill.exports import SHOW_CHECKLIST
from gapfill_gui.ui.fill.session import Selection
from tests.filling.globins import BETA, HOMOLOG_FILE
from tests.filling.trastuzumab import G0F_G0F, HEAVY, LIGHT

OXIDISED_BETA = "15,883.2"


def test_a_difference_is_explained_and_one_click_applies_the_explanation(user, drop):
    drop(user.workspace, f">beta\n{BETA.replace('CVLAHHF', '-------')}")
    drop(user.workspace, HOMOLOG_FILE)
    page = user.editor.intact
    user.show(page)
    user.enter(page.form.mass, OXIDISED_BETA)
    assert "does not agree" in user.workspace.status
    assert user.column("carries", page.table)[:2] == ["1 oxidation", "nothing more"]
    assert user.column("fills", page.table)[:2] == ["CVLAHHF in gap 1", "CVLSHHF in gap 1"]
    user.click(page.apply_button)
    assert user.session.entry.intact.changes == (Change.OXIDATION,) and user.accepted == [None]
    assert page.form.carried.currentText() == "1 oxidation"
    assert "agrees, assuming 1 oxidation" in user.workspace.status
    user.press("Ctrl+Z")
    user.click_row(page.table, 1)
    user.click(page.apply_button)
    assert user.accepted == ["CVLSHHF"] and "no check on them" in user.workspace.status


def test_an_iggs_mass_is_shown_with_both_chains_and_follows_edits_to_either(user, drop):
    drop(user.workspace, f">heavy\n{HEAVY}\n>light\n{LIGHT}")
    page = user.editor.intact
    user.show(page)
    user.choose(page.form.molecule, "Whole IgG")
    user.enter(page.form.mass, str(G0F_G0F))
    assert user.session.entry.intact.molecule is Molecule.IGG
    assert user.column("carries", page.table)[0] == "G0F/G0F, C-terminal lysine lost"
    user.click(page.apply_button)
    assert "agrees" in user.workspace.status
    user.session.select(Selection(1))
    user.settle()
    assert "Whole IgG mass" in user.workspace.status and "agrees" in user.workspace.status
    user.editor.sidebar.remove_scaffold()
    user.settle()
    assert "cannot be used" in user.workspace.status


def test_each_line_leads_to_its_place_and_the_list_leads_to_the_export(
    user, drop, answers, tmp_path
):
    drop(user.workspace, f">beta\n{BETA.replace('KGTFAT', '------').replace('GGE', '(?EGG)')}")
    drop(user.workspace, HOMOLOG_FILE)
    page, editor = user.editor.checklist, user.editor
    answers.choices.append(SHOW_CHECKLIST)
    user.menu("as FASTA…")
    assert page.isVisible()
    kinds = user.column("check", page.table)
    assert editor.checks.tabText(0) == f"Checklist ({len(kinds)})"

    user.click_row(page.table, kinds.index("unknown order"))
    start, stop = user.session.selection.stretch
    assert user.scaffold.residues[start:stop] == "EGG"
    user.click_row(page.table, kinds.index("uncertain fill"))
    user.click(page.open_button)
    assert editor.fills.isVisible() and not user.session.selection.stretch

    user.go_on("Accept best fills")
    user.go_on("Review corrections")
    user.go_on("Check before ordering")
    answers.paths.append(tmp_path / "out.fasta")
    user.go_on("Export sequences…")
    assert "(?EGG)" in (tmp_path / "out.fasta").read_text()
    assert "KGTFA" in (tmp_path / "out.fasta").read_text()
