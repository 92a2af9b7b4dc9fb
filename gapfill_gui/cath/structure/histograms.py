"""A domain as histograms of where its helices and strands lie and point, seen from each other.

The descriptor is our own. It does not change as the domain turns, and it has one length whatever
the domain's. The weights know its bins by their order, so any change calls for a refit. Every
range and count of bins is set by hand; lengths are in angstrom.
"""

from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.structure.elements import residue_codes
from gapfill_gui.common.layers import Array
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.structures.geometry import dot
from gapfill_gui.structures.trace import CONFORMATIONS, HELIX, KINDS, STRAND, Trace

# Far enough to see across two layers of a sandwich, which are about 10 apart.
REACH = 24.0
# Bins of the distance along the chain end at these, and one more takes the rest.
_SEPARATIONS = (4, 8, 14, 24, 40, 70, 120)
_SEPARATION_BINS = np.searchsorted(_SEPARATIONS, np.arange(_SEPARATIONS[-1] + 2))
# For each of the nine ordered pairs of kinds, which of the six unordered ones it is.
_UNORDERED_KINDS = np.array([0, 1, 2, 1, 3, 4, 2, 4, 5])
# A cross-section through a helix or strand takes what is this near along its axis.
_SECTION_HALF_DEPTH = 9
# Two residues run side by side if the cosine of their directions is further from zero than this.
_ALIGNED_COSINE = 0.7
# A residue is in the next layer if it is this far above or below, and no further to the side.
_LAYER_NEAREST, _LAYER_FURTHEST = 5, 14
_LAYER_HALF_WIDTH = 7

Histograms = dict[str, NDArray[np.intp]]


class _Axis(NamedTuple):
    """One axis of a histogram: each item's bin, and the number of bins."""

    bins: Array
    size: int


def histograms(trace: Trace, sequence: str) -> NDArray[np.float32]:
    """The descriptor of a trace made with `REACH`: root counts per residue, then the shape."""
    counts = _pair_histograms(trace) | _residue_histograms(trace, sequence)
    roots = np.sqrt(np.concatenate(list(counts.values())) / trace.size)
    return np.concatenate([roots, _shape(trace)], dtype=np.float32)


def _binned(values: NDArray, low: float, high: float, bins: int) -> _Axis:
    """Equal bins. The first and the last also take what lies beyond them."""
    scaled = (values - low) * (bins / (high - low))
    return _Axis(np.minimum(np.maximum(scaled, 0), bins - 1).astype(np.intp), bins)


def _yes_or_no(mask: NDArray[np.bool_]) -> _Axis:
    return _Axis(mask, 2)


def _by_kind(kinds: NDArray[np.intp]) -> _Axis:
    return _Axis(kinds, len(KINDS))


def _histogram(first: _Axis, *others: _Axis) -> NDArray[np.intp]:
    """The joint counts, flattened."""
    cells = first.bins
    for axis in others:
        cells = cells * axis.size + axis.bins
    return np.bincount(cells, minlength=first.size * prod(axis.size for axis in others))


