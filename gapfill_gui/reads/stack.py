"""Reads aligned under a sequence, allowing for blocks of equal mass."""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from gapfill_gui.reads.index import AMIDE, MASS_TOLERANCE, PLACING_MASS, ReadIndex, keys_along
from gapfill_gui.reads.views import Agreement, StackedRead
from gapfill_gui.sequences.alphabet import seen_codes
from gapfill_gui.sequences.residues import UNKNOWN, spell

_SEED = 4
_LONGEST_BLOCK = 4
_SCORES = {
    Agreement.SAME: 1,
    Agreement.DEAMIDATED: 0.7,
    Agreement.SAME_MASS: 0.2,
    Agreement.DIFFERENT: -1,
}
_MASS, _AMIDE = PLACING_MASS.tolist(), AMIDE.tolist()


def align_reads(
    index: ReadIndex, sequence: str, most: int = 400, least_score: float = 5
) -> list[StackedRead]:
    """The reads that belong under `sequence`, best first, trying `most` for each seed."""
    codes = seen_codes(sequence)
    columns, places = index.find(keys_along(codes), _SEED, most)
    # Only the first seed of a matching run needs trying.
    earlier = np.append(codes, UNKNOWN)[columns - _SEED]
    first = (AMIDE[index.codes[places - _SEED]] != AMIDE[earlier]) | (earlier == UNKNOWN)
    text, target = index.codes.tobytes(), codes.tobytes()
    best: dict[int, tuple[float, StackedRead]] = {}
    for column, place in zip(columns[first].tolist(), places[first].tolist(), strict=True):
        start, stop = text.rfind(UNKNOWN, 0, place) + 1, text.find(UNKNOWN, place)
        before = _extend(text[start:place][::-1], target[:column][::-1])
        after = _extend(text[place:stop], target[column:])
        steps = [(column - 1 - step, how) for step, how in before][::-1]
        steps += [(column + step, how) for step, how in after]
        score = sum(_SCORES[how] for at, how in steps if 0 <= at < len(target))
        if score >= least_score and score > best.get(start, (0,))[0]:
            best[start] = (
                score,
                StackedRead(
                    spell(index.codes[start:stop]),
                    tuple(at for at, _ in steps),
                    tuple(how for _, how in steps),
                    tuple(index.confidence[start:stop].astype(float).round(2).tolist()),
                    int(index.copies[start]),
                ),
            )
    return [read for _, read in sorted(best.values(), key=lambda pair: -pair[0])]


def _extend(read: bytes, target: bytes) -> Iterator[tuple[int, Agreement]]:
    """For each residue of a read that starts where the target does: its column and agreement."""
    i = j = 0
    while i < len(read):
        taken, given, how = 1, 1, Agreement.DIFFERENT
        if j >= len(target) or read[i] == target[j]:
            how = Agreement.SAME
        elif _AMIDE[read[i]] == _AMIDE[target[j]]:
            how = Agreement.DEAMIDATED
        elif block := _equal_block(read[i : i + _LONGEST_BLOCK], target[j : j + _LONGEST_BLOCK]):
            (taken, given), how = block, Agreement.SAME_MASS
        for step in range(taken):
            yield j + min(step, given - 1), how
        i, j = i + taken, j + given


def _equal_block(read: bytes, target: bytes) -> tuple[int, int] | None:
    """The fewest leading residues of each that weigh the same."""
    masses = list(accumulate(_MASS[code] for code in target))
    for taken, mass in enumerate(accumulate(_MASS[code] for code in read), 1):
        for given, other in enumerate(masses, 1):
            if abs(mass - other) < MASS_TOLERANCE:
                return taken, given
    return None
