"""The fragment map, and I told from L, through the fill job on simulated spectra."""

from dataclasses import replace
from pathlib import Path

import pytest
from pyteomics import mass

from gapfill_gui.api.fill_run import FillRun
from gapfill_gui.common.progress import UNWATCHED
from gapfill_gui.jobs.fill.cells import ResidueConfidence
from gapfill_gui.jobs.fill.checklist import CheckKind, checklist
from gapfill_gui.jobs.fill.options import FillOptions
from gapfill_gui.jobs.fill.prepared import InputCache
from gapfill_gui.jobs.fill.reading import GivenInput, Role, read_input
from tests.filling.evidence.top_down_samples import (
    ANHYDRASE,
    ISOTOPE,
    PROTON,
    UBIQUITIN,
    W_LOSSES,
    msalign,
    scans_of,
    with_gaps,
)

PEPTIDE = "AGSTDLEIFKR"


def review_of(text, spectra, correct=False):
    notes, options = [], FillOptions(spectra=[Path(spectra)], correct=correct, jobs=1)
    (review,) = FillRun(f">chain\n{text}", options, UNWATCHED, notes.append).reviews(True)
    return review, "\n".join(notes)


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "spectra").write_text(text)
        return tmp_path / "spectra"

    return write


def peptide_mgf(activation="EThcD", w_ions=True):
    masses = []
    for at in range(1, len(PEPTIDE)):
        z = mass.fast_mass(PEPTIDE[at:], "y", 1) - 16.01872
        masses += [mass.fast_mass(PEPTIDE[:at], kind, 1) for kind in "bc"] + [z, z + 16.01872]
        masses += [z - W_LOSSES[PEPTIDE[at]]] if w_ions and PEPTIDE[at] in "IL" else []
    peaks = "".join(f"{mz:.5f} 100\n" for mz in sorted(masses))
    head = f"PEPMASS={mass.fast_mass(PEPTIDE, 'M', 3):.5f}\nCHARGE=3+\nACTIVATION={activation}"
    return f"BEGIN IONS\n{head}\n{peaks}END IONS\n"


def test_top_down_w_ions_restore_isoleucines_and_spoil_no_leucine(write):
    spectra = write(msalign(scans_of(UBIQUITIN, 60)))
    review, _ = review_of(UBIQUITIN.replace("I", "L"), spectra, correct=True)
    restored = [at for at, residue in enumerate(review.scaffold.residues) if residue == "I"]
    assert len(restored) >= 4 and {UBIQUITIN[at] for at in restored} == {"I"}
    listed = {check.cells for check in checklist(review) if check.kind is CheckKind.I_OR_L}
    assert not listed & {(at, at + 1) for at in restored}


def test_a_top_down_w_ion_measures_a_fills_isoleucine(write):
    review, _ = review_of(with_gaps(UBIQUITIN, [(27, 32)]), write(msalign(scans_of(UBIQUITIN, 60))))
    (shown,) = review.shown
    assert shown.candidate.sequence == "AKIQD" and shown.candidate.w_ion_at(2)
    assert shown.confidences[2] is ResidueConfidence.MEASURED


@pytest.mark.parametrize("text", [with_gaps(PEPTIDE, [(5, 8)]), "AGSTDIELFKR", "AGSTDJEJFKR"])
def test_a_peptides_w_ions_settle_fills_and_known_residues(write, text):
    review, _ = review_of(text, write(peptide_mgf()), correct=True)
    assert review.layout.letters == PEPTIDE
    assert review.is_measured_leucine(5) and review.is_measured_leucine(7)
    assert CheckKind.I_OR_L not in {check.kind for check in checklist(review)}


@pytest.mark.parametrize(
    "mgf", [peptide_mgf("HCD"), peptide_mgf(w_ions=False)], ids=["HCD", "no w"]
)
def test_without_w_ions_bonds_are_mapped_and_no_leucine_is_measured(write, mgf):
    review, notes = review_of(with_gaps(PEPTIDE, [(5, 8)]), write(mgf))
    assert len(review.fragment_map.cleavages) >= 8
    assert ResidueConfidence.MEASURED not in review.shown[0].confidences[::2]
    assert "It was decided by how common each is" in notes


def test_a_wrong_residue_shifts_the_ladders_and_costs_bonds(write):
    spectra = write(msalign(scans_of(UBIQUITIN, 10), added=PROTON))
    right, notes = review_of(UBIQUITIN, spectra)
    assert "fits as MH+ masses" in notes and not right.fragment_map.shifts
    wrong, notes = review_of(UBIQUITIN[:27] + "G" + UBIQUITIN[28:], spectra)
    (shift,) = wrong.fragment_map.shifts
    assert shift.start <= 27 < shift.stop <= shift.start + 4
    assert shift.mass == pytest.approx(14.016, abs=0.02) and "mass shift" in notes
    assert len(wrong.fragment_map.cleavages) < len(right.fragment_map.cleavages)


def test_the_map_names_the_part_of_the_chain_that_was_fragmented(write):
    review, notes = review_of(UBIQUITIN + ANHYDRASE[:90], write(msalign(scans_of(UBIQUITIN, 10))))
    assert review.fragment_map.span == (0, 76) and not review.fragment_map.shifts
    assert "of 75 bonds" in notes and "in residues 1–76" in notes


def test_pasted_masses_are_kept_as_a_file(monkeypatch, tmp_path):
    monkeypatch.setenv("GAPFILL_HOME", str(tmp_path))
    text = "\n".join(f"{listed:.4f}" for listed in scans_of(UBIQUITIN, 1)[0].mz)
    path = read_input(GivenInput(Role.SPECTRA, text=text), InputCache(), UNWATCHED).file.path
    assert path.startswith(str(tmp_path))
    assert review_of(UBIQUITIN, path)[0].fragment_map.cleavages


@pytest.mark.parametrize(("at", "written", "sign"), [(24, "D", -1), (50, "Q", 1)])
def test_an_amide_written_for_an_acid_or_the_reverse_is_found(write, at, written, sign):
    spectra = write(msalign(scans_of(UBIQUITIN, 10)))
    review, notes = review_of(UBIQUITIN[:at] + written + UBIQUITIN[at + 1 :], spectra)
    (shift,) = review.fragment_map.shifts
    assert shift.start <= at < shift.stop <= shift.start + 4
    assert shift.mass == pytest.approx(sign * 0.984, abs=0.001) and "mass shift" in notes


def test_heavy_ions_that_are_all_an_isotope_off_blame_no_residue(write):
    scans = [replace(s, mz=s.mz - ISOTOPE * (s.mz > 9000)) for s in scans_of(ANHYDRASE[:160], 10)]
    review, _ = review_of(ANHYDRASE[:160], write(msalign(scans)))
    assert review.fragment_map.cleavages and not review.fragment_map.shifts
