"""A domain as histograms: where helices and strands lie and point, seen from each other."""

from collections.abc import Iterator
from math import prod

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.structure.elements import residue_codes
from gapfill_gui.cath.structure.network import Array
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.structures.geometry import dot
from gapfill_gui.structures.trace import CONFORMATIONS, HELIX, STRAND, Trace

REACH = 24.0
# An axis of a histogram: each item's bin, and the number of bins.
Axis = tuple[Array, int]
_UNORDERED_KINDS = np.array([0, 1, 2, 1, 3, 4, 2, 4, 5])
_SEPARATION_BINS = np.searchsorted([4, 8, 14, 24, 40, 70, 120], np.arange(122))


def histograms(trace: Trace, sequence: str) -> NDArray[np.float32]:
    """Root counts per residue, then the shape, of a trace made with `REACH`."""
    counts = [*_pair_histograms(trace), *_residue_histograms(trace, sequence)]
    roots = np.sqrt(np.concatenate(counts) / trace.size)
    return np.concatenate([roots, _shape(trace)], dtype=np.float32)


def _bins(values: NDArray, low: float, high: float, count: int) -> Axis:
    scaled = (values - low) * (count / (high - low))
    return np.minimum(np.maximum(scaled, 0), count - 1).astype(np.intp), count


def _histogram(*axes: Axis) -> NDArray[np.intp]:
    cells = axes[0][0]
    for bins, count in axes[1:]:
        cells = cells * count + bins
    return np.bincount(cells, minlength=prod(count for _, count in axes))


def _pair_histograms(trace: Trace) -> Iterator[NDArray[np.intp]]:
    i, j, distances = trace.first, trace.second, trace.distances
    # With pairs as the last axis, each product is one long loop, which numpy runs fastest.
    frames: Array = np.ascontiguousarray(trace.residue_frames().transpose(1, 2, 0))
    own, other, offsets = frames.take(i, 2), frames.take(j, 2), trace.offsets.T.copy()
    ahead, behind = np.einsum("akp,kp->ap", own, offsets), -np.einsum("akp,kp->ap", other, offsets)
    cosines, *tilt = np.einsum("akp,kp->ap", own, other[0])
    kinds = trace.kinds.take(i), trace.kinds.take(j)
    ordered = 3 * kinds[0] + kinds[1]
    unordered = _UNORDERED_KINDS.take(ordered), 6
    separation = _SEPARATION_BINS.take(j - i, mode="clip"), 8
    shell, parallel = _bins(distances, 0, REACH, 4), (cosines > 0, 2)
    yield _histogram(unordered, _bins(distances, 4, REACH, 10), _bins(cosines, -1, 1, 6))
    yield _histogram((ordered, 9), separation, shell, parallel)

    # The hand of a crossing, which tells a fold from its mirror image.
    twist = tilt[0] * ahead[2] - tilt[1] * ahead[1]
    yield _histogram(unordered, shell, _bins(twist / (distances + 0.1), -1, 1, 5), parallel)

    # From here on, each pair is seen from both of its ends.
    centres, viewer, viewed = (np.concatenate(ends) for ends in ((i, j), kinds, kinds[::-1]))
    along, heights, acrosses = np.concatenate([ahead, behind], axis=1)
    level, aligned = np.abs(along) < 9, np.tile(np.abs(cosines) > 0.7, 2)
    for kind in (HELIX, STRAND):
        chosen = np.flatnonzero((viewer == kind) & level)
        seen, height, across = viewed[chosen], heights[chosen], np.abs(acrosses[chosen])
        yield _histogram(
            (seen, 3),
            _bins(height, -16.5, 22.5, 13),
            _bins(across, -2.4, 21.6, 5),
            (aligned[chosen], 2),
        )
        yield _faces(trace, kind, centres[chosen], seen, height, across)


def _faces(
    trace: Trace, kind: int, centre: NDArray, seen: NDArray, height: NDArray, across: NDArray
) -> NDArray[np.intp]:
    """Residues of one kind, by how much helix and strand is stacked on each of their two faces."""
    stacked = np.flatnonzero((np.abs(height) > 5) & (np.abs(height) < 14) & (across < 7))
    counts = _histogram(
        (centre[stacked], trace.size), (seen[stacked], 3), (height[stacked] > 0, 2)
    ).reshape(trace.size, 6)
    return _histogram(*(_bins(face, -2, 13, 3) for face in counts[trace.kinds == kind, 2:].T))


def _residue_histograms(trace: Trace, sequence: str) -> Iterator[NDArray[np.intp]]:
    shapes, kinds = trace.conformations, (trace.kinds, 3)
    yield _histogram((shapes, CONFORMATIONS), (shapes[trace.shifted(1)], CONFORMATIONS))
    yield _histogram(kinds, (residue_codes(sequence), len(ALPHABET)))
    yield _histogram(kinds, _bins(trace.burial, 8, 64, 7))
    radii = np.sqrt(dot(trace.points, trace.points))
    yield _histogram(kinds, _bins(radii, 0, 30, 10))
    yield _histogram(kinds, _bins(np.arange(trace.size), 0, trace.size, 8))


def _shape(trace: Trace) -> NDArray:
    """Size, and for all residues, helices and strands: their extent and how parallel they run."""
    chosen = np.stack([trace.kinds >= 0, trace.kinds == HELIX, trace.kinds == STRAND])[..., None]
    counts = np.maximum(chosen.sum(axis=1, keepdims=True), 1)
    points = chosen * (trace.points - (chosen * trace.points).sum(axis=1, keepdims=True) / counts)
    vectors = np.stack([points, chosen * trace.directions], axis=1)
    moments = np.linalg.eigvalsh(vectors.swapaxes(2, 3) @ vectors / counts[..., None])
    moments[:, 0] = np.log1p(np.abs(moments[:, 0])) / 2
    return np.append(np.log(trace.size), moments)
