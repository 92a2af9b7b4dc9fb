"""De novo reads propose fills and weigh them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

import numpy as np

from gapfill_gui.common.errors import LimitError
from gapfill_gui.filling.chemistry.counts import ChemistryCounts, counts_in_reads
from gapfill_gui.filling.evidence.reads.corrections import suggest
from gapfill_gui.filling.evidence.reads.crossing import Crossing
from gapfill_gui.filling.evidence.reads.ownership import NEARBY, Trust, judge
from gapfill_gui.filling.evidence.reads.proposals import Proposer
from gapfill_gui.filling.evidence.remainder import (
    log_ratios,
    log_unlisted_prior,
    log_unlisted_weight,
)
from gapfill_gui.filling.results import Correction, ResidueSource
from gapfill_gui.filling.site import EvidenceWeights, GapSite
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.reads.stack import align_reads
from gapfill_gui.reads.survey import SCORED_FLANK, Survey, survey
from gapfill_gui.reads.views import ReadStack
from gapfill_gui.reads.walk import CONTEXT, ReadWalk
from gapfill_gui.sequences.reads import MAX_READS, ReadSet
from gapfill_gui.sequences.types import Scaffold

# Reads are left out at a gap if they are less likely than this to be the scaffold's own, and they
# are shown to cover residues only if they are likelier than this.
_LEAST_TRUST = 0.01  # by hand
_SHOWN_TRUST = 0.5  # by hand
# The log-odds that even the sample's own reads are of no use at a gap.
_LOG_IRRELEVANT = -4.0  # by hand
# A read that touches neither flank may be anything's, unless its fill has this probability.
_LIKELY = 0.1  # by hand

# A stack shows this many residues of each flank, and at most so many reads.
_STACK_FLANK = 15  # by hand
_STACK_READS = 200  # by hand
_REMEMBERED_SURVEYS = 8  # by hand


class ReadEvidence:
    """A sample's de novo reads as `Evidence`, with what the window shows of them.

    It is built once, whatever the scaffold and the chemistry.
    """

    source = ResidueSource.READS

    def __init__(self, read_sets: Sequence[ReadSet]) -> None:
        if sum(map(len, read_sets)) > MAX_READS:
            raise LimitError("The number of reads in all files", MAX_READS, "reads")
        self._read_sets = tuple(read_sets)
        self._surveys: dict[str, Survey] = {}

    @cached_property
    def _index(self) -> ReadIndex:
        return ReadIndex.of(self._read_sets)

    def _survey(self, scaffold: Scaffold) -> Survey:
        """Of the known residues as far as they bear on a gap, with one X for each gap."""
        sequence, spans = _joined(scaffold, "X" * len(scaffold.gaps))
        sequence = sequence[: spans[-1][1] + NEARBY]
        if (found := self._surveys.get(sequence)) is None:
            if len(self._surveys) >= _REMEMBERED_SURVEYS:
                self._surveys.clear()
            found = self._surveys[sequence] = survey(self._index, sequence)
        return found

    def _trust(self, site: GapSite) -> Trust:
        return judge(self._survey(site.scaffold), site, len(self._index.codes))

    def _sides(self, site: GapSite) -> list[tuple[ReadWalk, str]]:
        """From each flank in turn: a walk into the gap, and the known residues it must meet."""
        left, right = site.left[-CONTEXT:], site.right[:CONTEXT]
        return [
            (ReadWalk.after(self._index, [left]), _known(right)),
            (ReadWalk.after(self._index, [right[::-1]], backward=True), _known(left[::-1])),
        ]

    @cached_property
    def chemistry_counts(self) -> ChemistryCounts:
        return counts_in_reads(self._read_sets)

    def propose(self, site: GapSite) -> Sequence[str]:
        """What the reads spell from each flank; unless the two agree, also ways to join them."""
        if self._trust(site).chance < _LEAST_TRUST:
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
        trust, note = self._trust(site)
        if trust < _LEAST_TRUST:
            return EvidenceWeights.silent(fills, note)
        forward, backward = (Crossing.of(*side, fills) for side in self._sides(site))
        totals, priors = (forward.totals + backward.totals) / 2, site.log_prior(fills)
        best = int(np.argmax(priors + totals))
        unlisted = log_unlisted_weight(
            site.gap, fills, priors, best, forward.departures(best), backward.departures(best)
        )
        # Reads that contradict even the best fill are not of this stretch.
        contradiction = (forward.contradiction(best) + backward.contradiction(best)) / 2
        trust /= trust + (1 - trust) * np.exp(contradiction)
        ratios = log_ratios(
            np.logaddexp(totals, _LOG_IRRELEVANT),
            priors,
            np.logaddexp(unlisted, _LOG_IRRELEVANT + log_unlisted_prior(priors)),
            trust,
        )
        weights = np.append(ratios + priors, log_unlisted_prior(priors))
        likely = weights > np.log(_LIKELY) + np.logaddexp.reduce(weights)
        covered = [
            (forward.confirmed(row, likely[row]) | backward.confirmed(row, likely[row])[::-1])
            & (trust > _SHOWN_TRUST)
            for row in range(len(fills))
        ]
        return EvidenceWeights(ratios, self._least_depths(site, fills, covered), covered, note)

    def _least_depths(self, site: GapSite, fills: Sequence[str], covered: Sequence) -> list[int]:
        """The fewest reads that hold any one residue of each fill, of those that reads cover."""
        left, right = site.left[-SCORED_FLANK:], site.right[:SCORED_FLANK]
        texts = [f"{left}{fill}{right}X" for fill in fills]
        depths = np.split(self._index.depth("".join(texts)), np.cumsum([*map(len, texts)]))
        return [
            int(min(depth[len(left) :][: len(seen)][seen], default=0))
            for depth, seen in zip(depths, covered, strict=False)
        ]

    def depth(self, scaffold: Scaffold, fills: Sequence[str]) -> tuple[int, ...]:
        """The reads that hold each known residue. `fills` has one fill a gap, or ""."""
        sequence, spans = _joined(scaffold, fills)
        inside = [place for start, stop in spans for place in range(start, stop)]
        return tuple(np.delete(self._index.depth(sequence), inside).tolist())

    def stack(self, scaffold: Scaffold, fills: Sequence[str], gap_index: int) -> ReadStack:
        """The reads under one of `fills`."""
        whole, spans = _joined(scaffold, fills)
        offset = max(spans[gap_index][0] - _STACK_FLANK, 0)
        start, stop = (edge - offset for edge in spans[gap_index])
        sequence = whole[offset : offset + stop + _STACK_FLANK]
        reads = [
            read
            for read in align_reads(self._index, sequence)
            if read.columns[0] < stop and read.columns[-1] >= start
        ]
        shown = sorted(reads[:_STACK_READS], key=lambda read: (read.columns[0], read.columns[-1]))
        return ReadStack(sequence, start, stop, tuple(shown), len(reads))

    def corrections(self, scaffold: Scaffold, fills: Sequence[str]) -> list[Correction]:
        """Known residues that the reads consistently spell otherwise, left to right."""
        sequence, spans = _joined(scaffold, fills)
        return suggest(scaffold, sequence, spans, survey(self._index, sequence))


def _known(flank: str) -> str:
    """The start of a flank that is scored with a fill. Another gap's fill ends it."""
    return "".join(takewhile(str.isupper, flank[:SCORED_FLANK]))


def _joined(scaffold: Scaffold, fills: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """The whole sequence, with X for a missing fill, and where each fill lies in it."""
    sequence, spans, done = "", [], 0
    for gap, fill in zip(scaffold.gaps, fills, strict=True):
        sequence += scaffold.residues[done : gap.position]
        spans.append((len(sequence), len(sequence) + len(fill or "X")))
        sequence, done = sequence + (fill or "X"), gap.position
    return sequence + scaffold.residues[done:], spans
