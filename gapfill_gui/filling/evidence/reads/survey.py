"""Where the reads agree with a scaffold's known residues, and where they spell something else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.filling.evidence.alphabet import LOG_BACKGROUND, padded_codes, seen_codes
from gapfill_gui.filling.evidence.reads.index import MASS_TOLERANCE, PLACING_MASS, ReadIndex
from gapfill_gui.filling.evidence.reads.walk import CONTEXT, Walk, gains_along
from gapfill_gui.sequences.residues import merge_isoleucine, spell

CLOSURE = 7
_PIECE, _BATCH = 12, 256
_LONGEST, _REJOINED = 8, 3
_CUTS = sorted(product(range(_LONGEST + 1), repeat=2), key=lambda cut: (max(cut), sum(cut)))[1:]

# The log-odds that reads are the scaffold's own, and what changes them: each place within
# `_NEARBY` residues where they show a mutation, and each known residue there that they confirm.
_OWN, _MUTATION, _CONFIRMED, _NEARBY = 4.0, -3.2, 0.02, 120
_TELLING_RATIO = 6.0


@dataclass(frozen=True)
class Dispute:
    """Reads that meet the sequence on both sides have `replacement` from `start` to before `stop`.

    `log_ratio` is their likelihood under that change, against the sequence as it is written.
    """

    start: int
    stop: int
    replacement: str
    same_mass: bool
    log_ratio: float


@dataclass(frozen=True)
class Survey:
    """`confirmed` has a value a residue. `disputes` run from the strongest down; none overlap."""

    confirmed: NDArray[np.bool_]
    disputes: tuple[Dispute, ...]

    def log_odds_own(self, place: int, apart: int = 0) -> float:
        """That the reads around a place are this protein's, and not a relative's.

        A misreading keeps the mass, and a mutation does not. Nearer than `apart`, none counts.
        """
        mutations = sum(
            min(one.log_ratio / _TELLING_RATIO, 1)
            for one in self.disputes
            if not one.same_mass and apart <= abs(one.start - place) < _NEARBY
        )
        confirmed = self.confirmed[max(place - _NEARBY, 0) : place + _NEARBY].sum()
        return _OWN + _MUTATION * mutations + _CONFIRMED * float(confirmed)


def survey(index: ReadIndex, sequence: str) -> Survey:
    """X stands for a gap."""
    sequence, size = merge_isoleucine(sequence), len(sequence)
    written, rival = _chances(index, sequence, backward=False)
    changes = set(_detours(index, sequence, rival > 2 * written + 0.3, backward=False))
    mirrored = sequence[::-1]
    written_back, rival = _chances(index, mirrored, backward=True)
    for start, stop, text in _detours(index, mirrored, rival > 2 * written_back + 0.3, True):
        changes.add((size - stop, size - start, text[::-1]))
    disputes: list[Dispute] = []
    taken = np.zeros(size + 1, bool)
    for one in sorted(_weighed(index, sequence, sorted(changes)), key=lambda one: -one.log_ratio):
        if one.log_ratio > 0 and not taken[one.start : one.stop + 1].any():
            taken[one.start : one.stop + 1] = True
            disputes.append(one)
    return Survey(np.maximum(written, written_back[::-1]) > 0.5, tuple(disputes))


def _before(sequence: str, place: int) -> str:
    return sequence[max(place - CONTEXT, 0) : place]


def _chances(index: ReadIndex, sequence: str, backward: bool) -> NDArray[np.float64]:
    """The probability of each residue given those before it, and that of the likeliest one."""
    pieces = [np.zeros((2, 0))]
    for first in range(0, len(sequence), _PIECE * _BATCH):
        starts = range(first, len(sequence), _PIECE)[:_BATCH]
        codes = padded_codes([sequence[start : start + _PIECE] for start in starts])
        walk = Walk.after(index, [_before(sequence, start) for start in starts], backward)
        rows, found = np.arange(len(codes)), np.zeros((2, *codes.shape))
        for place, column in enumerate(codes.T):
            chances = np.exp(walk.gains + np.append(LOG_BACKGROUND, -np.inf))
            found[:, :, place] = chances[rows, column], chances.max(axis=1)
            walk = walk.step(rows, column)
        pieces.append(found.reshape(2, -1))
    return np.hstack(pieces)[:, : len(sequence)]


def _detours(
    index: ReadIndex, sequence: str, doubted: NDArray[np.bool_], backward: bool
) -> Iterator[tuple[int, int, str]]:
    """What the reads spell from each doubted residue until they rejoin the sequence."""
    places = [place for place in np.flatnonzero(doubted).tolist() if sequence[place] != "X"]
    for first in range(0, len(places), _BATCH):
        starts = places[first : first + _BATCH]
        walk = Walk.after(index, [_before(sequence, start) for start in starts], backward)
        columns = []
        for _ in range(_LONGEST + _REJOINED):
            columns.append((walk.gains[:, :-1] + LOG_BACKGROUND).argmax(axis=1))
            walk = walk.step(np.arange(len(starts)), columns[-1])
        for start, codes in zip(starts, np.transpose(columns), strict=True):
            read, known = spell(codes), sequence[start : start + len(codes)].partition("X")[0]
            if cut := _rejoining(read, known):
                yield start, start + cut[1], read[: cut[0]]


def _rejoining(read: str, known: str) -> tuple[int, int] | None:
    for taken, given in _CUTS:
        anchor = known[given : given + _REJOINED]
        if given <= len(known) and read.startswith(anchor, taken):
            # Beside a gap or an end, equal mass must stand in for the missing residues.
            if len(anchor) == _REJOINED or _same_mass(read[:taken], known[:given]):
                return taken, given
    return None


def _same_mass(first: str, second: str) -> bool:
    masses = [PLACING_MASS[seen_codes(residues)].sum() for residues in (first, second)]
    return bool(abs(masses[0] - masses[1]) < MASS_TOLERANCE)


def _weighed(
    index: ReadIndex, sequence: str, changes: Sequence[tuple[int, int, str]]
) -> Iterator[Dispute]:
    for first in range(0, len(changes), _BATCH):
        batch = changes[first : first + _BATCH]
        versions = [
            (_before(sequence, start), middle, sequence[stop : stop + CONTEXT])
            for start, stop, text in batch
            for middle in (text, sequence[start:stop])
        ]
        mirrored = [(right[::-1], middle[::-1], left[::-1]) for left, middle, right in versions]
        totals = np.zeros(len(versions))
        for backward, parts in enumerate((versions, mirrored)):
            walk = Walk.after(index, [left for left, _, _ in parts], bool(backward))
            texts = [middle + right[:CLOSURE] for _, middle, right in parts]
            totals += gains_along(walk, texts).sum(axis=1) / 2
        for (start, stop, text), ratio in zip(batch, totals[::2] - totals[1::2], strict=True):
            yield Dispute(start, stop, text, _same_mass(text, sequence[start:stop]), float(ratio))
