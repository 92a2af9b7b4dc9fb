"""Which germline genes lie nearest to the parts of a scaffold."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.antibodies.germlines import Gene, genes, resembles
from gapfill_gui.antibodies.numbering import (
    CDRS,
    FIRST_OF_J,
    LAST_POSITION,
    DomainPlacement,
    loop_numbers,
    numbered_codes,
    place_domains,
    variable_codes,
)
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.homologs.alignment import SIMILARITY, HomologSet, align
from gapfill_gui.homologs.columns import ScaffoldColumns, wildcards
from gapfill_gui.sequences.alphabet import MERGED
from gapfill_gui.sequences.residues import UNKNOWN, Codes, spell
from gapfill_gui.sequences.types import Record, Scaffold

# Below this score a constant region is chance; below this identity, a relative such as MHC.
_LEAST_CONSTANT_SCORE = 50  # by hand
_LEAST_CONSTANT_IDENTITY = 0.5  # by hand
# Constant genes with this share of the best one's score are kept as its relatives.
_NEAR_CONSTANT_SHARE = 0.5  # by hand
# Residues at each end of a loop whose numbers hold at any usual length.
_SURE_HEAVY_ENDS = {"CDR1": 4, "CDR2": 3, "CDR3": 4}  # by hand
_SURE_LIGHT_ENDS = {"CDR1": 3, "CDR2": 1, "CDR3": 4}  # by hand
# Only the last residues of CDR3 come from the J gene often enough to count.
_J_RESIDUES_IN_CDR3 = {"heavy": 4, "kappa": 2, "lambda": 2}  # by hand
# In BLOSUM62 units: what a V gene loses if a loop's length is known and is not the gene's, and what
# a J gene loses if it is of another species than the V gene.
_LOOP_LENGTH_COST = 6.0  # by hand
_OTHER_SPECIES_COST = 3.0  # by hand
# I and L score alike, but this much for each identical letter still settles a tie.
_SAME_LETTER_BONUS = 0.01  # by hand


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
    """The antibody domains of a scaffold, whose gaps are wildcards in `layout`."""

    layout: ScaffoldColumns
    domains: tuple[MatchedDomain, ...]
    constants: tuple[ConstantRegion, ...]


@lru_cache(maxsize=64)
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
    """The IMGT number of each column whose number is sure."""
    numbers = {column: str(position) for position, column in placement.framework.items()}
    sure_ends = _SURE_HEAVY_ENDS if placement.chain == "heavy" else _SURE_LIGHT_ENDS
    for name, (start, stop) in placement.loops.items():
        labels = dict(zip(range(start, stop), loop_numbers(name, stop - start), strict=True))
        # A loop that is cut off, or of uncertain length, is sure only next to its frameworks.
        doubts = _uncertain_spans(layout, start, stop)
        if start == placement.start:
            doubts.append((start, start))
        if stop == placement.stop:
            doubts.append((stop, stop))
        if doubts:
            middle = (start + stop + 1) // 2
            left = range(start, min(min(doubts)[0], start + sure_ends[name], middle))
            right = range(max(max(doubts)[1], stop - sure_ends[name], middle), stop)
            labels = {column: labels[column] for column in (*left, *right)}
        numbers |= labels
    return numbers


def _rank(
    candidates: tuple[Gene, ...], rows: Codes, query: Codes, penalties: NDArray[np.float64]
) -> Ranking:
    """`rows` are the genes' residues and `query` the scaffold's, both by IMGT position."""
    compared = (rows != UNKNOWN) & (query != UNKNOWN)
    same = compared & (MERGED[rows] == MERGED[query])
    identical = (compared & (rows == query)).sum(axis=1)
    scores = SIMILARITY[rows, query].sum(axis=1) + _SAME_LETTER_BONUS * identical - penalties
    order = np.argsort(-scores, kind="stable")
    identities = same.sum(axis=1) / compared.sum(axis=1).clip(1)
    return Ranking(tuple(candidates[i] for i in order), scores[order], identities[order])


@cache
def _joining_codes(chain: str) -> Codes:
    """J genes, counted back from position 118 as if every CDR3 filled all its positions."""
    padded = ["." * (FIRST_OF_J - g.framework_start) + g.residues for g in genes("joining", chain)]
    return numbered_codes(padded, 0)


def _loop_length_penalties(layout: ScaffoldColumns, placement: DomainPlacement) -> Doubles:
    """What each V gene loses where its CDR1 or CDR2 has another length than the scaffold's."""
    rows = variable_codes(placement.chain)
    penalties = np.zeros(len(rows))
    for name, (start, stop) in placement.loops.items():
        if name == "CDR3" or start <= placement.start or stop >= placement.stop:
            continue
        first, last = CDRS[name]
        difference = np.abs((rows[:, first : last + 1] != UNKNOWN).sum(axis=1) - (stop - start))
        penalties += difference
        if not _uncertain_spans(layout, start, stop):
            penalties[difference > 0] += _LOOP_LENGTH_COST
    return penalties


def _domain(layout: ScaffoldColumns, placement: DomainPlacement) -> MatchedDomain:
    numbers = _numbers(layout, placement)
    query = np.full(LAST_POSITION + 1, UNKNOWN, np.uint8)
    for column, number in numbers.items():
        if number.isdecimal():
            query[int(number)] = layout.codes[column]
    chain = placement.chain
    penalties = _loop_length_penalties(layout, placement)
    variable = _rank(genes("variable", chain), variable_codes(chain), query, penalties)
    query[: FIRST_OF_J - _J_RESIDUES_IN_CDR3[chain]] = UNKNOWN
    candidates = genes("joining", chain)
    foreign = np.array([gene.species != variable.genes[0].species for gene in candidates])
    joining = _rank(
        candidates, _joining_codes(chain), query, np.where(foreign, _OTHER_SPECIES_COST, 0)
    )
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
    least = _NEAR_CONSTANT_SHARE * scores[order[0]]
    near = tuple(genes("constant")[row] for row in order if scores[row] >= least)
    return ConstantRegion(near, identity, start, int(alignment.index[0, 0]))
