"""The published protocol, and its twin that holds whole superfamilies out."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.kmers.data import Labelled, architectures_of
from gapfill_gui.cath.kmers.settings import KmerProtocol

FOLDS = 5
SEED = 42
# Rows to fit on, and rows to score.
Split = tuple[NDArray[np.intp], NDArray[np.intp]]


def number_labels(domains: Sequence[Labelled]) -> tuple[list[str], NDArray[np.intp]]:
    codes = architectures_of(domains)
    numbers = {code: number for number, code in enumerate(codes)}
    return codes, np.array([numbers[domain.architecture] for domain in domains])


def has_superfamilies(domains: Sequence[Labelled]) -> bool:
    return all(domain.cath.count(".") == 3 for domain in domains)


def _deal(labels: NDArray, groups: NDArray) -> NDArray[np.intp]:
    """A fold for each row: every class as evenly spread as whole groups allow.

    A class with one group, which could not be learnt while it is held out, gets fold -1.
    """
    _, firsts, group_of, sizes = np.unique(groups, True, True, True)
    shuffled = np.random.default_rng(SEED).permutation(len(sizes))
    order = shuffled[np.argsort(-sizes[shuffled], kind="stable")]
    folds, turn = np.full(len(sizes), -1), 0
    for number in np.unique(labels):
        own = order[labels[firsts[order]] == number]
        loads = [0] * FOLDS
        for group in own if len(own) > 1 else ():
            # Ties rotate, so that the first fold does not get every largest group.
            turn += 1
            folds[group] = min(range(FOLDS), key=lambda f: (loads[f], (f - turn) % FOLDS))
            loads[folds[group]] += sizes[group]
    return folds[group_of]


def splits(domains: Sequence[Labelled], protocol: KmerProtocol) -> tuple[Split, list[Split]]:
    """A stratified fifth held out from the rest, and the five folds of that rest."""
    _, labels = number_labels(domains)
    groups = np.arange(len(domains))
    if protocol is KmerProtocol.SUPERFAMILIES:
        groups = np.unique([domain.cath for domain in domains], return_inverse=True)[1]
    dealt, held = _deal(labels, groups), np.zeros(len(labels), bool)
    for number in np.unique(labels[dealt >= 0]):
        # One superfamily can be most of its class, so the fold nearest to a fifth is taken.
        own = labels == number
        folds, sizes = np.unique(dealt[own], return_counts=True)
        held |= own & (dealt == folds[np.abs(sizes - own.sum() / FOLDS).argmin()])
    rest = np.flatnonzero(~held)
    folds = _deal(labels[rest], groups[rest])
    used = np.unique(folds[folds >= 0])
    return (rest, np.flatnonzero(held)), [(rest[folds != f], rest[folds == f]) for f in used]


def mixed_split(domains: Sequence[Labelled]) -> Split:
    """Holds out a tenth at random and a tenth by superfamily: users bring near and far ones."""
    (_, held), _ = splits(domains, KmerProtocol.RANDOM)
    if has_superfamilies(domains):
        (_, far), _ = splits(domains, KmerProtocol.SUPERFAMILIES)
        families = set(sorted({domains[row].cath for row in far})[::2])
        held = np.union1d(held[::2], [row for row in far if domains[row].cath in families])
    held = held.astype(np.intp)
    return np.setdiff1d(np.arange(len(domains)), held), held
