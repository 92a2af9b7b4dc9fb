"""Protein names, the view of proteins, typed boundaries and the options of the 3D trace."""

import csv

import pytest
from PySide6.QtCore import QPoint, Qt

from gapfill_gui.ui import theme
from gapfill_gui.ui.classify.results import place_of
from tests.project.sample_project import STRUCTURES

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def type_residues(classify, qtbot, settle):
    def enter(text):
        field = classify.inspector.detail.residues
        field.selectAll()
        qtbot.keyClicks(field, text)
        qtbot.keyClick(field, Qt.Key.Key_Return)
        settle(classify)

    return enter


def test_name_architecture_and_deepest_level_show_on_a_laptop(classify, drop, column, settle):
    classify.window().resize(1366, 768)
    drop(classify, STRUCTURES / "4CUP.cif.gz", STRUCTURES / "7DDO.pdb.gz")
    assert column("protein")[0].startswith("BROMODOMAIN ADJACENT TO ZINC FINGER")
    assert column("deepest")[0].startswith("1.20.920.10 ")
    assert "/superfamily/1.20.920.10" in classify.inspector.detail.facts.text()
    table = classify.batch.table
    for place in map(place_of, ("protein", "architecture", "deepest", "status")):
        left = table.columnViewportPosition(place)
        assert 0 <= left <= table.viewport().width() - table.columnWidth(place)
    classify.batch.filter.setText("spike protein")
    settle(classify)
    assert set(column("chain")) == {"C"}


def test_a_headers_text_stays_text_and_outlives_an_edit(classify, drop, column, type_residues):
    drop(classify, f">ub <b>Ubiquitin</b>\n{UBIQUITIN}\n>bare\n{UBIQUITIN}\n")
    type_residues("3-70")
    assert column("protein") == ["<b>Ubiquitin</b>", "bare"]
    assert column("residues")[0] == "3..70"


def test_typed_boundaries_are_exact_and_can_be_undone(bromodomain, column, type_residues):
    type_residues("1860..1900, 1903-1965")
    assert column("residues") == ["1860..1900,1903..1965"]
    type_residues("1..50")
    assert "no residue 1. It runs from 1856 to 1970" in bromodomain.messages.text()
    assert column("residues") == ["1860..1900,1903..1965"]
    bromodomain.undo_stack.undo()
    assert bromodomain.inspector.detail.residues.text() == "1856..1970"


def choose(box, code):
    box.setCurrentIndex(box.findData(code))
    box.activated.emit(box.currentIndex())


def test_proteins_with_both_domains_are_found_and_exported(
    classify, drop, answers, tmp_path, settle, qtbot
):
    drop(classify, STRUCTURES / "7CFN.cif.gz", STRUCTURES / "4CUP.cif.gz")
    batch, proteins = classify.batch, classify.batch.proteins
    batch.views.setCurrentIndex(1)
    assert len(proteins.rows) == len(list(classify.results.chains)) > 4
    first, second = proteins.wanted
    choose(first, "1.20")
    assert {"4CUP.cif.gz", "7CFN.cif.gz"} == {chain.title for chain in proteins.chains}
    choose(second, "1.20")
    assert proteins.chains == []
    choose(first, "3.40")
    choose(second, None)
    [alpha] = proteins.chains
    assert alpha.first.chain == "A"

    cell = proteins.visualRect(proteins.model().index(0, 4))
    qtbot.mouseClick(proteins.viewport(), LEFT, pos=QPoint(cell.left() + 40, cell.center().y()))
    settle(classify)
    assert classify.inspector.key == alpha.key

    answers.choices.append(f"The {len(alpha.rows)} shown")
    answers.paths.append(tmp_path / "both.csv")
    classify.exports.actions[0].trigger()
    settle(classify)
    with (tmp_path / "both.csv").open(encoding="utf-8-sig") as stream:
        assert {row["chain"] for row in csv.DictReader(stream)} == {"A"}


def test_the_trace_focuses_and_shows_the_other_chains(classify, drop, type_residues):
    drop(classify, STRUCTURES / "7CFN.cif.gz")
    trace, selection = classify.inspector.detail.trace, classify.inspector.selection
    assert not trace.by_plddt.isEnabled()
    with_others = trace.grab().toImage()
    trace.other_chains.trigger()
    assert trace.grab().toImage() != with_others
    type_residues("20..58")
    assert trace.framed.all()
    trace.focus.trigger()
    assert trace.framed.nonzero()[0].tolist() == selection.domains[0].positions.tolist()


def test_the_trace_hides_disorder_and_colours_by_plddt(data, classify, drop):
    drop(classify, data / "predicted" / "AF-O75821-F1-model_v4.pdb.gz")
    trace, plddt = classify.inspector.detail.trace, classify.inspector.selection.chain.plddt
    by_domain = trace.grab().toImage()
    trace.by_plddt.trigger()
    assert trace.grab().toImage() != by_domain
    trace.hide_disorder.trigger()
    assert plddt[~trace.drawn].mean() < 70 < plddt[trace.drawn].mean()


def test_pymol_has_the_windows_colours_however_the_table_is_sorted(
    bromodomain, type_residues, answers, tmp_path, settle
):
    bromodomain.inspector.selection.point_at(60)
    bromodomain.inspector.split.trigger()
    settle(bromodomain)
    bromodomain.batch.table.sortByColumn(place_of("domain"), Qt.SortOrder.DescendingOrder)
    answers.paths.append(tmp_path / "domains.pml")
    next(action for action in bromodomain.exports.actions if "PyMOL" in action.text()).trigger()
    settle(bromodomain)
    script = (tmp_path / "domains.pml").read_text()
    for index in (0, 1):
        assert f"0x{theme.LIGHT.nth(index).name()[1:].upper()}, d_4CUP_A_{index + 1}" in script
