"""Picking up the reads that lie along a growing sequence, and keeping them in step with it.

A read is followed by mass, not by letter. Where it has swapped neighbours or a block of equal
mass it falls out of step, and it is in step again once the masses meet.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.ranges import spread
from gapfill_gui.reads.index import (
    AMIDE,
    LONGEST_BLOCK,
    MASS_TOLERANCE,
    PLACING_MASS,
    ReadIndex,
    context_keys,
)
from gapfill_gui.sequences.alphabet import BACKGROUND
from gapfill_gui.sequences.residues import SYMBOLS, UNKNOWN, Codes

Floats = NDArray[np.float32]

# A read is picked up if it shares a sequence's last `_SEED` residues, and is then compared over
# the last `HISTORY`. Only so many reads are tried at each step.
_SEED = 3  # by hand, refit
HISTORY = 11  # by hand, refit
_MOST_SEEDS = 32  # by hand, refit

# A read's score is the log-odds that it belongs where it is. A matching residue adds its surprisal.
_MATCH = -np.log(np.bincount(AMIDE[:UNKNOWN], BACKGROUND, SYMBOLS)[AMIDE].clip(1e-3))
_MATCH = _MATCH.astype(np.float32)  # derived
# What a residue adds that ends a block of equal mass, that lies inside an open one, and that
# disagrees before the seed.
_BLOCK_CLOSED = np.float32(1)  # by hand, refit
_BLOCK_OPEN = np.float32(-1)  # by hand, refit
_MISMATCH = -1.6  # by hand, refit
# A read with no more than this is dropped.
_LEAST_SCORE = 5.0  # by hand, refit

# A read that is out of step is kept while one of its cleavages lies between these masses ahead,
# and until it has lagged this far, in Da.
_GLYCINE_MASS = 57  # physical
_FURTHEST_CLEAVAGE = 380  # by hand, refit
_LONGEST_LAG = 300  # by hand, refit


class Lookahead(NamedTuple):
    """The next `LONGEST_BLOCK` residues of each followed read, as [residue, read].

    `masses` is what the sequence must still add to meet the cleavage after each of them.
    """

    residues: Codes
    masses: Floats


class FollowedReads(NamedTuple):
    """Pairs of a growing sequence and a read that lies along it, sorted by sequence."""

    sequence: NDArray[np.int64]
    place: NDArray[np.int64]  # in the index: the read's last residue that was in step
    lag: Floats  # the mass that the sequence has added since
    score: Floats
    flawless: NDArray[np.bool_]  # no disagreement so far

    @classmethod
    def none(cls) -> "FollowedReads":
        indices, floats = np.empty(0, int), np.empty(0, np.float32)
        return cls(indices, indices, floats, floats, np.empty(0, bool))

    def take(self, chosen: NDArray) -> "FollowedReads":
        return FollowedReads(*(field[chosen] for field in self))

    def merged(self, other: "FollowedReads") -> "FollowedReads":
        fields: Iterable[Any] = zip(self, other, strict=True)
        both = FollowedReads(*map(np.concatenate, fields))
        return both.take(np.argsort(both.sequence, kind="stable"))

    def look_ahead(self, index: ReadIndex) -> Lookahead:
        residues = index.codes[np.arange(1, LONGEST_BLOCK + 1)[:, None] + self.place]
        return Lookahead(residues, _running_sum(PLACING_MASS[residues]) - self.lag)


def advance(
    index: ReadIndex,
    followed: FollowedReads,
    ahead: Lookahead,
    parents: NDArray[np.integer],
    codes: NDArray[np.integer],
) -> FollowedReads:
    """The reads that still lie along each of `parents`, once it gains its residue in `codes`."""
    first = followed.sequence.searchsorted(parents)
    stop = followed.sequence.searchsorted(parents, side="right")
    counts = np.where(codes < UNKNOWN, stop - first, 0)
    chosen = spread(first, counts)
    sequence = np.repeat(np.arange(len(parents)), counts)
    _, place, lag, score, flawless = followed.take(chosen)

    mass = PLACING_MASS[codes][sequence]
    missing = ahead.masses.take(chosen, axis=1) - mass
    passed = (missing < MASS_TOLERANCE).sum(axis=0)
    met = (np.abs(missing) < MASS_TOLERANCE).any(axis=0)
    same = met & (passed == 1) & (lag == 0)
    place = np.where(met, place + passed, place)
    may_meet = ((missing > _GLYCINE_MASS) & (missing < _FURTHEST_CLEAVAGE)).any(axis=0)
    goes_on = np.where(met, index.codes[place + 1] < UNKNOWN, may_meet & (lag < _LONGEST_LAG))
    block_score = np.where(met, _BLOCK_CLOSED, _BLOCK_OPEN)
    score = score + np.where(same, _MATCH[codes][sequence], block_score)
    moved = FollowedReads(sequence, place, np.where(met, 0, lag + mass), score, flawless & same)
    return moved.take(np.flatnonzero(goes_on & (score > _LEAST_SCORE)))


def seed(index: ReadIndex, history: Codes, followed: FollowedReads) -> FollowedReads:
    """Further reads that share a sequence's last residues, scored by how they agree before those.

    `history` is [sequence, place]: the last `HISTORY` residues of each.
    """
    sequence, place = index.find(context_keys(history), _SEED, _MOST_SEEDS)
    pairs = sequence * len(index.codes) + place
    known = np.sort(followed.sequence * len(index.codes) + followed.place)
    is_new = known.searchsorted(pairs) == known.searchsorted(pairs, side="right")
    wanted = is_new & (index.codes[place + 1] < UNKNOWN)
    sequence, place = sequence[wanted], place[wanted].astype(np.int64)

    # Both are [residue, read], backward from the seed.
    read = AMIDE[index.codes[place - np.arange(_SEED, HISTORY)[:, None]]]
    spelled = AMIDE[history[:, -1 - _SEED :: -1].T].take(sequence, axis=1)
    compared, same, wrong = _compare(read, spelled)
    score = _MATCH[history[:, -_SEED:]].sum(axis=1)[sequence]
    score += _MISMATCH * wrong.sum(axis=0, dtype=np.float32)
    score += _MATCH[read].sum(axis=0, where=same)
    flawless = (same == compared).all(axis=0)
    found = FollowedReads(sequence, place, np.zeros(len(place), np.float32), score, flawless)
    return found.take(np.flatnonzero(score > _LEAST_SCORE))


def _compare(read: Codes, spelled: Codes) -> tuple[NDArray[np.bool_], ...]:
    """Which residues can be compared, which agree, and which disagree outside any equal block."""
    read_mass, own_mass = _running_sum(PLACING_MASS[read]), _running_sum(PLACING_MASS[spelled])
    compared = np.maximum(read_mass, own_mass) < PLACING_MASS[UNKNOWN]
    # The masses may also meet one residue apart, as N and GG do.
    met = np.abs(read_mass - own_mass) < MASS_TOLERANCE
    met[1:] |= np.abs(read_mass[1:] - own_mass[:-1]) < MASS_TOLERANCE
    met[:-1] |= np.abs(read_mass[:-1] - own_mass[1:]) < MASS_TOLERANCE
    met &= compared
    same = (read == spelled) & compared
    same[1:] |= met[1:] & met[:-1]
    meets_later = _running_sum(met[::-1].astype(np.float32))[::-1] > 0
    return compared, same, compared & ~same & ~meets_later


def _running_sum(rows: Floats) -> Floats:
    # In place, and several times faster than cumsum for so few rows.
    for row in range(1, len(rows)):
        rows[row] += rows[row - 1]
    return rows
