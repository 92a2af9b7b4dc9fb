"""The network that gives each residue a vector: a learnt structural alphabet, without letters.

The product of two vectors is the score for aligning the stretches of chain around their residues.
"""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.families.alignment import Vectors
from gapfill_gui.cath.structure.network import StructureLayers
from gapfill_gui.common.layers import Array

# Set by hand: the lengths of the vectors and the hidden state, and how far each layer looks.
WIDTH = 32
_HIDDEN = 128
_DILATIONS = (1, 2, 4)
# The rows of zeros that must stand before and after a domain.
MARGIN = sum(_DILATIONS) + 1
_UPPER_TRIANGLE = np.triu_indices(WIDTH)


def residue_vectors(network: StructureLayers, environments: Array) -> Array:
    """[residue, WIDTH], for all rows of `environments` but the `MARGIN` at either end."""
    state = network.relu(network.linear("environment", environments, _HIDDEN))
    for reach in _DILATIONS:
        context = _with_flanks(network, network.normalise(state), reach)
        state = state[reach:-reach] + network.relu(
            network.linear(f"along{reach}", context, _HIDDEN)
        )
    context = _with_flanks(network, network.normalise(state), 1)
    return network.linear("vector", context, WIDTH) / WIDTH**0.5


def _with_flanks(network: StructureLayers, rows: Array, reach: int) -> Array:
    return network.join(rows[: -2 * reach], rows[reach:-reach], rows[2 * reach :])


def padded(environments: NDArray) -> NDArray:
    margin = np.zeros((MARGIN, environments.shape[1]), environments.dtype)
    return np.concatenate([margin, environments, margin])


def summary(vectors: Vectors, motifs: Vectors, histograms: NDArray) -> Vectors:
    """A description of a whole domain that has one length, whatever the domain's.

    It holds the best score of each motif, the mean vector of each third of the chain, the
    vectors' second moments, and the histograms of the shape.
    """
    thirds = [part.mean(axis=0) for part in np.array_split(vectors, 3)]
    moments = (vectors.T @ vectors)[_UPPER_TRIANGLE] / len(vectors)
    best = (vectors @ motifs.T).max(axis=0)
    return np.concatenate([best, *thirds, moments, histograms], dtype=np.float32)
