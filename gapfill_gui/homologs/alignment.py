"""Finding a scaffold's nearest homologs and aligning them to it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from string import ascii_uppercase

import numpy as np
import pyopal
from numpy.typing import NDArray
from scoring_matrices import ScoringMatrix

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.homologs.cropping import LONG_HOMOLOG, SHORTEST_QUERY, LongHomolog
from gapfill_gui.sequences.residues import (
    ALPHABET,
    ISOLEUCINE,
    LEUCINE,
    SYMBOLS,
    UNKNOWN,
    Codes,
    encode,
    spell,
)
from gapfill_gui.sequences.types import Record

# The Karlin-Altschul parameters of BLOSUM62 with gap costs of 11 and 1.
_LAMBDA = 0.267  # published
_K = 0.041  # published
_GAP_OPEN = 11  # published
# An alignment is kept if its E-value, for this one pair, is below exp(-this).
_LEAST_SIGNIFICANCE = 2  # by hand, refit
# Homologs are also ranked against each part of a query, of at most this many residues.
_TILE = 130  # by hand, refit


def _similarities() -> NDArray[np.float32]:
    """BLOSUM62 with I and L as one residue, and the unknown residue as a neutral wildcard."""
    scores = np.zeros((SYMBOLS, SYMBOLS), np.float32)
    scores[:-1, :-1] = np.asarray(ScoringMatrix.from_name("BLOSUM62").shuffle(ALPHABET))
    pair = [ISOLEUCINE, LEUCINE]
    either = np.round(scores[pair].mean(axis=0))
    either[pair] = scores[LEUCINE, LEUCINE]
    scores[pair], scores[:, pair] = either, either[:, None]
    return scores


SIMILARITY = _similarities()
_MATRIX = ScoringMatrix(SIMILARITY.tolist(), alphabet=f"{ALPHABET}X")
_STANDARD = str.maketrans(ascii_uppercase, spell(encode(ascii_uppercase)))


def significance_of(scores: NDArray, query_size: int, searched: NDArray | int) -> Doubles:
    """Minus the log of the E-value of each score, among so many `searched` residues."""
    return _LAMBDA * scores - np.log(_K * query_size * searched)


def _database(records: Iterable[Record]) -> pyopal.Database:
    return pyopal.Database([r.residues.translate(_STANDARD) for r in records], _MATRIX.alphabet)


def _scores(query: Codes, database: pyopal.Database) -> NDArray[np.int_]:
    if not len(database):
        return np.zeros(0, int)
    hits = pyopal.Aligner(_MATRIX, gap_open=_GAP_OPEN).align(spell(query), database, algorithm="sw")
    return np.array([hit.score for hit in hits])


def smith_waterman(query: Codes, records: Iterable[Record]) -> NDArray[np.int_]:
    """Each record's score against the query."""
    return _scores(query, _database(records))


class HomologSet:
    """Distinct homologs, ready to be searched. A repeated sequence counts once."""

    def __init__(self, records: Iterable[Record]) -> None:
        distinct: dict[str, Record] = {}
        for record in records:
            distinct.setdefault(record.residues, record)
        distinct.pop("", None)
        self.records = list(distinct.values())
        self._database = _database(self.records)

    @cached_property
    def _long(self) -> dict[int, LongHomolog]:
        rows = enumerate(self.records)
        return {row: LongHomolog(r) for row, r in rows if len(r.residues) > LONG_HOMOLOG}

    def cropped_to(self, query: Codes) -> "HomologSet":
        """The same homologs, each very long one cut down to the part that matches the query."""
        if len(query) < SHORTEST_QUERY or not self._long:
            return self
        return HomologSet(
            self._long[row].around(query) if row in self._long else record
            for row, record in enumerate(self.records)
        )

    def scores(self, query: Codes) -> NDArray[np.int_]:
        """Each homolog's Smith-Waterman score against the query."""
        return _scores(query, self._database)

    def select(self, query: Codes, count: int) -> list[Record]:
        """The best homologs of the whole query and of each part, then a spread of the others.

        The nearest say what the scaffold holds, and the far ones what each place can tolerate.
        Ranking by parts keeps a homolog of one domain from being crowded out by longer ones.
        """
        parts = np.array_split(query, ceil(len(query) / _TILE))
        tiles = np.array([self.scores(part) for part in parts])
        rankings = np.vstack([tiles.sum(axis=0), tiles])
        ranks = np.argsort(np.argsort(-rankings, axis=1, kind="stable"), axis=1)
        order = np.lexsort((ranks[0], ranks.min(axis=0)))
        order = order[rankings[0, order] > 0]
        if len(order) > count:
            near = 2 * count // 3
            # Denser at the near end: in a large mixed file, the far end is unrelated.
            far = np.geomspace(near, len(order) - 1, count - near).round().astype(int)
            order = order[np.union1d(np.arange(near), far)]
        return [self.records[i] for i in order]

    def count_containing(self, residues: str) -> int:
        return sum(residues in record.residues for record in self.records)


