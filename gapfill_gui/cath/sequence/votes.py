"""K-mer voting: each spaced 5-mer, or word, votes for the superfamily that it is most typical of.

The table of votes is fitted, by `training.sequence.votes`.
"""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.sequence.network import Matrix
from gapfill_gui.sequences.residues import UNKNOWN

# Set by hand: offsets of the five residues. Spaced, so that one chance match does not bring its
# neighbours.
PATTERNS = ((0, 1, 3, 5, 6), (0, 1, 4, 7, 11))
WORD_LENGTH = 5
# The number of words, and so the code for none.
WORDS = UNKNOWN**WORD_LENGTH
# An entry is a superfamily in the low 13 bits and the vote's strength above; 0 is no vote.
FAMILY_BITS = 13


def words(codes: NDArray[np.uint8], pattern: tuple[int, ...]) -> NDArray[np.int32]:
    """The word at each residue; `WORDS` where it meets an unknown one or runs off the end."""
    padded = np.r_[codes, [UNKNOWN] * pattern[-1]].astype(np.int32)
    padded[padded >= UNKNOWN] = WORDS
    found = np.zeros(len(codes), np.int32)
    for offset in pattern:
        found *= UNKNOWN
        found += padded[offset:][: len(codes)]
        np.minimum(found, WORDS, out=found)
    return found


def cast_votes(table: NDArray[np.uint16], codes: NDArray[np.uint8]) -> NDArray[np.uint16]:
    """The entries of `table` [pattern, word] along a sequence, as [residue, pattern]."""
    return np.column_stack([row[words(codes, p)] for row, p in zip(table, PATTERNS, strict=True)])


def split_votes(votes: NDArray[np.uint16]) -> tuple[NDArray, NDArray]:
    """The superfamilies and the strengths of some entries."""
    return votes & (2**FAMILY_BITS - 1), votes >> FAMILY_BITS


def excess_votes(votes: NDArray[np.uint16], chance: Matrix) -> Matrix:
    """Each superfamily's votes, less the `chance` ones that any residue would give it."""
    families, strengths = split_votes(votes.ravel())
    return np.bincount(families, strengths, len(chance)).astype(np.float32) - len(votes) * chance
