"""Which germline genes lie nearest to the parts of a scaffold."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.antibodies.germlines import Gene, genes, resembles
from gapfill_gui.antibodies.numbering import (
    CDRS,
    LAST_POSITION,
    DomainPlacement,
    loop_numbers,
    numbered_codes,
    place_domains,
    variable_codes,
)
from gapfill_gui.homologs.alignment import MERGED, SIMILARITY, Codes, HomologSet, align
from gapfill_gui.homologs.columns import ScaffoldColumns, wildcards
from gapfill_gui.sequences.residues import UNKNOWN, spell
from gapfill_gui.sequences.types import Record, Scaffold

_CYSTEINE_104, _FIRST_OF_J = CDRS["CDR3"][0] - 1, CDRS["CDR3"][1] + 1
# Below this score a constant region is chance; below this identity, a relative such as MHC.
_LEAST_CONSTANT_SCORE, _LEAST_CONSTANT_IDENTITY = 50, 0.5
# Residues at each end of a loop whose numbers hold at any usual length: heavy, light.
_SURE_ENDS = {"CDR1": (4, 3), "CDR2": (3, 1), "CDR3": (4, 4)}
_LOOP_LENGTH_MISMATCH = 6.0


@dataclass(frozen=True)
class Ranking:
    """Genes, best first, with scores in BLOSUM62 units and identities over known residues."""

    genes: tuple[Gene, ...]
    scores: NDArray[np.float64]
    identities: NDArray[np.float64]


@dataclass(frozen=True)
class MatchedDomain:
    """A variable domain, the IMGT number of each column that has one, and its nearest genes."""

    placement: DomainPlacement
    numbers: dict[int, str]
    variable: Ranking
    joining: Ranking


@dataclass(frozen=True)
class ConstantRegion:
    """The constant genes nearest to the columns from `start` on, best first.

    `offset` is the best gene's position at `start`: positive where its first domains are missing.
    """

    genes: tuple[Gene, ...]
    identity: float
    start: int
    offset: int


@dataclass(frozen=True)
class GermlineMatch:
    layout: ScaffoldColumns
    domains: tuple[MatchedDomain, ...]
    constants: tuple[ConstantRegion, ...]


def match_germlines(scaffold: Scaffold) -> GermlineMatch:
    """The variable domains and constant regions of a scaffold; none if it is no antibody."""
    layout = ScaffoldColumns.of(scaffold, [wildcards(gap) for gap in scaffold.gaps])
    placements = place_domains(layout)
    edges = [0, *(edge for p in placements for edge in (p.start, p.stop)), len(layout.codes)]
    regions = (
        _constant_region(layout, *span) for span in zip(edges[::2], edges[1::2], strict=True)
    )
    domains = tuple(_domain(layout, placement) for placement in placements)
    return GermlineMatch(layout, domains, tuple(filter(None, regions)))


def gaps_within(layout: ScaffoldColumns, start: int, stop: int) -> tuple[int, ...]:
    """The indices of the gaps that reach into a span of columns."""
    return tuple(i for i, (first, last) in enumerate(layout.spans) if first < stop and last > start)


def _uncertain_spans(layout: ScaffoldColumns, start: int, stop: int) -> list[tuple[int, int]]:
    return [layout.spans[i] for i in gaps_within(layout, start, stop) if not layout.gaps[i].length]


def _numbers(layout: ScaffoldColumns, placement: DomainPlacement) -> dict[int, str]:
    numbers = {int(column): str(n) for n, column in enumerate(placement.columns) if column >= 0}
    for name, (start, stop) in placement.loops.items():
        labels = dict(zip(range(start, stop), loop_numbers(name, stop - start), strict=True))
        # A loop that is cut off, or of uncertain length, is sure only next to its frameworks.
        doubts = _uncertain_spans(layout, start, stop)
        doubts += [(start, start)] * (start == placement.start)
        doubts += [(stop, stop)] * (stop == placement.stop)
        if doubts:
            reach = _SURE_ENDS[name][placement.chain != "heavy"]
            left = range(start, min(min(doubts)[0], start + reach, (start + stop + 1) // 2))
            right = range(max(max(doubts)[1], stop - reach, (start + stop + 1) // 2), stop)
            labels = {column: labels[column] for column in (*left, *right)}
        numbers |= labels
    return numbers


def _rank(
    candidates: tuple[Gene, ...], rows: Codes, query: Codes, penalties: NDArray[np.float64]
) -> Ranking:
    compared = (rows != UNKNOWN) & (query != UNKNOWN)
    same = compared & (MERGED[rows] == MERGED[query])
    # I and L score alike, but the spelling still settles a tie.
    scores = (
        SIMILARITY[rows, query].sum(axis=1)
        + 0.01 * (compared & (rows == query)).sum(axis=1)
        - penalties
    )
    order = np.argsort(-scores, kind="stable")
    identities = same.sum(axis=1) / compared.sum(axis=1).clip(1)
    return Ranking(tuple(candidates[i] for i in order), scores[order], identities[order])


@cache
def _joining_codes(chain: str) -> Codes:
    """J genes, counted back from position 118 as if every CDR3 filled all its positions."""
    padded = ["." * (_FIRST_OF_J - g.framework_start) + g.residues for g in genes("joining", chain)]
    return numbered_codes(padded, 0)


def _domain(layout: ScaffoldColumns, placement: DomainPlacement) -> MatchedDomain:
    numbers = _numbers(layout, placement)
    query = np.full(LAST_POSITION + 1, UNKNOWN, np.uint8)
    for column, number in numbers.items():
        if number.isdecimal():
            query[int(number)] = layout.codes[column]
    chain, rows = placement.chain, variable_codes(placement.chain)
    penalties = np.zeros(len(rows))
    for name, (start, stop) in placement.loops.items():
        first, last = CDRS[name]
        if last < _CYSTEINE_104 and start > placement.start and stop < placement.stop:
            surplus = np.abs((rows[:, first : last + 1] != UNKNOWN).sum(axis=1) - (stop - start))
            is_exact = not _uncertain_spans(layout, start, stop)
            penalties += surplus + _LOOP_LENGTH_MISMATCH * is_exact * (surplus > 0)
    variable = _rank(genes("variable", chain), rows, query, penalties)
    # Only the last residues of CDR3 come from the J gene often enough to count.
    query[: _FIRST_OF_J - (4 if chain == "heavy" else 2)] = UNKNOWN
    candidates = genes("joining", chain)
    foreign = np.array([gene.species != variable.genes[0].species for gene in candidates])
    joining = _rank(candidates, _joining_codes(chain), query, 3.0 * foreign)
    return MatchedDomain(placement, numbers, variable, joining)


@cache
def _constant_set() -> HomologSet:
    return HomologSet(Record(gene.name, gene.residues) for gene in genes("constant"))


def _constant_region(layout: ScaffoldColumns, start: int, stop: int) -> ConstantRegion | None:
    codes = layout.codes[start:stop]
    if not resembles(spell(codes), "constant"):
        return None
    scores = _constant_set().scores(codes)
    order = np.argsort(-scores, kind="stable")
    if scores[order[0]] < _LEAST_CONSTANT_SCORE:
        return None
    alignment = align(codes, [_constant_set().records[order[0]]])
    if not alignment.records:
        return None
    compared = alignment.inside[0] & (codes != UNKNOWN)
    identity = float((MERGED[alignment.columns()[0]] == MERGED[codes])[compared].mean())
    if identity < _LEAST_CONSTANT_IDENTITY:
        return None
    near = tuple(genes("constant")[i] for i in order if scores[i] >= 0.5 * scores[order[0]])
    return ConstantRegion(near, identity, start, int(alignment.index[0, 0]))
