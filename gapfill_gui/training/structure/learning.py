"""The product's network layers on torch tensors, and the loop that fits them."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from gapfill_gui.cath.structure.graph import Graph
from gapfill_gui.cath.structure.network import ABSENT, StructureLayers
from gapfill_gui.training.descent import Descent


class TorchLayers(StructureLayers):
    """Makes each layer's weights when the layer is first used."""

    weights: dict[str, Tensor]

    def __init__(self, weights: dict[str, np.ndarray] | None = None) -> None:
        start = (weights or {}).items()
        super().__init__(
            {n: torch.tensor(w, dtype=torch.float32).requires_grad_() for n, w in start}
        )
        self.training = False

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: weight.detach().numpy().copy() for name, weight in self.weights.items()}

    def linear(self, name: str, inputs: Tensor, width: int) -> Tensor:
        if name not in self.weights:
            spread = (0.3 if name.startswith("update") else 1) / inputs.shape[-1] ** 0.5
            self.weights[name] = (spread * torch.randn(inputs.shape[-1], width)).requires_grad_()
            self.weights[f"{name}_bias"] = torch.zeros(width, requires_grad=True)
        rows = inputs.flatten(0, -2)
        outputs = torch.addmm(self.weights[f"{name}_bias"], rows, self.weights[name])
        # Unlike a view, the result can be added to in place at no cost to the backward pass.
        return torch.ops.aten._unsafe_view(outputs, (*inputs.shape[:-1], width))

    def relu(self, inputs: Tensor) -> Tensor:
        return inputs.relu()

    def dropout(self, inputs: Tensor, rate: float) -> Tensor:
        if not self.training:
            return inputs
        # Random bytes from numpy cost a tenth of torch's own mask.
        draws = np.frombuffer(_NOISE.bytes(inputs.numel()), np.uint8).reshape(inputs.shape)
        return inputs * torch.from_numpy((draws >= round(256 * rate)) * np.float32(1 / (1 - rate)))

    def normalise(self, inputs: Tensor) -> Tensor:
        return functional.layer_norm(inputs, inputs.shape[-1:])

    def join(self, *parts: Tensor) -> Tensor:
        return torch.cat(parts, dim=-1)

    def gather(self, rows: Tensor, neighbours: Tensor) -> Tensor:
        padded = torch.cat([rows, torch.full_like(rows[:1], ABSENT)])
        return padded.index_select(0, neighbours.flatten() % len(padded)).view(
            *neighbours.shape, -1
        )

    def pool(self, rows: Tensor, starts: Tensor) -> Tensor:
        members = torch.arange(len(rows))
        pools = (functional.embedding_bag(members, rows, starts, mode=m) for m in ("mean", "max"))
        return self.join(*pools)


_NOISE = np.random.default_rng(0)


def prefixed(prefix: str, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def stacked(graphs: Sequence[Graph], hidden: float = 0) -> tuple[Graph, Tensor]:
    """Graphs as one, and their starts. A share `hidden` of the nodes is cut off from the others."""
    sizes = [len(graph.neighbours) for graph in graphs]
    starts = np.cumsum(sizes) - sizes
    local = np.concatenate([graph.neighbours for graph in graphs])
    neighbours = local + np.repeat(starts, sizes)[:, None]
    silent = _NOISE.random(len(local)) < hidden
    neighbours[(local < 0) | silent[neighbours] | (_NOISE.random(local.shape) < hidden)] = -1
    geometry, composition, edges, _ = (
        torch.from_numpy(np.concatenate(parts)).float() for parts in zip(*graphs, strict=True)
    )
    joined = Graph(geometry, composition, edges, torch.from_numpy(neighbours))
    return joined, torch.from_numpy(starts)


def fit(
    learner: TorchLayers,
    loss: Callable[[np.ndarray], Tensor],
    batches: np.ndarray,
    rate: float,
    decay: float = 0.05,
) -> None:
    """One step for each batch. Muon would be too slow on the large matrices."""
    learner.training = True
    loss(batches[0])
    small = {name: w.ndim == 2 and max(w.shape) < 400 for name, w in learner.weights.items()}
    matrices = [w for name, w in learner.weights.items() if small[name]]
    others = [w for name, w in learner.weights.items() if not small[name]]
    Descent(matrices, others, len(batches), rate, decay).minimise(loss, batches)
    learner.training = False
