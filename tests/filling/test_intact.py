from dataclasses import replace

import pytest
from Bio.SeqUtils import molecular_weight
from pyteomics.mass import Composition

from gapfill_gui.antibodies.germlines import genes
from gapfill_gui.filling.intact import Change, IntactMass, Molecule, as_weighed, hinge
from gapfill_gui.filling.intact_forms import Forms, nearest_declared
from gapfill_gui.filling.results import Candidate
from gapfill_gui.sequences.modifications import CARBAMIDOMETHYL, PlacedModification
from gapfill_gui.sequences.notation import parse_scaffold
from tests.filling.globins import BETA
from tests.filling.trastuzumab import G0F_G0F, HEAVY, LIGHT


def chains(*texts):
    return [parse_scaffold(text, "chain") for text in texts]


def weigh(*texts, mass=0, **state):
    return nearest_declared(chains(*texts), IntactMass(mass, **state))[1]


@pytest.mark.parametrize("average", [True, False])
def test_the_chain_weighs_what_biopython_says(average):
    expected = molecular_weight(BETA, "protein", monoisotopic=not average)
    assert weigh(BETA, average=average) == pytest.approx(expected, abs=0.05 if average else 0.002)


@pytest.mark.parametrize("average", [True, False])
@pytest.mark.parametrize(
    ("text", "change", "atoms"),
    [
        ("QCK", Change.PYROGLUTAMATE, {"N": -1, "H": -3}),
        ("ECK", Change.PYROGLUTAMATE, {"O": -1, "H": -2}),
        ("ACK", Change.PYROGLUTAMATE, {}),
        ("MCK", Change.MET_LOSS, {"C": -5, "H": -9, "N": -1, "O": -1, "S": -1}),
        ("ACK", Change.ACETYL, {"C": 2, "H": 2, "O": 1}),
        ("[Acetyl]-ACK", Change.ACETYL, {}),
        ("ACK", Change.SODIUM, {"Na": 1, "H": -1}),
        ("ACK", Change.POTASSIUM, {"K": 1, "H": -1}),
        ("ACK", Change.SULFATE, {"H": 2, "S": 1, "O": 4}),
        ("ACK", Change.TFA, {"C": 2, "H": 1, "F": 3, "O": 2}),
        ("AM[Oxidation]K", Change.UNMODIFIED, {"O": -1}),
    ],
)
def test_a_change_weighs_what_its_atoms_do(text, change, atoms, average):
    added = weigh(text, average=average, changes=(change,)) - weigh(text, average=average)
    assert added == pytest.approx(Composition(atoms).mass(average=average), abs=0.005)


def test_what_the_chain_carries_is_counted():
    plain = weigh("ACNCTCK")
    assert weigh("ACNCTCK", disulfides=1) - plain == pytest.approx(-2.016, abs=0.001)
    assert weigh("ACNCTCK", lysine_loss=True) == pytest.approx(weigh("ACNCTC"))
    assert weigh("ACNCTC", lysine_loss=True) == pytest.approx(weigh("ACNCTC"))


def test_glycoforms_are_alternatives_unless_joined():
    plain, either = weigh("ANCTK"), ("G0F", "G1F")
    assert weigh("ANCTK", mass=plain + 1400, glycans=either) - plain == pytest.approx(1445.33, 1e-4)
    assert weigh("ANCTK", mass=plain + 3000, glycans=either) - plain == pytest.approx(1607.47, 1e-4)
    assert weigh("ANCTK", glycans=("G0F/G1F",)) - plain == pytest.approx(3052.8, abs=0.1)


def test_written_alkylation_is_weighed_unless_disowned_and_a_fills_never_is():
    written = "AC[Carbamidomethyl]K"
    assert weigh(written) - weigh("ACK") == pytest.approx(57.05, abs=0.01)
    assert weigh(written, cysteine=CARBAMIDOMETHYL) == weigh(written)
    assert weigh(written, changes=(Change.UNALKYLATED,)) == pytest.approx(weigh("ACK"))
    fill = Candidate("C", 160, modifications=(PlacedModification(0, CARBAMIDOMETHYL),))
    assert as_weighed(*chains("AXK"), [fill]) == chains("ACK")[0]


def test_only_free_cysteines_are_alkylated():
    added = weigh("CACC", cysteine=CARBAMIDOMETHYL, disulfides=1) - weigh("CACC", disulfides=1)
    assert added == pytest.approx(57.05, abs=0.01)


def test_a_whole_igg_has_its_published_mass():
    state = {"molecule": Molecule.IGG, "lysine_loss": True, "glycans": ("G0F",)}
    assert weigh(HEAVY, LIGHT, **state) == pytest.approx(G0F_G0F, abs=1.5)


def test_every_shipped_igg_has_a_hinge_and_no_light_chain_has():
    with_hinge = {gene.name[:4] for gene in genes("constant") if hinge(gene.residues)}
    assert with_hinge == {"IGHG"}
    assert all(hinge(g.residues) for g in genes("constant") if g.name.startswith("IGHG"))


@pytest.mark.parametrize(
    ("molecule", "ending", "bonds", "copies"),
    [
        (Molecule.FD, "KSCDKT", 0, 1),
        (Molecule.FAB, "SCDKTH", 5, 1),
        (Molecule.FAB2, "APELLG", 12, 2),
    ],
)
def test_a_cut_antibody_is_found_to_end_where_its_protease_cuts(molecule, ending, bonds, copies):
    parts = [HEAVY[: HEAVY.index(ending) + 6], *[LIGHT] * molecule.is_paired]
    mass = copies * sum(molecular_weight(part, "protein") for part in parts) - bonds * 2.016
    whole = chains(HEAVY, *parts[1:])
    form, weighed = nearest_declared(whole, IntactMass(mass, molecule=molecule))
    assert form.ends_with.endswith(ending) and weighed == pytest.approx(mass, abs=0.6)


def test_each_form_weighs_what_it_is_listed_at_once_it_is_declared():
    whole = chains(f"Q{HEAVY[1:]}", LIGHT)
    for intact in (
        IntactMass(148_000, molecule=Molecule.IGG, glycans=("G0F", "G1F")),
        IntactMass(47_000, False, 0.05, changes=(Change.OXIDATION,), molecule=Molecule.FAB),
    ):
        forms = Forms(whole, intact, CARBAMIDOMETHYL)
        assert forms.priors.sum() == pytest.approx(1)
        for index in range(0, len(forms.errors), 37):
            weighed = nearest_declared(whole, forms.form(index))[1]
            assert weighed - intact.mass == pytest.approx(forms.errors[index], abs=1e-6)


def test_a_change_is_offered_only_where_the_sequence_allows_it():
    def offered(text):
        forms = Forms(chains(text), IntactMass(900), None)
        every = [forms.form(index) for index in range(len(forms.errors))]
        changes = {change for form in every for change in form.changes}
        return changes, {replace(form, changes=(), average=True) for form in every}

    changes, states = offered("ALGSAAR")
    assert changes.isdisjoint([Change.PYROGLUTAMATE, Change.MET_LOSS, Change.OXIDATION])
    assert states == {IntactMass(900)}
    changes, states = offered("MCNGTCK")
    assert {Change.MET_LOSS, Change.OXIDATION} <= changes
    assert IntactMass(900, disulfides=1, lysine_loss=True, glycans=("G0F",)) in states
