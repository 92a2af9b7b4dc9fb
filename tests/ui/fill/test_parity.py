"""The window, the command line and the API give one answer."""

import csv
import io
import shutil

import pytest
from openpyxl import load_workbook
from PySide6.QtGui import QGuiApplication

import gapfill_gui
from gapfill_gui.cli.main import main
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.residues import AVERAGE_WATER
from gapfill_gui.ui.fill.exports import LEAVE_OPEN, SAVE_A_COPY, USE_BEST
from gapfill_gui.ui.fill.session import Selection
from tests.filling.globins import BETA, HOMOLOG_FILE
from tests.filling.trastuzumab import HEAVY, LIGHT
from tests.systems import split_command

AVERAGE_MASS = f"{MassScale('average').weigh(BETA) + AVERAGE_WATER:.1f}"
READS = "\n".join(BETA[start : start + 15] for start in range(2, 12))
EXPORTS = {
    "output": ("CSV or Excel", "fills.csv"),
    "fasta": ("sequences as FASTA", "completed.fasta"),
    "proforma": ("ProForma", "completed.txt"),
    "checklist": ("Checklist as CSV", "checklist.csv"),
    "alternatives": ("Alternative fills", "alternatives.fasta"),
}


def outputs_in(folder):
    folder.mkdir()
    return {flag: folder / name for flag, (_, name) in EXPORTS.items()}


def contents(outputs):
    return {flag: path.read_text(encoding="utf-8-sig") for flag, path in outputs.items()}


def by_window(user, answers, folder, open_gaps=USE_BEST):
    outputs = outputs_in(folder)
    for flag, (menu, _) in EXPORTS.items():
        answers.choices += [open_gaps] if flag in ("fasta", "proforma") else []
        answers.paths.append(outputs[flag])
        user.menu(menu)
    return contents(outputs)


def by_command(words, folder):
    outputs = outputs_in(folder)
    assert main([*map(str, words), *(f"--{flag}={path}" for flag, path in outputs.items())]) == 0
    return contents(outputs)


def copied_command(user):
    user.menu("Copy as command")
    return split_command(QGuiApplication.clipboard().text())[1:]


def without_accepted_column(exports):
    rows = list(csv.reader(exports["output"].splitlines()))
    place = rows[0].index("accepted")
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(row[:place] + row[place + 1 :] for row in rows)
    return exports | {"output": text.getvalue()}


def set_intact_mass(user, mass):
    user.show(user.editor.intact)
    user.enter(user.editor.intact.form.mass, mass)


@pytest.fixture
def rich(example, drop):
    """The example and a second chain, with two intact masses, reads and two accepted fills."""
    drop(example.workspace, READS)
    example.click(example.editor.fills.accept_button)
    example.press("F3")
    example.enter(example.editor.fills.own, "GFDLSTPD")
    example.click(example.editor.fills.accept_button)
    assert example.accepted == ["TALWGK", "GFDLSTPD", None, None]
    set_intact_mass(example, AVERAGE_MASS)
    drop(example.workspace, f">second chain\n{BETA.replace('KGTFAT', 'X{?}')}")
    set_intact_mass(example, AVERAGE_MASS)
    return example


def test_a_project_gives_the_same_files_by_window_command_and_api(rich, answers, tmp_path):
    project = tmp_path / "day.gapfill"
    answers.paths.append(project)
    rich.window.projects.save()
    rich.settle()
    saved = project.read_bytes()

    window = by_window(rich, answers, tmp_path / "window")
    assert by_command(["fill", project], tmp_path / "command") == window
    outputs = outputs_in(tmp_path / "api")
    result = gapfill_gui.fill(str(project), **outputs)
    assert contents(outputs) == window
    assert project.read_bytes() == saved

    rows = list(csv.DictReader(window["output"].splitlines()))
    assert [row["sequence"] for row in result.records()] == [row["sequence"] for row in rows]
    assert list(result.sequences.values()) == window["fasta"].splitlines()[1::2]
    # Each part of the document has left its mark.
    accepted = [(row["sequence"], row["reads"] != "0") for row in rows if row["accepted"]]
    assert accepted == [("TALWGK", True), ("GFDLSTPD", False)]
    assert any(row["intact_mass_needs"] for row in rows if row["scaffold"] == "second")
    assert "GFDLSTPD" in result.sequences["HBB_HUMAN"]
    assert len(result.checklist) == len(window["checklist"].splitlines()) - 1

    left_open = by_window(rich, answers, tmp_path / "open", LEAVE_OPEN)
    only = by_command(["fill", project, "--accepted-only"], tmp_path / "only")
    # The window's checklist is always that of the fills shown.
    assert "No fill is accepted" in only["checklist"]
    assert only | {"checklist": window["checklist"]} == left_open != window


