"""The likelihood of a gap's mass under any fill, summed over its modifications and mass slips."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from statistics import NormalDist

import numpy as np

from gapfill_gui.common.probabilities import Doubles, normal_density
from gapfill_gui.filling.chemistry.variants import ModificationPrior, ResidueForms, Variants
from gapfill_gui.filling.results import MassSlip
from gapfill_gui.sequences.chemistry import Chemistry, MassScale
from gapfill_gui.sequences.modifications import PlacedModification
from gapfill_gui.sequences.residues import ISOTOPE_STEP
from gapfill_gui.sequences.types import GapMass

# A mass's error is normal but for this share, which is uniform within the tolerance.
_FLAT_SHARE = 0.2  # by hand
# How many standard errors a tolerance spans: fewer for a mass with so few decimals that rounding
# fills the tolerance.
_ERRORS_IN_TOLERANCE = 4  # by hand
_ERRORS_IN_TOLERANCE_IF_ROUNDED = 2  # by hand
_ROUNDED_DECIMALS = 2  # by hand
# "Just outside the tolerance" is within this many times it.
WIDEST_ERROR = 3  # by hand
# The share of isotope errors that make a gap too heavy: it is the heavier fragment that is misread.
_ISOTOPE_HIGH_SHARE = 0.7  # by hand
# A peptide's exact mass exceeds its nominal mass by this share, give or take this many Da for the
# square root of its mass.
_MASS_DEFECT = 0.0005  # derived from the residues' formulas and frequencies
_MASS_DEFECT_SPREAD = 0.0025  # derived, likewise
# Room for the rounding of a sum of floats at the very edge of the tolerance, in Da.
_EDGE = 1e-6  # by hand


def _slip_errors(slip: MassSlip | None, errors: Doubles, scale: MassScale) -> Doubles:
    """What remains of fills' `errors` once an isotope error is allowed for."""
    step = round(ISOTOPE_STEP) if scale.kind == "nominal" else ISOTOPE_STEP
    return errors + step * ((slip is MassSlip.ISOTOPE_HIGH) - (slip is MassSlip.ISOTOPE_LOW))


def slip_between(
    mass: GapMass, chemistry: Chemistry, fill: str, modifications: Sequence[PlacedModification]
) -> MassSlip | None:
    """The slip that would part a gap's mass from a fill's. None if they agree, or if none would."""
    scale, window = chemistry.scale(mass), chemistry.window(mass) + _EDGE
    error = np.array(scale.weigh(fill, modifications) - mass.value)
    if abs(error) <= window:
        return None
    if scale.kind == "nominal":
        exact = replace(scale, kind="monoisotopic").weigh(fill, modifications)
        if abs(round(exact) - mass.value) <= window:
            return MassSlip.ROUNDED
    if scale.kind != "average":
        for slip in (MassSlip.ISOTOPE_HIGH, MassSlip.ISOTOPE_LOW):
            if abs(_slip_errors(slip, error, scale)) <= window:
                return slip
    is_near = scale.kind != "nominal" and abs(error) <= WIDEST_ERROR * window
    return MassSlip.OUTSIDE_TOLERANCE if is_near else None


