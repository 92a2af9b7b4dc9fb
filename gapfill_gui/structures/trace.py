"""What the C-alpha atoms alone say of a chain: secondary structure, directions and neighbours.

Nothing here reads another atom, so a C-alpha-only file gives the same answer as a full one. The
structure models were fitted on these definitions: changing a constant calls for a refit.
"""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.structures.geometry import breaks, dihedrals, dot, frames, length, unit
from gapfill_gui.structures.types import Coordinates

# The kinds of secondary structure.
KINDS = LOOP, HELIX, STRAND = range(3)

# Each limit below is set by hand, in angstrom unless it says otherwise, around the physical value
# that it names.
# In an alpha helix, residue i is 5.2 from i+3 and 6.2 from i+4.
_HELIX_MAX_TO_THIRD = 6.2
_HELIX_MAX_TO_FOURTH = 7.0
# Radians. Four C-alpha atoms of a right-handed helix have a torsion of +0.87.
_HELIX_MIN_TORSION = 0.3
# A residue's span is the distance between its two neighbours: 5.4 in a helix, 6.7 in a strand.
_BRIDGE_MIN_SPAN = 5.6
_EXTENDED_MIN_SPAN = 6.1
_STRAND_END_MIN_SPAN = 6.2
# Partners in neighbouring strands are 4 to 5.5 apart, and so are the residues that flank them.
_BRIDGE_MAX_DISTANCE = 6.0
_BRIDGE_MAX_FLANK_DISTANCE = 6.4
# From the C-alpha atom to the middle of an average side chain.
_SIDE_CHAIN_LENGTH = 2
# Set by hand: the radius within which residues count towards burial.
_NEIGHBOURHOOD = 13.0
# Set by hand: the residues of a bridge are at least this far apart along the chain.
_BRIDGE_MIN_SEPARATION = 3

# A residue's conformation is its sector of torsion, and whether it is extended.
_TORSION_SECTORS = 8
CONFORMATIONS = 2 * _TORSION_SECTORS


