"""Fit the convolutional network with torch; `cath.sequence.network` runs it with numpy."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from gapfill_gui.cath.names import level
from gapfill_gui.cath.sequence.network import (
    CELL,
    LAYERS,
    PADDING,
    length_features,
    neighbourhoods,
    pack,
)
from gapfill_gui.training.descent import Descent
from gapfill_gui.training.sequence.examples import (
    BLOSUM,
    GEOMETRY_COLUMNS,
    SequenceExample,
    mutate,
    sampling_odds,
)

# All set by hand. The widths of the layers, and of the ESM-2 embedding that the network mimics.
_EMBEDDING = 16
_HIDDEN = 384
_SUMMARY = 160
DISTILLED = 128
_WIDTHS = (80, 96, 96, 128, 128, 128, 128, 320)
# The layer, at a quarter of the residues, that is also asked for their local geometry.
_GEOMETRY_LAYER = 4
_BATCH = 96
_RATE = 4.5e-3
_LOSS_WEIGHTS = {"architecture": 1.0, "superfamily": 0.5, "embedding": 4.0, "geometry": 20.0}


class Whitening(NamedTuple):
    """What takes ESM-2's embeddings to their leading axes: `(embedding - centre) @ axes`."""

    centre: np.ndarray
    axes: np.ndarray


class Labels:
    """Superfamilies and architectures, numbered, and which belongs to which."""

    def __init__(self, examples: list[SequenceExample]) -> None:
        self.superfamilies = sorted({example.cath for example in examples})
        self.index = {cath: i for i, cath in enumerate(self.superfamilies)}
        codes = [level(cath, 2) for cath in self.superfamilies]
        self.architectures, self.architecture_of = np.unique(codes, return_inverse=True)

    def number(self, examples: list[SequenceExample]) -> np.ndarray:
        return np.array([self.index[example.cath] for example in examples])


