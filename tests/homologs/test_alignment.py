import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gapfill_gui.homologs.alignment import HomologSet, align
from gapfill_gui.homologs.columns import stretches
from gapfill_gui.homologs.segments import Segments
from gapfill_gui.sequences.residues import encode, spell
from gapfill_gui.sequences.types import Gap, Record, Scaffold
from tests.filling.globins import BETA, GLOBINS

LONGER, SHORTER = BETA[:60] + "GGG" + BETA[60:], BETA[:58] + BETA[61:]


def test_segments_hold_insertions_and_deletions():
    records = [Record(str(i), each) for i, each in enumerate(["MM" + BETA, LONGER, SHORTER])]
    segments = Segments(align(encode(BETA), records), 54, 66)
    assert [segments.text(row) for row in range(3)] == [BETA[54:66], LONGER[54:69], SHORTER[54:63]]
    threaded = segments.thread(12, np.ones(3)).residues
    assert [spell(row) for row in threaded] == [
        BETA[54:66],
        BETA[54:66],
        BETA[54:58] + "XXX" + BETA[61:66],
    ]


def test_a_homolog_of_one_domain_is_not_crowded_out():
    other = BETA[::-1] * 2
    longer = [Record(str(i), other + "A" * i) for i in range(20)]
    chosen = HomologSet([*longer, GLOBINS[-1]]).select(encode(other + BETA), 6)
    assert GLOBINS[-1] in chosen


@given(st.integers(1, 2500), st.data())
def test_stretches_answer_for_each_gap_and_residue_once(size, data):
    positions = sorted(data.draw(st.sets(st.integers(0, size), max_size=30)))
    gaps = tuple(Gap(position, (i + 1, i + 1)) for i, position in enumerate(positions))
    parts = list(stretches(Scaffold("", "A" * size, gaps)))
    assert [p.scaffold.gaps[i].lengths for p in parts for i in p.gaps] == [g.lengths for g in gaps]
    assert sum(len(p.scaffold.residues[p.core.start : p.core.stop]) for p in parts) == size
