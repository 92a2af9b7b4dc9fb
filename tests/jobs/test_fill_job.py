import pickle
from dataclasses import replace

import pytest

from gapfill_gui.common.progress import UNWATCHED
from gapfill_gui.filling.intact import Change, IntactMass, Molecule
from gapfill_gui.filling.results import Candidate
from gapfill_gui.jobs.exports.fills import candidates_table
from gapfill_gui.jobs.fill.entry import Accepted, GapState, ScaffoldEntry, accept
from gapfill_gui.jobs.fill.inputs import FillInputs, HomologFile
from gapfill_gui.jobs.fill.intact import applied
from gapfill_gui.jobs.fill.intact_words import Verdict, mass_check
from gapfill_gui.jobs.fill.job import fill_entries, fill_entry
from gapfill_gui.jobs.fill.prepared import InputCache
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.notation import parse_scaffold
from gapfill_gui.sequences.residues import WATER
from tests.filling.globins import BETA, GLOBINS
from tests.filling.trastuzumab import G0F_G0F, HEAVY, LIGHT

INPUTS = FillInputs((HomologFile("globins", GLOBINS),))
INTACT = IntactMass(MassScale().weigh(BETA) + WATER, average=False, tolerance=0.05)


@pytest.fixture(scope="module")
def prepared():
    return InputCache().prepare(INPUTS, UNWATCHED)


def hiding(*stretches, intact=INTACT, accepted=None):
    text = BETA
    for stretch in stretches:
        text = text.replace(stretch, "-" * len(stretch))
    entry = replace(ScaffoldEntry.of(parse_scaffold(text, "beta")), intact=intact)
    fills = {index: Accepted(Candidate(fill, 0)) for index, fill in (accepted or {}).items()}
    return accept(entry, fills)


def sequences(fills):
    return [fill and fill.sequence for fill in fills]


def heavier(shift, **changes):
    return replace(INTACT, mass=INTACT.mass + shift, **changes)


def test_a_mass_that_chose_a_fill_does_not_confirm_it(prepared):
    assert fill_entry(prepared, hiding("KGTFAT", intact=None)).completed().residues != BETA
    for accepted in (None, {0: "KGTFAT"}):
        review = fill_entry(prepared, hiding("KGTFAT", accepted=accepted))
        assert review.completed().residues == BETA
        assert mass_check(review).verdict is Verdict.CHOSEN
        assert "agrees" not in str(mass_check(review))


def test_a_mass_makes_no_fill_sure_that_was_not(prepared):
    without = fill_entry(prepared, hiding("TALWGK", intact=None)).fills()[0]
    weighed = fill_entry(prepared, hiding("TALWGK")).fills()[0]
    assert weighed.sequence == without.sequence
    assert without.probability < weighed.probability == pytest.approx(0.89)


def test_first_fills_that_meet_the_mass_unaided_agree_on_stated_assumptions(prepared):
    check = mass_check(fill_entry(prepared, hiding("YPWTQ", "DPENF")))
    assert check.verdict is Verdict.AGREES
    assert "no disulfide; cysteines not alkylated" in check.detail


@pytest.mark.parametrize(
    ("shift", "named"),
    [
        (15.995, "1 oxidation"),
        (-2.016, "1 disulfide"),
        (42.011, "acetyl"),
        (21.982, "sodium"),
        (9.76, "average mass"),
    ],
)
def test_an_undeclared_change_is_explained_and_the_true_fill_stays_first(prepared, shift, named):
    review = fill_entry(prepared, hiding("CVLAHHF", intact=heavier(shift, tolerance=1)))
    check = mass_check(review)
    assert sequences(review.fills()) == ["CVLAHHF"]
    assert check.verdict is Verdict.EXPLAINED and named in check.detail.split(";")[0]


def test_a_rival_fill_is_listed_beside_the_change_and_either_can_be_applied(prepared):
    entry = hiding("CVLAHHF", intact=heavier(15.995))
    review = fill_entry(prepared, entry)
    rows = candidates_table([review]).records()[:2]
    assert [(row["sequence"], row["intact_mass_needs"]) for row in rows] == [
        ("CVLAHHF", "1 oxidation"),
        ("CVLSHHF", "as declared"),
    ]
    oxidised, mutated = (
        applied(entry, review.weighing, each, "") for each in review.weighing.explanations[:2]
    )
    assert (oxidised.intact.changes, oxidised.fills) == ((Change.OXIDATION,), (None,))
    assert (mutated.intact, sequences(mutated.fills)) == (entry.intact, ["CVLSHHF"])
    assert "1 oxidation" in mass_check(fill_entry(prepared, oxidised)).detail
    assert mass_check(fill_entry(prepared, mutated)).verdict is Verdict.CHOSEN


