"""How many variable domains the reads hold, and which reads are whose.

The count that the user asks for hardly enters. A chain that is assembled as if it were alone takes
residues from its siblings, so all that the reads hold are found.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.assembly.complement import complement
from gapfill_gui.assembly.domains import HEAVY, LIGHT, VariableDomain, first_draft, own_reads
from gapfill_gui.assembly.germline_families import variable_genes
from gapfill_gui.assembly.haplotypes import Haplotype, ReadColumns, gene_tables
from gapfill_gui.assembly.laying import BETTER_BY, LaidReads
from gapfill_gui.assembly.phasing import Phasing
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.assembly.search import Draft
from gapfill_gui.assembly.template import Edit
from gapfill_gui.common.progress import Progress


class DomainSupport(NamedTuple):
    """One more domain's `gain` in nats, and the thinnest one's `share` of the deepest's reads."""

    gain: float
    share: float

    def reaches(self, least: "DomainSupport") -> bool:
        return self.gain >= least.gain and self.share >= least.share


# What a further domain needs if it was asked for, and if not. A deeply read chain's misreadings
# can add up to a large gain, but not to a large share.
_ASKED = DomainSupport(6, 0.02)  # by hand
_UNASKED = DomainSupport(25, 0.05)  # by hand
# A thinner one hardly misleads the others. Unless it was asked for, it only takes up the reads that
# they leave, and no further one is looked for.
_RIVALLING = DomainSupport(25, 0.2)  # by hand
# So many domains of a type are looked for, or one more than were asked for.
_USUAL_MOST = 4  # by hand
# A donor is drafted without the reads of which a domain has this share of the residues.
_EXPLAINED_SHARE = 0.75  # by hand
# So many residues in a row give a read away as a domain's: anywhere, and in a heavy CDR3.
_TELLING_WORD = 5  # by hand
_LOOP_WORD = 4  # by hand
_MOST_ROUNDS = 3  # by hand
_MOST_SWAPS = 10  # by hand
# In nats: what a swap must gain, and a round for another to follow.
_LEAST_SWAP_GAIN = 0.1  # by hand
_LEAST_ROUND_GAIN = 1.0  # by hand
# A swap that loses less than this many nats is a rival.
_RIVAL_MARGIN = 8.0  # by hand
# Its differences make one rival while they lie within so many residues of each other.
_NEAR = 3  # by hand


@dataclass(frozen=True)
class Siblings:
    """The `domains` of one chain type, of which `first` was drafted first.

    `donors` are other drafts. They may be chimeras, and serve to lay reads of new loops in columns.
    """

    first: VariableDomain
    domains: tuple[Haplotype, ...]
    donors: tuple[Haplotype, ...] = ()

    @classmethod
    def of(cls, first: VariableDomain) -> "Siblings":
        return cls(first, (Haplotype.of(first.draft),))

    def phasing(self, sample: Sample) -> Phasing:
        tables = gene_tables(self.first.chain, self.first.given)
        return Phasing(tables, ReadColumns.of(sample, self.domains, self.donors))

    def with_complement(self, phasing: Phasing, kept: Sequence[Haplotype]) -> "Siblings":
        """With the domain that adds most to those that are kept."""
        sources = [*(each for each in self.domains if each not in kept), *kept, *self.donors]
        return replace(self, domains=(*kept, Haplotype.spelled(complement(phasing, kept), sources)))

    def drafts(self, sample: Sample) -> list[VariableDomain]:
        """The domains, ready to be searched again."""
        first, setting = self.first, replace(self.first.draft.setting, sample=sample)
        table, genes = (
            gene_tables(first.chain, first.given)[0],
            variable_genes(first.chain, first.given),
        )
        return [
            first
            if each.sequence == first.sequence
            else replace(
                first,
                draft=Draft(setting, each.sequence, {}),
                gene=genes[table.scores(each.codes).argmax()],
            )
            for each in self.domains
        ]


