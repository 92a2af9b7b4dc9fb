"""The likeliest runs of residues that have a given mass."""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.filling.mass_target import Doubles, MassTarget
from gapfill_gui.sequences.alphabet import BACKGROUND, LOG_BACKGROUND, VISIBLE
from gapfill_gui.sequences.residues import spell

_MOST_BINS = 300_000
_MODIFIED_ODDS = 0.05
# Peptide masses bunch into about a quarter of each dalton.
_MEAN_RESIDUE, _BUNCHING = 110, 4


class Lattice:
    """A grid over the mass that a fill has still to make up.

    Each point is worth the summed probability of all the ways on from it, for residues at their
    natural frequencies and with any `gains` that cleavages earn on the way.
    """

    def __init__(self, masses: Doubles, total: float, window: float, shifts: Doubles) -> None:
        """`shifts` are what variable modifications may add, the first being 0."""
        self.step = max(min(window / 5, 0.1), total / _MOST_BINS)
        self._strides = np.rint(masses[VISIBLE] / self.step).astype(int)
        self._zero = int(self._strides.max() + (window + 1 - shifts.min()) / self.step)
        size = self._zero + int((total + window + 1) / self.step)
        self._ends, self.gains = np.zeros(size), np.zeros(size)
        # Each stride is rounded, and the errors add up over a fill.
        slack = window + self.step * (1 + np.sqrt(total / _MEAN_RESIDUE) / 2)
        for shift in shifts[::-1]:
            self._ends[self.between(shift - slack, shift + slack)] = _MODIFIED_ODDS if shift else 1
        self._worth: Doubles | None = None

    @classmethod
    def of(cls, target: MassTarget) -> "Lattice":
        return cls(target.pieces.masses, target.value, target.window, target.pieces.set_shifts)

    def _points(self, remaining: Doubles | float) -> NDArray[np.int_]:
        points = np.rint(np.divide(remaining, self.step)).astype(int) + self._zero
        return points.clip(0, len(self._ends) - 1)

    def between(self, least: float, most: float) -> slice:
        """The points of a range of remaining mass. Set `gains` before asking anything else."""
        first, last = (max(round(mass / self.step) + self._zero, 0) for mass in (least, most))
        return slice(first, last + 1)

    def _solved(self) -> Doubles:
        if self._worth is None:
            worth, odds = self._ends.copy(), np.exp(self.gains)
            # No residue is lighter than a block, so that a block needs only those before it.
            block = int(self._strides.min())
            for start in range(int(self._strides.max()), len(worth), block):
                stop = min(start + block, len(worth))
                ways = np.zeros(stop - start)
                for stride, share in zip(self._strides.tolist(), BACKGROUND[VISIBLE], strict=True):
                    ways += share * worth[start - stride : stop - stride]
                worth[start:stop] += ways * odds[start:stop]
            self._worth = worth
        return self._worth

    def log_mean_gain(self, remaining: float) -> float:
        """The log of the likelihood ratio, averaged over all runs of that mass."""
        # Without gains, about this share of random runs would stop within the window.
        stopping = min(self._ends.sum() * self.step * _BUNCHING, 1.5) / _MEAN_RESIDUE
        worth = float(self._solved()[self._points(remaining)])
        return float(np.log(worth / stopping + 1e-300))

    def reachable(self, remaining: Doubles) -> NDArray[np.bool_]:
        return self._solved()[self._points(remaining)] > 0

    def complete(self, remaining: Doubles) -> NDArray[np.bool_]:
        return self._ends[self._points(remaining)] > 0

    def likeliest(self, remaining: float, count: int) -> list[str]:
        """Up to `count` runs of that mass, best first."""
        worth, found = self._solved(), {}
        points, scores = self._points(np.array([remaining])), np.zeros(1)
        spelled = np.empty((1, 0), np.uint8)
        while len(points):
            for row in np.flatnonzero(self._ends[points]):
                found[spell(spelled[row])] = scores[row] + np.log(self._ends[points[row]])
            following = (points[:, None] - self._strides).clip(0)
            parents, residues = np.nonzero(worth[following])
            points, earned = following[parents, residues], scores[parents]
            earned = earned + LOG_BACKGROUND[VISIBLE[residues]]
            kept = np.argsort(-earned - np.log(worth[points]), kind="stable")[: 2 * count]
            points = points[kept]
            scores = earned[kept] + self.gains[points] * (self._ends[points] == 0)
            spelled = np.column_stack([spelled[parents[kept]], VISIBLE[residues[kept]]])
        return sorted(found, key=lambda run: -found[run])[:count]
