"""Telling a predictor's confidence (pLDDT) from the B-factors whose column it borrows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.structures.geometry import length
from gapfill_gui.structures.types import Coordinates


def plddt_scale(
    values: NDArray[np.float32], chains: Sequence[Coordinates], predicted: bool | None
) -> int | None:
    """What multiplies the column into pLDDT (1 or 100), or None if it holds something else.

    `values` is [residue, (N, CA, C)] for the C-alpha atoms in `chains`, end to end, and
    `predicted` is what the header says. Without a header the numbers decide: confidence falls away
    from a chain's centre, where B-factors rise, and most predictors give one value a residue.
    """
    alphas = values[:, 1]
    if predicted is False or not 0 <= alphas.min() < alphas.max() <= 100:
        return None
    scale = 100 if alphas.max() <= 1 else 1
    lowest, typical, highest = np.percentile(alphas, (2, 50, 100)) * scale
    if lowest < 10 or highest < 25:
        return None
    if predicted:
        return scale
    radii = np.concatenate([length(points - points.mean(axis=0)) for points in chains])
    if len(np.unique(alphas)) < 5 or not radii.std():
        return None
    trend = np.corrcoef(alphas, -radii)[0, 1]
    one_a_residue = (values == alphas[:, None]).all(axis=1).mean() > 0.95
    if scale == 100 or one_a_residue:
        # Grouped B-factors are also one a residue, but do not crowd under a ceiling of 100.
        crowded = typical > 80 and highest - typical < (typical - lowest) / 2
        return scale if trend > -0.1 or crowded else None
    return scale if trend > 0.2 and typical > 50 else None
