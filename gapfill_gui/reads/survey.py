"""Where the reads agree with a sequence, and what they spell where it has a gap or they do not."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.reads.index import HOLDING_RUN, ReadIndex
from gapfill_gui.reads.walk import CONTEXT, ReadWalk
from gapfill_gui.sequences.alphabet import padded_codes
from gapfill_gui.sequences.residues import UNKNOWN, merge_isoleucine, spell

# A fill or a change is scored together with this many residues of the flank beyond it.
SCORED_FLANK = 7  # by hand
# A residue is confirmed if the reads give it more than this probability.
CONFIRMED_FROM = 0.5  # by hand
# A residue is doubted if another is so many times as likely, and by this margin more.
_DOUBTING_RATIO = 2  # by hand
_DOUBTING_MARGIN = 0.3  # by hand
# The reads' own spelling is followed while its next residue has this probability.
_CLEAR = 0.3  # by hand
# The most residues that the reads spell across a gap, and how many of the far flank must follow.
_LONGEST_BRIDGE = 32  # by hand
_BRIDGE_ANCHOR = 4  # by hand
# A flank is taken as the reads have it if they differ at no more than so many residues, and so many
# distinct reads hold each of their words: so many times as many as hold the flank as it is written.
_MOST_WRONG = 3  # by hand
_FLANK_READS = 2  # by hand
_FLANK_MAJORITY = 10  # by hand
# For speed, a sequence is walked as many pieces side by side, a batch of them at a time.
_PIECE = 12  # by hand
BATCH = 256  # by hand


@dataclass(frozen=True)
class Survey:
    """A sequence as the reads see it. The arrays have a value a residue.

    A residue is doubted where the reads that lead up to it, forward or backward, go on otherwise.
    """

    confirmed: NDArray[np.bool_]
    doubted_forward: NDArray[np.bool_]
    doubted_backward: NDArray[np.bool_]

    @property
    def disputed(self) -> NDArray[np.bool_]:
        """Doubted from one side, and confirmed from neither."""
        return (self.doubted_forward | self.doubted_backward) & ~self.confirmed


def survey(index: ReadIndex, sequence: str) -> Survey:
    """Compare a sequence with the reads, walking it in both directions. X stands for a gap."""
    sequence = merge_isoleucine(sequence)
    forward = _probabilities(index, sequence, backward=False)
    backward = _probabilities(index, sequence[::-1], backward=True)[:, ::-1]
    written, likeliest = np.stack([forward, backward], axis=1)
    doubted = likeliest > _DOUBTING_RATIO * written + _DOUBTING_MARGIN
    doubted &= np.array([letter != "X" for letter in sequence], bool)
    return Survey(written.max(axis=0) > CONFIRMED_FROM, *doubted)


def context_before(sequence: str, place: int) -> str:
    return sequence[max(place - CONTEXT, 0) : place]


def _probabilities(index: ReadIndex, sequence: str, backward: bool) -> Doubles:
    """Two rows: each residue's probability given those before it, and that of the likeliest."""
    written, likeliest = both = np.zeros((2, len(sequence) + _PIECE))
    for first in range(0, len(sequence), _PIECE * BATCH):
        starts = range(first, len(sequence), _PIECE)[:BATCH]
        codes = padded_codes([sequence[start : start + _PIECE] for start in starts])
        walk = ReadWalk.after(index, [context_before(sequence, at) for at in starts], backward)
        rows = np.arange(len(codes))
        for offset, column in enumerate(codes.T):
            chances, known = np.exp(walk.log_probabilities), column < UNKNOWN
            places = first + _PIECE * rows + offset
            written[places[known]] = chances[known, column[known]]
            likeliest[places] = chances.max(axis=1)
            walk = walk.step(rows, column)
    return both[:, : len(sequence)]


def spelled_from(
    index: ReadIndex, sequence: str, places: Sequence[int], length: int, backward: bool
) -> Iterator[tuple[int, str]]:
    """The likeliest residues from each place on, for as long as the reads are clear.

    The sequence is written in the direction of the walk.
    """
    for first in range(0, len(places), BATCH):
        starts = places[first : first + BATCH]
        walk = ReadWalk.after(index, [context_before(sequence, at) for at in starts], backward)
        codes, going = np.full((len(starts), length), UNKNOWN), np.arange(len(starts))
        for column in codes.T:
            scores = walk.log_probabilities
            clear = np.flatnonzero(scores.max(axis=1) > np.log(_CLEAR))
            if not len(going := going[clear]):
                break
            column[going] = scores[clear].argmax(axis=1)
            walk = walk.step(clear, column[going])
        yield from zip(starts, (spell(row).rstrip("X") for row in codes), strict=True)


def bridges(index: ReadIndex, sequence: str) -> Mapping[int, str]:
    """By the place of an X, what the reads clearly spell from one of its flanks to the other."""
    sequence, found = merge_isoleucine(sequence), {}
    gaps = [place for place, letter in enumerate(sequence) if letter == "X"]
    for place, read in spelled_from(index, sequence, gaps, _LONGEST_BRIDGE, backward=False):
        flank = sequence[place + 1 :][:_BRIDGE_ANCHOR]
        if len(flank) == _BRIDGE_ANCHOR and read.count(flank) == 1:
            found[place] = read.partition(flank)[0]
    return found


def with_flanks_as_read(index: ReadIndex, sequence: str, found: Survey) -> str:
    """The sequence, with what the reads clearly have in place of wrong residues beside each X.

    One such residue would otherwise part a gap from all its reads. The length stays the same.
    """
    sequence = merge_isoleucine(sequence)
    sequence = _up_to_gaps(index, sequence, found.doubted_forward & ~found.confirmed, False)
    disputed = (found.doubted_backward & ~found.confirmed)[::-1]
    return _up_to_gaps(index, sequence[::-1], disputed, True)[::-1]


def _up_to_gaps(index: ReadIndex, sequence: str, doubted: NDArray[np.bool_], backward: bool) -> str:
    """One direction of `with_flanks_as_read`. The sequence is written in that direction."""
    places = [
        place
        for place in np.flatnonzero(doubted).tolist()
        if "X" in sequence[place : place + SCORED_FLANK + 1]
    ]
    words = index.mirrored if backward else index
    for start, read in spelled_from(index, sequence, places, SCORED_FLANK, backward):
        stop = sequence.index("X", start)
        written, text = sequence[start:stop], read[: stop - start]
        if len(text) < len(written) or sum(map(str.__ne__, text, written)) > _MOST_WRONG:
            continue
        # The fewest reads of any word that ends in each version.
        as_read, as_written = (
            words.word_reads(context_before(sequence, start) + each, HOLDING_RUN)[
                -len(each) :
            ].min()
            for each in (text, written)
        )
        if as_read >= max(_FLANK_READS, _FLANK_MAJORITY * as_written):
            sequence = sequence[:start] + text + sequence[stop:]
    return sequence
