"""Changes that would bring a sequence into line with the reads: of one residue, or of a whole loop.

From each doubted residue the reads' own spelling is followed until it rejoins the sequence.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.reads.index import HOLDING_RUN, MASS_TOLERANCE, PLACING_MASS, ReadIndex
from gapfill_gui.reads.survey import Survey, spelled_from
from gapfill_gui.sequences.alphabet import seen_codes
from gapfill_gui.sequences.residues import shared_start

# The most residues on either side of a change: more than all but the longest CDR3s have.
LONGEST_CHANGE = 36  # by hand
# A block of equal mass may be this long. After any other change, so many residues must agree again.
_LONGEST_BLOCK = 6  # by hand
_ANCHOR = 3  # by hand
# An anchor may match by chance, so this many are tried.
_ANCHORS_TRIED = 3  # by hand


def _sizes(longest: int) -> list[tuple[int, int]]:
    """The residues that the reads and the sequence may each have in a change, the fewest first."""
    pairs = ((a, b) for a, b in product(range(longest + 1), repeat=2) if a or b)
    return sorted(pairs, key=lambda sizes: (max(sizes), sum(sizes)))


_BLOCK_SIZES = _sizes(_LONGEST_BLOCK)


class Change(NamedTuple):
    """`replacement` in place of the residues from `start` to before `stop`. I is written L."""

    start: int
    stop: int
    replacement: str

    def mirrored(self, length: int) -> "Change":
        """The same change, of a sequence of that length written backward."""
        return Change(length - self.stop, length - self.start, self.replacement[::-1])


def mass_shift(replacement: str, written: str) -> float:
    """The mass that a change adds, in Da, deamidation aside."""
    before, after = (PLACING_MASS[seen_codes(text)].sum() for text in (written, replacement))
    return float(after - before)


def propose_changes(index: ReadIndex, sequence: str, found: Survey) -> list[Change]:
    """What the reads spell in place of the residues that they doubt. The changes may overlap."""
    size, backward = len(sequence), sequence[::-1]
    starts = _spelled(index, sequence, found.doubted_forward, backward=False)
    ends = _spelled(index, backward, found.doubted_backward[::-1], backward=True)
    changes = {
        *_rejoining(sequence, starts),
        *(change.mirrored(size) for change in _rejoining(backward, ends)),
        *_meeting(starts, {size - place: read[::-1] for place, read in reversed(ends.items())}),
    }
    changes = {trimmed(change, sequence) for change in changes}
    return sorted(
        c for c in changes if (c.replacement or c.stop > c.start) and not _repeats(c, sequence)
    )


def trimmed(change: Change, sequence: str) -> Change:
    """Without the residues at its ends that it leaves as they are."""
    start, stop, text = change
    head = shared_start(sequence[start:stop], text)
    tail = shared_start(sequence[start + head : stop][::-1], text[head:][::-1])
    return Change(start + head, stop - tail, text[head : len(text) - tail])


def _spelled(
    index: ReadIndex, sequence: str, doubted: NDArray[np.bool_], backward: bool
) -> dict[int, str]:
    places = np.flatnonzero(doubted).tolist()
    return dict(spelled_from(index, sequence, places, LONGEST_CHANGE + _ANCHOR, backward))


def _rejoining(sequence: str, spelled: Mapping[int, str]) -> Iterator[Change]:
    """The changes after which the reads from one side go on as the sequence does."""
    for start, read in spelled.items():
        known = sequence[start : start + LONGEST_CHANGE + _ANCHOR].partition("X")[0]
        blocks = islice(_equal_blocks(read, known), 1)
        # Reads may end, or the chain may, before a whole anchor. The length then stays the same.
        alike = [
            (size, size)
            for size in range(1, min(len(read), len(known)))
            if read[size] == known[size] and read[size - 1] != known[size - 1]
        ]
        for of_read, of_known in (*blocks, *_anchors(read, known), *alike[:_ANCHORS_TRIED]):
            yield Change(start, start + of_known, read[:of_read])


def _meeting(starts: Mapping[int, str], ends: Mapping[int, str]) -> Iterator[Change]:
    """The changes where the reads from the two sides overlap or abut, as after a single protease.

    `ends` has the place before which each backward spelling ends, in rising order.
    """
    stops = list(ends)
    for start, head in starts.items():
        for stop in stops[bisect_left(stops, start) :][:_ANCHORS_TRIED]:
            if stop - start > LONGEST_CHANGE:
                break
            tail = ends[stop]
            shared = (size for size in range(len(tail), -1, -1) if head.endswith(tail[:size]))
            for text in {head, tail, head + tail[next(shared) :]}:
                if 0 < len(text) <= LONGEST_CHANGE:
                    yield Change(start, stop, text)


def _repeats(change: Change, sequence: str) -> bool:
    """Whether the reads have run on along the sequence itself, past the place where they rejoin."""
    start, stop, text = change
    nearby = sequence[max(start - LONGEST_CHANGE, 0) : stop + LONGEST_CHANGE]
    return any(text[at : at + HOLDING_RUN] in nearby for at in range(len(text) - HOLDING_RUN + 1))


def _equal_blocks(read: str, known: str) -> Iterator[tuple[int, int]]:
    """The leading residues of each that weigh the same, and after which both go on alike."""
    read_mass, known_mass = (
        [0, *PLACING_MASS[seen_codes(text)].cumsum().tolist()] for text in (read, known)
    )
    for of_read, of_known in _BLOCK_SIZES:
        if of_read <= len(read) and of_known <= len(known):
            resumes = of_known == len(known) or read.startswith(known[of_known], of_read)
            if resumes and abs(read_mass[of_read] - known_mass[of_known]) < MASS_TOLERANCE:
                yield of_read, of_known


def _anchors(read: str, known: str) -> list[tuple[int, int]]:
    """The residues of each before they agree again, the fewest first, and once for each offset."""
    found = [
        (of_read, of_known)
        for of_known in range(len(known) - _ANCHOR + 1)
        for of_read in range(len(read) - _ANCHOR + 1)
        if read[of_read] == known[of_known]
        and read.startswith(known[of_known : of_known + _ANCHOR], of_read)
    ]
    by_offset: dict[int, tuple[int, int]] = {}
    for of_read, of_known in sorted(found, key=lambda sizes: (max(sizes), sum(sizes))):
        by_offset.setdefault(of_read - of_known, (of_read, of_known))
    return list(by_offset.values())[:_ANCHORS_TRIED]
