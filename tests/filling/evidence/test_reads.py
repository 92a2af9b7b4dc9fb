import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapfill_gui.evaluation.simulated_gaps import GapKind
from gapfill_gui.filling.chemistry.rates import Rates
from gapfill_gui.filling.chemistry.variants import ModificationPrior
from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.filling.results import ResidueSource
from gapfill_gui.filling.site import GapSite
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.reads.views import Agreement
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.modifications import VARIABLE_MODIFICATIONS
from gapfill_gui.sequences.reads import Read, ReadSet
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Gap, GapMass, Record, Scaffold
from tests.filling.evidence.samples import PROTEIN, cut, fill, first, read_set, tiled

SPAN = (14, 34)
ANSWER = merge_isoleucine(PROTEIN[slice(*SPAN)])
WHOLE = Scaffold("ubiquitin", PROTEIN)


def reads(peptides):
    return ReadEvidence([read_set(peptides)])


@pytest.mark.parametrize("kind", GapKind)
def test_a_gap_longer_than_any_read_is_filled_without_homologs(kind):
    (gap,) = fill(cut(SPAN, kind=kind), reads(tiled())).gaps
    best, probability = first(gap)
    assert best == ANSWER and probability > 0.6
    assert set(gap.candidates[0].sources) == {ResidueSource.READS} and gap.candidates[0].reads >= 5


@pytest.mark.parametrize("lengths", [None, (10, 30)])
def test_reads_tell_an_open_length(lengths):
    scaffold = replace(cut(SPAN), gaps=(Gap(SPAN[0], lengths),))
    assert first(fill(scaffold, reads(tiled())).gaps[0])[0] == ANSWER


@pytest.mark.parametrize("span", [(0, 7), (len(PROTEIN) - 7, len(PROTEIN))])
@pytest.mark.parametrize("kind", [GapKind.MASS, GapKind.LENGTH])
def test_gaps_at_the_ends_of_a_chain(span, kind):
    (gap,) = fill(cut(span, kind=kind), reads(tiled())).gaps
    assert first(gap)[0] == merge_isoleucine(PROTEIN[slice(*span)])


def test_two_pasted_peptides_that_only_meet_are_joined():
    (gap,) = fill(cut((20, 32)), reads([PROTEIN[11:27], PROTEIN[27:42]])).gaps
    assert first(gap)[0] == merge_isoleucine(PROTEIN[20:32])


def test_a_modified_residue_in_the_gap():
    scaffold = cut((0, 6))
    oxidised = replace(scaffold.gaps[0], mass=GapMass(scaffold.gaps[0].mass.value + 15.9949, 4))
    chemistry = Chemistry(variable=VARIABLE_MODIFICATIONS["oxidation"])
    result = fill(replace(scaffold, gaps=(oxidised,)), reads(tiled()), chemistry=chemistry)
    assert first(result.gaps[0])[0] == "MQLFVK"


def test_half_a_gap_is_not_mistaken_for_all_of_it():
    (gap,) = fill(cut(SPAN, kind=GapKind.LENGTH), reads(tiled(PROTEIN[:24]))).gaps
    best = gap.candidates[0]
    assert merge_isoleucine(best.sequence[:10]) == ANSWER[:10] and gap.remainder > 0.95
    assert best.sources[0] == ResidueSource.READS != best.sources[-1]


def test_copies_of_one_error_lose_to_a_few_distinct_reads():
    wrong = merge_isoleucine(PROTEIN[10:30]).replace("PS", "SP")
    (gap,) = fill(cut((16, 23)), reads([wrong] * 100 + tiled(size=14))).gaps
    assert first(gap)[0] == "VEPSDTL"


def test_an_error_that_all_reads_share_keeps_its_rival_listed():
    (gap,) = fill(cut((16, 23)), reads(tiled(PROTEIN.replace("PS", "SP")) * 50)).gaps
    assert first(gap)[0] == "VESPDTL" and first(gap)[1] < 0.999
    assert any(merge_isoleucine(c.sequence) == "VEPSDTL" for c in gap.candidates)


