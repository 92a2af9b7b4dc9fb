"""The candidate domains of a chain, with all that the cutter's network reads of them."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.structure.elements import Elements
from gapfill_gui.cath.structure.graph import Graph, graph_of
from gapfill_gui.cath.structure.part_features import part_features
from gapfill_gui.cath.structure.splits import SplitTree
from gapfill_gui.structures.contacts import close_pairs, connected_pieces
from gapfill_gui.structures.trace import HELIX, LOOP, STRAND, Trace
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES, Coordinates

# All set by hand, in residues. Short loops make a boundary between two elements nearly exact.
_LONGEST_ELEMENT = {LOOP: 3, HELIX: 10, STRAND: 7}
# Above CATH's longest domains. Memory grows with the square of a piece's length.
_LONGEST_PIECE = 1500
# A longer one is parted no nearer to an end than this.
_SHORTEST_SIDE = 300


class Candidates(NamedTuple):
    """A `tree` of parts, their `features`, and the `graph` of their elements."""

    tree: SplitTree
    features: NDArray[np.float32]
    graph: Graph

    @classmethod
    def of(cls, points: Coordinates) -> Self:
        elements = Elements(Trace(points), _LONGEST_ELEMENT, shortest_loop=1)
        tree = SplitTree(elements)
        return cls(tree, part_features(tree), graph_of(elements, "A" * len(points)))


def pieces(points: Coordinates, positions: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
    """These positions in sets that can be cut apart from each other, and could hold a domain.

    What does not touch is never one domain. A very long piece is parted where that costs least.
    """
    if len(positions) < MIN_DOMAIN_RESIDUES:
        return
    for members in connected_pieces(points[positions]):
        piece = positions[members]
        if len(piece) > _LONGEST_PIECE:
            for side in np.split(piece, [_weakest_link(points[piece])]):
                yield from pieces(points, side)
        elif len(piece) >= MIN_DOMAIN_RESIDUES:
            yield piece


def _weakest_link(points: Coordinates) -> int:
    """The position before which the chain parts with the fewest contacts lost."""
    first, second = close_pairs(points)
    size = len(points)
    severed = np.cumsum(np.bincount(first, minlength=size) - np.bincount(second, minlength=size))
    return _SHORTEST_SIDE + 1 + int(severed[_SHORTEST_SIDE:-_SHORTEST_SIDE].argmin())
