"""A fitted k-mer model as a classifier: linear weights or a forest, in plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gapfill_gui.cath.kmers.counts import occurrences, short_keys
from gapfill_gui.cath.kmers.data import Text
from gapfill_gui.cath.kmers.settings import Algorithm, KmerSizes
from gapfill_gui.cath.kmers.shipped import SHIPPED
from gapfill_gui.cath.kmers.storage import unpack_forest, unpack_keys, unpack_weights
from gapfill_gui.cath.types import InputKind, Prediction
from gapfill_gui.common.forest import Forest
from gapfill_gui.common.model_files import StoredModel, load_model
from gapfill_gui.common.probabilities import softmax
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.structures.types import Chain

KIND = "kmers"
# Domains scored between two looks for a cancel. Set by hand.
_BATCH = 64


@dataclass(frozen=True, eq=False)
class _LinearScorer:
    """Scores are sums of `weights[k-mer, class]`."""

    weights: sparse.csr_array
    intercepts: NDArray[np.float32]

    def scores(self, kmers: NDArray, owners: NDArray, count: int) -> NDArray[np.float64]:
        """[domain, class] for `count` domains, from each k-mer found and the domain that has it."""
        found, shape = self.weights[kmers].tocoo(), (count, self.weights.shape[1])
        cells = np.ravel_multi_index((owners[found.row], found.col), shape)
        return np.bincount(cells, found.data, np.prod(shape)).reshape(shape) + self.intercepts


@dataclass(frozen=True, eq=False)
class _ForestScorer:
    """Scores are the trees' votes, on the counts of the model's `kmer_count` k-mers."""

    forest: Forest
    kmer_count: int

    def __post_init__(self) -> None:
        self.forest.check(self.kmer_count)

    def scores(self, kmers: NDArray, owners: NDArray, count: int) -> NDArray[np.floating]:
        counts = np.zeros((count, self.kmer_count), np.uint16)
        np.add.at(counts, (owners, kmers), 1)
        return self.forest.predict(counts)


@dataclass(frozen=True, eq=False)
class KmerClassifier:
    """Names a domain's architecture from the counts of its k-mers.

    It scores all its `architectures`, and answers only with the `offered` ones. Probabilities are
    the softmax of the scores times `inverse_temperature`. `keys` are its k-mers', sorted.
    """

    features: KmerSizes
    algorithm: Algorithm
    architectures: Sequence[str]
    offered: Sequence[str]
    inverse_temperature: float
    keys: NDArray[np.uint32]
    scorer: _LinearScorer | _ForestScorer

    @property
    def reads(self) -> InputKind:
        return (
            InputKind.STRUCTURE
            if self.features.block_k
            else InputKind.STRUCTURE | InputKind.SEQUENCE
        )

    def scores(self, texts: Sequence[Text]) -> NDArray[np.floating]:
        """[domain, architecture]. K-mers that the model does not know count for nothing."""
        keys, owners = occurrences(texts, self.features)
        wanted = short_keys(keys)
        places = np.searchsorted(self.keys, wanted)
        known = places < len(self.keys)
        known[known] = self.keys[places[known]] == wanted[known]
        return self.scorer.scores(places[known], owners[known], len(texts))

    def predict(self, domains: Sequence[Chain], progress: Progress = UNWATCHED) -> list[Prediction]:
        offered = [self.architectures.index(code) for code in self.offered]
        predictions = []
        for start in range(0, len(domains), _BATCH):
            progress.check()
            batch = domains[start : start + _BATCH]
            texts = [Text.of(chain, bool(self.features.block_k)) for chain in batch]
            probabilities = softmax(self.inverse_temperature * self.scores(texts))[:, offered]
            # What went to architectures that are not offered is spread evenly. Scaling up instead
            # would make a sure answer of the wrong architecture.
            probabilities += (1 - probabilities.sum(1, keepdims=True)).clip(0) / len(offered)
            for text, row in zip(texts, probabilities, strict=True):
                method = self._method(text)
                predictions.append(Prediction.of(self.offered, row, method=method))
        return predictions

    def _method(self, text: Text) -> str:
        method = f"{self.algorithm.label} on {self.features.label}"
        if not self.features.block_k:
            return f"sequence alone, {method}"
        return method if text.blocks else f"{method}, with no blocks to read"


def from_stored(stored: StoredModel) -> KmerClassifier:
    """The classifier in a model file.

    A file may hold only the name of a shipped model, and the architectures to offer of it.
    """
    details: dict[str, Any] = stored.details
    if "restricts" in details:
        path = {model.name: model.path for model in SHIPPED}[details["restricts"]]
        stored = load_model(path, KIND)
        details = stored.details | details
    codes, algorithm = details["architectures"], Algorithm(details["algorithm"])
    arrays, keys = stored.arrays, unpack_keys(stored.arrays)
    scorer: _LinearScorer | _ForestScorer
    if algorithm is Algorithm.FOREST:
        scorer = _ForestScorer(unpack_forest(arrays, len(codes)), len(keys))
    else:
        scorer = _LinearScorer(unpack_weights(arrays, len(codes)), arrays["intercepts"])
    return KmerClassifier(
        KmerSizes(details["residue_k"], details["block_k"]),
        algorithm,
        codes,
        details.get("offered", codes),
        float(details["sharpness"]),
        keys,
        scorer,
    )
