"""Fills that reads spell: grown from each flank, and joined where they do not meet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from gapfill_gui.filling.evidence.lattice import Lattice
from gapfill_gui.filling.mass_target import Doubles, MassTarget
from gapfill_gui.filling.site import GapSite
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.reads.stack import align_reads
from gapfill_gui.reads.walk import ReadWalk
from gapfill_gui.sequences.alphabet import LOG_BACKGROUND, VISIBLE
from gapfill_gui.sequences.limits import MAX_GAP_RESIDUES
from gapfill_gui.sequences.residues import ALPHABET, encode, merge_isoleucine, spell

_BEAM, _BEAM_DEPTH = 14, 9.0
_ARMS, _ARM_DEPTH = 2, 5.0
# A fill of open length ends where the far flank's first residues follow, which may recur.
_ARRIVAL, _OVERSHOOT = 3, 8
_SURE = np.log(0.5)
_FINALISTS, _MIDDLES, _KEPT_A_JOIN = 30, 30, 24
_MOST_JOINED = 1200


@dataclass
class Growth:
    """`fills` meet the gap's length and mass. `arms` are how far the reads lead, with its gain.

    `sure` is a fill that the reads spell more likely than not, if there is one.
    """

    sure: str = ""
    fills: list[str] = field(default_factory=list)
    arms: dict[str, float] = field(default_factory=dict)


class Proposer:
    def __init__(self, site: GapSite) -> None:
        self._site, gap = site, site.scaffold.gaps[site.gap_index]
        self._least, self._most = gap.lengths or (1, MAX_GAP_RESIDUES)
        self._target = gap.mass and MassTarget(gap.mass, site.chemistry, not site.left)
        self._lattice = self._target and Lattice.of(self._target)
        self._open_ended = not gap.mass and not gap.length

    def _remaining(self, residues: str) -> float:
        assert self._target
        return self._target.value - self._target.pieces.masses[encode(residues)].sum()

    def grow(self, walk: ReadWalk, goal: str) -> Growth:
        """A beam through the reads, towards the flank `goal`, all in the walk's direction."""
        growth, goal = Growth(), merge_isoleucine(goal[:_ARRIVAL])
        spelled, gains = np.empty((1, 0), np.uint8), np.zeros((1, 0))
        scores = np.zeros(1)
        remaining = np.array([self._target.value if self._target else 0])
        for length in range(1, self._most + 1 + self._open_ended * len(goal)):
            options = scores[:, None] + (walk.gains[:, :-1] + LOG_BACKGROUND)[:, VISIBLE]
            if self._target and self._lattice:
                after = remaining[:, None] - self._target.pieces.masses[VISIBLE]
                options[~self._lattice.reachable(after)] = -np.inf
            kept = np.argsort(-options, axis=None, kind="stable")[:_BEAM]
            kept = kept[options.flat[kept] > options.max() - _BEAM_DEPTH]
            parents, columns = np.divmod(kept, len(VISIBLE))
            codes, scores = VISIBLE[columns], options.flat[kept]
            spelled = np.column_stack([spelled[parents], codes])
            gains = np.column_stack([gains[parents], walk.gains[parents, codes]])
            # Where the reads run out, `join` takes over.
            if not len(kept) or (length > 3 and gains[:, -3:].sum(axis=1).max() < 1):
                break
            texts = [spell(row) for row in spelled]
            for row in np.flatnonzero((gains[:, -1] > 1) & (scores > -_ARM_DEPTH)):
                growth.arms[texts[row]] = gains[row].sum() + scores[row]
            if self._lattice:
                remaining = after[parents, columns]
            growth.fills += (finished := self._finished(texts, remaining, goal))
            if texts[0] in finished and scores[0] > _SURE and not self._open_ended:
                growth.sure = texts[0]
            if self._open_ended and len(goal) == _ARRIVAL and goal in texts[0][:-_OVERSHOOT]:
                break
            walk = walk.step(parents, codes)
        growth.fills = [fill for fill in growth.fills if fill]
        return growth

    def _finished(self, texts: list[str], remaining: Doubles, goal: str) -> list[str]:
        """The fills among a beam's texts: by mass, by length, or by reaching the far flank."""
        if self._lattice:
            return [texts[row] for row in np.flatnonzero(self._lattice.complete(remaining))]
        if not self._open_ended:
            return texts if len(texts[0]) == self._most else []
        if goal:
            return [text[: -len(goal)] for text in texts if text.endswith(goal)]
        return texts[:_ARMS]

    def islands(self, index: ReadIndex) -> Iterator[tuple[str, str]]:
        """Starts and ends of fills, where a read resembles a finalist but touches no flank."""
        for fill in self._site.fills[:3]:
            for read in align_reads(index, fill, most=16, least_score=3.5)[:2]:
                first, last = read.columns[0], read.columns[-1]
                if first >= 0 and last < len(fill):
                    yield fill[:first] + read.residues, read.residues + fill[last + 1 :]

    def join(self, starts: Sequence[str], ends: Sequence[str]) -> list[str]:
        """The likeliest fills with one of `starts` and one of `ends`, either of which may be ""."""
        groups = [
            self._fitting([start + middle + end for middle in self._middles(start, end)])
            for start, end in product(starts, ends)
            if start or end
        ]
        share = _MOST_JOINED // max(sum(map(bool, groups)), 1)
        groups = [group[:share] for group in groups]
        fills = [fill for group in groups for fill in group]
        if not fills:
            return []
        priors = dict(zip(fills, self._site.log_prior(fills), strict=True))
        ranked = (sorted(group, key=lambda fill: -priors[fill]) for group in groups)
        # The first pair keeps the most of what the reads say.
        return [
            fill for n, group in enumerate(ranked) for fill in group[: 4 if n else _KEPT_A_JOIN]
        ]

    def _middles(self, start: str, end: str) -> list[str]:
        """What the finalists hold between such ends, then what the mass or length allows."""
        slack = range(-2, 3) if self._target else [0]
        cuts = [(len(start) + a, len(end) + b) for a, b in product(slack, slack)]
        borrowed = [
            fill[before : len(fill) - after]
            for fill in self._site.fills[:_FINALISTS]
            for before, after in cuts
            if before >= 0 and 0 <= after < len(fill) - before
        ]
        if self._lattice:
            return [*self._lattice.likeliest(self._remaining(start + end), _MIDDLES), *borrowed]
        first = next(iter(borrowed), "G" * (self._least - len(start + end)))
        changed = (first[:i] + r + first[i + 1 :] for i in range(len(first)) for r in ALPHABET)
        return ["", *borrowed, *changed]

    def _fitting(self, fills: Sequence[str]) -> list[str]:
        merged = dict.fromkeys(map(merge_isoleucine, fills))
        fills = [fill for fill in merged if self._least <= len(fill) <= self._most and fill]
        if self._target and fills:
            return [fills[row] for row in np.flatnonzero(self._target.likelihoods(fills))]
        return fills


def trimmed_arms(growth: Growth) -> list[str]:
    """The best few arms; the best also without its weak end; and none."""
    chosen: list[str] = []
    for arm in sorted(growth.arms, key=lambda arm: -growth.arms[arm]):
        if len(chosen) < _ARMS and not any(other.startswith(arm) for other in chosen):
            chosen.append(arm)
    shorter = [arm[:-cut] for arm in chosen[:1] for cut in (1, 2, 3)]
    return list(dict.fromkeys([*chosen, *shorter, ""]))
