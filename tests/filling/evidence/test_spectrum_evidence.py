from dataclasses import replace
from itertools import product

import pytest

from gapfill_gui.evaluation.simulated_gaps import GapKind
from gapfill_gui.filling.chemistry.variants import ResidueForms
from gapfill_gui.filling.evidence.lattice import Lattice
from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence
from gapfill_gui.filling.evidence.spectra.evidence import SpectrumEvidence
from gapfill_gui.filling.evidence.spectra.ions import C_AND_Z
from gapfill_gui.filling.results import ResidueSource
from gapfill_gui.sequences.chemistry import Chemistry, MassScale
from gapfill_gui.sequences.modifications import VARIABLE_MODIFICATIONS, PlacedModification
from gapfill_gui.sequences.residues import ALPHABET, MONOISOTOPIC_MASS
from gapfill_gui.sequences.types import Gap
from tests.filling.evidence.samples import PROTEIN, cut, fill, first, read_set, spectrum_of, tiled

C_AND_Z_SHIFTS = C_AND_Z.left_mass, C_AND_Z.right_mass
PEPTIDE, SPAN, ANSWER = "TITLEVEPSDTIENVK", (16, 21), "VEPSD"


def spectra(*peptides, **options):
    return SpectrumEvidence([spectrum_of(peptide, **options) for peptide in peptides])


@pytest.mark.parametrize("kind", [GapKind.MASS, GapKind.NOMINAL, GapKind.LENGTH])
def test_a_spanning_spectrum_fills_a_gap_without_homologs(kind):
    (gap,) = fill(cut(SPAN, kind=kind), spectra(PEPTIDE, "LIFAGK")).gaps
    assert first(gap)[0] == ANSWER and first(gap)[1] > 0.6
    assert gap.candidates[0].spectra == 1 and set(gap.candidates[0].sources) == {
        ResidueSource.SPECTRA
    }


def test_a_spectrum_tells_an_unknown_length():
    scaffold = replace(cut(SPAN), gaps=(Gap(SPAN[0]),))
    assert first(fill(scaffold, spectra(PEPTIDE)).gaps[0])[0] == ANSWER


@pytest.mark.parametrize(
    "options",
    [{"shifts": C_AND_Z_SHIFTS, "activation": "ETD"}, {"shifts": C_AND_Z_SHIFTS}, {"charge": 0}],
)
def test_etd_and_unstated_settings(options):
    evidence, scaffold = spectra(PEPTIDE, **options), cut(SPAN)
    assert first(fill(scaffold, evidence).gaps[0])[0] == ANSWER
    (match,) = evidence.annotate(scaffold, [ANSWER], 0, Chemistry())
    assert {ion.series for ion in match.ions} == set("cz" if "shifts" in options else "by")


def test_peptides_that_end_inside_the_gap_each_give_their_part():
    (gap,) = fill(cut((49, 57)), spectra("LIFAGKQLEDGR", "TLSDYNIQK")).gaps
    assert first(gap)[0] == "LEDGRTLS" and gap.candidates[0].spectra == 2


@pytest.mark.parametrize("span", [(0, 4), (len(PROTEIN) - 4, len(PROTEIN))])
def test_gaps_at_the_ends_of_a_chain(span):
    (gap,) = fill(cut(span), spectra(PROTEIN[:11], PROTEIN[-13:])).gaps
    assert first(gap)[0] == PROTEIN[slice(*span)].replace("I", "L")


def test_a_modified_flank_shifts_the_ions(monkeypatch):
    (phospho,) = VARIABLE_MODIFICATIONS["phospho"]
    monkeypatch.setitem(MONOISOTOPIC_MASS, "t", MONOISOTOPIC_MASS["T"] + phospho.mass)
    evidence = spectra(PEPTIDE.replace("DT", "Dt"))
    scaffold = replace(cut(SPAN), modifications=(PlacedModification(SPAN[0], phospho),))
    assert first(fill(scaffold, evidence).gaps[0])[0] == ANSWER


def test_a_missing_cleavage_leaves_the_order_unproven():
    evidence, scaffold = spectra(PEPTIDE, missing=[9]), cut(SPAN)
    (gap,) = fill(scaffold, evidence).gaps
    assert {c.sequence for c in gap.candidates[:2]} == {"VEPSD", "VEPDS"} and first(gap)[1] < 0.9
    (match,) = evidence.annotate(scaffold, [ANSWER], 0, Chemistry())
    assert (match.peptide, match.peptide[match.start : match.stop]) == (PEPTIDE, ANSWER)
    assert [match.peptide[start:stop] for start, stop in match.unproven] == ["SD"]
    (y1,) = (ion for ion in match.ions if ion.label == "y1")
    assert match.spectrum.mz[y1.peak] == pytest.approx(147.1128, abs=1e-3)


def test_a_chance_precursor_adds_nothing():
    scaffold = cut(SPAN)
    decoy = replace(spectrum_of("WHAMFYCRGNQWAK"), precursor_mz=spectrum_of(PEPTIDE).precursor_mz)
    alone = {each.sequence: each.probability for each in fill(scaffold).gaps[0].candidates}
    for evidence in (SpectrumEvidence([decoy]), SpectrumEvidence([])):
        for candidate in fill(scaffold, evidence).gaps[0].candidates[:3]:
            assert candidate.probability == pytest.approx(alone[candidate.sequence], abs=0.01)
        assert evidence.annotate(scaffold, [ANSWER], 0, Chemistry()) == []


def test_another_peptide_s_ladder_is_no_witness():
    # The same mass and last residue, so that a fill can follow most of its y ions.
    scaffold = cut((3, 9), protein="AGFLEDSTVK")
    assert first(fill(scaffold, spectra("AGFLEDSTVK")).gaps[0])[1] > 0.6
    assert first(fill(scaffold, spectra("VTSDELFGAK")).gaps[0])[1] < 0.1


def test_a_stretch_that_neither_reads_nor_spectra_show_stays_a_guess():
    reads = ReadEvidence([read_set(tiled(PROTEIN[:17]) + tiled(PROTEIN[24:]))])
    evidence = spectra(PEPTIDE, missing=range(7, 13))
    assert first(fill(cut((14, 26)), reads, evidence).gaps[0])[1] < 0.05


def test_the_lattice_finds_every_run_of_a_mass():
    masses, total = MassScale().residue_masses(), MassScale().weigh("ASQ")
    runs = (map("".join, product(ALPHABET.replace("I", ""), repeat=n)) for n in range(1, 5))
    expected = {r for some in runs for r in some if abs(sum(map(masses.get, r)) - total) < 0.005}
    lattice = Lattice(ResidueForms.plain(MassScale().array()), total, 0.005)
    assert set(lattice.likeliest(total, 500)) == expected
