"""Which lengths a gap may have, before homologs are asked."""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.sequences.types import Gap

LONGEST_FILL = 210  # 12 kDa of glycine

# Mean and spread of a residue's mass in natural proteins, in Da.
_MEAN_MASS, _MASS_SPREAD = 110.5, 30.0


def permitted_lengths(gap: Gap) -> NDArray[np.int_]:
    least, most = gap.lengths or (1, LONGEST_FILL)
    return np.arange(max(least, 1), max(least, min(most, LONGEST_FILL), 1) + 1)


def mass_density(mass: float, lengths: NDArray[np.int_]) -> NDArray[np.float64]:
    """How often a random peptide of each length has about that mass, per Da.

    The tails are heavy, since glycine linkers and aromatic loops are common.
    """
    spread = _MASS_SPREAD * np.sqrt(lengths)
    deviation = (mass - _MEAN_MASS * lengths) / spread
    return 0.387 * (1 + deviation**2 / 8) ** -4.5 / spread
