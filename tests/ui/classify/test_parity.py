"""The window, the command line and the API, on one project."""

import shutil

import pytest
from PySide6.QtCore import Qt

import gapfill_gui
from gapfill_gui.cath.kmers.shipped import CHOICES
from gapfill_gui.cli.main import main
from gapfill_gui.ui.classify.topics import ClassifyTopic
from tests.filling.globins import BETA
from tests.project.sample_project import STRUCTURES

# In the order of the Export menu.
OUTPUTS = {
    "output": "t.csv",
    "fasta": "d.fasta",
    "coordinates": "d.cif",
    "pymol": "d.pml",
    "chimerax": "d.cxc",
}


@pytest.fixture
def edited(bromodomain, drop, press, qtbot, tmp_path):
    """A split structure, a failed file, a removed chain, and a split sequence that was pasted."""
    (tmp_path / "page.pdb").write_text("<html>Not found</html>")
    shutil.copy(STRUCTURES / "1A8O.pdb.gz", tmp_path)
    bromodomain.inspector.selection.point_at(55)
    press(Qt.Key.Key_K)
    drop(bromodomain, tmp_path / "1A8O.pdb.gz", tmp_path / "page.pdb")
    qtbot.keyClick(bromodomain.batch.table, Qt.Key.Key_Delete)
    drop(bromodomain, f">beta\n{BETA}\n")
    bromodomain.inspector.selection.point_at(70)
    press(Qt.Key.Key_K)
    return bromodomain


@pytest.mark.parametrize("unfinished", [False, True])
def test_all_three_write_the_same_files(
    edited, window, answers, settle, column, tmp_path, monkeypatch, drop, choose_model, unfinished
):
    project = tmp_path / "day.gapfill"
    if unfinished:
        # As if each batch had been cancelled before its first result.
        with monkeypatch.context() as patch:
            patch.setattr(type(edited), "_resume", type(edited)._offer_resume)
            choose_model(next(iter(CHOICES)))
            drop(edited, STRUCTURES / "1A7G.cif.gz")
        assert column("status").count("out of date") == 4
    answers.paths.append(project)
    window.projects.save()
    settle(window)
    if unfinished:
        window.projects.open(project)
        settle(window)
        edited.messages.banners[ClassifyTopic.UNFINISHED].buttons["Continue"].click()
        settle(window)

    folders = [tmp_path / name for name in ("window", "command", "api")]
    by_window, by_command, by_api = ({f: d / n for f, n in OUTPUTS.items()} for d in folders)
    for folder in folders:
        folder.mkdir()
    for action, path in zip(edited.exports.actions, by_window.values(), strict=False):
        answers.paths.append(path)
        action.trigger()
        settle(window)
    assert main(["classify", str(project), *(f"--{f}={p}" for f, p in by_command.items())]) == 0
    records = gapfill_gui.classify(project, **by_api).records()

    for flag in OUTPUTS:
        assert by_window[flag].read_bytes() == by_command[flag].read_bytes()
        assert by_window[flag].read_bytes() == by_api[flag].read_bytes()
    assert [record["residues"] for record in records[:5]] == [
        "A:1856..1910", "A:1911..1970", None, "beta:1..70", f"beta:71..{len(BETA)}",
    ]  # fmt: skip
    assert len(records) == (6 if unfinished else 5)
    assert [record["probability"] for record in records] == column("probability")
