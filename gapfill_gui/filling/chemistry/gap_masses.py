"""What one gap's mass says of the sample's chemistry, judged by what its nearest homologs hold.

This comes before any gap is filled, so a cheap model stands in for the network: the fill is one of
the homologs' segments, or else anything.
"""

from collections.abc import Mapping

import numpy as np

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.chemistry.counts import RATED
from gapfill_gui.filling.chemistry.rates import LEVELS
from gapfill_gui.filling.mass_target import MassTarget
from gapfill_gui.filling.results import MassSlip

# The chance that the fill is one of the segments. Any other is spread over so many Da, and peptide
# masses cluster in this share of each dalton.
_HELD = 0.5  # by hand
_SPREAD = 80  # by hand
_CLUSTERED = 0.15  # by hand
# The rate at which a mutation passes for each change: a homolog's N is often the sample's D.
_MIMICKED = {
    "oxidation": 0.005,
    "deamidation": 0.03,
    "isotope_error": 0.01,
    "wide_error": 0.01,
    "rounding": 0.02,
}  # by hand
# Likewise for a treatment, which may weigh as much as an inserted G, or as D in place of G.
_MIMICKED_TREATMENT = 0.005  # by hand
_SLIPS = {
    "isotope_error": (MassSlip.ISOTOPE_HIGH, MassSlip.ISOTOPE_LOW),
    "wide_error": (MassSlip.OUTSIDE_TOLERANCE,),
    "rounding": (MassSlip.ROUNDED,),
}


def log_likelihoods(target: MassTarget, segments: Mapping[str, float]) -> Doubles | None:
    """[treatment, and a level of each of `LEVELS`]: of the gap's mass. None if it says nothing.

    `target` has the usual rates, and `segments` have weights that add up to 1.
    """
    fills, prior = [*segments], target.prior
    variants, slips = target.explain(fills)
    if not slips:
        return None
    weights = _HELD * variants.weights * np.array([*segments.values()])[variants.rows]
    # Each factor below replaces the usual rate, which is in the weights, by each level in turn.
    chances = np.array([chance for _, chance in prior.rates.treatments] or [1.0])
    is_own = variants.treatments[:, None] == np.arange(len(chances))
    own_or_mimicked = np.where(is_own, 1, _MIMICKED_TREATMENT) / chances[variants.treatments, None]
    joint = weights[:, None] * np.where(variants.treated[:, None] > 0, own_or_mimicked, 1)
    for name, levels in LEVELS.items():
        usual, rates = getattr(prior.rates, name), np.array(levels.rates)
        factors = np.ones((len(slips), len(rates)))
        if name in RATED and usual:
            modification, residue = RATED[name]
            changed = prior.sets[variants.sets, prior.modifications.index(modification)]
            sites = np.array([fills[row].count(residue) for row in variants.rows])
            factors = _rate_factors(changed, sites, rates, usual, _MIMICKED[name])
        elif name in _SLIPS and _SLIPS[name][0] in target.slip_shares:
            changed = np.array([slip in _SLIPS[name] for slip in slips], int)
            factors = _rate_factors(changed, np.ones_like(changed), rates, usual, _MIMICKED[name])
        joint = np.einsum("v...,vl->v...l", joint, factors)
    anything = (1 - _HELD) / _SPREAD / min(max(2 * target.window, _CLUSTERED), 1)
    return np.log(joint.sum(axis=0) + anything)


def _rate_factors(
    changed: np.ndarray, sites: np.ndarray, rates: Doubles, usual: float, mimicked: float
) -> Doubles:
    """[variant, level]: the binomial likelihood at each of `rates`, over that at the usual rate."""
    unchanged = (sites - changed).clip(0)[:, None]
    return ((rates + mimicked) / usual) ** changed[:, None] * (
        (1 - rates) / (1 - usual)
    ) ** unchanged
