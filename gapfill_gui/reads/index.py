"""Distinct reads, laid end to end and sorted by the residues that lead up to each place."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.ranges import spread
from gapfill_gui.sequences.alphabet import recoded, seen_codes
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.modifications import CARBAMIDOMETHYL
from gapfill_gui.sequences.reads import ReadSet
from gapfill_gui.sequences.residues import (
    SYMBOLS,
    UNKNOWN,
    Codes,
    spell,
    word_codes,
)

# Places are sorted by this many residues: the most that fit a 32-bit key.
_KEY_RESIDUES = 7  # derived
# Unknown residues at each end of the index, so that looking back or ahead needs no bounds check.
_MARGIN = 16  # by hand, refit

# Reads are placed without regard to deamidation, which turns N into D and Q into E.
AMIDE = recoded(D="N", E="Q")
# The masses by which reads are placed. A read's cysteine is nearly always alkylated, whatever the
# gap's mass assumes. An unknown residue outweighs any block, so that nothing is placed across it.
PLACING_MASS = MassScale(cysteine=CARBAMIDOMETHYL).array(unknown=5000).astype(np.float32)[AMIDE]
# In Da: wide enough for K against Q, which an ion trap cannot tell apart.
MASS_TOLERANCE = 0.045  # by hand, refit
# The most residues in a block that a read may have misread as another of equal mass.
LONGEST_BLOCK = 4  # by hand, refit

# The confidence of residues for which the tool states none.
_UNSTATED_CONFIDENCE = 0.8  # by hand, refit
# A read is left out if its tool's own mean confidence is lower. Such reads are all but never right.
_LEAST_CONFIDENCE = 0.1  # by hand
# After so many doublings, the copies of a read count as two reads.
_MAX_DOUBLINGS = 4  # by hand, refit
# A read holds a residue, for `depth`, within so many matches in a row.
HOLDING_RUN = 6  # by hand

Keys = NDArray[np.int32]


def context_keys(history: Codes) -> Keys:
    """The last `_KEY_RESIDUES` residues of each row as one number, the latest foremost."""
    return word_codes(AMIDE[history[:, ::-1][:, :_KEY_RESIDUES]], _KEY_RESIDUES)[:, 0]


def keys_along(codes: Codes) -> Keys:
    """`context_keys` at every residue of a sequence."""
    backward = np.append(codes[::-1], np.full(_KEY_RESIDUES - 1, UNKNOWN, np.uint8))
    return word_codes(AMIDE[backward], _KEY_RESIDUES)[::-1]


@dataclass(frozen=True, eq=False)
class ReadIndex:
    """A sample's distinct reads, with a suffix array for finding those that end in some residues.

    Each array has a value a place; `UNKNOWN` parts the reads and fills a margin at each end.
    The most confident reads come first. `copies` is how often the place's read was seen.
    """

    codes: Codes
    confidence: NDArray[np.float32]
    copies: NDArray[np.int32]

    @classmethod
    def of(cls, read_sets: Sequence[ReadSet]) -> "ReadIndex":
        """The index of several files' reads, taken as one sample."""
        codes = np.concatenate([seen_codes(" "), *map(_observed_codes, read_sets)])
        stated = np.concatenate([np.zeros(1, np.float32), *(s.confidences() for s in read_sets)])
        confidence = np.nan_to_num(stated, copy=False, nan=_UNSTATED_CONFIDENCE)
        # An unknown residue splits its read in two, since nothing can be placed across it.
        breaks = np.flatnonzero(codes == UNKNOWN)
        lengths = np.diff(breaks)
        totals = np.add.reduceat(np.where(codes < UNKNOWN, confidence, 0), breaks)[:-1]
        # A length includes one break. Nearly all of that is taken off, since a read may be empty.
        means = totals / (lengths - 0.999)
        kept, copies = _distinct(spell(codes).split("X")[1:], means)
        credible = means[kept] >= _LEAST_CONFIDENCE
        kept, copies = kept[credible], copies[credible]
        places = spread(breaks[kept] + 1, lengths[kept])
        return cls(
            np.pad(codes[places], _MARGIN, constant_values=UNKNOWN),
            np.pad(confidence[places], _MARGIN),
            np.pad(np.repeat(copies.astype(np.int32), lengths[kept]), _MARGIN),
        )

    @cached_property
    def mirrored(self) -> "ReadIndex":
        """The same reads, in the same order, each from its C-terminus."""
        breaks = self._breaks
        places = np.repeat((breaks[:-1] + breaks[1:]).astype(np.int32), np.diff(breaks))
        places -= np.arange(len(places), dtype=np.int32)
        places = np.append(places, 0)
        return ReadIndex(self.codes[places], self.confidence[places], self.copies[places])

    @cached_property
    def _sorted(self) -> tuple[Keys, NDArray[np.int32]]:
        """The keys of all places in rising order, and the places in that order."""
        # Sorting each key with its place in one number is stable, and much faster than argsort.
        packed = keys_along(self.codes).astype(np.uint64)
        packed <<= np.uint64(32)
        packed |= np.arange(len(packed), dtype=np.uint32)
        packed.sort()
        return (packed >> np.uint64(32)).astype(np.int32), packed.astype(np.int32)

    @cached_property
    def _breaks(self) -> NDArray[np.int64]:
        return np.flatnonzero(self.codes == UNKNOWN)

    def bounds(self, places: NDArray[np.integer]) -> tuple[NDArray, NDArray]:
        """The half-open span of the read at each place."""
        after = self._breaks.searchsorted(places)
        return self._breaks[after - 1] + 1, self._breaks[after]

    def read_weight(self, places: NDArray[np.integer]) -> NDArray[np.float32]:
        """What the read at each place counts for: 1 to 2, since its copies repeat its errors."""
        doublings = np.log2(self.copies[places], dtype=np.float32).clip(0, _MAX_DOUBLINGS)
        return 1 + doublings / _MAX_DOUBLINGS

    def _span(self, keys: Keys, length: int) -> tuple[NDArray, NDArray]:
        """The range of sorted places whose last `length` residues are those of each key."""
        sorted_keys, _ = self._sorted
        unit = SYMBOLS ** (_KEY_RESIDUES - length)
        low = keys // unit * unit
        start, stop = sorted_keys.searchsorted(low), sorted_keys.searchsorted(low + unit)
        for digit in range(length):
            is_unknown = keys // (unit * SYMBOLS**digit) % SYMBOLS == UNKNOWN
            stop[is_unknown] = start[is_unknown]
        return start, stop

    def find(self, keys: Keys, length: int, most: int) -> tuple[NDArray, NDArray]:
        """Pairs of a key's index and a place whose last `length` residues are the key's.

        Of more than `most` places for a key, those that match furthest back are taken: they are
        sorted next to the key, a quarter of them before it.
        """
        sorted_keys, sorted_places = self._sorted
        start, stop = self._span(keys, length)
        nearest = sorted_keys.searchsorted(keys) - most // 4
        start = np.maximum(start, np.minimum(nearest, stop - most))
        counts = np.minimum(stop - start, most)
        return np.repeat(np.arange(len(keys)), counts), sorted_places[spread(start, counts)]

    @cached_property
    def _copies_before(self) -> NDArray[np.int32]:
        _, sorted_places = self._sorted
        return np.cumsum(np.append(0, self.copies[sorted_places]), dtype=np.int32)

    def word_reads(self, sequence: str, length: int) -> NDArray[np.int64]:
        """How many distinct reads hold the word of that length that ends at each residue."""
        start, stop = self._span(keys_along(seen_codes(sequence)), length)
        return stop - start

    def depth(self, sequence: str, run: int = HOLDING_RUN) -> NDArray[np.int64]:
        """How many reads hold each residue within `run` or more that they match in a row."""
        keys = keys_along(seen_codes(sequence))
        depth = np.zeros(len(sequence), np.int64)
        # A read's w matching windows over a residue make w - 1 windows that are one longer.
        for length, sign in ((run, 1), (run + 1, -1)):
            start, stop = self._span(keys, length)
            ending = np.append(self._copies_before[stop] - self._copies_before[start], [0] * run)
            for ahead in range(length - run, run):
                depth += sign * ending[ahead : ahead + len(sequence)]
        return depth


def _distinct(peptides: Sequence[str], confidence: NDArray) -> tuple[NDArray, NDArray]:
    """The index of each distinct peptide's most confident copy, best first, and its copies."""
    best: dict[str, int] = {}
    order = np.argsort(-confidence, kind="stable").tolist()
    kept_copy = [best.setdefault(peptides[read], read) for read in order]
    kept = np.fromiter(best.values(), np.int64)
    return kept, np.bincount(np.array(kept_copy, np.int64))[kept]


def _observed_codes(reads: ReadSet) -> Codes:
    """The reads' residues as their masses show them, with a deamidated N as D and Q as E.

    Each pair weighs exactly the same, so the tool's choice between them is void.
    """
    codes, acids = seen_codes(reads.residues), recoded(N="D", Q="E")
    for kind in reads.modified:
        if kind.modification.name == "Deamidated":
            places = np.array(kind.offsets)
            codes[places] = acids[codes[places]]
    return codes
