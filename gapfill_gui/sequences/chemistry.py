"""How residues are weighed, and how closely a fill must meet a gap's mass."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.sequences.modifications import Modification, PlacedModification
from gapfill_gui.sequences.residues import ALPHABET, AVERAGE_MASS, MONOISOTOPIC_MASS, NOMINAL_MASS
from gapfill_gui.sequences.types import GapMass

# Written on a cysteine that lacks the treatment of the sample's others.
FREE_THIOL = Modification("+0", 0.0, "C")


def is_cysteine_treatment(placed: PlacedModification) -> bool:
    """Whether a modification is one that only a cysteine's thiol can carry."""
    return placed.modification.residues == "C" and not placed.modification.n_terminal_only


@dataclass(frozen=True)
class MassScale:
    """One way to weigh: "monoisotopic", "average" or "nominal", with a cysteine chemistry."""

    kind: Literal["monoisotopic", "average", "nominal"] = "monoisotopic"
    cysteine: Modification | None = None

    def shift(self, modification: Modification) -> float:
        if self.kind == "nominal":
            return round(modification.mass)
        if self.kind == "average" and modification.average_mass is not None:
            return modification.average_mass
        return modification.mass

    def residue_masses(self) -> dict[str, float]:
        masses = {"nominal": NOMINAL_MASS, "average": AVERAGE_MASS}.get(
            self.kind, MONOISOTOPIC_MASS
        )
        return {**masses, "C": masses["C"] + self.shift(self.cysteine)} if self.cysteine else masses

    def array(self, unknown: float = np.nan) -> NDArray[np.float64]:
        """The residue masses, to be indexed by residue codes. `UNKNOWN` weighs `unknown`.

        >>> MassScale("nominal").array(unknown=0)[[0, -1]].tolist()
        [71.0, 0.0]
        """
        masses = self.residue_masses()
        return np.array([*(masses[residue] for residue in ALPHABET), unknown])

    def weigh(self, residues: str, modifications: Iterable[PlacedModification] = ()) -> float:
        """Sum of residue masses and modifications, without water, in Da.

        A nominal mass is not the rounded exact one: the fractions add up in long peptides.

        >>> MassScale("nominal").weigh("KYGDFGKAVQQP"), round(MassScale().weigh("KYGDFGKAVQQP"), 3)
        (1318.0, 1318.667)
        """
        masses = self.residue_masses()
        total = sum(map(masses.__getitem__, residues))
        own_cysteines = set()
        for placed in modifications:
            total += self.shift(placed.modification)
            if not placed.terminus and residues[placed.position] == "C":
                own_cysteines.add(placed.position)
        # A cysteine written with a modification of its own does not carry the setting's too.
        if self.cysteine:
            total -= len(own_cysteines) * self.shift(self.cysteine)
        return total

    def weigh_each(
        self, residues: str, modifications: Sequence[PlacedModification] = ()
    ) -> NDArray[np.float64]:
        """The mass of each residue, with its modifications."""
        plain = self.residue_masses()
        masses = np.array([plain[residue] for residue in residues], float)
        for position in {one.position for one in modifications}:
            own = [replace(one, position=0) for one in modifications if one.position == position]
            masses[position] = self.weigh(residues[position], own)
        return masses


@dataclass(frozen=True)
class Chemistry:
    """The user's mass settings.

    `tolerance` is in Da or, with `ppm`, in parts per million of `parent_mass`: the fragment whose
    measurement gave the gap's mass, and so sets its error. With `detect_cysteine`, `cysteine` is
    not the user's choice: it is None in the settings, and the likeliest treatment in a result.
    `declared_only` rules out undeclared modifications and slips in a mass.
    """

    cysteine: Modification | None = None
    variable: tuple[Modification, ...] = ()
    average: bool = False
    tolerance: float = 0.02
    ppm: bool = False
    parent_mass: float = 2000.0
    detect_cysteine: bool = False
    declared_only: bool = False

    def scale(self, mass: GapMass | None = None) -> MassScale:
        """The scale on which a gap's mass is read, or the chain's if none is given."""
        if self.average:
            return MassScale("average", self.cysteine)
        return MassScale("nominal" if mass and not mass.decimals else "monoisotopic", self.cysteine)

    def window(self, mass: GapMass) -> float:
        """How far, in Da, a fill weighed on `scale(mass)` may be from `mass`.

        >>> Chemistry().window(GapMass(420.18, 2)), Chemistry().window(GapMass(420.2, 1))
        (0.02, 0.07)
        """
        parent = max(self.parent_mass, mass.value)
        tolerance = self.tolerance * parent * 1e-6 if self.ppm else self.tolerance
        tolerance = max(tolerance, mass.uncertainty)
        if self.scale(mass).kind == "nominal":
            return max(tolerance, 0.5)
        # Rounding adds to the instrument's error; from two decimals on, the tolerance covers it.
        rounding = 0.5 * 10.0**-mass.decimals
        return tolerance + rounding if mass.decimals < 2 else max(tolerance, rounding)


# `tolerance`, `ppm` and `parent_mass`, by hand. A gap's mass is the difference of two fragments'.
TOLERANCE_PRESETS = {
    "bottom-up": (0.02, False, 2000.0),
    "top-down": (10.0, True, 10000.0),
    "ion trap": (0.5, False, 2000.0),
}
