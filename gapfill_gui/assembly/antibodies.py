"""Whole antibody chains: variable domains, each with the constant region or linker after it."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from gapfill_gui.antibodies.germlines import genes
from gapfill_gui.assembly.chains import ChainDraft, ChainKind
from gapfill_gui.assembly.constant_regions import ConstantRegion, constant_draft, constant_region
from gapfill_gui.assembly.domains import (
    HEAVY,
    LIGHT,
    VariableDomain,
    first_draft,
    is_borne_out,
    likeliest_type,
    own_reads,
    redrafted,
    unexplained,
)
from gapfill_gui.assembly.linkers import is_read_through, linker
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.assembly.search import Draft
from gapfill_gui.common.progress import Progress

# An Fc's draft starts so far into what reads hold of it, so that the linker is never empty.
_LEFT_TO_LINKER = 2  # by hand
# A further V gene is told of from this share of the first one's evidence.
_FURTHER_SHARE = 0.25  # by hand


def antibody_chains(sample: Sample, count: int, progress: Progress) -> list[ChainDraft]:
    """Up to `count` heavy and `count` light chains."""
    chains = _whole_chains(variable_domains(sample, count, progress), sample, progress)
    return sorted(chains, key=lambda chain: list(ChainKind).index(chain.kind))


def variable_domains(
    sample: Sample, count: int, progress: Progress
) -> list[tuple[VariableDomain, ConstantRegion | None]]:
    """Up to `count` heavy and `count` light domains, each with the constant region after it."""
    domains = _first_drafts(sample, count, progress)
    regions = [constant_region(domain, sample) for domain in domains]
    constants = list({region.sequence for region in regions if region})
    # Each domain's reads depend on the others' drafts, so a mixture takes a round more.
    for _ in range(1 if count == 1 else 2):
        for row, region in enumerate(regions):
            progress.report(row, len(domains), "Refining the variable domains")
            others = [each.sequence for each in domains if each is not domains[row]]
            after = region.sequence if region and not region.start else ""
            reads = own_reads(sample, domains[row].sequence + after, others + constants)
            domains[row] = redrafted(domains[row], reads, after, progress)
    deepest = max((sample.depth(domain.sequence) for domain in domains), default=0)
    return [
        (domain, constant_region(domain, sample))
        for domain in domains
        if is_borne_out(domain, sample, deepest)
    ]


def further_kinds(sample: Sample, chains: Sequence[ChainDraft]) -> list[ChainKind]:
    """Heavy or light, if the reads that these chains leave speak for another V gene of the kind."""
    remaining = unexplained(sample, [_constant_genes(), *(chain.sequence for chain in chains)])
    further = []
    for kind, types in ((ChainKind.HEAVY, HEAVY), (ChainKind.LIGHT, LIGHT)):
        first, second = likeliest_type(sample, types), likeliest_type(remaining, types)
        if first and second and second[1].max() > _FURTHER_SHARE * first[1].max():
            further.append(kind)
    return further if chains else []


def _constant_genes() -> str:
    return "X".join(gene.residues for gene in genes("constant"))


def _first_drafts(sample: Sample, count: int, progress: Progress) -> list[VariableDomain]:
    """Each is drafted from the reads that no constant gene and no earlier draft accounts for."""
    remaining = unexplained(sample, [_constant_genes()])
    domains = []
    for done, chains in enumerate([HEAVY, LIGHT] * count):
        progress.report(done, 2 * count, "Finding variable domains")
        if domain := first_draft(remaining, chains, progress):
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
        start = region.start + _LEFT_TO_LINKER if region.start else 0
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
        yield ChainDraft(ChainKind.SCFV, _described([first, second], fc), pieces)
    for domain, constant in domains:
        if domain in loose or (constant and not constant.start):
            kind = ChainKind.HEAVY if domain.chain in HEAVY else ChainKind.LIGHT
            if domain.gene.species == "camelid" and domain in loose:
                kind = ChainKind.NANOBODY
            pieces = with_constant([domain.draft], constant)
            yield ChainDraft(kind, _described([domain], constant), pieces)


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


def _described(domains: Sequence[VariableDomain], region: ConstantRegion | None) -> str:
    parts = [f"{domain.gene.species} {domain.gene.name}" for domain in domains]
    return "near " + ", ".join([*parts, region.words] if region else parts)
