"""The chance that the rest of a fill can still reach the gap's mass."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles, normal_density
from gapfill_gui.filling.chemistry.variants import MAX_MODIFICATIONS, SEARCHED_FROM
from gapfill_gui.filling.mass_target import MassTarget
from gapfill_gui.sequences.residues import ALPHABET

# One composition may fill a cell. This share of the cell's density is spread as widely as random
# residues would spread it, which keeps the other compositions within reach.
_BROAD_SHARE = 0.15  # by hand
# Cells are searched as far as this many standard deviations of mass defect for each residue.
_DEFECT_DEVIATIONS = 1.3  # by hand
# A cell holds moments 0, 1 and 2 of the mass defect, the first of them being its probability.
_MOMENTS = 3


class MassGrid:
    """Residue masses as whole `steps` of about 1 Da, which they lie very near, and `defects`.

    `slack` is how far from the gap's mass the tolerance and modifications can take a fill, in Da.
    `excesses` are those of the target that are worth a search.
    """

    def __init__(self, target: MassTarget) -> None:
        masses = target.forms.masses
        plain, modified = slice(len(ALPHABET)), slice(len(ALPHABET), None)
        self.unit = masses[plain].sum() / np.floor(masses[plain]).sum()
        self.steps = np.rint(masses / self.unit).astype(int).clip(0)
        self.defects = masses - self.steps * self.unit
        self.defect_variance = float(self.defects[plain].var())
        largest_defect = np.abs(self.defects[modified]).max(initial=0)
        self.slack = target.window + MAX_MODIFICATIONS * largest_defect
        self.excesses = {
            excess: share for excess, share in target.excesses.items() if share >= SEARCHED_FROM
        }


class BackwardTable:
    """The backward algorithm over place and mass, for residues drawn from a profile.

    Each cell of 1 Da keeps the mean and variance of the exact masses in it. That tells nearly as
    much as cells of 0.01 Da would, for a thirtieth of the work.
    """

    def __init__(self, target: MassTarget, grid: MassGrid, profile: NDArray[np.floating]) -> None:
        self._target, self._grid, self._length = target, grid, len(profile)
        defects = _DEFECT_DEVIATIONS * grid.defect_variance**0.5 * self._length
        spread = int(grid.slack + defects + 0.5)
        self._offsets = np.arange(-spread, spread + 1)
        # The cell of no mass. An excess counts as one more residue, which may weigh less than that.
        self._zero = -min(0, *(round(excess / grid.unit) for excess in grid.excesses))
        cells = self._zero + round(max(target.value, *grid.excesses) / grid.unit) + spread + 1
        # [place, moment, cell], after a margin for negative masses and before one empty cell.
        margin = grid.steps.max()
        padded = np.zeros((self._length + 1, _MOMENTS, margin + cells + 1))
        for excess, share in grid.excesses.items():
            step = round(excess / grid.unit)
            moments = (excess - step * grid.unit) ** np.arange(_MOMENTS)
            padded[self._length, :, margin + self._zero + step] += share * moments
        shifted = sliding_window_view(padded, cells, axis=2)
        # The moments of a sum, from those of its parts: the binomial theorem.
        one, none, defect = np.ones_like(grid.defects), np.zeros_like(grid.defects), grid.defects
        binomials = np.array([[one, none, none], [defect, one, none], [defect**2, 2 * defect, one]])
        for place in reversed(range(1, self._length)):
            mixing = binomials * (profile[place, target.forms.residues] * target.forms.shares)
            later = shifted[place + 1][:, margin - grid.steps].reshape(-1, cells)
            padded[place, :, margin:-1] = mixing.reshape(_MOMENTS, -1) @ later
        self._table, self._empty_cell = padded[:, :, margin:], cells

    def likelihood(self, place: int, needed: Doubles) -> Doubles:
        """The density, per Da, of the places from `place` on weighing `needed`."""
        remaining = self._length - place
        if not remaining:
            excesses = self._grid.excesses.items()
            return np.sum([share * self._target.density(needed - by) for by, share in excesses], 0)
        needed = needed + self._zero * self._grid.unit
        cells = np.rint(needed / self._grid.unit).astype(int)[..., None] + self._offsets
        outside = (cells < 0) | (cells > self._empty_cell)
        chance, first, second = self._table[place][:, np.where(outside, self._empty_cell, cells)]
        mean = first / (chance + 1e-300)
        variance = np.abs(second / (chance + 1e-300) - mean**2) + self._target.variance
        error = needed[..., None] - cells * self._grid.unit - mean
        broad = variance + (remaining - 1) * self._grid.defect_variance
        density = (1 - _BROAD_SHARE) * normal_density(error, variance)
        return (chance * (density + _BROAD_SHARE * normal_density(error, broad))).sum(axis=-1)
