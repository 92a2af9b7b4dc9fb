"""Residues that a read's masses do not settle: N or D, Q or E, and I or L.

How a sample's reads treat them is measured where its templates leave no doubt.
"""

import numpy as np
from scipy.special import betaln, expit, logit

from gapfill_gui.assembly.pileup import Pileup
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.reads.cuts import Cuts
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.sequences.residues import ISOLEUCINE, LEUCINE, Codes, encode

# The template leaves no doubt about a residue that it gives this probability.
_SETTLED = 0.95  # by hand

# The share of reads that show an amide as one follows a beta distribution: the first where it is
# stable, the second where it deamidates.
_STABLE = (8.0, 1.0)  # by hand
_LABILE = (0.8, 1.1)  # by hand
# The chance that N before G is labile. That of other amides is the sample's own share of acid, and
# starts as if so many had shown the usual one.
_LABILE_NG = 0.7  # by hand
_LABILE_CHANCE = {"ND": 0.1, "QE": 0.02}  # by hand
_PRIOR_AMIDES = 1.0  # by hand
# An acid is misread as its amide at the sample's own rate, which starts as one in so many reads,
# and varies from place to place as a beta distribution with this first parameter.
_PRIOR_READS = 100.0  # by hand
_MISREAD_SHAPE = 0.7  # by hand
(_GLYCINE,) = encode("G")


def amide_log_odds(codes: Codes, pileup: Pileup, expected: Doubles, pair: str) -> Doubles:
    """By place: the log-odds of the amide against the acid of a `pair`, such as "ND".

    Deamidation makes reads of an amide show the acid, even most of them, and nothing but a
    misread mass does the reverse. So a few reads of the amide outweigh many of the acid.
    """
    amide, acid = encode(pair)
    of_amide, of_acid = pileup.trusted[:, amide], pileup.trusted[:, acid]

    def likelihood(first: float, second: float) -> Doubles:
        return np.exp(betaln(of_amide + first, of_acid + second) - betaln(first, second) - scale)

    scale = betaln(of_amide + 1, of_acid + 1)
    acids = (codes == acid) & (expected[:, acid] > _SETTLED)
    rate = (of_amide[acids].sum() + 1) / ((of_amide + of_acid)[acids].sum() + _PRIOR_READS)
    before_glycine = np.append(codes[1:] == _GLYCINE, False)
    amides = (codes == amide) & (expected[:, amide] > _SETTLED) & (of_amide > 0)
    deamidated = (of_acid / (of_amide + of_acid).clip(1))[amides].sum()
    usual = (deamidated + _PRIOR_AMIDES * _LABILE_CHANCE[pair]) / (amides.sum() + _PRIOR_AMIDES)
    labile = np.where(before_glycine & (pair == "ND"), max(_LABILE_NG, usual), usual)
    as_amide = labile * likelihood(*_LABILE) + (1 - labile) * likelihood(*_STABLE)
    as_acid = likelihood(_MISREAD_SHAPE, _MISREAD_SHAPE / rate) + 1e-30
    return np.log(as_amide / as_acid * expected[:, amide] / expected[:, acid])


def isoleucine_shares(sequence: str, index: ReadIndex, expected: Doubles) -> Doubles:
    """By place: the probability of I, if it is I or L, by the templates and the enzymes' cuts."""
    prior = expected[:, ISOLEUCINE] / expected[:, [ISOLEUCINE, LEUCINE]].sum(axis=1)
    return expit(logit(prior) + Cuts.measured(index, sequence, prior).log_odds(sequence))
