"""What evidence for part of a fill says of the fills that nobody listed.

Reads that cover half a gap make every listed fill with that half likely, and every unlisted one
too. Left at their prior, the unlisted would lose to a fill whose other half is a guess.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.sequences.alphabet import padded_codes
from gapfill_gui.sequences.types import Gap

# Every way to fill so few residues is listed, if the gap's mass, or else its length, is known.
_LISTED_BY_MASS = 3  # by hand
_LISTED_BY_LENGTH = 1  # by hand
# The listed fills speak for unlisted ones of at most this many times their prior.
_MOST_EXTRAPOLATED = 5  # by hand
# A shorter hole is as doubtful as one of this many residues.
_SHORTEST_HOLE = 2  # by hand


def log_unlisted_prior(log_priors: Doubles) -> float:
    """The log of the probability that the listed fills leave."""
    return float(np.log(max(1 - np.exp(log_priors).sum(), 1e-9)))


def log_unlisted_weight(
    gap: Gap,
    fills: Sequence[str],
    log_priors: Doubles,
    best: int,
    starts: Doubles,
    ends: Doubles,
) -> float:
    """The log of prior x likelihood for the unlisted fills: an estimate, from their likeliest kind.

    A kind keeps the first i and the last j residues of `fills[best]`, and differs in the hole
    between. `starts[i]` is the log-likelihood of keeping i residues and then departing from it;
    `ends[j]` likewise from the other side.
    """
    length = len(fills[best])
    kept = np.arange(length + 1)
    hole = length - kept[:, None] - kept
    likeliest, together = _listed_priors(fills, log_priors, best)
    unlisted, share = (
        log_unlisted_prior(log_priors),
        (hole.clip(_SHORTEST_HOLE) / length).clip(max=1),
    )
    # A hole has its share of the prior's doubt. Or else the unlisted resemble the listed, as far as
    # those are a fair sample.
    odds = min(unlisted - np.logaddexp.reduce(log_priors), np.log(_MOST_EXTRAPOLATED))
    prior = np.maximum(likeliest - share * log_priors.max() + unlisted / share, together + odds)
    weights = prior.clip(max=unlisted) + starts[:, None] + ends
    return float(weights[_may_be_unlisted(gap, hole) | (hole == length)].max())


def _may_be_unlisted(gap: Gap, hole: NDArray[np.int_]) -> NDArray[np.bool_]:
    if gap.mass:
        return hole > _LISTED_BY_MASS
    if gap.length:
        return hole > _LISTED_BY_LENGTH
    # Even a fill that keeps every residue may have more between them.
    return hole >= 0


def _listed_priors(fills: Sequence[str], log_priors: Doubles, best: int) -> tuple[Doubles, Doubles]:
    """[i, j]: the log prior of the listed fills that keep at least so much of the best one's ends.

    First that of the likeliest among them, then that of them all together.
    """
    shape = (len(fills[best]) + 1,) * 2
    kept = _shared_start(fills, best), _shared_start([fill[::-1] for fill in fills], best)
    likeliest, together = np.full(shape, -np.inf), np.zeros(shape)
    np.maximum.at(likeliest, kept, log_priors)
    np.add.at(together, kept, np.exp(log_priors - log_priors.max()))
    for axis in (0, 1):
        likeliest = np.flip(np.maximum.accumulate(np.flip(likeliest, axis), axis), axis)
        together = np.flip(np.cumsum(np.flip(together, axis), axis), axis)
    return likeliest, np.log(together.clip(1e-300)) + log_priors.max()


def _shared_start(fills: Sequence[str], best: int) -> NDArray[np.int_]:
    """How many leading residues each fill shares with the best."""
    codes = padded_codes(fills)[:, : len(fills[best])]
    return np.logical_and.accumulate(codes == codes[best], axis=1).sum(axis=1)


def log_ratios(
    log_likelihoods: Doubles, log_priors: Doubles, unlisted_weight: float, trust: float
) -> Doubles:
    """The fills' log-likelihood ratios to the unlisted, for evidence that may be another protein's.

    They make the posterior a mixture: the evidence's own with probability `trust`, and otherwise
    the prior. However strong, the evidence cannot then make a fill surer than that.
    """
    total = np.logaddexp.reduce(np.append(log_likelihoods + log_priors, unlisted_weight))
    ratios = np.append(log_likelihoods, unlisted_weight - log_unlisted_prior(log_priors)) - total
    mixed = np.logaddexp(np.log(max(trust, 1e-300)) + ratios, np.log1p(-trust))
    listed, unlisted = mixed[:-1], mixed[-1]
    return listed - unlisted
