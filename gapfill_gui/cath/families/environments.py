"""Each residue's environment: its amino acid, the turn of the chain there, and what lies around it.

The weights know these features by their order, so any change calls for a refit. Every number here
is set by hand; those that shift and scale a feature bring it near zero with a spread near one.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.structure.elements import residue_codes
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.structures.geometry import dot, frames, length
from gapfill_gui.structures.trace import HELIX, STRAND, Trace

_NEIGHBOURS = 40
# Residues nearer than this along the chain are described by their offsets, not by the probes.
_LEAST_SEPARATION = 3
_OFFSETS = (-6, -4, -3, -2, 2, 3, 4, 6)
_HYDROPHOBIC = np.array([letter in "ACFILMVWY" for letter in ALPHABET])

# Probes are points in a residue's own frame that count the neighbours near them. Six lie where
# the next strand or turn of helix would, and twelve where the next layer would. In angstrom.
_GRID = np.array(list(product((-1, 0, 1), repeat=3)))
_AXES, _DIAGONALS = (_GRID[np.abs(_GRID).sum(axis=1) == steps] for steps in (1, 2))
_PROBES = np.concatenate([5 * _AXES, 9.5 / 2**0.5 * _DIAGONALS], dtype=np.float32)
_PROBE_WIDTHS = np.array([2.3] * len(_AXES) + [3] * len(_DIAGONALS), np.float32)


def environments(trace: Trace, sequence: str) -> NDArray[np.float32]:
    """[residue, feature], with the amino acid in the last 20 columns."""
    points, codes = trace.points, residue_codes(sequence)
    own_frames = frames(points[trace.shifted(1)] - points[trace.shifted(-1)], trace.pleats)
    into_own_frame = own_frames.transpose(0, 2, 1)
    vectors = [(points[trace.shifted(step)] - points) / (2 + abs(step)) for step in _OFFSETS]
    radius_of_gyration = np.sqrt(dot(points, points).mean())
    vectors += [trace.inward / 60, 1.5 * points / (radius_of_gyration + 1)]
    scalars = [
        trace.kinds == HELIX,
        trace.kinds == STRAND,
        trace.burial / 12 - 2.5,
        3 * length(points) / (radius_of_gyration + 1) - 3,
    ]
    parts = [
        (np.stack(vectors, axis=1) @ into_own_frame).reshape(trace.size, -1),
        np.stack(scalars, axis=1),
        _probe_counts(trace, into_own_frame, _HYDROPHOBIC[codes]),
        3 * np.eye(len(ALPHABET))[codes],
    ]
    return np.concatenate(parts, axis=1, dtype=np.float32)


def _probe_counts(
    trace: Trace, into_own_frame: NDArray, hydrophobic: NDArray[np.bool_]
) -> NDArray[np.float32]:
    """For each probe, the sum of each trait over the neighbours, weighted by their nearness."""
    from scipy.spatial.distance import cdist

    points = trace.points
    # At the size of a domain, all distances take less time than a tree.
    count = min(_NEIGHBOURS, trace.size)
    neighbours = cdist(points, points, "sqeuclidean").argpartition(count - 1)[:, :count]
    steps = (neighbours - np.arange(trace.size)[:, None]).astype(np.float32)
    offsets = (points.take(neighbours, 0) - points[:, None]) @ into_own_frame
    # The squared distance to each probe, expanded so that no array has four axes.
    squares = (offsets.reshape(-1, 3) @ (-2 * _PROBES.T)).reshape(*steps.shape, -1)
    squares += dot(_PROBES, _PROBES)
    squares += dot(offsets, offsets)[..., None]
    squares *= -0.5 / _PROBE_WIDTHS**2
    nearness = np.exp(squares, out=squares)
    counted = np.abs(steps) >= _LEAST_SEPARATION
    separation = np.log1p(np.abs(steps)) - 3
    kinds = trace.kinds[neighbours]
    traits = {
        "is there": np.ones_like(steps),
        "later in chain": np.sign(steps),
        "log separation": separation,
        "signed log separation": np.sign(steps) * separation,
        "parallel": 1.5
        * (trace.directions.take(neighbours, 0) @ trace.directions[..., None])[..., 0],
        "helix or strand": np.float32(kinds == HELIX) - (kinds == STRAND),
        "hydrophobic": np.where(hydrophobic, np.float32(1), np.float32(-1))[neighbours],
    }
    weighted = np.stack(list(traits.values()), axis=1) * counted[:, None]
    return (weighted @ nearness).reshape(trace.size, -1)