def sibling_sets(
    firsts: Sequence[VariableDomain], sample: Sample, asked: int, progress: Progress
) -> list[Siblings]:
    """All domains of each first draft's type. The types take turns, since they share some words."""
    sets = {first.chain: Siblings.of(first) for first in firsts}
    if asked == 1 and not sets.keys() >= set(LIGHT):
        probes = (_probed(each, _of_type(sample, each, [*sets.values()])) for each in sets.values())
        if not any(support.reaches(_UNASKED) for support in probes):
            return list(sets.values())
    growing = list(sets)
    while growing:
        chain = growing.pop(0)
        count = sum(len(s.domains) for c, s in sets.items() if (c in HEAVY) == (chain in HEAVY))
        progress.report(0, 0, "Looking for further antibodies")
        reads = _of_type(sample, sets[chain], [*sets.values()])
        sets[chain], goes_on = _grown(
            sets[chain], reads, _ASKED if count < asked else _UNASKED, progress
        )
        if goes_on and len(sets[chain].domains) < max(_USUAL_MOST, asked + 1):
            growing.append(chain)
    return list(sets.values())


def _of_type(sample: Sample, siblings: Siblings, every: Sequence[Siblings]) -> Sample:
    ours = "X".join(each.sequence for each in siblings.domains)
    others = [each.sequence for other in every if other is not siblings for each in other.domains]
    return own_reads(sample, ours, others)


def _probed(siblings: Siblings, sample: Sample) -> DomainSupport:
    """Of one more domain, from only the reads that lie on those that there are. It is quick."""
    phasing = siblings.phasing(sample)
    return _support(phasing, siblings, siblings.with_complement(phasing, siblings.domains))


def _grown(
    siblings: Siblings, sample: Sample, least: DomainSupport, progress: Progress
) -> tuple[Siblings, bool]:
    """With one more domain if the reads hold one, and whether to look for another."""
    first = siblings.first
    donor = first_draft(_left_by(siblings, sample), [first.chain], progress, first.given)
    drafted = [Haplotype.of(donor.draft)] if donor else []
    siblings = replace(siblings, donors=(*siblings.donors, *drafted))
    phasing = siblings.phasing(sample)
    fewer = _improved(phasing, siblings, progress)
    starts = [
        fewer.with_complement(phasing, fewer.domains),
        *(replace(fewer, domains=(*fewer.domains, each)) for each in drafted),
    ]
    ends = (_improved(phasing, start, progress) for start in starts)
    more = max(ends, key=lambda each: phasing.score(each.domains))
    support = _support(phasing, fewer, more)
    if not support.reaches(least):
        return (fewer if len(fewer.domains) > 1 else siblings), False
    if least == _UNASKED and not support.reaches(_RIVALLING):
        return starts[0], False
    return replace(more, donors=tuple(dict.fromkeys([*more.donors, *siblings.domains]))), True


def _support(phasing: Phasing, fewer: Siblings, more: Siblings) -> DomainSupport:
    reads = phasing.own_weights(more.domains)
    gain = phasing.score(more.domains) - phasing.score(fewer.domains)
    return DomainSupport(gain, reads.min() / max(reads.max(), 1))


def _left_by(siblings: Siblings, sample: Sample) -> Sample:
    """The reads that no domain accounts for, nor could be misreadings of a CDR3 that one has."""
    laid = LaidReads.of(sample, "X".join(each.sequence for each in siblings.domains))
    agreeing = np.bincount(laid.reads, laid.agrees, len(sample.starts))
    is_explained = agreeing >= _EXPLAINED_SHARE * sample.lengths
    return sample.without(is_explained | _in_loops(sample, siblings.first.chain, siblings.domains))


def _in_loops(sample: Sample, chain: str, domains: Sequence[Haplotype]) -> NDArray[np.bool_]:
    """Which reads share a word with a heavy CDR3. Light ones are too like each other to tell."""
    loops = [each.loop for each in domains if chain in HEAVY]
    return sample.sharing("X".join(["", *loops, ""]), _LOOP_WORD)


