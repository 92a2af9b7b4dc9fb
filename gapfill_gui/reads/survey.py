"""Where the reads agree with a scaffold's known residues, and where they spell something else."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.reads.index import MASS_TOLERANCE, PLACING_MASS, ReadIndex
from gapfill_gui.reads.walk import CONTEXT, ReadWalk, gains_along
from gapfill_gui.sequences.alphabet import LOG_BACKGROUND, padded_codes, seen_codes
from gapfill_gui.sequences.modifications import CARBAMIDOMETHYL
from gapfill_gui.sequences.residues import UNKNOWN, merge_isoleucine, spell

CLOSURE = 7
_PIECE, _BATCH = 12, 256
_LONGEST, _REJOINED, _LONGEST_BRIDGE = 8, 3, 32
_CLEAR = 0.35
_CUTS = sorted(product(range(_LONGEST + 1), repeat=2), key=lambda cut: (max(cut), sum(cut)))[1:]


@dataclass(frozen=True)
class ReadConflict:
    """Reads that meet the sequence on both sides have `replacement` from `start` to before `stop`.

    `log_ratio` is their likelihood under that change, against the sequence as it is written.
    `shift` is the mass that it adds, deamidation aside.
    """

    start: int
    stop: int
    replacement: str
    shift: float
    log_ratio: float

    @property
    def same_mass(self) -> bool:
        return abs(self.shift) < MASS_TOLERANCE

    @property
    def is_adduct(self) -> bool:
        """The alkylating agent also lands on other residues, and then reads as a glycine more."""
        return abs(self.shift - CARBAMIDOMETHYL.mass) < MASS_TOLERANCE


@dataclass(frozen=True)
class Survey:
    """`confirmed` has a value a residue. `disputes` run from the strongest down; none overlap.

    `bridges` holds, by the place of an X, what the reads clearly spell from flank to flank.
    """

    confirmed: NDArray[np.bool_]
    disputes: tuple[ReadConflict, ...]
    bridges: Mapping[int, str]


def survey(index: ReadIndex, sequence: str) -> Survey:
    """X stands for a gap."""
    sequence, size = merge_isoleucine(sequence), len(sequence)
    written, rival = _chances(index, sequence, backward=False)
    changes = set(_detours(index, sequence, rival > 2 * written + 0.3, backward=False))
    mirrored = sequence[::-1]
    written_back, rival = _chances(index, mirrored, backward=True)
    for start, stop, text in _detours(index, mirrored, rival > 2 * written_back + 0.3, True):
        changes.add((size - stop, size - start, text[::-1]))
    disputes: list[ReadConflict] = []
    taken = np.zeros(size + 1, bool)
    for one in sorted(_weighed(index, sequence, sorted(changes)), key=lambda one: -one.log_ratio):
        if one.log_ratio > 0 and not taken[one.start : one.stop + 1].any():
            taken[one.start : one.stop + 1] = True
            disputes.append(one)
    confirmed = np.maximum(written, written_back[::-1]) > 0.5
    return Survey(confirmed, tuple(disputes), dict(_bridges(index, sequence)))


def _before(sequence: str, place: int) -> str:
    return sequence[max(place - CONTEXT, 0) : place]


def _chances(index: ReadIndex, sequence: str, backward: bool) -> NDArray[np.float64]:
    """The probability of each residue given those before it, and that of the likeliest one."""
    pieces = [np.zeros((2, 0))]
    for first in range(0, len(sequence), _PIECE * _BATCH):
        starts = range(first, len(sequence), _PIECE)[:_BATCH]
        codes = padded_codes([sequence[start : start + _PIECE] for start in starts])
        walk = ReadWalk.after(index, [_before(sequence, start) for start in starts], backward)
        rows, found = np.arange(len(codes)), np.zeros((2, *codes.shape))
        for place, column in enumerate(codes.T):
            chances = np.exp(walk.gains + np.append(LOG_BACKGROUND, -np.inf))
            found[:, :, place] = chances[rows, column], chances.max(axis=1)
            walk = walk.step(rows, column)
        pieces.append(found.reshape(2, -1))
    return np.hstack(pieces)[:, : len(sequence)]


def _spelled_from(
    index: ReadIndex, sequence: str, places: Sequence[int], length: int, backward: bool
) -> Iterator[tuple[int, str]]:
    """The likeliest residues from each place on, for as long as the reads are clear."""
    for first in range(0, len(places), _BATCH):
        starts = places[first : first + _BATCH]
        walk = ReadWalk.after(index, [_before(sequence, start) for start in starts], backward)
        codes, going = np.full((len(starts), length), UNKNOWN), np.arange(len(starts))
        for column in codes.T:
            chances = walk.gains[:, :-1] + LOG_BACKGROUND
            clear = np.flatnonzero(chances.max(axis=1) > np.log(_CLEAR))
            if not len(going := going[clear]):
                break
            column[going] = chances[clear].argmax(axis=1)
            walk = walk.step(clear, column[going])
        yield from zip(starts, (spell(row).rstrip("X") for row in codes), strict=True)


def _bridges(index: ReadIndex, sequence: str) -> Iterator[tuple[int, str]]:
    gaps = [place for place, letter in enumerate(sequence) if letter == "X"]
    for place, read in _spelled_from(index, sequence, gaps, _LONGEST_BRIDGE, backward=False):
        flank = sequence[place + 1 : place + 2 + _REJOINED]
        if len(flank) > _REJOINED and read.count(flank) == 1:
            yield place, read.partition(flank)[0]


def _detours(
    index: ReadIndex, sequence: str, doubted: NDArray[np.bool_], backward: bool
) -> Iterator[tuple[int, int, str]]:
    """What the reads spell from each doubted residue until they rejoin the sequence."""
    places = [place for place in np.flatnonzero(doubted).tolist() if sequence[place] != "X"]
    length = _LONGEST + _REJOINED
    for start, read in _spelled_from(index, sequence, places, length, backward):
        if cut := _rejoining(read, sequence[start : start + length].partition("X")[0]):
            yield start, start + cut[1], read[: cut[0]]


def _rejoining(read: str, known: str) -> tuple[int, int] | None:
    """The residues of each before they agree again. Equal mass is agreement enough."""
    cuts = [(taken, given) for taken, given in _CUTS if taken <= len(read) and given <= len(known)]
    for taken, given in cuts:
        resumes = given == len(known) or read.startswith(known[given], taken)
        if resumes and abs(_mass_shift(read[:taken], known[:given])) < MASS_TOLERANCE:
            return taken, given
    for taken, given in cuts:
        if len(anchor := known[given:][:_REJOINED]) == _REJOINED and read.startswith(anchor, taken):
            return taken, given
    return None


def _mass_shift(read: str, known: str) -> float:
    return float(PLACING_MASS[seen_codes(read)].sum() - PLACING_MASS[seen_codes(known)].sum())


def _weighed(
    index: ReadIndex, sequence: str, changes: Sequence[tuple[int, int, str]]
) -> Iterator[ReadConflict]:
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
            walk = ReadWalk.after(index, [left for left, _, _ in parts], bool(backward))
            texts = [middle + right[:CLOSURE] for _, middle, right in parts]
            totals += gains_along(walk, texts).sum(axis=1) / 2
        for (start, stop, text), ratio in zip(batch, totals[::2] - totals[1::2], strict=True):
            yield ReadConflict(
                start, stop, text, _mass_shift(text, sequence[start:stop]), float(ratio)
            )
