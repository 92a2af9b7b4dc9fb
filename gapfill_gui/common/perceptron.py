"""The small fitted networks that turn counts of reads, or heights of peaks, into log-odds."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.layers import Dense, feed_forward
from gapfill_gui.common.model_files import load_model, save_model


@dataclass(frozen=True)
class Perceptron:
    """A multilayer perceptron with ReLU between its layers, and one output."""

    layers: tuple[Dense, ...]

    @classmethod
    def load(cls, path: Path, kind: str, features: Sequence[str]) -> "Perceptron":
        """The network in a model file, which must have been fitted on just these features."""
        stored = load_model(path, kind, {"input": features})
        weights, depths = stored.weights(), range(stored.details["layers"])
        return cls(tuple(Dense.named(weights, f"layer{depth}") for depth in depths))

    def save(self, path: Path, kind: str, features: Sequence[str]) -> None:
        weights: dict[str, NDArray] = {}
        for depth, layer in enumerate(self.layers):
            weights |= layer.as_weights(f"layer{depth}")
        save_model(path, kind, weights, {"layers": len(self.layers)}, features={"input": features})

    def __call__(self, features: NDArray[np.float32]) -> NDArray[np.float32]:
        """One number for each vector along the last axis."""
        rows = features.reshape(-1, features.shape[-1])
        return feed_forward(self.layers, rows).reshape(features.shape[:-1])
