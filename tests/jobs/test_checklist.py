from dataclasses import replace

from gapfill_gui.filling.flags import Audit, Flag, FlagKind
from gapfill_gui.filling.fragment_map import Cleavage, FragmentMap, LadderShift
from gapfill_gui.filling.results import (
    Candidate,
    Correction,
    GapResult,
    ResidueSource,
    ScaffoldResult,
)
from gapfill_gui.jobs.exports.checklist import checklist_table
from gapfill_gui.jobs.exports.fill_sequences import alternatives_fasta, completed_fasta
from gapfill_gui.jobs.fill.checklist import checklist, folded
from gapfill_gui.jobs.fill.entry import Assembled, ScaffoldEntry, apply_corrections, mark_gap
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.modifications import PlacedModification, read_modification
from gapfill_gui.sequences.notation import parse_scaffold
from gapfill_gui.sequences.types import Gap

READ, HOMOLOG = ResidueSource.READS, ResidueSource.HOMOLOGS
CLEAN = Audit()


def fill(sequence, probability=0.99, sources=None, **more):
    sources = sources or (READ,) * len(sequence)
    return Candidate(sequence, 0, probability=probability, sources=sources, **more)


def reviewed(text, *gaps, audit=CLEAN, corrections=()):
    entry = apply_corrections(ScaffoldEntry.of(parse_scaffold(text, "s")), corrections)
    result = ScaffoldResult(entry.scaffold, tuple(GapResult(tuple(fills)) for fills in gaps))
    review = Review(entry, Chemistry(), result)
    return review.with_audit(audit) if audit else review


def lines(review, **more):
    return [(check.kind, check.place) for check in checklist(review, **more)]


def test_a_sure_fill_that_was_read_leaves_nothing_to_check():
    assert lines(reviewed("MKXXXW", [fill("GAS")])) == []


def test_an_open_gap_and_an_unsure_fill_are_listed_and_an_unaccepted_one_if_it_stays_open():
    review = reviewed("MKXXXWXXE", [fill("GAS", 0.89), fill("AGS", 0.1)], [])
    assert lines(review) == [("open gap", "gap 2"), ("uncertain fill", "gap 1")]
    assert "AGS has 10.0%" in checklist(review)[1].words
    assert lines(review, best=False) == [("open gap", "gap 1"), ("open gap", "gap 2")]


def test_unread_residues_and_each_leucine_are_listed_though_the_fill_is_sure():
    review = reviewed("MKXXXXW", [fill("LGAI", sources=(READ, HOMOLOG, HOMOLOG, READ))])
    assert lines(review) == [
        ("not read", "G4 to A5 (gap 1)"),
        ("I or L", "L3 (gap 1)"),
        ("I or L", "I6 (gap 1)"),
    ]
    assert [places for _, places, _ in folded(checklist(review))][1] == "L3 (gap 1), I6 (gap 1)"
    first = checklist_table([review]).records()[0]
    assert (first["gap"], first["first_residue"], first["last_residue"]) == (1, 4, 5)


def test_d_or_n_is_listed_where_the_other_is_a_rival_or_deamidation_is_likely():
    deamidated = (PlacedModification(0, read_modification("Deamidated", "N")),)
    for fills in (
        [fill("DAS", 0.92), fill("NAS", 0.07)],
        [fill("NAS", modifications=deamidated)],
        [fill("DGS", reads=5)],
    ):
        assert ("D or N", f"{fills[0].sequence[0]}3 (gap 1)") in lines(reviewed("MKXXXW", fills))
    assert lines(reviewed("MKXXXW", [fill("DAS", reads=5)])) == []


def test_corrected_residues_are_listed_at_their_places_in_the_filled_chain():
    changes = [Correction(at, at + 1, new, 0.9, "") for at, new in enumerate("INA", 2)]
    assert lines(reviewed("MXXKLDGW", [fill("GS")], corrections=changes)) == [
        ("D or N", "N6"),
        ("corrected", "A7"),
        ("I or L", "I5"),
    ]


def test_assembled_leucines_and_unsure_residues_are_listed_wherever_edits_move_them():
    chances = 0.99, 0.99, 0.99, 0.95, 0.8, 0.99, 0.6
    assembled = tuple(Assembled(*each) for each in enumerate(chances))
    entry = replace(ScaffoldEntry.of(parse_scaffold("MLKIDAW", "s")), assembled=assembled)
    entry = mark_gap(entry, Gap(1, (3, 3)), stop=3)
    assert lines(Review(entry, Chemistry()).with_audit(CLEAN)) == [
        ("open gap", "gap 1"),
        ("may be misread", "W8"),
        ("D or N", "D6"),
        ("I or L", "I5"),
    ]


def test_unknown_order_and_j_are_listed_and_stay_open_in_fasta():
    review = reviewed("MK(?EGG)AJW")
    assert lines(review) == [("unknown order", "E3 to G5"), ("J", "J7")]
    assert completed_fasta([review]) == ">s\nMK(?EGG)AJW\n"
    assert "MKEGGAJW" in alternatives_fasta([review])


def test_the_audit_is_listed_and_no_all_clear_is_given_without_one():
    audit = Audit((Correction(0, 2, "KM", 0.8, ""),), (Flag(3, 5, FlagKind.UNCOVERED, "No read."),))
    assert lines(reviewed("MKAGSW", audit=audit)) == [
        ("may be misread", "M1 to K2"),
        ("no reads", "G4 to S5"),
    ]
    for unearned in (None, replace(CLEAN, unchecked=(0, 1))):
        assert lines(reviewed("MKAGSW", audit=unearned)) == [("not checked", "known residues")]


def test_residues_between_two_shown_bonds_count_as_checked():
    review = reviewed("MKAGSW", audit=replace(CLEAN, unchecked=tuple(range(6))))

    def unchecked(bonds, *shifts):
        found = FragmentMap((0, 6), tuple(Cleavage(at, "c") for at in bonds), shifts=shifts)
        return replace(review, fragments=("MKAGSW", found))

    assert unchecked([1, 2, 4]).unchecked == [2, 3, 4, 5]
    assert "4 of them" in checklist(unchecked([1, 2, 4]))[0].words
    assert not checklist(unchecked(range(1, 6)))
    assert unchecked(range(1, 6), LadderShift(2, 3, 16)).unchecked == [2]


def test_a_scaffold_with_many_l_and_no_i_is_suspected_of_hiding_them():
    assert lines(reviewed("MKL" * 12)) == [("I or L", "every L")]
    assert lines(reviewed("MKL" * 12 + "I")) == []
