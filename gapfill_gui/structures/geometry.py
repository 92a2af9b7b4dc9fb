"""Vector arithmetic on rows of xyz, and chain breaks."""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.structures.types import Coordinates

# Set by hand between two physical values: bonded C-alpha atoms are 3.8 angstrom apart, and with one
# residue missing, at least 5.
MAX_ALPHA_STEP = 4.5
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def dot(a: NDArray, b: NDArray) -> NDArray:
    return np.einsum("...k,...k->...", a, b)


def length(vectors: NDArray) -> NDArray:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: NDArray) -> NDArray:
    """Scaled to length 1; a zero vector stays zero."""
    return vectors / (length(vectors)[..., None] + np.float32(1e-6))


def cross(a: NDArray, b: NDArray) -> NDArray:
    # np.cross is slow to start on arrays of our size.
    return a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1)


def dihedrals(points: NDArray) -> NDArray:
    """The torsion angle of each four consecutive points, in radians.

    >>> np.degrees(dihedrals(np.array([[1.0, 0, 0], [0, 0, 0], [0, 0, 1], [0, 1, 1]]))).tolist()
    [90.0]
    """
    bonds = points[1:] - points[:-1]
    normals = cross(bonds[:-1], bonds[1:])
    sine = length(bonds[1:-1]) * dot(bonds[:-2], normals[1:])
    return np.arctan2(sine, dot(normals[:-1], normals[1:]))


def frames(axes: NDArray, normals: NDArray) -> NDArray:
    """Right-handed frames [item, (axis, normal, across), xyz], with normals squared to axes."""
    axes = unit(axes)
    normals = unit(normals - dot(normals, axes)[:, None] * axes)
    return np.stack([axes, normals, cross(axes, normals)], axis=1)


def breaks(alpha_carbons: Coordinates) -> NDArray[np.intp]:
    """Positions of the residues after which the chain is broken, whatever their numbers say."""
    return np.flatnonzero(length(np.diff(alpha_carbons, axis=0)) > MAX_ALPHA_STEP)
