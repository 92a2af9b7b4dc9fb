"""What to show of an antibody chain: its type, nearest genes, CDRs and IMGT numbers."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gapfill_gui.antibodies.germlines import Gene, genes, may_be_antibody
from gapfill_gui.antibodies.matching import MatchedDomain, Ranking, gaps_within, match_germlines
from gapfill_gui.homologs.columns import ScaffoldColumns
from gapfill_gui.sequences.residues import merge_isoleucine, spell
from gapfill_gui.sequences.types import Scaffold

# Below this score, too little of a gene is in view to name it.
_LEAST_GENE_SCORE = 25  # by hand
# Genes whose scores differ by less than this fit equally well.
_TIED = 1e-3  # by hand
# Shorter matches to one of the D genes' frames arise by chance.
_SHORTEST_D_MATCH = 5  # by hand
_LONGEST_D_MATCH = 12  # by hand
_MOST_TIES_NAMED = 2  # by hand


@dataclass(frozen=True)
class Cdr:
    """A loop's half-open span of known residues, and the indices of the gaps that reach into it.

    The span is empty where a gap hides the whole loop.
    """

    name: str
    start: int
    stop: int
    gaps: tuple[int, ...]


@dataclass(frozen=True)
class NearestGene:
    """The germline gene that best fits a part of a chain.

    `identity` is over the residues in view, I and L as one; `ties` are genes that fit as well.
    """

    name: str
    species: str
    identity: float
    ties: tuple[str, ...] = ()

    def __str__(self) -> str:
        names = " or ".join((self.name, *self.ties[: _MOST_TIES_NAMED - 1]))
        more = " and others" if len(self.ties) >= _MOST_TIES_NAMED else ""
        return f"{self.species} {names}{more} ({self.identity:.0%})"


@dataclass(frozen=True)
class VariableDomain:
    """A variable domain, as a half-open span of known residues.

    `chain` is "heavy", "kappa" or "lambda"; `genes` are the V, D and J that can be told.
    """

    chain: str
    start: int
    stop: int
    genes: tuple[NearestGene, ...]
    cdrs: tuple[Cdr, ...]


@dataclass(frozen=True)
class Antibody:
    """The parts of an antibody chain.

    `numbers` has the IMGT number of each known residue whose number is sure, by position.
    """

    domains: tuple[VariableDomain, ...]
    constants: tuple[NearestGene, ...]
    numbers: dict[int, str]

    @property
    def summary(self) -> str:
        chains = [domain.chain for domain in self.domains]
        if len(chains) > 1:
            what = f"Antibody with {' and '.join(chains)} variable domains in one chain"
        else:
            what = f"Antibody {chains[0]} chain" if chains else "Antibody constant region"
        nearest = [*(gene for domain in self.domains for gene in domain.genes), *self.constants]
        return f"{what}. Nearest genes: {', '.join(map(str, nearest))}."


@lru_cache(maxsize=64)
def annotate(scaffold: Scaffold) -> Antibody | None:
    """A scaffold's antibody domains; None if it is no antibody chain, nor a part of one.

    >>> from gapfill_gui.sequences.notation import parse_scaffold
    >>> light = annotate(parse_scaffold("DIQMTQSPSSLSASVGDRVTITCRASQ---SYLNWYQQKPGKAPKLLIY"))
    >>> light.domains[0].chain, light.domains[0].cdrs[0], light.numbers[22]
    ('kappa', Cdr(name='CDR1', start=26, stop=29, gaps=(0,)), '23')
    """
    if not may_be_antibody(scaffold.residues):
        return None
    match = match_germlines(scaffold)
    if not match.domains and not match.constants:
        return None
    # The known residues before each column.
    positions = np.r_[0, match.layout.known.cumsum()].tolist()
    numbers = {
        positions[column]: number
        for domain in match.domains
        for column, number in sorted(domain.numbers.items())
        if match.layout.known[column]
    }
    return Antibody(
        tuple(_describe(domain, match.layout, positions) for domain in match.domains),
        tuple(
            NearestGene(c.genes[0].name, c.genes[0].species, c.identity) for c in match.constants
        ),
        numbers,
    )


def _describe(
    domain: MatchedDomain, layout: ScaffoldColumns, positions: list[int]
) -> VariableDomain:
    placement = domain.placement
    cdrs = tuple(
        Cdr(name, positions[start], positions[stop], gaps_within(layout, start, stop))
        for name, (start, stop) in placement.loops.items()
    )
    diversity = None
    if placement.chain == "heavy" and "CDR3" in placement.loops:
        loop = spell(layout.codes[slice(*placement.loops["CDR3"])])
        diversity = _diversity(loop, domain.variable.genes[0])
    found = _nearest(domain.variable), diversity, _nearest(domain.joining)
    span = positions[placement.start], positions[placement.stop]
    return VariableDomain(placement.chain, *span, tuple(filter(None, found)), cdrs)


def _nearest(ranking: Ranking) -> NearestGene | None:
    best = ranking.genes[0]
    if ranking.scores[0] < _LEAST_GENE_SCORE:
        return None
    tied = ranking.genes[: np.count_nonzero(ranking.scores >= ranking.scores[0] - _TIED)]
    # Alleles of one gene are no news.
    names = {
        gene.name.partition("*")[0]: gene.name
        for gene in tied[::-1]
        if gene.species == best.species
    }
    ties = sorted(name for name in names.values() if name != best.name)
    return NearestGene(best.name, best.species, float(ranking.identities[0]), tuple(ties))


def _diversity(loop: str, variable: Gene) -> NearestGene | None:
    """The D gene with the longest exact match inside CDR3."""
    loop = merge_isoleucine(loop)
    own = [gene for gene in genes("diversity") if gene.species == variable.species]
    for size in range(min(len(loop), _LONGEST_D_MATCH), _SHORTEST_D_MATCH - 1, -1):
        words = [loop[start : start + size] for start in range(len(loop) - size + 1)]
        hits = [g.name for g in own if any(w in merge_isoleucine(g.residues) for w in words)]
        if hits:
            return NearestGene(hits[0], variable.species, 1.0, tuple(hits[1:]))
    return None
