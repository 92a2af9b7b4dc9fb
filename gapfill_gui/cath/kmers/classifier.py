"""A fitted k-mer model as a classifier: linear weights or a forest, in plain arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.kmers.counts import Keys, occurrences
from gapfill_gui.cath.kmers.data import Text
from gapfill_gui.cath.kmers.settings import Algorithm, KmerSizes
from gapfill_gui.cath.kmers.shipped import SHIPPED
from gapfill_gui.cath.types import InputKind, Prediction
from gapfill_gui.common.files import read_bytes
from gapfill_gui.common.model_files import StoredModel, read_model
from gapfill_gui.common.probabilities import softmax
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.structures.types import Chain

KIND = "kmers"
# Weights are bytes, which count in the square root of the weight: most weights are small.
WEIGHT_LEVELS = 63
LEAF = -1
_BATCH = 64


def short_keys(keys: Keys) -> NDArray[np.uint32]:
    """The half of a key that a model keeps. One new k-mer in a thousand meets another's."""
    return (keys >> np.uint64(32)).astype(np.uint32)


def _ranges(starts: NDArray, sizes: NDArray) -> NDArray[np.intp]:
    """
    >>> _ranges(np.array([5, 0]), np.array([2, 3])).tolist()
    [5, 6, 0, 1, 2]
    """
    return np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)


class _Rows:
    """Sparse rows of a value for some classes: a k-mer's weights, or a leaf's shares."""

    def __init__(self, sizes: NDArray, classes: NDArray, values: NDArray, width: int) -> None:
        self.sizes, self.classes, self.values, self.width = sizes, classes, values, width
        self.starts = np.cumsum(sizes, dtype=np.int32) - sizes
        if not sizes.sum() == len(classes) == len(values) or classes.max(initial=0) >= width:
            raise ValueError("rows do not add up")

    def total(self, rows: NDArray, owners: NDArray, count: int) -> NDArray:
        """The sum of each owner's rows, [owner, class]."""
        sizes = self.sizes[rows].astype(np.intp)
        entries = _ranges(self.starts[rows], sizes)
        cells = np.repeat(owners, sizes) * self.width + self.classes[entries]
        return np.bincount(cells, self.values[entries], count * self.width).reshape(count, -1)


class _Linear:
    def __init__(self, arrays: Mapping[str, NDArray], width: int) -> None:
        roots = arrays["weights"] / np.float32(WEIGHT_LEVELS)
        weights = roots * np.abs(roots) * arrays["largest_weight"]
        self._weights = _Rows(arrays["sizes"], arrays["classes"], weights, width)
        self._intercepts = arrays["intercepts"]

    def scores(self, kmers: NDArray, owners: NDArray, count: int) -> NDArray[np.float64]:
        return self._weights.total(kmers, owners, count) + self._intercepts


class _Forest:
    """Nodes are numbered depth first, so a node's left child is the next one."""

    def __init__(self, arrays: Mapping[str, NDArray], width: int) -> None:
        self._shares = _Rows(arrays["sizes"], arrays["classes"], arrays["shares"], width)
        self._roots, self._kmer = arrays["roots"], arrays["kmer"]
        self._most, self._right = arrays["most"], arrays["right"]
        inner = np.flatnonzero(self._kmer != LEAF)
        if not ((inner < self._right[inner]) & (self._right[inner] < len(self._kmer))).all():
            raise ValueError("a tree has a loop")

    def scores(self, kmers: NDArray, owners: NDArray, count: int) -> NDArray[np.float64]:
        counts = np.zeros((count, max(self._kmer.max(), kmers.max(initial=0)) + 1), np.uint16)
        np.add.at(counts, (owners, kmers), 1)
        nodes, domains = np.tile(self._roots, count), np.arange(count).repeat(len(self._roots))
        moving = np.arange(len(nodes))
        while len(moving := moving[self._kmer[nodes[moving]] != LEAF]):
            at = nodes[moving]
            more = counts[domains[moving], self._kmer[at]] > self._most[at]
            nodes[moving] = np.where(more, self._right[at], at + 1)
        return self._shares.total(nodes, domains, count) / len(self._roots)


@dataclass(frozen=True, eq=False)
class KmerClassifier:
    """It answers only with the `offered` ones of its architectures."""

    features: KmerSizes
    algorithm: Algorithm
    architectures: Sequence[str]
    offered: Sequence[str]
    sharpness: float
    keys: NDArray[np.uint32]
    scorer: _Linear | _Forest

    @property
    def reads(self) -> InputKind:
        return (
            InputKind.STRUCTURE
            if self.features.block_k
            else InputKind.STRUCTURE | InputKind.SEQUENCE
        )

    def scores(self, texts: Sequence[Text]) -> NDArray[np.float64]:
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
            probabilities = softmax(self.sharpness * self.scores(texts))[:, offered]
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


def _read_keys(arrays: Mapping[str, NDArray]) -> NDArray[np.uint32]:
    """Stored as the steps between them, a plane for each byte, which compresses by half."""
    steps = np.ascontiguousarray(arrays["key_steps"].T).view("<u4").ravel()
    return np.cumsum(steps, dtype=np.uint32)


def from_stored(stored: StoredModel) -> KmerClassifier:
    """A file may hold only the name of a shipped model, and the architectures to offer of it."""
    details: dict[str, Any] = stored.details
    if "restricts" in details:
        path = {model.name: model.path for model in SHIPPED}[details["restricts"]]
        stored = read_model(read_bytes(path), path.name)
        details = stored.details | details
    codes, algorithm = details["architectures"], Algorithm(details["algorithm"])
    scorer = (_Forest if algorithm is Algorithm.FOREST else _Linear)(stored.arrays, len(codes))
    return KmerClassifier(
        KmerSizes(details["residue_k"], details["block_k"]),
        algorithm,
        codes,
        details.get("offered", codes),
        float(details["sharpness"]),
        _read_keys(stored.arrays),
        scorer,
    )
