"""The small convolutional network that reads a sequence, run with numpy."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gapfill_gui.sequences.residues import UNKNOWN

Matrix = NDArray[np.float32]
Weights = Mapping[str, NDArray]

PADDING = UNKNOWN + 1
# Residues behind each position of the last layer.
CELL = 8


class Layer(NamedTuple):
    kernel: int
    halves: bool = False
    residual: bool = False


LAYERS = (
    Layer(9, halves=True),
    Layer(3),
    Layer(3, halves=True),
    Layer(3),
    Layer(3, residual=True),
    Layer(3, halves=True),
    Layer(3, residual=True),
    Layer(3),
)


def lay_out(sequences: Sequence[NDArray[np.uint8]]) -> tuple[NDArray[np.uint8], NDArray[np.intp]]:
    """Sequences end to end, and their starts. An empty cell keeps each from the next."""
    room = np.array([(-(-len(codes) // CELL) + 1) * CELL for codes in sequences])
    starts = np.cumsum(room) - room
    line = np.full(room.sum(), PADDING, np.uint8)
    for codes, start in zip(sequences, starts, strict=True):
        line[start : start + len(codes)] = codes
    return line, starts


def length_features(lengths: NDArray) -> Matrix:
    """Soft bins of the log length, from 30 to 600 residues."""
    logs = np.log(np.clip(lengths, 30, 600))[:, None]
    return np.exp(-(((logs - np.linspace(3.4, 6.4, 16)) / 0.25) ** 2)).astype(np.float32)


def neighbourhoods(state: Matrix, kernel: int) -> Matrix:
    """Each row of [position, channel] beside its neighbours: a convolution is then one product."""
    count, width = state.shape
    padded = np.zeros((count + kernel - 1, width), np.float32)
    padded[kernel // 2 :][:count] = state
    return sliding_window_view(padded.ravel(), kernel * width)[::width].copy()


def dense(weights: Weights, name: str, inputs: Matrix) -> Matrix:
    outputs = inputs @ weights[name]
    outputs += weights[f"{name}_bias"]
    return outputs


def read_cells(weights: Weights, sequences: Sequence[NDArray[np.uint8]]) -> list[Matrix]:
    """For each sequence, a row of features for every `CELL` residues."""
    line, starts = lay_out(sequences)
    state, empty = weights["embedding"][line], line == PADDING
    for number, layer in enumerate(LAYERS):
        change = neighbourhoods(state, layer.kernel) @ weights[f"layer{number}"]
        if layer.halves:
            change, empty = np.maximum(change[::2], change[1::2]), empty[::2]
        change += weights[f"layer{number}_bias"]
        np.maximum(change, 0, out=change)
        change[empty] = 0
        state = state + change if layer.residual else change
    return [cells[:-1] for cells in np.split(state, starts[1:] // CELL)]


def network_logits(
    weights: Weights, cells: Sequence[Matrix], lengths: NDArray
) -> tuple[Matrix, Matrix]:
    """Of each domain's architecture, and of its superfamily."""
    pooled = np.array([(rows.sum(0) / len(rows), rows.max(0)) for rows in cells])
    inputs = np.hstack([pooled.reshape(len(cells), -1), length_features(lengths)])
    hidden = dense(weights, "hidden", inputs).clip(0)
    summary = dense(weights, "summary", hidden)
    return dense(weights, "architecture", hidden), dense(weights, "superfamily", summary)
