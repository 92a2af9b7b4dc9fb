"""Fitting a `common.perceptron.Perceptron`, as the models of reads and of spectra are."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from math import ceil

import torch

from gapfill_gui.common.layers import Dense
from gapfill_gui.common.perceptron import Perceptron
from gapfill_gui.training.descent import OneCycle

# Of a network, on the examples with these indices.
Loss = Callable[[torch.nn.Module, torch.Tensor], torch.Tensor]

_RATE = 0.01  # by hand
_RISING_SHARE = 0.3  # by hand


def new_network(sizes: Sequence[int]) -> torch.nn.Sequential:
    """A seeded network, with inputs and hidden layers of these sizes and one output."""
    torch.manual_seed(0)
    layers = [(torch.nn.Linear(*pair), torch.nn.ReLU()) for pair in pairwise([*sizes, 1])]
    return torch.nn.Sequential(*[layer for pair in layers for layer in pair][:-1])


def fit(
    network: torch.nn.Module, loss: Loss, examples: int, epochs: int, batch: int, decay: float
) -> None:
    steps = epochs * ceil(examples / batch)
    optimiser = OneCycle(network.parameters(), steps, _RATE, decay, _RISING_SHARE)
    for epoch in range(1, epochs + 1):
        mean = optimiser.minimise(partial(loss, network), torch.randperm(examples).split(batch))
        print(f"epoch {epoch}: loss {mean:.4f}", flush=True)


def as_perceptron(network: torch.nn.Sequential) -> Perceptron:
    """A copy that runs on numpy."""
    linear = (layer for layer in network if isinstance(layer, torch.nn.Linear))
    return Perceptron(
        tuple(
            Dense(layer.weight.detach().numpy().T.copy(), layer.bias.detach().numpy().copy())
            for layer in linear
        )
    )
