"""What touches what in a C-alpha trace."""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.structures.geometry import length
from gapfill_gui.structures.types import Coordinates

# Set by hand. A tertiary contact is this close in angstrom, and this far along the chain.
CONTACT_DISTANCE = 9.0
CONTACT_MIN_SEPARATION = 6


def close_pairs(points: Coordinates, distance: float = CONTACT_DISTANCE) -> NDArray[np.intp]:
    """[2, pair]: the residues within `distance` angstrom of each other, the earlier first."""
    from scipy.spatial import KDTree

    return KDTree(points, leafsize=32).query_pairs(distance, output_type="ndarray").T


def tertiary_contacts(points: Coordinates) -> NDArray[np.intp]:
    """For each residue, how many it touches that are not near it along the chain."""
    pairs = close_pairs(points)
    tertiary = pairs[:, pairs[1] - pairs[0] >= CONTACT_MIN_SEPARATION]
    return np.bincount(tertiary.ravel(), minlength=len(points))


def connected_pieces(points: Coordinates) -> list[NDArray[np.intp]]:
    """The positions of each set of residues that touches nothing else.

    >>> points = np.array([[0, 0, 0], [30, 0, 0], [4, 0, 0]], np.float32)
    >>> [piece.tolist() for piece in connected_pieces(points)]
    [[0, 2], [1]]
    """
    # An unbroken chain, as most are, is one piece.
    if len(points) and (length(np.diff(points, axis=0)) < CONTACT_DISTANCE).all():
        return [np.arange(len(points))]
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first, second = close_pairs(points)
    links = coo_array((np.ones(len(first), bool), (first, second)), (len(points), len(points)))
    count, labels = connected_components(links, directed=False)
    return [np.flatnonzero(labels == label) for label in range(count)]
