"""Ways to keep data back for validation: samples at random, or whole clusters of proteins."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.sequences.residues import encode, word_codes
from gapfill_gui.sequences.types import Record

# Clustering compares all pairs, so more homologs than this are sampled first.
MAX_CLUSTERED = 4000  # by hand
# The size of the k-mers that estimate identity.
_WORD = 5  # by hand
# Sequences compared with all others at once, which bounds the memory.
_BLOCK = 100  # by hand


def stratified_split(
    labels: NDArray[np.integer], share: float, seed: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Indices to train on and to validate on. A class seen only once goes to training."""
    from sklearn.model_selection import train_test_split

    single = np.bincount(labels)[labels] < 2
    rows = np.flatnonzero(~single)
    if len(rows) * share < max(len(np.unique(labels[rows])), 1):
        # Too few to give validation one of each class.
        shuffled = np.random.default_rng(seed).permutation(len(labels))
        held = max(round(len(labels) * share), 1)
        return shuffled[held:], shuffled[:held]
    training, validation = train_test_split(
        rows, test_size=share, stratify=labels[rows], random_state=seed
    )
    return np.concatenate([training, np.flatnonzero(single)]), validation


def _words(residues: str) -> NDArray[np.int32]:
    return np.unique(word_codes(encode(residues.ljust(_WORD, "X")), _WORD))


def cluster(
    records: Sequence[Record], identity: float, progress: Progress = UNWATCHED
) -> NDArray[np.int32]:
    """A cluster number for each sequence; any two that are `identity` alike share a cluster.

    This is single-linkage clustering. Identity is estimated without aligning: sequences that alike
    are expected to share `identity ** 5` of the shorter one's 5-mers, and share more if their
    differences lie together.
    """
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    words = [_words(record.residues) for record in records]
    sizes = np.array([len(own) for own in words])
    _, columns = np.unique(np.concatenate(words), return_inverse=True)
    holds = sparse.csr_array((np.ones(len(columns), np.int32), columns, np.r_[0, sizes.cumsum()]))
    held_by = holds.T.tocsr()
    links = []
    for start in range(0, len(records), _BLOCK):
        progress.report(start, len(records), "Clustering homologs")
        block = slice(start, start + _BLOCK)
        shared = (holds[block] @ held_by).toarray()
        needed = identity**_WORD * np.minimum(sizes[block, None], sizes)
        links.append(sparse.csr_array(shared >= needed))
    return connected_components(sparse.vstack(links), directed=False)[1]


def hold_out_clusters(
    records: Sequence[Record],
    share: float,
    identity: float,
    seed: int,
    progress: Progress = UNWATCHED,
) -> tuple[list[Record], list[Record]]:
    """Sequences to learn from, and whole clusters that make up at most about `share` of them."""
    rng = np.random.default_rng(seed)
    records = [records[i] for i in np.sort(rng.permutation(len(records))[:MAX_CLUSTERED])]
    clusters = cluster(records, identity, progress) if records else np.zeros(0, np.int32)
    sizes = np.bincount(clusters)
    if len(sizes) < 2:
        raise InputError(
            f"No protein can be held out: the homologs do not form two clusters at {identity:.0%} "
            "identity. Add more distant homologs, or raise that identity."
        )
    room = max(round(share * len(records)), sizes.min())
    held = np.zeros(len(sizes), bool)
    for number in rng.permutation(len(sizes)):
        if sizes[number] <= room:
            held[number] = True
            room -= sizes[number]
    return (
        [record for record, out in zip(records, held[clusters], strict=True) if not out],
        [record for record, out in zip(records, held[clusters], strict=True) if out],
    )
