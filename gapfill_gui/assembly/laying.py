"""Whole reads laid along a sequence by mass, so that a misread block is no difference."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.assembly.placing import Sample
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.common.ranges import spread
from gapfill_gui.reads.index import AMIDE, LONGEST_BLOCK, MASS_TOLERANCE, PLACING_MASS, ReadIndex
from gapfill_gui.sequences.alphabet import seen_codes
from gapfill_gui.sequences.residues import UNKNOWN, Codes

# In Da: a read agrees better with one sequence than another from this much, which is under glycine.
BETTER_BY = 50  # physical
# A residue that a read has only by mass counts for this share of one that it spells.
_BY_MASS = 0.5  # by hand
# The residues of a read and of the sequence that may weigh the same, fewest first. One for one is
# left out: K for Q or E is as often a true difference.
_BLOCKS = np.array(sorted(product(range(1, LONGEST_BLOCK + 1), repeat=2), key=sum)[1:])
# Failing that, a read is in step again after any block that so many equal residues follow. An
# adduct is often read as one more residue.
_REJOINING = 3  # by hand
_SLIPS = np.array([(1, 1), (2, 1), (1, 2), (2, 2), (3, 1), (1, 3), (3, 2), (2, 3)])
_AHEAD = max(LONGEST_BLOCK + 1, _SLIPS.max() + _REJOINING)


class LaidReads(NamedTuple):
    """An entry for each residue of a sequence under each read that belongs there.

    `reads` are of the sample, and `places` of the sequence. `codes` has what the read says there,
    with acids as their amides and `UNKNOWN` where it has more or fewer residues. `weights` says
    how far that is to be trusted.
    """

    reads: NDArray[np.int_]
    places: NDArray[np.int_]
    codes: Codes
    weights: Doubles
    agrees: NDArray[np.bool_]

    @classmethod
    def of(cls, sample: Sample, sequence: str) -> "LaidReads":
        codes = np.pad(AMIDE[seen_codes(sequence)], _AHEAD, constant_values=UNKNOWN)
        reads, theirs, ours = _anchors(sample, sequence)
        ours = ours + _AHEAD
        parts = [
            *_outward(sample.index, codes, reads, theirs, ours, 1),
            *_outward(sample.index, codes, reads, theirs - 1, ours - 1, -1),
        ]
        laid = cls.joined(parts)
        return laid._replace(places=laid.places - _AHEAD)

    def agreeing_mass(self, sample: Sample) -> Doubles:
        """For each read of the sample, in Da. A block counts the same however it is spelled."""
        masses = np.where(self.agrees, PLACING_MASS[self.codes], 0)
        return np.bincount(self.reads, masses, len(sample.starts)).astype(float)

    @classmethod
    def joined(cls, parts: Iterable[Iterable[Any]]) -> "LaidReads":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, chosen: NDArray) -> "LaidReads":
        return LaidReads(*(field[chosen] for field in self))


def _anchors(sample: Sample, sequence: str) -> tuple[NDArray, NDArray, NDArray]:
    """The reads that belong, and where each one's longest match ends: in the index, and here."""
    placed = sample.place(sequence)
    # The break after each read ends its last run.
    lengths = sample.lengths[placed.reads] + 1
    theirs, ours = spread(sample.starts[placed.reads], lengths), spread(placed.columns, lengths)
    read = AMIDE[sample.index.codes[theirs]]
    own = np.append(AMIDE[seen_codes(sequence)], UNKNOWN)[ours.clip(-1, len(sequence))]
    entries = np.arange(len(read))
    runs = entries - np.maximum.accumulate(np.where((read == own) & (own < UNKNOWN), -1, entries))
    keys = np.maximum.reduceat(runs * len(read) + entries, np.cumsum(lengths) - lengths)
    ends = keys % max(len(read), 1)
    return placed.reads, theirs[ends], ours[ends]


def _outward(
    index: ReadIndex, codes: Codes, reads: NDArray, theirs: NDArray, ours: NDArray, step: int
) -> Iterator[LaidReads]:
    """Entries from these places of the index and of `codes` on, to the end of either."""
    ahead = step * np.arange(_AHEAD)
    while True:
        read = AMIDE[index.codes[theirs]]
        going = (read < UNKNOWN) & (codes[ours] < UNKNOWN)
        reads, theirs, ours, read = reads[going], theirs[going], ours[going], read[going]
        differing = np.flatnonzero(read != codes[ours])
        sizes, by_mass = np.ones((len(reads), 2), int), np.zeros(len(reads), bool)
        sizes[differing], by_mass[differing] = _blocks(
            AMIDE[index.codes[theirs[differing, None] + ahead]],
            codes[ours[differing, None] + ahead],
        )
        read[sizes[:, 0] != sizes[:, 1]] = UNKNOWN
        weights = index.confidence[theirs].astype(float) ** 2 * np.where(by_mass, _BY_MASS, 1)
        rows = np.repeat(np.arange(len(reads)), sizes[:, 1])
        places = step * spread(step * ours, sizes[:, 1])
        said = np.where(by_mass[rows], codes[places], read[rows])
        yield LaidReads(reads[rows], places, said, weights[rows], said == codes[places])
        if not len(reads):
            return
        theirs, ours = theirs + step * sizes[:, 0], ours + step * sizes[:, 1]


def _blocks(read: Codes, own: Codes) -> tuple[NDArray[np.int_], NDArray[np.bool_]]:
    """From [row, residue] at a difference: how many of each to pass, and if they weigh alike."""
    of_read, of_own = (
        PLACING_MASS[codes].cumsum(axis=1)[:, sizes - 1]
        for codes, sizes in zip((read, own), _BLOCKS.T, strict=True)
    )
    equal = (np.abs(of_read - of_own) < MASS_TOLERANCE) & (of_own < PLACING_MASS[UNKNOWN])
    # AG weighs as Q, but WGAGT is no misreading of WGQGT: the residue after a block must agree.
    theirs, ours = read[:, _BLOCKS[:, 0]], own[:, _BLOCKS[:, 1]]
    equal &= (theirs == ours) | (np.maximum(theirs, ours) == UNKNOWN)
    after = _SLIPS.T[:, :, None] + np.arange(_REJOINING)
    known = np.logical_and.accumulate((read < UNKNOWN) & (own < UNKNOWN), axis=1)
    rejoins = ((read[:, after[0]] == own[:, after[1]]) & known[:, after.max(axis=0)]).all(axis=2)
    slips = _SLIPS[rejoins.argmax(axis=1)]
    slips[slips[:, 0] == slips[:, 1]] = 1
    # W for V before S is one substitution if the read goes on in step, though it weighs as VS.
    by_mass = equal.any(axis=1) & ~rejoins[:, 0]
    return np.where(by_mass[:, None], _BLOCKS[equal.argmax(axis=1)], slips), by_mass
