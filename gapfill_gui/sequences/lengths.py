"""Which lengths a gap may have, before homologs are asked."""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.sequences.types import Gap

# The most residues in a fill: 12 kDa of glycine, or 23 kDa of average residues.
LONGEST_FILL = 210  # by hand

# The centre and scale of `mass_density` for one residue, in Da. They are close to the mean and
# the standard deviation of a residue's mass in natural proteins.
_CENTRE = 110.5  # by hand, refit
_SCALE = 30.0  # by hand, refit
_DEGREES_OF_FREEDOM = 8  # by hand, refit
# The density of Student's t at 0, for that many degrees of freedom.
_PEAK_DENSITY = 0.387  # derived


def permitted_lengths(gap: Gap) -> NDArray[np.int_]:
    """The lengths that the gap's description allows, rising."""
    least, most = gap.lengths or (1, LONGEST_FILL)
    return np.arange(max(least, 1), max(least, min(most, LONGEST_FILL), 1) + 1)


def mass_density(mass: float, lengths: NDArray[np.int_]) -> NDArray[np.float64]:
    """How often a random peptide of each length has about that mass, per Da.

    This is Student's t. Its tails are heavy, since glycine linkers and aromatic loops are common.
    """
    scale = _SCALE * np.sqrt(lengths)
    deviation = (mass - _CENTRE * lengths) / scale
    falloff = (1 + deviation**2 / _DEGREES_OF_FREEDOM) ** (-(_DEGREES_OF_FREEDOM + 1) / 2)
    return _PEAK_DENSITY * falloff / scale
