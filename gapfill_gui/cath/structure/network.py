"""The layers of our structure networks. Fitting swaps the few primitives for torch's."""

from collections.abc import Mapping
from typing import Any

import numpy as np

# A numpy array or, during fitting, a torch tensor.
Array = Any
# Added before a ReLU, it silences the message of a neighbour that is not there.
ABSENT = -1e4


class StructureLayers:
    """Layers whose weights are named `prefix` + the layer's name."""

    def __init__(self, weights: Mapping[str, Array], prefix: str = "") -> None:
        self.weights, self.prefix = weights, prefix

    def linear(self, name: str, inputs: Array, width: int) -> Array:
        """`width` sizes a new layer for fitting; fitted weights carry their own."""
        name = self.prefix + name
        rows = inputs.reshape(-1, inputs.shape[-1]) @ self.weights[name]
        return (rows + self.weights[f"{name}_bias"]).reshape(*inputs.shape[:-1], -1)

    def relu(self, inputs: Array) -> Array:
        return np.maximum(inputs, 0)

    def dropout(self, inputs: Array, rate: float) -> Array:
        return inputs

    def normalise(self, inputs: Array) -> Array:
        centred = inputs - inputs.mean(axis=-1, keepdims=True)
        return centred / np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + 1e-5)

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
        """A state of `width` for each node, after hearing from its neighbours `rounds` times."""
        half = width // 2
        state = self.linear("node", nodes, width)
        edges = self.relu(self.linear("edge", edges, 48))
        for index in range(rounds):
            current = self.normalise(state)
            ends = self.linear(f"ends{index}", current, width)
            messages = self.linear(f"edge{index}", edges, half)
            messages += self.gather(ends[:, :half], neighbours)
            messages += ends[:, None, half:]
            heard = self.normalise(self.relu(messages).sum(1))
            hidden = self.relu(self.linear(f"hear{index}", self.join(current, heard), width))
            state = state + self.linear(f"update{index}", self.dropout(hidden, 0.1), width)
        return self.normalise(state)
