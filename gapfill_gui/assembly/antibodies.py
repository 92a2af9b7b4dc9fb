"""Whole antibody chains: variable domains, each with the constant region or linker after it."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from gapfill_gui.assembly.chains import ChainDraft, ChainKind
from gapfill_gui.assembly.constant_regions import ConstantRegion, constant_draft, constant_region
from gapfill_gui.assembly.domains import (
    HEAVY,
    LIGHT,
    TRACE_SHARE,
    VariableDomain,
    first_draft,
    is_borne_out,
    own_reads,
    redrafted,
    unexplained,
)
from gapfill_gui.assembly.germline_families import NONE_GIVEN, GivenGenes
from gapfill_gui.assembly.isotypes import with_other_genes
from gapfill_gui.assembly.linkers import LEFT_TO_LINKER, is_read_through, linker
from gapfill_gui.assembly.mixtures import contested, sibling_sets, without_misreadings
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.assembly.search import Draft
from gapfill_gui.common.progress import Progress
from gapfill_gui.sequences.residues import ALPHABET

Joined = tuple[VariableDomain, ConstantRegion | None]

# A read is a run of glycine if over half of it is, and this many residues.
_MANY_GLYCINES = 6  # by hand


class Antibodies(NamedTuple):
    """The chains that were asked for, and the kind and sequence of any that are read less."""

    chains: list[ChainDraft]
    further: list[tuple[ChainKind, str]]


def antibody_chains(
    sample: Sample, count: int, progress: Progress, given: GivenGenes
) -> Antibodies:
    """Up to `count` heavy and `count` light chains."""
    asked, others = variable_domains(sample, count, progress, given)
    further = [(_kind(domain), domain.sequence + _following(region)) for domain, region in others]
    chains = _whole_chains(asked, others, sample, progress)
    return Antibodies(sorted(chains, key=lambda c: list(ChainKind).index(c.kind)), further)


def variable_domains(
    sample: Sample, count: int, progress: Progress, given: GivenGenes = NONE_GIVEN
) -> tuple[list[Joined], list[Joined]]:
    """The `count` heavy and `count` light domains that are read most, and all the others."""
    sample = _without_glycine_runs(sample)
    variable = unexplained(sample, [_constant_genes(given)])
    sets = sibling_sets(_first_drafts(variable, progress, given), variable, count, progress)
    domains = _most_read_first(
        [each for found in sets for each in found.drafts(variable)], variable
    )
    regions = [_region(domain, domains, sample) for domain in domains]
    constants = list({region.sequence for region in regions if region})
    kinds = [_kind(domain) for domain in domains]
    is_asked = [kinds[:row].count(kind) < count for row, kind in enumerate(kinds)]
    for row in np.flatnonzero(is_asked).tolist():
        progress.report(row, len(domains), "Refining the variable domains")
        domain, after = domains[row], _following(regions[row])
        others = [each for each in domains if each is not domain]
        siblings = [each for each in others if each.chain == domain.chain]
        own = own_reads(
            sample, domain.sequence + after, [*(o.sequence for o in others), *constants]
        )
        own = without_misreadings(own, domain.sequence + after, siblings)
        domains[row] = redrafted(domain, own, after, progress)
    deepest = max((sample.depth(domain.sequence) for domain in domains), default=0)
    found: dict[bool, list[Joined]] = {True: [], False: []}
    for row, domain in enumerate(contested(domains, variable)):
        region = _region(domain, domains, sample)
        # A constant region that is read has some variable domain, however little of that is.
        vouching = _following(region) if kinds[row] not in kinds[:row] else ""
        if is_borne_out(domain, sample, deepest, vouching):
            found[is_asked[row]].append((domain, region))
    return found[True], found[False]


def _region(
    domain: VariableDomain, every: Sequence[VariableDomain], sample: Sample
) -> ConstantRegion | None:
    """A nanobody has no CH1, so beside an ordinary heavy domain, a region with one is theirs."""
    region = constant_region(domain, sample)
    species = {each.gene.species for each in every if each.chain == domain.chain}
    is_others = domain.gene.species == "camelid" and len(species) > 1 and _following(region)
    return None if is_others else region


def _kind(domain: VariableDomain) -> ChainKind:
    return ChainKind.HEAVY if domain.chain in HEAVY else ChainKind.LIGHT


def _following(region: ConstantRegion | None) -> str:
    """What follows a variable domain with no linker between."""
    return region.sequence if region and not region.start else ""


def _most_read_first(domains: Sequence[VariableDomain], sample: Sample) -> list[VariableDomain]:
    """A read is shared by the domains that it fits best."""
    matches = np.array(
        [np.full(len(sample.starts), 0.5), *(sample.matches(d.sequence) for d in domains)]
    )
    best = matches == matches.max(axis=0)
    reads = best[1:] @ (sample.index.read_weight(sample.starts) / best.sum(axis=0))
    return [domains[row] for row in np.argsort(-reads, kind="stable")]


def _constant_genes(given: GivenGenes) -> str:
    return "X".join(gene.residues for gene in given.beside_shipped("constant"))


def _without_glycine_runs(sample: Sample) -> Sample:
    """Tools make such reads of poor spectra. They overlap each other, and would pass for a CDR3."""
    glycines = np.cumsum(np.append(0, sample.index.codes == ALPHABET.index("G")))
    counts = glycines[sample.starts + sample.lengths] - glycines[sample.starts]
    return sample.without((counts >= _MANY_GLYCINES) & (2 * counts > sample.lengths))


def _first_drafts(sample: Sample, progress: Progress, given: GivenGenes) -> list[VariableDomain]:
    """One of each chain type that the reads hold, from those that no earlier draft accounts for."""
    domains: list[VariableDomain] = []
    depth = 0.0
    for done, types in enumerate([HEAVY, LIGHT, LIGHT]):
        progress.report(done, 3, "Finding variable domains")
        wanted = [each for each in types if each not in (domain.chain for domain in domains)]
        least = TRACE_SHARE * depth if len(wanted) < len(types) else 0
        if domain := first_draft(sample, wanted, progress, given, least):
            domains.append(domain)
            depth = sample.depth(domain.sequence)
            sample = unexplained(sample, [domain.sequence])
    return domains


def _whole_chains(
    domains: Sequence[Joined], further: Sequence[Joined], sample: Sample, progress: Progress
) -> Iterator[ChainDraft]:
    every = [*domains, *further]
    variable = [domain.sequence for domain, _ in every]
    constants = [region.sequence for _, region in every if region]
    sequences = {region: region.sequence for _, region in domains if region}
    drafts: dict[ConstantRegion, Draft] = {}
    for done, (region, sequence) in enumerate(sequences.items()):
        progress.report(done, len(sequences), "Following the constant regions")
        reads = own_reads(sample, sequence, [*variable, *constants])
        start = region.start + LEFT_TO_LINKER if region.start else 0
        drafts[region] = constant_draft(region._replace(start=start), reads, progress)
        sharers = [domain for domain, other in every if other == region]
        drafts[region] = with_other_genes(drafts[region], sharers)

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
            kind = _kind(domain)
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
