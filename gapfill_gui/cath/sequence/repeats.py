"""Tandem repeats in a sequence."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.sequence.votes import WORDS, words
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES

# All set by hand. Repeats are found by words of four residues in a row.
_WORD = (0, 1, 2, 3)
# So many words must come again at one distance. By chance, hardly two do.
_FEWEST_WORDS = 6
# A repeat goes on while this share of its residues equal those of the next copy.
_LEAST_IDENTITY = 0.4
_FEWEST_COPIES = 1.7


class TandemRepeat(NamedTuple):
    """A half-open span in which the residues come again after each `period`."""

    start: int
    stop: int
    period: int


def _recurrences(codes: NDArray[np.uint8]) -> NDArray[np.intp]:
    """For each word that has come before, how far back it last did."""
    found = words(codes, _WORD)
    order = np.argsort(found, kind="stable")
    return np.diff(order)[(np.diff(found[order]) == 0) & (found[order[1:]] != WORDS)]


def repeated_share(codes: NDArray[np.uint8]) -> float:
    """The share of a sequence that repeats what came earlier in it.

    >>> from gapfill_gui.sequences.residues import encode
    >>> repeated_share(encode("ACDEFGHIKL" * 10))
    0.87
    """
    return len(_recurrences(codes)) / len(codes)


def tandem_repeats(codes: NDArray[np.uint8], offset: int = 0) -> list[TandemRepeat]:
    """The repeats whose unit is long enough for a domain, in order. A unit has no insertions.

    >>> from gapfill_gui.sequences.residues import encode
    >>> tandem_repeats(encode("PPPPP" + "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEG" * 3 + "WWW"))
    [TandemRepeat(start=5, stop=110, period=35)]
    """
    counts = np.bincount(_recurrences(codes), minlength=MIN_DOMAIN_RESIDUES + 1)
    period = MIN_DOMAIN_RESIDUES + int(counts[MIN_DOMAIN_RESIDUES:].argmax())
    if counts[period] < _FEWEST_WORDS:
        return []
    # The stretch with the greatest sum of scores.
    totals = np.append(0, np.cumsum((codes[period:] == codes[:-period]) - _LEAST_IDENTITY))
    last = int((totals - np.minimum.accumulate(totals)).argmax())
    start, stop = int(totals[: last + 1].argmin()), last + period
    if stop - start < _FEWEST_COPIES * period:
        return []
    return [
        *tandem_repeats(codes[:start], offset),
        TandemRepeat(offset + start, offset + stop, period),
        *tandem_repeats(codes[stop:], offset + stop),
    ]
