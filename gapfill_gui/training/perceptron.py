"""Fitting the networks of `filling.evidence.perceptron`."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import torch

from gapfill_gui.common.perceptron import weights_file

Loss = Callable[[torch.nn.Module, torch.Tensor], torch.Tensor]


def new_network(sizes: Sequence[int]) -> torch.nn.Sequential:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    layers = [(torch.nn.Linear(*pair), torch.nn.ReLU()) for pair in pairwise([*sizes, 1])]
    return torch.nn.Sequential(*[layer for pair in layers for layer in pair][:-1])


def fit(
    network: torch.nn.Module, loss: Loss, examples: int, epochs: int, batch: int, decay: float
) -> None:
    """Minimise `loss(network, indices of examples)`."""
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=decay)
    steps = epochs * -(-examples // batch)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=steps)
    for epoch in range(epochs):
        losses = []
        for chosen in torch.randperm(examples).split(batch):
            optimiser.zero_grad()
            value = loss(network, chosen)
            value.backward()
            optimiser.step()
            schedule.step()
            losses.append(value.item())
        print(f"epoch {epoch + 1}: loss {np.mean(losses):.4f}", flush=True)


def save(network: torch.nn.Sequential, name: str) -> None:
    layers = [torch.vstack([layer.weight.T, layer.bias]) for layer in network[::2]]
    np.savez(weights_file(name), *(layer.detach().numpy() for layer in layers))
