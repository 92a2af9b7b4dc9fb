"""The dense layer that all our networks are built from, and their inputs by name."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

# A numpy array or, while a network is being fitted, a torch tensor.
Array = Any
# A network's arrays by name, as a model file holds them.
Weights = Mapping[str, Array]


class Dense(NamedTuple):
    """A fully connected layer, without an activation: `inputs @ matrix + bias`.

    It acts on the last axis. numpy multiplies a stack of matrices one at a time, so reshape a
    large stack into rows first.

    >>> Dense(np.array([[1.0], [2.0]]), np.array([0.5]))(np.array([1.0, 10.0])).tolist()
    [21.5]
    """

    matrix: Array  # [input, output]
    bias: Array  # [output]

    @classmethod
    def named(cls, weights: Weights, name: str) -> "Dense":
        """The layer that `weights` holds as `name` and `name_bias`."""
        return cls(weights[name], weights[f"{name}_bias"])

    @classmethod
    def from_stacked(cls, rows: Array) -> "Dense":
        """A matrix with the bias as its last row, which is how users' ensemble models store it."""
        return cls(rows[:-1], rows[-1])

    def as_weights(self, name: str) -> dict[str, Array]:
        """The entries that `named` reads back."""
        return {name: self.matrix, f"{name}_bias": self.bias}

    def __call__(self, inputs: Array) -> Array:
        outputs = inputs @ self.matrix
        outputs += self.bias
        return outputs


def relu(inputs: Array) -> Array:
    return np.maximum(inputs, 0)


def feed_forward(
    layers: Sequence[Dense], inputs: Array, activation: Callable[[Array], Array] = relu
) -> Array:
    """A multilayer perceptron: `activation` follows every layer but the last."""
    for layer in layers[:-1]:
        inputs = activation(layer(inputs))
    return layers[-1](inputs)


def stack_features(
    features: Mapping[str, ArrayLike], names: Sequence[str], shape: tuple[int, ...] = ()
) -> NDArray[np.float32]:
    """[feature, *shape]: the features in the order of `names`, each broadcast to `shape`.

    A model file records `names`. Every feature must be among them, so that none is dropped unseen.

    >>> stack_features({"height": [3, 4], "charge": 2}, ("charge", "height"), (2,)).tolist()
    [[2.0, 2.0], [3.0, 4.0]]
    """
    if len(features) != len(names):
        raise ValueError(f"features without a name or a value: {sorted({*features} ^ {*names})}")
    stacked = np.empty((len(names), *shape), np.float32)
    for row, name in enumerate(names):
        stacked[row] = features[name]
    return stacked
