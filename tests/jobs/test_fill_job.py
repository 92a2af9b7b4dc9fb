import pickle
from dataclasses import replace

import pytest

from gapfill_gui.common.progress import UNWATCHED
from gapfill_gui.filling.intact import IntactMass
from gapfill_gui.filling.results import Candidate
from gapfill_gui.jobs.exports.fills import candidates_table
from gapfill_gui.jobs.fill.doubts import doubts
from gapfill_gui.jobs.fill.entry import Accepted, ScaffoldEntry, accept
from gapfill_gui.jobs.fill.inputs import FillInputs, HomologFile
from gapfill_gui.jobs.fill.intact import mass_check
from gapfill_gui.jobs.fill.job import fill_entry
from gapfill_gui.jobs.fill.prepared import InputCache
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.notation import parse_scaffold
from gapfill_gui.sequences.residues import WATER
from tests.filling.globins import BETA, GLOBINS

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


def test_a_lone_gap_is_given_the_intact_mass_which_then_confirms_nothing(prepared):
    assert fill_entry(prepared, hiding("KGTFAT", intact=None)).completed().residues != BETA
    review = fill_entry(prepared, hiding("KGTFAT"))
    assert review.completed().residues == BETA
    assert "chosen to meet it" in mass_check(review) and "agrees" not in mass_check(review)


def test_accepting_a_lone_gaps_fill_leaves_its_figures(prepared):
    before = fill_entry(prepared, hiding("KGTFAT"))
    after = fill_entry(prepared, hiding("KGTFAT", accepted={0: "KGTFAT"}))
    assert after.fills(best=False) == before.fills()


def test_an_accepted_fill_stays_though_the_intact_mass_rules_it_out(prepared):
    review = fill_entry(prepared, hiding("KGTFAT", accepted={0: "KGTFAQ"}))
    assert sequences(review.fills()) == ["KGTFAQ"]
    assert "does not agree" in mass_check(review)
    assert "heavier than the gap" in next(doubts(review)).words


def test_open_gaps_take_the_best_combination_and_the_table_keeps_its_order(prepared):
    review = fill_entry(prepared, hiding("YPWTQ", "KGTFAT"))
    assert sequences(review.fills()) == ["YPWTQ", "KGTFAT"] != sequences(review.first_fills())
    assert "chosen to meet it" in mass_check(review)
    without = fill_entry(prepared, hiding("YPWTQ", "KGTFAT", intact=None))
    assert candidates_table([review]).records() == candidates_table([without]).records()


def test_first_fills_that_meet_the_mass_by_themselves_agree(prepared):
    assert ": agrees" in mass_check(fill_entry(prepared, hiding("YPWTQ", "DPENF")))


def test_combinations_hold_the_accepted_fills(prepared):
    entry = hiding("YPWTQ", "KGTFAT", accepted={0: "YPWTK"})
    review = fill_entry(prepared, entry)
    assert {each.fills[0].sequence for each in review.combinations} == {"YPWTK"}
    earlier = fill_entry(prepared, hiding("YPWTQ", "KGTFAT"))
    meanwhile = earlier.with_entry(entry).combinations
    assert all(each.fills[0].sequence == "YPWTK" for each in meanwhile)
    assert len(meanwhile) < len(earlier.combinations)


def test_a_mass_that_leaves_no_room_is_the_gaps_reason(prepared):
    (row,) = candidates_table(
        [fill_entry(prepared, hiding("KGTFAT", intact=IntactMass(900)))]
    ).records()
    assert row["status"] == "no fill" and "The intact mass leaves" in row["note"]


def test_what_was_filled_does_not_travel_to_a_worker(prepared):
    fill_entry(prepared, hiding("YPWTQ"))
    assert pickle.dumps(prepared) == pickle.dumps(InputCache().prepare(INPUTS, UNWATCHED))
