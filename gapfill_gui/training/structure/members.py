"""Fitting the structure classifier's networks."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from gapfill_gui.cath.names import level
from gapfill_gui.cath.structure.classifier import reads_graph
from gapfill_gui.cath.structure.embeddings import (
    Levels,
    graph_embedding,
    heads,
    histogram_embedding,
)
from gapfill_gui.formats.cath_folder import read_rows
from gapfill_gui.training.structure.learning import TorchLayers, fit, stacked
from gapfill_gui.training.structure.samples import DomainSamples, sampling_weights

BATCH = {"graph": 128, "histogram": 256}


class Corpus:
    """The structures table as the networks see it. Classes cover every split, fitted or not."""

    def __init__(self, folder: Path, cache: Path) -> None:
        self.folder = folder
        self.rows = read_rows(folder, "structures")
        self.samples = DomainSamples.cached(folder, cache)
        levels = ([level(row["cath"], depth) for row in self.rows] for depth in (2, 3, 4))
        codes, labels = zip(*(np.unique(c, return_inverse=True) for c in levels), strict=True)
        self.codes: Levels[list[str]] = Levels(*(names.tolist() for names in codes))
        self.labels = np.stack(labels)
        self.train = np.flatnonzero([row["split"] == "train" for row in self.rows])
        sample = self.samples.histograms[self.train[::4]].astype(np.float32)
        # The floor keeps a nearly empty bin from shouting.
        self.centre, self.scale = sample.mean(axis=0), 1 / (sample.std(axis=0) + 0.05)

    def weights(self, rows: np.ndarray) -> np.ndarray:
        return sampling_weights(self.folder, [self.rows[row]["cath"] for row in rows])

    def logits(self, kind: str, learner: TorchLayers, samples: np.ndarray) -> Levels[Tensor]:
        if not reads_graph(kind):
            counts = torch.from_numpy(self.samples.histograms[samples]).float()
            scaled = (counts - torch.from_numpy(self.centre)) * torch.from_numpy(self.scale)
            embedding = histogram_embedding(learner, scaled)
        else:
            graphs = [self.samples.graph(sample) for sample in samples]
            graph, starts = stacked(graphs, hidden=0.05 * learner.training)
            # Left whole, composition lets the network learn its relatives by heart.
            graph = graph._replace(composition=learner.dropout(graph.composition, 0.3))
            embedding = graph_embedding(learner, graph, starts)
        return heads(learner, embedding, Levels(*map(len, self.codes)))

    @torch.no_grad()
    def outputs(self, kind: str, learner: TorchLayers, rows: np.ndarray) -> Levels[np.ndarray]:
        batches = [self.logits(kind, learner, rows[i : i + 128]) for i in range(0, len(rows), 128)]
        return Levels(*(torch.cat(parts).numpy() for parts in zip(*batches, strict=True)))

    def fit(
        self,
        kind: str,
        learner: TorchLayers,
        rows: np.ndarray,
        weights: np.ndarray,
        steps: int,
        rate: float,
    ) -> None:
        source = self.samples.source
        chances = np.zeros(len(self.rows))
        chances[rows] = weights
        chances = (chances / np.bincount(source))[source]
        rng = np.random.default_rng(int(torch.randint(2**31, ())))
        batches = rng.choice(
            len(source), (steps, BATCH[kind.partition("-")[0]]), p=chances / chances.sum()
        )

        def loss(batch: np.ndarray) -> Tensor:
            truths = torch.from_numpy(self.labels[:, source[batch]])
            architecture, *finer = self.logits(kind, learner, batch)
            total = functional.cross_entropy(architecture, truths[0], label_smoothing=0.05)
            return total + 0.5 * sum(map(functional.cross_entropy, finer, truths[1:]))

        fit(learner, loss, batches, rate, decay=0.1)
