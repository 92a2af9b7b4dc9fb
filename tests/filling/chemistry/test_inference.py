"""Chemistry that nobody declared: in one gap, and across a sample."""

from dataclasses import replace

import pytest

from gapfill_gui.filling.comparing import misfit, same_fill
from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence
from gapfill_gui.filling.evidence.spectra.evidence import SpectrumEvidence
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.filling.results import MassSlip
from gapfill_gui.formats.reads.spelling import parse_peptide
from gapfill_gui.jobs.fill.words import spell_fill
from gapfill_gui.sequences.chemistry import Chemistry, MassScale
from gapfill_gui.sequences.modifications import CARBAMIDOMETHYL, CARBOXYMETHYL
from gapfill_gui.sequences.notation import parse_scaffold
from gapfill_gui.sequences.reads import Read, ReadSet
from gapfill_gui.sequences.residues import ISOTOPE_STEP, MONOISOTOPIC_MASS
from gapfill_gui.sequences.types import GapMass, Record
from tests.filling.evidence import samples
from tests.filling.globins import BETA, GLOBINS, beta_with, mass_of

DETECT = Chemistry(detect_cysteine=True)
OXYGEN, DEAMIDATED = 15.9949, 0.9840
HEAVY = "QVQLVQSGAEVKKPGASVKVSCKASGYTFTSYGISWVRQAPGQGLEWMGWISAYNGNTNYAQKLQGRVTMTTDTSTSTAYMELRSLR"


@pytest.fixture(scope="module")
def filler():
    return MosaicFiller(GLOBINS, DETECT)


def shifted(hidden, shift):
    return beta_with(hidden, mass_of(hidden, shift))


def spelled(gap):
    return {spell_fill(each): each.probability for each in gap.candidates}


@pytest.mark.parametrize(
    ("hidden", "shift", "expected"),
    [
        ("AVMGNPK", OXYGEN, "AVM[Oxidation]GNPK"),
        ("ELHCDKL", CARBAMIDOMETHYL.mass, "ELHC[Carbamidomethyl]DKL"),
        ("ELHCDKL", CARBOXYMETHYL.mass, "ELHC[Carboxymethyl]DKL"),
        ("ELHCDKL", 125.0477, "ELHC[Nethylmaleimide]DKL"),
        ("DPENFR", DEAMIDATED, "DPEN[Deamidated]FR"),
        ("VHLTPE", 42.0106, "V[Acetyl]HLTPE"),
    ],
)
def test_a_fill_names_the_modification_that_it_needs(filler, hidden, shift, expected):
    gap = filler.fill(shifted(hidden, shift)).gaps[0]
    assert spell_fill(gap.candidates[0]) == expected
    assert abs(gap.candidates[0].error) < 1e-3 and not gap.hints


def test_pyroglutamate_opens_a_heavy_chain():
    scaffold = parse_scaffold(mass_of(HEAVY[:5], -17.0265) + HEAVY[5:], "heavy")
    best = MosaicFiller((), DETECT).fill(scaffold).gaps[0].candidates[0]
    assert spell_fill(best) == "Q[Gln->pyro-Glu]VQLV"


@pytest.mark.parametrize(("theirs", "ours"), [("", "M"), ("M", "")])
def test_the_sample_and_its_homologs_may_differ_in_the_initiator(theirs, ours):
    homologs = [Record(each.name, theirs + each.residues) for each in GLOBINS]
    scaffold = parse_scaffold(mass_of(ours + BETA[:6]) + BETA[6:], "beta")
    best = MosaicFiller(homologs, DETECT).fill(scaffold).gaps[0].candidates[0]
    assert best.sequence == ours + BETA[:6] and best.probability > 0.9


