"""The fragment ions that a broken bond may give, and how closely peaks must match them."""

from enum import Enum
from typing import NamedTuple

import numpy as np

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.sequences.residues import AMMONIA, CARBON_MONOXIDE, HYDROGEN, ISOTOPE_STEP, WATER

# A fragment must lie within this share of its m/z, but need not be nearer than so many Da.
_FRAGMENT_SHARE = 25e-6  # by hand, refit
_LEAST_FRAGMENT_TOLERANCE = 0.01  # by hand, refit
_PRECURSOR_SHARE = 20e-6  # by hand
# At low resolution, in Da: a fragment's tolerance, and what is added to a precursor's.
_LOW_RESOLUTION_FRAGMENT = 0.5  # by hand, refit
_LOW_RESOLUTION_PRECURSOR = 0.6  # by hand
# Every residue weighs more than this, in Da, with room for any tolerance: glycine has 57.
BELOW_ANY_RESIDUE = 56  # physical


class Side(Enum):
    """Of a bond or of a gap. Left is towards the N terminus."""

    LEFT = "left"
    RIGHT = "right"


class SeriesPair(NamedTuple):
    """Two complementary ion series: their letters, and what each adds to its residues' mass."""

    left_letter: str
    right_letter: str
    left_mass: float
    right_mass: float

    def letter(self, side: Side) -> str:
        return self.left_letter if side is Side.LEFT else self.right_letter

    def added_mass(self, side: Side) -> float:
        return self.left_mass if side is Side.LEFT else self.right_mass


B_AND_Y = SeriesPair("b", "y", 0.0, WATER)  # physical
C_AND_Z = SeriesPair("c", "z", AMMONIA, WATER - AMMONIA + HYDROGEN)  # physical
# The z ion that has gained a hydrogen atom.
_C_AND_HEAVY_Z = SeriesPair("c", "z", AMMONIA, C_AND_Z.right_mass + HYDROGEN)  # physical

SERIES_BY_ACTIVATION = {
    "HCD": (B_AND_Y,),
    "ETD": (C_AND_Z, _C_AND_HEAVY_Z),
    "EThcD": (B_AND_Y, C_AND_Z, _C_AND_HEAVY_Z),
}


class IonForm(NamedTuple):
    """A peak to look for, of whichever series holds the residues on one `side` of a bond."""

    side: Side
    shift: float = 0.0
    charge: int = 1


# Named as they are for b and y ions. The shifts are physical. A peak one isotope below says that
# the ion's own peak may be another's isotope.
ION_FORMS = {
    "b": IonForm(Side.LEFT),
    "y": IonForm(Side.RIGHT),
    "b++": IonForm(Side.LEFT, charge=2),
    "y++": IonForm(Side.RIGHT, charge=2),
    "b-H2O": IonForm(Side.LEFT, -WATER),
    "y-H2O": IonForm(Side.RIGHT, -WATER),
    "b-NH3": IonForm(Side.LEFT, -AMMONIA),
    "y-NH3": IonForm(Side.RIGHT, -AMMONIA),
    "b_isotope": IonForm(Side.LEFT, ISOTOPE_STEP),
    "y_isotope": IonForm(Side.RIGHT, ISOTOPE_STEP),
    "b_isotope_below": IonForm(Side.LEFT, -ISOTOPE_STEP),
    "y_isotope_below": IonForm(Side.RIGHT, -ISOTOPE_STEP),
    "a": IonForm(Side.LEFT, -CARBON_MONOXIDE),
    "y++_isotope": IonForm(Side.RIGHT, ISOTOPE_STEP, charge=2),
    "y+++": IonForm(Side.RIGHT, charge=3),
}


def fragment_tolerance(mz: Doubles, low_resolution: bool) -> Doubles:
    """How far a peak may be from an ion at each m/z."""
    if low_resolution:
        return np.full_like(mz, _LOW_RESOLUTION_FRAGMENT)
    return np.maximum(_FRAGMENT_SHARE * mz, _LEAST_FRAGMENT_TOLERANCE)


def precursor_tolerance(mass: Doubles | float, low_resolution: bool) -> Doubles:
    """How far, in Da, a peptide may be from a precursor of each mass."""
    tolerance = _PRECURSOR_SHARE * np.asarray(mass)
    return tolerance + _LOW_RESOLUTION_PRECURSOR if low_resolution else tolerance