class _Convolution(torch.autograd.Function):
    """As products in numpy's BLAS, several times as fast on a CPU as torch's own."""

    @staticmethod
    def forward(context: Any, state: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        context.weight = weight.detach().numpy().reshape(len(weight), -1, state.shape[1])
        context.rows = neighbourhoods(state.detach().numpy(), context.weight.shape[1])
        return torch.from_numpy(context.rows @ weight.detach().numpy().T)

    @staticmethod
    def backward(context: Any, slope: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        _, kernel, width = context.weight.shape
        spread = slope.numpy() @ context.weight.transpose(1, 0, 2)
        total = np.zeros((len(slope) + kernel - 1, width), np.float32)
        for offset, part in enumerate(spread):
            total[offset:][: len(slope)] += part
        by_state = total[kernel // 2 :][: len(slope)]
        return torch.from_numpy(by_state), torch.from_numpy(slope.numpy().T @ context.rows)


class ConvolutionalNetwork(nn.Module):
    """The network, with two more heads that only guide the fit: `distilled` and `geometry`."""

    def __init__(self, labels: Labels) -> None:
        super().__init__()
        values, vectors = np.linalg.eigh(BLOSUM - BLOSUM.mean())
        start = np.zeros((PADDING + 1, _EMBEDDING), np.float32)
        start[:20] = (vectors * np.sqrt(np.abs(values)))[:, -_EMBEDDING:]
        self.embedding = nn.Embedding.from_pretrained(torch.tensor(start), False, PADDING)
        inputs = (_EMBEDDING, *_WIDTHS[:-1])
        self.convolutions: Any = nn.ModuleList(
            nn.Linear(before * layer.kernel, after, bias=False)
            for before, after, layer in zip(inputs, _WIDTHS, LAYERS, strict=True)
        )
        self.norms: Any = nn.ModuleList(map(nn.BatchNorm1d, _WIDTHS))
        pooled = 2 * _WIDTHS[-1] + length_features(np.ones(1)).shape[1]
        self.pooled_norm = nn.BatchNorm1d(pooled)
        self.hidden = nn.Linear(pooled, _HIDDEN)
        self.summary = nn.Linear(_HIDDEN, _SUMMARY)
        self.architecture = nn.Linear(_HIDDEN, len(labels.architectures))
        self.superfamily = nn.Linear(_SUMMARY, len(labels.superfamilies))
        self.distilled = nn.Linear(_HIDDEN, DISTILLED)
        self.geometry = nn.Linear(_WIDTHS[_GEOMETRY_LAYER], 4 * GEOMETRY_COLUMNS)

    def forward(self, sequences: list[np.ndarray]) -> tuple[torch.Tensor, torch.Tensor]:
        """The hidden layer for each sequence, and the geometry along the packed line."""
        line, starts = pack(sequences)
        tokens = torch.from_numpy(line.astype(np.int64))
        state, mask = self.embedding(tokens), (tokens != PADDING).float()[:, None]
        for number, layer in enumerate(LAYERS):
            change = _Convolution.apply(state, self.convolutions[number].weight)
            if layer.halves:
                change = functional.max_pool2d(change[None, None].permute(0, 3, 1, 2), (1, 2))
                change, mask = change.permute(0, 2, 3, 1).flatten(0, 2), mask[::2]
            change = (self.norms[number](change) * mask).relu_()
            state = state + change if layer.residual else change
            if number == _GEOMETRY_LAYER:
                geometry = self.geometry(state).reshape(-1, GEOMETRY_COLUMNS)
        cells, lengths = state, np.array([len(codes) for codes in sequences])
        rows, offsets = torch.arange(len(cells)), torch.from_numpy(starts // CELL)
        total = functional.embedding_bag(rows, cells, offsets, mode="sum")
        peak = functional.embedding_bag(rows, cells, offsets, mode="max")
        mean = total / torch.from_numpy(-(-lengths // CELL))[:, None]
        pooled = torch.cat([mean, peak, torch.from_numpy(length_features(lengths))], 1)
        pooled = functional.dropout(self.pooled_norm(pooled), 0.1, self.training)
        return self.hidden(pooled).relu(), geometry


def whitening(examples: list[SequenceExample], size: int, power: float) -> Whitening:
    """To `size` axes. A `power` of 1 makes their variances equal, and 0 leaves them."""
    sample = np.array([e.embedding for e in examples[::3] if e.embedding is not None], np.float32)
    variances, axes = np.linalg.eigh(np.cov(sample.T))
    scales = variances[-size:] ** (-power / 2)
    scales /= np.sqrt(np.mean(variances[-size:] * scales**2))
    return Whitening(sample.mean(0), (axes[:, -size:] * scales).astype(np.float32))


def _perturb(
    example: SequenceExample, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A mutated copy with ragged ends and a few indels, and where each residue came from."""
    count = len(example.codes)
    trim = (random.random(2) ** 3 * 0.15 * count).astype(int)
    copies = np.ones(count, int)
    copies[: trim[0]] = copies[count - trim[1] :] = 0
    for place in random.integers(count, size=random.poisson(count / 120)):
        copies[place : place + random.integers(1, 4)] *= random.choice((0, 2))
    source = np.repeat(np.arange(count), copies)
    return mutate(example.codes[source], 0.3 * random.random(), random), source


def fit_network(
    network: ConvolutionalNetwork,
    examples: list[SequenceExample],
    labels: Labels,
    teacher: Whitening,
    steps: int,
    rate: float = 1.0,
) -> None:
    random = np.random.default_rng(steps)
    odds = sampling_odds(examples) * [1 if e.geometry is None else 1.5 for e in examples]
    draws = random.choice(len(examples), (steps, _BATCH), p=odds / odds.sum())
    matrices = [layer.weight for layer in (*network.convolutions, network.hidden, network.summary)]
    others = [p for p in network.parameters() if all(p is not matrix for matrix in matrices)]
    descent = Descent(matrices, others, steps, _RATE * rate, 0.12, other_decay=0.03)

    def loss(drawn: np.ndarray) -> torch.Tensor:
        parts = _losses(network, [examples[i] for i in drawn], labels, teacher, random)
        return torch.stack([weight * parts[name] for name, weight in _LOSS_WEIGHTS.items()]).sum()

    def keep_scales_positive() -> None:
        """Only a positive scale can be moved ahead of the pooling, as the export does."""
        for norm in network.norms:
            norm.weight.data.clamp_(min=1e-3)

    network.train()
    descent.minimise(loss, draws, after_step=keep_scales_positive)
    network.eval()


def _losses(
    network: ConvolutionalNetwork,
    batch: list[SequenceExample],
    labels: Labels,
    teacher: Whitening,
    random: np.random.Generator,
) -> dict[str, torch.Tensor]:
    sequences, sources = zip(*(_perturb(example, random) for example in batch), strict=True)
    hidden, geometry = network(list(sequences))
    dropped = functional.dropout(hidden, 0.15)
    family = labels.number(batch)
    wanted = np.full(geometry.shape, np.nan, np.float32)
    _, starts = pack(sequences)
    for example, source, start in zip(batch, sources, starts, strict=True):
        if example.geometry is not None:
            wanted[start : start + len(source)] = example.geometry[source]
    seen = np.flatnonzero(~np.isnan(wanted[:, 0]))
    embedded = [i for i, example in enumerate(batch) if example.embedding is not None]
    mimicked = (np.array([batch[i].embedding for i in embedded]) - teacher.centre) @ teacher.axes
    architecture = torch.from_numpy(labels.architecture_of[family])
    by_family = network.superfamily(network.summary(dropped))
    distilled = network.distilled(hidden[embedded])
    return {
        "architecture": functional.cross_entropy(network.architecture(dropped), architecture),
        "superfamily": functional.cross_entropy(by_family, torch.from_numpy(family)),
        "embedding": functional.mse_loss(distilled, torch.from_numpy(mimicked)),
        "geometry": functional.mse_loss(geometry[seen], torch.from_numpy(wanted[seen])),
    }