def _pair_histograms(trace: Trace) -> Histograms:
    i, j, distances = trace.first, trace.second, trace.distances
    # With pairs as the last axis, each product is one long loop, which numpy runs fastest.
    frames: Array = np.ascontiguousarray(trace.residue_frames().transpose(1, 2, 0))
    own, other, offsets = frames.take(i, 2), frames.take(j, 2), trace.offsets.T.copy()
    # Each residue of a pair in the other's frame, as [(along, height, across), pair].
    j_from_i = np.einsum("akp,kp->ap", own, offsets)
    i_from_j = -np.einsum("akp,kp->ap", other, offsets)
    other_direction, _, _ = other
    cosines, tilt_up, tilt_across = np.einsum("akp,kp->ap", own, other_direction)
    _, height, across = j_from_i
    # The hand of a crossing, which tells a fold from its mirror image.
    hand = (tilt_up * across - tilt_across * height) / (distances + 0.1)

    kinds_i, kinds_j = trace.kinds.take(i), trace.kinds.take(j)
    ordered = _Axis(len(KINDS) * kinds_i + kinds_j, len(KINDS) ** 2)
    unordered = _Axis(_UNORDERED_KINDS.take(ordered.bins), 6)
    separation = _Axis(_SEPARATION_BINS.take(j - i, mode="clip"), len(_SEPARATIONS) + 1)
    shell, parallel = _binned(distances, 0, REACH, bins=4), _yes_or_no(cosines > 0)
    found = {
        "distance and angle": _histogram(
            unordered, _binned(distances, 4, REACH, bins=10), _binned(cosines, -1, 1, bins=6)
        ),
        "separation in sequence": _histogram(ordered, separation, shell, parallel),
        "hand": _histogram(unordered, shell, _binned(hand, -1, 1, bins=5), parallel),
    }

    # From here on, each pair is seen from both of its ends.
    viewers = np.concatenate([i, j])
    viewer_kinds, seen_kinds = (
        np.concatenate([kinds_i, kinds_j]),
        np.concatenate([kinds_j, kinds_i]),
    )
    along, heights, acrosses = np.concatenate([j_from_i, i_from_j], axis=1)
    in_section = np.abs(along) < _SECTION_HALF_DEPTH
    aligned = np.tile(np.abs(cosines) > _ALIGNED_COSINE, 2)
    for name, kind in (("helices", HELIX), ("strands", STRAND)):
        chosen = np.flatnonzero((viewer_kinds == kind) & in_section)
        seen, height, across = seen_kinds[chosen], heights[chosen], np.abs(acrosses[chosen])
        found[f"section through {name}"] = _histogram(
            _by_kind(seen),
            _binned(height, -16.5, 22.5, bins=13),
            # Centred on multiples of 4.8, the physical spacing of strands in a sheet.
            _binned(across, -2.4, 21.6, bins=5),
            _yes_or_no(aligned[chosen]),
        )
        found[f"layers on {name}"] = _layers(trace, kind, viewers[chosen], seen, height, across)
    return found


def _layers(
    trace: Trace, kind: int, viewer: NDArray, seen: NDArray, height: NDArray, across: NDArray
) -> NDArray[np.intp]:
    """Residues of one kind, by how much helix and strand is packed on each of their two faces."""
    apart = np.abs(height)
    packed = np.flatnonzero(
        (apart > _LAYER_NEAREST) & (apart < _LAYER_FURTHEST) & (across < _LAYER_HALF_WIDTH)
    )
    counts = _histogram(
        _Axis(viewer[packed], trace.size), _by_kind(seen[packed]), _yes_or_no(height[packed] > 0)
    ).reshape(trace.size, len(KINDS), 2)[trace.kinds == kind]
    faces = (*counts[:, HELIX].T, *counts[:, STRAND].T)
    # Up to two residues, three to seven, or more.
    return _histogram(*(_binned(face, -2, 13, bins=3) for face in faces))


def _residue_histograms(trace: Trace, sequence: str) -> Histograms:
    kinds, conformations = _by_kind(trace.kinds), trace.conformations
    radii = np.sqrt(dot(trace.points, trace.points))
    return {
        "consecutive conformations": _histogram(
            _Axis(conformations, CONFORMATIONS),
            _Axis(conformations[trace.shifted(1)], CONFORMATIONS),
        ),
        "composition": _histogram(kinds, _Axis(residue_codes(sequence), len(ALPHABET))),
        "burial": _histogram(kinds, _binned(trace.burial, 8, 64, bins=7)),
        "distance from centroid": _histogram(kinds, _binned(radii, 0, 30, bins=10)),
        "place in chain": _histogram(kinds, _binned(np.arange(trace.size), 0, trace.size, bins=8)),
    }


def _shape(trace: Trace) -> NDArray:
    """The log size; then for all residues, helices and strands, two sets of principal moments.

    Those of the positions give the extent, and those of the directions how parallel they run.
    """
    everything = np.ones(trace.size, bool)
    chosen = np.stack([everything, trace.kinds == HELIX, trace.kinds == STRAND])[..., None]
    counts = np.maximum(chosen.sum(axis=1, keepdims=True), 1)
    points = chosen * (trace.points - (chosen * trace.points).sum(axis=1, keepdims=True) / counts)
    vectors = np.stack([points, chosen * trace.directions])
    extent, alignment = np.linalg.eigvalsh(vectors.swapaxes(2, 3) @ vectors / counts)
    return np.append(np.log(trace.size), np.hstack([np.log1p(np.abs(extent)) / 2, alignment]))