def _improved(phasing: Phasing, siblings: Siblings, progress: Progress) -> Siblings:
    """After rounds of swaps, and of finding each domain anew beside the others."""
    for _ in range(_MOST_ROUNDS):
        siblings = replace(siblings, domains=_swapped(phasing, siblings.domains))
        start = score = phasing.score(siblings.domains)
        for domain in siblings.domains:
            progress.check()
            kept = [each for each in siblings.domains if each is not domain]
            other = siblings.with_complement(phasing, kept)
            if (other_score := phasing.score(other.domains)) > score:
                siblings, score = other, other_score
        if score < start + _LEAST_ROUND_GAIN:
            break
    return siblings


def _swapped(phasing: Phasing, domains: Sequence[Haplotype]) -> tuple[Haplotype, ...]:
    domains = list(domains)
    for _ in range(_MOST_SWAPS):
        pairs = [each for each in phasing.swaps(domains) if each.gains.max() > _LEAST_SWAP_GAIN]
        if not pairs:
            break
        a, b, gains, taken = max(pairs, key=lambda each: each.gains.max())
        best = taken[gains.argmax()]
        domains[a], domains[b] = (
            domains[a].taking(domains[b], best),
            domains[b].taking(domains[a], best),
        )
    return tuple(domains)


def without_misreadings(
    sample: Sample, sequence: str, siblings: Sequence[VariableDomain]
) -> Sample:
    """Without the reads that a sibling accounts for better, if only by mass or by one word."""
    if not siblings:
        return sample
    texts = sequence, "X".join(each.sequence for each in siblings)
    own, theirs = (LaidReads.of(sample, text).agreeing_mass(sample) for text in texts)
    words = (texts[1][at : at + _TELLING_WORD] for at in range(len(texts[1])))
    only_theirs = "X".join(word for word in words if word not in sequence)
    misread = sample.sharing(only_theirs, _TELLING_WORD)
    misread |= _in_loops(sample, siblings[0].chain, [Haplotype.of(d.draft) for d in siblings])
    return sample.without((theirs > own + BETTER_BY) | (misread & (own == 0)))


def contested(domains: Sequence[VariableDomain], sample: Sample) -> list[VariableDomain]:
    """The domains, with the stretches that whole reads would nearly as soon give to a sibling."""
    result = list(domains)
    for chain in dict.fromkeys(domain.chain for domain in domains):
        rows = [row for row, domain in enumerate(domains) if domain.chain == chain]
        if len(rows) == 1:
            continue
        siblings = Siblings(domains[rows[0]], tuple(Haplotype.of(domains[r].draft) for r in rows))
        edits: list[dict[Edit, float]] = [{} for _ in rows]
        for a, b, gains in siblings.phasing(sample).doubts(siblings.domains):
            for edit, gain in _stretches(siblings.domains[a], siblings.domains[b], gains):
                edits[a][edit] = max(gain, edits[a].get(edit, gain))
        for row, own in zip(rows, edits, strict=True):
            result[row] = replace(domains[row], draft=replace(domains[row].draft, contested=own))
    return result


def _stretches(ours: Haplotype, theirs: Haplotype, gains: NDArray) -> Iterator[tuple[Edit, float]]:
    """Each run of near columns that gain alike as an edit of our sequence, with that gain."""
    places = np.cumsum([0, *map(len, ours.cells)]).tolist()
    close = np.flatnonzero(gains > -_RIVAL_MARGIN)
    parted = (np.diff(gains[close]) != 0) | (np.diff(np.take(places, close)) > _NEAR)
    for run in np.split(close, np.flatnonzero(parted) + 1):
        if len(run):
            start, stop = run[0], run[-1] + 1
            yield (
                Edit(places[start], places[stop], "".join(theirs.cells[start:stop])),
                float(gains[start]),
            )
