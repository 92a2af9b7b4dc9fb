from itertools import accumulate

import pytest

from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.notation import write_scaffold
from gapfill_gui.sequences.residues import MONOISOTOPIC_MASS, PROTON, WATER
from tests.filling.evidence.samples import tiled
from tests.filling.evidence.top_down_samples import scans_of
from tests.filling.globins import BETA, HOMOLOG_FILE

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
KAPPA = (
    "DIQMTQSPSSLSASVGDRVTITCRASQSISSYLNWYQQKPGKAPKLLIYAASSLQSGVPSRFSGSGSGTDFTLTISSLQPEDFATYYCQQ"
    "SYSTPLTFGGGTKVEIK"
)


def by_mass(sequence, fill, shift=0.0):
    return sequence.replace(fill, f"X[+{MassScale().weigh(fill) + shift:.3f}]")


def open_with_globins(user, drop, text):
    drop(user.workspace, HOMOLOG_FILE)
    drop(user.workspace, text)


def test_reads_solve_a_gap_and_are_stacked_under_it(user, drop):
    drop(user.workspace, by_mass(UBIQUITIN, "EPSDT"))
    reads = [UBIQUITIN[start : start + size] for start in range(9, 19) for size in (11, 14)]
    drop(user.workspace, "\n".join([*reads, "TLEVEPDSTLENVK"]))
    assert user.column("sequence")[0] == "EPSDT" and user.column("reads")[0] > 0
    assert set(user.session.review.shown[0].confidences) == {"measured"}
    assert user.view.drawing.tracks.depth[15] > 0
    user.show(user.editor.reads)
    lines = user.editor.reads.view.pileup.lines
    assert len(lines) > 5 and not user.editor.reads.view.grab().isNull()


def test_a_spectrum_orders_a_fill_and_is_drawn(user, drop, tmp_path):
    peptide = "TITLEVEPSDTIENVK"
    prefixes = list(accumulate(MONOISOTOPIC_MASS[residue] for residue in peptide))
    whole = prefixes.pop() + WATER
    peaks = sorted([m + PROTON for m in prefixes] + [whole - m + PROTON for m in prefixes])
    spectra = tmp_path / "one.mgf"
    spectra.write_text(
        f"BEGIN IONS\nTITLE=<b>scan\nPEPMASS={whole / 2 + PROTON}\nCHARGE=2+\n"
        + "".join(f"{mz:.4f} {100 + 7 * n % 50}\n" for n, mz in enumerate(peaks))
        + "END IONS\n"
    )
    drop(user.workspace, by_mass(UBIQUITIN, "EPSD"))
    drop(user.workspace, spectra)
    assert user.column("sequence")[0] == "EPSD"
    page = user.editor.spectra
    user.show(page)
    assert page.plot.isVisible() and page.ladder.match.peptide == peptide
    assert "every bond" in page.words.text() and not page.grab().isNull()
    # A batch takes the index with it.
    drop(user.workspace, "".join(f">s{n}\n{by_mass(UBIQUITIN[n:], 'EPSD')}\n" for n in range(3)))
    user.menu("in all scaffolds")
    assert {entry.fills[0].sequence for entry in user.session.document.entries} == {"EPSD"}


def test_an_antibody_shows_its_genes_cdrs_and_numbers(user, drop):
    drop(user.workspace, KAPPA.replace("QSIS", "----"))
    assert "IGKV1" in user.editor.sequence.summary.text()
    numbering = user.view.drawing.tracks.numbering
    assert [(r.name, r.start, r.stop) for r in numbering.regions] == [
        ("CDR1", 26, 32), ("CDR2", 49, 52), ("CDR3", 88, 97),
    ]  # fmt: skip
    assert (numbering.numbers[22], numbering.numbers[26]) == ("23", "27")
    assert not user.session.gap_result.guess
    user.click(user.editor.sidebar.germlines, user.editor.sidebar.germlines.rect().center())
    assert user.session.gap_result.guess


@pytest.mark.parametrize(("shift", "words"), [(WATER, "water"), (57.021, "carbamidomethyl")])
def test_a_hint_mends_a_slip_with_one_click(user, drop, shift, words):
    open_with_globins(user, drop, by_mass(BETA, "SELHCDKLH", shift))
    user.choose(user.editor.sidebar.settings.cysteine, "Unmodified")
    hint = next(b for b in user.editor.fills.messages.banners.values() if words in b.text)
    user.click(hint.buttons["Use this"])
    assert user.column("sequence")[0] == "SELHCDKLH"
    assert not user.editor.fills.messages.text()


def test_the_chemistry_is_set_in_the_window(example):
    panel = example.editor.sidebar.settings
    example.choose(panel.preset, "Top-down")
    assert panel.parent_mass.isVisible() and panel.unit.currentText() == "ppm"
    example.enter(panel.tolerance, "none")
    assert "not a number" in panel.error.text()
    example.enter(panel.tolerance, "7,5")
    example.choose(panel.masses, "Average")
    panel.modifications.showPopup()
    panel.modifications.menu.actions()[0].trigger()
    panel.modifications.menu.actions()[-1].trigger()
    panel.modifications.menu.hide()
    example.enter(example.prompt.field, "ST:+203.079")
    example.choose(panel.cysteine, "Custom mass…")
    example.enter(example.prompt.field, "125.048")
    chemistry = example.session.document.settings.chemistry
    assert (chemistry.tolerance, chemistry.ppm, chemistry.average) == (7.5, True, True)
    assert [each.mass for each in chemistry.variable] == [15.994915, 203.079]
    assert chemistry.cysteine.mass == 125.048


