"""Local alignment of domains to profiles, many pairs at once.

It is Smith-Waterman with one cost for a gap of any length, since relatives differ by whole helices.
A profile has a column for every third residue, and a column may match any residue of the domain.
The libraries that we use align only letters, where these scores are products of vectors.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.layers import Array

Vectors = NDArray[np.float32]

# Set by hand, and the encoder is fitted to them: residues to a column, what a match must score
# to be worth making, and the cost of a gap.
STRIDE = 3
MATCH_COST = 0.25
GAP_COST = 0.6


class Alignments(NamedTuple):
    """The aligner's tables. The first two are [column, profile, domain, residue].

    `ending` is the best score of an alignment that ends with that match. `after_gap` is the best
    that the match could follow across a gap, or 0 for starting afresh; it has one more column.
    """

    ending: Vectors
    after_gap: Vectors
    scores: Vectors  # [profile, domain]


def align(domains: Vectors, profiles: Vectors) -> Alignments:
    """Each of [domain, residue, width] with each of [profile, column, width], padded with zeros.

    Time and memory go as the residues of all domains times the columns of all profiles.
    """
    width, by_column = domains.shape[-1], profiles.swapaxes(0, 1)
    ending = by_column.reshape(-1, width) @ domains.reshape(-1, width).T
    ending = ending.reshape(*by_column.shape[:2], *domains.shape[:2])
    ending -= MATCH_COST
    after_gap = np.zeros((len(ending) + 1, *ending.shape[1:]), np.float32)
    # Scores that are not negative order as their bits do, and numpy accumulates integers faster.
    bits = after_gap.view(np.int32)
    for column, scores in enumerate(ending):
        before = after_gap[column].copy()
        if column:
            continued = before[..., STRIDE:]
            np.maximum(continued, ending[column - 1, ..., :-STRIDE], out=continued)
        scores += before
        following = after_gap[column + 1]
        np.subtract(scores[..., :-1], GAP_COST, out=following[..., 1:])
        np.maximum(following, after_gap[column], out=following)
        np.maximum.accumulate(bits[column + 1], axis=-1, out=bits[column + 1])
    return Alignments(ending, after_gap, ending.max(axis=0).max(axis=-1, initial=0))


def stack_padded(sequences: Sequence[Vectors]) -> Vectors:
    """Domains or profiles of any lengths, as `align` takes them."""
    stack = np.zeros((len(sequences), max(map(len, sequences)), sequences[0].shape[1]), np.float32)
    for row, vectors in zip(stack, sequences, strict=True):
        row[: len(vectors)] = vectors
    return stack


def as_columns(vectors: Array) -> Array:
    """The profile of one domain: the middle one of each `STRIDE` residues."""
    return vectors[STRIDE // 2 :: STRIDE]
