"""How a model file holds a k-mer model's keys, weights or trees. The names are the format's.

A k-mer's number is its place among the model's sorted keys. A sparse table [row, class] is stored
as the `sizes` of its rows, and the `classes` and values of their entries.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gapfill_gui.common.forest import LEAF, Forest

Arrays = dict[str, NDArray]

# A weight is a byte, which counts up to this in the square root of the weight: most are small.
_WEIGHT_LEVELS = 63


def pack_keys(keys: NDArray[np.uint32]) -> Arrays:
    """Sorted keys as the steps between them, a plane for each byte, which compresses by half."""
    steps = np.diff(keys, prepend=np.uint32(0)).astype("<u4")
    return {"key_steps": np.ascontiguousarray(steps.view(np.uint8).reshape(-1, 4).T)}


def unpack_keys(arrays: Mapping[str, NDArray]) -> NDArray[np.uint32]:
    steps = np.ascontiguousarray(arrays["key_steps"].T).view("<u4").ravel()
    return np.cumsum(steps, dtype=np.uint32)


def _pack_entries(table: sparse.csr_array) -> Arrays:
    return {
        "sizes": np.diff(table.indptr).astype(np.uint8),
        "classes": table.indices.astype(np.uint8),
    }


def _unpack_table(
    arrays: Mapping[str, NDArray], values: NDArray, class_count: int
) -> sparse.csr_array:
    sizes, classes = arrays["sizes"], arrays["classes"]
    if not sizes.sum() == len(classes) == len(values):
        raise ValueError("rows do not add up")
    starts = np.insert(np.cumsum(sizes, dtype=np.int32), 0, 0)
    table = sparse.csr_array((values, classes, starts), shape=(len(sizes), class_count))
    table.check_format()
    return table


def pack_weights(weights: sparse.csr_array) -> Arrays:
    """A linear model's weights, [k-mer, class]."""
    largest = np.abs(weights.data).max(initial=1e-9)
    roots = np.sign(weights.data) * np.sqrt(np.abs(weights.data) / largest)
    return _pack_entries(weights) | {
        "weights": np.rint(roots * _WEIGHT_LEVELS).astype(np.int8),
        "largest_weight": np.array(largest, np.float32),
    }


def unpack_weights(arrays: Mapping[str, NDArray], class_count: int) -> sparse.csr_array:
    roots = arrays["weights"] / np.float32(_WEIGHT_LEVELS)
    return _unpack_table(arrays, roots * np.abs(roots) * arrays["largest_weight"], class_count)


def pack_forest(forest: Forest) -> Arrays:
    """For each node its `kmer`, the `most` copies that go left, its `right` child and `shares`."""
    is_leaf = forest.feature == LEAF
    # A branch has no shares: it takes an empty row, put after the leaves' own.
    rows = sparse.csr_array(np.vstack([forest.leaves, np.zeros(forest.class_count)]))
    shares = rows[np.where(is_leaf, forest.link, len(forest.leaves))]
    return _pack_entries(shares) | {
        "shares": shares.data.astype(np.float32),
        "roots": forest.roots,
        "kmer": forest.feature.astype(np.int32),
        "most": forest.threshold.clip(0).astype(np.uint16),
        "right": np.where(is_leaf, LEAF, np.arange(len(is_leaf)) + forest.link).astype(np.int32),
    }


def unpack_forest(arrays: Mapping[str, NDArray], class_count: int) -> Forest:
    is_leaf = arrays["kmer"] == LEAF
    shares = _unpack_table(arrays, arrays["shares"], class_count)
    is_pure = arrays["sizes"] == 1
    mixed = np.flatnonzero(is_leaf & ~is_pure)
    link = (arrays["right"] - np.arange(len(is_leaf))).astype(np.int32)
    link[is_pure] = shares.indices[shares.indptr[:-1][is_pure]]
    link[mixed] = class_count + np.arange(len(mixed))
    leaves = np.vstack([np.eye(class_count), shares[mixed].toarray()])
    return Forest(arrays["roots"], arrays["kmer"], arrays["most"].astype(np.float32), link, leaves)