def test_the_mass_undoes_deamidation():
    (gap,) = fill(cut((21, 28)), reads(tiled(PROTEIN.replace("ENV", "EDV")))).gaps
    assert first(gap)[0] == "TLENVKA"


def test_a_misread_flank_still_anchors():
    scaffold = cut(SPAN, protein=PROTEIN.replace("KTIT", "KTTI"))
    assert first(fill(scaffold, reads(tiled())).gaps[0])[0] == ANSWER


def test_unrelated_reads_change_nothing():
    scaffold, homologs = cut((20, 26)), [Record("same", PROTEIN)]
    alone = first(fill(scaffold, homologs=homologs).gaps[0])
    for peptides in (tiled(PROTEIN[::-1]), []):
        best, probability = first(fill(scaffold, reads(peptides), homologs=homologs).gaps[0])
        assert best == alone[0] and probability == pytest.approx(alone[1], abs=0.02)


def test_errors_in_the_scaffold_take_nothing_from_its_reads():
    mutant = PROTEIN.replace("LIFAG", "LIYAG").replace("SDYN", "SDFN").replace("VKTL", "VRTL")
    homologs = [Record(str(n), PROTEIN.replace("DTIEN", "DWIHN")[n:]) for n in range(6)]
    right, wrong = (
        first(fill(scaffold, reads(tiled()), homologs=homologs).gaps[0])
        for scaffold in (cut((20, 26), kind=GapKind.LENGTH, protein=p) for p in (PROTEIN, mutant))
    )
    assert right[0] == wrong[0] == "DTLENV" and wrong[1] > right[1] - 0.05


@pytest.mark.parametrize("lengths", [None, (6, 6)])
def test_wrong_residues_beside_a_gap_do_not_part_it_from_its_reads(lengths):
    scaffold = cut((20, 26), protein=PROTEIN.replace("EPSDTIENVKAK", "EPWDTIENVKFK"))
    (gap,) = fill(replace(scaffold, gaps=(Gap(20, lengths),)), reads(tiled(size=14))).gaps
    assert first(gap)[0] == "DTLENV" and first(gap)[1] > 0.6


def test_a_flank_that_reads_hold_stays_though_more_reads_lead_elsewhere():
    other = PROTEIN[:17] + "WHMFYWHCMW"
    evidence = reads(tiled(size=14) + [p for size in range(9, 18) for p in tiled(other, size)])
    assert first(fill(cut((20, 26), kind=GapKind.LENGTH), evidence).gaps[0])[0] == "DTLENV"


def test_reads_that_only_meet_fill_a_gap_of_unknown_length():
    scaffold = replace(cut((20, 32)), gaps=(Gap(20),))
    peptides = [*tiled(PROTEIN[:27], 14), *tiled(PROTEIN[27:], 14)]
    assert first(fill(scaffold, reads(peptides)).gaps[0])[0] == merge_isoleucine(PROTEIN[20:32])


def test_a_fill_counts_only_the_reads_that_agree_with_it():
    evidence = reads(tiled() + 2 * ["EVEPSDTWENVKAK"])
    filler = MosaicFiller([], Chemistry(), evidence=[evidence], germlines=False)
    scaffold = cut((20, 26), kind=GapKind.LENGTH)
    counts = [filler.rate(scaffold, 0, each).reads for each in ("DTIENV", "DTWENV", "DTFENV")]
    assert counts == [11, 2, 0]


@pytest.mark.parametrize(("amides", "expected"), [(0, "DTLEDV"), (4, "DTLENV")])
def test_a_few_clear_reads_of_n_let_homologs_undo_deamidation(amides, expected):
    acids = [p for size in range(9, 19) for p in tiled(PROTEIN.replace("ENV", "EDV"), size)]
    evidence = reads(acids + [PROTEIN[17 + n : 31].replace("I", "L") for n in range(amides)])
    homologs = [
        Record("N", PROTEIN),
        Record("N", PROTEIN[2:]),
        Record("D", PROTEIN.replace("ENV", "EDV")[4:]),
    ]
    scaffold = cut((20, 26), kind=GapKind.LENGTH)
    assert first(fill(scaffold, evidence, homologs=homologs).gaps[0])[0] == expected


