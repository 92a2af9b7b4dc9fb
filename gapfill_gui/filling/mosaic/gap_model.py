"""The probability of any fill of one gap, from homologs alone."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.mosaic.beam import Beam, score_fills
from gapfill_gui.filling.mosaic.features import GapView
from gapfill_gui.filling.mosaic.network import EncodedGap, MosaicNetwork
from gapfill_gui.sequences.lengths import LONGEST_FILL
from gapfill_gui.sequences.residues import ALPHABET, ISOLEUCINE, LEUCINE, encode, spell

# This bounds the memory of scoring.
_FILLS_AT_ONCE = 1024  # by hand
# The most places of a fill at which both I and L are tried.
_OPEN_LEUCINES = 5  # by hand


def is_plain(fill: str) -> bool:
    """Whether the network can score a fill: it has only the 20 residues, and is not too long."""
    return 0 < len(fill) <= LONGEST_FILL and not fill.strip(ALPHABET)


class GapModel:
    """The network at one gap: the prior over its fills, before any mass or evidence.

    `lengths` is the probability of each length, among those that the gap permits.
    """

    def __init__(self, network: MosaicNetwork, view: GapView, permitted: NDArray[np.int_]) -> None:
        self.network, self.view = network, view
        self._embedded = network.embed_homologs(view.inputs)
        self._encoded: dict[int, EncodedGap] = {}
        self.lengths = np.zeros(LONGEST_FILL + 1)
        self.lengths[permitted] = 1
        if len(permitted) > 1:
            self.lengths *= network.length_probabilities(view.inputs, self._embedded)
            self.lengths /= self.lengths.sum()

    def encoded(self, length: int) -> EncodedGap:
        if length not in self._encoded:
            inputs = self.view.at_length(length)
            self._encoded[length] = self.network.encode(self.view.inputs, self._embedded, inputs)
        return self._encoded[length]

    def beam(self, length: int) -> Beam:
        """A beam at the gap's first place."""
        return Beam(self.network, self.encoded(length), self.view.preceding)

    def consensus_fills(self) -> list[str]:
        """The likeliest residue at each place, for each length that has been tried."""
        return [spell(gap.profile.argmax(axis=1)) for gap in self._encoded.values()]

    def probabilities(self, fills: Sequence[str], either_leucine: bool = False) -> Doubles:
        """The prior of each plain fill; with `either_leucine`, of all its I/L spellings."""
        by_length = defaultdict(list)
        for row in sorted(range(len(fills)), key=fills.__getitem__):
            if self.lengths[len(fills[row])]:
                by_length[len(fills[row])].append(row)
        result = np.zeros(len(fills))
        for length, rows in by_length.items():
            for start in range(0, len(rows), _FILLS_AT_ONCE):
                part = rows[start : start + _FILLS_AT_ONCE]
                codes = encode("".join(fills[row] for row in part)).reshape(-1, length)
                scores = score_fills(self.beam(length), codes, either_leucine)
                result[part] = self.lengths[length] * scores
        return result

    def spellings(self, fill: str, measured: Sequence[int] = ()) -> list[str]:
        """The fill with I and with L at the `measured` places, and those that are most open."""
        profile = self.encoded(len(fill)).profile
        log_odds_of_i = np.log(profile[:, ISOLEUCINE] / profile[:, LEUCINE])
        closed = np.abs(log_odds_of_i)
        closed[[*measured]] = -1
        places = [place for place, residue in enumerate(fill) if residue in "IL"]
        letters = list(fill)
        for rank, place in enumerate(sorted(places, key=closed.__getitem__)):
            likelier = "I" if log_odds_of_i[place] > 0 else "L"
            letters[place] = "IL" if rank < _OPEN_LEUCINES else likelier
        return ["".join(spelling) for spelling in product(*letters)]
