"""What evidence for part of a fill says of the fills that nobody listed.

Reads that cover half a gap make every listed fill with that half likely, and every unlisted one
too. Left at their prior, the unlisted would lose to a fill whose other half is a guess.
"""

from collections.abc import Sequence

import numpy as np

from gapfill_gui.filling.mass_target import Doubles
from gapfill_gui.sequences.alphabet import padded_codes
from gapfill_gui.sequences.types import Gap

# Every way to fill so few residues is listed, if the gap's mass, or else its length, is known.
_LISTED_BY_MASS, _LISTED_BY_LENGTH = 3, 1
_MOST_EXTRAPOLATED = 5


def log_unlisted_prior(log_priors: Doubles) -> float:
    return float(np.log(max(1 - np.exp(log_priors).sum(), 1e-9)))


def log_unlisted_weight(
    gap: Gap, fills: Sequence[str], log_priors: Doubles, best: int, ends: tuple[Doubles, Doubles]
) -> float:
    """Prior x likelihood, summed over unlisted fills that share the ends of `fills[best]`.

    `ends[0][i]` is the log-likelihood of keeping its first i residues and then departing from it;
    `ends[1][j]` likewise for its last j.
    """
    size = len(fills[best])
    kept = np.arange(size + 1)
    shared = [_shared_start(side, best) for side in (fills, [fill[::-1] for fill in fills])]
    # The likeliest listed fill that keeps at least i and j residues, and all of them together.
    likeliest, together = np.full((size + 1, size + 1), -np.inf), np.zeros((size + 1, size + 1))
    np.maximum.at(likeliest, tuple(shared), log_priors)
    np.add.at(together, tuple(shared), np.exp(log_priors - log_priors.max()))
    for axis in (0, 1):
        likeliest = np.flip(np.maximum.accumulate(np.flip(likeliest, axis), axis), axis)
        together = np.flip(np.cumsum(np.flip(together, axis), axis), axis)

    hole = size - kept[:, None] - kept
    listed = _LISTED_BY_MASS if gap.mass else _LISTED_BY_LENGTH if gap.length else -1
    unlisted, share = log_unlisted_prior(log_priors), (hole.clip(2) / size).clip(max=1)
    # A hole has its share of the prior's doubt. Or else the unlisted resemble the listed, as far as
    # those are a fair sample.
    odds = min(unlisted - np.logaddexp.reduce(log_priors), np.log(_MOST_EXTRAPOLATED))
    prior = np.maximum(
        likeliest - share * log_priors.max() + unlisted / share,
        np.log(together.clip(1e-300)) + log_priors.max() + odds,
    )
    weights = prior.clip(max=unlisted) + ends[0][:, None] + ends[1]
    return float(weights[(hole > listed) | (hole == size)].max())


def _shared_start(fills: Sequence[str], best: int) -> np.ndarray:
    codes = padded_codes(list(fills))[:, : len(fills[best])]
    return np.cumprod(codes == codes[best], axis=1).sum(axis=1)


def log_ratios(
    log_likelihoods: Doubles, log_priors: Doubles, unlisted_weight: float, trust: float
) -> Doubles:
    """Ratios to the unlisted fills, such that the posterior is the evidence's own with probability
    `trust`, and otherwise the prior. However strong, evidence that may be another protein's cannot
    then make a fill surer than that.
    """
    total = np.logaddexp.reduce(np.append(log_likelihoods + log_priors, unlisted_weight))
    ratios = np.append(log_likelihoods, unlisted_weight - log_unlisted_prior(log_priors)) - total
    mixed = np.logaddexp(np.log(max(trust, 1e-300)) + ratios, np.log1p(-trust))
    return mixed[:-1] - mixed[-1]
