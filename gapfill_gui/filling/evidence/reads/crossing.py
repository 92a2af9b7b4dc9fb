"""Fills scored by walking through them, from one flank into the other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.filling.mass_target import Doubles
from gapfill_gui.reads.walk import ReadWalk, gains_along
from gapfill_gui.sequences.alphabet import BACKGROUND, padded_codes

_HOPELESS = 18.0
# A residue's gain is lower than this only if no usual misreading explains what the reads have.
_UNEXPLAINED = -3.0
_LONGEST_DIP = 2


@dataclass(frozen=True)
class Crossing:
    """`totals` are log-likelihood ratios. The rest is [fill, place], in the walk's direction."""

    totals: Doubles
    sizes: Sequence[int]
    gains: Doubles
    chances: Doubles
    anchored: NDArray[np.bool_]

    @classmethod
    def of(cls, walk: ReadWalk, goal: str, fills: Sequence[str]) -> "Crossing":
        texts = [(fill[::-1] if walk.backward else fill) + goal for fill in fills]
        along = gains_along(walk, texts, _HOPELESS)
        # The far flank earns something whatever the fill: X shows how much.
        anyway = gains_along(walk, ["X" + goal]).sum() * ~np.isnan(along[:, -1])
        gains = np.nan_to_num(along)
        chances = np.append(BACKGROUND, 0)[padded_codes(texts)] * np.exp(gains)
        anchored = np.cumsum(chances <= 0.5, axis=1) <= _LONGEST_DIP
        return cls(gains.sum(axis=1) - anyway, [*map(len, fills)], gains, chances, anchored)

    def departures(self, row: int) -> Doubles:
        """The log-likelihood of keeping each number of a fill's residues, but not the next."""
        gains, chances = (values[row, : self.sizes[row]] for values in (self.gains, self.chances))
        leaving = np.log((1 - chances).clip(1e-6) / (1 - chances * np.exp(-gains)))
        return np.append(0, np.cumsum(gains)) + np.append(leaving, 0)

    def dissent(self, row: int) -> float:
        return float((_UNEXPLAINED - self.gains[row]).clip(0).sum())

    def shown(self, row: int, anywhere: bool) -> NDArray[np.bool_]:
        """The residues that reads vouch for: those that lead on from the flank, or any."""
        size = self.sizes[row]
        return (self.chances[row, :size] > 0.5) & (anywhere | self.anchored[row, :size])
