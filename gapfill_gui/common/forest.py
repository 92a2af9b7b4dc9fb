"""A fitted forest of decision trees as plain arrays, for the ensemble and the k-mer classifier.

It saves without pickle and predicts without scikit-learn, in a small part of its memory: with 20
classes, a node of scikit-learn's is 224 bytes, and one of ours 9.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

# What a leaf has in place of a feature.
LEAF = -1


@dataclass(frozen=True, eq=False)
class Forest:
    """Decision trees laid end to end, each in depth-first order, whose leaves are averaged.

    `feature`, `threshold` and `link` have an item a node. A sample goes right at a branch if that
    feature is over the threshold. The left child is the next node, and the right child is `link`
    nodes on. At a leaf, `link` is a row of `leaves`, which holds the share of each class. Nearly
    all leaves are pure, of one class, so those share the first rows: one for each class.

    The field names are part of the ensemble's model files.
    """

    roots: NDArray[np.int32]
    feature: NDArray[np.signedinteger]
    threshold: NDArray[np.float32]
    link: NDArray[np.int32]
    leaves: NDArray[np.floating]

    @classmethod
    def from_fitted(cls, estimator: Any, classes: NDArray, class_count: int) -> "Forest":
        """One tree of scikit-learn's, which was fitted on these `classes` of all `class_count`."""
        tree = estimator.tree_
        is_leaf = tree.children_left < 0
        values, nodes = tree.value[:, 0], np.arange(tree.node_count)
        likeliest = values.argmax(axis=1)
        is_mixed = is_leaf & (values[nodes, likeliest] < 1)
        shares = np.zeros((is_mixed.sum(), class_count))
        shares[:, classes] = values[is_mixed]
        link = np.where(is_leaf, classes[likeliest], tree.children_right - nodes).astype(np.int32)
        link[is_mixed] = class_count + np.arange(len(shares))
        # Rounded down, so that a float32 feature falls on the side that it would in float64.
        threshold = tree.threshold.astype(np.float32)
        np.nextafter(threshold, -np.inf, out=threshold, where=threshold > tree.threshold)
        smallest_type = np.min_scalar_type(-tree.n_features)
        return cls(
            np.zeros(1, np.int32),
            np.where(is_leaf, LEAF, tree.feature).astype(smallest_type),
            threshold,
            link,
            np.vstack([np.eye(class_count), shares], dtype=np.float32),
        )

    @classmethod
    def joined(cls, forests: Sequence["Forest"]) -> "Forest":
        """The trees of several forests as one."""
        class_count = forests[0].class_count
        roots, links, leaves = [], [], [forests[0].leaves[:class_count]]
        nodes_before = mixed_before = 0
        for forest in forests:
            is_mixed = (forest.feature == LEAF) & (forest.link >= class_count)
            roots.append(forest.roots + nodes_before)
            links.append(np.where(is_mixed, forest.link + mixed_before, forest.link))
            leaves.append(forest.leaves[class_count:])
            nodes_before += len(forest.link)
            mixed_before += len(leaves[-1])
        return cls(
            np.concatenate(roots),
            np.concatenate([forest.feature for forest in forests]),
            np.concatenate([forest.threshold for forest in forests]),
            np.concatenate(links),
            np.vstack(leaves),
        )

    @property
    def class_count(self) -> int:
        return self.leaves.shape[1]

    def first(self, count: int) -> "Forest":
        """The forest as it stood after `count` trees."""
        return replace(self, roots=self.roots[:count])

    def predict(self, x: NDArray) -> NDArray[np.floating]:
        """The trees' mean share of each class, [sample, class], for features [sample, feature]."""
        samples, leaves = self._leaves_reached(x)
        shape, is_pure = (len(x), self.class_count), leaves < self.class_count
        cells = samples[is_pure] * self.class_count + leaves[is_pure]
        votes = np.bincount(cells, minlength=len(x) * self.class_count)
        totals = votes.reshape(shape).astype(self.leaves.dtype)
        np.add.at(totals, samples[~is_pure], self.leaves[leaves[~is_pure]])
        return totals / len(self.roots)

    def _leaves_reached(self, x: NDArray) -> tuple[NDArray, NDArray]:
        """For each pair of a sample and a tree, the sample and its row of `leaves`."""
        # All trees step down together; tree by tree in memory, so that nodes stay in the cache.
        width = x.shape[1]
        node = self.roots.astype(np.intp).repeat(len(x))
        row_start = np.tile(np.arange(len(x)) * width, len(self.roots))
        samples, leaves = [], []
        while len(node):
            feature = self.feature.take(node)
            if (arrived := feature == LEAF).any():
                samples.append(row_start[arrived] // width)
                leaves.append(self.link.take(node[arrived]))
                walking = np.flatnonzero(~arrived)
                node, row_start, feature = (a.take(walking) for a in (node, row_start, feature))
            goes_right = x.take(row_start + feature) > self.threshold.take(node)
            # One node on, or `link` nodes: as arithmetic, which is quicker than `np.where`.
            node += 1 + goes_right * (self.link.take(node) - 1)
        return np.concatenate(samples), np.concatenate(leaves)

    def check(self, width: int) -> None:
        """Raise ValueError unless arrays read from a file are trees over `width` features."""
        is_branch = self.feature != LEAF
        right_children = np.flatnonzero(is_branch) + self.link[is_branch]
        if not (
            self.feature.shape == self.threshold.shape == self.link.shape
            and 0 <= self.roots.min() <= self.roots.max() < len(self.link)
            # Links lead only forwards, so every walk ends.
            and self.link[is_branch].min(initial=1) > 0
            and right_children.max(initial=0) < len(self.link)
            and 0 <= self.link[~is_branch].min() <= self.link[~is_branch].max() < len(self.leaves)
            and LEAF <= self.feature.min() <= self.feature.max() < width
        ):
            raise ValueError("the trees do not fit together")
