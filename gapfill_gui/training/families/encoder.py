"""Fitting the encoder, through the aligner, to score relatives above look-alikes.

Each step aligns groups of similar domains, all against all. The gradient follows the best path.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from gapfill_gui.cath.families.alignment import (
    GAP_COST,
    MATCH_COST,
    STRIDE,
    Vectors,
    align,
    as_columns,
)
from gapfill_gui.cath.families.encoder import MARGIN, residue_vectors
from gapfill_gui.cath.families.environments import environments
from gapfill_gui.cath.families.matches import length_factor
from gapfill_gui.cath.structure.elements import residue_codes
from gapfill_gui.formats.cath_folder import read_chains
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.structures.geometry import unit
from gapfill_gui.structures.trace import Trace
from gapfill_gui.training.families.paths import UNMATCHED, gap_counts, matched_residues
from gapfill_gui.training.families.profiles import discriminant
from gapfill_gui.training.structure.learning import TorchLayers, fit
from gapfill_gui.training.structure.members import Corpus

# All set by hand. The groups in a step, and the superfamilies in a group.
_GROUPS, _GROUP_SIZE = 3, 10
# How strongly a group is drawn from the domains nearest to its first, for each unit of cosine.
_SHARPNESS = 25
_RATE = 6e-3
# Relatives are remote if they share fewer of their words than this: about 40% identity.
_WORD, _MOST_SHARED_WORDS = 4, 0.06
# The most that is cropped from either end, the most residues kept, and the share of them hidden.
_MOST_CROPPED, _LONGEST, _HIDDEN_SHARE = 0.15, 330, 0.1
# From a score to log-odds, and the score at which a pair is as likely as not to be related.
_LOG_ODDS_A_POINT = 0.5
_EVEN_FOR_SUPERFAMILY, _EVEN_FOR_TOPOLOGY = 11, 8
# torch compiles its kernels for each shape that it meets, so rows come in blocks.
_BLOCK = 512


def cached_environments(corpus: Corpus, work: Path) -> list[NDArray[np.float16]]:
    """The environments of each row of the structures table."""
    path = work / "environments.npy"
    if not path.exists():
        chains = (chain for _, chain in read_chains(corpus.folder, "structures"))
        found = [
            environments(Trace(c.alpha_carbons), c.sequence).astype(np.float16) for c in chains
        ]
        np.save(path, np.concatenate(found))
    ends = np.cumsum([len(row["sequence"]) for row in corpus.rows])
    return np.split(np.asarray(np.load(path, mmap_mode="r")), ends[:-1])


def _remote_relatives(corpus: Corpus, rows: NDArray[np.intp]) -> dict[int, NDArray[np.intp]]:
    """For each of the rows that has any, the others of its superfamily that are not near copies."""
    superfamilies = defaultdict(list)
    for row in rows.tolist():
        superfamilies[corpus.rows[row]["cath"]].append(row)
    places, relatives = len(ALPHABET) ** np.arange(_WORD), {}
    for members in superfamilies.values():
        codes = (residue_codes(corpus.rows[row]["sequence"]) for row in members)
        words = [np.unique(np.convolve(each, places, "valid")) for each in codes]
        counts = np.array([len(each) for each in words])
        has = csr_array((np.ones(counts.sum()), np.concatenate(words), np.cumsum([0, *counts])))
        remote = (has @ has.T).toarray() < _MOST_SHARED_WORDS * np.minimum.outer(counts, counts)
        for row, mask in zip(members, remote, strict=True):
            if mask.any():
                relatives[row] = np.array(members)[mask]
    return relatives


class _Groups:
    """Draws domains of different superfamilies that have like histograms, each with a relative."""

    def __init__(self, corpus: Corpus, rows: NDArray[np.intp], rng: np.random.Generator) -> None:
        self._rng, self._relatives = rng, _remote_relatives(corpus, rows)
        self._rows = np.array(sorted(self._relatives))
        self._superfamilies = corpus.labels[2, self._rows]
        histograms = corpus.samples.histograms[self._rows].astype(np.float32)
        self._signatures = unit(discriminant(histograms, self._superfamilies)(histograms))
        # A superfamily counts as the root of its size; long domains, which cost more, count less.
        lengths = np.array([len(corpus.rows[row]["sequence"]) for row in self._rows])
        sizes = np.bincount(self._superfamilies)[self._superfamilies]
        weights = (sizes * np.maximum(lengths, np.median(lengths))) ** -0.5
        self._chances = weights / weights.sum()

    def first_members(self, shape: tuple[int, int]) -> NDArray[np.intp]:
        return self._rng.choice(len(self._rows), shape, p=self._chances)

    def around(self, first: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The group's rows, and the row of a relative of each."""
        keys = _SHARPNESS * (self._signatures @ self._signatures[first]) + np.log(self._chances)
        drawn = np.argsort(-keys - self._rng.gumbel(size=len(keys)))
        distinct = np.sort(np.unique(self._superfamilies[drawn], return_index=True)[1])
        rows = self._rows[drawn[distinct[:_GROUP_SIZE]]]
        return rows, np.array([self._rng.choice(self._relatives[row]) for row in rows])


