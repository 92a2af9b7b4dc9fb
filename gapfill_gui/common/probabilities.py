"""From scores to probabilities."""

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]


def normal_density(deviation: Doubles | float, variance: Doubles | float) -> Doubles:
    """The density of a normal distribution at that distance from its mean."""
    return np.exp(-0.5 * np.square(deviation) / variance) / np.sqrt(2 * np.pi * variance)


def softmax(logits: NDArray) -> NDArray:
    """Probabilities in proportion to `exp(logits)`, along the last axis."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def log_softmax(logits: NDArray) -> NDArray:
    """The log of `softmax`, without underflow."""
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def logistic(logits: NDArray) -> NDArray:
    """The probability of each logit, in a form that cannot overflow."""
    return (1 + np.tanh(logits / 2)) / 2
