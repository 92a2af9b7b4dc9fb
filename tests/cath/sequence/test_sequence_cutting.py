from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapfill_gui.cath.sequence.classifier import shipped_classifier
from gapfill_gui.cath.sequence.repeats import TandemRepeat, tandem_repeats
from gapfill_gui.sequences.residues import encode
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES, Chain
from tests.cath.sequence.test_sequence_classifier import LINKER, MYOGLOBIN, UBIQUITIN

PROTEIN_G = "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE"


def cut(sequence):
    classifier = shipped_classifier()
    [found] = classifier.cut(classifier.features([Chain("", sequence)]))
    return found


def spans(sequence):
    return np.array([each.domain.spans[0] for each in cut(sequence)])


@pytest.mark.parametrize(
    ("unit", "spacer"), [(UBIQUITIN, ""), (PROTEIN_G, "GSGRS")], ids=["ubiquitin", "protein G"]
)
def test_each_copy_of_a_repeated_domain_is_one_domain(unit, spacer):
    starts = np.arange(9) * len(unit + spacer)
    expected = np.column_stack([starts, starts + len(unit)])
    assert spans((unit + spacer) * 9) == pytest.approx(expected, abs=len(spacer) + 2)


def test_repeats_stay_in_phase_when_the_sequence_starts_inside_a_copy():
    found = spans(UBIQUITIN[30:] + UBIQUITIN * 3 + UBIQUITIN[:50])
    assert found[1:4, 0] == pytest.approx([46, 122, 198], abs=2)


def test_a_fusion_is_cut_to_within_a_few_residues():
    expected = np.array([(0, 76), (76, 132), (132, 285)])
    assert spans(UBIQUITIN + PROTEIN_G + MYOGLOBIN) == pytest.approx(expected, abs=4)


def test_a_known_domain_has_sure_boundaries_and_a_shuffled_chain_has_none():
    [whole] = cut(MYOGLOBIN)
    assert whole.probability > 0.9
    shuffled = "".join(np.random.default_rng(0).permutation(list(MYOGLOBIN * 4)))
    assert max(each.probability for each in cut(shuffled)) < 0.6


PIECES = st.sampled_from([UBIQUITIN, UBIQUITIN[:35], PROTEIN_G, MYOGLOBIN, LINKER, "X" * 40])


@given(st.lists(PIECES, min_size=1, max_size=6))
def test_domains_are_in_order_apart_and_inside_the_chain(pieces):
    found = spans("".join(pieces))
    assert all(a <= b for a, b in pairwise([0, *found.ravel(), sum(map(len, pieces))]))
    assert all(stop - start >= MIN_DOMAIN_RESIDUES for start, stop in found)


def test_two_different_repeats_are_both_found_and_a_plain_protein_has_none():
    found = tandem_repeats(encode(PROTEIN_G * 2 + MYOGLOBIN + UBIQUITIN * 3))
    # Myoglobin ends in the same residue as ubiquitin, which so belongs to the repeat.
    assert found == [TandemRepeat(0, 112, 56), TandemRepeat(264, 493, 76)]
    assert tandem_repeats(encode(MYOGLOBIN)) == []