def _encoded(learner: TorchLayers, domains: Sequence[NDArray]) -> list[Tensor]:
    """The vectors of each domain, from one pass over all of them."""
    margin = np.zeros((MARGIN, domains[0].shape[1]), domains[0].dtype)
    rows = np.concatenate([margin, *(part for domain in domains for part in (domain, margin))])
    inputs = functional.pad(torch.from_numpy(rows).bfloat16(), (0, 0, 0, -len(rows) % _BLOCK))
    if learner.training:
        inputs[:, -len(ALPHABET) :] *= torch.rand(len(inputs), 1) > _HIDDEN_SHARE
    with torch.autocast("cpu"):
        vectors = residue_vectors(learner, inputs).float()
    sizes = [size for domain in domains for size in (len(domain), MARGIN)]
    sizes[-1] += len(vectors) - sum(sizes)
    return list(vectors.split(sizes)[::2])


@torch.no_grad()
def all_vectors(learner: TorchLayers, domains: Sequence[NDArray], batch: int = 24) -> list[Vectors]:
    batches = (domains[start : start + batch] for start in range(0, len(domains), batch))
    return [vectors.numpy() for each in batches for vectors in _encoded(learner, each)]


def _scores(domains: Sequence[Tensor], others: Sequence[Tensor]) -> Tensor:
    """[domain, other]: `align`'s scores, with their gradients, corrected for length."""
    residues = pad_sequence(list(domains), batch_first=True)
    columns = pad_sequence([as_columns(other) for other in others], batch_first=True)
    alignments = align(residues.detach().numpy(), columns.detach().numpy())
    paths = matched_residues(alignments).swapaxes(0, 1)
    domain, other, column = np.nonzero(paths != UNMATCHED)
    matched = domain * residues.shape[1] + paths[domain, other, column]
    first = residues.flatten(0, 1).index_select(0, torch.from_numpy(matched))
    second = columns.flatten(0, 1).index_select(
        0, torch.from_numpy(other * columns.shape[1] + column)
    )
    gaps = torch.from_numpy(-GAP_COST * gap_counts(paths)).float()
    pairs = torch.from_numpy(domain * len(others) + other)
    scores = gaps.flatten().index_add(0, pairs, (first * second).sum(dim=1) - MATCH_COST)
    sizes, other_sizes = (torch.tensor([len(each) for each in side]) for side in (domains, others))
    return scores.view(gaps.shape) * length_factor(sizes[:, None], other_sizes)


def _group_loss(scores: Tensor, topologies: NDArray[np.intp]) -> Tensor:
    """Relatives, on the diagonal, should lead their row and column; any pair should be told too."""
    logits, own = _LOG_ODDS_A_POINT * scores, torch.arange(len(scores))
    loss = functional.cross_entropy(logits, own) + functional.cross_entropy(logits.T, own)
    for even, related in (
        (_EVEN_FOR_SUPERFAMILY, torch.eye(len(scores))),
        (_EVEN_FOR_TOPOLOGY, torch.from_numpy(topologies[:, None] == topologies).float()),
    ):
        shifted = logits - _LOG_ODDS_A_POINT * even
        loss = loss + 2 * functional.binary_cross_entropy_with_logits(shifted, related)
    return loss


def fit_encoder(
    corpus: Corpus, domains: Sequence[NDArray], rows: NDArray[np.intp], steps: int
) -> dict[str, NDArray]:
    rng, learner = np.random.default_rng(0), TorchLayers()
    groups = _Groups(corpus, rows, rng)

    def cropped(row: int) -> NDArray:
        size = len(domains[row])
        head, tail = (rng.random(2) ** 2 * _MOST_CROPPED * size).astype(int)
        return domains[row][head + rng.integers(STRIDE) : size - tail][:_LONGEST]

    def loss(first_members: NDArray[np.intp]) -> Tensor:
        drawn = [groups.around(first) for first in first_members]
        vectors = iter(_encoded(learner, [cropped(row) for row in np.ravel(drawn)]))
        losses = []
        for group in drawn:
            members, relatives = ([next(vectors) for _ in side] for side in group)
            losses.append(_group_loss(_scores(relatives, members), corpus.labels[1, group[0]]))
        return torch.stack(losses).mean()

    fit(learner, loss, groups.first_members((steps, _GROUPS)), _RATE)
    return learner.arrays()
