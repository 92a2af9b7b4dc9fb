"""Where the reads agree with a scaffold's known residues, and where they spell something else."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.reads.index import MASS_TOLERANCE, PLACING_MASS, ReadIndex
from gapfill_gui.reads.walk import CONTEXT, ReadWalk, log_odds_along
from gapfill_gui.sequences.alphabet import padded_codes, seen_codes
from gapfill_gui.sequences.modifications import CARBAMIDOMETHYL
from gapfill_gui.sequences.residues import UNKNOWN, merge_isoleucine, spell

# A fill or a change is scored together with this many residues of the flank beyond it.
SCORED_FLANK = 7  # by hand
# A residue is confirmed if the reads give it more than this probability.
CONFIRMED_FROM = 0.5  # by hand
# A residue is doubted if another is so many times as likely, and by this margin more.
_DOUBTING_RATIO = 2  # by hand
_DOUBTING_MARGIN = 0.3  # by hand
# The reads' own spelling is followed while its next residue has this probability.
_CLEAR = 0.35  # by hand
# The most residues in a change, and in what the reads spell across a gap.
_LONGEST_CHANGE = 8  # by hand
_LONGEST_BRIDGE = 32  # by hand
# After a change of mass, this many residues must agree again. After a gap it is one more.
_REJOINED = 3  # by hand
# For speed, a sequence is walked as many pieces side by side, a batch of them at a time.
_PIECE = 12  # by hand
_BATCH = 256  # by hand

# The residues that the reads and the sequence may each have in a change, the fewest first.
_CHANGE_SIZES = sorted(
    (sizes for sizes in product(range(_LONGEST_CHANGE + 1), repeat=2) if any(sizes)),
    key=lambda sizes: (max(sizes), sum(sizes)),
)


class _Change(NamedTuple):
    start: int
    stop: int
    replacement: str

    def mirrored(self, length: int) -> "_Change":
        """The same change, of a sequence of that length written backward."""
        return _Change(length - self.stop, length - self.start, self.replacement[::-1])


@dataclass(frozen=True)
class ReadConflict:
    """Reads that meet the sequence on both sides have `replacement` from `start` to before `stop`.

    `log_ratio` is their log-likelihood under that change, against the sequence as it is written.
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
    """A sequence as the reads see it.

    `confirmed` has a value a residue. `conflicts` run from the strongest down; none overlap.
    `bridges` holds, by the place of an X, what the reads clearly spell from flank to flank.
    """

    confirmed: NDArray[np.bool_]
    conflicts: tuple[ReadConflict, ...]
    bridges: Mapping[int, str]


def survey(index: ReadIndex, sequence: str) -> Survey:
    """Compare a sequence with the reads, walking it in both directions. X stands for a gap."""
    sequence = merge_isoleucine(sequence)
    forward, changes = _scan(index, sequence, backward=False)
    backward, mirrored = _scan(index, sequence[::-1], backward=True)
    changes |= {change.mirrored(len(sequence)) for change in mirrored}
    conflicts = _weighed(index, sequence, sorted(changes))
    kept, taken = [], np.zeros(len(sequence) + 1, bool)
    for conflict in sorted(conflicts, key=lambda conflict: -conflict.log_ratio):
        span = slice(conflict.start, conflict.stop + 1)
        if conflict.log_ratio > 0 and not taken[span].any():
            taken[span] = True
            kept.append(conflict)
    confirmed = np.maximum(forward, backward[::-1]) > CONFIRMED_FROM
    return Survey(confirmed, tuple(kept), dict(_bridges(index, sequence)))


def _before(sequence: str, place: int) -> str:
    return sequence[max(place - CONTEXT, 0) : place]


def _scan(index: ReadIndex, sequence: str, backward: bool) -> tuple[Doubles, set[_Change]]:
    """Each residue's probability, and what the reads spell from doubted ones until they rejoin."""
    written, likeliest = _probabilities(index, sequence, backward)
    doubted = np.flatnonzero(likeliest > _DOUBTING_RATIO * written + _DOUBTING_MARGIN).tolist()
    places = [place for place in doubted if sequence[place] != "X"]
    length, changes = _LONGEST_CHANGE + _REJOINED, set()
    for start, read in _spelled_from(index, sequence, places, length, backward):
        if sizes := _rejoining(read, sequence[start : start + length].partition("X")[0]):
            of_read, of_known = sizes
            changes.add(_Change(start, start + of_known, read[:of_read]))
    return written, changes


