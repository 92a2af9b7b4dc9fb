"""Fills that reads spell: extended from each flank, and joined where the two do not meet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.evidence.lattice import Lattice
from gapfill_gui.filling.site import GapSite
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.reads.stack import align_reads
from gapfill_gui.reads.walk import ReadWalk
from gapfill_gui.sequences.alphabet import VISIBLE
from gapfill_gui.sequences.limits import MAX_GAP_RESIDUES
from gapfill_gui.sequences.residues import ALPHABET, Codes, encode, merge_isoleucine, spell

# The beam keeps so many sequences, none further than this behind the best in log-probability.
_BEAM_WIDTH = 14  # by hand
_BEAM_MARGIN = 9.0  # by hand
# Reads support residues that have these log-odds. They have run out once no sequence of the beam
# has that much over its last few residues.
_SUPPORTED = 1  # by hand
_RECENT = 3  # by hand
# A partial fill needs this log-probability. The best few are kept, and the best of all also
# without so many of its last residues.
_LEAST_PARTIAL_SCORE = -5.0  # by hand
_PARTIALS = 2  # by hand
_TRIMMED = (1, 2, 3)  # by hand
# A fill of open length ends where this many residues of the far flank follow. They may recur, so
# the search goes on for this many more.
_ARRIVAL = 3  # by hand
_OVERSHOOT = 8  # by hand
_LOG_SURE = np.log(0.5)  # by hand

# Reads that touch neither flank are sought under so many of the listed fills, with these settings
# of `align_reads`, and so many are taken for each.
_PROBED_FILLS = 3  # by hand
_PROBE_SEEDS = 16  # by hand
_PROBE_SCORE = 3.5  # by hand
_PROBE_READS = 2  # by hand

# Middles are borrowed from so many listed fills, give or take these residues at each end if the gap
# has a mass. That mass then suggests so many more.
_LENDING_FILLS = 30  # by hand
_BORROWING_SLACK = range(-2, 3)  # by hand
_MIDDLES_BY_MASS = 30  # by hand
# The most joined fills that are scored, and how many are kept of the first pair of ends, which
# holds the most of what the reads say, and of each other pair.
_MOST_JOINED = 1200  # by hand
_KEPT_OF_FIRST_JOIN = 24  # by hand
_KEPT_OF_OTHER_JOINS = 4  # by hand


@dataclass
class Extension:
    """What the reads spell from one flank, in the direction of the walk.

    `fills` meet the gap's length and mass, and `sure` is one that is more likely than not, if any
    is. `partials` are as far as the reads lead, each with a score, and `firm` is the longest of
    them that is more likely than not.
    """

    sure: str = ""
    firm: str = ""
    fills: list[str] = field(default_factory=list)
    partials: dict[str, float] = field(default_factory=dict)

    def best_partials(self) -> list[str]:
        """The best few partial fills; the best without its weak end; the firm one; and none."""
        chosen: list[str] = []
        for partial in sorted(self.partials, key=lambda partial: -self.partials[partial]):
            if len(chosen) < _PARTIALS and not any(other.startswith(partial) for other in chosen):
                chosen.append(partial)
        shorter = [partial[:-cut] for partial in chosen[:1] for cut in _TRIMMED]
        return list(dict.fromkeys([*chosen, *shorter, self.firm, ""]))


@dataclass(frozen=True)
class _ReadBeam:
    """Partial fills, best first.

    `residues` and their `log_odds` are [fill, place]. `scores` are the fills' log-probabilities,
    and `remaining` the mass that each has still to make up, if the gap has one.
    """

    residues: Codes
    log_odds: Doubles
    scores: Doubles
    remaining: Doubles

    @property
    def out_of_reads(self) -> bool:
        if not len(self.scores):
            return True
        recent = self.log_odds[:, -_RECENT:].sum(axis=1)
        return self.log_odds.shape[1] > _RECENT and recent.max() < _SUPPORTED

    def partials(self, texts: Sequence[str]) -> dict[str, float]:
        """Those that are likely enough and end on a supported residue, with a score."""
        good = (self.log_odds[:, -1] > _SUPPORTED) & (self.scores > _LEAST_PARTIAL_SCORE)
        rows = np.flatnonzero(good).tolist()
        return {texts[row]: self.log_odds[row].sum() + self.scores[row] for row in rows}


class Proposer:
    """Finds fills in the reads that suit one gap's length and mass."""

    def __init__(self, site: GapSite) -> None:
        self._site, gap = site, site.gap
        self._least, self._most = gap.lengths or (1, MAX_GAP_RESIDUES)
        self._target = site.target
        self._lattice = Lattice.of(self._target) if self._target else None
        self._open_ended = not gap.mass and not gap.length

    def extend(self, walk: ReadWalk, far_flank: str) -> Extension:
        """A beam search through the reads towards `far_flank`, all in the walk's direction."""
        found, goal = Extension(), merge_isoleucine(far_flank[:_ARRIVAL])
        mass = np.array([self._target.value if self._target else 0])
        beam = _ReadBeam(np.empty((1, 0), np.uint8), np.zeros((1, 0)), np.zeros(1), mass)
        for _ in range(self._most + len(goal) if self._open_ended else self._most):
            beam, parents = self._grown(beam, walk)
            if beam.out_of_reads:
                break
            texts = [spell(row) for row in beam.residues]
            finished = self._finished(texts, beam.remaining, goal)
            found.fills += filter(None, finished)
            found.partials |= beam.partials(texts)
            if texts[0] in found.partials and beam.scores[0] > _LOG_SURE:
                found.firm = texts[0]
            if self._open_ended:
                if len(goal) == _ARRIVAL and goal in texts[0][:-_OVERSHOOT]:
                    break
            elif texts[0] in finished and beam.scores[0] > _LOG_SURE:
                found.sure = texts[0]
            walk = walk.step(parents, beam.residues[:, -1])
        return found

    def _grown(self, beam: _ReadBeam, walk: ReadWalk) -> tuple[_ReadBeam, np.ndarray]:
        """The beam one residue on, and the row of the old beam that each fill comes from."""
        scores = beam.scores[:, None] + walk.log_probabilities[:, VISIBLE]
        remaining = np.zeros_like(scores)
        if self._target and self._lattice:
            remaining = beam.remaining[:, None] - self._target.forms.masses[VISIBLE]
            scores[~self._lattice.reachable(remaining)] = -np.inf
        kept = np.argsort(-scores, axis=None, kind="stable")[:_BEAM_WIDTH]
        kept = kept[scores.flat[kept] > scores.max() - _BEAM_MARGIN]
        parents, columns = np.divmod(kept, len(VISIBLE))
        codes = VISIBLE[columns]
        grown = _ReadBeam(
            np.column_stack([beam.residues[parents], codes]),
            np.column_stack([beam.log_odds[parents], walk.log_odds[parents, codes]]),
            scores.flat[kept],
            remaining.flat[kept],
        )
        return grown, parents

    def _finished(self, texts: list[str], remaining: Doubles, goal: str) -> list[str]:
        """The fills among a beam's texts: by mass, by length, or by reaching the far flank."""
        if self._lattice:
            return [texts[row] for row in np.flatnonzero(self._lattice.complete(remaining))]
        if not self._open_ended:
            return texts if len(texts[0]) == self._most else []
        if goal:
            return [text[: -len(goal)] for text in texts if text.endswith(goal)]
        return texts[:_PARTIALS]

    def around_inner_reads(self, index: ReadIndex) -> Iterator[tuple[str, str]]:
        """Starts and ends of fills, where a read resembles a listed fill but touches no flank."""
        for fill in self._site.fills[:_PROBED_FILLS]:
            for read in align_reads(index, fill, _PROBE_SEEDS, _PROBE_SCORE)[:_PROBE_READS]:
                first, last = read.columns[0], read.columns[-1]
                if first >= 0 and last < len(fill):
                    yield fill[:first] + read.residues, read.residues + fill[last + 1 :]

    def join(self, starts: Sequence[str], ends: Sequence[str]) -> list[str]:
        """The likeliest fills with one of `starts` and one of `ends`, either of which may be ""."""
        pairs = [(start, end) for start, end in product(starts, ends) if start or end]
        groups = [
            self._fitting([start + middle + end for middle in self._middles(start, end)])
            for start, end in pairs
        ]
        # The reads of a single protease meet end to end, however unlikely homologs find that.
        abutting = self._fitting([start + end for start, end in pairs if start and end])
        if not any(groups):
            return abutting
        share = _MOST_JOINED // len([group for group in groups if group])
        groups = [group[:share] for group in groups]
        fills = [fill for group in groups for fill in group]
        priors = dict(zip(fills, self._site.log_prior(fills), strict=True))
        first, *others = (sorted(group, key=lambda fill: -priors[fill]) for group in groups)
        kept = (fill for group in others for fill in group[:_KEPT_OF_OTHER_JOINS])
        return [*first[:_KEPT_OF_FIRST_JOIN], *kept, *abutting]

    def _middles(self, start: str, end: str) -> list[str]:
        """What the listed fills hold between such ends, then what the mass or length allows."""
        slack = _BORROWING_SLACK if self._target else [0]
        cuts = [(len(start) + a, len(end) + b) for a, b in product(slack, slack)]
        borrowed = [
            fill[before : len(fill) - after]
            for fill in self._site.fills[:_LENDING_FILLS]
            for before, after in cuts
            if before >= 0 and 0 <= after < len(fill) - before
        ]
        if self._target and self._lattice:
            remaining = self._target.value - self._target.forms.masses[encode(start + end)].sum()
            return [*self._lattice.likeliest(remaining, _MIDDLES_BY_MASS), *borrowed]
        first = next(iter(borrowed), "G" * (self._least - len(start + end)))
        changed = (first[:i] + r + first[i + 1 :] for i in range(len(first)) for r in ALPHABET)
        return ["", *borrowed, *changed]

    def _fitting(self, fills: Sequence[str]) -> list[str]:
        """Those of the gap's length and mass, each once."""
        merged = dict.fromkeys(map(merge_isoleucine, fills))
        fills = [fill for fill in merged if self._least <= len(fill) <= self._most and fill]
        if self._target and fills:
            return [fills[row] for row in np.flatnonzero(self._target.likelihoods(fills))]
        return fills
