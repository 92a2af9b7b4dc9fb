"""From scores to probabilities."""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.structures.network import softmax

__all__ = ["log_softmax", "softmax"]


def log_softmax(logits: NDArray) -> NDArray:
    """Along the last axis."""
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
