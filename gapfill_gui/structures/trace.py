"""What the C-alpha atoms alone say of a chain: secondary structure, directions and neighbours.

Nothing here reads another atom, so a C-alpha-only file gives the same answer as a full one.
"""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.structures.geometry import breaks, dihedrals, dot, frames, length, unit
from gapfill_gui.structures.types import Coordinates

LOOP, HELIX, STRAND = range(3)
CONFORMATIONS = 16
_NEIGHBOURHOOD = 13.0


class Trace:
    """Per-residue geometry, and the pairs (`first` < `second`) within `reach` angstrom.

    Time and memory are linear in the length of the chain.
    """

    def __init__(self, points: Coordinates, reach: float = _NEIGHBOURHOOD) -> None:
        from scipy.spatial import KDTree

        self.points = points - points.mean(axis=0)
        self.size = len(points)
        edges = np.concatenate([[0], breaks(points) + 1, [self.size]])
        self.segment = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
        self._ends = edges[self.segment], edges[self.segment + 1] - 1

        pairs = KDTree(self.points, leafsize=32).query_pairs(reach, output_type="ndarray")
        self.first, self.second = np.ascontiguousarray(pairs.T)
        self.offsets = self.points.take(self.second, 0) - self.points.take(self.first, 0)
        self.distances = length(self.offsets)
        self.near = np.flatnonzero(self.distances < _NEIGHBOURHOOD)

        around = {step: self.points.take(self.shifted(step), 0) for step in range(-2, 3)}
        # These weights cancel both the pleat of a strand and the turn of a helix.
        self.core = (around[-1] + around[0] + around[1] + (around[-2] + around[2]) / 2) / 4
        self.directions = unit(self.core[self.shifted(1)] - self.core[self.shifted(-1)])
        self.pleats = unit(2 * around[0] - around[-1] - around[1])
        self.side_chains = self.points + 2 * self.pleats
        self._spans = length(around[1] - around[-1])
        self._torsions = np.zeros(self.size, np.float32)
        self._torsions[1:-2] = dihedrals(self.points)
        sector = ((self._torsions + np.pi) * (4 / np.pi)).astype(np.intp) % 8
        self.conformations = 2 * sector + (self._spans > 6.1)

        helical = self._helical()
        self.bridges = self._bridges(helical)
        self.kinds = self._kinds(helical)
        self.burial, self.inward = self._surroundings()

    def shifted(self, step: int) -> NDArray[np.intp]:
        """The position `step` residues on from each, stopping at a break or an end."""
        moved = np.arange(step, self.size + step)
        return np.minimum(moved, self._ends[1]) if step > 0 else np.maximum(moved, self._ends[0])

    def residue_frames(self) -> NDArray[np.float32]:
        """Frames whose normal points inward; in a strand, out of the sheet's more buried face."""
        sheet = 2 * self.pleats - self.pleats[self.shifted(-1)] - self.pleats[self.shifted(1)]
        inward = self.inward + self.inward[self.shifted(-1)] + self.inward[self.shifted(1)]
        sheet *= np.sign(dot(sheet, inward))[:, None]
        return frames(self.directions, np.where((self.kinds == STRAND)[:, None], sheet, inward))

    def _helical(self) -> NDArray[np.bool_]:
        third, fourth = (length(self.points[self.shifted(n)] - self.points) for n in (3, 4))
        turns = (third < 6.2) & (fourth < 7.0) & (self._torsions[self.shifted(1)] > 0.3)
        turns &= self.shifted(4) == np.arange(4, self.size + 4)
        starts = np.flatnonzero(turns[:-1] & turns[1:])
        helical = np.zeros(self.size, bool)
        helical[starts[:, None] + np.arange(1, 5)] = True
        return helical

    def _bridges(self, helical: NDArray[np.bool_]) -> NDArray[np.intp]:
        """Pairs of residues that lie side by side in a sheet, as [2, pair]."""
        extended = ~helical & (self._spans > 5.6)
        close = np.flatnonzero(self.distances < 6.0)
        i, j = self.first[close], self.second[close]
        keep = extended[i] & extended[j] & (j - i > 2)
        i, j = i[keep], j[keep]
        flanks = self.points.take([self.shifted(-1), self.shifted(1)], 0)
        own, other = flanks.take(i, 1), flanks.take(j, 1)
        parallel, opposed = (length(own - side).max(axis=0) for side in (other, other[::-1]))
        return np.stack([i, j])[:, np.minimum(parallel, opposed) < 6.4]

    def _kinds(self, helical: NDArray[np.bool_]) -> NDArray[np.intp]:
        bridged = np.zeros(self.size, bool)
        bridged[self.bridges] = True
        before, after = bridged[self.shifted(-1)], bridged[self.shifted(1)]
        strand = bridged | (before & after) | ((before | after) & (self._spans > 6.2))
        return np.where(helical, HELIX, np.where(strand, STRAND, LOOP))

    def _surroundings(self) -> tuple[NDArray, NDArray]:
        """How many neighbours each residue has, and the sum of the vectors to them."""
        ends = np.concatenate([self.first[self.near], self.second[self.near]])
        offsets = self.offsets.take(self.near, 0)
        sums = [np.bincount(ends, np.concatenate([x, -x]), self.size) for x in offsets.T]
        return np.bincount(ends, minlength=self.size), np.stack(sums, axis=1).astype(np.float32)
