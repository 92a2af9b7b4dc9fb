import numpy as np
import pytest

from gapfill_gui.evaluation.simulated_gaps import GapKind, cut_gaps
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.filling.results import ResidueSource
from gapfill_gui.formats.sequences.files import read_records, read_scaffolds
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.notation import parse_scaffold
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.sequences.types import Record
from tests.filling.globins import ANSWERS, BETA, GLOBINS, SCAFFOLD_FILE, beta_with, mass_of

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


@pytest.fixture(scope="module")
def filler():
    return MosaicFiller(GLOBINS, Chemistry())


def test_the_example_is_right_but_for_one_doubted_residue(filler):
    result = filler.fill(read_scaffolds(SCAFFOLD_FILE).items[0])
    doubts = [
        probability
        for gap, answer in zip(result.gaps, ANSWERS, strict=True)
        for best in gap.candidates[:1]
        for found, true, probability in zip(
            best.sequence, answer, best.residue_probabilities, strict=True
        )
        if found != true
    ]
    # No other globin of the example has the human chain's Thr 87.
    assert len(doubts) <= 1 and all(probability < 0.6 for probability in doubts)


@pytest.mark.parametrize("written", ["------", mass_of("KGTFAT"), "X{?}", "X{3,8}", "{605 Da}"])
def test_fills_and_something_else_add_up_to_one(filler, written):
    (gap,) = filler.fill(beta_with("KGTFAT", written)).gaps
    best = gap.candidates[0]
    assert len(best.sequence) == 6
    assert gap.remainder > 0
    assert sum(fill.probability for fill in gap.candidates) + gap.remainder == pytest.approx(1)
    assert all(best.probability - 1e-6 <= each <= 1 for each in best.residue_probabilities)


def test_a_range_of_lengths_is_kept(filler):
    fills = filler.fill(beta_with("KGTFAT", "X{2,4}")).gaps[0].candidates
    assert {len(fill.sequence) for fill in fills} <= {2, 3, 4}


def test_mass_reaches_a_fill_that_no_homolog_holds(filler):
    best = filler.fill(beta_with("YPWTQRFF", mass_of("YPWTQRFW"))).gaps[0].candidates[:2]
    assert {(fill.sequence, fill.support) for fill in best} == {("YPWTQRFW", 0), ("YPWTQRWF", 0)}


@pytest.mark.parametrize(
    "homologs", [(), (Record("ubiquitin", UBIQUITIN),), (Record("x", "XXXX"),)]
)
def test_without_a_covering_homolog_fills_are_guesses(homologs):
    (gap,) = MosaicFiller(homologs, Chemistry()).fill(beta_with("YPWTQ", "-----")).gaps
    assert gap.guess
    assert "No homolog covers" in gap.note
    assert gap.candidates[0].probability < 0.01
    assert set(gap.candidates[0].sources) == {ResidueSource.GUESS}


def test_a_fragment_covers_only_its_own_part():
    scaffold = parse_scaffold(BETA.replace("YPWTQ", "-----").replace("AAYQK", "-----"), "beta")
    covered, beyond = MosaicFiller([Record("half", BETA[:70])], Chemistry()).fill(scaffold).gaps
    assert (covered.guess, covered.candidates[0].sequence) == (False, "YPWTQ")
    assert beyond.guess


def test_repeats_of_a_homolog_are_one_witness(filler):
    scaffold = beta_with("KGTFAT", "------")
    assert MosaicFiller(GLOBINS * 3, Chemistry()).fill(scaffold) == filler.fill(scaffold)


def test_support_counts_homologs_beyond_those_aligned():
    tails = [a + b for a in ALPHABET for b in ALPHABET]
    homologs = [Record(tail, UBIQUITIN + tail) for tail in tails]
    scaffold = parse_scaffold(UBIQUITIN.replace("PSDTI", "-----"), "u")
    assert MosaicFiller(homologs, Chemistry()).fill(scaffold).gaps[0].candidates[0].support == 400


def test_flanks_match_with_i_for_l(filler):
    plain = filler.fill(beta_with("KGTFAT", "------")).gaps[0].candidates[0]
    misread = parse_scaffold(BETA.replace("KGTFAT", "------").replace("L", "I"), "beta")
    best = filler.fill(misread).gaps[0].candidates[0]
    assert best.sequence == plain.sequence
    assert best.probability == pytest.approx(plain.probability, abs=0.05)


def test_a_fill_that_breaks_the_gap_is_rated_zero(filler):
    assert filler.rate(beta_with("YPWTQ", "-----"), 0, "YPW").probability == 0
    wrong = filler.rate(beta_with("YPWTQ", mass_of("YPWTQ")), 0, "YPWTQG")
    assert (wrong.probability, round(wrong.error)) == (0, 57)


def test_homolog_rows_line_up_with_the_flanks(filler):
    (gap,) = filler.fill(beta_with("YPWTQ", "-----")).gaps
    nearest = gap.homologs[0]
    assert (gap.left, gap.right) == ("GEALGRLLVV", "RFFESFGDLS")
    assert (nearest.left, nearest.fill) == (gap.left, "YPWTQ")


@pytest.mark.parametrize("text", ["A-", "-A", "A-A-A", "W[500.2]", "X{?}K", "UOJ--UOJ"])
def test_tiny_scaffolds_are_filled(filler, text):
    assert all(gap.guess for gap in filler.fill(parse_scaffold(text, "tiny")).gaps)


def test_a_long_scaffold_is_filled_a_stretch_at_a_time():
    rng = np.random.default_rng(0)
    chain = Record("long", "".join(rng.choice(list(ALPHABET), 2200)))
    hidden = cut_gaps(chain, GapKind.LENGTH, rng, spacing=(90, 110))
    filler = MosaicFiller([chain], Chemistry())
    result = filler.fill(hidden.scaffold)
    assert result.first_sequences == list(hidden.answers.values())
    assert len(result.conservation) == len(hidden.scaffold.residues)
    last = len(result.gaps) - 1
    assert filler.rate(hidden.scaffold, last, hidden.answers[last]) == result.gaps[-1].candidates[0]


@pytest.mark.parametrize(
    ("scaffold", "homologs", "answers"),
    [
        ("cah2_seven_masses.fasta", "cah2", "GPEH SVSYDQA AVLKGGP KYGDFGKAVQQP TTPPLLE LKFR KASFK"),
        ("cah2_scaffold.fasta", "cah2", "KGKSADFTNFDPRGLLPESLDYWTYPGSLTTPPLLECVTWIVLKEPISVSSE"),
        ("mabcampath_scaffold.txt", "mabcampath", "DIQ ASQ SGS SGTD SSLQPEDIATY RGEC"),
    ],
)
def test_published_scaffolds(data, scaffold, homologs, answers):
    folder = data / "gaps" / "published"
    filler = MosaicFiller(read_records(folder / f"{homologs}_homologs.txt").items, Chemistry())
    assert (
        filler.fill(read_scaffolds(folder / scaffold).items[0]).first_sequences == answers.split()
    )
