"""The layers of our structure networks. Fitting swaps the few primitives for torch's.

Widths and dropout rates, here and where these layers are used, are set by hand.
"""

import numpy as np

from gapfill_gui.common.layers import Array, Dense, Weights, relu
from gapfill_gui.structures.geometry import dot

# Added before a ReLU, it silences the message of a neighbour that is not there.
ABSENT = -1e4
# torch's default, with which the weights were fitted.
_NORM_EPSILON = 1e-5
_EDGE_WIDTH = 48


class StructureLayers:
    """The operations that a network is written in, on weights named `prefix` + a layer's name."""

    def __init__(self, weights: Weights, prefix: str = "") -> None:
        self.weights, self.prefix = weights, prefix

    def linear(self, name: str, inputs: Array, width: int) -> Array:
        """A dense layer. `width` sizes a new one for fitting; fitted weights carry their own."""
        rows = inputs.reshape(-1, inputs.shape[-1])
        return Dense.named(self.weights, self.prefix + name)(rows).reshape(*inputs.shape[:-1], -1)

    def relu(self, inputs: Array) -> Array:
        return relu(inputs)

    def dropout(self, inputs: Array, rate: float) -> Array:
        """Acts only during fitting."""
        return inputs

    def normalise(self, inputs: Array) -> Array:
        """Layer normalisation, without a gain or bias of its own."""
        # On rows this short, einsum sums several times faster than `mean`.
        width = inputs.shape[-1]
        centred = inputs - np.einsum("...k->...", inputs)[..., None] / width
        centred /= np.sqrt(dot(centred, centred) / width + _NORM_EPSILON)[..., None]
        return centred

    def join(self, *parts: Array) -> Array:
        return np.concatenate(parts, axis=-1)

    def gather(self, rows: Array, neighbours: Array) -> Array:
        """`rows[neighbours]`, with `ABSENT` for a neighbour of -1."""
        return np.concatenate([rows, np.full_like(rows[:1], ABSENT)])[neighbours]

    def pool(self, rows: Array, starts: Array) -> Array:
        """The mean and the maximum of each graph's rows, side by side."""
        sizes = np.diff(starts, append=len(rows)).astype(np.float32)[:, None]
        return self.join(np.add.reduceat(rows, starts) / sizes, np.maximum.reduceat(rows, starts))

    def pass_messages(
        self, nodes: Array, edges: Array, neighbours: Array, width: int, rounds: int
    ) -> Array:
        """A message-passing network with residual updates: a state of `width` for each node.

        A message is the ReLU of three terms: from the edge, its sender and its receiver.
        """
        half = width // 2
        state = self.linear("node", nodes, width)
        edges = self.relu(self.linear("edge", edges, _EDGE_WIDTH))
        for index in range(rounds):
            current = self.normalise(state)
            ends = self.linear(f"ends{index}", current, width)
            as_sender, as_receiver = ends[:, :half], ends[:, None, half:]
            messages = self.linear(f"edge{index}", edges, half)
            messages += self.gather(as_sender, neighbours)
            messages += as_receiver
            received = self.normalise(self.relu(messages).sum(1))
            hidden = self.relu(self.linear(f"hear{index}", self.join(current, received), width))
            state = state + self.linear(f"update{index}", self.dropout(hidden, 0.1), width)
        return self.normalise(state)
