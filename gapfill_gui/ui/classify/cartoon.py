"""The geometry of a ribbon drawing, from C-alpha atoms alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.structures.geometry import breaks, unit
from gapfill_gui.structures.trace import HELIX, STRAND, Trace
from gapfill_gui.structures.types import Coordinates

# About as many pieces as can be painted in one frame. Longer chains get a plain trace.
PIECE_BUDGET = 2400
_PIECES_WANTED = 1500
_MOST_STEPS = 6
# The other chains are thinned to about this many straight pieces in all.
_OTHERS_BUDGET = 1500
_RIBBON_HALF_WIDTH = 1.05
_ARROW_HALF_WIDTH = 1.9

Points = NDArray[np.floating]


def _spline(points: Points, steps: int) -> Points:
    """The Catmull-Rom curve through the points, `steps` samples to each."""
    padded = np.concatenate([points[:1], points, points[-1:]])
    t = np.arange(steps)[:, None] / steps
    basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    weights = t ** np.arange(4) @ basis
    windows = np.lib.stride_tricks.sliding_window_view(padded, 4, axis=0)
    return np.concatenate([np.einsum("nxk,sk->nsx", windows, weights).reshape(-1, 3), points[-1:]])


def upright_rotation(points: Points) -> Points:
    """The rotation that lays the points' longest axis across the screen."""
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
    # A reflection would turn the helices left-handed.
    return axes * np.sign(np.linalg.det(axes))


def outline(chains: Sequence[Coordinates]) -> Points:
    """[piece, end, xyz]: plain traces, through every second or third atom if they are many."""
    stride = 1 + sum(map(len, chains)) // _OTHERS_BUDGET
    runs = (run[::stride] for atoms in chains for run in np.split(atoms, breaks(atoms) + 1))
    pieces = (np.stack([run[:-1], run[1:]], axis=1) for run in runs)
    return np.concatenate([np.empty((0, 2, 3)), *pieces])


def _pieces(
    atoms: Points, kinds: NDArray[np.integer], steps: int, first: int
) -> tuple[Points, Points, NDArray[np.intp]]:
    """The ends, edges and residues of the pieces of an unbroken stretch."""
    strand = kinds == STRAND
    bends = np.pad(atoms[:-2] - 2 * atoms[1:-1] + atoms[2:], ((1, 1), (0, 0)))
    # A ribbon lies across both the chain and its bend, and must not flip over between residues.
    sides = unit(np.cross(np.gradient(atoms, axis=0), bends))
    sides[1:] *= np.cumprod(np.where((sides[1:] * sides[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
    widths = (strand | (kinds == HELIX)) * _RIBBON_HALF_WIDTH
    widths[strand & ~np.append(strand[1:], False)] = _ARROW_HALF_WIDTH
    without_pleats = atoms + bends * strand[:, None] / 4
    curve = _spline(without_pleats, steps)
    along = np.arange(len(curve)) / steps
    edges = unit(_spline(sides, steps)) * np.interp(along, range(len(atoms)), widths)[:, None]
    pairs = np.arange(len(curve) - 1)[:, None] + (0, 1)
    residues = first + (along[:-1] + 0.5).astype(np.intp)
    return curve[pairs], edges[pairs] * (steps > 1), residues


@dataclass(frozen=True, eq=False)
class Cartoon:
    """Piece i runs from `ends[i, 0]` to `ends[i, 1]` and belongs to `residues[i]`.

    `edges` reach from those ends to the side of the ribbon, and are zero along a loop.
    """

    atoms: Points
    ends: Points
    edges: Points
    residues: NDArray[np.intp]

    @classmethod
    def of(cls, alpha_carbons: Coordinates) -> Self | None:
        if len(alpha_carbons) < 5:
            return None
        kinds = Trace(alpha_carbons).kinds
        atoms = alpha_carbons.astype(float)
        least = 2 if 2 * len(atoms) <= PIECE_BUDGET else 1
        steps = min(max(_PIECES_WANTED // len(atoms), least), _MOST_STEPS)
        runs = np.split(np.arange(len(atoms)), breaks(alpha_carbons) + 1)
        parts = [_pieces(atoms[run], kinds[run], steps, run[0]) for run in runs if len(run) > 1]
        return cls(atoms, *map(np.concatenate, zip(*parts, strict=True))) if parts else None
