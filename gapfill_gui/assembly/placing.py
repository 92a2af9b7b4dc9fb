"""Which of several sequences the reads speak for, by their words and as whole reads."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.common.ranges import spread
from gapfill_gui.reads.index import AMIDE, ReadIndex, keys_along
from gapfill_gui.sequences.alphabet import seen_codes
from gapfill_gui.sequences.residues import UNKNOWN, word_codes

WORD = 6  # by hand
# A read is compared with a sequence wherever they share this many residues.
_SEED = 5  # by hand
_MOST_SEEDS = 5000  # by hand
# A read belongs to a sequence from this many matching residues, if they are this share of it.
_LEAST_MATCHES = 6  # by hand
_LEAST_SHARE = 0.5  # by hand
# How many sequences' placements are kept.
_REMEMBERED = 64  # by hand


class Placements(NamedTuple):
    """Some `reads`, the column at which each starts, and how many of its residues match there.

    Deamidation is no difference.
    """

    reads: NDArray[np.int_]
    columns: NDArray[np.int_]
    matches: NDArray


class Sample:
    """The reads of an index, each as a whole.

    A part of another sample takes its placements from that one, which remembers them.
    """

    def __init__(self, index: ReadIndex, place: Callable[[str], Placements] | None = None) -> None:
        self.index = index
        edges = np.flatnonzero(np.diff(index.codes < UNKNOWN)) + 1
        self.starts, self.lengths = edges[::2], edges[1::2] - edges[::2]
        self._placed = place or lru_cache(_REMEMBERED)(self._find_places)

    @cached_property
    def words(self) -> tuple[NDArray[np.int32], Doubles]:
        """The distinct words of the reads in rising order, and how many reads vouch for each.

        A read counts by the product of its confidences over the word.
        """
        index = self.index
        places = spread(self.starts, (self.lengths - WORD + 1).clip(0))
        weights = index.read_weight(places).astype(float)
        for offset in range(WORD):
            weights *= index.confidence[places + offset]
        words, rows = np.unique(word_codes(index.codes, WORD)[places], return_inverse=True)
        return words, np.bincount(rows, weights).astype(float)

    def word_support(self, sequence: str) -> Doubles:
        """How many reads vouch for the word that starts at each residue."""
        words, weights = self.words
        wanted = word_codes(seen_codes(sequence + "X" * (WORD - 1)), WORD)
        if not len(words):
            return np.zeros(len(wanted))
        rows = words.searchsorted(wanted).clip(max=len(words) - 1)
        return np.where(words[rows] == wanted, weights[rows], 0)

    def evidence(self, sequences: Sequence[str]) -> Doubles:
        """For each sequence, the sum over its words of the log of one more than their support."""
        support = np.log1p(self.word_support("X".join([*sequences, ""])))
        return np.add.reduceat(support, np.cumsum([0, *(len(s) + 1 for s in sequences[:-1])]))

    def depth(self, sequence: str) -> float:
        """The support that a well-read word of the sequence has: its upper quartile."""
        return float(np.quantile(self.word_support(sequence), 0.75))

    def sharing(self, sequence: str, length: int) -> NDArray[np.bool_]:
        """Which reads share so many residues in a row with the sequence."""
        _, places = self.index.find(keys_along(seen_codes(sequence)), length, len(self.index.codes))
        reads = self.starts.searchsorted(places, side="right") - 1
        return np.bincount(reads, minlength=len(self.starts)) > 0

    def place(self, sequence: str) -> Placements:
        """The reads that belong under a sequence, each where it fits best without an indel."""
        return self._placed(sequence)

    def _find_places(self, sequence: str) -> Placements:
        codes = seen_codes(sequence)
        columns, places = self.index.find(keys_along(codes), _SEED, _MOST_SEEDS)
        reads = self.starts.searchsorted(places, side="right") - 1
        margin = int(self.lengths.max(initial=0))
        span = len(codes) + 2 * margin
        # The column of each read's first residue, after the margin.
        firsts = margin + columns - (places - self.starts[reads])
        reads, firsts = np.divmod(_distinct(reads * span + firsts), span)
        lengths = self.lengths[reads]
        theirs = AMIDE[self.index.codes[spread(self.starts[reads], lengths)]]
        ours = AMIDE[np.pad(codes, margin, constant_values=UNKNOWN)[spread(firsts, lengths)]]
        same = np.bincount(np.repeat(np.arange(len(reads)), lengths), theirs == ours, len(reads))
        order = np.lexsort((-same, reads))
        best = order[np.diff(reads[order], prepend=-1) > 0]
        best = best[same[best] >= np.maximum(_LEAST_MATCHES, _LEAST_SHARE * lengths[best])]
        return Placements(reads[best], firsts[best] - margin, same[best])

    def matches(self, sequence: str) -> Doubles:
        """For each read, the residues that it shares with the sequence, if it belongs there."""
        placed = self.place(sequence)
        return np.bincount(placed.reads, placed.matches, len(self.starts)).astype(float)

    def without(self, unwanted: NDArray[np.bool_]) -> "Sample":
        """The other reads. The index keeps its size, by which chance matches are judged."""
        if not unwanted.any():
            return self
        codes = self.index.codes.copy()
        codes[spread(self.starts[unwanted], self.lengths[unwanted])] = UNKNOWN
        rows, placed = np.cumsum(~unwanted) - 1, self._placed

        def place(sequence: str) -> Placements:
            reads, columns, matches = placed(sequence)
            kept = ~unwanted[reads]
            return Placements(rows[reads[kept]], columns[kept], matches[kept])

        return Sample(replace(self.index, codes=codes), place)


def _distinct(numbers: NDArray[np.int_]) -> NDArray[np.int_]:
    # Several times faster than np.unique, which hashes whole numbers before it sorts them.
    numbers = np.sort(numbers)
    return numbers[np.diff(numbers, prepend=-1) > 0]