class Trace:
    """A C-alpha trace with its secondary structure, local geometry and close pairs of residues.

    Secondary structure comes from a rule of our own. Like P-SEA, which biotite implements, it
    tests C-alpha distances and torsions, and it borrows DSSP's idea of turns and bridges: two
    helical turns in a row make a helix, and a residue is in a strand only if it pairs with
    another. So a lone extended stretch, or a strand whose partner is in another chain, is a loop;
    so are 3-10 and left-handed helices. No helix crosses a chain break. On the shipped examples it
    agrees with biotite on 77% of residues. Time and memory are linear in the length of the chain.

    For each residue:

    - `points`: its C-alpha atom, about the chain's centroid, in angstrom.
    - `segment`: its unbroken stretch of chain, from 0.
    - `kinds`: `LOOP`, `HELIX` or `STRAND`; `conformations`: a finer code, under `CONFORMATIONS`.
    - `axis`: its place on the smoothed chain; `directions`: the unit tangent there.
    - `pleats`: the unit vector away from its two neighbours, roughly to `side_chains`.
    - `burial`: how many neighbours it has; `inward`: the sum of the vectors to them.

    For each pair within `reach` angstrom: `first` < `second`, `offsets` and `distances`. `near`
    indexes the pairs that count as neighbours. `bridges` is [2, pair], the partners in sheets.

    >>> from gapfill_gui.common.shipped import RESOURCES
    >>> from gapfill_gui.formats.structures.files import read_structure
    >>> [chain] = read_structure(RESOURCES / "examples" / "structures" / "1A7G.cif.gz").chains
    >>> "".join("-HE"[kind] for kind in Trace(chain.alpha_carbons).kinds)
    '-EEEEEEEEE-HHHHHHHHHH-------EEEEEEEEE----------EEEEEEE--HHHHHHHHHH------EEEEEEEEE-'
    """

    def __init__(self, points: Coordinates, reach: float = _NEIGHBOURHOOD) -> None:
        from scipy.spatial import KDTree

        self.points = points - points.mean(axis=0)
        self.size = len(points)
        edges = np.concatenate([[0], breaks(points) + 1, [self.size]])
        self.segment = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
        self._segment_first, self._segment_last = edges[self.segment], edges[self.segment + 1] - 1

        pairs = KDTree(self.points, leafsize=32).query_pairs(reach, output_type="ndarray")
        self.first, self.second = np.ascontiguousarray(pairs.T)
        self.offsets = self.points.take(self.second, 0) - self.points.take(self.first, 0)
        self.distances = length(self.offsets)
        self.near = np.flatnonzero(self.distances < _NEIGHBOURHOOD)

        around = {step: self.points.take(self.shifted(step), 0) for step in range(-2, 3)}
        # These weights cancel both the pleat of a strand and the turn of a helix.
        self.axis = (around[-1] + around[0] + around[1] + (around[-2] + around[2]) / 2) / 4
        self.directions = unit(self.axis[self.shifted(1)] - self.axis[self.shifted(-1)])
        self.pleats = unit(2 * around[0] - around[-1] - around[1])
        self.side_chains = self.points + _SIDE_CHAIN_LENGTH * self.pleats
        self._spans = length(around[1] - around[-1])
        # Of residues i-1 to i+2.
        self._torsions = np.zeros(self.size, np.float32)
        self._torsions[1:-2] = dihedrals(self.points)
        self.conformations = self._conformations()

        helical = self._helical()
        self.bridges = self._bridges(helical)
        self.kinds = self._kinds(helical)
        self.burial, self.inward = self._surroundings()

    def shifted(self, step: int) -> NDArray[np.intp]:
        """The position `step` residues on from each, stopping at a break or an end."""
        moved = np.arange(step, self.size + step)
        if step > 0:
            return np.minimum(moved, self._segment_last)
        return np.maximum(moved, self._segment_first)

    def residue_frames(self) -> NDArray[np.float32]:
        """Frames whose normal points inward; in a strand, out of the sheet's more buried face."""
        sheet = 2 * self.pleats - self.pleats[self.shifted(-1)] - self.pleats[self.shifted(1)]
        inward = self.inward + self.inward[self.shifted(-1)] + self.inward[self.shifted(1)]
        sheet *= np.sign(dot(sheet, inward))[:, None]
        return frames(self.directions, np.where((self.kinds == STRAND)[:, None], sheet, inward))

    def _conformations(self) -> NDArray[np.intp]:
        sectors = (self._torsions + np.pi) * (_TORSION_SECTORS / (2 * np.pi))
        extended = self._spans > _EXTENDED_MIN_SPAN
        return 2 * (sectors.astype(np.intp) % _TORSION_SECTORS) + extended

    def _helical(self) -> NDArray[np.bool_]:
        """Where turns start at both i and i+1, residues i+1 to i+4 are helical."""
        to_third, to_fourth = (length(self.points[self.shifted(n)] - self.points) for n in (3, 4))
        compact = (to_third < _HELIX_MAX_TO_THIRD) & (to_fourth < _HELIX_MAX_TO_FOURTH)
        right_handed = self._torsions[self.shifted(1)] > _HELIX_MIN_TORSION
        unbroken = self.shifted(4) == np.arange(4, self.size + 4)
        turns = compact & right_handed & unbroken
        starts = np.flatnonzero(turns[:-1] & turns[1:])
        helical = np.zeros(self.size, bool)
        helical[starts[:, None] + np.arange(1, 5)] = True
        return helical

    def _bridges(self, helical: NDArray[np.bool_]) -> NDArray[np.intp]:
        """Extended residues side by side, whose flanks pair too, parallel or antiparallel."""
        extended = ~helical & (self._spans > _BRIDGE_MIN_SPAN)
        close = np.flatnonzero(self.distances < _BRIDGE_MAX_DISTANCE)
        i, j = self.first[close], self.second[close]
        keep = extended[i] & extended[j] & (j - i >= _BRIDGE_MIN_SEPARATION)
        i, j = i[keep], j[keep]
        flanks = self.points.take([self.shifted(-1), self.shifted(1)], 0)
        own, other = flanks.take(i, 1), flanks.take(j, 1)
        parallel, antiparallel = (length(own - side).max(axis=0) for side in (other, other[::-1]))
        return np.stack([i, j])[:, np.minimum(parallel, antiparallel) < _BRIDGE_MAX_FLANK_DISTANCE]

    def _kinds(self, helical: NDArray[np.bool_]) -> NDArray[np.intp]:
        """A strand is its bridged residues, single bulges between them, and extended ends."""
        bridged = np.zeros(self.size, bool)
        bridged[self.bridges] = True
        before, after = bridged[self.shifted(-1)], bridged[self.shifted(1)]
        ends = (before | after) & (self._spans > _STRAND_END_MIN_SPAN)
        strand = bridged | (before & after) | ends
        return np.where(helical, HELIX, np.where(strand, STRAND, LOOP))

    def _surroundings(self) -> tuple[NDArray, NDArray]:
        """How many neighbours each residue has, and the sum of the vectors to them."""
        ends = np.concatenate([self.first[self.near], self.second[self.near]])
        offsets = self.offsets.take(self.near, 0)
        sums = [np.bincount(ends, np.concatenate([x, -x]), self.size) for x in offsets.T]
        return np.bincount(ends, minlength=self.size), np.stack(sums, axis=1).astype(np.float32)
