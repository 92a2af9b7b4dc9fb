"""A domain as histograms: where helices and strands lie and point, seen from each other."""

from collections.abc import Iterator
from math import prod

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.structures.elements import residue_codes
from gapfill_gui.structures.geometry import dot
from gapfill_gui.structures.trace import CONFORMATIONS, HELIX, STRAND, Trace

REACH = 24.0
# An axis of a histogram: each item's bin, and the number of bins.
Axis = tuple[NDArray[np.integer], int]
_UNORDERED_KINDS = np.array([0, 1, 2, 1, 3, 4, 2, 4, 5])
_SEPARATION_BINS = np.searchsorted([4, 8, 14, 24, 40, 70, 120], np.arange(122))


def histograms(trace: Trace, sequence: str) -> NDArray[np.float32]:
    """Root counts per residue, then the shape, of a trace made with `REACH`."""
    counts = [*_pair_histograms(trace), *_residue_histograms(trace, sequence)]
    roots = np.sqrt(np.concatenate(counts) / trace.size)
    return np.concatenate([roots, _shape(trace)], dtype=np.float32)


def _bins(values: NDArray, low: float, high: float, count: int) -> Axis:
    scaled = (values - low) * (count / (high - low))
    return scaled.clip(0, count - 1).astype(np.int32), count


def _histogram(*axes: Axis) -> NDArray[np.intp]:
    cells = axes[0][0]
    for bins, count in axes[1:]:
        cells = cells * count + bins
    return np.bincount(cells, minlength=prod(count for _, count in axes))


def _pair_histograms(trace: Trace) -> Iterator[NDArray[np.intp]]:
    i, j, distances = trace.first, trace.second, trace.distances
    frames = trace.residue_frames()
    own, other = frames.take(i, 0), frames.take(j, 0)
    kinds = trace.kinds[i], trace.kinds[j]
    ordered = 3 * kinds[0] + kinds[1]
    unordered = _UNORDERED_KINDS[ordered], 6
    cosines = dot(own[:, 0], other[:, 0])
    ahead, behind = dot(own, trace.offsets[:, None]), -dot(other, trace.offsets[:, None])
    separation = _SEPARATION_BINS.take(j - i, mode="clip"), 8
    yield _histogram(unordered, _bins(distances, 4, REACH, 10), _bins(cosines, -1, 1, 6))
    yield _histogram((ordered, 9), separation, _bins(distances, 0, REACH, 4), (cosines > 0, 2))

    # The hand of a crossing, which tells a fold from its mirror image.
    twist = dot(own[:, 1], other[:, 0]) * ahead[:, 2] - dot(own[:, 2], other[:, 0]) * ahead[:, 1]
    hand = _bins(twist / (distances + 0.1), -1, 1, 5)
    yield _histogram(unordered, _bins(distances, 0, REACH, 4), hand, (cosines > 0, 2))

    # From here on, each pair is seen from both of its ends.
    centre, seen = np.concatenate([i, j]), np.concatenate(kinds[::-1])
    places, aligned = np.concatenate([ahead, behind]), np.abs(np.tile(cosines, 2))
    for kind in (HELIX, STRAND):
        chosen = np.flatnonzero((np.concatenate(kinds) == kind) & (np.abs(places[:, 0]) < 9))
        _, height, across = places.take(chosen, 0).T
        yield _histogram(
            (seen[chosen], 3),
            _bins(height, -16.5, 22.5, 13),
            _bins(np.abs(across), -2.4, 21.6, 5),
            (aligned[chosen] > 0.7, 2),
        )
        yield _faces(trace, kind, centre[chosen], seen[chosen], height, across)


def _faces(
    trace: Trace, kind: int, centre: NDArray, seen: NDArray, height: NDArray, across: NDArray
) -> NDArray[np.intp]:
    """Residues of one kind, by how much helix and strand is stacked on each of their two faces."""
    stacked = (np.abs(height) > 5) & (np.abs(height) < 14) & (np.abs(across) < 7)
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
    shape = [np.array([np.log(trace.size)])]
    for chosen in (trace.kinds >= 0, trace.kinds == HELIX, trace.kinds == STRAND):
        points, directions = trace.points[chosen], trace.directions[chosen]
        count = max(len(points), 1)
        points = points - points.sum(axis=0) / count
        moments = np.linalg.eigvalsh(
            np.stack([points.T @ points, directions.T @ directions]) / count
        )
        shape += [np.log1p(np.abs(moments[0])) / 2, moments[1]]
    return np.concatenate(shape)
