"""De novo reads propose fills and weigh them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product, takewhile

import numpy as np

from gapfill_gui.common.errors import LimitError
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.filling.chemistry.counts import ChemistryCounts, counts_in_reads
from gapfill_gui.filling.evidence.reads.corrections import ReadCheck, check_sequence
from gapfill_gui.filling.evidence.reads.crossing import Crossing
from gapfill_gui.filling.evidence.reads.loops import Refill
from gapfill_gui.filling.evidence.reads.proposals import Proposer
from gapfill_gui.filling.evidence.reads.relevance import NEARBY, GapReads
from gapfill_gui.filling.evidence.remainder import (
    log_ratios,
    log_unlisted_prior,
    log_unlisted_weight,
)
from gapfill_gui.filling.joining import Joined
from gapfill_gui.filling.results import ResidueSource
from gapfill_gui.filling.site import EvidenceWeights, GapSite
from gapfill_gui.reads.cuts import Cuts
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.reads.stack import align_reads
from gapfill_gui.reads.support import agreeing_reads, credibility, may_be_asparagine
from gapfill_gui.reads.survey import SCORED_FLANK
from gapfill_gui.reads.views import ReadStack
from gapfill_gui.reads.walk import ReadWalk
from gapfill_gui.sequences.lengths import LONGEST_FILL
from gapfill_gui.sequences.reads import MAX_READS, ReadSet
from gapfill_gui.sequences.types import Scaffold

# Reads are left out at a gap if they are less likely than this to hold its protein, and they
# are shown to cover residues only if they are likelier than this.
_LEAST_TRUST = 0.01  # by hand
_SHOWN_TRUST = 0.5  # by hand
# The log-odds that even the sample's own reads are of no use at a gap.
_LOG_IRRELEVANT = -4.0  # by hand
# A read that touches neither flank may be anything's, unless its fill has this probability.
_LIKELY = 0.1  # by hand

# A walk knows only simulated errors, and real reads share more of theirs. So the posterior's power
# is that much below 1, and a fill gains for the reads that agree with all of it. Both were fitted
# by likelihood on gaps cut from real samples, and apply in full from this log ratio.
_TEMPERING = 0.3  # fitted
_AGREEMENT_WEIGHT = 0.45  # fitted
_MANY_READS = 30  # by hand
_TELLING_LOG_RATIO = 20.0  # by hand

# A stack shows this many residues of each flank, and at most so many between them, and reads.
_STACK_FLANK = 15  # by hand
_STACK_RESIDUES = LONGEST_FILL
_STACK_READS = 200  # by hand
_REMEMBERED_SURVEYS = 8  # by hand

_UNRELATED = "The reads match few of the known residues here, so they count for little or nothing."


class ReadEvidence:
    """A sample's de novo reads as `Evidence`, with what the window shows of them.

    It is built once, whatever the scaffold and the chemistry.
    """

    source = ResidueSource.READS

    def __init__(self, read_sets: Sequence[ReadSet]) -> None:
        if sum(map(len, read_sets)) > MAX_READS:
            raise LimitError("The number of reads in all files", MAX_READS, "reads")
        self._read_sets = tuple(read_sets)
        self._surveys: dict[str, GapReads] = {}

    @cached_property
    def _index(self) -> ReadIndex:
        return ReadIndex.of(self._read_sets)

    def _survey(self, scaffold: Scaffold) -> GapReads:
        """Of the known residues as far as they bear on a gap, with one X for each gap."""
        sequence, spans = Joined.of(scaffold, "X" * len(scaffold.gaps))
        sequence = sequence[: spans[-1][1] + NEARBY]
        if (found := self._surveys.get(sequence)) is None:
            if len(self._surveys) >= _REMEMBERED_SURVEYS:
                self._surveys.clear()
            found = self._surveys[sequence] = GapReads.of(self._index, sequence)
        return found

    def _trust(self, site: GapSite) -> float:
        return self._survey(site.scaffold).relevance(site)

    def _flanks(self, site: GapSite) -> tuple[str, str]:
        return self._survey(site.scaffold).flanks(site)

    def _sides(self, site: GapSite) -> list[tuple[ReadWalk, str]]:
        """From each flank in turn: a walk into the gap, and the known residues it must meet."""
        left, right = self._flanks(site)
        return [
            (ReadWalk.after(self._index, [left]), _known(right)),
            (ReadWalk.after(self._index, [right[::-1]], backward=True), _known(left[::-1])),
        ]

    @cached_property
    def chemistry_counts(self) -> ChemistryCounts:
        return counts_in_reads(self._read_sets)

    def propose(self, site: GapSite) -> Sequence[str]:
        """What the reads spell from each flank; unless the two agree, also ways to join them."""
        if self._trust(site) < _LEAST_TRUST:
            return []
        proposer = Proposer(site)
        forward, backward = (proposer.extend(*side) for side in self._sides(site))
        fills = [*forward.fills, *(fill[::-1] for fill in backward.fills)]
        if forward.sure and forward.sure == backward.sure[::-1]:
            return fills
        starts, ends = forward.best_partials(), [end[::-1] for end in backward.best_partials()]
        for start, end in proposer.around_inner_reads(self._index):
            fills += proposer.join([start], [ends[0], ""]) + proposer.join([starts[0], ""], [end])
        return fills + proposer.join(starts, ends)

    def weigh(self, site: GapSite, fills: Sequence[str]) -> EvidenceWeights:
        """Each fill's log-likelihood is the mean of a walk through it from each flank."""
        trust = self._trust(site)
        note = self._survey(site.scaffold).misfit_note(site) if trust > _SHOWN_TRUST else _UNRELATED
        if trust < _LEAST_TRUST:
            return EvidenceWeights.silent(fills, note)
        forward, backward = (Crossing.of(*side, fills) for side in self._sides(site))
        priors, totals = site.log_prior(fills), (forward.totals + backward.totals) / 2
        counts = self._agreeing(site, fills)
        # How much the reads have to say here. Where it is nothing, the prior stands as it is.
        say = np.clip(totals[np.argmax(priors + totals)] / _TELLING_LOG_RATIO, 0, 1)
        totals += say * _AGREEMENT_WEIGHT * np.log1p(np.minimum(counts, _MANY_READS))
        totals = self._allowing_deamidation(site, fills, totals, int(np.argmax(priors + totals)))
        best = int(np.argmax(priors + totals))
        unlisted = log_unlisted_weight(
            site.gap, fills, priors, best, forward.departures(best), backward.departures(best)
        )
        # Reads that contradict even the best fill are not of this stretch.
        contradiction = (forward.contradiction(best) + backward.contradiction(best)) / 2
        trust /= trust + (1 - trust) * np.exp(contradiction)
        left, right = self._flanks(site)
        trust *= credibility(self._index, left, fills[best], right)
        power = 1 - say * _TEMPERING
        ratios = log_ratios(
            power * (np.logaddexp(totals, _LOG_IRRELEVANT) + priors) - priors,
            priors,
            power * np.logaddexp(unlisted, _LOG_IRRELEVANT + log_unlisted_prior(priors)),
            trust,
        )
        weights = np.append(ratios + priors, log_unlisted_prior(priors))
        likely = weights > np.log(_LIKELY) + np.logaddexp.reduce(weights)
        covered = [
            (forward.confirmed(row, likely[row]) | backward.confirmed(row, likely[row])[::-1])
            & (trust > _SHOWN_TRUST)
            for row in range(len(fills))
        ]
        cuts = self.cuts(f"{site.left}X{site.right}")

        def isoleucine(row: int) -> Doubles:
            return trust * cuts.log_odds(left + fills[row] + right)[len(left) :][: len(fills[row])]

        return EvidenceWeights(ratios, counts, covered, note, isoleucine=isoleucine)

    def cuts(self, sequence: str) -> Cuts:
        """How the sample's enzymes tell I from L, judged by the capital ones of a sequence."""
        return Cuts.as_written(self._index, sequence)

    def _allowing_deamidation(
        self, site: GapSite, fills: Sequence[str], totals: Doubles, row: int
    ) -> Doubles:
        """The log-likelihoods, with an N as likely as a D of the fill at `row` that may be one."""
        best, (left, right) = fills[row], self._flanks(site)
        if "D" not in best:
            return totals
        is_open = may_be_asparagine(self._index, left + best + right)[len(left) :]
        letters = (
            "DN" if r == "D" and open_ else r for r, open_ in zip(best, is_open, strict=False)
        )
        twins = set(map("".join, product(*letters)))
        return np.where([fill in twins for fill in fills], totals.clip(min=totals[row]), totals)

    def _agreeing(self, site: GapSite, fills: Sequence[str]) -> list[int]:
        """For each fill, the fewest reads over any one residue, of those that agree with it."""
        left, right = self._flanks(site)
        texts = [f"{left}{fill}{right}X" for fill in fills]
        depths = np.split(self._index.depth("".join(texts)), np.cumsum([*map(len, texts)]))
        # Most fills have a residue that no read holds at all, which is quicker to see.
        return [
            agreeing_reads(self._index, left, fill, right)
            if depth[len(left) :][: len(fill)].all()
            else 0
            for fill, depth in zip(fills, depths, strict=False)
        ]

    def depth(self, scaffold: Scaffold, fills: Sequence[str]) -> tuple[int, ...]:
        """The reads that hold each known residue. `fills` has one fill a gap, or ""."""
        chain = Joined.of(scaffold, fills)
        return tuple(self._index.depth(chain.sequence)[chain.known].tolist())

    def stack(self, chain: str, start: int, stop: int) -> ReadStack:
        """The reads under some residues of a whole chain, or under the first of very many."""
        offset = max(start - _STACK_FLANK, 0)
        start, stop = start - offset, min(stop, start + _STACK_RESIDUES) - offset
        sequence = chain[offset : offset + stop + _STACK_FLANK]
        reads = [
            read
            for read in align_reads(self._index, sequence)
            if read.columns[0] < stop and read.columns[-1] >= start
        ]
        shown = sorted(reads[:_STACK_READS], key=lambda read: (read.columns[0], read.columns[-1]))
        return ReadStack(sequence, start, stop, tuple(shown), len(reads))

    def check(
        self,
        scaffold: Scaffold,
        fills: Sequence[str],
        refill: Refill | None = None,
        progress: Progress = UNWATCHED,
    ) -> ReadCheck:
        """The known residues beside the reads, in the scaffold's own positions."""
        chain = Joined.of(scaffold, fills)
        known, fixed = chain.known, ~chain.known
        fixed[np.flatnonzero(known)[[each.position for each in scaffold.modifications]]] = True
        found = check_sequence(self._index, chain.sequence, fixed, refill, progress)
        positions = np.append(0, np.cumsum(known)).tolist()
        corrections = (
            replace(change, start=positions[change.start], stop=positions[change.stop])
            for change in found.corrections
        )
        return ReadCheck(
            tuple(corrections),
            found.disputed[known],
            found.both_forms[known],
            found.depth[known],
            found.covered[known],
        )


def _known(flank: str) -> str:
    """The start of a flank that is scored with a fill. Another gap's fill ends it."""
    return "".join(takewhile(str.isupper, flank[:SCORED_FLANK]))
