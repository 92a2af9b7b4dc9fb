"""The features of a sequence, place by place. Cutting and classifying share them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.sequence.network import CELL, Matrix, cell_count, convolve, pack
from gapfill_gui.cath.sequence.votes import cast_votes
from gapfill_gui.common.layers import Weights
from gapfill_gui.common.parallel.cores import thread_count

# Set by hand: the sequences that one thread convolves at a time.
_SHARE = 8


@dataclass(frozen=True, eq=False)
class SequenceFeatures:
    """A sequence's residue `codes`, its `cells` from `convolve`, and its k-mers' `votes`."""

    codes: NDArray[np.uint8]
    cells: Matrix
    votes: NDArray[np.uint16]

    def __len__(self) -> int:
        return len(self.codes)

    def part(self, start: int, stop: int) -> "SequenceFeatures":
        cells = self.cells[start // CELL : cell_count(stop)]
        return SequenceFeatures(self.codes[start:stop], cells, self.votes[start:stop])


def sequence_features(
    weights: Weights, sequences: Sequence[NDArray[np.uint8]]
) -> list[SequenceFeatures]:
    packed, starts = pack(sequences)
    votes = cast_votes(weights["votes"], packed)
    return [
        SequenceFeatures(codes, cells, votes[start : start + len(codes)])
        for codes, cells, start in zip(sequences, _cells(weights, sequences), starts, strict=True)
    ]


def _cells(weights: Weights, sequences: Sequence[NDArray[np.uint8]]) -> list[Matrix]:
    """In shares of a fixed size, so that no digit depends on the number of cores."""
    if len(sequences) <= _SHARE:
        return convolve(weights, sequences)
    shares = [sequences[start : start + _SHARE] for start in range(0, len(sequences), _SHARE)]
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(chain.from_iterable(pool.map(partial(convolve, weights), shares)))
