"""The published protocol, and its twin that holds whole superfamilies out."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.kmers.data import Labelled, architectures_of
from gapfill_gui.cath.kmers.settings import KmerProtocol

# The paper's five folds. The holdout is one more part of this size.
FOLDS = 5
# Set by hand.
SEED = 42
# The fold of rows that are always fitted on.
_NO_FOLD = -1
# Rows to fit on, and rows to score.
Split = tuple[NDArray[np.intp], NDArray[np.intp]]


def number_labels(domains: Sequence[Labelled]) -> tuple[list[str], NDArray[np.intp]]:
    """The architectures that occur, and each domain's as an index among them: its class."""
    codes = architectures_of(domains)
    numbers = {code: number for number, code in enumerate(codes)}
    return codes, np.array([numbers[domain.architecture] for domain in domains])


def has_superfamilies(domains: Sequence[Labelled]) -> bool:
    return all(domain.has_superfamily for domain in domains)


def _assign_folds(labels: NDArray, groups: NDArray) -> NDArray[np.intp]:
    """A fold for each row: every class as evenly spread as whole groups allow.

    A class with one group, which could not be learnt while it is held out, gets `_NO_FOLD`.
    """
    _, firsts, group_of, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    # The largest groups first, each to the fold that has least of its class so far.
    shuffled = np.random.default_rng(SEED).permutation(len(sizes))
    order = shuffled[np.argsort(-sizes[shuffled], kind="stable")]
    folds, turn = np.full(len(sizes), _NO_FOLD), 0
    for number in np.unique(labels):
        own = order[labels[firsts[order]] == number]
        if len(own) == 1:
            continue
        fold_sizes = [0] * FOLDS
        for group in own:
            # Ties rotate, so that the first fold does not get every largest group.
            turn += 1
            folds[group] = min(range(FOLDS), key=lambda f: (fold_sizes[f], (f - turn) % FOLDS))
            fold_sizes[folds[group]] += sizes[group]
    return folds[group_of]


def splits(domains: Sequence[Labelled], protocol: KmerProtocol) -> tuple[Split, list[Split]]:
    """A stratified fifth held out from the rest, and the five folds of that rest."""
    _, labels = number_labels(domains)
    groups = np.arange(len(domains))
    if protocol is KmerProtocol.SUPERFAMILIES:
        groups = np.unique([domain.cath for domain in domains], return_inverse=True)[1]
    assigned, held = _assign_folds(labels, groups), np.zeros(len(labels), bool)
    for number in np.unique(labels[assigned != _NO_FOLD]):
        # One superfamily can be most of its class, so the fold nearest to a fifth is taken.
        own = labels == number
        folds, sizes = np.unique(assigned[own], return_counts=True)
        held |= own & (assigned == folds[np.abs(sizes - own.sum() / FOLDS).argmin()])
    rest = np.flatnonzero(~held)
    folds = _assign_folds(labels[rest], groups[rest])
    used = np.unique(folds[folds != _NO_FOLD])
    return (rest, np.flatnonzero(held)), [(rest[folds != f], rest[folds == f]) for f in used]


def mixed_split(domains: Sequence[Labelled]) -> Split:
    """A tenth held out at random and a tenth by superfamily: users bring near and far ones."""
    (_, held), _ = splits(domains, KmerProtocol.RANDOM)
    if has_superfamilies(domains):
        (_, far), _ = splits(domains, KmerProtocol.SUPERFAMILIES)
        families = set(sorted({domains[row].cath for row in far})[::2])
        held = np.union1d(held[::2], [row for row in far if domains[row].cath in families])
    held = held.astype(np.intp)
    return np.setdiff1d(np.arange(len(domains)), held), held
