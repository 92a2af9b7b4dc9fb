"""What the ends of reads say of I against L.

Chymotrypsin, pepsin and others cut after L and hardly after I. How far a sample's enzymes do so is
measured where the letter is known. Without such an enzyme, the reads say nothing.
"""

from dataclasses import dataclass

import numpy as np

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.reads.index import ReadIndex, keys_along
from gapfill_gui.sequences.alphabet import seen_codes
from gapfill_gui.sequences.residues import LEUCINE, UNKNOWN, Codes

# A read counts at a bond if it has this many residues in a row on one side of it, by the product
# of its confidences in them to this power.
_MATCHED = 5  # by hand
_CONFIDENCE_POWER = 0.4  # by hand
# The share of reads that are cut at a bond starts as so many of so many.
_PRIOR_CUTS, _PRIOR_READS = 0.3, 3.0  # by hand
# A letter is known from this probability, and each of I and L must be at so many places.
_KNOWN = 0.95  # by hand
_LEAST_KNOWN = 2  # by hand
# Each of I and L starts with this many places at the mean of both.
_PRIOR_PLACES = 4.0  # by hand
_LEAST_VARIANCE = 0.1  # by hand
_MOST_LOG_ODDS = 3.0  # by hand


@dataclass(frozen=True, eq=False)
class Cuts:
    """A sample's enzymes: the log-odds of I fall by `slope` for each unit that the log of the share
    of reads cut after the residue lies above `middle`."""

    index: ReadIndex
    slope: float = 0.0
    middle: float = 0.0

    @classmethod
    def measured(cls, index: ReadIndex, sequence: str, isoleucine: Doubles) -> "Cuts":
        """From a sequence, and the chance that each of its I and L is an I."""
        shares = _log_cut_shares(index, sequence)
        sure = (isoleucine > _KNOWN, isoleucine < 1 - _KNOWN)
        known = [shares[is_sure & ~np.isnan(shares)] for is_sure in sure]
        if min(map(len, known)) < _LEAST_KNOWN:
            return cls(index)
        both = np.concatenate(known).mean()
        of_i, of_l = ((k.sum() + _PRIOR_PLACES * both) / (len(k) + _PRIOR_PLACES) for k in known)
        variance = np.append(known[0] - of_i, known[1] - of_l).var() + _LEAST_VARIANCE
        return cls(index, max(of_l - of_i, 0) / variance, (of_i + of_l) / 2)

    @classmethod
    def as_written(cls, index: ReadIndex, sequence: str) -> "Cuts":
        """From a sequence whose capital I and L are taken to be right."""
        letters = np.array([*sequence])
        return cls.measured(index, sequence, 0.5 + 0.5 * (letters == "I") - 0.5 * (letters == "L"))

    def log_odds(self, sequence: str) -> Doubles:
        """By place: the reads' log-likelihood ratio of I to L. It is 0 at other residues."""
        if not self.slope:
            return np.zeros(len(sequence))
        log_odds = self.slope * (self.middle - _log_cut_shares(self.index, sequence))
        return np.nan_to_num(log_odds).clip(-_MOST_LOG_ODDS, _MOST_LOG_ODDS)


def _log_cut_shares(index: ReadIndex, sequence: str) -> Doubles:
    """By place: of the reads that end after it or start there. NaN unless it is a well-read L."""
    codes = seen_codes(sequence)
    starting = _endings(index.mirrored, codes[::-1])[:, ::-1]
    cut, reads = _endings(index, codes) + np.pad(starting[:, 1:], ((0, 0), (0, 1)))
    shares = np.log((cut + _PRIOR_CUTS) / (reads + _PRIOR_READS))
    return np.where((codes == LEUCINE) & (reads >= _PRIOR_READS), shares, np.nan)


def _endings(index: ReadIndex, codes: Codes) -> Doubles:
    """[2, place]: the reads that end at each residue, and all that lead up to it."""
    rows, places = index.find(keys_along(codes), _MATCHED, len(index.codes))
    confidence = index.confidence[places - np.arange(_MATCHED)[:, None]].prod(axis=0)
    weights = index.read_weight(places) * confidence**_CONFIDENCE_POWER
    ends = index.codes[places + 1] == UNKNOWN
    return np.array([np.bincount(rows, each, len(codes)) for each in (weights * ends, weights)])