def _probabilities(index: ReadIndex, sequence: str, backward: bool) -> tuple[Doubles, Doubles]:
    """The probability of each residue given those before it, and that of the likeliest one."""
    written, likeliest = np.zeros((2, len(sequence) + _PIECE))
    for first in range(0, len(sequence), _PIECE * _BATCH):
        starts = range(first, len(sequence), _PIECE)[:_BATCH]
        codes = padded_codes([sequence[start : start + _PIECE] for start in starts])
        walk = ReadWalk.after(index, [_before(sequence, start) for start in starts], backward)
        rows = np.arange(len(codes))
        for offset, column in enumerate(codes.T):
            chances, known = np.exp(walk.log_probabilities), column < UNKNOWN
            places = first + _PIECE * rows + offset
            written[places[known]] = chances[known, column[known]]
            likeliest[places] = chances.max(axis=1)
            walk = walk.step(rows, column)
    return written[: len(sequence)], likeliest[: len(sequence)]


def _spelled_from(
    index: ReadIndex, sequence: str, places: Sequence[int], length: int, backward: bool
) -> Iterator[tuple[int, str]]:
    """The likeliest residues from each place on, for as long as the reads are clear."""
    for first in range(0, len(places), _BATCH):
        starts = places[first : first + _BATCH]
        walk = ReadWalk.after(index, [_before(sequence, start) for start in starts], backward)
        codes, going = np.full((len(starts), length), UNKNOWN), np.arange(len(starts))
        for column in codes.T:
            scores = walk.log_probabilities
            clear = np.flatnonzero(scores.max(axis=1) > np.log(_CLEAR))
            if not len(going := going[clear]):
                break
            column[going] = scores[clear].argmax(axis=1)
            walk = walk.step(clear, column[going])
        yield from zip(starts, (spell(row).rstrip("X") for row in codes), strict=True)


def _bridges(index: ReadIndex, sequence: str) -> Iterator[tuple[int, str]]:
    gaps = [place for place, letter in enumerate(sequence) if letter == "X"]
    for place, read in _spelled_from(index, sequence, gaps, _LONGEST_BRIDGE, backward=False):
        flank = sequence[place + 1 :][: _REJOINED + 1]
        if len(flank) > _REJOINED and read.count(flank) == 1:
            yield place, read.partition(flank)[0]


def _rejoining(read: str, known: str) -> tuple[int, int] | None:
    """The residues of each before they agree again. Equal mass is agreement enough."""
    sizes = [(a, b) for a, b in _CHANGE_SIZES if a <= len(read) and b <= len(known)]
    for of_read, of_known in sizes:
        resumes = of_known == len(known) or read.startswith(known[of_known], of_read)
        if resumes and abs(_mass_shift(read[:of_read], known[:of_known])) < MASS_TOLERANCE:
            return of_read, of_known
    for of_read, of_known in sizes:
        anchor = known[of_known:][:_REJOINED]
        if len(anchor) == _REJOINED and read.startswith(anchor, of_read):
            return of_read, of_known
    return None


def _mass_shift(read: str, known: str) -> float:
    return float(PLACING_MASS[seen_codes(read)].sum() - PLACING_MASS[seen_codes(known)].sum())


def _weighed(index: ReadIndex, sequence: str, changes: Sequence[_Change]) -> Iterator[ReadConflict]:
    """Each change with its log-likelihood ratio: the mean of both directions'."""
    for first in range(0, len(changes), _BATCH):
        batch = changes[first : first + _BATCH]
        # Each change, and then the same place as it is written.
        versions = [
            (_before(sequence, start), middle, sequence[stop : stop + CONTEXT])
            for start, stop, replacement in batch
            for middle in (replacement, sequence[start:stop])
        ]
        mirrored = [(right[::-1], middle[::-1], left[::-1]) for left, middle, right in versions]
        forward = _log_odds(index, versions, backward=False)
        backward = _log_odds(index, mirrored, backward=True)
        changed, written = ((forward + backward) / 2).reshape(-1, 2).T
        for (start, stop, replacement), ratio in zip(batch, changed - written, strict=True):
            shift = _mass_shift(replacement, sequence[start:stop])
            yield ReadConflict(start, stop, replacement, shift, float(ratio))


def _log_odds(
    index: ReadIndex, versions: Sequence[tuple[str, str, str]], backward: bool
) -> Doubles:
    """Of each middle and the start of the flank after it, given the flank before it."""
    walk = ReadWalk.after(index, [before for before, _, _ in versions], backward)
    texts = [middle + after[:SCORED_FLANK] for _, middle, after in versions]
    return log_odds_along(walk, texts).sum(axis=1)
