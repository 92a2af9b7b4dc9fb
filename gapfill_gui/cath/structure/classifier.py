"""Architectures from C-alpha coordinates: the networks' votes, weighed and calibrated."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.names import level
from gapfill_gui.cath.structure.embeddings import graph_embedding, heads, histogram_embedding
from gapfill_gui.cath.structure.features import describe
from gapfill_gui.cath.structure.network import Array, StructureLayers
from gapfill_gui.cath.types import InputKind, Prediction
from gapfill_gui.common.files import read_bytes
from gapfill_gui.common.model_files import StoredModel, read_model
from gapfill_gui.common.probabilities import softmax
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES, Chain

KIND = "structure"
MODEL_FILE = RESOURCES / "models" / "structure_classifier.npz"
SURE = 0.9


class Votes:
    """What the networks say of some domains, before calibration.

    `logits` holds, for each network, its three heads as [domain, class]; `parents` gives the
    architecture of each head's classes.
    """

    def __init__(self, logits: Sequence[Sequence[NDArray]], parents: Sequence[NDArray]) -> None:
        families = np.mean([member[-1] for member in logits], axis=0)
        chances = softmax(families)
        self.family = chances.argmax(axis=1)
        best = chances.max(axis=1).clip(1e-4, 1 - 1e-4)
        likeness = np.tanh((families.max(axis=1) - families.mean(axis=1)) / 10 - 1.5)
        # [domain, clue]: how much the domain looks like a member of a known superfamily.
        self.familiarity = np.stack(
            [np.ones_like(best), np.log(best / (1 - best)) / 4, likeness], 1
        )
        sums = [
            [np.bincount(parent, row, len(parents[0])) for row in softmax(head)]
            for member in logits
            for head, parent in zip(member, parents, strict=True)
        ]
        # [domain, head of a network, architecture]
        self.evidence = np.log(np.array(sums) + 1e-4).transpose(1, 0, 2)


def pooled(evidence: Array, familiarity: Array, weights: Mapping[str, Array]) -> Array:
    """Logits of the architectures. How far each head is trusted depends on the familiarity.

    So does the prior: new superfamilies are spread over the architectures unlike known domains.
    """
    trust = 2 ** (familiarity @ weights["trust"])
    return (trust[..., None] * evidence).sum(1) + familiarity @ weights["prior"]


def head_parents(codes: Sequence[Sequence[str]]) -> list[NDArray[np.intp]]:
    index = {code: position for position, code in enumerate(codes[0])}
    return [np.array([index[level(code, 2)] for code in head]) for head in codes]


class StructureClassifier:
    reads = InputKind.STRUCTURE

    def __init__(self, stored: StoredModel) -> None:
        self._weights = {name: array.astype(np.float32) for name, array in stored.arrays.items()}
        self._codes: list[list[str]] = stored.details["codes"]
        self._members = [
            StructureLayers(self._weights, f"{name}/") for name in stored.details["members"]
        ]
        self._parents = head_parents(self._codes)

    def predict(self, domains: Sequence[Chain], progress: Progress = UNWATCHED) -> list[Prediction]:
        predictions = []
        for domain in domains:
            progress.check()
            predictions.append(self._predict(domain))
        return predictions

    def _predict(self, domain: Chain) -> Prediction:
        weights = self._weights
        votes = Votes(self._logits(domain), self._parents)
        clues = votes.familiarity[0]
        probabilities = softmax(pooled(votes.evidence, votes.familiarity, weights))[0]
        family = int(votes.family[0])
        architecture = self._parents[-1][family]
        chance = min(1 / (1 + np.exp(-weights["family"] @ clues)), probabilities[architecture])
        superfamily = (self._codes[-1][family], float(chance)) if chance >= SURE else None
        return Prediction.of(self._codes[0], probabilities, superfamily, "C-alpha geometry")

    def _logits(self, domain: Chain) -> list[list[NDArray]]:
        histograms, graph = describe(domain)
        scaled = (histograms[None] - self._weights["centre"]) * self._weights["scale"]
        logits = []
        for network in self._members:
            if network.prefix.startswith("graph"):
                embedding = graph_embedding(
                    network, graph.nodes, graph.edges, graph.neighbours, [0]
                )
            else:
                embedding = histogram_embedding(network, scaled)
            logits.append(heads(network, embedding))
        return logits


def from_stored(stored: StoredModel) -> StructureClassifier:
    """Tries the weights on a made-up helix, so that a damaged file fails here, not in a batch."""
    turns = np.radians(100) * np.arange(MIN_DOMAIN_RESIDUES, dtype=np.float32)
    helix = np.stack([2.3 * np.cos(turns), 2.3 * np.sin(turns), 0.86 * turns], 1, dtype=np.float32)
    classifier = StructureClassifier(stored)
    classifier.predict([Chain("", "A" * len(helix), helix[:, None].repeat(3, axis=1))])
    return classifier


@cache
def shipped_classifier() -> StructureClassifier:
    return from_stored(read_model(read_bytes(MODEL_FILE), MODEL_FILE.name))
