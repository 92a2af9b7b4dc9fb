"""Fitted classifiers as plain arrays.

They save without pickle and predict without scikit-learn. Like `Forest`, each maps rows of features
to the 20 residues' probabilities, and has a `check` that raises ValueError if arrays read from a
file do not fit together. The field names are part of the model files.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.forest import Forest
from gapfill_gui.common.layers import Dense, feed_forward
from gapfill_gui.common.probabilities import softmax
from gapfill_gui.filling.ensemble.samples import CLASSES

Floats = NDArray[np.floating]
# The score of a residue that training never saw: its probability is exactly 0.
ABSENT = -1e6
# A boosted tree's leaves are the bits of one word. scikit-learn grows at most 31.
_MOST_LEAVES = 32
_EVERY_LEAF = 2**_MOST_LEAVES - 1
# Samples scored together, so that their bits stay in the cache. Set by hand.
_BLOCK = 16


@dataclass(frozen=True, eq=False)
class BoostedTrees:
    """Gradient-boosted trees, evaluated without walking them (the QuickScorer algorithm).

    Trees run round by round, one for each residue. `edges[feature]` holds the thresholds that cut a
    feature into bins. `reachable[feature, bin, tree]` has a bit for each leaf, from the left, that
    such a value leaves open. The lowest bit left by all features is the leaf that a walk would
    reach, and `values[tree, leaf]` is added to its residue's `baseline` score.
    """

    edges: NDArray[np.float64]
    reachable: NDArray[np.uint32]
    values: NDArray[np.float32]
    baseline: NDArray[np.float32]

    @classmethod
    def from_fitted(cls, estimator: Any) -> "BoostedTrees":
        # scikit-learn has no public view of these trees. So pyproject.toml bounds its version, and
        # a test compares the predictions.
        rounds, width = estimator._predictors, estimator.n_features_in_
        # Of two classes, scikit-learn scores only the second.
        classes = estimator.classes_[-len(rounds[0]) :]
        tree_numbers = (np.arange(len(rounds))[:, None] * CLASSES + classes).ravel()
        trees = [tree.nodes for trees in rounds for tree in trees]
        sizes = [len(nodes) for nodes in trees]
        # All nodes in one table, in depth-first order, each with its tree and that tree's root.
        nodes, tree = np.concatenate(trees), tree_numbers.repeat(sizes)
        root = np.cumsum([0, *sizes[:-1]]).repeat(sizes)
        is_leaf = nodes["is_leaf"].astype(bool)
        before = is_leaf.cumsum() - is_leaf
        leaves_before = before - before[root]

        values = np.zeros((len(rounds) * CLASSES, _MOST_LEAVES), np.float32)
        values[tree[is_leaf], leaves_before[is_leaf]] = nodes["value"][is_leaf]
        # A value above a branch's threshold closes the leaves between it and its right child.
        left_leaves = (1 << leaves_before[root + nodes["right"]]) - (1 << leaves_before)
        splits = [~is_leaf & (nodes["feature_idx"] == feature) for feature in range(width)]
        cuts = [np.unique(nodes["num_threshold"][split]) for split in splits]
        edges = np.full((width, max(map(len, cuts))), np.inf)
        reachable = np.full((width, edges.shape[1] + 1, len(values)), _EVERY_LEAF, np.uint32)
        for feature, (split, cut) in enumerate(zip(splits, cuts, strict=True)):
            edges[feature, : len(cut)] = cut
            bin_above = cut.searchsorted(nodes["num_threshold"][split]) + 1
            closed = left_leaves[split].astype(np.uint32)
            np.bitwise_and.at(reachable[feature], (bin_above, tree[split]), ~closed)
        # What a bin closes is closed in every higher bin.
        reachable = np.bitwise_and.accumulate(reachable, axis=1)
        baseline = np.full(CLASSES, ABSENT, np.float32)
        baseline[estimator.classes_] = 0
        baseline[classes] = estimator._baseline_prediction[0]
        return cls(edges, reachable, values, baseline)

    @property
    def rounds(self) -> int:
        return len(self.values) // CLASSES

    def first(self, rounds: int) -> "BoostedTrees":
        """The model as it stood after so many rounds."""
        trees = slice(rounds * CLASSES)
        return replace(self, reachable=self.reachable[..., trees], values=self.values[trees])

    def predict(self, x: Floats) -> Floats:
        bins = np.column_stack([e.searchsorted(v) for e, v in zip(self.edges, x.T, strict=True)])
        before_tree = np.arange(len(self.values)) * _MOST_LEAVES - 1
        scores = np.empty((len(x), CLASSES), np.float32)
        for start in range(0, len(x), _BLOCK):
            block = bins[start : start + _BLOCK]
            bits = self.reachable[0][block[:, 0]]
            for feature in range(1, len(self.edges)):
                bits &= self.reachable[feature][block[:, feature]]
            # The place of the lowest bit that is set, counting from 1.
            leaf = np.bitwise_count(bits ^ (bits - 1))
            by_round = self.values.take(before_tree + leaf).reshape(len(block), -1, CLASSES)
            # A product with ones is the quickest sum over the rounds.
            scores[start : start + _BLOCK] = np.ones(self.rounds, np.float32) @ by_round
        return softmax(scores + self.baseline)

    def check(self, width: int) -> None:
        if self.reachable.shape != (width, self.edges.shape[1] + 1, len(self.values)):
            raise ValueError("the boosted trees do not fit together")


@dataclass(frozen=True, eq=False)
class DensePredictor:
    """A neural network, with tanh between its layers and softmax after; or a linear model.

    A layer is a matrix [input, output] whose last row is its bias.
    """

    layers: tuple[Floats, ...]

    @classmethod
    def from_fitted(
        cls, layers: Sequence[Floats], classes: NDArray[np.integer]
    ) -> "DensePredictor":
        """`layers` score only the `classes` that training saw; the others become `ABSENT`."""
        last = np.zeros((len(layers[-1]), CLASSES))
        last[-1] = ABSENT
        last[-1, classes] = 0
        # Of two classes, scikit-learn scores only the second.
        last[:, classes[-layers[-1].shape[1] :]] = layers[-1]
        return cls(tuple(layer.astype(np.float32) for layer in (*layers[:-1], last)))

    def predict(self, x: Floats) -> Floats:
        return softmax(feed_forward([*map(Dense.from_stacked, self.layers)], x, np.tanh))

    def check(self, width: int) -> None:
        if len(self.layers[0]) != width + 1:
            raise ValueError("the network does not fit its features")


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Nearest neighbours: the `voters` nearest training samples have a vote each.

    `counts[point, residue]` counts the samples at each of the distinct `points`. Where a point has
    more samples than there are votes left, they share them.
    """

    points: Floats
    counts: NDArray[np.int32]
    voters: NDArray[np.int32]

    @cached_property
    def _index(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.points)

    def predict(self, x: Floats) -> Floats:
        ranks = np.arange(min(int(self.voters), len(self.points))) + 1
        _, nearest = self._index.query(x, ranks)
        counts = self.counts[nearest]  # [sample, rank, residue]
        sizes = counts.sum(axis=2)
        nearer = sizes.cumsum(axis=1) - sizes
        taken = np.clip(self.voters - nearer, 0, sizes)
        votes = np.einsum("nk,nkc->nc", taken / sizes, counts)
        return votes / votes.sum(axis=1, keepdims=True)

    def check(self, width: int) -> None:
        if self.points.shape != (len(self.counts), width) or not self.counts.any(axis=1).all():
            raise ValueError("the neighbours do not fit together")


Predictor = Forest | BoostedTrees | DensePredictor | Neighbours
