import pytest
from Bio.SeqUtils import molecular_weight

from gapfill_gui.common.errors import InputError
from gapfill_gui.filling.intact import IntactMass, chain_mass, open_gap_mass, rank_combinations
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.sequences.chemistry import Chemistry, MassScale
from gapfill_gui.sequences.modifications import CARBAMIDOMETHYL
from gapfill_gui.sequences.notation import parse_scaffold
from tests.filling.globins import BETA, GLOBINS, beta_with

PLAIN = Chemistry()


def weigh(text, chemistry=PLAIN, **carried):
    return chain_mass(parse_scaffold(text, "chain"), [], chemistry, IntactMass(0, **carried))


@pytest.mark.parametrize("average", [True, False])
def test_the_chain_weighs_what_biopython_says(average):
    expected = molecular_weight(BETA, "protein", monoisotopic=not average)
    assert weigh(BETA, average=average) == pytest.approx(expected, abs=0.05 if average else 0.002)


def test_what_the_chain_carries_is_counted():
    plain = weigh("ACNCTCK")
    assert weigh("ACNCTCK", disulfides=1) - plain == pytest.approx(-2.016, abs=0.001)
    assert weigh("ACNCTCK", lysine_loss=True) == pytest.approx(weigh("ACNCTC"))
    assert weigh("ACNCTCK", glycans=("G0F",)) - plain == pytest.approx(1445.33, abs=0.02)


def test_a_cysteine_is_alkylated_once_and_only_if_free():
    alkylated = Chemistry(cysteine=CARBAMIDOMETHYL)
    assert weigh("AC[Carbamidomethyl]K", alkylated) == pytest.approx(weigh("ACK", alkylated))
    assert weigh("CAC", alkylated, disulfides=1) == pytest.approx(weigh("CAC", disulfides=1))


def test_an_open_gap_leaves_the_chain_unweighed():
    assert chain_mass(beta_with("KGT", "---"), [None], PLAIN) is None


def test_one_open_gap_gets_its_mass():
    intact = IntactMass(weigh(BETA) + 0.7)
    mass = open_gap_mass(beta_with("KGTFAT", "X{?}"), [None], PLAIN, intact)
    assert abs(mass.value - MassScale().weigh("KGTFAT")) <= PLAIN.window(mass) < 1.2


def test_an_intact_mass_below_the_known_residues_is_refused():
    with pytest.raises(InputError, match="intact mass leaves -"):
        open_gap_mass(beta_with("KGT", "---"), [None], PLAIN, IntactMass(10_000))


def test_combinations_meet_the_mass_even_if_not_first():
    scaffold = parse_scaffold(BETA.replace("KGTFAT", "------").replace("TALWGK", "------"), "beta")
    result = MosaicFiller(GLOBINS, PLAIN).fill(scaffold)
    wanted = (result.gaps[0].candidates[0], result.gaps[1].candidates[1])
    intact = IntactMass(chain_mass(scaffold, wanted, PLAIN, IntactMass(0)), tolerance=0.2)
    combinations = rank_combinations(result, [None, None], PLAIN, intact)
    assert combinations[0].fills == wanted
    assert all(abs(each.error) <= 0.2 for each in combinations)
    assert wanted[0].probability * wanted[1].probability < combinations[0].probability
    assert sum(each.probability for each in combinations) < 1
    assert rank_combinations(result, [None, None], PLAIN, IntactMass(9_000)) == []