def test_a_mass_that_nothing_explains_leaves_the_fills_as_they_were(prepared):
    without = fill_entry(prepared, hiding("CVLAHHF", intact=None)).fills()[0]
    review = fill_entry(prepared, hiding("CVLAHHF", intact=IntactMass(900)))
    assert mass_check(review).verdict is Verdict.DISAGREES
    assert review.fills()[0].probability == pytest.approx(without.probability, abs=0.01)


def test_accepting_a_fill_leaves_its_figures(prepared):
    before = fill_entry(prepared, hiding("YPWTQ", "KGTFAT"))
    after = fill_entry(prepared, hiding("YPWTQ", "KGTFAT", accepted={1: "KGTFAT"}))
    assert after.fills()[1].probability == pytest.approx(before.fills()[1].probability, abs=1e-3)


def test_an_accepted_fill_stays_though_the_intact_mass_speaks_against_it(prepared):
    review = fill_entry(prepared, hiding("KGTFAT", accepted={0: "KGTFAQ"}))
    assert sequences(review.fills()) == ["KGTFAQ"]
    assert mass_check(review).verdict is Verdict.DISAGREES


def test_open_gaps_are_weighed_together_and_their_probabilities_still_add_up(prepared):
    review = fill_entry(prepared, hiding("YPWTQ", "KGTFAT"))
    assert sequences(review.fills()) == ["YPWTQ", "KGTFAT"] != sequences(review.weighing.unaided)
    for found in review.gaps:
        assert sum(f.probability for f in found.candidates) + found.remainder == pytest.approx(1)
        assert all(min(f.residue_probabilities) >= f.probability - 1e-9 for f in found.candidates)


def test_a_fill_of_a_length_that_no_homolog_has_is_sought_by_its_mass(prepared):
    entry = ScaffoldEntry.of(parse_scaffold(BETA.replace("PDAV", "X{?}"), "beta"))
    review = fill_entry(prepared, replace(entry, intact=heavier(MassScale().weigh("EGSADKT"))))
    assert any(len(each.chosen[0].fill.sequence) > 8 for each in review.weighing.explanations)
    assert review.fills()[0].probability < 0.9


@pytest.mark.parametrize(
    ("state", "fault"),
    [
        ({"disulfides": 2}, "at most 1 of the disulfides"),
        ({"molecule": Molecule.IGG}, "two chains"),
        ({"molecule": Molecule.FD, "ends_with": "KSCDKT"}, "does not hold"),
    ],
)
def test_a_state_that_the_chain_cannot_have_is_named(prepared, state, fault):
    check = mass_check(fill_entry(prepared, hiding("YPWTQ", intact=heavier(0, **state))))
    assert check.verdict is Verdict.UNUSABLE and fault in check.detail


def test_a_whole_iggs_mass_bears_on_both_chains():
    heavy, light = (
        ScaffoldEntry.of(parse_scaffold(chain.replace(hidden, "X" * len(hidden)), name))
        for name, chain, hidden in (("heavy", HEAVY, "EPKSC"), ("light", LIGHT, "LLIYS"))
    )
    intact = IntactMass(G0F_G0F, molecule=Molecule.IGG)
    entries = [light, replace(heavy, intact=intact)]
    reviews = list(fill_entries(InputCache().prepare(FillInputs(), UNWATCHED), entries))
    first, second = (review.weighing.explanations for review in reviews)
    assert first == second
    assert (first[0].form.glycans, first[0].form.lysine_loss) == (("G0F/G0F",), True)
    assert reviews[0].weighing.partner == reviews[1].completed()
    assert reviews[0].cdrs == ("CDR2",) and reviews[1].cdrs == ("",)


def test_what_was_filled_does_not_travel_to_a_worker(prepared):
    fill_entry(prepared, hiding("YPWTQ"))
    assert pickle.dumps(prepared) == pickle.dumps(InputCache().prepare(INPUTS, UNWATCHED))


def test_an_intact_mass_weighs_the_fills_of_an_assembly_and_not_the_fillers(prepared):
    chances = {"FGDISTPD": 0.4, "FGDLSTPD": 0.1, "FGDLSTPW": 0.49}
    fills = tuple(Candidate(s, MassScale().weigh(s), probability=p) for s, p in chances.items())
    entry = replace(hiding("FGDLSTPD"), states=(GapState(assembled=fills),))
    first, second, *rest = fill_entry(prepared, entry).gaps[0].candidates
    assert sequences([first, second]) == ["FGDISTPD", "FGDLSTPD"]
    assert first.probability == pytest.approx(4 * second.probability, rel=0.01)
    assert first.probability > 0.7 > 0.05 > sum(fill.probability for fill in rest)


@pytest.mark.parametrize("shift", [15.995, 48.0], ids=["P to L, or oxidation", "D to Y"])
def test_no_inferred_fill_is_sure_while_the_mass_disagrees(prepared, shift):
    assert fill_entry(prepared, hiding("DPENF")).fills()[0].probability > 0.9
    review = fill_entry(prepared, hiding("DPENF", intact=heavier(shift)))
    assert review.fills()[0].sequence == "DPENF" and review.fills()[0].probability < 0.9
