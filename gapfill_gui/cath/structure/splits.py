"""The likely ways to part a chain in two, then each part again, by how few contacts they sever."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.structure.elements import Elements
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES

Mask = NDArray[np.bool_]

# What cutting the backbone costs, in contacts: in a loop, a helix and a strand.
_BACKBONE = np.array([3.0, 6.0, 5.0], np.float32)
_BRIDGE = 4.0
# An interface grows more slowly than the parts that it joins.
_SIZE_POWER = 0.6
_WORST_COST = 0.55
_SPLITS_BY_DEPTH = (5, 2, 1)
_SHORTEST_SEGMENT = 10
_DISTINCT_RESIDUES = 14


class Bipartition(NamedTuple):
    """Two parts, by their index in the tree."""

    first: int
    second: int


def link_kinds(elements: Elements) -> NDArray[np.intp]:
    """The secondary structure between each element and the next."""
    return np.minimum(elements.kinds[:-1], elements.kinds[1:])


def _contact_weights(elements: Elements) -> NDArray[np.float32]:
    links = _BACKBONE[link_kinds(elements)]
    links[np.diff(elements.trace.segment[elements.starts]) > 0] = 1
    weights = (elements.contacts + elements.close) / 2 + _BRIDGE * elements.bridges
    return weights + np.diag(links, 1) + np.diag(links, -1)


def cheapest_split(elements: Elements) -> tuple[float, Mask]:
    """The cost of the stretch that lifts out most easily, and its residues."""
    sizes = elements.sizes.astype(np.float32)
    ((cost, side),) = _contiguous_splits(_contact_weights(elements), sizes, 1)
    return cost, side[elements.owner]


class SplitTree:
    """Candidate domains as masks over the elements, the whole chain first, and their splits.

    `lowest` is the cost of each part's cheapest split, even one too poor to be kept.
    """

    def __init__(self, elements: Elements) -> None:
        self.elements = elements
        self.sizes = elements.sizes.astype(np.float32)
        self.weights = _contact_weights(elements)
        self.parts: list[Mask] = []
        self.splits: list[list[Bipartition]] = []
        self.lowest: list[float] = []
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
        sizes = self.sizes[members]
        wanted = _SPLITS_BY_DEPTH[min(depth, 2)]
        found = []
        if sizes.sum() >= 2 * MIN_DOMAIN_RESIDUES:
            weights = self.weights[members][:, members]
            found = _contiguous_splits(weights, sizes, wanted)
            if wanted > 1 and sizes.sum() > 110:
                found += _interleaved_splits(weights, sizes, 2 if depth == 0 else 1)
            found.sort(key=lambda split: split[0])
        self.lowest.append(min(found[0][0], 2 * _WORST_COST) if found else 2 * _WORST_COST)
        splits: list[Bipartition] = []
        kept: list[Mask] = []
        for cost, side in found:
            moved = (sizes[side != other].sum() for other in kept)
            is_new = all(_DISTINCT_RESIDUES < m < sizes.sum() - _DISTINCT_RESIDUES for m in moved)
            if is_new and len(kept) < wanted and cost < _WORST_COST:
                first = part.copy()
                first[members] = side
                halves = self._add(first, depth + 1), self._add(part & ~first, depth + 1)
                splits.append(Bipartition(*halves))
                kept.append(side)
        self.splits.append(splits)


def _cost(severed: NDArray, size: NDArray, total: float) -> NDArray:
    product = np.maximum(size * (total - size), 1)
    too_small = product < MIN_DOMAIN_RESIDUES * (total - MIN_DOMAIN_RESIDUES)
    return np.where(too_small, np.inf, severed / product**_SIZE_POWER)


def _contiguous_splits(weights: NDArray, sizes: NDArray, wanted: int) -> list[tuple[float, Mask]]:
    """The cheapest stretches to lift out, each unlike the others, from running sums."""
    count = len(sizes)
    sums = np.zeros((count + 1, count + 1), np.float32)
    sums[1:, 1:] = weights.cumsum(axis=0).cumsum(axis=1)
    before = np.concatenate([np.zeros(1, np.float32), sizes.cumsum()])
    own, every, total = sums.diagonal(), sums[-1], before[-1]
    severed = (every - own) - (every + own)[:, None] + 2 * sums
    costs = _cost(severed, before - before[:, None], total)
    # No stub is left at either end, and a single cut is counted once, as a stretch from the start.
    costs[(before > 0) & (before < _SHORTEST_SEGMENT)] = np.inf
    costs[:, before > total - _SHORTEST_SEGMENT] = np.inf
    found = []
    for _ in range(wanted):
        start, stop = divmod(int(costs.argmin()), count + 1)
        if costs[start, stop] == np.inf:
            break
        side = np.zeros(count, bool)
        side[start:stop] = True
        found.append((float(costs[start, stop]), side))
        apart = np.abs(before - before[start])[:, None] + np.abs(before - before[stop])
        costs[apart < max(1.5 * _DISTINCT_RESIDUES, total / 10)] = np.inf
    return found


def _interleaved_splits(weights: NDArray, sizes: NDArray, wanted: int) -> list[tuple[float, Mask]]:
    """Splits that the chain may cross many times, from the contact graph's slowest vibrations."""
    degrees = weights.sum(axis=1) + 1e-3
    roots = np.sqrt(degrees)
    modes = np.linalg.eigh(weights / roots / roots[:, None])[1].T[::-1]
    found = []
    for mode in modes[1 : 1 + wanted] / roots:
        order = np.argsort(mode * np.sign(mode[0]))
        inside = np.tril(weights[order][:, order]).sum(axis=1) * 2 - weights.diagonal()[order]
        sweep = _cost((degrees[order] - inside).cumsum(), sizes[order].cumsum(), sizes.sum())
        side = np.zeros(len(sizes), bool)
        side[order[: sweep.argmin() + 1]] = True
        side = _without_stubs(side, sizes)
        cost = _cost(side @ weights @ ~side, sizes[side].sum(), sizes.sum())
        found.append((float(cost), side))
    return found


def _without_stubs(side: Mask, sizes: NDArray) -> Mask:
    """Give the shortest segment to the other side, until none is short."""
    while True:
        starts = np.flatnonzero(np.concatenate([[True], side[1:] != side[:-1]]))
        lengths = np.add.reduceat(sizes, starts)
        shortest = lengths.argmin()
        if lengths[shortest] >= 1.5 * _SHORTEST_SEGMENT or len(starts) == 1:
            return side
        side[starts[shortest] : np.append(starts, len(side))[shortest + 1]] ^= True
