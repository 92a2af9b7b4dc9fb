"""Deconvolved spectra as evidence, on simulated scans."""

import pytest
from pyteomics import mass

from gapfill_gui.filling.evidence.spectra.sample import SampleSpectra
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.filling.results import SURE, ResidueSource
from gapfill_gui.formats.sequences.files import parse_scaffolds
from gapfill_gui.formats.spectra.files import read_spectra
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.residues import merge_isoleucine
from tests.filling.evidence.top_down_samples import (
    ANHYDRASE,
    PROTON,
    UBIQUITIN,
    WATER,
    msalign,
    scans_of,
    with_gaps,
)

SPANS = [(24, 29), (52, 57)]
HIDDEN = [merge_isoleucine(UBIQUITIN[start:stop]) for start, stop in SPANS]


def scaffold_of(text):
    return parse_scaffolds(text, "test").items[0]


def fill(text, scans):
    evidence = SampleSpectra({"scans": scans}).kinds
    return MosaicFiller([], Chemistry(), evidence=evidence).fill(scaffold_of(text))


def firsts(result):
    return [*map(merge_isoleucine, result.first_sequences)]


@pytest.mark.parametrize("electrons", [True, False], ids=["c and z", "b and y"])
def test_fragments_alone_fill_gaps_and_measure_their_residues(electrons):
    result = fill(with_gaps(UBIQUITIN, SPANS), scans_of(UBIQUITIN, electrons=electrons))
    assert firsts(result) == HIDDEN
    best = result.gaps[0].candidates[0]
    assert best.probability > 0.8 and ResidueSource.SPECTRA in best.sources


def test_another_proteins_scans_change_nothing():
    text = with_gaps(UBIQUITIN, SPANS)
    result = fill(text, scans_of(ANHYDRASE))
    assert result == fill(text, [])
    assert all(gap.candidates[0].probability < SURE for gap in result.gaps)


def test_a_few_scans_are_found_among_many_of_another_protein():
    scans = [*scans_of(ANHYDRASE, 100), *scans_of(UBIQUITIN, 8)]
    fit = SampleSpectra({"run": scans}).fragments.fit(scaffold_of(UBIQUITIN), Chemistry())
    assert fit.scans.readings[0].scans == tuple(range(100, 108))


@pytest.mark.parametrize("protonated", [False, True])
def test_the_kind_of_mass_and_the_calibration_are_found(tmp_path, protonated):
    path = tmp_path / "scans.msalign"
    path.write_text(msalign(scans_of(UBIQUITIN, 3, ppm=-17), protonated * PROTON))
    fragments = SampleSpectra({"scans": read_spectra(path)}).fragments
    (reading,) = fragments.fit(scaffold_of(UBIQUITIN), Chemistry()).scans.readings
    assert reading.protonated == protonated
    assert reading.ppm == pytest.approx(-17, abs=1)


@pytest.mark.parametrize("gap", ["-----", "X{?}"], ids=["a length", "nothing"])
def test_ladders_give_gaps_their_masses(gap):
    result = fill(with_gaps(UBIQUITIN, SPANS, lambda _: gap), scans_of(UBIQUITIN))
    assert firsts(result) == HIDDEN
    assert f"a mass of {mass.fast_mass(HIDDEN[0]) - WATER:.1f}" in result.gaps[0].note
    assert not any(each.mass for each in result.scaffold.gaps)


def test_undeclared_modifications_on_both_sides_do_not_hide_a_gap():
    scans = scans_of(UBIQUITIN, shifts={0: 42.0106, 72: 79.9663})
    assert firsts(fill(with_gaps(UBIQUITIN, SPANS), scans)) == HIDDEN


def test_the_scans_may_be_of_a_part_of_the_chain():
    text = ANHYDRASE[:40] + with_gaps(UBIQUITIN, SPANS) + ANHYDRASE[40:120]
    assert firsts(fill(text, scans_of(UBIQUITIN))) == HIDDEN


@pytest.mark.parametrize("text", ["[500.2000]K", "AK", "AX{?}K"])
def test_a_scaffold_with_next_to_nothing_known_is_no_fault(text):
    assert fill(text, scans_of(UBIQUITIN, 2)) == fill(text, [])


def test_the_z_ion_of_ml_is_not_taken_for_the_y_ion_of_fp():
    result = fill(with_gaps(ANHYDRASE, [(220, 226)]), scans_of(ANHYDRASE, 400, reach=6000))
    fills = result.gaps[0].candidates
    assert sum(f.probability for f in fills if merge_isoleucine(f.sequence) == "MLKFRT") > 0.4
