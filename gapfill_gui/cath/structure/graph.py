"""A domain as a graph of its secondary-structure elements: the input of the graph network.

The weights know these features by their order, so any change to them calls for a refit. The
numbers that shift and scale them are set by hand, to bring each near zero with a spread near one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.structure.elements import Elements, residue_codes
from gapfill_gui.common.layers import Array
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.structures.geometry import dot, length, unit
from gapfill_gui.structures.trace import CONFORMATIONS, HELIX, LOOP, STRAND, Trace

# All set by hand. The longest element of each kind, and the shortest loop kept, in residues.
_LONGEST = {LOOP: 10, HELIX: 16, STRAND: 10}
_SHORTEST_LOOP = 5
NEIGHBOURS = 12
# In choosing neighbours, each log count of close pairs or bridges is worth this many angstrom.
_CONTACT_BONUS = 2
# Radial basis functions of distance: their centres in angstrom, each a quarter of that wide.
_SHELL_CENTRES = np.array([4.5, 7.5, 10.5, 14, 19, 26], np.float32)
_SHELL_SHARPNESS = 4
# Residues either side of an element that count towards its conformations and composition.
_MARGIN = 2


class Graph(NamedTuple):
    """The features of each element, and of the edges to its nearest others."""

    geometry: Array  # [element, feature]
    composition: Array  # [element, amino acid]
    edges: Array  # [element, NEIGHBOURS, feature]
    neighbours: Array  # [element, NEIGHBOURS], with -1 where there are too few


def element_graph(trace: Trace, sequence: str) -> Graph:
    """The graph that the classifier reads."""
    return graph_of(Elements(trace, _LONGEST, _SHORTEST_LOOP), sequence)


def graph_of(elements: Elements, sequence: str) -> Graph:
    neighbours = _nearest(elements)
    residues = np.eye(len(ALPHABET))[residue_codes(sequence)]
    return Graph(
        _node_features(elements),
        3 * elements.mean(residues, _MARGIN),
        _edge_features(elements, neighbours),
        neighbours,
    )


def _nearest(elements: Elements) -> NDArray[np.intp]:
    """Each element's neighbours: first those along the chain, then by distance and contact."""
    remoteness = (
        elements.distances
        - _CONTACT_BONUS * np.log1p(elements.nearby)
        - _CONTACT_BONUS * np.log1p(elements.bridges)
    )
    order = np.arange(elements.count)
    remoteness[order[1:], order[:-1]] = remoteness[order[:-1], order[1:]] = -np.inf
    np.fill_diagonal(remoteness, np.inf)
    found = min(NEIGHBOURS, elements.count - 1)
    neighbours = np.full((elements.count, NEIGHBOURS), -1)
    neighbours[:, :found] = np.argsort(remoteness, axis=1)[:, :found]
    return neighbours


def _side_by_side(scalars: dict[str, NDArray], vectors: dict[str, NDArray]) -> NDArray[np.float32]:
    stacked = np.stack(list(scalars.values()), axis=-1)
    return np.concatenate([stacked, *vectors.values()], axis=-1, dtype=np.float32)


def _node_features(elements: Elements) -> NDArray[np.float32]:
    trace, starts, stops = elements.trace, elements.starts, elements.stops
    radius_of_gyration = np.sqrt(dot(trace.points, trace.points).mean())
    # The residues of short loops, before each element and after the last.
    left_out = np.append(starts, trace.size) - np.append(0, stops)
    order = np.arange(elements.count)
    conformations = np.eye(CONFORMATIONS)[trace.conformations]
    scalars = {
        "is loop": elements.kinds == LOOP,
        "is helix": elements.kinds == HELIX,
        "is strand": elements.kinds == STRAND,
        "log size": np.log(elements.sizes) - 2,
        "log size of its run": np.log(elements.run_sizes) - 2,
        "end to end": length(trace.axis[stops - 1] - trace.axis[starts]) / 10 - 1,
        "straightness": dot(trace.directions[starts], trace.directions[stops - 1]),
        "burial": elements.mean(trace.burial[:, None]).ravel() / 12 - 2.5,
        "distance from centroid": 2 * length(elements.centres) / (radius_of_gyration + 1) - 2,
        "paired elements": (elements.bridges > 0).sum(axis=1) / 2,
        "log strands in its sheet": np.log(elements.sheet_strands),
        "rings in its sheet": np.minimum(elements.sheet_rings, 2),
        "loop before": left_out[:-1] / 3,
        "loop after": left_out[1:] / 3,
        "place in chain": (starts + stops) / trace.size - 1,
        "is first": order == 0,
        "is last": order == elements.count - 1,
        "log size of domain": np.full(elements.count, np.log(trace.size) - 5),
    }
    vectors = {
        "outward, in its frame": dot(elements.frames, unit(elements.centres)[:, None]),
        "inward, in its frame": dot(elements.frames, elements.mean(trace.inward)[:, None]) / 100,
        "conformations": 3 * elements.mean(conformations, _MARGIN),
    }
    return _side_by_side(scalars, vectors)


def _edge_features(elements: Elements, j: NDArray[np.intp]) -> NDArray[np.float32]:
    """How its neighbours `j` lie as seen from each element `i`."""
    i = np.arange(elements.count)[:, None]
    into_own_frame = elements.frames.transpose(0, 2, 1)
    axis, normal, across = np.moveaxis(elements.frames[j], -2, 0)
    towards = unit(elements.centres[j] - elements.centres[i])
    distances = elements.distances[i, j]
    start, end = elements.trace.axis[elements.starts], elements.trace.axis[elements.stops - 1]
    steps = j - i
    scalars = {
        "along its axis": dot(towards, axis),
        "along its normal": dot(towards, normal),
        "across it": dot(towards, across),
        "start to start": (length(start[i] - start[j]) - distances) / 5,
        "start to end": (length(start[i] - end[j]) - distances) / 5,
        "end to start": (length(end[i] - start[j]) - distances) / 5,
        "end to end": (length(end[i] - end[j]) - distances) / 5,
        "log bridges": np.log1p(elements.bridges[i, j]) / 2,
        "log side-chain contacts": np.log1p(elements.contacts[i, j]) / 2,
        "log close pairs": np.log1p(elements.close[i, j]) / 2,
        "log nearby pairs": np.log1p(elements.nearby[i, j]) / 2,
        "two before": steps == -2,
        "just before": steps == -1,
        "just after": steps == 1,
        "two after": steps == 2,
        "later in chain": np.sign(steps),
        "log separation": np.log1p(np.abs(elements.starts[j] - elements.starts[i])) / 2 - 1.5,
        "same run": elements.run[i] == elements.run[j],
        "same sheet": elements.sheet[i] == elements.sheet[j],
        "log distance": np.log1p(distances) - 2.5,
    }
    vectors = {
        "direction to it": towards @ into_own_frame,
        "its axis": axis @ into_own_frame,
        "its normal": normal @ into_own_frame,
        "shells": np.exp(-((_SHELL_SHARPNESS * (distances[..., None] / _SHELL_CENTRES - 1)) ** 2)),
    }
    return _side_by_side(scalars, vectors)
