"""Clustering each superfamily's domains, and averaging each cluster into a profile."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.linalg import eigh
from scipy.sparse import csr_array

from gapfill_gui.cath.families.alignment import Vectors, align, as_columns, stack_padded
from gapfill_gui.cath.families.profiles import packed
from gapfill_gui.common.layers import Dense
from gapfill_gui.structures.geometry import unit
from gapfill_gui.training.families.paths import UNMATCHED, matched_residues

# All set by hand, on held-out domains. The length of a signature, and the variance that is added
# to every direction, so that those which vary little by chance are not trusted.
SIGNATURE_WIDTH = 384
_SHRINKAGE = 0.5
# A superfamily has at most this power of its size in profiles, and none nearer than this cosine.
_CLUSTER_POWER = 0.75
_SAME_CLUSTER_COSINE = 0.8
_MOST_ALIGNED = 16


def discriminant(summaries: Vectors, superfamilies: NDArray[np.intp]) -> Dense:
    """Linear discriminant analysis, with a superfamily counting as the root of its size.

    scikit-learn's has no weights, and keeps a vector for each of the thousands of classes.
    """
    _, labels, sizes = np.unique(superfamilies, return_inverse=True, return_counts=True)
    centre, spread = summaries.mean(axis=0), summaries.std(axis=0)
    # The floor keeps a nearly empty bin of a histogram from shouting.
    scale = 1 / (spread + np.median(spread) / 2)
    scaled = (summaries - centre) * scale
    own_size = sizes[labels].astype(np.float32)
    means = csr_array((1 / own_size, (labels, np.arange(len(labels))))) @ scaled
    several = own_size > 1
    residuals = (scaled[several] - means[labels[several]]) * own_size[several, None] ** -0.25
    within = residuals.T @ residuals / (own_size[several] ** -0.5).sum()
    within[np.diag_indices_from(within)] += _SHRINKAGE
    means -= means.mean(axis=0)
    strongest = (len(within) - SIGNATURE_WIDTH, len(within) - 1)
    _, directions = eigh(means.T @ means / len(means), within, subset_by_index=strongest)
    matrix = scale[:, None] * directions
    return Dense(matrix, -centre @ matrix)


def _clusters(signatures: Vectors) -> list[NDArray[np.intp]]:
    if len(signatures) == 1:
        return [np.arange(1)]
    tree = linkage(signatures, "ward")
    by_count = fcluster(tree, np.ceil(len(signatures) ** _CLUSTER_POWER), "maxclust")
    by_distance = fcluster(tree, np.sqrt(2 - 2 * _SAME_CLUSTER_COSINE), "distance")
    labels = min(by_count, by_distance, key=np.max)
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]


def _averaged(members: Sequence[Vectors]) -> Vectors:
    """The first member's columns, each averaged with what the others align to it."""
    columns = as_columns(members[0])
    if len(members) == 1:
        return columns
    others = stack_padded(members[1:])
    residues = matched_residues(align(others, columns[None]))[0, ..., None]
    matched = residues != UNMATCHED
    total = (np.take_along_axis(others, residues, axis=1) * matched).sum(axis=0)
    return (columns + total) / (1 + matched.sum(axis=0, dtype=np.float32))


def fit_profiles(
    vectors: Sequence[Vectors], summaries: Vectors, codes: Sequence[str]
) -> tuple[dict[str, NDArray], list[str]]:
    """The arrays and superfamilies of a `Profiles`, from these domains."""
    superfamilies, labels = np.unique(codes, return_inverse=True)
    projection = discriminant(summaries, labels)
    signatures = unit(projection(summaries))
    domains = defaultdict(list)
    for index, label in enumerate(labels):
        domains[label].append(index)
    columns, prototypes, owners, members = [], [], [], []
    for label, indices in domains.items():
        for cluster in _clusters(signatures[indices]):
            rows = np.array(indices)[cluster]
            prototype = unit(signatures[rows].sum(axis=0))
            typical_first = rows[np.argsort(-signatures[rows] @ prototype)][:_MOST_ALIGNED]
            columns.append(_averaged([vectors[row] for row in typical_first]))
            prototypes.append(prototype)
            owners.append(label)
            members.append(len(rows))
    arrays = {
        **Dense(projection.matrix.astype(np.float16), projection.bias).as_weights("signature"),
        **packed("columns", np.concatenate(columns)),
        **packed("prototypes", np.array(prototypes)),
        "starts": np.cumsum([0, *map(len, columns)], dtype=np.int32),
        "superfamily": np.array(owners, np.int32),
        "members": np.array(members, np.int32),
    }
    return arrays, superfamilies.tolist()
