"""The chance that the rest of a fill can still reach the gap's mass."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gapfill_gui.filling.mass_target import Doubles, MassTarget, normal_density

_BROAD_SHARE = 0.15


class MassGrid:
    """Masses as whole steps of about 1 Da, which residues lie very near, and a small defect."""

    def __init__(self, target: MassTarget) -> None:
        masses, modified = target.pieces.masses, target.pieces.modified
        self.unit = masses[~modified].sum() / np.floor(masses[~modified]).sum()
        self.steps = np.rint(masses / self.unit).astype(int).clip(0)
        self.defects = masses - self.steps * self.unit
        self.defect_variance = float(self.defects[~modified].var())
        self.slack = target.window + 3 * np.abs(self.defects[modified]).max(initial=0)


class Reach:
    """A backward table over place and mass, for residues drawn from a profile.

    Each cell of 1 Da keeps the mean and variance of the exact masses in it. That tells nearly as
    much as cells of 0.01 Da would, for a thirtieth of the work.
    """

    def __init__(self, target: MassTarget, grid: MassGrid, profile: NDArray[np.floating]) -> None:
        self._target, self._grid, self._length = target, grid, len(profile)
        spread = int(grid.slack + 1.3 * grid.defect_variance**0.5 * self._length + 0.5)
        self._offsets = np.arange(-spread, spread + 1)
        size, lead = round(target.value / grid.unit) + spread + 2, grid.steps.max()
        # Probability, and its first and second moments of defect. The last cell stays empty.
        padded = np.zeros((self._length + 1, 3, lead + size))
        padded[-1, 0, lead] = 1
        shifted = sliding_window_view(padded, size - 1, axis=2)
        one, none, defect = np.ones_like(grid.defects), np.zeros_like(grid.defects), grid.defects
        binomials = np.array([[one, none, none], [defect, one, none], [defect**2, 2 * defect, one]])
        for place in reversed(range(1, self._length)):
            mixing = binomials * (profile[place, target.pieces.residues] * target.pieces.odds)
            later = shifted[place + 1][:, lead - grid.steps].reshape(-1, size - 1)
            padded[place, :, lead:-1] = mixing.reshape(3, -1) @ later
        self._table = padded[:, :, lead:]

    def likelihood(self, place: int, needed: Doubles) -> Doubles:
        """The density of the places from `place` on weighing `needed`."""
        left = self._length - place
        if not left:
            return self._target.density(needed)
        cells = np.rint(needed / self._grid.unit).astype(int)[..., None] + self._offsets
        last = self._table.shape[2] - 1
        chance, first, second = self._table[place][
            :, np.where((cells < 0) | (cells > last), last, cells)
        ]
        mean = first / (chance + 1e-300)
        variance = np.abs(second / (chance + 1e-300) - mean**2) + self._target.variance
        error = needed[..., None] - cells * self._grid.unit - mean
        # One composition may fill a cell; the broad part keeps the others within reach.
        broad = variance + (left - 1) * self._grid.defect_variance
        density = (1 - _BROAD_SHARE) * normal_density(error, variance)
        return (chance * (density + _BROAD_SHARE * normal_density(error, broad))).sum(axis=-1)
