"""De novo reads propose fills and weigh them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

import numpy as np

from gapfill_gui.common.errors import LimitError
from gapfill_gui.filling.evidence.reads.corrections import suggest
from gapfill_gui.filling.evidence.reads.crossing import Crossing
from gapfill_gui.filling.evidence.reads.ownership import NEARBY, Trust, judge
from gapfill_gui.filling.evidence.reads.proposals import Proposer, trimmed_arms
from gapfill_gui.filling.evidence.remainder import (
    log_ratios,
    log_unlisted_prior,
    log_unlisted_weight,
)
from gapfill_gui.filling.results import Correction, ResidueSource
from gapfill_gui.filling.site import EvidenceWeights, GapSite
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.reads.stack import align_reads
from gapfill_gui.reads.survey import CLOSURE, Survey, survey
from gapfill_gui.reads.views import ReadStack
from gapfill_gui.reads.walk import CONTEXT, ReadWalk
from gapfill_gui.sequences.reads import MAX_READS, ReadSet
from gapfill_gui.sequences.types import Scaffold

_LEAST_TRUST = 0.01
# Even the sample's own reads may be of no use at a gap.
_LOG_IRRELEVANT = -4.0
_LIKELY = 0.1

_STACK_FLANK, _STACK_READS = 15, 200
_REMEMBERED = 8


class ReadEvidence:
    """Built once for a sample's reads, whatever the scaffold and the chemistry."""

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
            if len(self._surveys) >= _REMEMBERED:
                self._surveys.clear()
            found = self._surveys[sequence] = survey(self._index, sequence)
        return found

    def _trust(self, site: GapSite) -> Trust:
        return judge(self._survey(site.scaffold), site, len(self._index.codes))

    def _sides(self, site: GapSite) -> list[tuple[ReadWalk, str]]:
        """From each flank in turn: a walk into the gap, and the known residues it must meet."""
        left, right = site.left[-CONTEXT:], site.right[:CONTEXT]
        return [
            (ReadWalk.after(self._index, [start], backward), _known(goal)[:CLOSURE])
            for start, goal, backward in ((left, right, False), (right[::-1], left[::-1], True))
        ]

    def propose(self, site: GapSite) -> Sequence[str]:
        if self._trust(site).chance < _LEAST_TRUST:
            return []
        proposer = Proposer(site)
        forward, backward = (proposer.grow(*side) for side in self._sides(site))
        fills = [*forward.fills, *(fill[::-1] for fill in backward.fills)]
        if forward.sure and forward.sure == backward.sure[::-1]:
            return fills
        starts, ends = trimmed_arms(forward), [arm[::-1] for arm in trimmed_arms(backward)]
        for start, end in proposer.islands(self._index):
            fills += proposer.join([start], [ends[0], ""]) + proposer.join([starts[0], ""], [end])
        return fills + proposer.join(starts, ends)

    def weigh(self, site: GapSite, fills: Sequence[str]) -> EvidenceWeights:
        trust, note = self._trust(site)
        if trust < _LEAST_TRUST:
            return EvidenceWeights.silent(fills, note)
        forward, backward = (Crossing.of(*side, fills) for side in self._sides(site))
        totals, priors = (forward.totals + backward.totals) / 2, site.log_prior(fills)
        best = int(np.argmax(priors + totals))
        ends = forward.departures(best), backward.departures(best)
        unlisted = log_unlisted_weight(
            site.scaffold.gaps[site.gap_index], fills, priors, best, ends
        )
        # Reads that contradict even the best fill are not of this stretch.
        dissent = (forward.dissent(best) + backward.dissent(best)) / 2
        trust /= trust + (1 - trust) * np.exp(dissent)
        ratios = log_ratios(
            np.logaddexp(totals, _LOG_IRRELEVANT),
            priors,
            np.logaddexp(unlisted, _LOG_IRRELEVANT + log_unlisted_prior(priors)),
            trust,
        )
        # A read that touches neither flank may be anything's, unless it makes its fill likely.
        weights = np.append(ratios + priors, log_unlisted_prior(priors))
        likely = weights > np.log(_LIKELY) + np.logaddexp.reduce(weights)
        covered = [
            (forward.shown(row, likely[row]) | backward.shown(row, likely[row])[::-1])
            & (trust > 0.5)
            for row in range(len(fills))
        ]
        return EvidenceWeights(ratios, self._witnesses(site, fills, covered), covered, note)

    def _witnesses(self, site: GapSite, fills: Sequence[str], covered: Sequence) -> list[int]:
        """The fewest reads that hold any one residue of each fill, of those that reads cover."""
        left, right = site.left[-CLOSURE:], site.right[:CLOSURE]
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
    return "".join(takewhile(str.isupper, flank))


def _joined(scaffold: Scaffold, fills: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """The whole sequence, with X for a missing fill, and where each fill lies in it."""
    sequence, spans, done = "", [], 0
    for gap, fill in zip(scaffold.gaps, fills, strict=True):
        sequence += scaffold.residues[done : gap.position]
        spans.append((len(sequence), len(sequence) + len(fill or "X")))
        sequence, done = sequence + (fill or "X"), gap.position
    return sequence + scaffold.residues[done:], spans
