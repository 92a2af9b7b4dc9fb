"""Which proteins of a database a sample's reads hold, and so which templates to follow."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.antibodies.germlines import resembles
from gapfill_gui.assembly.placing import WORD, Sample
from gapfill_gui.assembly.relatives import MAX_TEMPLATE_RESIDUES
from gapfill_gui.common.progress import Progress
from gapfill_gui.common.ranges import spread
from gapfill_gui.homologs.database import Database
from gapfill_gui.homologs.shards import Shard
from gapfill_gui.sequences.residues import SYMBOLS
from gapfill_gui.sequences.types import Record

# The best-read words that are looked up, and the fewest kinds of residue in one.
_MOST_WORDS = 40_000  # by hand
_FEWEST_KINDS = 3  # by hand
# A protein holds a word only within a run of this many words that are all read.
_RUN = 3  # by hand
# A protein needs this many times the evidence that any has for the reads written backward.
_OVER_DECOYS = 1.5  # by hand
_LEAST_EVIDENCE = 10.0  # by hand
# How many proteins are named, and how many of those are followed: a chain takes seconds.
_MOST_NAMED = 20  # by hand
_MOST_FOLLOWED = 3  # by hand
# A protein is not followed if it has less than this share of the first one's reads.
_FOLLOWED_SHARE = 0.5  # by hand
_MOST_RELATIVES = 20  # by hand
# A relative has this share of the protein's evidence, in the same words.
_RELATIVE_SHARE = 0.2  # by hand


class ReadProtein(NamedTuple):
    """A protein that the reads hold, and others of the database that share its words.

    `support` is the number of reads summed over its words: as a spectral count, a sign of amount.
    """

    record: Record
    support: float
    relatives: list[Record]

    @property
    def is_antibody(self) -> bool:
        residues = self.record.residues
        return resembles(residues, "variable") or resembles(residues, "constant")


def proteins_in(database: Database, sample: Sample, progress: Progress) -> list[ReadProtein]:
    """The proteins that the reads hold, most read first. No word counts for two of them."""
    codes, support = sample.words
    words = codes[:, None] // SYMBOLS ** np.arange(WORD)[::-1] % SYMBOLS
    kinds = 1 + np.count_nonzero(np.diff(np.sort(words, axis=1), axis=1), axis=1)
    best = np.argsort(-support, kind="stable")
    best = best[kinds[best] >= _FEWEST_KINDS][:_MOST_WORDS]
    words, weights = words[best], np.log1p(support[best])

    _, decoys, rows = _holdings(database, words[:, ::-1], progress)
    least = max(_LEAST_EVIDENCE, _OVER_DECOYS * np.bincount(decoys, weights[rows], 1).max())
    numbers, proteins, rows = _holdings(database, words, progress)
    found: list[ReadProtein] = []
    while len(found) < _MOST_NAMED:
        evidence = np.bincount(proteins, weights[rows], 1)
        if evidence.max() < least:
            break
        first = evidence.argmax()
        own = rows[proteins == first]
        shared = np.bincount(proteins, weights[rows] * np.isin(rows, own))
        shared[first] = 0
        near = np.argsort(-shared, kind="stable")[:_MOST_RELATIVES]
        near = near[shared[near] >= _RELATIVE_SHARE * evidence[first]]
        record, *relatives = (database.record(number) for number in numbers[[first, *near]])
        found.append(ReadProtein(record, float(np.expm1(weights[own]).sum()), relatives))
        weights[own] = 0
        # What else its relatives hold is where the sample differs from it.
        weights[rows[np.isin(proteins, near)]] = 0
    return sorted(found, key=lambda protein: -protein.support)


def templates_of(proteins: list[ReadProtein]) -> Iterator[Record]:
    """The first few with their relatives; none for an antibody, which follows germline genes."""
    if proteins and proteins[0].is_antibody:
        return
    fit = [
        protein
        for protein in proteins
        if not protein.is_antibody and len(protein.record.residues) <= MAX_TEMPLATE_RESIDUES
    ]
    for protein in fit[:_MOST_FOLLOWED]:
        if protein.support < _FOLLOWED_SHARE * fit[0].support:
            return
        for record in (protein.record, *protein.relatives):
            is_short = len(record.residues) <= MAX_TEMPLATE_RESIDUES
            if is_short and not resembles(record.residues, "variable"):
                yield record


def _holdings(
    database: Database, words: NDArray[np.integer], progress: Progress
) -> tuple[NDArray[np.int_], NDArray[np.int_], NDArray[np.int_]]:
    """The numbers of the proteins that hold a word, and pairs of an index to those and a row."""
    pairs, before = [], 0
    for done, shard in enumerate(database.shards):
        progress.report(
            done, len(database.shards), f"Looking for the reads in {database.path.name}"
        )
        positions, rows = _in_runs(shard, words)
        pairs.append((before + shard.proteins_at(positions)) * _MOST_WORDS + rows)
        before += len(shard)
    holders, rows = np.divmod(np.unique(np.concatenate(pairs)), _MOST_WORDS)
    numbers, proteins = np.unique(holders, return_inverse=True)
    return numbers, proteins, rows


def _in_runs(shard: Shard, words: NDArray[np.integer]) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
    """The positions of words in a shard, and their rows, where `_RUN` follow one another."""
    positions, rows = np.divmod(np.sort(np.dot([_MOST_WORDS, 1], shard.find(words))), _MOST_WORDS)
    starts = np.flatnonzero(positions[_RUN - 1 :] - positions[: 1 - _RUN] == _RUN - 1)
    kept = np.unique(spread(starts, np.full(len(starts), _RUN)))
    return positions[kept], rows[kept]
