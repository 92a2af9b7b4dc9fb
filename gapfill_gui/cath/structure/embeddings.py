"""Two networks that embed a domain, and the heads that read three levels of CATH from either."""

from typing import Generic, NamedTuple, TypeVar

from gapfill_gui.cath.structure.graph import Graph
from gapfill_gui.cath.structure.network import StructureLayers
from gapfill_gui.common.layers import Array

T = TypeVar("T")


class Levels(NamedTuple, Generic[T]):
    """One of something for each level of CATH that has a head."""

    architecture: T
    topology: T
    superfamily: T


def graph_embedding(network: StructureLayers, graph: Graph, starts: Array = (0,)) -> Array:
    """A graph neural network. Several graphs may be joined, with their first nodes at `starts`."""
    nodes = network.join(graph.geometry, graph.composition)
    state = network.pass_messages(nodes, graph.edges, graph.neighbours, width=128, rounds=4)
    pooled = network.pool(network.relu(network.linear("readout", state, width=192)), starts)
    return network.relu(network.linear("embedding", network.normalise(pooled), width=384))


def histogram_embedding(network: StructureLayers, histograms: Array) -> Array:
    """A perceptron of two layers, on histograms that are already centred and scaled."""
    hidden = network.linear("first", network.dropout(histograms, 0.15), width=384)
    hidden = network.dropout(network.relu(network.normalise(hidden)), 0.15)
    return network.relu(network.linear("embedding", hidden, width=384))


def heads(
    network: StructureLayers, embedding: Array, classes: Levels[int] | None = None
) -> Levels[Array]:
    """The logits of each level, as [domain, class]. Only a new network needs `classes`."""
    classes = classes or Levels(0, 0, 0)
    embedding = network.dropout(embedding, 0.1)
    # With a vector of fixed length, the top logit measures similarity to a known family.
    signature = network.normalise(network.linear("signature", embedding, width=128))
    return Levels(
        network.linear("architecture", embedding, classes.architecture),
        network.linear("topology", signature, classes.topology),
        network.linear("superfamily", signature, classes.superfamily),
    )
