"""The cutter's network. It reads a chain's graph once, and then scores every candidate domain.

It runs on numpy and, during fitting, on torch. Widths and scales are set by hand.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.structure.graph import Graph
from gapfill_gui.cath.structure.network import StructureLayers
from gapfill_gui.common.layers import Array


class ElementOutputs(NamedTuple):
    """What the network says of each element, and of the edge to each of its neighbours."""

    loose: Array  # [element]: the logit of being in no domain, as a tail or a linker is
    together: Array  # [element, neighbour]: the logit of being in the same domain
    nodes: Array  # [element, feature]
    edges: Array  # [element, neighbour, feature]


class Membership(NamedTuple):
    """The matrices that sum `ElementOutputs` over each part."""

    shares: Array  # [part, element]: the element's share of the part's residues
    inner: Array  # [part, edge]: whether the edge lies in the part
    crossing: Array  # [part, edge]: whether it joins the part to the rest

    @classmethod
    def of(cls, parts: NDArray[np.bool_], sizes: NDArray, neighbours: NDArray) -> "Membership":
        """For `parts` as [part, element], and the `sizes` of the elements."""
        residues = parts * sizes.astype(np.float32)
        own, other, present = parts[:, :, None], parts[:, neighbours], neighbours >= 0
        inner, crossing = (
            (edges & present).reshape(len(parts), -1).astype(np.float32)
            for edges in (own & other, own != other)
        )
        return cls(residues / residues.sum(axis=1, keepdims=True), inner, crossing)


def read_elements(network: StructureLayers, graph: Graph) -> ElementOutputs:
    """A graph neural network on the geometry alone: the residue types are not read."""
    state = network.pass_messages(graph.geometry, graph.edges, graph.neighbours, width=96, rounds=5)
    link = network.linear("link", graph.edges, width=24)
    link += network.gather(network.linear("link_sender", state, width=24), graph.neighbours)
    link += network.linear("link_receiver", state, width=24)[:, None]
    link = network.relu(link)
    together = network.linear("together", link, width=1)
    return ElementOutputs(
        network.linear("loose", state, width=1)[..., 0],
        together[..., 0],
        network.relu(network.linear("readout", state, width=128)),
        network.join(link, network.relu(together), network.relu(-together)),
    )


def part_summaries(
    network: StructureLayers, membership: Membership, nodes: Array, edges: Array
) -> Array:
    """For each part of one chain: its mean node, and its edges inside and across its surface."""
    edges = edges.reshape(-1, edges.shape[-1])
    sums = network.join(membership.inner @ edges / 16, membership.crossing @ edges)
    # The root keeps a large part's sums near a small one's.
    return network.join(membership.shares @ nodes, (sums + 1) ** 0.5 / 4)


def part_embedding(network: StructureLayers, summaries: Array, features: Array) -> Array:
    """From `part_summaries`, and from `part_features` that are already centred and scaled."""
    inputs = network.dropout(network.join(summaries, features), 0.05)
    hidden = network.dropout(network.relu(network.linear("part", inputs, width=192)), 0.1)
    return network.relu(network.linear("part_embedding", hidden, width=96))


def overlap_logits(network: StructureLayers, embedding: Array) -> Array:
    """The logit of each part's expected overlap with a true domain."""
    return network.linear("overlap", embedding, width=1)[..., 0]
