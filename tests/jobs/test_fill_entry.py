from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapfill_gui.common.errors import InputError
from gapfill_gui.filling.results import Candidate, Correction
from gapfill_gui.jobs.fill.entry import (
    Accepted,
    ScaffoldEntry,
    accept,
    apply_corrections,
    as_gap,
    delete_residues,
    edit_gap,
    mark_gap,
    remove_gap,
    rewrite,
)
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.notation import parse_scaffold, write_scaffold
from gapfill_gui.sequences.types import Gap, GapMass

TEXT = "[Acetyl]-MQIFVKXXXTGM[Oxidation]TITX[+420.18]EPS[Phospho]D(?TI)ENV"
FILL = Accepted(Candidate("LEVE", 470.2))


def entry(text=TEXT):
    return ScaffoldEntry.of(parse_scaffold(text))


def test_deleting_residues_keeps_a_gap_with_its_fill_and_never_joins_two():
    before = accept(entry("MKAXXXXGSTXXW"), {0: FILL})
    after = delete_residues(before, 2, 4)
    assert (after.scaffold.residues, after.states) == ("MKSTW", before.states)
    assert [gap.position for gap in after.scaffold.gaps] == [2, 4]
    with pytest.raises(InputError, match="side by side"):
        delete_residues(before, 3, 6)
    with pytest.raises(InputError, match="needs some known"):
        delete_residues(entry("MKA"), 0, 3)


def text(entry):
    return write_scaffold(entry.scaffold)


def test_marking_moves_later_modifications_gaps_and_accepted_fills():
    marked = mark_gap(accept(entry(), {1: FILL}), Gap(2, (2, 2)), 4)
    assert text(marked) == TEXT.replace("QIFV", "QXXV")
    assert marked.fills == (None, None, FILL.candidate)


def test_a_stretch_takes_in_the_gap_that_it_touches():
    start = accept(entry(), {0: FILL})
    gap = as_gap(start.scaffold, 4, 6, Chemistry())
    assert (gap.lengths, gap.mass) == ((5, 5), None)
    marked = mark_gap(start, gap, 6)
    assert text(marked) == TEXT.replace("VKXXX", "XXXXX")
    assert marked.fills == (None, None)


def test_a_stretch_weighs_its_modifications_and_its_mass_gaps():
    gap = as_gap(entry().scaffold, 8, 12, Chemistry())
    # M, its oxygen, TIT, and the gap, to the gap's two decimals.
    assert (gap.lengths, gap.mass) == (None, GapMass(882.39, 2))


def test_a_stretch_beside_a_nominal_gap_is_weighed_in_whole_numbers():
    assert as_gap(entry("ACDGG[420]EF").scaffold, 3, 5, Chemistry()).mass == GapMass(534, 0)


@given(st.integers(0, 21), st.integers(0, 8))
def test_removing_a_marked_gap_restores_residues_modifications_and_gaps(start, length):
    before = entry(TEXT.replace("(?TI)", "TI"))
    stop = min(start + length, len(before.scaffold.residues))
    marked = mark_gap(before, Gap(start), stop)
    index = [gap.position for gap in marked.scaffold.gaps].index(start)
    if start == stop and len(marked.states) == len(before.states):
        return
    assert remove_gap(marked, index).scaffold == before.scaffold


def test_removing_a_gap_from_a_file_joins_its_flanks():
    assert text(remove_gap(entry(), 0)) == TEXT.replace("XXX", "")


def test_a_scaffold_cannot_be_all_gap():
    with pytest.raises(InputError, match="known residues"):
        mark_gap(entry("ACDEF"), Gap(0), 5)


def test_editing_a_gap_drops_its_accepted_fill_only_if_the_gap_changes():
    start = accept(entry(), {0: FILL, 1: FILL})
    assert edit_gap(start, 0, start.scaffold.gaps[0]) == start
    assert edit_gap(start, 0, Gap(6, (4, 4))).fills == (None, FILL.candidate)


def test_corrections_carry_modifications_and_are_remembered():
    changes = [Correction(2, 3, "L", 0.9, ""), Correction(7, 9, "MG", 0.8, "")]
    changes.append(Correction(19, 20, "GG", 0.7, ""))
    corrected = apply_corrections(accept(entry(), {1: FILL}), changes)
    assert text(corrected) == (
        "[Acetyl]-MQLFVKXXXTM[Oxidation]GTITX[+420.18]EPS[Phospho]D(?TI)EGGV"
    )
    assert [(each.position, each.was) for each in corrected.corrected] == [
        (2, "I"), (7, "G"), (8, "M"), (19, "N"), (20, "N"),
    ]  # fmt: skip
    assert corrected.fills == (None, FILL.candidate)


@pytest.mark.parametrize(
    ("change", "expected"),
    [(Correction(2, 3, "GG", 1, ""), "ACGGXXNEF"), (Correction(3, 4, "GG", 1, ""), "ACNXXGGEF")],
)
def test_a_correction_beside_a_gap_stays_on_its_side(change, expected):
    assert text(apply_corrections(entry("ACNXXNEF"), [change])) == expected


def test_a_correction_never_drops_a_modification():
    with pytest.raises(InputError, match="Oxidation"):
        apply_corrections(entry(), [Correction(8, 9, "F", 0.9, "")])


def test_retyping_keeps_the_fills_of_gaps_that_still_stand():
    start = replace(accept(entry(), {0: FILL, 1: FILL}), note="kept")
    retyped = rewrite(start, parse_scaffold(TEXT.replace("MQIF", "MQQIF").replace("420", "421")))
    assert (retyped.fills, retyped.note) == ((FILL.candidate, None), "kept")