def test_work_that_flags_cannot_hold_is_repeated_from_a_copy(rich, answers, tmp_path):
    answers.choices.append(SAVE_A_COPY)
    answers.paths.append(tmp_path)
    words = copied_command(rich)
    assert "accepted fills" in answers.asked[-2] and words[1].endswith(".gapfill")
    assert by_command(words, tmp_path / "command") == by_window(rich, answers, tmp_path / "window")


def test_an_intact_mass_reweighs_a_gap_in_the_window_and_its_command(user, drop, answers, tmp_path):
    scaffold = tmp_path / "beta chain.fasta"
    scaffold.write_text(f">beta\n{BETA.replace('KGTFAT', '------')}\n")
    drop(user.workspace, scaffold, HOMOLOG_FILE)
    user.editor.sidebar.settings.ranks.setValue(4)
    user.settle()
    assert user.column("sequence")[0] == "KGTFAQ"
    set_intact_mass(user, "15857.25")
    user.choose(user.editor.intact.form.scale, "Monoisotopic")
    user.enter(user.editor.intact.form.tolerance, "0.05")
    user.show(user.editor.fills)
    assert user.column("sequence")[0] == "KGTFAT"
    assert "chose KGTFAT over KGTFAQ" in user.editor.fills.messages.text()

    words = copied_command(user)
    assert "--intact-mass=15857.25" in words
    window = by_window(user, answers, tmp_path / "window")
    assert by_command(words, tmp_path / "command") == without_accepted_column(window)

    answers.paths.append(tmp_path / "window.xlsx")
    user.menu("CSV or Excel")
    main([*words, f"--output={tmp_path / 'command.xlsx'}"])
    first, second = (
        list(load_workbook(tmp_path / f"{name}.xlsx")["Settings"].values)
        for name in ("window", "command")
    )
    assert first == second
    assert ("Intact mass of beta", "15,857.25 ± 0.05 Da; monoisotopic") in first


def test_a_fabs_mass_reweighs_both_chains_in_the_window_and_its_command(
    user, drop, answers, tmp_path
):
    scaffolds = tmp_path / "fab.fasta"
    heavy, light = HEAVY[:227].replace("YYC", "---"), LIGHT.replace("LIYS", "----")
    scaffolds.write_text(f">heavy\n{heavy}\n>light\n{light}\n")
    drop(user.workspace, scaffolds)
    set_intact_mass(user, "47653")
    user.choose(user.editor.intact.form.molecule, "Fab")
    window = by_window(user, answers, tmp_path / "window")
    assert by_command(copied_command(user), tmp_path / "command") == without_accepted_column(window)
    assert window["checklist"].count("Fab mass") == 2


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("edit", "No file holds the scaffolds"),
        ("paste", "No file holds the reads"),
        ("rewrite", "No file holds the homologs"),
        ("weigh", "only one intact mass"),
    ],
)
def test_a_command_that_would_differ_is_not_copied(user, drop, answers, tmp_path, change, reason):
    scaffolds, homologs = tmp_path / "two.fasta", shutil.copy(HOMOLOG_FILE, tmp_path)
    scaffolds.write_text("".join(f">{f}\n{BETA.replace(f, '---')}\n" for f in ("YPW", "PEN")))
    drop(user.workspace, scaffolds, tmp_path / HOMOLOG_FILE.name)
    assert copied_command(user)[2:] == ["--homologs", homologs]
    if change == "edit":
        user.drag(2, 4)
        user.press("Del")
    elif change == "paste":
        drop(user.workspace, READS)
    elif change == "rewrite":
        (tmp_path / HOMOLOG_FILE.name).write_text(f">beta\n{BETA}\n")
    else:
        set_intact_mass(user, AVERAGE_MASS)
        assert "--intact-scaffold=YPW" in copied_command(user)
        user.session.select(Selection(1))
        set_intact_mass(user, AVERAGE_MASS)
    QGuiApplication.clipboard().setText("")
    answers.choices.append(None)
    assert not copied_command(user)
    assert reason in answers.asked[-1]
