"""A chain as a graph of short pieces of helix, strand and loop: the input of our networks."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.sequences.residues import ALPHABET, UNKNOWN, encode
from gapfill_gui.structures.geometry import dot, frames, length, unit
from gapfill_gui.structures.trace import CONFORMATIONS, LOOP, STRAND, Trace

NEIGHBOURS = 12
_DISTANCE_CENTRES = np.array([4.5, 7.5, 10.5, 14, 19, 26], np.float32)


@dataclass(frozen=True)
class Graph:
    """Features of each element and of the edges to its nearest others.

    `neighbours` is [element, NEIGHBOURS], with -1 where there are too few.
    """

    nodes: NDArray[np.floating]
    edges: NDArray[np.floating]
    neighbours: NDArray[np.integer]


def residue_codes(sequence: str) -> NDArray[np.uint8]:
    """Codes from 0 to 19. In a structure, an unknown residue is most often selenomethionine."""
    codes = encode(sequence)
    return np.where(codes == UNKNOWN, np.uint8(ALPHABET.index("M")), codes)


class Elements:
    """Runs of one secondary structure, cut evenly to at most `longest` (loop, helix, strand).

    Loops under `shortest_loop` residues are left out. Matrices are [element, element].
    """

    def __init__(self, trace: Trace, longest: tuple[int, int, int], shortest_loop: int) -> None:
        self.trace = trace
        runs = np.flatnonzero(np.diff(3 * trace.segment + trace.kinds, prepend=-1))
        sizes = np.diff(runs, append=trace.size)
        kept = (trace.kinds[runs] != LOOP) | (sizes >= shortest_loop)
        if kept.any():
            runs, sizes = runs[kept], sizes[kept]
        pieces = -(-sizes // np.array(longest)[trace.kinds[runs]])
        self.run = np.repeat(np.arange(len(runs)), pieces)
        self.count = len(self.run)
        place = np.arange(self.count) - (np.cumsum(pieces) - pieces)[self.run]
        self.run_sizes = sizes[self.run]
        self.starts = runs[self.run] + place * self.run_sizes // pieces[self.run]
        self.stops = runs[self.run] + (place + 1) * self.run_sizes // pieces[self.run]
        self.sizes = self.stops - self.starts
        self.kinds = trace.kinds[self.starts]
        self.centres = self.mean(trace.core)
        self.distances = length(self.centres[:, None] - self.centres)

        positions = np.arange(trace.size)
        owner = np.searchsorted(self.starts, positions, "right") - 1
        # Residues that were left out belong to one extra element, which `_count` drops.
        self.owner = np.where((owner >= 0) & (positions < self.stops[owner]), owner, self.count)
        inward = self.mean(trace.inward)
        sheet = self.mean(trace.pleats * (1 - 2 * (positions % 2))[:, None])
        sheet *= np.sign(dot(sheet, inward))[:, None]
        normals = np.where((self.kinds == STRAND)[:, None], sheet, inward)
        self.frames = frames(self.mean(trace.directions), normals)

        i, j = trace.first[trace.near], trace.second[trace.near]
        apart = j - i > 2
        i, j, distances = i[apart], j[apart], trace.distances[trace.near[apart]]
        touching = length(trace.side_chains.take(i, 0) - trace.side_chains.take(j, 0)) < 7.5
        self.bridges = self._count(*trace.bridges)
        self.contacts = self._count(i[touching], j[touching])
        self.close = self._count(i[distances < 8], j[distances < 8])
        self.nearby = self._count(i, j)
        self.sheet, self._sheet_sizes, self._sheet_rings = self._sheets()

    def mean(self, values: NDArray, margin: int = 0) -> NDArray[np.float32]:
        """The mean row of [residue, value] over each element and `margin` residues either side."""
        sums = np.concatenate([np.zeros((1, values.shape[1])), np.cumsum(values, 0, np.float64)])
        starts = np.maximum(self.starts - margin, 0)
        stops = np.minimum(self.stops + margin, self.trace.size)
        return ((sums[stops] - sums[starts]) / (stops - starts)[:, None]).astype(np.float32)

    def graph(self, sequence: str) -> Graph:
        remoteness = self.distances - 2 * np.log1p(self.nearby) - 2 * np.log1p(self.bridges)
        order = np.arange(self.count)
        remoteness[order[1:], order[:-1]] = remoteness[order[:-1], order[1:]] = -100
        np.fill_diagonal(remoteness, np.inf)
        found = min(NEIGHBOURS, self.count - 1)
        neighbours = np.full((self.count, NEIGHBOURS), -1)
        neighbours[:, :found] = np.argsort(remoteness, axis=1)[:, :found]
        edges = self.pair_features(order[:, None], neighbours)
        return Graph(self._node_features(sequence), edges, neighbours)

    def pair_features(self, i: NDArray[np.integer], j: NDArray[np.integer]) -> NDArray[np.float32]:
        """How elements `j` [n, k] lie as seen from elements `i` [n, 1]."""
        own, other = self.frames[i[:, 0]].transpose(0, 2, 1), self.frames[j]
        towards = unit(self.centres[j] - self.centres[i])
        distances = self.distances[i, j]
        ends = self.trace.core[self.starts], self.trace.core[self.stops - 1]
        steps = j - i
        scalars = [
            *(dot(towards, other[..., axis, :]) for axis in range(3)),
            *((length(a[i] - b[j]) - distances) / 5 for a in ends for b in ends),
            *(
                np.log1p(m[i, j]) / 2
                for m in (self.bridges, self.contacts, self.close, self.nearby)
            ),
            *(steps == step for step in (-2, -1, 1, 2)),
            np.sign(steps),
            np.log1p(np.abs(self.starts[j] - self.starts[i])) / 2 - 1.5,
            self.run[i] == self.run[j],
            self.sheet[i] == self.sheet[j],
            np.log1p(distances) - 2.5,
        ]
        vectors = [towards @ own, other[..., 0, :] @ own, other[..., 1, :] @ own]
        shells = np.exp(-((4 * (distances[..., None] / _DISTANCE_CENTRES - 1)) ** 2))
        return np.concatenate([np.stack(scalars, -1), *vectors, shells], -1, dtype=np.float32)

    def _node_features(self, sequence: str) -> NDArray[np.float32]:
        trace = self.trace
        radius = np.sqrt(dot(trace.points, trace.points).mean()) + 1
        skipped = np.append(self.starts, trace.size) - np.append(0, self.stops)
        order = np.arange(self.count)
        scalars = [
            *(self.kinds == kind for kind in range(3)),
            np.log(self.sizes) - 2,
            np.log(self.run_sizes) - 2,
            length(trace.core[self.stops - 1] - trace.core[self.starts]) / 10 - 1,
            dot(trace.directions[self.starts], trace.directions[self.stops - 1]),
            self.mean(trace.burial[:, None])[:, 0] / 12 - 2.5,
            2 * length(self.centres) / radius - 2,
            (self.bridges > 0).sum(axis=1) / 2,
            np.log(self._sheet_sizes),
            np.minimum(self._sheet_rings, 2),
            skipped[:-1] / 3,
            skipped[1:] / 3,
            (self.starts + self.stops) / trace.size - 1,
            order == 0,
            order == self.count - 1,
            np.full(self.count, np.log(trace.size) - 5),
        ]
        blocks = [
            np.stack(scalars, -1),
            dot(self.frames, unit(self.centres)[:, None]),
            dot(self.frames, self.mean(trace.inward)[:, None]) / 100,
            3 * self.mean(np.eye(CONFORMATIONS)[trace.conformations], margin=2),
            3 * self.mean(np.eye(len(ALPHABET))[residue_codes(sequence)], margin=2),
        ]
        return np.concatenate(blocks, -1, dtype=np.float32)

    def _count(self, i: NDArray[np.intp], j: NDArray[np.intp]) -> NDArray[np.float32]:
        """How many of these pairs of residues join each two elements."""
        side = self.count + 1
        counts = np.bincount(self.owner[i] * side + self.owner[j], minlength=side * side)
        square = counts.reshape(side, side)[:-1, :-1].astype(np.float32)
        return square + square.T

    def _sheets(self) -> tuple[NDArray, NDArray, NDArray]:
        """Each element's sheet, and that sheet's strands and closed rings (a barrel has one)."""
        runs = self.run[-1] + 1
        i, j = (self.run[side] for side in np.nonzero(self.bridges))
        i, j = np.divmod(np.unique((i * runs + j)[i != j]), runs)
        sheet = np.arange(runs)
        while (sheet[i] != sheet[j]).any():
            np.minimum.at(sheet, i, sheet[j])
            sheet = sheet[sheet]
        strands = np.bincount(sheet, minlength=runs)
        rings = np.bincount(sheet[i], minlength=runs) // 2 - strands + 1
        sheet = sheet[self.run]
        return sheet, strands[sheet], rings[sheet]
