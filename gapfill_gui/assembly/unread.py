"""Residues that may be missing where no read crosses, as from the middle of a CDR3.

The likeliest single sequence takes the shortest way across such a place, since each residue that
it would have to guess costs it. Summed over all their spellings, longer ways are often likelier.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gapfill_gui.assembly.chains import ChainDraft
from gapfill_gui.assembly.search import Draft
from gapfill_gui.common.probabilities import Doubles

_MOST_MISSING = 24  # by hand
# A walk that is interrupted loses its reads for this many residues.
_RESUMING = 3  # derived
# In nats: reads that would lose this much rule a break out.
_CROSSED = 7.0  # by hand


def missing_chances(chain: ChainDraft) -> Doubles:
    """[bond, count]: the chance that more than so many residues are missing before that place."""
    odds = np.vstack([_missing_odds(piece) for piece in chain.pieces])
    return np.cumsum(odds[:, ::-1], axis=1)[:, ::-1] / (1 + odds.sum(axis=1, keepdims=True))


def _missing_odds(draft: Draft) -> Doubles:
    """[bond, count - 1]: the odds that so many unknown residues stand there, against none."""
    odds = np.zeros((len(draft.sequence), _MOST_MISSING))
    if draft.setting.template.matches.any():
        forward, backward = draft.read_log_odds.clip(0)
        after = sliding_window_view(np.pad(forward, (0, _RESUMING - 1)), _RESUMING)
        before = sliding_window_view(np.pad(backward, (_RESUMING, 0))[:-1], _RESUMING)
        lost = (after + before).sum(axis=1) / 2
        bonds = np.flatnonzero(lost[1:] < _CROSSED) + 1
        odds[bonds] = draft.aligned.insertion_odds(bonds, _MOST_MISSING) / np.exp(lost[bonds, None])
    return odds
