"""Whole antibody chains: variable domains, each with the constant region or linker after it."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from gapfill_gui.assembly.chains import ChainDraft, ChainKind
from gapfill_gui.assembly.constant_regions import ConstantRegion, constant_draft, constant_region
from gapfill_gui.assembly.domains import (
    HEAVY,
    LIGHT,
    VariableDomain,
    first_draft,
    is_borne_out,
    own_reads,
    unexplained,
)
from gapfill_gui.assembly.germline_families import NONE_GIVEN, GivenGenes, variable_family
from gapfill_gui.assembly.linkers import LEFT_TO_LINKER, is_read_through, linker
from gapfill_gui.assembly.mixtures import distinct, refined
from gapfill_gui.assembly.placing import WORD, Sample
from gapfill_gui.assembly.search import Draft
from gapfill_gui.common.progress import Progress
from gapfill_gui.sequences.residues import ALPHABET, merge_isoleucine

# A read is a run of glycine if over half of it is, and this many residues.
_MANY_GLYCINES = 6  # by hand
# A further chain is told of from so many new words of one V gene, each read at this share of the
# chains' depth.
_FURTHER_WORDS = 14  # by hand
_FURTHER_DEPTH = 0.1  # by hand


def antibody_chains(
    sample: Sample, count: int, progress: Progress, given: GivenGenes
) -> list[ChainDraft]:
    """Up to `count` heavy and `count` light chains."""
    chains = _whole_chains(variable_domains(sample, count, progress, given), sample, progress)
    return sorted(chains, key=lambda chain: list(ChainKind).index(chain.kind))


def variable_domains(
    sample: Sample, count: int, progress: Progress, given: GivenGenes = NONE_GIVEN
) -> list[tuple[VariableDomain, ConstantRegion | None]]:
    """Up to `count` heavy and `count` light domains, each with the constant region after it."""
    sample = _without_glycine_runs(sample)
    domains = _first_drafts(sample, count, progress, given)
    regions = [constant_region(domain, sample) for domain in domains]
    constants = list({region.sequence for region in regions if region})
    afters = [region.sequence if region and not region.start else "" for region in regions]
    domains = refined(domains, afters, constants, sample, progress)
    deepest = max((sample.depth(domain.sequence) for domain in domains), default=0)
    return [
        (domain, constant_region(domain, sample))
        for domain in distinct(domains, sample)
        if is_borne_out(domain, sample, deepest)
    ]


def further_kinds(sample: Sample, chains: Sequence[ChainDraft]) -> list[ChainKind]:
    """Heavy or light, if the reads hold many words of a V gene that these chains do not have."""
    sequences = [chain.sequence for chain in chains]
    words = {each[at : at + WORD] for each in sequences for at in range(len(each))}
    least = _FURTHER_DEPTH * max(map(sample.depth, sequences), default=np.inf)

    def most_new_words(chain: str) -> int:
        genes = variable_family(chain).sequences
        text = merge_isoleucine("X".join(genes))
        read = np.flatnonzero(sample.word_support(text) > max(least, 1))
        new = [at for at in read.tolist() if text[at : at + WORD] not in words]
        stops = np.cumsum([len(gene) + 1 for gene in genes])
        return int(np.bincount(stops.searchsorted(new, side="right")).max(initial=0))

    kinds = {ChainKind.HEAVY: HEAVY, ChainKind.LIGHT: LIGHT}
    return [k for k, types in kinds.items() if max(map(most_new_words, types)) >= _FURTHER_WORDS]


def _constant_genes(given: GivenGenes) -> str:
    return "X".join(gene.residues for gene in given.beside_shipped("constant"))


def _without_glycine_runs(sample: Sample) -> Sample:
    """Tools make such reads of poor spectra. They overlap each other, and would pass for a CDR3."""
    glycines = np.cumsum(np.append(0, sample.index.codes == ALPHABET.index("G")))
    counts = glycines[sample.starts + sample.lengths] - glycines[sample.starts]
    return sample.without((counts >= _MANY_GLYCINES) & (2 * counts > sample.lengths))


def _first_drafts(
    sample: Sample, count: int, progress: Progress, given: GivenGenes
) -> list[VariableDomain]:
    """Each is drafted from the reads that no constant gene and no earlier draft accounts for."""
    remaining = unexplained(sample, [_constant_genes(given)])
    domains = []
    for done, chains in enumerate([HEAVY, LIGHT] * count):
        progress.report(done, 2 * count, "Finding variable domains")
        if domain := first_draft(remaining, chains, progress, given):
            domains.append(domain)
            remaining = unexplained(remaining, [domain.sequence])
    return domains


def _whole_chains(
    domains: Sequence[tuple[VariableDomain, ConstantRegion | None]],
    sample: Sample,
    progress: Progress,
) -> Iterator[ChainDraft]:
    variable = [domain.sequence for domain, _ in domains]
    sequences = {region: region.sequence for _, region in domains if region}
    drafts: dict[ConstantRegion, Draft] = {}
    for done, (region, sequence) in enumerate(sequences.items()):
        progress.report(done, len(sequences), "Following the constant regions")
        reads = own_reads(sample, sequence, [*variable, *sequences.values()])
        start = region.start + LEFT_TO_LINKER if region.start else 0
        drafts[region] = constant_draft(region._replace(start=start), reads, progress)

    def with_constant(pieces: list[Draft], region: ConstantRegion | None) -> tuple[Draft, ...]:
        if not region:
            return tuple(pieces)
        before = "".join(piece.sequence for piece in pieces)
        link = [linker(sample, before, drafts[region].sequence, progress)] if region.start else []
        return (*pieces, *link, drafts[region].after(before + "".join(d.sequence for d in link)))

    # A domain that runs straight into a constant region is no part of an scFv.
    loose = {domain: region for domain, region in domains if not region or region.start}
    for first, link, second in _single_chains(list(loose), sample, progress):
        fc = loose.pop(first) or loose[second]
        del loose[second]
        pieces = with_constant([first.draft, link, second.draft], fc)
        yield _chain(ChainKind.SCFV, [first, second], fc, pieces)
    for domain, constant in domains:
        if domain in loose or (constant and not constant.start):
            kind = ChainKind.HEAVY if domain.chain in HEAVY else ChainKind.LIGHT
            if domain.gene.species == "camelid" and domain in loose:
                kind = ChainKind.NANOBODY
            pieces = with_constant([domain.draft], constant)
            yield _chain(kind, [domain], constant, pieces)


def _single_chains(
    domains: Sequence[VariableDomain], sample: Sample, progress: Progress
) -> Iterator[tuple[VariableDomain, Draft, VariableDomain]]:
    """Pairs of a heavy and a light domain, in either order, that reads join by a linker."""
    pairs = [p for p in permutations(domains, 2) if (p[0].chain in HEAVY) != (p[1].chain in HEAVY)]
    links = [(a, linker(sample, a.sequence, b.sequence, progress), b) for a, b in pairs]
    joined: set[VariableDomain] = set()
    for first, link, second in sorted(links, key=lambda each: -each[1].support.mean()):
        if is_read_through(link) and joined.isdisjoint((first, second)):
            joined |= {first, second}
            yield first, link, second


def _chain(
    kind: ChainKind,
    domains: Sequence[VariableDomain],
    region: ConstantRegion | None,
    pieces: tuple[Draft, ...],
) -> ChainDraft:
    parts = [f"{domain.gene.species} {domain.gene.name}" for domain in domains]
    origin = "near " + ", ".join([*parts, region.words] if region else parts)
    return ChainDraft(kind, origin, pieces, region is not None and region.has_gene_end)
