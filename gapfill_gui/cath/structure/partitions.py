"""Choosing among a tree's candidate domains, and then moving the boundaries between them."""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.structure.splits import WHOLE_CHAIN, SplitTree

# Both set on held-out chains. The logit that a change of domain along the chain must gain, and
# the most that one edge counts for.
_SWITCH_COST = 5.0
_SUREST_EDGE = 4.0


def regrets(tree: SplitTree, worth: NDArray) -> NDArray:
    """For each part, how much less than the best partition is worth the best one that holds it.

    A partition is worth the sum of its parts. This is the inside-outside algorithm, with maxima
    for sums.
    """
    inside, outside = worth.tolist(), [-np.inf] * len(worth)
    outside[WHOLE_CHAIN] = 0.0
    order = np.argsort(np.array(tree.parts) @ tree.sizes).tolist()
    for index in order:
        for first, second in tree.splits[index]:
            inside[index] = max(inside[index], inside[first] + inside[second])
    for index in reversed(order):
        for first, second in tree.splits[index]:
            outside[first] = max(outside[first], outside[index] + inside[second])
            outside[second] = max(outside[second], outside[index] + inside[first])
    return inside[WHOLE_CHAIN] - worth - np.array(outside)


def refined(labels: NDArray[np.intp], neighbours: NDArray, together: NDArray) -> NDArray[np.intp]:
    """Each element's label again, by the labels of the neighbours that it belongs with.

    `together` [element, neighbour] is the logit of being in one domain. The tree's splits follow
    contacts alone, so they miss a boundary by an element or two, and a terminal helix that packs
    against the far domain.
    """
    count = labels.max() + 1
    if count == 1:
        return labels
    own, slot = np.nonzero(neighbours >= 0)
    other, logits = neighbours[own, slot], together[own, slot].clip(-_SUREST_EDGE, _SUREST_EDGE)
    support = np.zeros((len(labels), count))
    np.add.at(support, (own, labels[other]), logits / 2)
    np.add.at(support, (other, labels[own]), logits / 2)
    return _best_path(support)


def _best_path(support: NDArray) -> NDArray[np.intp]:
    """Viterbi's algorithm: the labels with most `support` [element, label], less their switches.

    >>> _best_path(np.array([[20, 0], [0, 8], [20, 0], [0, 20]])).tolist()
    [0, 0, 0, 1]
    """
    totals = support.astype(float)
    for index in range(1, len(totals)):
        totals[index] += np.maximum(totals[index - 1], totals[index - 1].max() - _SWITCH_COST)
    labels = totals.argmax(axis=1)
    for index in reversed(range(len(totals) - 1)):
        following = labels[index + 1]
        if totals[index, following] >= totals[index].max() - _SWITCH_COST:
            labels[index] = following
    return labels
