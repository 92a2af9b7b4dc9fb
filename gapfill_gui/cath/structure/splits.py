"""Candidate domains, by recursive bisection of a chain's contact graph.

A split costs the contacts that it cuts, over a power of the product of the two sides' sizes: a
ratio cut. Contiguous splits are searched in full, and discontinuous ones by spectral bisection.
The cutter's scores were fitted on these candidates, so a change here calls for a refit.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.structure.elements import Elements
from gapfill_gui.structures.trace import HELIX, KINDS, LOOP, STRAND
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES

Mask = NDArray[np.bool_]
# The index of the first part of every tree.
WHOLE_CHAIN = 0

# All set by hand. What it costs, in contacts, to cut the backbone, a chain break and a bridge.
_BACKBONE_COSTS = {LOOP: 3, HELIX: 6, STRAND: 5}
_BREAK_COST = 1
_BRIDGE_COST = 4.0
# An interface grows more slowly than the parts that it joins.
_SIZE_POWER = 0.6
# A costlier split is not kept.
_WORST_COST = 0.55
# Residues. A split leaves no shorter segment: at an end if contiguous, anywhere if spectral.
_SHORTEST_END = 10
_SHORTEST_SPECTRAL_SEGMENT = 15
# Residues. Only a larger chain is tried for a spectral split.
_SMALLEST_SPECTRAL_CHAIN = 110
# Two splits are one unless they differ by more residues than this.
_DISTINCT_RESIDUES = 14
# The ends of two contiguous splits are this many residues apart in all, and a tenth of the part.
_DISTINCT_ENDS = 21
# How many splits of a part are kept, by its depth in the tree; the last holds from there on.
_SPLITS = (8, 2, 1)
# Tried for the whole chain. Further down, they added nothing on held-out chains.
_EIGENVECTORS = 2


class Cut(NamedTuple):
    """A way to part something in two, by one `side` of it."""

    cost: float
    side: Mask


class Bipartition(NamedTuple):
    """Two parts, by their index in the tree."""

    first: int
    second: int


def link_kinds(elements: Elements) -> NDArray[np.intp]:
    """The secondary structure between each element and the next: a loop, if either is one."""
    return np.minimum(elements.kinds[:-1], elements.kinds[1:])


def _contact_weights(elements: Elements) -> NDArray[np.float32]:
    """The contact graph: what it costs to part each two elements."""
    links = np.array([_BACKBONE_COSTS[kind] for kind in KINDS], np.float32)[link_kinds(elements)]
    links[np.diff(elements.trace.segment[elements.starts]) > 0] = _BREAK_COST
    weights = (elements.contacts + elements.close) / 2 + _BRIDGE_COST * elements.bridges
    return weights + np.diag(links, 1) + np.diag(links, -1)


class SplitTree:
    """Candidate domains, and the ways in which each splits into two others.

    `parts` are masks over the elements. For each, `splits` are its best, cheapest first, and
    `lowest_costs` has the cost of its cheapest, even one too poor to be kept. A part that several
    splits lead to stands once.
    """

    def __init__(self, elements: Elements) -> None:
        self.elements = elements
        self.sizes = elements.sizes.astype(np.float32)
        self.weights = _contact_weights(elements)
        self.parts: list[Mask] = []
        self.splits: list[list[Bipartition]] = []
        self.lowest_costs: list[float] = []
        self._known: dict[bytes, int] = {}
        self._depths: list[int] = []
        self._add(np.ones(elements.count, bool), 0)
        while len(self.splits) < len(self.parts):
            self._expand(len(self.splits))

    def _add(self, part: Mask, depth: int) -> int:
        index = self._known.setdefault(part.tobytes(), len(self.parts))
        if index == len(self.parts):
            self.parts.append(part)
            self._depths.append(depth)
        return index

    def _expand(self, index: int) -> None:
        part, depth = self.parts[index], self._depths[index]
        members = np.flatnonzero(part)
        sizes, wanted = self.sizes[members], _SPLITS[min(depth, len(_SPLITS) - 1)]
        total, cuts = sizes.sum(), []
        if total >= 2 * MIN_DOMAIN_RESIDUES:
            weights = self.weights[members][:, members]
            cuts = _contiguous_cuts(weights, sizes, wanted)
            if index == WHOLE_CHAIN and total > _SMALLEST_SPECTRAL_CHAIN:
                cuts += _spectral_cuts(weights, sizes)
            cuts.sort(key=lambda cut: cut.cost)
        self.lowest_costs.append(min([2 * _WORST_COST, *(cut.cost for cut in cuts)]))
        splits: list[Bipartition] = []
        kept: list[Mask] = []
        for cost, side in cuts:
            # A side's complement is the same split.
            moved = (sizes[side != other].sum() for other in kept)
            is_new = all(_DISTINCT_RESIDUES < m < total - _DISTINCT_RESIDUES for m in moved)
            if is_new and len(kept) < wanted and cost < _WORST_COST:
                first = part.copy()
                first[members] = side
                halves = self._add(first, depth + 1), self._add(part & ~first, depth + 1)
                splits.append(Bipartition(*halves))
                kept.append(side)
        self.splits.append(splits)


def _cost(cut: NDArray, size: NDArray, total: float) -> NDArray:
    """The ratio cut of `size` residues from the rest; infinite if a side is too small."""
    product = np.maximum(size * (total - size), 1)
    too_small = product < MIN_DOMAIN_RESIDUES * (total - MIN_DOMAIN_RESIDUES)
    return np.where(too_small, np.inf, cut / product**_SIZE_POWER)


def _contiguous_cuts(weights: NDArray, sizes: NDArray, wanted: int) -> list[Cut]:
    """The cheapest stretches to lift out, each unlike the others, from a summed-area table."""
    count = len(sizes)
    sums = np.zeros((count + 1, count + 1), np.float32)
    sums[1:, 1:] = weights.cumsum(axis=0).cumsum(axis=1)
    # Of the elements before each: their residues, and their contacts among themselves and in all.
    before = np.concatenate([np.zeros(1, np.float32), sizes.cumsum()])
    internal, every, total = sums.diagonal(), sums[-1], before[-1]
    # [start, stop]
    cut = (every - internal) - (every + internal)[:, None] + 2 * sums
    costs = _cost(cut, before - before[:, None], total)
    # No stub is left at either end, and a single cut is counted once, as a stretch from the start.
    costs[(before > 0) & (before < _SHORTEST_END)] = np.inf
    costs[:, before > total - _SHORTEST_END] = np.inf
    found = []
    for _ in range(wanted):
        start, stop = divmod(int(costs.argmin()), count + 1)
        if costs[start, stop] == np.inf:
            break
        side = np.zeros(count, bool)
        side[start:stop] = True
        found.append(Cut(float(costs[start, stop]), side))
        apart = np.abs(before - before[start])[:, None] + np.abs(before - before[stop])
        costs[apart < max(_DISTINCT_ENDS, total / 10)] = np.inf
    return found


def _spectral_cuts(weights: NDArray, sizes: NDArray) -> list[Cut]:
    """Splits that the chain may cross many times: sweep cuts along the graph's eigenvectors.

    The first is the Fiedler vector of the normalised Laplacian.
    """
    from scipy.linalg import eigh

    # The small addition keeps an element without contacts from dividing by zero.
    degrees = weights.sum(axis=1) + 1e-3
    roots = np.sqrt(degrees)
    # The leading eigenvector is constant, and parts nothing.
    following = len(sizes) - 1 - _EIGENVECTORS, len(sizes) - 2
    _, eigenvectors = eigh(weights / roots / roots[:, None], subset_by_index=following)
    found = []
    for vector in eigenvectors.T[::-1] / roots:
        # An eigenvector's sign is arbitrary, and differs between machines.
        order = np.argsort(vector * np.sign(vector[0]))
        internal = np.tril(weights[order][:, order]).sum(axis=1) * 2 - weights.diagonal()[order]
        sweep = _cost((degrees[order] - internal).cumsum(), sizes[order].cumsum(), sizes.sum())
        side = np.zeros(len(sizes), bool)
        side[order[: sweep.argmin() + 1]] = True
        side = _without_stubs(side, sizes)
        cost = _cost(side @ weights @ ~side, sizes[side].sum(), sizes.sum())
        found.append(Cut(float(cost), side))
    return found


def _without_stubs(side: Mask, sizes: NDArray) -> Mask:
    """Give the shortest segment to the other side, until none is short."""
    while True:
        starts = np.flatnonzero(np.concatenate([[True], side[1:] != side[:-1]]))
        lengths = np.add.reduceat(sizes, starts)
        shortest = lengths.argmin()
        if lengths[shortest] >= _SHORTEST_SPECTRAL_SEGMENT or len(starts) == 1:
            return side
        segment = slice(starts[shortest], np.append(starts, len(side))[shortest + 1])
        side[segment] = ~side[segment]
