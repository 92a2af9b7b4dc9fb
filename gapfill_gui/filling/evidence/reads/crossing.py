"""Fills scored by walking through them, from one flank into the other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.reads.survey import CONFIRMED_FROM
from gapfill_gui.reads.walk import ReadWalk, log_odds_along
from gapfill_gui.sequences.alphabet import BACKGROUND, padded_codes

# A fill is scored no further once its log-odds are this far behind the best one's.
_HOPELESS = 18.0  # by hand
# A residue's log-odds are lower than this only if no usual misreading explains what the reads have.
_UNEXPLAINED = -3.0  # by hand
# A residue leads on from the flank if at most this many before it are unconfirmed.
_MOST_UNCONFIRMED = 2  # by hand


@dataclass(frozen=True)
class Crossing:
    """What the reads say of some fills, walked in one direction.

    `totals` are the fills' log-likelihood ratios and `lengths` their lengths. The rest is
    [fill, place], in the walk's direction and on into the far flank.
    """

    totals: Doubles
    lengths: Sequence[int]
    log_odds: Doubles
    probabilities: Doubles
    anchored: NDArray[np.bool_]

    @classmethod
    def of(cls, walk: ReadWalk, far_flank: str, fills: Sequence[str]) -> "Crossing":
        """`far_flank` is written in the walk's direction, and `fills` as usual."""
        texts = [(fill[::-1] if walk.backward else fill) + far_flank for fill in fills]
        along = log_odds_along(walk, texts, _HOPELESS)
        given_up = np.isnan(along[:, -1])
        # The far flank earns something whatever the fill: X shows how much.
        anyway = np.where(given_up, 0, log_odds_along(walk, ["X" + far_flank]).sum())
        log_odds = np.nan_to_num(along)
        probabilities = np.append(BACKGROUND, 0)[padded_codes(texts)] * np.exp(log_odds)
        anchored = np.cumsum(probabilities <= CONFIRMED_FROM, axis=1) <= _MOST_UNCONFIRMED
        totals = log_odds.sum(axis=1) - anyway
        return cls(totals, [*map(len, fills)], log_odds, probabilities, anchored)

    def departures(self, row: int) -> Doubles:
        """The log-likelihood of keeping each number of a fill's residues, but not the next."""
        own = row, slice(self.lengths[row])
        log_odds, probabilities = self.log_odds[own], self.probabilities[own]
        background = probabilities * np.exp(-log_odds)
        of_any_other = np.log((1 - probabilities).clip(1e-6) / (1 - background))
        return np.append(0, np.cumsum(log_odds)) + np.append(of_any_other, 0)

    def contradiction(self, row: int) -> float:
        """How far the reads speak against a fill, in log-odds, beyond any usual misreading."""
        return float((_UNEXPLAINED - self.log_odds[row, : self.lengths[row]]).clip(0).sum())

    def confirmed(self, row: int, anywhere: bool) -> NDArray[np.bool_]:
        """The residues that reads confirm: those that lead on from the flank, or any."""
        own = row, slice(self.lengths[row])
        return (self.probabilities[own] > CONFIRMED_FROM) & (anywhere | self.anchored[own])
