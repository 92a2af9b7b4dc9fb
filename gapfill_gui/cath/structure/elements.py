"""A chain as short pieces of helix, strand and loop, and the contacts between them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.sequences.residues import ALPHABET, UNKNOWN, encode
from gapfill_gui.structures.geometry import dot, frames, length
from gapfill_gui.structures.trace import KINDS, LOOP, STRAND, Trace

# All set by hand. In angstrom: between the middles of side chains, and between C-alpha atoms.
_CONTACT_DISTANCE = 7.5
_CLOSE_DISTANCE = 8
# Residues that are nearer than this along the chain touch whatever the fold.
_MIN_SEPARATION = 3


def residue_codes(sequence: str) -> NDArray[np.uint8]:
    """Codes from 0 to 19. In a structure, an unknown residue is most often selenomethionine."""
    codes = encode(sequence)
    return np.where(codes == UNKNOWN, np.uint8(ALPHABET.index("M")), codes)


class Elements:
    """Secondary-structure elements: runs of one kind, cut evenly to at most `longest` residues.

    Loops under `shortest_loop` residues are left out. `element_of` gives each residue's element,
    and `count` for those left out.

    For each element: its residues (`starts`, `stops`, `sizes`), `kinds`, `run` and `run_sizes`,
    `centres` and `frames`; and its `sheet`, with that sheet's strands and closed rings (a barrel
    has one).

    For each two elements: the `distances` of their centres, and how many pairs of their residues
    are `bridges`, side-chain `contacts`, `close`, and `nearby` (the trace's neighbours).
    """

    def __init__(self, trace: Trace, longest: Mapping[int, int], shortest_loop: int) -> None:
        self.trace = trace
        run_starts, run_sizes = _runs(trace, shortest_loop)
        limits = np.array([longest[kind] for kind in KINDS])[trace.kinds[run_starts]]
        pieces = np.ceil(run_sizes / limits).astype(np.intp)
        self.run = np.repeat(np.arange(len(run_starts)), pieces)
        self.count = len(self.run)
        self.run_sizes = run_sizes[self.run]
        place = np.arange(self.count) - (np.cumsum(pieces) - pieces)[self.run]
        self.starts = run_starts[self.run] + place * self.run_sizes // pieces[self.run]
        self.stops = run_starts[self.run] + (place + 1) * self.run_sizes // pieces[self.run]
        self.sizes = self.stops - self.starts
        self.kinds = trace.kinds[self.starts]
        positions = np.arange(trace.size)
        last_begun = np.searchsorted(self.starts, positions, "right") - 1
        inside = (last_begun >= 0) & (positions < self.stops[last_begun])
        self.element_of = np.where(inside, last_begun, self.count)

        self.centres = self.mean(trace.axis)
        self.distances = length(self.centres[:, None] - self.centres)
        self.frames = self._frames()

        i, j = trace.first[trace.near], trace.second[trace.near]
        apart = j - i >= _MIN_SEPARATION
        i, j, distances = i[apart], j[apart], trace.distances[trace.near[apart]]
        side_chains = length(trace.side_chains.take(i, 0) - trace.side_chains.take(j, 0))
        touching, close = side_chains < _CONTACT_DISTANCE, distances < _CLOSE_DISTANCE
        self.bridges = self._count(*trace.bridges)
        self.contacts = self._count(i[touching], j[touching])
        self.close = self._count(i[close], j[close])
        self.nearby = self._count(i, j)
        self.sheet, self.sheet_strands, self.sheet_rings = self._sheets()

    def mean(self, values: NDArray, margin: int = 0) -> NDArray[np.float32]:
        """The mean row of [residue, value] over each element and `margin` residues either side."""
        sums = np.concatenate([np.zeros((1, values.shape[1])), np.cumsum(values, 0, np.float64)])
        starts = np.maximum(self.starts - margin, 0)
        stops = np.minimum(self.stops + margin, self.trace.size)
        return ((sums[stops] - sums[starts]) / (stops - starts)[:, None]).astype(np.float32)

    def _frames(self) -> NDArray[np.float32]:
        """The normal points inward; in a strand, out of the sheet's more buried face."""
        trace = self.trace
        inward = self.mean(trace.inward)
        # A strand's side chains point to either face in turn.
        alternate = np.where(np.arange(trace.size) % 2, -1, 1)
        sheet = self.mean(trace.pleats * alternate[:, None])
        sheet *= np.sign(dot(sheet, inward))[:, None]
        normals = np.where((self.kinds == STRAND)[:, None], sheet, inward)
        return frames(self.mean(trace.directions), normals)

    def _count(self, i: NDArray[np.intp], j: NDArray[np.intp]) -> NDArray[np.float32]:
        """How many of these pairs of residues join each two elements."""
        # One more row and column take the residues that were left out.
        side = self.count + 1
        counts = np.bincount(self.element_of[i] * side + self.element_of[j], minlength=side * side)
        square = counts.reshape(side, side)[:-1, :-1].astype(np.float32)
        return square + square.T

    def _sheets(self) -> tuple[NDArray, NDArray, NDArray]:
        """A sheet is a connected component of bridged runs, and its rings are its cycle rank."""
        runs = self.run[-1] + 1
        i, j = (self.run[side] for side in np.nonzero(self.bridges))
        # Each two bridged runs, once in either direction.
        i, j = np.divmod(np.unique((i * runs + j)[i != j]), runs)
        # The lowest number spreads through each sheet: at this size, quicker than scipy's routine.
        sheet = np.arange(runs)
        while (sheet[i] != sheet[j]).any():
            np.minimum.at(sheet, i, sheet[j])
            sheet = sheet[sheet]
        strands = np.bincount(sheet, minlength=runs)
        rings = np.bincount(sheet[i], minlength=runs) // 2 - strands + 1
        sheet = sheet[self.run]
        return sheet, strands[sheet], rings[sheet]


def _runs(trace: Trace, shortest_loop: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Starts and sizes of the unbroken runs of one kind. Short loops stay if nothing else does."""
    changes = np.diff(trace.segment, prepend=-1) | np.diff(trace.kinds, prepend=-1)
    starts = np.flatnonzero(changes)
    sizes = np.diff(starts, append=trace.size)
    kept = (trace.kinds[starts] != LOOP) | (sizes >= shortest_loop)
    return (starts[kept], sizes[kept]) if kept.any() else (starts, sizes)
