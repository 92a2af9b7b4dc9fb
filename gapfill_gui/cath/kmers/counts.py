"""K-mers as 64-bit integers, and their counts as a sparse matrix."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gapfill_gui.cath.kmers.data import Text
from gapfill_gui.cath.kmers.settings import KmerSizes

# A k-mer's key is a hash of its letters. Its owner is the index of the domain that has it.
Keys = NDArray[np.uint64]

# 2^64 over the golden ratio, as in Fibonacci hashing, and part of the model files. It is odd, so
# each step of the hash is one to one. Among ten million k-mers, the chance that any two share a key
# is a few in a million.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def kmer_keys(strings: Sequence[str], k: int, unknown: str) -> tuple[Keys, NDArray[np.int32]]:
    """A key for each k-mer without the `unknown` letter, and the string that it came from."""
    # Joined by the unknown letter, so that no k-mer spans two strings.
    line = np.frombuffer(f"{unknown.join(strings)}{unknown * k}".encode("ascii"), np.uint8)
    count = len(line) - k
    keys = np.zeros(count, np.uint64)
    for offset in range(k):
        keys += line[offset : offset + count]
        keys *= _MIXER
    unknowns = np.zeros(len(line) + 1, np.int32)
    np.cumsum(line == ord(unknown), out=unknowns[1:])
    known = unknowns[k : k + count] == unknowns[:count]
    owners = np.repeat(np.arange(len(strings), dtype=np.int32), [len(s) + 1 for s in strings])
    return keys[known], owners[:count][known]


def short_keys(keys: Keys) -> NDArray[np.uint32]:
    """The half of a key that a model keeps. One new k-mer in a thousand meets another's."""
    return (keys >> np.uint64(32)).astype(np.uint32)


def occurrences(texts: Sequence[Text], features: KmerSizes) -> tuple[Keys, NDArray[np.int32]]:
    """The key and the owner of every k-mer of the texts, of residues and of blocks.

    Blocks are in lower case, and so have other keys.
    """
    parts = []
    if features.residue_k:
        parts.append(kmer_keys([text.residues for text in texts], features.residue_k, "X"))
    if features.block_k:
        parts.append(kmer_keys([text.blocks for text in texts], features.block_k, "Z"))
    keys, owners = zip(*parts, strict=True)
    return np.concatenate(keys), np.concatenate(owners)


def count_kmers(texts: Sequence[Text], features: KmerSizes) -> tuple[sparse.csr_array, Keys]:
    """Counts [domain, k-mer], and the key of each column, ascending."""
    keys, owners = occurrences(texts, features)
    order = np.argsort(keys)
    keys = keys[order]
    starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]][: len(keys)])
    counts = sparse.csc_array(
        (np.ones(len(keys), np.float32), owners[order], np.r_[starts, len(keys)].astype(np.int32)),
        shape=(len(texts), len(starts)),
    ).tocsr()
    counts.sum_duplicates()
    return counts, keys[starts]


def merge_columns(counts: sparse.csr_array) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Counts with identical columns as one, and the map [k-mer, column] that makes them.

    Scaled by the square root of their number, merged columns leave every dot product between
    rows as it was, and so the fit of any linear model with a squared penalty. They are numbered
    by first use, which keeps a row's weights close together in memory.
    """
    # Equal columns have equal products with a random vector, and others all but never do.
    random_vector = np.random.default_rng(0).integers(1, 2**63, counts.shape[0], np.uint64)
    column_hashes = counts.astype(np.uint64).T @ random_vector
    # Written from the last entry to the first, so that each column is left with its first.
    first_use = np.full(counts.shape[1], counts.nnz, np.int32)
    first_use[counts.indices[::-1]] = np.arange(counts.nnz, dtype=np.int32)[::-1]
    used = np.flatnonzero(first_use < counts.nnz).astype(np.int32)
    _, group, sizes = np.unique(column_hashes[used], return_inverse=True, return_counts=True)
    group_use = np.empty(len(sizes), np.int32)
    group_use[group] = first_use[used]
    rank_by_use = np.argsort(np.argsort(group_use))
    column = rank_by_use.astype(np.int32)[group]
    merging = sparse.csr_array(
        ((sizes[group] ** -0.5).astype(np.float32), (used, column)),
        shape=(counts.shape[1], len(sizes)),
    )
    return counts @ merging, merging