class MassTarget:
    """A gap's measured mass, and the likelihood that it gives each fill.

    `window` is the tolerance in Da. `slip_shares` has the prior of each slip that such a mass may
    have, and of None, which is no slip.
    """

    def __init__(self, mass: GapMass, prior: ModificationPrior) -> None:
        chemistry, rates = prior.chemistry, prior.rates
        self._mass, self.prior, self.scale = mass, prior, chemistry.scale(mass)
        self.value, self.window = mass.value, chemistry.window(mass)
        rounded = mass.decimals <= _ROUNDED_DECIMALS
        errors = _ERRORS_IN_TOLERANCE_IF_ROUNDED if rounded else _ERRORS_IN_TOLERANCE
        self.variance = (self.window / errors) ** 2

        is_nominal = self.scale.kind == "nominal"
        isotope = 0 if self.scale.kind == "average" else rates.isotope_error
        wide = 0 if is_nominal else rates.wide_error
        rounding = rates.rounding if is_nominal else 0
        shares = {
            None: (1 - isotope) * (1 - wide) * (1 - rounding),
            MassSlip.ROUNDED: (1 - isotope) * rounding,
            MassSlip.OUTSIDE_TOLERANCE: (1 - isotope) * wide,
            MassSlip.ISOTOPE_HIGH: isotope * _ISOTOPE_HIGH_SHARE,
            MassSlip.ISOTOPE_LOW: isotope * (1 - _ISOTOPE_HIGH_SHARE),
        }
        self.slip_shares = {slip: share for slip, share in shares.items() if share}

    @cached_property
    def forms(self) -> ResidueForms:
        return self.prior.forms(self.scale)

    @cached_property
    def excesses(self) -> dict[float, float]:
        """The slips as a search sees them: by how much the mass may exceed a fill's, how often."""
        found: dict[float, float] = defaultdict(float)
        for slip, share in self.slip_shares.items():
            if slip is MassSlip.ROUNDED:
                defect = NormalDist(
                    _MASS_DEFECT * self.value, _MASS_DEFECT_SPREAD * abs(self.value) ** 0.5 + _EDGE
                )
                for whole in range(max(round(defect.mean) - 1, 0), round(defect.mean) + 2):
                    found[whole] += share * (defect.cdf(whole + 0.5) - defect.cdf(whole - 0.5))
            elif slip is MassSlip.OUTSIDE_TOLERANCE:
                for side in (-1, 1):
                    found[side * self.window * (1 + WIDEST_ERROR) / 2] += share / 2
            else:
                found[float(_slip_errors(slip, np.zeros(1), self.scale)[0])] += share
        return {excess: share for excess, share in found.items() if share}

    def density(self, errors: Doubles) -> Doubles:
        """The likelihood, per Da, of measuring the gap's mass from a fill that far off."""
        peak = (1 - _FLAT_SHARE) * normal_density(errors, self.variance)
        inside = np.abs(errors) <= self.window + _EDGE
        return np.where(inside, peak + _FLAT_SHARE / (2 * self.window), 0)

    def explain(self, fills: Sequence[str]) -> tuple[Variants, list[MassSlip | None]]:
        """Each variant of the fills that meets the mass, once for each slip under which it does.

        Its weight is its probability given the fill, times the likelihood of the mass.
        """
        variants = self.prior.variants(fills)
        errors = self.prior.masses(fills, variants, self.scale) - self.value
        slips = [*self.slip_shares]
        remaining = np.array([_slip_errors(slip, errors, self.scale) for slip in slips])
        if MassSlip.ROUNDED in slips:
            exact = self.prior.masses(fills, variants, MassScale())
            remaining[slips.index(MassSlip.ROUNDED)] = exact.round() - self.value
        densities = self.density(remaining)
        if MassSlip.OUTSIDE_TOLERANCE in slips:
            # A badly calibrated mass may also fall within the tolerance.
            widest = WIDEST_ERROR * self.window
            densities[slips.index(MassSlip.OUTSIDE_TOLERANCE)] = (
                (abs(errors) <= widest) / widest / 2
            )
        densities *= np.array([*self.slip_shares.values()])[:, None]
        by_slip, fitting = np.nonzero(densities)
        return variants.take(fitting, densities[by_slip, fitting]), [slips[at] for at in by_slip]

    def slip(self, fill: str, modifications: Sequence[PlacedModification]) -> MassSlip | None:
        """The slip that a modified fill needs, if the mass may have it."""
        slip = slip_between(self._mass, self.prior.chemistry, fill, modifications)
        return slip if slip in self.slip_shares else None

    def variants(self, fills: Sequence[str]) -> Variants:
        """As `explain`, with each variant once."""
        variants, _ = self.explain(fills)
        shape = len(fills), len(self.prior.sets), len(self.prior.treatments)
        keys = np.ravel_multi_index((variants.rows, variants.sets, variants.treatments), shape)
        _, first, which = np.unique(keys, return_index=True, return_inverse=True)
        return variants.take(first)._replace(weights=variants.sums(which))

    def likelihoods(self, fills: Sequence[str]) -> Doubles:
        """The likelihood of each fill of the 20 residues."""
        if not fills:
            return np.zeros(0)
        variants, _ = self.explain(fills)
        return variants.sums(variants.rows, len(fills))
