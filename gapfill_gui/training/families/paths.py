"""The residues that an alignment matches. Fitting needs them; a search needs only the scores."""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.families.alignment import STRIDE, Alignments

UNMATCHED = -1


def matched_residues(alignments: Alignments) -> NDArray[np.intp]:
    """[profile, domain, column]: the residue on the best path. All pairs step back together."""
    ending, after_gap = (
        table.reshape(len(table), -1, table.shape[-1])
        for table in (alignments.ending, alignments.after_gap)
    )
    residues = np.full(ending.shape[:2], UNMATCHED)
    pair = np.flatnonzero(alignments.scores > 0)
    column = ending.max(axis=2).argmax(axis=0)[pair]
    residue = ending[column, pair].argmax(axis=1)
    while len(pair):
        residues[column, pair] = residue
        jumped = after_gap[column, pair, residue]
        continued = ending[column - 1, pair, residue - STRIDE] * (
            (column > 0) & (residue >= STRIDE)
        )
        jumps = np.flatnonzero((jumped > continued) & (jumped > 0))
        column, former, residue = column - 1, residue, residue - STRIDE
        if len(jumps):
            # A gap starts at the first column, and then the first residue, that gave its score.
            own, score = pair[jumps], jumped[jumps]
            column[jumps] = (after_gap[1:, own, former[jumps]] >= score).argmax(axis=0)
            residue[jumps] = (after_gap[column[jumps] + 1, own, 1:] >= score[:, None]).argmax(
                axis=1
            )
        going = np.maximum(jumped, continued) > 0
        pair, column, residue = pair[going], column[going], residue[going]
    return residues.T.reshape(*alignments.scores.shape, -1)


def gap_counts(residues: NDArray[np.intp]) -> NDArray[np.intp]:
    """The gaps of each path.

    >>> int(gap_counts(np.array([-1, 1, 4, 9, -1, 12])))
    2
    """
    matched = residues != UNMATCHED
    continued = matched[..., :-1] & (np.diff(residues) == STRIDE)
    return np.maximum(matched.sum(axis=-1) - continued.sum(axis=-1) - 1, 0)
