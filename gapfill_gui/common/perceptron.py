"""The small fitted networks that turn counts of reads, or heights of peaks, into log-odds."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.shipped import RESOURCES


@dataclass(frozen=True)
class Perceptron:
    """Rectified layers. The last row of each matrix is its bias."""

    layers: tuple[NDArray[np.float32], ...]

    def __call__(self, features: NDArray[np.float32]) -> NDArray[np.float32]:
        """One number for each vector along the last axis."""
        values = features.reshape(-1, features.shape[-1])
        for depth, layer in enumerate(self.layers):
            values = (np.maximum(values, 0) if depth else values) @ layer[:-1]
            values += layer[-1]
        return values.reshape(features.shape[:-1])


def weights_file(name: str) -> Path:
    return RESOURCES / "models" / f"{name}.npz"


@cache
def shipped(name: str) -> Perceptron:
    with np.load(weights_file(name)) as stored:
        return Perceptron(tuple(stored[layer].astype(np.float32) for layer in stored.files))
