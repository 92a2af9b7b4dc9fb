"""Counts of the reads under each residue of a sequence."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.assembly.placing import Sample
from gapfill_gui.common.ranges import spread
from gapfill_gui.reads.index import AMIDE
from gapfill_gui.sequences.alphabet import seen_codes
from gapfill_gui.sequences.residues import SYMBOLS, UNKNOWN

# A read is counted at a residue if it matches, or has ended, this far on each side.
_NEIGHBOURS = 2  # by hand
# A vote is trusted in full from this product of the confidences in those residues.
_FULL_TRUST = 0.75  # by hand


class Pileup(NamedTuple):
    """[place, residue]: the `votes` of distinct reads, and those votes `trusted` as far as their
    tool is sure of the residue and its neighbours."""

    votes: NDArray
    trusted: NDArray

    @classmethod
    def of(cls, sample: Sample, sequence: str) -> "Pileup":
        placed, size = sample.place(sequence), len(sequence)
        lengths = sample.lengths[placed.reads]
        places = spread(sample.starts[placed.reads], lengths)
        columns = spread(placed.columns, lengths)
        codes, ours = sample.index.codes, np.append(seen_codes(sequence), UNKNOWN)
        counted = (columns >= 0) & (columns < size)
        trust = sample.index.confidence[places]
        for step in (-1, 1):
            goes_on = np.ones(len(places), bool)
            for offset in range(step, step * (_NEIGHBOURS + 1), step):
                read, own = codes[places + offset], ours[(columns + offset).clip(-1, size)]
                goes_on &= (read < UNKNOWN) & (own < UNKNOWN)
                counted &= ~goes_on | (AMIDE[read] == AMIDE[own])
                trust *= sample.index.confidence[places + offset * goes_on]
        cells = columns[counted] * SYMBOLS + codes[places[counted]]
        weights = (trust[counted] / _FULL_TRUST).clip(max=1)
        counts = (np.bincount(cells, each, size * SYMBOLS) for each in (None, weights))
        return cls(*(each.reshape(size, SYMBOLS) for each in counts))
