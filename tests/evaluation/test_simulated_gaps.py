from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapfill_gui.evaluation.simulated_gaps import GapKind, choose_spans, cut_gaps, hide
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.modifications import CARBAMIDOMETHYL, PlacedModification
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.sequences.types import Gap, Record, Scaffold

PROTEIN = "".join(np.random.default_rng(0).choice(list(ALPHABET), 600))


def restored(simulated):
    scaffold = simulated.scaffold
    pieces = [
        scaffold.flanks(i)[0] + simulated.answers.get(i, "") for i in range(len(scaffold.gaps))
    ]
    return "".join(pieces) + scaffold.flanks(len(scaffold.gaps) - 1)[1]


@given(st.integers(0, 10_000), st.sampled_from([GapKind.LENGTH, GapKind.MASS, GapKind.NOMINAL]))
def test_answers_restore_the_sequence_and_fit_their_gaps(seed, kind):
    simulated = cut_gaps(Record("p", PROTEIN), kind, np.random.default_rng(seed))
    gaps = simulated.scaffold.gaps
    assert restored(simulated) == PROTEIN
    assert all(12 <= b.position - a.position <= 39 for a, b in pairwise(gaps))
    for index, answer in simulated.answers.items():
        gap = gaps[index]
        assert 3 <= len(answer) <= 12
        if kind == GapKind.LENGTH:
            assert (gap.length, gap.mass) == (len(answer), None)
        else:
            weight = Chemistry().scale(gap.mass).weigh(answer)
            assert gap.mass.value == pytest.approx(weight, abs=0.02)


def test_noisy_flanks_lose_isoleucine_and_swap_some_neighbours():
    noisy = cut_gaps(Record("p", PROTEIN), GapKind.NOISY, np.random.default_rng(1))
    seen, true = restored(noisy).replace("I", "L"), PROTEIN.replace("I", "L")
    assert "I" not in noisy.scaffold.residues
    assert sorted(seen) == sorted(true)
    assert 0 < sum(a != b for a, b in zip(seen, true, strict=True)) < 60


@given(st.integers(0, 10_000))
def test_a_scaffold_keeps_its_own_gaps_and_doubtful_residues(seed):
    residues = PROTEIN[:100] + "CJ" + PROTEIN[102:]
    modified = (PlacedModification(100, CARBAMIDOMETHYL),)
    scaffold = Scaffold("p", residues, (Gap(200, (4, 4)),), modified, ((300, 303),))
    rng = np.random.default_rng(seed)
    simulated = hide(scaffold, choose_spans(scaffold, rng), GapKind.LENGTH, rng)
    hidden = simulated.scaffold
    position = hidden.modifications[0].position
    assert hidden.residues[position : position + 2] == "CJ"
    assert hidden.residues[slice(*hidden.unordered[0])] == residues[300:303]
    assert len(hidden.gaps) == len(simulated.answers) + 1
    assert restored(simulated) == residues
