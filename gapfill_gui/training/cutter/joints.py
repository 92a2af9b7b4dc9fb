"""Bonding two pieces of chain through a few residues of a real one, loosely or closely packed.

A joint's first three residues are laid on the end of one piece, and the start of the other on its
last three. So every angle is a protein's, a helix may run on through the joint, and nothing but
the packing shows where two pieces meet.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gapfill_gui.structures.geometry import MAX_ALPHA_STEP, dot, frames, length
from gapfill_gui.structures.types import Coordinates

# Three points fix a frame.
_OVERLAP = 3
# Set by hand: the most residues that a joint adds.
_LONGEST_JOINT = 6
# Set by hand, in angstrom between C-alpha atoms: a clash, and a contact.
_CLASH, _TOUCHING = 4.2, 8
# Most poses clash, which every few residues are enough to show.
_STRIDE = 4


class Joints:
    """Every unbroken stretch of some real `chains` that is long enough for a joint."""

    def __init__(self, chains: Sequence[Coordinates], rng: np.random.Generator) -> None:
        size = _LONGEST_JOINT + 2 * _OVERLAP
        windows = np.concatenate([sliding_window_view(c, size, axis=0).mT for c in chains])
        windows = windows[length(np.diff(windows, axis=1)).max(axis=1) < MAX_ALPHA_STEP]
        origins, axes = _frame(windows[:, _OVERLAP - 1 :: -1])
        self._windows, self._rng = (windows - origins) @ axes.mT, rng

    def bonded(self, fixed: Coordinates, piece: Coordinates, tries: int) -> Coordinates | None:
        """A joint from the end of `fixed`, and the `piece` after it; None if every try clashes.

        Of the poses tried, it is the one with most contacts.
        """
        added = int(self._rng.integers(_LONGEST_JOINT + 1))
        windows = self._windows[self._rng.integers(len(self._windows), size=tries), _OVERLAP:]
        end, end_axes = _frame(fixed[None, ::-1])
        start, start_axes = _frame(piece[None])
        origins, axes = _frame(windows[:, added:])
        # In the frame of the end. Its last residue is bonded to the joint, which is no clash.
        others = (fixed[:-1] - end[0]) @ end_axes[0].T
        moved = (piece - start) @ start_axes.mT @ axes + origins
        poses = np.concatenate([windows[:, :added], moved], axis=1)
        for stride in (_STRIDE**2, _STRIDE, 1):
            squares = _squared_distances(poses[:, ::stride], others)
            clear = squares.min(axis=(1, 2), initial=np.inf) > _CLASH**2
            poses = poses[clear]
        if not len(poses):
            return None
        contacts = np.count_nonzero(squares[clear] < _TOUCHING**2, axis=(1, 2))
        return poses[contacts.argmax()] @ end_axes[0] + end[0]


def _frame(stretches: NDArray) -> tuple[NDArray, NDArray]:
    """The origin [stretch, 1, xyz] and the axes that the first three points of each fix."""
    first, second, third = stretches[:, :_OVERLAP].swapaxes(0, 1)
    return first[:, None], frames(second - first, third - second)


def _squared_distances(poses: NDArray, others: Coordinates) -> NDArray:
    """[pose, residue, other], by a product of matrices, which is far quicker than `cdist`."""
    squares = poses @ (-2 * others.T)
    squares += dot(others, others)
    squares += dot(poses, poses)[..., None]
    return squares
