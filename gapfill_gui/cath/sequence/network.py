"""The small convolutional network that reads a sequence, run with numpy.

Its shape is set by hand. `training.sequence.network` is the same network in torch.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gapfill_gui.common.layers import Array, Dense, Weights, relu
from gapfill_gui.sequences.residues import UNKNOWN

Matrix = NDArray[np.float32]

# The code of the empty places between packed sequences.
PADDING = UNKNOWN + 1


class Convolution(NamedTuple):
    """A layer. One that `halves` ends in max pooling over pairs of positions."""

    kernel: int
    halves: bool = False
    residual: bool = False


LAYERS = (
    Convolution(9, halves=True),
    Convolution(3),
    Convolution(3, halves=True),
    Convolution(3),
    Convolution(3, residual=True),
    Convolution(3, halves=True),
    Convolution(3, residual=True),
    Convolution(3),
)
# A cell is one position of the last layer, and stands for this many residues.
CELL: int = 2 ** sum(layer.halves for layer in LAYERS)

# Gaussian bins of a domain's log length, which cover 30 to 600 residues.
LENGTH_BINS = 16
_LENGTH_RANGE = (30, 600)
_LOG_LENGTH_CENTRES = np.linspace(3.4, 6.4, LENGTH_BINS)
_LOG_LENGTH_WIDTH = 0.25


class SequenceLogits(NamedTuple):
    """What one model says of some domains, each as [domain, class]."""

    architecture: Matrix
    superfamily: Matrix


def cell_count(residues: Array) -> Array:
    """How many cells it takes to hold so many residues."""
    return (residues + CELL - 1) // CELL


def pack(sequences: Sequence[NDArray[np.uint8]]) -> tuple[NDArray[np.uint8], NDArray[np.intp]]:
    """Sequences end to end, and their starts. An empty cell keeps each from the next."""
    room = np.array([(cell_count(len(codes)) + 1) * CELL for codes in sequences])
    starts = np.cumsum(room) - room
    packed = np.full(room.sum(), PADDING, np.uint8)
    for codes, start in zip(sequences, starts, strict=True):
        packed[start : start + len(codes)] = codes
    return packed, starts


def length_features(lengths: NDArray) -> Matrix:
    """Each length's share in each of `LENGTH_BINS`."""
    logs = np.log(np.clip(lengths, *_LENGTH_RANGE))[:, None]
    return np.exp(-(((logs - _LOG_LENGTH_CENTRES) / _LOG_LENGTH_WIDTH) ** 2)).astype(np.float32)


def neighbourhoods(state: Matrix, kernel: int) -> Matrix:
    """Each row of [position, channel] beside its neighbours (im2col), to convolve by a product."""
    count, width = state.shape
    padded = np.zeros((count + kernel - 1, width), np.float32)
    padded[kernel // 2 :][:count] = state
    return sliding_window_view(padded.ravel(), kernel * width)[::width].copy()


def convolve(weights: Weights, sequences: Sequence[NDArray[np.uint8]]) -> list[Matrix]:
    """The output of the last convolution for each sequence, as [cell, channel]."""
    packed, starts = pack(sequences)
    state, empty = weights["embedding"][packed], packed == PADDING
    for number, layer in enumerate(LAYERS):
        matrix, bias = Dense.named(weights, f"layer{number}")
        change = neighbourhoods(state, layer.kernel) @ matrix
        if layer.halves:
            change, empty = np.maximum(change[::2], change[1::2]), empty[::2]
        # After the pooling, and in place, there is half as much to do.
        change += bias
        np.maximum(change, 0, out=change)
        change[empty] = 0
        state = state + change if layer.residual else change
    return [cells[:-1] for cells in np.split(state, starts[1:] // CELL)]


def network_logits(weights: Weights, cells: Sequence[Matrix], lengths: NDArray) -> SequenceLogits:
    """The network's heads, on the mean and the maximum of each domain's cells and on its length."""
    pooled = np.array([(rows.sum(0) / len(rows), rows.max(0)) for rows in cells])
    inputs = np.hstack([pooled.reshape(len(cells), -1), length_features(lengths)])
    hidden = relu(Dense.named(weights, "hidden")(inputs))
    summary = Dense.named(weights, "summary")(hidden)
    return SequenceLogits(
        Dense.named(weights, "architecture")(hidden), Dense.named(weights, "superfamily")(summary)
    )
