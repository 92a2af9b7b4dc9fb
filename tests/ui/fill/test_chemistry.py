"""Detecting the cysteine treatment in the window, as the command line and the API do."""

import csv
from pathlib import Path

import pytest
from openpyxl import load_workbook

import gapfill_gui
from gapfill_gui.cli.main import main
from gapfill_gui.project.project_file import load_project
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.modifications import CARBAMIDOMETHYL
from gapfill_gui.ui.fill.edits import Edits
from tests.filling.globins import BETA, HOMOLOG_FILE, mass_of
from tests.ui.fill.test_parity import copied_command

# Only the second scaffold can tell that the first one's gap is C, and not C and G.
SCAFFOLDS = (
    f">stranger\nWWHHPPWW{mass_of('C', CARBAMIDOMETHYL.mass)}PPHHWW\n"
    f">beta\n{BETA.replace('ELHCDKL', mass_of('ELHCDKL', CARBAMIDOMETHYL.mass))}\n"
)


@pytest.fixture
def sample(user, drop, tmp_path):
    (tmp_path / "sample.fasta").write_text(SCAFFOLDS)
    drop(user.workspace, tmp_path / "sample.fasta", HOMOLOG_FILE)
    user.settle()
    return user


def test_detect_says_what_it_found_until_a_treatment_is_chosen(sample):
    panel = sample.editor.sidebar.settings
    assert panel.cysteine.currentText() == "Detect" and panel.detected.isVisible()
    assert panel.detected.text().startswith("Carbamidomethyl (9")
    assert panel.detected.text().endswith("from the mass of 1 gap.")
    assert sample.column("sequence")[0] == "C[Carbamidomethyl]"
    assert not any(word.startswith("--cysteine") for word in copied_command(sample))

    sample.choose(panel.cysteine, "Unmodified")
    assert not panel.detected.isVisible() and "C" not in sample.column("sequence")
    assert "--cysteine=unmodified" in copied_command(sample)


def test_every_way_in_takes_the_scaffolds_for_one_sample(sample, tmp_path, capsys):
    shown = sample.column("probability")[0]
    assert main([*copied_command(sample), f"--output={tmp_path / 'fills.csv'}"]) == 0
    assert capsys.readouterr().err.count("Cysteine: Carbamidomethyl") == 1
    with (tmp_path / "fills.csv").open(encoding="utf-8-sig") as table:
        by_command = float(next(csv.DictReader(table))["probability"])
    by_api = gapfill_gui.fill(tmp_path / "sample.fasta", homologs=HOMOLOG_FILE).records()[0]
    assert shown == by_api["probability"] == pytest.approx(by_command, abs=1e-3)

    session = sample.session
    session.edit("remove", session.document.with_entry(1, session.document.entries[0]))
    sample.settle()
    assert sample.column("probability")[0] < shown - 0.05
    assert "Nothing shows a treatment" in sample.editor.sidebar.settings.detected.text()


def test_residues_reopened_as_a_gap_carry_the_detected_treatment(user, drop):
    drop(user.workspace, HOMOLOG_FILE)
    drop(user.workspace, SCAFFOLDS.partition(">beta\n")[2])
    start = user.scaffold.residues.index("VCV")
    gap = Edits(user.session).proposed_gap((start, start + 3))
    assert gap.mass.value == pytest.approx(MassScale().weigh("VCV") + 57.021, abs=0.01)


def test_a_fill_says_which_error_in_the_mass_it_needs(user, drop):
    drop(user.workspace, HOMOLOG_FILE)
    drop(user.workspace, BETA.replace("YPWTQ", mass_of("YPWTQ", -1.003)))
    assert user.column("sequence")[0] == "YPWTQ" and not user.editor.fills.messages.text()
    assert user.column("mass_slip")[0] == "one isotope peak too low"


def test_inference_can_be_turned_off(sample):
    box = sample.editor.sidebar.settings.modifications
    box.showPopup()
    next(each for each in box.menu.actions() if "Infer" in each.text()).trigger()
    box.menu.hide()
    sample.settle()
    assert box.currentText() == "No modifications" and "--declared-only" in copied_command(sample)


def test_a_project_of_the_first_release_keeps_its_cysteine_setting(tmp_path):
    samples = sorted((Path(__file__).parents[2] / "project" / "samples").glob("format_1*.gapfill"))
    documents = [load_project(path, tmp_path).fill for path in samples]
    assert any(documents)
    assert not any(each.settings.chemistry.detect_cysteine for each in documents if each)


def test_the_workbook_and_an_accepted_fill_name_the_detected_treatment(sample, tmp_path):
    gapfill_gui.fill(tmp_path / "sample.fasta", homologs=HOMOLOG_FILE, output=tmp_path / "a.xlsx")
    settings = dict(load_workbook(tmp_path / "a.xlsx").worksheets[1].values)
    assert settings["Cysteine"] == "Carbamidomethyl (detected)"
    Edits(sample.session).accept()
    assert "cysteine carbamidomethyl (detected)" in sample.session.entry.states[0].accepted.basis