@pytest.mark.parametrize(
    ("written", "slip"),
    [
        (mass_of("VYPWTQRFF", ISOTOPE_STEP), MassSlip.ISOTOPE_HIGH),
        (mass_of("VYPWTQRFF", -ISOTOPE_STEP), MassSlip.ISOTOPE_LOW),
        (mass_of("VYPWTQRFF", -0.028), MassSlip.OUTSIDE_TOLERANCE),
        (f"X[+{MassScale().weigh('VYPWTQRFF'):.0f}]", MassSlip.ROUNDED),
    ],
)
def test_a_slip_in_the_mass_is_named_and_is_no_misfit(filler, written, slip):
    scaffold = beta_with("VYPWTQRFF", written)
    found = filler.fill(scaffold).gaps[0].candidates
    best = next(each for each in found if not each.modifications)
    assert (best.sequence, best.mass_slip) == ("VYPWTQRFF", slip)
    (gap,) = scaffold.gaps
    assert not misfit(gap, best, DETECT)
    assert misfit(replace(gap, mass=GapMass(gap.mass.value + 5, gap.mass.decimals)), best, DETECT)


def test_a_right_mass_lists_no_slip(filler):
    assert not any(each.mass_slip for each in filler.fill(shifted("YP", 0)).gaps[0].candidates)


def test_declared_only_weighs_nothing_else():
    strict = MosaicFiller(GLOBINS, Chemistry(declared_only=True))
    for scaffold in shifted("AVMGNPK", OXYGEN), shifted("YPWTQ", ISOTOPE_STEP):
        found = strict.fill(scaffold).gaps[0].candidates
        assert found and not any(each.modifications or each.mass_slip for each in found)


def test_a_chosen_treatment_is_obeyed():
    chosen = MosaicFiller(GLOBINS, Chemistry(cysteine=CARBOXYMETHYL))
    scaffold = shifted("ELHCDKL", 125.0477)
    assert chosen.infer_chemistry([scaffold]).cysteine is None
    assert "ELHCDKL" not in [each.sequence for each in chosen.fill(scaffold).gaps[0].candidates]


def test_a_fill_stays_the_same_fill_once_the_detected_treatment_is_chosen(filler):
    scaffold = shifted("ELHCDKL", CARBOXYMETHYL.mass)
    chosen = MosaicFiller(GLOBINS, Chemistry(cysteine=CARBOXYMETHYL))
    detected, set_by_hand = (f.fill(scaffold).gaps[0].candidates[0] for f in (filler, chosen))
    assert same_fill(detected, set_by_hand) and detected.mass == pytest.approx(set_by_hand.mass)


def test_one_scaffold_tells_the_treatment_of_another(filler):
    # With no homolog of its own, carbamidomethyl C is C and G in either order.
    stranger = parse_scaffold(f"WWHHPPWW{mass_of('C', CARBAMIDOMETHYL.mass)}PPHHWW", "stranger")

    def chance_beside(shift):
        sample = filler.infer_chemistry([shifted("ELHCDKL", shift), stranger])
        assert sample.cysteine.reason == "the mass of 1 gap"
        return sample.cysteine.treatment, filler.for_sample(sample).rate(
            stranger, 0, "C"
        ).probability

    (alkylated, likely), (free, unlikely) = map(chance_beside, (CARBAMIDOMETHYL.mass, 0))
    assert (alkylated, free) == (CARBAMIDOMETHYL, None)
    assert likely > 0.9 and unlikely < 0.5


def test_a_mass_does_not_count_for_itself_nor_twice(filler):
    scaffold = shifted("ELHCDKL", CARBOXYMETHYL.mass)
    sample = filler.infer_chemistry([scaffold])
    assert sample.rates_at(scaffold.gaps[0]) == filler.infer_chemistry([]).rates != sample.rates
    assert filler.infer_chemistry([scaffold, replace(scaffold, name="copy")]) == sample


def test_other_gaps_set_the_rate_of_deamidation(filler):
    def rate(shift):
        scaffolds = [shifted(each, shift) for each in ("DPENFR", "GKVNVD", "LGNVL", "VANAL")]
        return filler.infer_chemistry(scaffolds).rates.deamidation

    assert rate(0) < filler.infer_chemistry([]).rates.deamidation < rate(DEAMIDATED)


@pytest.mark.parametrize(
    ("written", "mass"), [("(+58.01)", CARBOXYMETHYL.mass), ("(+99.068)", 99.068)]
)
def test_reads_spell_the_treatment(written, mass):
    peptides = [f"AGHC{written}WEDK", f"GHC{written}WEDKF", f"PTAGHC{written}WEDKF"]
    reads = ReadSet.of(
        Read(residues, (), placed) for residues, placed in map(parse_peptide, peptides)
    )
    filler = MosaicFiller((), DETECT, evidence=[ReadEvidence([reads])])
    scaffold = parse_scaffold(f"MSPTAG{mass_of('HCW', mass)}EDKFR", "protein")
    finding = filler.infer_chemistry([scaffold]).cysteine
    assert finding.treatment.mass == pytest.approx(mass)
    assert finding.reason == "3 cysteines in the reads"
    assert filler.fill(scaffold).gaps[0].candidates[0].sequence == "HCW"


