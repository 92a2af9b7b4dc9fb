"""Two networks that recognise a domain, each with a head for three levels of CATH."""

from collections.abc import Sequence

from gapfill_gui.cath.structure.network import Array, StructureLayers

_SIGNATURE = 128


def graph_embedding(
    network: StructureLayers, nodes: Array, edges: Array, neighbours: Array, starts: Array
) -> Array:
    """One row for each graph; `starts` has their first nodes."""
    state = network.pass_messages(nodes, edges, neighbours, width=128, rounds=4)
    pooled = network.pool(network.relu(network.linear("readout", state, 192)), starts)
    return network.relu(network.linear("embedding", network.normalise(pooled), 384))


def histogram_embedding(network: StructureLayers, histograms: Array) -> Array:
    """From histograms that are already centred and scaled."""
    hidden = network.linear("first", network.dropout(histograms, 0.15), 384)
    hidden = network.dropout(network.relu(network.normalise(hidden)), 0.15)
    return network.relu(network.linear("embedding", hidden, 384))


def heads(
    network: StructureLayers, embedding: Array, classes: Sequence[int] = (0, 0, 0)
) -> list[Array]:
    """Logits of architecture, topology and superfamily, with `classes` of each if new."""
    embedding = network.dropout(embedding, 0.1)
    # A signature of fixed length makes the top logit a measure of likeness to a known family.
    signature = network.normalise(network.linear("signature", embedding, _SIGNATURE))
    return [
        network.linear("architecture", embedding, classes[0]),
        network.linear("topology", signature, classes[1]),
        network.linear("superfamily", signature, classes[2]),
    ]