def test_an_accepted_fill_is_flagged_once_the_chemistry_rules_it_out(example):
    example.press("Shift+F3")
    example.click(example.editor.fills.accept_button)
    assert example.accepted[3] == "CVLAHHF"
    example.choose(example.editor.sidebar.settings.cysteine, "Carbamidomethyl")
    assert "heavier than the gap" in example.editor.fills.messages.text()
    assert example.session.review.shown[3].fault


def test_a_suspect_stretch_is_corrected_or_reopened_by_a_click(user, drop):
    swapped = BETA.replace("YPWTQ", "YWPTQ").replace("KAHGK", "KHAGK").replace("DPENF", "DEPNF")
    open_with_globins(user, drop, swapped + "XX")
    assert user.scaffold.residues == swapped
    bar = user.editor.sequence.bar
    user.click_cell(35)
    assert "WP → PW" in bar.hint.text()
    user.click(bar.correct_button)
    assert "YPWTQ" in user.scaffold.residues
    user.click_cell(61)
    user.click(bar.reopen_button)
    assert "KX[+208.0960]GK" in write_scaffold(user.scaffold)
    user.show(user.editor.corrections)
    user.click(user.editor.corrections.accept_all)
    assert "DPENF" in user.scaffold.residues


def test_fills_are_compared_with_a_reference(example, answers, tmp_path):
    reference = tmp_path / "truth.fasta"
    reference.write_text(f">truth\n{BETA}\n")
    answers.paths.append(reference)
    example.show(example.editor.reference)
    example.workspace.commands.opening.ask_reference()
    example.settle()
    truths = example.column("reference", example.editor.reference.table)
    assert truths[:4] == ["TALWGK", "FGDLSTPD", "KGTFAT", "CVLAHHF"]
    assert reference in example.window.input_paths()


def test_a_difference_from_the_reference_leads_to_its_residues(user, drop, answers, tmp_path):
    drop(user.workspace, UBIQUITIN.replace("EPSD", "ESPD"))
    answers.paths.append(tmp_path / "other.fasta")
    answers.paths[-1].write_text(f">other\n{UBIQUITIN}\n")
    user.show(user.editor.reference)
    user.workspace.commands.opening.ask_reference()
    user.settle()
    assert user.column("difference", user.editor.reference.table)[0] == "same mass"
    user.click_row(user.editor.reference.table, 0)
    user.press("Return")
    assert user.session.selection.stretch == (18, 20)


def test_the_ensemble_shows_the_terms_of_scores_and_no_probability(user, drop):
    drop(user.workspace, by_mass(UBIQUITIN, "EPSD"))
    drop(user.workspace, "".join(f">h{n}\n{'ACDEF'[n]}{UBIQUITIN}\n" for n in range(5)))
    user.choose(user.editor.sidebar.settings.method, "Published ensemble")
    names = [column.name for column in user.editor.fills.table.shown_table().columns]
    terms = [name for name, _ in user.session.fill().terms]
    assert "probability" not in names and len(terms) > 1
    assert sum(user.column(term)[0] for term in terms) == pytest.approx(user.column("score")[0])
    assert "not probabilities" in user.editor.fills.remainder.text()
    assert not user.editor.scores.grab().isNull()


def test_reads_are_stacked_under_any_residue(user, drop):
    drop(user.workspace, by_mass(UBIQUITIN, "EPSDT"))
    drop(user.workspace, "\n".join(tiled(size=14)))
    user.click_cell(50)
    pileup = user.editor.reads.view.pileup
    assert user.editor.reads.view.isVisible() and len(pileup.lines) > 10
    assert (
        UBIQUITIN[50] in pileup.sequence[pileup.start : pileup.stop] and "EDGR" in pileup.sequence
    )
    user.click_cell(18)
    assert user.editor.scores.isVisible()


def test_one_key_steps_through_the_doubtful_places_of_every_chain(user, drop):
    first = by_mass(UBIQUITIN.replace("LIFAG", "LIWAG"), "EPSDT") + "XXX"
    drop(user.workspace, f">first\n{first}\n>second\n{UBIQUITIN[40:]}\n")
    drop(user.workspace, "\n".join(tiled(UBIQUITIN[:66], size=14)))
    visited = []
    for _ in range(6):
        user.press("F8")
        visited.append((user.session.selection.entry, user.editor.sequence.bar.title.text()))
    assert visited == [
        (0, "W45"), (0, "L67 to G76"), (0, "Gap 2"),
        (1, "At the start"), (1, "L27 to G36"), (0, "At the start"),
    ]  # fmt: skip
    user.press("Shift+F8", times=2)
    assert "No read bears" in user.editor.sequence.bar.hint.text()
    user.show(user.editor.checklist)
    assert "no reads" in user.column("check", user.editor.checklist.table)


def test_pasted_masses_fill_a_gap_and_are_mapped(user, drop):
    drop(user.workspace, by_mass(UBIQUITIN, "NVKA"))
    masses = (listed for scan in scans_of(UBIQUITIN, 4) for listed in scan.mz)
    drop(user.workspace, "\n".join(f"{listed + PROTON:.4f}" for listed in masses))
    assert user.column("sequence")[0] == "NVKA"
    coverage = user.editor.sequence.coverage
    assert coverage.isVisible() and "of 75 bonds" in coverage.words and "MH+" in coverage.words
    assert not user.editor.sequence.grab().isNull()
