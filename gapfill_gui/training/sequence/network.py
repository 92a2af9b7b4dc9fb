"""Fit the convolutional network with torch; `architecture.sequence.network` runs it with numpy."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from gapfill_gui.cath.names import level
from gapfill_gui.cath.sequence.network import (
    CELL,
    LAYERS,
    PADDING,
    lay_out,
    length_features,
    neighbourhoods,
)
from gapfill_gui.training.descent import Descent
from gapfill_gui.training.sequence.examples import BLOSUM, SequenceExample, mutate, sampling_odds

_EMBEDDING, _HIDDEN, _SUMMARY, _GEOMETRY, _DISTILLED = 16, 384, 160, 9, 128
_WIDTHS = (80, 96, 96, 128, 128, 128, 128, 320)
# The layer, at a quarter of the residues, that is also asked for their local geometry.
_GEOMETRY_LAYER = 4
_BATCH = 96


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
    def forward(context, state: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        context.weight = weight.detach().numpy().reshape(len(weight), -1, state.shape[1])
        context.rows = neighbourhoods(state.detach().numpy(), context.weight.shape[1])
        return torch.from_numpy(context.rows @ weight.detach().numpy().T)

    @staticmethod
    def backward(context, slope: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        _, kernel, width = context.weight.shape
        spread = slope.numpy() @ context.weight.transpose(1, 0, 2)
        total = np.zeros((len(slope) + kernel - 1, width), np.float32)
        for offset, part in enumerate(spread):
            total[offset:][: len(slope)] += part
        by_state = total[kernel // 2 :][: len(slope)]
        return torch.from_numpy(by_state), torch.from_numpy(slope.numpy().T @ context.rows)


class ConvolutionalNetwork(nn.Module):
    def __init__(self, labels: Labels) -> None:
        super().__init__()
        values, vectors = np.linalg.eigh(BLOSUM - BLOSUM.mean())
        start = np.zeros((PADDING + 1, _EMBEDDING), np.float32)
        start[:20] = (vectors * np.sqrt(np.abs(values)))[:, -_EMBEDDING:]
        self.embedding = nn.Embedding.from_pretrained(torch.tensor(start), False, PADDING)
        inputs = (_EMBEDDING, *_WIDTHS[:-1])
        self.convolutions = nn.ModuleList(
            nn.Linear(before * layer.kernel, after, bias=False)
            for before, after, layer in zip(inputs, _WIDTHS, LAYERS, strict=True)
        )
        self.norms = nn.ModuleList(map(nn.BatchNorm1d, _WIDTHS))
        pooled = 2 * _WIDTHS[-1] + length_features(np.ones(1)).shape[1]
        self.pooled_norm = nn.BatchNorm1d(pooled)
        self.hidden = nn.Linear(pooled, _HIDDEN)
        self.summary = nn.Linear(_HIDDEN, _SUMMARY)
        self.architecture = nn.Linear(_HIDDEN, len(labels.architectures))
        self.superfamily = nn.Linear(_SUMMARY, len(labels.superfamilies))
        self.distilled = nn.Linear(_HIDDEN, _DISTILLED)
        self.geometry = nn.Linear(_WIDTHS[_GEOMETRY_LAYER], 4 * _GEOMETRY)

    def forward(self, sequences: list[np.ndarray]) -> tuple[torch.Tensor, torch.Tensor]:
        """The hidden layer for each sequence, and the geometry along the packed line."""
        line, starts = lay_out(sequences)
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
                geometry = self.geometry(state).reshape(-1, _GEOMETRY)
        cells, lengths = state, np.array([len(codes) for codes in sequences])
        rows, offsets = torch.arange(len(cells)), torch.from_numpy(starts // CELL)
        total = functional.embedding_bag(rows, cells, offsets, mode="sum")
        peak = functional.embedding_bag(rows, cells, offsets, mode="max")
        mean = total / torch.from_numpy(-(-lengths // CELL))[:, None]
        pooled = torch.cat([mean, peak, torch.from_numpy(length_features(lengths))], 1)
        pooled = functional.dropout(self.pooled_norm(pooled), 0.1, self.training)
        return self.hidden(pooled).relu(), geometry


def whitening(
    examples: list[SequenceExample], size: int, power: float
) -> tuple[np.ndarray, np.ndarray]:
    """Centre and matrix that take ESM-2 embeddings to their leading axes, evened out by `power`."""
    sample = np.array([e.embedding for e in examples[::3] if e.embedding is not None], np.float32)
    variances, axes = np.linalg.eigh(np.cov(sample.T))
    scales = variances[-size:] ** (-power / 2)
    scales /= np.sqrt(np.mean(variances[-size:] * scales**2))
    return sample.mean(0), (axes[:, -size:] * scales).astype(np.float32)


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
    axes: tuple[np.ndarray, np.ndarray],
    steps: int,
    rate: float = 1.0,
) -> None:
    random = np.random.default_rng(steps)
    odds = sampling_odds(examples) * [1 if e.geometry is None else 1.5 for e in examples]
    draws = random.choice(len(examples), (steps, _BATCH), p=odds / odds.sum())
    matrices = [layer.weight for layer in (*network.convolutions, network.hidden, network.summary)]
    others = [p for p in network.parameters() if all(p is not matrix for matrix in matrices)]
    descent = Descent(matrices, others, steps, 4.5e-3 * rate, 0.12, other_decay=0.03)
    network.train()
    for step, drawn in enumerate(draws):
        losses = _losses(network, [examples[i] for i in drawn], labels, axes, random)
        (losses @ torch.tensor([1.0, 0.5, 4.0, 20.0])).backward()
        descent.step()
        for norm in network.norms:
            # Only a positive scale can be moved ahead of the pooling, as the export does.
            norm.weight.data.clamp_(min=1e-3)
        if step % 250 == 0:
            print(f"step {step} of {steps}: losses {losses.detach().numpy().round(3)}", flush=True)
    network.eval()


def _losses(
    network: ConvolutionalNetwork,
    batch: list[SequenceExample],
    labels: Labels,
    axes: tuple[np.ndarray, np.ndarray],
    random: np.random.Generator,
) -> torch.Tensor:
    """Of the architecture, the superfamily, the ESM-2 embedding and the local geometry."""
    sequences, sources = zip(*(_perturb(example, random) for example in batch), strict=True)
    hidden, geometry = network(list(sequences))
    dropped = functional.dropout(hidden, 0.15)
    family = labels.number(batch)
    wanted = np.full(geometry.shape, np.nan, np.float32)
    for example, source, start in zip(batch, sources, lay_out(sequences)[1], strict=True):
        if example.geometry is not None:
            wanted[start : start + len(source)] = example.geometry[source]
    seen = np.flatnonzero(~np.isnan(wanted[:, 0]))
    embedded = [i for i, example in enumerate(batch) if example.embedding is not None]
    teacher = (np.array([batch[i].embedding for i in embedded]) - axes[0]) @ axes[1]
    return torch.stack(
        [
            functional.cross_entropy(
                network.architecture(dropped), torch.from_numpy(labels.architecture_of[family])
            ),
            functional.cross_entropy(
                network.superfamily(network.summary(dropped)), torch.from_numpy(family)
            ),
            functional.mse_loss(network.distilled(hidden[embedded]), torch.from_numpy(teacher)),
            functional.mse_loss(geometry[seen], torch.from_numpy(wanted[seen])),
        ]
    )
