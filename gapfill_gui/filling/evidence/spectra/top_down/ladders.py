"""Where a chain's bonds lie among the peaks: each terminus's ladder of ions, and its shifts.

A ladder is shifted by all that its ions hold and the scaffold does not say: a gap with no mass, a
misread residue, a modification, or the absence of a part of the chain. Shifts are proposed by
cross-correlation, and chosen by the Viterbi algorithm.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, permutations
from typing import NamedTuple

import numpy as np

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.evidence.spectra.chain import SERIES, B, C, Chain, Y, Z
from gapfill_gui.filling.evidence.spectra.ions import BELOW_ANY_RESIDUE, Side
from gapfill_gui.filling.evidence.spectra.top_down.peaks import neighbourhoods, sums_between
from gapfill_gui.filling.evidence.spectra.top_down.scans import PooledScans
from gapfill_gui.sequences.residues import HYDROGEN, ISOTOPE_STEP

# The chance that a bond gives each ion, with electrons and with collisions alone. A z ion often
# gains a hydrogen atom.
_HEAVY_Z = Z._replace(added=Z.added + HYDROGEN)
_WITH_ELECTRONS = {B: 0.08, C: 0.35, Y: 0.1, Z: 0.3, _HEAVY_Z: 0.15}  # by hand
_WITH_COLLISIONS = {B: 0.3, Y: 0.3}  # by hand
# Electrons were used if c and z have this share of the unshifted ions' surprise, in which what the
# file states counts for so much.
_ELECTRON_SHARE = 0.25  # by hand
_ACTIVATION_WORTH = 10  # by hand
# How a deconvolved mass may be off, in Da, and how often.
_SLIPS = {0.0: 0.9, ISOTOPE_STEP: 0.05, -ISOTOPE_STEP: 0.05}  # by hand
# In log-odds: what a run of bonds must earn where it is expected, and at any other shift, of which
# there are about a million.
_UNSHIFTED_COST = 4.0  # by hand
_SHIFTED_COST = 18.0  # by hand
# Any real ladder spells a few of another protein's residues, however sure each of its ions is. So
# a bond earns in full only what one residue tells, and this share of the rest.
_A_RESIDUE = 2.5  # by hand
_BEYOND_A_RESIDUE = 0.25  # by hand
# Shifts are sought for runs of so many bonds, among so many of the least crowded peaks, unless each
# half of the run earns this much a bond as it stands.
_TILES = (16, 64)  # by hand
_VOTING_PEAKS = 1000  # by hand
_WELL_MATCHED = 1.5  # by hand
# In Da: the most by which a modification, such as a glycan, shifts a ladder, and by which a
# scaffold's surplus residues do.
_LARGEST_SHIFT = 3000  # by hand
_LARGEST_LOSS = 600  # by hand
# In Da: shifts this near are the same.
SAME_SHIFT = 0.1  # by hand


class Run(NamedTuple):
    """Bonds from `start` to before `stop` whose ions weigh `shift` Da more than the scaffold says.

    `score` is their log-odds against chance, and `margin` against their being ions of another
    series, or another isotope.
    """

    start: int
    stop: int
    shift: float
    score: float
    margin: float = np.inf


@dataclass(frozen=True, eq=False)
class Ladder:
    """By bond, the mass of the residues on one `side` as the peaks have it, or NaN if unknown.

    `runs` are the stretches that the peaks show, outward from the terminus, and their bonds are
    counted from it too.
    """

    side: Side
    masses: Doubles
    runs: tuple[Run, ...]

    def bond(self, outward: int) -> int:
        """The bond that is so many from the ladder's terminus."""
        return outward if self.side is Side.LEFT else len(self.masses) - 1 - outward


