"""The user's antibody homologs as further genes, for species whose germlines are not shipped."""

from collections.abc import Iterator, Sequence

import numpy as np

from gapfill_gui.antibodies.germlines import CHAINS, Gene, Segment, may_be_antibody, resembles
from gapfill_gui.antibodies.matching import MatchedDomain, match_germlines
from gapfill_gui.antibodies.numbering import FIRST_OF_J
from gapfill_gui.assembly.domains import unexplained
from gapfill_gui.assembly.germline_families import BEFORE_CDR3, CDR3_FROM_J, GivenGenes
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.sequences.types import Record, Scaffold

# Numbering is slow, so only the best-read homologs are taken: so many for each chain in turn.
_MOST_OF_A_CHAIN = 20  # by hand
_CHAINS = 3  # by hand
# A homolog's CDR3 is its own, but for so many residues that its V gene gave.
_CDR3_FROM_V = 2  # by hand
# A homolog that starts later than this IMGT position is a fragment.
_LATEST_START = 5  # by hand
# A constant region has this many residues, and starts within so many of its nearest gene's start.
_SHORTEST_CONSTANT = 80  # by hand
_MOST_OFFSET = 20  # by hand
# Nanobodies have F or Y at IMGT 42 and R or C at 50, where other heavy chains have V and L.
_HALLMARKS = {42: "FY", 50: "RC"}  # published

_LOCI = {chain: locus for locus, chain in CHAINS.items()}


def is_antibody(record: Record) -> bool:
    """Whether it has a variable domain or is a whole constant region. An Fc fusion is neither."""
    if resembles(record.residues, "variable"):
        return True
    return may_be_antibody(record.residues) and any(_genes_of(record))


def given_genes(sample: Sample, homologs: Sequence[Record]) -> GivenGenes:
    """The genes of those antibody homologs that the reads speak for most."""
    chosen: dict[Record, None] = {}
    for _ in range(_CHAINS if homologs else 0):
        evidence = sample.evidence([record.residues for record in homologs])
        best = [homologs[row] for row in np.argsort(-evidence, kind="stable")[:_MOST_OF_A_CHAIN]]
        chosen |= dict.fromkeys(best)
        sample = unexplained(sample, ["X".join(record.residues for record in best)])
    # Many homologs have one J gene or one constant region.
    found = {
        (s, gene.residues): gene for record in [*chosen][::-1] for s, gene in _genes_of(record)
    }
    return GivenGenes(tuple((segment, gene) for (segment, _), gene in found.items()))


def _genes_of(record: Record) -> Iterator[tuple[Segment, Gene]]:
    match = match_germlines(Scaffold(record.name, record.residues))

    def gene(chain: str, letter: str, residues: str, species: str = "homolog") -> Gene:
        return Gene(f"{_LOCI[chain]}{letter} of {record.name}", species, residues)

    chain, stop = "", 0
    for domain in match.domains:
        chain, stop = domain.placement.chain, domain.placement.stop
        numbered = {
            int(n): record.residues[at] for at, n in domain.numbers.items() if n.isdecimal()
        }
        is_camelid = all(numbered.get(at, "X") in usual for at, usual in _HALLMARKS.items())
        species = "camelid" if is_camelid and chain == "heavy" else "homolog"
        yield "variable", gene(chain, "V", _variable(domain, numbered), species)
        framework = domain.joining.genes[0].residues[domain.joining.genes[0].framework_start :]
        places = range(FIRST_OF_J - CDR3_FROM_J[chain], FIRST_OF_J + len(framework))
        if FIRST_OF_J in numbered:
            yield "joining", gene(chain, "J", "".join(numbered.get(at, "X") for at in places))
            # The alignment may leave out the last residues of an unusual J gene.
            stop = min(
                domain.placement.framework[FIRST_OF_J] + len(framework), len(record.residues)
            )
    region = next((each for each in match.constants if each.start >= stop - _MOST_OFFSET), None)
    chain = chain or (region.genes[0].chain if region else "")
    is_whole = not region or abs(region.offset) <= _MOST_OFFSET
    if chain and is_whole and len(record.residues) - stop >= _SHORTEST_CONSTANT:
        yield "constant", gene(chain, "C", record.residues[stop:])


def _variable(domain: MatchedDomain, numbered: dict[int, str]) -> str:
    """A domain's V gene in IMGT positions. A fragment is made whole by its nearest gene."""
    first, last = min(numbered), max(numbered)
    nearest = domain.variable.genes[0].residues.ljust(BEFORE_CDR3 + _CDR3_FROM_V, ".")
    return "".join(
        nearest[at - 1] if _LATEST_START < first > at or at > last else numbered.get(at, ".")
        for at in range(1, BEFORE_CDR3 + _CDR3_FROM_V + 1)
    )
