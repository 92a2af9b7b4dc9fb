"""The structure classifier: architectures, and a sure superfamily, from C-alpha coordinates.

Several networks each have three heads, and each head implies a probability for every architecture.
Those are stacked in a log-linear pool, whose weights were fitted on held-out domains.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.names import level
from gapfill_gui.cath.structure.embeddings import (
    Levels,
    graph_embedding,
    heads,
    histogram_embedding,
)
from gapfill_gui.cath.structure.features import describe
from gapfill_gui.cath.structure.graph import Graph
from gapfill_gui.cath.structure.network import StructureLayers
from gapfill_gui.cath.types import InputKind, Prediction
from gapfill_gui.common.layers import Array, Weights
from gapfill_gui.common.model_files import StoredModel, load_model, shipped_path
from gapfill_gui.common.probabilities import softmax
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES, Chain

KIND = "structure"
MODEL_FILE = shipped_path("structure_classifier")
METHOD = "C-alpha geometry"
# Set by hand: the probability from which a superfamily is named.
SURE = 0.9
# Set by hand: no one head may be surer than this of anything.
_LEAST_PROBABILITY = 1e-4


class HeadOutputs:
    """What the networks say of some domains, before calibration.

    `logits` has each network's heads. `parents` gives the architecture of each head's classes.

    - `superfamily` [domain]: the likeliest, by the networks' mean logits.
    - `similarity` [domain, feature]: how much it looks like a member of a known superfamily.
    - `log_probabilities` [domain, head of a network, architecture].
    """

    def __init__(self, logits: Sequence[Levels[NDArray]], parents: Levels[NDArray]) -> None:
        superfamilies = np.mean([network.superfamily for network in logits], axis=0)
        chances = softmax(superfamilies)
        self.superfamily = chances.argmax(axis=1)
        best = chances.max(axis=1).clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        margin = superfamilies.max(axis=1) - superfamilies.mean(axis=1)
        # Scaled by hand to about -1 to 1.
        similarity = {
            "constant": np.ones_like(best),
            "log odds of the best": np.log(best / (1 - best)) / 4,
            "margin of the best": np.tanh(margin / 10 - 1.5),
        }
        self.similarity = np.stack(list(similarity.values()), axis=1)
        by_architecture = [
            [np.bincount(parent, row, len(parents.architecture)) for row in softmax(head)]
            for network in logits
            for head, parent in zip(network, parents, strict=True)
        ]
        self.log_probabilities = np.log(np.array(by_architecture) + _LEAST_PROBABILITY).swapaxes(
            0, 1
        )


def pooled_logits(log_probabilities: Array, similarity: Array, weights: Weights) -> Array:
    """The logits of the architectures. Each head's weight depends on the domain's `similarity`.

    So does the prior: new superfamilies are spread over the architectures unlike known domains.
    """
    head_weights = 2 ** (similarity @ weights["trust"])
    return (head_weights[..., None] * log_probabilities).sum(1) + similarity @ weights["prior"]


def head_parents(codes: Levels[list[str]]) -> Levels[NDArray[np.intp]]:
    """For each class of each head, the number of its architecture."""
    index = {code: position for position, code in enumerate(codes.architecture)}
    return Levels(*(np.array([index[level(code, 2)] for code in head]) for head in codes))


class StructureClassifier:
    """A `Classifier` of domains with coordinates, by the weights of a model file."""

    reads = InputKind.STRUCTURE

    def __init__(self, stored: StoredModel) -> None:
        self._weights = stored.weights()
        self._codes: Levels[list[str]] = Levels(*stored.details["codes"])
        self._networks = [
            StructureLayers(self._weights, f"{name}/") for name in stored.details["members"]
        ]
        self._parents = head_parents(self._codes)

    def predict(self, domains: Sequence[Chain], progress: Progress = UNWATCHED) -> list[Prediction]:
        predictions = []
        for domain in domains:
            progress.check()
            predictions.append(self._predict(domain))
        return predictions

    def architectures(self, histograms: NDArray, graph: Graph) -> dict[str, float]:
        """The probability of every architecture, for a domain that is already described."""
        _, probabilities = self._vote(histograms, graph)
        return dict(zip(self._codes.architecture, probabilities.tolist(), strict=True))

    def rough_architectures(self, histograms: NDArray) -> dict[str, float]:
        """As `architectures`, far sooner: by one head of one network, and uncalibrated."""
        network = next(each for each in self._networks if not reads_graph(each.prefix))
        embedding = histogram_embedding(network, self._scaled(histograms))
        [probabilities] = softmax(network.linear("architecture", embedding, width=0))
        return dict(zip(self._codes.architecture, probabilities.tolist(), strict=True))

    def _scaled(self, histograms: NDArray) -> NDArray:
        return (histograms[None] - self._weights["centre"]) * self._weights["scale"]

    def _predict(self, domain: Chain) -> Prediction:
        outputs, probabilities = self._vote(*describe(domain))
        [best], [similarity] = outputs.superfamily, outputs.similarity
        # A logistic regression says whether the best superfamily is right.
        chance = 1 / (1 + np.exp(-self._weights["family"] @ similarity))
        chance = min(chance, probabilities[self._parents.superfamily[best]])
        superfamily = (self._codes.superfamily[best], float(chance)) if chance >= SURE else None
        return Prediction.of(self._codes.architecture, probabilities, superfamily, METHOD)

    def _vote(self, histograms: NDArray, graph: Graph) -> tuple[HeadOutputs, NDArray]:
        scaled, logits = self._scaled(histograms), []
        for network in self._networks:
            if reads_graph(network.prefix):
                embedding = graph_embedding(network, graph)
            else:
                embedding = histogram_embedding(network, scaled)
            logits.append(heads(network, embedding))
        outputs = HeadOutputs(logits, self._parents)
        pooled = pooled_logits(outputs.log_probabilities, outputs.similarity, self._weights)
        return outputs, softmax(pooled)[0]


def reads_graph(network_name: str) -> bool:
    """A model file tells which input each of its networks reads only by the network's name."""
    return network_name.startswith("graph")


def ideal_helix(residues: int) -> Chain:
    """Physical: each residue turns by 100 degrees, on a radius of 2.3 angstrom, and rises 1.5."""
    steps = np.arange(residues)
    angles = np.radians(100) * steps
    points = np.stack([2.3 * np.cos(angles), 2.3 * np.sin(angles), 1.5 * steps], axis=1)
    return Chain("", "A" * residues, points.astype(np.float32)[:, None].repeat(3, axis=1))


def from_stored(stored: StoredModel) -> StructureClassifier:
    """The classifier in a model file, tried once so that a damaged one fails before a batch."""
    classifier = StructureClassifier(stored)
    classifier.predict([ideal_helix(MIN_DOMAIN_RESIDUES)])
    return classifier


@cache
def shipped_classifier() -> StructureClassifier:
    return from_stored(load_model(MODEL_FILE, KIND))