class LadderSearch:
    """The search for one side's ladder. Its arrays run outward from that side's terminus."""

    def __init__(self, chain: Chain, scans: PooledScans, side: Side) -> None:
        self._side, self._pool = side, scans.pool
        self._outward = slice(None, None, 1 if side is Side.LEFT else -1)
        self._held = chain.held(side)[self._outward]
        self._blocks = chain.open_gaps(side)[self._outward]
        self._link_errors = chain.errors[self._outward]
        self._proline = chain.before_proline[self._outward]
        chances = _WITH_ELECTRONS if _has_electron_ions(chain, scans) else _WITH_COLLISIONS
        self._series = {series: each for series, each in chances.items() if series.side is side}

    def ladder(self) -> Ladder:
        unshifted = self._log_odds(self._held)
        shifts = np.array([0, *self._proposed_shifts(unshifted)])
        runs = self._plausible(self._best_runs(shifts))
        runs = [self._refined(run) if run.shift else run for run in runs]
        # Beyond a run its shift is taken to hold, as far as the gaps have masses.
        held = np.where(self._blocks == 0, self._held, np.nan)
        for block, inside in groupby(runs, key=lambda run: self._blocks[run.start]):
            for number, run in enumerate(inside):
                is_first = number == 0 and (block > 0 or run.shift < -_LARGEST_LOSS)
                later = (np.arange(len(held)) >= run.start) | is_first
                later &= self._blocks == block
                held[later] = self._held[later] + run.shift
        return Ladder(self._side, self._recalibrated(held)[self._outward], tuple(runs))

    def log_odds_by_bond(self, masses: Doubles) -> Doubles:
        """Of these masses on this side, [..., bond], with bonds left to right. 0 for NaN."""
        log_odds = self._log_odds(masses[..., self._outward])[..., self._outward]
        return np.where(np.isnan(masses), 0, log_odds)

    def _log_odds(self, held: Doubles) -> Doubles:
        """Of a bond at each of these masses, [..., bond], before anything is fitted."""
        total = np.zeros(held.shape)
        for series, chance in self._series.items():
            odds = sum(
                share * self._pool.match(held + series.added + slip).odds
                for slip, share in _SLIPS.items()
            )
            seen = np.log(1 - chance + chance * odds)
            total += np.where(series.by_electrons & self._proline, 0, seen)
        return total

    def _tiles(self) -> Iterator[slice]:
        for block in range(self._blocks[-1] + 1):
            first, last = self._blocks.searchsorted([block, block + 1]).tolist()
            for size in _TILES:
                for start in range(first, last, size):
                    yield slice(max(min(start, last - size), first), min(start + size, last))
                if last - first <= size:
                    break

    def _proposed_shifts(self, unshifted: Doubles) -> list[float]:
        pool = self._pool
        voters = np.argsort(pool.crowding, kind="stable")[:_VOTING_PEAKS]
        masses = pool.masses[voters]
        votes, reach = pool.surprise(masses), 2 * pool.error(masses)
        found: list[float] = []
        for tile in self._tiles():
            halves = np.array_split(unshifted[tile], 2)
            if all(half.sum() > _WELL_MATCHED * len(half) for half in halves[:2]):
                continue
            differences = (masses - self._held[tile, None]).ravel()
            order = np.argsort(differences)
            differences, voter = differences[order], order % len(voters)
            starts, stops = neighbourhoods(differences, reach[voter])
            totals = sums_between(votes[voter], starts, stops)
            if totals[best := int(totals.argmax())] > _SHIFTED_COST:
                difference = float(np.median(differences[starts[best] : stops[best]]))
                found += [difference - series.added for series in self._series]
        return sorted({round(shift, 3) for shift in found})

    def _best_runs(self, shifts: Doubles) -> list[Run]:
        """The runs, each at one of `shifts` and within one block, that earn most beyond cost."""
        log_odds = self._log_odds(self._held + shifts[:, None]).T
        log_odds -= (1 - _BEYOND_A_RESIDUE) * (log_odds - _A_RESIDUE).clip(0)
        costs = np.full(log_odds.shape, _SHIFTED_COST)
        costs[self._blocks == 0, 0] = _UNSHIFTED_COST
        # By shift, the best path that is in a run, and where that began. By bond, the best so far.
        inside, began = np.full(len(shifts), -np.inf), np.zeros(len(shifts), int)
        best, ending = 0.0, list[tuple[int, int] | None]()
        for bond, earned in enumerate(log_odds):
            if bond and self._blocks[bond] != self._blocks[bond - 1]:
                inside[:] = -np.inf
            entering = best - costs[bond]
            began[entering > inside] = bond
            inside = np.maximum(inside, entering) + earned
            state = int(inside.argmax())
            ending.append((int(began[state]), state) if inside[state] > best else None)
            best = max(best, float(inside[state]))
        runs, stop = list[Run](), len(ending)
        while stop:
            if last := ending[stop - 1]:
                start, state = last
                score = float(log_odds[start:stop, state].sum())
                runs.append(Run(start, stop, float(shifts[state]), score))
            stop = last[0] if last else stop - 1
        return runs[::-1]

    def _plausible(self, runs: list[Run]) -> list[Run]:
        """The strongest run, and on each side of it those that can be of the same ladder."""
        main = max(range(len(runs)), key=lambda at: runs[at].score, default=0)
        kept = runs[main : main + 1]
        for run in runs[main + 1 :]:
            if self._may_follow(kept[-1], run):
                kept.append(run)
        for run in reversed(runs[:main]):
            if self._may_follow(run, kept[0]):
                kept.insert(0, run)
        return kept

    def _may_follow(self, first: Run, second: Run) -> bool:
        change = second.shift - first.shift
        if self._blocks[first.start] != self._blocks[second.start]:
            return change > -SAME_SHIFT
        if abs(change) > SAME_SHIFT and second.score < _SHIFTED_COST:
            return False
        # Internal fragments make ladders too, which lack the first residues of the true one.
        lacking = self._held + first.shift
        is_internal = (np.abs(lacking[lacking > BELOW_ANY_RESIDUE] + change) < SAME_SHIFT).any()
        return -_LARGEST_LOSS < change < _LARGEST_SHIFT and not is_internal

    def _residuals(self, held: Doubles) -> tuple[float, float]:
        """The weighted sum of the errors of the peaks at some bonds, and the sum of the weights."""
        ions = held + np.array([[series.added] for series in self._series])
        peaks, odds = self._pool.match(ions)
        found = self._pool.masses[peaks]
        seen = np.array([[chance] for chance in self._series.values()]) * odds
        weights = seen / (1 + seen) / self._pool.error(found) ** 2
        return float(np.nansum(weights * (found - ions))), float(weights.sum())

    def _refined(self, run: Run) -> Run:
        """Centred on its peaks, as the series and the isotope that suit them best."""
        held = self._held[run.start : run.stop]
        errors, weight = self._residuals(held + run.shift)
        shift = run.shift + (errors / weight if weight else 0)
        mistakes = [a.added - b.added for a, b in permutations(self._series, 2)]
        shifts = shift + np.array([0, ISOTOPE_STEP, -ISOTOPE_STEP, *mistakes])
        scores = self._log_odds(self._held + shifts[:, None])[:, run.start : run.stop].sum(axis=1)
        best = scores.argmax()
        # A z ion's hydrogen and an isotope are the same mistake, to within the peaks' errors.
        rivals = scores[np.abs(shifts - shifts[best]) > SAME_SHIFT]
        return run._replace(shift=float(shifts[best]), margin=float(scores[best] - rivals.max()))

    def _recalibrated(self, held: Doubles) -> Doubles:
        """With the error of each gap's mass taken out, as the known residues beyond it show it."""
        held = held.copy()
        gaps = np.flatnonzero(self._link_errors).tolist()
        for link, following in zip(gaps, [*gaps[1:], len(held)], strict=False):
            if np.isfinite(error := self._link_errors[link]):
                errors, weight = self._residuals(held[link + 1 : following + 1])
                beyond = (np.arange(len(held)) > link) & (self._blocks == self._blocks[link])
                held[beyond] += errors / (weight + error**-2)
        return held


def _has_electron_ions(chain: Chain, scans: PooledScans) -> bool:
    """Whether c and z ions are to be expected: files often do not say."""
    seen = {False: 0.0, True: 0.0}
    seen[scans.by_electrons] = _ACTIVATION_WORTH
    for series in SERIES:
        seen[series.by_electrons] += scans.pool.surprise(chain.ions_of(series)).sum()
    return seen[True] > _ELECTRON_SHARE * sum(seen.values())
