"""The likeliest runs of residues that have a given mass."""

from collections.abc import Mapping
from functools import cached_property
from itertools import combinations_with_replacement
from math import prod

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.common.ranges import spread
from gapfill_gui.filling.chemistry.variants import MAX_MODIFICATIONS, ResidueForms
from gapfill_gui.filling.mass_target import MassTarget
from gapfill_gui.sequences.alphabet import BACKGROUND
from gapfill_gui.sequences.residues import ALPHABET, MEAN_RESIDUE_MASS, spell

# The grid has this many points to a tolerance, and a step of at most so many Da, unless it would
# then have too many points.
_POINTS_IN_WINDOW = 5  # by hand
_LONGEST_STEP = 0.1  # by hand
_MOST_POINTS = 300_000  # by hand
# Peptide masses cluster in about this share of each dalton. A window that is wider than a cluster
# counts as at most so many of them.
CLUSTER_WIDTH = 0.25  # by hand
MOST_CLUSTERS = 1.5  # by hand


class Lattice:
    """A grid over the mass that a fill has still to make up, for dynamic programming.

    Each point is worth the summed probability of all the ways on from it (the backward algorithm),
    for residues at their natural frequencies. A cleavage at a point also earns its `log_odds`,
    which must be set before anything is asked.
    """

    def __init__(
        self,
        forms: ResidueForms,
        total: float,
        window: float,
        excesses: Mapping[float, float] | None = None,
    ) -> None:
        """A grid for fills of up to `total` Da, give or take `window`, made of these `forms`.

        `excesses` has the odds that `total` exceeds the sum of a fill's forms by each mass.
        """
        excesses = excesses or {0: 1}
        self.step = max(min(window / _POINTS_IN_WINDOW, _LONGEST_STEP), total / _MOST_POINTS)
        visible = BACKGROUND[forms.residues] > 0
        self._residues = forms.residues[visible]
        self._strides = np.rint(forms.masses[visible] / self.step).astype(int).clip(1)
        self._frequencies = BACKGROUND[self._residues] * forms.shares[visible]
        self._first_frequencies = BACKGROUND[self._residues] * forms.first_shares[visible]
        # The point at which no mass remains. Below it is room for excesses, and for a last stride.
        self._zero = int(self._strides.max() + (window + 1 - min(0, *excesses)) / self.step)
        size = self._zero + int((total + window + 1) / self.step)
        # The odds of a fill that stops at each point.
        self._ends = np.zeros(size)
        self.log_odds = np.zeros(size)
        # Each stride is rounded, and the errors add up over a fill.
        slack = window + self.step * (1 + np.sqrt(total / MEAN_RESIDUE_MASS) / 2)
        for excess in sorted(excesses, key=excesses.__getitem__):
            self._ends[self.between(excess - slack, excess + slack)] = excesses[excess]

    @classmethod
    def of(cls, target: MassTarget) -> "Lattice":
        """For reads: runs of plain residues, which fall short of the mass by any modifications."""
        forms, modified = target.forms, slice(len(ALPHABET), None)
        shifts = (forms.masses - forms.masses[forms.residues])[modified].round(4)
        odds = dict(
            sorted(zip(shifts.tolist(), forms.first_shares[modified].tolist(), strict=True))
        )
        excesses = {
            sum(chosen): prod(odds[shift] for shift in chosen)
            for count in range(MAX_MODIFICATIONS, 0, -1)
            for chosen in combinations_with_replacement(odds, count)
        }
        plain = ResidueForms.plain(forms.masses)
        return cls(plain, target.value, target.window, excesses | target.excesses)

    def _points(self, remaining: Doubles | float) -> NDArray[np.int_]:
        points = np.rint(np.divide(remaining, self.step)).astype(int) + self._zero
        return points.clip(0, len(self._ends) - 1)

    def between(self, least: float, most: float) -> slice:
        """The points of a range of remaining mass."""
        first, last = (max(round(mass / self.step) + self._zero, 0) for mass in (least, most))
        return slice(first, last + 1)

    def raise_about(self, remaining: Doubles, widths: Doubles, log_odds: Doubles) -> None:
        """Give a cleavage at least these log-odds within `widths` of each remaining mass."""
        firsts = self._points(remaining - widths)
        counts = self._points(remaining + widths) + 1 - firsts
        np.maximum.at(self.log_odds, spread(firsts, counts), np.repeat(log_odds, counts))

    @cached_property
    def _worth(self) -> Doubles:
        worth, odds = self._ends.copy(), np.exp(self.log_odds)
        residues = list(zip(self._strides.tolist(), self._frequencies.tolist(), strict=True))
        residues = [(stride, frequency) for stride, frequency in residues if frequency]
        # No residue is lighter than a block, so that a block needs only those before it.
        block = int(self._strides.min())
        for start in range(int(self._strides.max()), len(worth), block):
            stop = min(start + block, len(worth))
            ways = np.zeros(stop - start)
            for stride, frequency in residues:
                ways += frequency * worth[start - stride : stop - stride]
            worth[start:stop] += ways * odds[start:stop]
        return worth

    def log_mean_odds(self, remaining: float) -> float:
        """The log of the cleavages' likelihood ratio, averaged over all runs of that mass."""
        # Without any log-odds, about this share of random runs would stop within the window.
        clusters = min(self._ends.sum() * self.step / CLUSTER_WIDTH, MOST_CLUSTERS)
        stopping = clusters / MEAN_RESIDUE_MASS
        worth = float(self._worth[self._points(remaining)])
        return float(np.log(worth / stopping + 1e-300))

    def reachable(self, remaining: Doubles) -> NDArray[np.bool_]:
        """Whether some run of residues makes up each mass."""
        return self._worth[self._points(remaining)] > 0

    def complete(self, remaining: Doubles) -> NDArray[np.bool_]:
        """Whether a fill may stop with each mass remaining."""
        return self._ends[self._points(remaining)] > 0

    def likeliest(self, remaining: float, count: int) -> list[str]:
        """Up to `count` runs of that mass, best first: a beam guided by each point's worth."""
        worth, found = self._worth, dict[str, float]()
        points, scores = self._points(np.array([remaining])), np.zeros(1)
        spelled = np.empty((1, 0), np.uint8)
        while len(points):
            for row in np.flatnonzero(self._ends[points]):
                run, score = spell(spelled[row]), scores[row] + np.log(self._ends[points[row]])
                found[run] = max(score, found.get(run, score))
            frequencies = self._frequencies if spelled.size else self._first_frequencies
            following = (points[:, None] - self._strides).clip(0)
            parents, forms = np.nonzero(worth[following] * frequencies)
            points, earned = following[parents, forms], scores[parents]
            earned = earned + np.log(frequencies[forms])
            kept = np.argsort(-earned - np.log(worth[points]), kind="stable")[: 2 * count]
            points = points[kept]
            scores = earned[kept] + np.where(self._ends[points] == 0, self.log_odds[points], 0)
            spelled = np.column_stack([spelled[parents[kept]], self._residues[forms[kept]]])
        return sorted(found, key=lambda run: -found[run])[:count]
