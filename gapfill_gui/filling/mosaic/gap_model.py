"""The probability of any fill of one gap, from homologs alone."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.filling.mass_target import Doubles
from gapfill_gui.filling.mosaic.beam import Beam, follow
from gapfill_gui.filling.mosaic.features import GapView
from gapfill_gui.filling.mosaic.network import MosaicNetwork, Template
from gapfill_gui.sequences.lengths import LONGEST_FILL
from gapfill_gui.sequences.residues import ALPHABET, encode

_FILLS_AT_ONCE = 1024
_OPEN_LEUCINES = 5


def is_plain(fill: str) -> bool:
    return 0 < len(fill) <= LONGEST_FILL and not fill.strip(ALPHABET)


class GapModel:
    """`lengths` is the probability of each length, among those that the gap permits."""

    def __init__(self, network: MosaicNetwork, view: GapView, permitted: NDArray[np.int_]) -> None:
        self.network, self.view = network, view
        self._witnesses = network.witnesses(view.inputs)
        self.templates: dict[int, Template] = {}
        self.lengths = np.zeros(LONGEST_FILL + 1)
        self.lengths[permitted] = 1
        if len(permitted) > 1:
            self.lengths *= network.length_probabilities(view.inputs, self._witnesses)
            self.lengths /= self.lengths.sum()

    def template(self, length: int) -> Template:
        if length not in self.templates:
            inputs = self.view.at_length(length)
            self.templates[length] = self.network.template(
                self.view.inputs, self._witnesses, inputs
            )
        return self.templates[length]

    def walk(self, length: int) -> Beam:
        return Beam(self.network, self.template(length), self.view.preceding)

    def probabilities(self, fills: Sequence[str], either_leucine: bool = False) -> Doubles:
        by_length = defaultdict(list)
        for row in sorted(range(len(fills)), key=fills.__getitem__):
            if self.lengths[len(fills[row])]:
                by_length[len(fills[row])].append(row)
        result = np.zeros(len(fills))
        for length, rows in by_length.items():
            for start in range(0, len(rows), _FILLS_AT_ONCE):
                part = rows[start : start + _FILLS_AT_ONCE]
                codes = encode("".join(fills[row] for row in part)).reshape(-1, length)
                result[part] = self.lengths[length] * follow(
                    self.walk(length), codes, either_leucine
                )
        return result

    def spellings(self, fill: str) -> list[str]:
        """The fill with I and with L at the places where homologs leave that most open."""
        profile = self.template(len(fill)).profile
        lean = np.log(profile[:, ALPHABET.index("I")] / profile[:, ALPHABET.index("L")])
        places = sorted((i for i, r in enumerate(fill) if r in "IL"), key=lambda i: abs(lean[i]))
        letters = list(fill)
        for rank, place in enumerate(places):
            letters[place] = "IL" if rank < _OPEN_LEUCINES else "LI"[int(lean[place] > 0)]
        return ["".join(spelling) for spelling in product(*letters)]
