"""The fragment masses of many scans, pooled into distinct peaks, and how unlikely a match is."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.evidence.lattice import CLUSTER_WIDTH

# In Da: the error that even a light fragment has, beside that in proportion to its mass.
_LEAST_ERROR = 0.0015  # by hand
# Errors follow Student's t with so many degrees of freedom, as far as so many standard errors.
_DEGREES = 4  # by hand
WIDEST_MATCH = 4  # by hand
# Masses within so many standard errors are averaged into one peak.
_MERGED = 2  # by hand
# A peak competes with those at least as high within so many Da.
_CROWDING_REACH = 150  # by hand
# Heights are graded as the upper half, quarter, eighth and so on, down to so few peaks.
_FEWEST_IN_GRADE = 30  # by hand


class PeakMatches(NamedTuple):
    """For each mass sought: the index of the nearest peak, and the odds that it is no chance.

    `odds` compares the density of the peak's error with that of peaks as high around it. It is 0
    where no peak is near.
    """

    peaks: NDArray[np.int_]
    odds: Doubles


class PeakPool:
    """Distinct neutral `masses` in rising order, each with the `counts` of fragments behind it.

    Pooling more scans adds peaks of every kind. So a match is judged only against peaks that are
    seen as often: rare ones, which crowd the pool, take nothing from a common one.
    """

    def __init__(self, masses: Doubles, weights: Doubles, relative_error: float) -> None:
        """`weights` are about 1 a fragment, and more for an intense one."""
        self._relative_error = relative_error
        order = np.argsort(masses)
        masses, weights = masses[order], weights[order]
        starts, stops = neighbourhoods(masses, _MERGED * self.error(masses))
        heights = sums_between(weights, starts, stops)
        tops = summits(heights, starts, stops)
        starts, stops = starts[tops], stops[tops]
        self.counts = stops - starts
        self.masses = sums_between(masses, starts, stops) / self.counts
        self._midpoints = (self.masses[1:] + self.masses[:-1]) / 2
        self.crowding = self._crowding(heights[tops])

    def error(self, masses: Doubles) -> Doubles:
        """The standard error of fragments of these masses, in Da."""
        return np.hypot(self._relative_error * masses, _LEAST_ERROR)

    def _crowding(self, heights: Doubles) -> Doubles:
        """The peaks a Da about each peak, of its grade of height or above.

        Fragments fall in only a part of each dalton, and so do the masses that are sought.
        """
        starts, stops = neighbourhoods(self.masses, _CROWDING_REACH)
        rivals, share = (stops - starts).astype(float), 0.5
        while share * len(heights) >= _FEWEST_IN_GRADE:
            high = heights >= np.quantile(heights, 1 - share)
            rivals[high] = sums_between(high, starts[high], stops[high])
            share /= 2
        return rivals / (2 * _CROWDING_REACH * CLUSTER_WIDTH)

    def match(self, masses: Doubles) -> PeakMatches:
        """`masses` may have any shape, and be NaN."""
        peaks = self._midpoints.searchsorted(masses)
        found = self.masses[peaks]
        error = self.error(found)
        off = np.abs(found - masses) / error
        # The factor is that of Student's density with 4 degrees of freedom.
        density = 0.375 / error * (1 + off**2 / _DEGREES) ** (-(_DEGREES + 1) / 2)
        return PeakMatches(peaks, np.where(off <= WIDEST_MATCH, density / self.crowding[peaks], 0))

    def surprise(self, masses: Doubles) -> Doubles:
        """The odds of a match at each mass on a log scale, on which no match is 0."""
        return np.log1p(self.match(masses).odds)


def neighbourhoods(values: Doubles, reach: Doubles | float) -> tuple[NDArray, NDArray]:
    """For each of some sorted values, the half-open range of those within `reach` of it."""
    return values.searchsorted(values - reach), values.searchsorted(values + reach, "right")


def sums_between(values: NDArray, starts: NDArray, stops: NDArray) -> Doubles:
    totals = np.append(0.0, np.cumsum(values))
    return totals[stops] - totals[starts]


def summits(heights: Doubles, starts: NDArray, stops: NDArray) -> NDArray[np.int_]:
    """The indices that are highest in their own range. Of equals, the last counts."""
    ranks = np.empty(len(heights) + 1, np.int32)
    ranks[np.argsort(heights.round(6), kind="stable")] = np.arange(len(heights))
    highest = np.maximum.reduceat(ranks, np.column_stack([starts, stops]).ravel())[::2]
    return np.flatnonzero(highest == ranks[:-1])