@dataclass(frozen=True)
class Alignment:
    """Homologs (rows) against a query's columns.

    `index` is the homolog's position at a column or, where it has a deletion, the next one.
    Beyond the local alignment, which `inside` marks, each row runs on along its diagonal.
    `significance` is minus the log of each alignment's E-value, for one pair of sequences.
    `pool` is all the homologs' residues end to end, `sizes` of each, and then one `UNKNOWN`.
    """

    records: Sequence[Record]
    index: NDArray[np.int32]
    deleted: NDArray[np.bool_]
    inside: NDArray[np.bool_]
    significance: NDArray[np.float64]
    sizes: NDArray[np.int_]
    pool: Codes

    def residues_at(self, positions: NDArray[np.integer]) -> Codes:
        """Each row's residues at its own positions, `UNKNOWN` past its ends."""
        sizes = self.sizes[:, None]
        starts = np.cumsum(sizes, axis=0) - sizes
        exists = (positions >= 0) & (positions < sizes)
        return self.pool[np.where(exists, starts + positions, len(self.pool) - 1)]

    def columns(self) -> Codes:
        """[row, column]: the aligned residues, with `UNKNOWN` at deletions and past the ends."""
        return np.where(self.deleted, np.uint8(UNKNOWN), self.residues_at(self.index))

    def significance_without(self, query: Codes, columns: NDArray[np.bool_]) -> Doubles:
        """`significance`, less what some columns gave: a draft is no proof of its own sources."""
        scores = SIMILARITY[self.columns()[:, columns], query[columns]]
        aligned = np.where(self.inside[:, columns], scores, 0)
        return self.significance - _LAMBDA * aligned.sum(axis=1)

    def between(self, start: int, stop: int) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
        """Each row's half-open span between the columns that flank `start` to `stop`."""
        first = np.zeros_like(self.sizes)
        if start:
            before = self.index[:, start - 1]
            first = np.where(self.deleted[:, start - 1], before, before + 1).astype(int)
        last = self.sizes if stop == self.index.shape[1] else self.index[:, stop]
        return first, np.asarray(last, int)


def align(query: Codes, records: Sequence[Record], gap_open: int = _GAP_OPEN) -> Alignment:
    """Smith-Waterman alignments of records to a query, without those no better than chance."""
    aligner, text = pyopal.Aligner(_MATRIX, gap_open=gap_open), spell(query)
    # The library cannot trace an alignment that scores nothing.
    letters = set(text) - {"X"}
    records = [record for record in records if not letters.isdisjoint(record.residues)]
    hits = aligner.align(text, _database(records), mode="full", algorithm="sw") if records else []
    sizes = np.array([len(record.residues) for record in records], int)
    significance = significance_of(np.array([hit.score for hit in hits], float), len(query), sizes)
    kept = np.flatnonzero(significance > _LEAST_SIGNIFICANCE).tolist()
    records = [records[row] for row in kept]
    index, deleted, inside = _trace([hits[row] for row in kept], len(query))
    pool = encode("".join(record.residues for record in records) + "X")
    return Alignment(records, index, deleted, inside, significance[kept], sizes[kept], pool)


def _trace(
    hits: Sequence[pyopal.FullResult], width: int
) -> tuple[NDArray[np.int32], NDArray[np.bool_], NDArray[np.bool_]]:
    """`index`, `deleted` and `inside` of an `Alignment`, from all the tracebacks at once."""
    ends = [(h.query_start, h.query_end, h.target_start, h.target_end) for h in hits]
    query_start, query_end, start, end = np.array(ends, np.int32).reshape(-1, 4).T[:, :, None]
    column = np.arange(width, dtype=np.int32)
    inside = (column >= query_start) & (column <= query_end)
    index = column + np.where(column < query_start, start - query_start, end - query_end)

    steps = np.frombuffer("".join(hit.alignment for hit in hits).encode(), np.uint8)
    uses_column, uses_residue = steps != ord("I"), steps != ord("D")
    # `used` counts residues through all the hits, and `shifts` restarts it at each one's start.
    spans = end - start + 1
    shifts = start - (np.cumsum(spans, axis=0) - spans)
    used = np.cumsum(uses_residue) - uses_residue
    index[inside] = used[uses_column] + np.repeat(shifts[:, 0], inside.sum(axis=1))
    deleted = np.zeros_like(inside)
    deleted[inside] = ~uses_residue[uses_column]
    return index, deleted, inside
