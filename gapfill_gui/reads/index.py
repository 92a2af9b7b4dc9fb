"""Distinct reads, laid end to end and sorted by the residues that lead up to each place."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gapfill_gui.common.ranges import spread
from gapfill_gui.sequences.alphabet import recoded, seen_codes
from gapfill_gui.sequences.modifications import CARBAMIDOMETHYL
from gapfill_gui.sequences.reads import ReadSet
from gapfill_gui.sequences.residues import ALPHABET, MONOISOTOPIC_MASS, UNKNOWN, spell

_KEY_RESIDUES = 7
_MARGIN = 16
_BASE = UNKNOWN + 1

# Reads are placed without regard to deamidation, which turns N into D and Q into E.
AMIDE = recoded(D="N", E="Q")
# A read's cysteine is nearly always alkylated, whatever the gap's mass assumes.
_MASSES = {**MONOISOTOPIC_MASS, "C": MONOISOTOPIC_MASS["C"] + CARBAMIDOMETHYL.mass}
PLACING_MASS = np.array([*(_MASSES[residue] for residue in ALPHABET), 5000], np.float32)[AMIDE]
# Wide enough for K against Q, which an ion trap cannot tell apart.
MASS_TOLERANCE = 0.045

_UNSTATED_CONFIDENCE = 0.8
_MAX_DOUBLINGS = 4


def context_keys(codes: NDArray[np.uint8]) -> NDArray[np.uint32]:
    """The last `_KEY_RESIDUES` residues along the last axis as one number, the latest foremost."""
    keys = np.zeros(codes.shape[:-1], np.uint32)
    for back in range(1, _KEY_RESIDUES + 1):
        keys *= _BASE
        keys += AMIDE[codes[..., -back]]
    return keys


def keys_along(codes: NDArray[np.uint8]) -> NDArray[np.uint32]:
    """`context_keys` at every residue of a sequence."""
    padded = np.concatenate([np.full(_KEY_RESIDUES, UNKNOWN, np.uint8), codes])
    return context_keys(sliding_window_view(padded, _KEY_RESIDUES)[1:])


@dataclass(frozen=True, eq=False)
class ReadIndex:
    """Each array has a value a place; `UNKNOWN` parts the reads and fills a margin at each end.

    The most confident reads come first. `copies` is how often the place's read was seen.
    """

    codes: NDArray[np.uint8]
    confidence: NDArray[np.float32]
    copies: NDArray[np.int32]

    @classmethod
    def of(cls, read_sets: Sequence[ReadSet]) -> "ReadIndex":
        codes = np.concatenate([seen_codes(" "), *map(_observed_codes, read_sets)])
        stated = np.concatenate([np.zeros(1, np.float32), *(s.confidences() for s in read_sets)])
        confidence = np.nan_to_num(stated, copy=False, nan=_UNSTATED_CONFIDENCE)
        # An unknown residue splits its read in two, since nothing can be placed across it.
        breaks = np.flatnonzero(codes == UNKNOWN)
        lengths = np.diff(breaks)
        means = np.add.reduceat(confidence * (codes < UNKNOWN), breaks)[:-1] / (lengths - 0.999)
        peptides = spell(codes).split("X")[1:]
        # Of equal reads, the most confident speaks for all.
        firsts: dict[str, int] = {}
        order = np.argsort(-means, kind="stable")
        speakers = [firsts.setdefault(peptides[read], read) for read in order.tolist()]
        kept = np.fromiter(firsts.values(), np.int64)
        copies = np.bincount(np.array(speakers, np.int64))[kept]
        places = spread(breaks[kept] + 1, lengths[kept])
        return cls(
            np.pad(codes[places], _MARGIN, constant_values=UNKNOWN),
            np.pad(confidence[places], _MARGIN),
            np.pad(np.repeat(copies.astype(np.int32), lengths[kept]), _MARGIN),
        )

    @cached_property
    def mirrored(self) -> "ReadIndex":
        """The same reads, in the same order, each from its C-terminus."""
        breaks = np.flatnonzero(self.codes == UNKNOWN)
        places = np.repeat((breaks[:-1] + breaks[1:]).astype(np.int32), np.diff(breaks))
        places -= np.arange(len(places), dtype=np.int32)
        places = np.append(places, 0)
        return ReadIndex(self.codes[places], self.confidence[places], self.copies[places])

    @cached_property
    def _sorted(self) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
        # Sorting each key with its place in one number is stable, and much faster than argsort.
        packed = keys_along(self.codes).astype(np.uint64)
        packed <<= np.uint64(32)
        packed |= np.arange(len(packed), dtype=np.uint32)
        packed.sort()
        return (packed >> np.uint64(32)).astype(np.uint32), packed.astype(np.int32)

    def witness_weight(self, places: NDArray[np.integer]) -> NDArray[np.float32]:
        """Copies repeat their errors, so that any number of them count as two reads at most."""
        return 1 + np.log2(self.copies[places], dtype=np.float32).clip(0, _MAX_DOUBLINGS) / 4

    def span(self, keys: NDArray[np.uint32], length: int) -> tuple[NDArray, NDArray]:
        """The sorted places whose last `length` residues are those of each key."""
        unit = np.uint32(_BASE ** (_KEY_RESIDUES - length))
        low = keys // unit * unit
        start, stop = np.searchsorted(self._sorted[0], [low, low + unit])
        known = [
            keys // _BASE ** (_KEY_RESIDUES - 1 - back) % _BASE < UNKNOWN for back in range(length)
        ]
        return start, np.where(np.all(known, axis=0), stop, start)

    def find(self, keys: NDArray[np.uint32], length: int, most: int) -> tuple[NDArray, NDArray]:
        """Pairs of a key's index and a place whose last `length` residues are the key's.

        Of more than `most` places for a key, those that match furthest back are taken.
        """
        start, stop = self.span(keys, length)
        nearest = np.searchsorted(self._sorted[0], keys) - most // 4
        start = np.maximum(start, np.minimum(nearest, stop - most))
        counts = np.minimum(stop - start, most)
        return np.repeat(np.arange(len(keys)), counts), self._sorted[1][spread(start, counts)]

    @cached_property
    def _copies_before(self) -> NDArray[np.int32]:
        return np.cumsum(np.append(0, self.copies[self._sorted[1]]), dtype=np.int32)

    def depth(self, sequence: str, run: int = _KEY_RESIDUES - 1) -> NDArray[np.int64]:
        """How many reads hold each residue within `run` or more that they match in a row."""
        keys = keys_along(seen_codes(sequence))
        depth = np.zeros(len(sequence), np.int64)
        # A read's w matching windows over a residue make w - 1 windows that are one longer.
        for length, sign in ((run, 1), (run + 1, -1)):
            start, stop = self.span(keys, length)
            ending = np.append(self._copies_before[stop] - self._copies_before[start], [0] * run)
            for ahead in range(length - run, run):
                depth += sign * ending[ahead : ahead + len(sequence)]
        return depth


def _observed_codes(reads: ReadSet) -> NDArray[np.uint8]:
    """A deamidated N weighs exactly what a D does, so the tool's choice between them is void."""
    codes, acids = seen_codes(reads.residues), recoded(N="D", Q="E")
    for kind in reads.modified:
        if kind.modification.name == "Deamidated":
            places = np.array(kind.offsets)
            codes[places] = acids[codes[places]]
    return codes
