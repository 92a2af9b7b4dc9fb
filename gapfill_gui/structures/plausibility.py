"""Whether coordinates can be those of a folded protein at all."""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.structures.contacts import tertiary_contacts
from gapfill_gui.structures.geometry import MAX_ALPHA_STEP, dihedrals, dot, length, unit
from gapfill_gui.structures.types import Coordinates

# Set by hand. A residue of a typical domain has five tertiary contacts, and one of a helical
# hairpin one or two. Under this are one in forty of CATH's domains, nearly all lone helices.
_LEAST_CONTACTS = 0.8

# Physical, in degrees: the range of the angle at a C-alpha atom, and what parts the angles of a
# helix (90) from those of a strand (120).
_SHARPEST, _WIDEST = 75, 155
_WIDEST_IN_HELIX, _SHARPEST_EXTENDED = 100, 105
# Physical, in degrees: the torsions of four C-alpha atoms in a helix, and in a strand or
# polyproline. L-amino acids rarely take the same with the other sign.
_HELIX_TORSIONS, _EXTENDED_TORSIONS = (35, 80), (-170, -80)
# Both set by hand, as shares of the residues. No domain of CATH has nearly so many impossible
# angles. A typical one has a hand of 0.5, and one in 500 has less than this.
_MOST_IMPOSSIBLE_ANGLES = 0.15
_LEAST_HAND = 0.12


def has_core(points: Coordinates) -> bool:
    """Whether the residues pack against each other, as those of a lone helix or a coil do not."""
    return bool(tertiary_contacts(points).mean() >= _LEAST_CONTACTS)


def has_protein_geometry(points: Coordinates) -> bool:
    """Whether the C-alpha atoms bend and twist as a protein's do.

    The hand is the share of residues that twist the usual way, less the share that twist the other
    way. It is about zero for random or flat coordinates, and negative for a mirror image.
    """
    bonds = np.diff(points, axis=0)
    bonded, directions = length(bonds) < MAX_ALPHA_STEP, unit(bonds)
    unbroken = bonded[:-2] & bonded[1:-1] & bonded[2:]
    if not unbroken.any():
        return False
    angles = np.degrees(np.arccos(-dot(directions[:-1], directions[1:]).clip(-1, 1)))
    both = np.stack([angles[:-1], angles[1:]])[:, unbroken]
    torsions = np.degrees(dihedrals(points))[unbroken]
    hand = _usual_twists(both, torsions).mean() - _usual_twists(both, -torsions).mean()
    impossible = ((both < _SHARPEST) | (both > _WIDEST)).mean()
    return bool(hand >= _LEAST_HAND and impossible <= _MOST_IMPOSSIBLE_ANGLES)


def _usual_twists(angles: NDArray, torsions: NDArray) -> NDArray[np.bool_]:
    """For each torsion, with the two `angles` in it: whether it is a helix's or a strand's."""
    helical, extended = (
        (low < torsions) & (torsions < high) for low, high in (_HELIX_TORSIONS, _EXTENDED_TORSIONS)
    )
    helical &= angles.max(axis=0) < _WIDEST_IN_HELIX
    return helical | (extended & (angles.min(axis=0) > _SHARPEST_EXTENDED))
