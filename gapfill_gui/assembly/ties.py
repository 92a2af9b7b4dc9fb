"""What whole reads say of each residue of a chain, beside the sample's other chains."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.assembly.laying import BETTER_BY, LaidReads
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.sequences.residues import SYMBOLS

# In Da: more than any one residue, so that a read is the chain's by two differences or more.
_TWO_RESIDUES = 190  # physical


class Ties(NamedTuple):
    """By place, the summed weights of reads.

    `holding` have the residue, and fit no other chain better. Of those, `tied` fit this chain
    best, and `anchored` do so by more than one residue. `against` fit no other chain better and
    have the commonest other residue, and `tied_against` fit this chain best for all that.
    `of_others` lie there and fit another chain better.
    """

    holding: Doubles
    tied: Doubles
    anchored: Doubles
    against: Doubles
    tied_against: Doubles
    of_others: Doubles

    @classmethod
    def of(cls, laid: LaidReads, leads: Doubles, size: int) -> "Ties":
        """`leads` has for each read the mass by which it fits this chain better than any other."""
        lead = leads[laid.reads]

        def commonest(chosen: NDArray[np.bool_]) -> Doubles:
            _, places, codes, weights, _ = laid.take(chosen)
            counts = np.bincount(places * SYMBOLS + codes, weights, size * SYMBOLS)
            return counts.reshape(size, SYMBOLS).max(axis=1).astype(float)

        return cls(
            holding=commonest(laid.agrees & (lead > -BETTER_BY)),
            tied=commonest(laid.agrees & (lead > BETTER_BY)),
            anchored=commonest(laid.agrees & (lead > _TWO_RESIDUES)),
            against=commonest(~laid.agrees & (lead > -BETTER_BY)),
            tied_against=commonest(~laid.agrees & (lead > BETTER_BY)),
            of_others=commonest(lead <= -BETTER_BY),
        )


def chain_ties(sample: Sample, sequences: Sequence[str]) -> list[Ties]:
    """For each of a sample's chains."""
    laid = [LaidReads.of(sample, sequence) for sequence in sequences]
    masses = np.array([each.agreeing_mass(sample) for each in laid])
    return [
        Ties.of(
            laid[row], masses[row] - np.delete(masses, row, 0).max(axis=0, initial=0), len(each)
        )
        for row, each in enumerate(sequences)
    ]
