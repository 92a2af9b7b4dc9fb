"""Counts of the reads that hold a stretch letter for letter, with I and L as one."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gapfill_gui.reads.index import HOLDING_RUN, ReadIndex, keys_along
from gapfill_gui.sequences.alphabet import seen_codes
from gapfill_gui.sequences.residues import Codes, encode

# A tool is taken to be sure of a residue from this confidence.
_CONFIDENT = 0.9  # by hand
# Deamidation only ever turns N into D. So a residue may be N, however many reads have D, if so many
# distinct reads are sure of N, and they are this share of all.
_AMIDE_READS = 3  # by hand
_AMIDE_SHARE = 0.01  # by hand

# Below this confidence, a real read that spans a stretch has it right in about that proportion.
# The network of reads hardly tells such low confidences apart.
_CREDIBLE = 0.7  # by hand

_ASPARAGINE, _ASPARTATE = encode("ND")


def agreeing_reads(index: ReadIndex, left: str, middle: str, right: str) -> int:
    """The fewest reads over any residue of `middle`, of those that contradict none of it.

    The flanks only help to place the reads. Each copy of a read counts.
    """
    codes = seen_codes(left + middle + right)
    columns, places = index.find(keys_along(codes), HOLDING_RUN, len(index.codes))
    starts, stops = index.bounds(places)
    # A read that matches in several runs is one read, if they lie on one diagonal.
    _, first = np.unique((places - columns) * (len(index.codes) + 1) + starts, return_index=True)
    under = (places - columns)[first, None] + len(left) + np.arange(len(middle))
    inside = (under >= starts[first, None]) & (under < stops[first, None])
    same = index.codes.take(under, mode="clip") == codes[len(left) :][: len(middle)]
    agrees = (same | ~inside).all(axis=1)
    return int((index.copies[places[first]][agrees] @ inside[agrees]).min())


def may_be_asparagine(index: ReadIndex, sequence: str) -> NDArray[np.bool_]:
    """For each residue: whether it is an N or a D that some reads clearly have as N."""
    codes = seen_codes(sequence)
    columns, places = _holding(index, codes, np.isin(codes, [_ASPARAGINE, _ASPARTATE]))
    is_amide = (index.codes[places] == _ASPARAGINE) & (index.confidence[places] >= _CONFIDENT)
    amides, reads = (np.bincount(at, minlength=len(codes)) for at in (columns[is_amide], columns))
    return amides >= np.maximum(_AMIDE_READS, _AMIDE_SHARE * reads)


def _holding(index: ReadIndex, codes: Codes, wanted: NDArray[np.bool_]) -> tuple[NDArray, NDArray]:
    """Each pair of a `wanted` column and a place that lies under it, inside a matching run."""
    ends, places = index.find(keys_along(codes), HOLDING_RUN, len(index.codes))
    back = np.arange(1, HOLDING_RUN - 1)[:, None]
    columns, places = ends - back, places - back
    pairs = np.unique((columns * len(index.codes) + places)[wanted[columns]])
    return np.divmod(pairs, len(index.codes))


def credibility(index: ReadIndex, left: str, middle: str, right: str) -> float:
    """The chance that the reads that hold residues of `middle` are more than their tool's guesses.

    It is the mean over those residues, and 1 if there are none.
    """
    codes = seen_codes(left + middle + right)
    ends, places = index.find(keys_along(codes), HOLDING_RUN, len(index.codes))
    confidence = index.confidence[places - np.arange(HOLDING_RUN)[:, None]].mean(axis=0)
    doubts = np.ones(len(codes) + HOLDING_RUN - 1)
    np.multiply.at(doubts, ends, (1 - confidence / _CREDIBLE).clip(0))
    by_residue = sliding_window_view(1 - doubts, HOLDING_RUN).max(axis=1)[len(left) :][
        : len(middle)
    ]
    return float(by_residue[by_residue > 0].mean()) if by_residue.any() else 1.0
