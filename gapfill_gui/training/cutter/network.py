"""Fitting the cutter's network."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from gapfill_gui.cath.names import level
from gapfill_gui.cath.structure import part_network
from gapfill_gui.cath.structure.graph import Graph
from gapfill_gui.training.cutter.examples import Example
from gapfill_gui.training.structure.learning import TorchLayers, fit, prefixed, stacked

# All set by hand. The elements in a batch: about 22 chains, and more than any one piece has.
BATCH = 1664
_RATE, _DECAY = 4e-3, 0.15
# The shares of the fit after which the weights are kept for their mean.
_SNAPSHOTS = (0.4, 0.6, 0.8)
# A part that overlaps a domain by this much is taught that domain's fold.
_NEAR_MATCH = 0.7
# The weights of the other losses, beside that of the overlaps.
_EDGE_WEIGHT, _LOOSE_WEIGHT, _FOLD_WEIGHT = 1.5, 0.7, 0.03
# The depths of the architecture and of the topology in a CATH code.
_FOLD_DEPTHS = (2, 3)


class CutterLoss:
    """How wrong a network is about some examples.

    It also has to name the fold of each part that is nearly a domain. The product does not ask,
    but a network that knows a propeller when it sees one leaves it whole.
    """

    def __init__(self, examples: Sequence[Example], learner: TorchLayers) -> None:
        self._learner = learner
        features = np.concatenate([example.features for example in examples])
        # The floor keeps a nearly constant feature from shouting.
        self.centre, self.scale = features.mean(axis=0), 1 / (features.std(axis=0) + 0.05)
        codes = sorted({code for example in examples for code in example.codes})
        folds = (np.unique([level(c, d) for c in codes], return_inverse=True) for d in _FOLD_DEPTHS)
        names, numbers = zip(*folds, strict=True)
        self._fold_counts = [len(each) for each in names]
        self._folds = dict(zip(codes, np.transpose(numbers), strict=True))

    def __call__(self, batch: list[Example]) -> Tensor:
        learner = self._learner
        outputs, present = self._read(batch)
        together, loose, overlaps = (
            _joined([getattr(example, name) for example in batch])
            for name in ("together", "loose", "overlaps")
        )
        embedding = self._embedding(batch, outputs)
        logits = part_network.overlap_logits(learner, embedding)
        weights = _joined([_part_weights(example) for example in batch])
        return (
            binary_cross_entropy_with_logits(logits, overlaps, weights / weights.mean())
            + _EDGE_WEIGHT * binary_cross_entropy_with_logits(outputs.together, together, present)
            + _LOOSE_WEIGHT * binary_cross_entropy_with_logits(outputs.loose, loose)
            + _FOLD_WEIGHT * self._fold_loss(batch, embedding, overlaps > _NEAR_MATCH)
        )

    def _read(self, batch: list[Example]) -> tuple[part_network.ElementOutputs, Tensor]:
        """What the network says of the elements, and which of their edges are present.

        bfloat16 saves a quarter of the time, but only if every batch has the same shape.
        """
        count, first = sum(len(example.sizes) for example in batch), batch[0].graph
        padding = Graph(*(np.full((BATCH - count, *a.shape[1:]), -1, a.dtype) for a in first))
        graph, _ = stacked([*(example.graph for example in batch), padding], hidden=0.04)
        with torch.autocast("cpu", torch.bfloat16):
            padded = part_network.read_elements(self._learner, graph)
        outputs = part_network.ElementOutputs(*(each[:count].float() for each in padded))
        return outputs, (graph.neighbours[:count] >= 0).float()

    def _embedding(self, batch: list[Example], outputs: part_network.ElementOutputs) -> Tensor:
        counts = [len(example.sizes) for example in batch]
        summaries = []
        for example, nodes, edges in zip(
            batch, outputs.nodes.split(counts), outputs.edges.split(counts), strict=True
        ):
            sums = part_network.Membership.of(
                example.parts, example.sizes, example.graph.neighbours
            )
            membership = part_network.Membership(*map(torch.from_numpy, sums))
            summaries.append(part_network.part_summaries(self._learner, membership, nodes, edges))
        features = _joined([(example.features - self.centre) * self.scale for example in batch])
        return part_network.part_embedding(self._learner, torch.cat(summaries), features)

    def _fold_loss(self, batch: list[Example], embedding: Tensor, near: Tensor) -> Tensor:
        folds = torch.from_numpy(np.array([self._folds[c] for each in batch for c in each.codes]))
        losses = [
            cross_entropy(self._learner.linear(f"fold{index}", embedding[near], count), truth)
            for index, (count, truth) in enumerate(
                zip(self._fold_counts, folds[near].T, strict=True)
            )
        ]
        return torch.stack(losses).sum()


def _joined(arrays: list[NDArray]) -> Tensor:
    return torch.from_numpy(np.concatenate(arrays)).float()


def _part_weights(example: Example) -> NDArray:
    """A part counts for more the larger its share of the chain, and the fewer its rivals."""
    return np.sqrt(example.parts @ example.sizes / example.sizes.sum() / len(example.parts))


def _batches(examples: Sequence[Example]) -> Iterator[list[Example]]:
    """Without end, in a new order for each epoch: as many examples as a batch has room for."""
    rng, room = np.random.default_rng(0), BATCH
    batch: list[Example] = []
    while True:
        for index in rng.permutation(len(examples)):
            size = len(examples[index].sizes)
            if size > room:
                yield batch
                batch, room = [], BATCH
            batch.append(examples[index])
            room -= size


def fit_network(examples: Sequence[Example], steps: int) -> dict[str, NDArray]:
    """The weights of each of `cutting.NETWORKS`, and the scaling of the features."""
    learner = TorchLayers()
    loss = CutterLoss(examples, learner)
    batches = list(islice(_batches(examples), steps))
    snapshots = []

    def loss_at(step: NDArray) -> Tensor:
        if int(step) in (round(share * steps) for share in _SNAPSHOTS):
            snapshots.append(learner.arrays())
        return loss(batches[step])

    fit(learner, loss_at, np.arange(steps), _RATE, _DECAY)
    return both_networks([*snapshots, learner.arrays()]) | {
        "centre": loss.centre,
        "scale": loss.scale,
    }


def both_networks(snapshots: Sequence[dict[str, NDArray]]) -> dict[str, NDArray]:
    """The last weights and the mean of them all, without the heads that name folds."""
    names = [name for name in snapshots[-1] if not name.startswith("fold")]
    last = {name: snapshots[-1][name] for name in names}
    mean = {name: np.mean([each[name] for each in snapshots], axis=0) for name in names}
    return prefixed("last", last) | prefixed("mean", mean)
