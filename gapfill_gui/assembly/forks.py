"""Places where more reads go on otherwise than a sequence does."""

import re

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.assembly.placing import WORD, Sample
from gapfill_gui.reads.index import AMIDE
from gapfill_gui.sequences.alphabet import VISIBLE, seen_codes
from gapfill_gui.sequences.residues import spell

# Pairs, and the residue that weighs exactly the same.
_MERGED = {"GA": "Q", "AG": "Q", "GG": "N"}  # physical
# Another word counts from this support.
_LEAST_SUPPORT = 1.0  # by hand


def forks(sequence: str, sample: Sample) -> NDArray[np.bool_]:
    """The residues for which more reads have another, after or before the same few.

    A contig may have strayed there into another stretch that shares those.
    """
    reach, codes = WORD - 1, seen_codes(sequence)
    words = np.lib.stride_tricks.sliding_window_view(codes, WORD)
    own = sample.word_support(sequence)[: len(words)].clip(_LEAST_SUPPORT)
    found = np.zeros(len(codes), bool)
    for end in (0, reach):
        others = np.repeat(words[:, None], len(VISIBLE), axis=1)
        others[..., end] = VISIBLE
        support = sample.word_support(spell(others.ravel()))[::WORD].reshape(len(words), -1)
        differs = AMIDE[words[:, end, None]] != AMIDE[VISIBLE]
        found[end:][: len(words)] |= (support * differs).max(axis=1) > own
    return found


def merged_pairs(sequence: str, sample: Sample) -> NDArray[np.bool_]:
    """The pairs that more reads, from either side, have as one residue of the same mass."""
    found, reach = np.zeros(len(sequence), bool), WORD - 1
    for match in re.finditer(f"(?=({'|'.join(_MERGED)}))", sequence):
        start, stop = match.span(1)
        left, right = sequence[:start][-reach:], sequence[stop:][:reach]
        merged, split = (
            sample.word_support(left + middle + right)[[0, len(left) + len(middle) - 1]]
            for middle in (_MERGED[match[1]], match[1])
        )
        found[start:stop] |= (merged > split.clip(_LEAST_SUPPORT)).any()
    return found
