"""Refining first drafts of variable domains, each from the reads that are its own."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from gapfill_gui.assembly.domains import (
    VariableDomain,
    disputing_reads,
    own_reads,
    redrafted,
    unexplained,
)
from gapfill_gui.assembly.edits import carried
from gapfill_gui.assembly.phasing import Haplotype, Mixture
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.assembly.search import Draft, polished
from gapfill_gui.common.progress import Progress
from gapfill_gui.reads.index import LONGEST_BLOCK

ReadChoice = Callable[[Sample, str, Sequence[str]], Sample]

# A domain needs this share of its reads to match it by so many residues more than any other.
_LEAST_OWN_SHARE = 0.03  # by hand
_CLEARLY_BETTER = 2  # by hand
# Where most of a domain's CDR3 lies, and how much of it in a row gives a read away.
_CDR3 = slice(-23, -12)  # by hand
_LOOP_WORD = 4  # by hand


def refined(
    domains: Sequence[VariableDomain],
    afters: Sequence[str],
    constants: Sequence[str],
    sample: Sample,
    progress: Progress,
) -> list[VariableDomain]:
    """The domains searched again. `afters` has what follows each, and `constants` all that does."""

    def redraft(drafts: Sequence[VariableDomain], choose: ReadChoice) -> list[VariableDomain]:
        again = []
        for row, (domain, after) in enumerate(zip(drafts, afters, strict=True)):
            progress.report(row, len(drafts), "Refining the variable domains")
            others = [each.sequence for each in drafts if each is not domain]
            reads = choose(sample, domain.sequence + after, [*others, *constants])
            again.append(redrafted(domain, reads, after, progress))
        return again

    domains = list(domains)
    if len({domain.chain for domain in domains}) == len(domains):
        return redraft(domains, own_reads)
    donors = list(domains)
    # One search finds loops that no draft has yet, and the other single changes.
    for choose in (_left_by_others, disputing_reads):
        domains = _rephased(domains, donors, sample, progress)
        donors += redraft(domains, choose)
    domains = redraft(_rephased(domains, donors, sample, progress), own_reads)
    # A search may again have strayed into a deeper antibody, so whole reads have the last word.
    phased = _rephased(domains, donors, sample, progress)
    sequences = [each.sequence for each in phased]
    for row, sequence in enumerate(sequences):
        if sequence != domains[row].sequence:
            reads = own_reads(sample, sequence + afters[row], [*sequences, *constants])
            domains[row] = _rewritten(domains[row], sequence, reads, progress)
    return _with_swaps_as_rivals(domains, sample)


def _rewritten(
    domain: VariableDomain, sequence: str, reads: Sample, progress: Progress
) -> VariableDomain:
    """The domain with another sequence, and those of its rivals that are short."""
    draft = domain.draft
    edits = carried(draft.rivals, draft.sequence, sequence)
    short = {e for e in edits if max(e.stop - e.start, len(e.replacement)) <= LONGEST_BLOCK}
    rewritten = Draft(replace(draft.setting, sample=reads), sequence, {})
    return replace(domain, draft=polished(rewritten, short, progress))


def distinct(domains: Sequence[VariableDomain], sample: Sample) -> list[VariableDomain]:
    """The domains without those, asked for in vain, that only repeat the others' reads."""
    kept = {domain: sample.matches(domain.sequence) for domain in domains}

    def own_share(domain: VariableDomain) -> float:
        others = np.max(
            [0 * kept[domain], *(m for d, m in kept.items() if d is not domain)], axis=0
        )
        return (kept[domain] >= others + _CLEARLY_BETTER).sum() / (
            np.count_nonzero(kept[domain]) + 1
        )

    while kept and own_share(weakest := min(kept, key=own_share)) < _LEAST_OWN_SHARE:
        del kept[weakest]
    return list(kept)


def _left_by_others(sample: Sample, _sequence: str, others: Sequence[str]) -> Sample:
    """Without even the misreadings of others' CDR3s, which would spell those once more."""
    loops = "X".join(other[_CDR3] for other in others)
    return unexplained(sample.without(sample.sharing(loops, _LOOP_WORD)), others)


def _mixtures(
    domains: Sequence[VariableDomain], donors: Sequence[VariableDomain], sample: Sample
) -> Iterator[tuple[list[int], Mixture]]:
    """For each chain type, the indices of its domains and their mixture."""
    for chain in dict.fromkeys(domain.chain for domain in domains):
        rows = [row for row, domain in enumerate(domains) if domain.chain == chain]
        own = [Haplotype.of(domains[row].draft) for row in rows]
        offered = dict.fromkeys(Haplotype.of(each.draft) for each in donors if each.chain == chain)
        yield rows, Mixture(chain, own, list(offered), sample)


def _rephased(
    domains: Sequence[VariableDomain],
    donors: Sequence[VariableDomain],
    sample: Sample,
    progress: Progress,
) -> list[VariableDomain]:
    result = list(domains)
    for rows, mixture in _mixtures(domains, donors, sample):
        mixture.improve(progress)
        for row, haplotype in zip(rows, mixture.domains, strict=True):
            setting = replace(domains[row].draft.setting, sample=sample)
            result[row] = replace(domains[row], draft=Draft(setting, haplotype.sequence, {}))
    return result


def _with_swaps_as_rivals(
    domains: Sequence[VariableDomain], sample: Sample
) -> list[VariableDomain]:
    """A stretch that the reads would as soon give to another domain is in doubt."""
    rivals = [dict(domain.draft.rivals) for domain in domains]
    for rows, mixture in _mixtures(domains, (), sample):
        for member, swapped, log_odds in mixture.close_swaps():
            own = rivals[rows[member]]
            for edit in carried((), swapped, domains[rows[member]].sequence):
                own[edit] = max(log_odds, own.get(edit, log_odds))
    return [
        replace(domain, draft=replace(domain.draft, rivals=own))
        for domain, own in zip(domains, rivals, strict=True)
    ]
