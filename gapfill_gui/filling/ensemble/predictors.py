"""Fitted classifiers as plain arrays.

They save without pickle, predict without scikit-learn, and take a small part of its memory: a node
of its trees is 224 bytes, and one of ours 9. Each maps rows of features to the 20 residues'
probabilities. `check` raises ValueError if arrays read from a file do not fit together.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import softmax
from gapfill_gui.filling.ensemble.samples import CLASSES

Floats = NDArray[np.floating]
LEAF = -1
# The score of a residue that training never saw: its probability is exactly 0.
ABSENT = -1e6


@dataclass(frozen=True, eq=False)
class Trees:
    """Decision trees laid end to end, each in depth-first order, whose leaves are averaged.

    A branch's left child follows it, and its right child is `link` nodes on. At a leaf, `link` is a
    row of `leaves`, whose first 20 rows are the pure leaves that all trees share.
    """

    roots: NDArray[np.int32]
    feature: NDArray[np.int8]
    threshold: NDArray[np.float32]
    link: NDArray[np.int32]
    leaves: NDArray[np.float32]

    @classmethod
    def from_fitted(cls, estimator: Any) -> "Trees":
        tree = estimator.tree_
        is_leaf = tree.children_left < 0
        values = tree.value[is_leaf, 0]
        mixed = values.max(axis=1) < 1
        leaves = np.zeros((mixed.sum(), CLASSES), np.float32)
        leaves[:, estimator.classes_] = values[mixed]
        link = (tree.children_right - np.arange(tree.node_count)).astype(np.int32)
        pure = estimator.classes_[values.argmax(axis=1)]
        link[is_leaf] = np.where(mixed, CLASSES + mixed.cumsum() - 1, pure)
        # Rounded down, so that a float32 feature falls on the side that it would in float64.
        threshold = tree.threshold.astype(np.float32)
        np.nextafter(threshold, -np.inf, out=threshold, where=threshold > tree.threshold)
        return cls(
            np.zeros(1, np.int32),
            np.where(is_leaf, LEAF, tree.feature).astype(np.int8),
            threshold,
            link,
            np.vstack([np.eye(CLASSES, dtype=np.float32), leaves]),
        )

    @classmethod
    def joined(cls, trees: Sequence["Trees"]) -> "Trees":
        """Single trees as one forest."""
        mixed = [tree.leaves[CLASSES:] for tree in trees]
        offsets = np.cumsum([0, *map(len, mixed)], dtype=np.int32)
        links = [
            tree.link + offset * ((tree.feature == LEAF) & (tree.link >= CLASSES))
            for tree, offset in zip(trees, offsets, strict=False)
        ]
        return cls(
            np.cumsum([0, *map(len, links[:-1])], dtype=np.int32),
            np.concatenate([tree.feature for tree in trees]),
            np.concatenate([tree.threshold for tree in trees]),
            np.concatenate(links),
            np.vstack([trees[0].leaves[:CLASSES], *mixed]),
        )

    def first(self, count: int) -> "Trees":
        return replace(self, roots=self.roots[:count])

    def predict(self, x: Floats) -> Floats:
        # All trees step down together; tree by tree in memory, so that nodes stay in the cache.
        node = self.roots.astype(np.intp).repeat(len(x))
        row = np.tile(np.arange(len(x)) * x.shape[1], len(self.roots))
        reached_by, reached = [], []
        while len(node):
            feature = self.feature.take(node)
            if (done := feature == LEAF).any():
                reached_by.append(row[done] // x.shape[1])
                reached.append(self.link.take(node[done]))
                walking = np.flatnonzero(~done)
                node, row, feature = node.take(walking), row.take(walking), feature.take(walking)
            right = x.take(row + feature) > self.threshold.take(node)
            node += 1 + right * (self.link.take(node) - 1)
        rows, leaves = np.concatenate(reached_by), np.concatenate(reached)
        pure = leaves < CLASSES
        votes = np.bincount(rows[pure] * CLASSES + leaves[pure], minlength=len(x) * CLASSES)
        totals = votes.reshape(len(x), CLASSES).astype(np.float32)
        np.add.at(totals, rows[~pure], self.leaves[leaves[~pure]])
        return totals / len(self.roots)

    def check(self, width: int) -> None:
        branch = self.feature != LEAF
        # Links lead only forwards, so every walk ends.
        ahead = np.flatnonzero(branch) + self.link[branch]
        if not (
            self.feature.shape == self.threshold.shape == self.link.shape
            and (self.link >= branch).all()
            and ahead.max(initial=0) < len(self.link)
            and self.link[~branch].max() < len(self.leaves)
            and LEAF <= self.feature.min() <= self.feature.max() < width
        ):
            raise ValueError("the trees do not fit together")


@dataclass(frozen=True, eq=False)
class BoostedTrees:
    """Thousands of trees of at most 32 leaves, evaluated without walking them.

    `reachable[feature, bin, tree]` has a bit for each leaf that the feature's value leaves open;
    the lowest bit left by all features is the tree's answer (the QuickScorer algorithm). Trees run
    round by round, 20 to a round.
    """

    edges: NDArray[np.float64]
    reachable: NDArray[np.uint32]
    values: NDArray[np.float32]
    baseline: NDArray[np.float32]

    @classmethod
    def from_fitted(cls, estimator: Any) -> "BoostedTrees":
        # scikit-learn has no public view of these trees; a test compares the predictions.
        rounds, width = estimator._predictors, estimator.n_features_in_
        classes = estimator.classes_[-len(rounds[0]) :]
        numbers = (np.arange(len(rounds))[:, None] * CLASSES + classes).ravel()
        trees = [tree.nodes for trees in rounds for tree in trees]
        sizes = [len(nodes) for nodes in trees]
        nodes, tree = np.concatenate(trees), numbers.repeat(sizes)
        root = np.cumsum([0, *sizes[:-1]]).repeat(sizes)
        is_leaf = nodes["is_leaf"].astype(bool)
        before = is_leaf.cumsum() - is_leaf
        leaves_before = before - before[root]

        values = np.zeros((len(rounds) * CLASSES, 32), np.float32)
        values[tree[is_leaf], leaves_before[is_leaf]] = nodes["value"][is_leaf]
        left_leaves = (1 << leaves_before[root + nodes["right"]]) - (1 << leaves_before)
        splits = [~is_leaf & (nodes["feature_idx"] == feature) for feature in range(width)]
        cuts = [np.unique(nodes["num_threshold"][split]) for split in splits]
        edges = np.full((width, max(map(len, cuts))), np.inf)
        reachable = np.full((width, edges.shape[1] + 1, len(values)), 2**32 - 1, np.uint32)
        for feature, (split, cut) in enumerate(zip(splits, cuts, strict=True)):
            edges[feature, : len(cut)] = cut
            above = cut.searchsorted(nodes["num_threshold"][split]) + 1
            closed = left_leaves[split].astype(np.uint32)
            np.bitwise_and.at(reachable[feature], (above, tree[split]), ~closed)
        baseline = np.full(CLASSES, ABSENT, np.float32)
        baseline[estimator.classes_] = 0
        baseline[classes] = estimator._baseline_prediction[0]
        return cls(edges, np.bitwise_and.accumulate(reachable, axis=1), values, baseline)

    @property
    def rounds(self) -> int:
        return len(self.values) // CLASSES

    def first(self, rounds: int) -> "BoostedTrees":
        trees = slice(rounds * CLASSES)
        return replace(self, reachable=self.reachable[..., trees], values=self.values[trees])

    def predict(self, x: Floats) -> Floats:
        bins = np.column_stack([e.searchsorted(v) for e, v in zip(self.edges, x.T, strict=True)])
        last_leaf = np.arange(len(self.values)) * 32 - 1
        scores = np.empty((len(x), CLASSES), np.float32)
        for start in range(0, len(x), 16):
            block = bins[start : start + 16]
            bits = self.reachable[0][block[:, 0]]
            for feature in range(1, len(self.edges)):
                bits &= self.reachable[feature][block[:, feature]]
            answers = self.values.take(last_leaf + np.bitwise_count(bits ^ (bits - 1)))
            by_round = answers.reshape(len(block), -1, CLASSES)
            scores[start : start + 16] = np.ones(self.rounds, np.float32) @ by_round
        return softmax(scores + self.baseline)

    def check(self, width: int) -> None:
        if self.reachable.shape != (width, self.edges.shape[1] + 1, len(self.values)):
            raise ValueError("the boosted trees do not fit together")


@dataclass(frozen=True, eq=False)
class DensePredictor:
    """Layers with tanh between them and softmax after; a linear model is a single layer.

    The last row of a layer is its bias.
    """

    layers: tuple[Floats, ...]

    @classmethod
    def from_fitted(
        cls, layers: Sequence[Floats], classes: NDArray[np.integer]
    ) -> "DensePredictor":
        last = np.zeros((len(layers[-1]), CLASSES))
        last[-1] = ABSENT
        last[-1, classes] = 0
        # Of two classes, scikit-learn scores only the second.
        last[:, classes[-layers[-1].shape[1] :]] = layers[-1]
        return cls(tuple(layer.astype(np.float32) for layer in (*layers[:-1], last)))

    def predict(self, x: Floats) -> Floats:
        for layer in self.layers[:-1]:
            x = np.tanh(x @ layer[:-1] + layer[-1])
        return softmax(x @ self.layers[-1][:-1] + self.layers[-1][-1])

    def check(self, width: int) -> None:
        if len(self.layers[0]) != width + 1:
            raise ValueError("the network does not fit its features")


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Distinct points with their class counts. Samples at one point share the votes left."""

    points: Floats
    counts: NDArray[np.int32]
    voters: NDArray[np.int32]

    @cached_property
    def _index(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.points)

    def predict(self, x: Floats) -> Floats:
        ranks = np.arange(min(int(self.voters), len(self.points))) + 1
        counts = self.counts[self._index.query(x, ranks)[1]]
        sizes = counts.sum(axis=2)
        taken = np.clip(self.voters - (sizes.cumsum(axis=1) - sizes), 0, sizes)
        votes = np.einsum("nk,nkc->nc", taken / sizes, counts)
        return votes / votes.sum(axis=1, keepdims=True)

    def check(self, width: int) -> None:
        if self.points.shape != (len(self.counts), width) or not self.counts.any(axis=1).all():
            raise ValueError("the neighbours do not fit together")


Predictor = Trees | BoostedTrees | DensePredictor | Neighbours