def test_reads_of_known_asparagines_set_the_rate_of_deamidation():
    def rate(protein):
        reads = ReadEvidence([samples.read_set(samples.tiled(protein))])
        scaffolds = [beta_with("YPWTQ", "-----")]
        return (
            MosaicFiller((), DETECT, evidence=[reads]).infer_chemistry(scaffolds).rates.deamidation
        )

    assert rate(BETA) < 0.07 < rate("W" * 20) < 0.3 < rate(BETA.replace("N", "D"))


def test_known_residues_tell_the_treatment(filler):
    scaffold = parse_scaffold("AGHC[Carboxymethyl]WEDC[Carboxymethyl]K---FR", "protein")
    assert filler.infer_chemistry([scaffold]).chemistry.cysteine == CARBOXYMETHYL


@pytest.fixture
def spectra_of(monkeypatch):
    """Of peptides in which a letter in lower case is its residue, modified."""
    shifts = {"m": OXYGEN, "n": DEAMIDATED, "c": CARBOXYMETHYL.mass}
    masses = {r: MONOISOTOPIC_MASS[r.upper()] + shift for r, shift in shifts.items()}
    monkeypatch.setattr(samples, "MONOISOTOPIC_MASS", MONOISOTOPIC_MASS | masses)
    return lambda *peptides: SpectrumEvidence([*map(samples.spectrum_of, peptides)])


def with_spectra(text, evidence):
    return samples.fill(parse_scaffold(text, "peptide"), evidence, chemistry=DETECT).gaps[0]


def test_spectra_place_an_oxidation(spectra_of):
    gap = with_spectra(f"AYRD{mass_of('MVMP', OXYGEN)}EHFR", spectra_of("AYRDMVmPEHFR"))
    assert spell_fill(gap.candidates[0]) == "MVM[Oxidation]P" and gap.candidates[0].spectra == 1


def test_d_and_deamidated_n_share_the_probability(spectra_of):
    found = spelled(with_spectra(f"AYRF{mass_of('PDS')}EHFR", spectra_of("AYRFPnSEHFR")))
    assert 0.5 < found["PDS"] < 0.9 and found["PN[Deamidated]S"] > 0.1


@pytest.mark.parametrize("peptide", ["AYmFPHTEHFR", "AYRFPHTEnFR", "AcRFPHTEcFR"])
def test_a_spectrum_is_found_though_its_flank_is_modified(spectra_of, peptide):
    gap = with_spectra(peptide.upper().replace("PHT", mass_of("PHT")), spectra_of(peptide))
    assert (gap.candidates[0].sequence, gap.candidates[0].spectra) == ("PHT", 1)


def test_spectra_show_an_isotope_error_only_if_they_show_the_flanks(spectra_of):
    gap = mass_of("PHTEV", ISOTOPE_STEP)
    best = with_spectra(f"AYRF{gap}EHFR", spectra_of("AYRFPHTEVEHFR")).candidates[0]
    assert (best.sequence, best.spectra, best.mass_slip) == ("PHTEV", 1, MassSlip.ISOTOPE_HIGH)
    of_a_stranger = with_spectra(f"AYRF{gap}EHFR", spectra_of("FPHTEV"))
    assert not any(each.spectra for each in of_a_stranger.candidates)


def test_ladders_in_spectra_tell_the_treatment(spectra_of):
    peptides = ["AYEFcPHTEK", "GVSTcDLYAR", "TPEAVcWSSK"]
    assert spectra_of(*peptides).chemistry_counts.treatments == {CARBOXYMETHYL: 3}
    assert spectra_of(*map(str.upper, peptides)).chemistry_counts.treatments == {None: 3}
    assert not spectra_of(*(each.replace("c", "") for each in peptides)).chemistry_counts.treatments