def test_a_read_that_its_tool_disbelieves_is_left_out():
    junk = ReadEvidence([ReadSet.of([Read(PROTEIN[12:34], (0.02,) * 22)])])
    assert first(fill(cut((20, 26), kind=GapKind.LENGTH), junk).gaps[0])[1] < 0.01


def test_reads_that_do_not_fit_the_gap_say_what_they_spell():
    scaffold = replace(cut((20, 26)), gaps=(Gap(20, (4, 4)),))
    prior = ModificationPrior(scaffold, 0, Chemistry(), Rates())
    site = GapSite(scaffold, 0, prior, None, *scaffold.flanks(0), [], lambda f: np.full(len(f), -9))
    assert "DTLENV (6 residues)" in reads(tiled()).weigh(site, ["DTLE"]).note


@given(st.lists(st.text("AC", min_size=1, max_size=12), max_size=8), st.text("AC", max_size=14))
def test_depth_counts_runs_of_six_matches(peptides, sequence):
    expected = np.zeros(len(sequence), int)
    for peptide in peptides:
        for offset in range(-len(peptide), len(sequence)):
            held = set()
            for at in range(max(offset, 0), len(sequence) - 5):
                if peptide[at - offset :].startswith(sequence[at : at + 6]):
                    held.update(range(at, at + 6))
            expected[list(held)] += 1
    assert ReadIndex.of([read_set(peptides)]).depth(sequence).tolist() == expected.tolist()


def test_the_stack_marks_each_kind_of_disagreement():
    evidence = reads(["EPSDTLEDVKAK", "EPSDTLEDVKAK", "VEPSTDLEGGVKAK", "SDTLENVWAKLQD"])
    stack = evidence.stack(PROTEIN, 21, 26)
    assert stack.sequence[stack.start : stack.stop] == "TIENV" and stack.total == 3
    marked = [
        [(r, stack.sequence[c], how) for r, c, how in zip(*fields, strict=True) if how != "same"]
        for fields in ((read.residues, read.columns, read.agreement) for read in stack.reads)
    ]
    block = Agreement.SAME_MASS
    assert marked == [
        [("T", "D", block), ("D", "T", block), ("G", "N", block), ("G", "N", block)],
        [("D", "N", Agreement.DEAMIDATED)],
        [("W", "K", Agreement.DIFFERENT)],
    ]
    assert [read.copies for read in stack.reads] == [1, 2, 1]


def test_evidence_travels_to_a_worker():
    evidence = reads(tiled())
    depth = evidence.depth(WHOLE, [])
    assert pickle.loads(pickle.dumps(evidence)).depth(WHOLE, []) == depth and min(depth) > 0


def test_a_lone_read_is_trusted_no_further_than_its_tool_trusts_it():
    def chance(confidence):
        read = merge_isoleucine(PROTEIN[24:42])
        evidence = ReadEvidence([ReadSet.of([Read(read, (confidence,) * len(read))])])
        return first(fill(cut((30, 36)), evidence).gaps[0])[1]

    assert chance(0.3) < 0.35 and chance(0.95) > 0.75


def test_an_enzyme_that_cuts_after_l_tells_a_fills_i_from_l():
    def chance_of_i(site):
        """With reads that end after each L but the gap's I, and there too if it is a `site`."""
        stops = [at + 1 for at, letter in enumerate(PROTEIN) if letter == "L"] + [30] * site
        cut_reads = [PROTEIN[max(at - size, 0) : at] for at in stops for size in range(7, 17)]
        (gap,) = fill(cut((28, 31)), reads(tiled() + cut_reads)).gaps
        return sum(each.probability for each in gap.candidates if each.sequence == "KIQ")

    assert chance_of_i(site=True) < 0.2 and chance_of_i(site=False) > 0.5
