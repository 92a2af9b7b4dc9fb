"""Reads aligned under a sequence, allowing for blocks of equal mass."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from gapfill_gui.reads.index import (
    AMIDE,
    LONGEST_BLOCK,
    MASS_TOLERANCE,
    PLACING_MASS,
    ReadIndex,
    keys_along,
)
from gapfill_gui.reads.views import Agreement, StackedRead
from gapfill_gui.sequences.alphabet import seen_codes
from gapfill_gui.sequences.residues import UNKNOWN, Codes, spell

# A read is tried wherever it shares this many residues with the sequence.
_SEED = 4  # by hand
# What each residue adds to a read's score.
_SCORES = {
    Agreement.SAME: 1,
    Agreement.DEAMIDATED: 0.7,
    Agreement.SAME_MASS: 0.2,
    Agreement.DIFFERENT: -1,
}  # by hand
_LEAST_SCORE = 5  # by hand
_MOST_SEEDS = 400  # by hand

# Lists are faster than arrays to index one item at a time.
_MASS = PLACING_MASS.tolist()
_AMIDE = AMIDE.tolist()

# A residue of a read: its column, and how it agrees with the sequence there.
_Step = tuple[int, Agreement]


def align_reads(
    index: ReadIndex, sequence: str, most: int = _MOST_SEEDS, least_score: float = _LEAST_SCORE
) -> list[StackedRead]:
    """The reads that belong under `sequence`, best first, trying `most` for each seed.

    This is seed and extend, with no indels but those that keep the mass.
    """
    codes = seen_codes(sequence)
    text, target = index.codes.tobytes(), codes.tobytes()
    best: dict[int, tuple[float, StackedRead]] = {}
    for column, place in _seeds(index, codes, most):
        start, stop = text.rfind(UNKNOWN, 0, place) + 1, text.find(UNKNOWN, place)
        before = _extend(text[start:place][::-1], target[:column][::-1])
        after = _extend(text[place:stop], target[column:])
        steps = [(column - 1 - step, how) for step, how in before][::-1]
        steps += [(column + step, how) for step, how in after]
        score = sum(_SCORES[how] for at, how in steps if 0 <= at < len(target))
        if score >= least_score and (start not in best or score > best[start][0]):
            best[start] = score, _stacked(index, slice(start, stop), steps)
    return [read for _, read in sorted(best.values(), key=lambda pair: -pair[0])]


def _seeds(index: ReadIndex, codes: Codes, most: int) -> Iterator[tuple[int, int]]:
    """The column and the place at which the first seed of each matching run ends."""
    columns, places = index.find(keys_along(codes), _SEED, most)
    earlier = np.append(UNKNOWN, codes)[columns - _SEED + 1]
    first = (AMIDE[index.codes[places - _SEED]] != AMIDE[earlier]) | (earlier == UNKNOWN)
    return zip(columns[first].tolist(), places[first].tolist(), strict=True)


def _stacked(index: ReadIndex, read: slice, steps: Sequence[_Step]) -> StackedRead:
    return StackedRead(
        spell(index.codes[read]),
        tuple(column for column, _ in steps),
        tuple(how for _, how in steps),
        tuple(index.confidence[read].astype(float).round(2).tolist()),
        int(index.copies[read.start]),
    )


def _extend(read: bytes, target: bytes) -> Iterator[_Step]:
    """For each residue of a read that starts where the target does: its column and agreement."""
    i = j = 0
    while i < len(read):
        of_read, of_target, how = 1, 1, Agreement.DIFFERENT
        if j >= len(target) or read[i] == target[j]:
            how = Agreement.SAME
        elif _AMIDE[read[i]] == _AMIDE[target[j]]:
            how = Agreement.DEAMIDATED
        elif block := _equal_block(read[i : i + LONGEST_BLOCK], target[j : j + LONGEST_BLOCK]):
            (of_read, of_target), how = block, Agreement.SAME_MASS
        for step in range(of_read):
            yield j + min(step, of_target - 1), how
        i, j = i + of_read, j + of_target


def _equal_block(read: bytes, target: bytes) -> tuple[int, int] | None:
    """The fewest leading residues of each that weigh the same."""
    masses = list(accumulate(_MASS[code] for code in target))
    for of_read, mass in enumerate(accumulate(_MASS[code] for code in read), 1):
        for of_target, other in enumerate(masses, 1):
            if abs(mass - other) < MASS_TOLERANCE:
                return of_read, of_target
    return None
