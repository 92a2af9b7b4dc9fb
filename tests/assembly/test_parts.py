from dataclasses import replace

import numpy as np
import pytest

from gapfill_gui.assembly.edits import carried, edited
from gapfill_gui.assembly.forks import forks, merged_pairs
from gapfill_gui.assembly.germline_families import joining_family, variable_family
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.assembly.template import AlignedSequence, Edit
from gapfill_gui.filling.results import Candidate
from gapfill_gui.jobs.fill.assembled import as_assembled, with_assembled_fills
from gapfill_gui.jobs.fill.entry import GapState, ScaffoldEntry
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Gap, Scaffold
from tests.assembly.samples import HEAVY_DOMAIN, OTHER_HEAVY_DOMAIN, tiled
from tests.filling.evidence.samples import read_set

FIRST, SECOND = map(merge_isoleucine, (HEAVY_DOMAIN, OTHER_HEAVY_DOMAIN))


@pytest.fixture(scope="module")
def template():
    variable, joining = (
        family.template(np.full(len(family.rows), 1 / len(family.rows)))
        for family in (variable_family("heavy"), joining_family("heavy"))
    )
    return variable + joining


def test_an_edits_weight_is_that_of_the_whole_edited_sequence(template):
    edits = [Edit(0, 1, ""), Edit(30, 33, "W"), Edit(100, 100, "GAG"), Edit(119, 121, "A")]
    wholes = [template.forward(edited(FIRST, [edit])[:-1]) for edit in edits]
    lasts = [template.seen[:, "ACDEFGHIKLMNPQRSTVWY".index(edited(FIRST, [e])[-1])] for e in edits]
    expected = [
        whole.log_scales[-1] + np.log(whole.weights[-1] * last @ template.ends)
        for whole, last in zip(wholes, lasts, strict=True)
    ]
    assert AlignedSequence(template, FIRST).log_weights(edits) == pytest.approx(expected)


def test_edits_are_carried_past_a_change_of_length():
    old, new = "EVQLVESGGGLVQPGK", "EVQWWLVESGGGLVQPGK"
    results = {edited(new, [edit]) for edit in carried([Edit(12, 13, "K")], old, new)}
    assert results == {old, "EVQWWLVESGGGLVKPGK"}


def test_a_gap_keeps_the_assemblys_fills_until_spectra_share_the_say():
    ours = Candidate("N", 114.0, probability=0.6), Candidate("D", 115.0, probability=0.3)
    entry = ScaffoldEntry(Scaffold("s", "QDVTA", (Gap(3, (1, 1)),)), (GapState(assembled=ours),))
    result = as_assembled(entry)
    theirs = replace(
        result.gaps[0], candidates=(Candidate("D", 115.0, probability=0.9, spectra=1),)
    )
    filled = replace(result, gaps=(theirs,))

    def ranked(has_spectra):
        fills = with_assembled_fills(filled, entry, has_spectra).gaps[0].candidates
        return [(fill.sequence, round(fill.probability, 2)) for fill in fills]

    assert ranked(has_spectra=False) == [("N", 0.6), ("D", 0.3)]
    assert ranked(has_spectra=True) == [("D", 0.6), ("N", 0.3)]
    unmeasured = replace(theirs, candidates=(replace(theirs.candidates[0], spectra=0),))
    filled = replace(result, gaps=(unmeasured,))
    assert ranked(has_spectra=True) == [("N", 0.6), ("D", 0.3)]


def test_a_residue_is_disputed_where_more_reads_go_on_otherwise():
    split = FIRST.replace("LRQAP", "LRGAAP")
    strayed = FIRST[:60] + SECOND[20:40]
    sample = Sample(ReadIndex.of([read_set(tiled(FIRST) + tiled(SECOND))]))
    assert not merged_pairs(FIRST, sample).any()
    assert np.flatnonzero(merged_pairs(split, sample)).tolist() == [39, 40]
    assert forks(strayed, sample)[60] and not forks(strayed, sample)[45:55].any()
