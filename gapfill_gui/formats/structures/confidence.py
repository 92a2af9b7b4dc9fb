"""Telling a predictor's confidence (pLDDT) from the B-factors whose column it borrows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.structures.geometry import length
from gapfill_gui.structures.types import Coordinates

# All set by hand. Hardly a residue has a lower pLDDT than the first, and some reach the second.
_LOWEST_PLDDT = 10
_LOWEST_BEST_PLDDT = 25
# With fewer different values than this, the column holds marks or placeholders.
_FEWEST_VALUES = 5
# The share of residues whose backbone atoms have one value, if the file gives one a residue.
_ONE_A_RESIDUE = 0.95
# The least median of values that are not known for pLDDT by their trend alone.
_TYPICAL_PLDDT = 50
# The least correlation with closeness to the centre, for values a residue and values an atom.
_RESIDUE_TREND = -0.1
_ATOM_TREND = 0.2


def plddt_scale(
    values: NDArray[np.float32], chains: Sequence[Coordinates], predicted: bool | None
) -> int | None:
    """What multiplies the column into pLDDT (1 or 100), or None if it holds something else.

    `values` is [residue, (N, CA, C)] for the C-alpha atoms in `chains`, end to end, and
    `predicted` is what the header declares. Otherwise the numbers decide: confidence falls away
    from a chain's centre, where B-factors rise, and most predictors give one value a residue.
    """
    alphas = values[:, 1]
    if predicted is False or not 0 <= alphas.min() < alphas.max() <= 100:
        return None
    scale = 100 if alphas.max() <= 1 else 1
    lowest, typical, highest = np.percentile(alphas, (2, 50, 100)) * scale
    if lowest < _LOWEST_PLDDT or highest < _LOWEST_BEST_PLDDT:
        return None
    if predicted:
        return scale
    radii = np.concatenate([length(points - points.mean(axis=0)) for points in chains])
    if len(np.unique(alphas)) < _FEWEST_VALUES or not radii.std():
        return None
    trend = np.corrcoef(alphas, -radii)[0, 1]
    one_a_residue = (values == alphas[:, None]).all(axis=1).mean() > _ONE_A_RESIDUE
    if scale == 100 or one_a_residue:
        # An extended chain has no trend. Grouped B-factors are also one a residue, but they trail
        # off upwards, where confidence crowds under its best value and trails off downwards.
        crowded = typical > _TYPICAL_PLDDT and highest - typical < (typical - lowest) / 2
        return scale if trend > _RESIDUE_TREND or crowded else None
    return scale if trend > _ATOM_TREND and typical > _TYPICAL_PLDDT else None
