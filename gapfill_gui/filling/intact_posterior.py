"""Weighing fills against the ordinary explanations of an intact mass.

The probability of a fill for each gap, together with a form of the molecule, is the product of
their priors if they meet the mass. Two more hypotheses keep their share: that the true fills are
not among those listed, and that the mass is off for a reason that no form holds.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gapfill_gui.common.probabilities import Doubles, normal_density
from gapfill_gui.filling.completion import complete
from gapfill_gui.filling.intact import IntactMass, as_weighed, hinge
from gapfill_gui.filling.intact_forms import Forms, nearest_declared, without_slight_changes
from gapfill_gui.filling.results import SURE, Candidate, GapResult, ScaffoldResult
from gapfill_gui.sequences.modifications import Modification
from gapfill_gui.sequences.types import Gap, Scaffold

# All set by hand. The width of the beam over the gaps:
_KEPT_COMBINATIONS = 3000
# The chance that a known residue is wrong or a change is not among the forms, and the half-width
# of the Cauchy distribution of the error that follows, in Da.
_UNEXPLAINED, _UNEXPLAINED_SPREAD_DA = 0.25, 60.0
# How far an unlisted fill is from the first one's mass: for each residue that is likely to be
# wrong, and more if its length is free.
_SUBSTITUTION_DA, _FREE_LENGTH_DA = 45.0, 300.0
# Peptide masses cluster near whole numbers, within a window about this wide on each side.
_CLUSTER_DA = 1 / 6
# Fills whose masses round alike to this many decimals are one choice to an intact mass.
_SAME_MASS_DECIMALS = 2
# The most that an intact mass can make of a fill that was not sure without it, and the most that
# it leaves to an inferred fill while it does not agree.
MOST_BY_MASS = 0.89
# Below this probability, a combination that meets the mass is one of too many to be shown for it.
_COMBINED_FROM = 0.05
# How many pairs of a combination and a form are gathered into readings.
_ROWS_READ = 300

# A fill for each gap of each chain.
Fills = tuple[tuple[Candidate, ...], ...]


@dataclass(frozen=True)
class FilledChain:
    """A chain's ranked fills, and the accepted fill of each gap that has one."""

    result: ScaffoldResult
    accepted: Sequence[Candidate | None]

    def reopened(self) -> "FilledChain":
        """With every gap open that has a listed fill."""
        pairs = zip(self.accepted, self.result.gaps, strict=True)
        return FilledChain(self.result, [None if gap.candidates else fill for fill, gap in pairs])

    @property
    def firsts(self) -> tuple[Candidate, ...]:
        """The accepted or else the first fill of each gap."""
        pairs = zip(self.accepted, self.result.gaps, strict=True)
        return tuple(fill or found.candidates[0] for fill, found in pairs)


@dataclass(frozen=True)
class Reading:
    """Fills and a form that together meet the mass, and how far they are from it, in Da.

    `probability` includes the fills that weigh the same to within the tolerance, and the forms that
    differ by 1 Da.
    """

    fills: Fills
    form: IntactMass
    probability: float
    error: float


class _Options:
    """One gap's fills in classes that an intact mass cannot tell apart, likeliest first.

    By class: its `best` fill, that fill's share of it, its `masses`, and its `chances`, which add
    up to `listed`. Classes with equal `sites` allow the molecule the same forms.
    """

    def __init__(
        self, scaffold: Scaffold, gap: Gap, fills: Sequence[Candidate], intact: IntactMass
    ) -> None:
        def sites(fill: Candidate) -> tuple[object, ...]:
            first = fill.sequence[0] if gap.position == 0 else ""
            last = fill.sequence[-1] if gap.position == len(scaffold.residues) else ""
            return fill.sequence.count("C"), first, last

        classes: dict[object, list[Candidate]] = defaultdict(list)
        for fill in fills:
            classes[round(intact.weigh(fill), _SAME_MASS_DECIMALS), sites(fill)].append(fill)
        self.members = list(classes.values())
        self.best = [members[0] for members in self.members]
        self.sites = [sites(fill) for fill in self.best]
        self.masses = intact.molecule.copies * np.array([intact.weigh(fill) for fill in self.best])
        self.chances = np.array([sum(map(_chance, members)) for members in self.members])
        self.best_shares = np.array([_chance(fill) for fill in self.best]) / self.chances
        self.listed = min(float(self.chances.sum()), 1.0)
        # The unlisted fills of a gap of known mass weigh what the listed ones do.
        self.is_weighed = gap.mass is not None
        if self.is_weighed:
            self.chances /= self.listed
        wrong = sum(1 - chance for chance in fills[0].residue_probabilities)
        spread = _SUBSTITUTION_DA * max(wrong, 1) ** 0.5 + (0 if gap.length else _FREE_LENGTH_DA)
        self.is_held = len(fills) == 1 and self.listed == 1
        is_settled = self.is_weighed or self.is_held
        self.unlisted_spread = 0 if is_settled else intact.molecule.copies * spread


def _chance(fill: Candidate) -> float:
    """Never zero, which a class could not be divided by."""
    return max(fill.probability or 0, 1e-30)


class IntactPosterior:
    """What an intact mass says of the fills of a molecule's chains. Every gap must have a fill.

    A gap that has an accepted fill or no probabilities, or that lies past an Fd's end, is held at
    one fill.
    """

    def __init__(
        self, chains: Sequence[FilledChain], intact: IntactMass, digest: Modification | None
    ) -> None:
        self._chains, self._intact = chains, intact
        self._options = [list(_options(chain, intact)) for chain in chains]
        self._gaps = [options for chain in self._options for options in chain]
        self._combine()
        groups = defaultdict(list)
        for row, picks in enumerate(self._picks.tolist()):
            groups[tuple(g.sites[p] for g, p in zip(self._gaps, picks, strict=True))].append(row)
        # For each combination: its forms, how much heavier it is than the combination that they
        # were made for, and the prior of those of them that meet the mass.
        self._forms: dict[int, Forms] = {}
        self._offsets, self._fitting = np.zeros((2, len(self._chances)))
        for rows in groups.values():
            forms = Forms(self._completed(rows[0]), intact, digest)
            self._forms |= dict.fromkeys(rows, forms)
            self._offsets[rows] = self._masses[rows] - self._masses[rows[0]]
            low, high = self._meeting(forms, self._offsets[rows])
            below = np.r_[0, forms.priors.cumsum()]
            self._fitting[rows] = below[high] - below[low]
        self._weigh_hypotheses()

    def _combine(self) -> None:
        """The likeliest combinations of one class a gap, beginning with that of the first fills."""
        chances, masses, shares = np.ones(1), np.zeros(1), np.ones(1)
        picks = np.zeros((1, 0), int)
        for gap in self._gaps:
            joint = np.outer(chances, gap.chances).ravel()
            kept = np.arange(len(joint))
            if len(joint) > _KEPT_COMBINATIONS:
                kept = np.union1d(
                    np.argpartition(-joint, _KEPT_COMBINATIONS)[:_KEPT_COMBINATIONS], 0
                )
            earlier, picked = np.divmod(kept, len(gap.chances))
            chances, masses = joint[kept], masses[earlier] + gap.masses[picked]
            shares = shares[earlier] * gap.best_shares[picked]
            picks = np.column_stack([picks[earlier], picked])
        self._chances, self._masses, self._best_shares, self._picks = chances, masses, shares, picks

    def _weigh_hypotheses(self) -> None:
        """The likelihood of the mass, per Da, under each combination and under unlisted fills."""
        window, forms = self._intact.window, self._forms[0]
        # A tolerance narrower than a cluster of peptide masses rules out no more than a cluster.
        clustering = 1 / min(1.0, window / _CLUSTER_DA)
        cauchy = 1 / (
            np.pi * _UNEXPLAINED_SPREAD_DA * (1 + (forms.errors / _UNEXPLAINED_SPREAD_DA) ** 2)
        )
        unexplained = _UNEXPLAINED * clustering * float(forms.priors @ cauchy)
        variance = max(sum(gap.unlisted_spread**2 for gap in self._gaps), _SUBSTITUTION_DA**2)
        by_chance = clustering * float(forms.priors @ normal_density(forms.errors, variance))
        self._met = (1 - _UNEXPLAINED) / (2 * window)
        self._likelihoods = self._met * self._fitting + unexplained
        self._unlisted_likelihood = (1 - _UNEXPLAINED) * by_chance + unexplained
        unlisted = max(1 - self._chances.sum(), 0)
        self._total = self._chances @ self._likelihoods + unlisted * self._unlisted_likelihood

    def _meeting(self, forms: Forms, offsets: Doubles) -> tuple[np.ndarray, np.ndarray]:
        """For each offset, the half-open range of the forms that then meet the mass."""
        window = self._intact.window
        return (
            np.searchsorted(forms.errors, -window - offsets, side="left"),
            np.searchsorted(forms.errors, window - offsets, side="right"),
        )

    def _fills(self, row: int) -> Fills:
        picks = iter(self._picks[row])
        return tuple(tuple(gap.best[next(picks)] for gap in chain) for chain in self._options)

    def _completed(self, row: int) -> list[Scaffold]:
        pairs = zip(self._chains, self._fills(row), strict=True)
        return [as_weighed(chain.result.scaffold, fills) for chain, fills in pairs]

    @cached_property
    def best(self) -> Fills:
        """The likeliest combination or, if even that is improbable, each gap's likeliest fill."""
        weights = self._chances * self._likelihoods / self._total
        row = int(np.argmax(weights * self._best_shares))
        if weights[row] >= _COMBINED_FROM:
            return self._fills(row)
        return tuple(
            tuple(max(chances, key=chances.__getitem__) for chances in map(self._given_mass, chain))
            for chain in self._options
        )

    def readings(self, count: int) -> list[Reading]:
        """The likeliest ways to meet the mass, each with those that it cannot be told from."""
        weights = self._chances * self._met / self._total
        found = []
        for row in np.argsort(-weights * self._fitting, kind="stable")[:_ROWS_READ].tolist():
            forms, offset = self._forms[row], self._offsets[row]
            for index in range(*self._meeting(forms, offset)):
                error = float(forms.errors[index] + offset)
                found.append((float(weights[row] * forms.priors[index]), error, row, index))
        found.sort(key=lambda each: (-each[0], abs(each[1])))
        # By form: the mass of each gap's fill in a reading, and that reading.
        kept: dict[IntactMass, list[tuple[Doubles, Reading]]] = defaultdict(list)
        for weight, error, row, index in found[:_ROWS_READ]:
            form = self._forms[row].form(index)
            masses = np.array(
                [g.masses[p] for g, p in zip(self._gaps, self._picks[row], strict=True)]
            )
            alike = kept[without_slight_changes(form)]
            for place, (others, reading) in enumerate(alike):
                if (np.abs(masses - others) <= self._intact.window).all():
                    alike[place] = (
                        others,
                        replace(reading, probability=reading.probability + weight),
                    )
                    break
            else:
                alike.append((masses, Reading(self._fills(row), form, weight, error)))
        readings = (reading for alike in kept.values() for _, reading in alike)
        return sorted(readings, key=lambda each: -each.probability)[:count]

    def gap_result(self, chain: int, index: int) -> GapResult:
        """A gap's fills, with the probabilities that they have given the mass."""
        found, gap = self._chains[chain].result.gaps[index], self._options[chain][index]
        return found if gap.is_held else _reweighted(found, self._given_mass(gap))

    def _given_mass(self, gap: _Options) -> dict[Candidate, float]:
        picks, size = self._picks[:, self._gaps.index(gap)], len(gap.chances)
        in_beam = np.bincount(picks, self._chances, size)
        weights = np.bincount(picks, self._chances * self._likelihoods, size)
        weights += (gap.chances - in_beam).clip(0) * self._unlisted_likelihood
        ratios = weights / self._total / gap.chances
        chances = {
            fill: float(_chance(fill) * ratio)
            for members, ratio in zip(gap.members, ratios, strict=True)
            for fill in members
        }
        chances = _short_of_sure(chances)
        return chances if gap.is_weighed or self._is_met else _doubted(chances)

    @cached_property
    def _is_met(self) -> bool:
        """Whether the likeliest combination meets the mass with no more than was declared."""
        row = int(np.argmax(self._chances * self._likelihoods * self._best_shares))
        _, mass = nearest_declared(self._completed(row), self._intact)
        return abs(mass - self._intact.mass) <= self._intact.window


def _options(chain: FilledChain, intact: IntactMass) -> Iterator[_Options]:
    scaffold, results, firsts = chain.result.scaffold, chain.result.gaps, chain.firsts
    cut = hinge(complete(scaffold, firsts).residues) if intact.molecule.is_cut else None
    filled = 0
    for gap, found, accepted, first in zip(
        scaffold.gaps, results, chain.accepted, firsts, strict=True
    ):
        filled += len(first.sequence)
        is_past_cut = cut and gap.position + filled > cut.start
        is_held = accepted or first.probability is None or is_past_cut
        fills = [replace(first, probability=1.0)] if is_held else found.candidates
        yield _Options(scaffold, gap, fills, intact)


def _short_of_sure(chances: dict[Candidate, float]) -> dict[Candidate, float]:
    """Fills' new probabilities, drawn back towards their old ones if the mass made one sure.

    Some wrong fills weigh exactly what an undeclared change adds, as S for A does an oxidation,
    so being sure takes other evidence.
    """
    first = max(chances, key=chances.__getitem__)
    before, after = _chance(first), chances[first]
    if before >= SURE or after <= max(before, MOST_BY_MASS):
        return chances
    trust = max(MOST_BY_MASS - before, 0) / (after - before)
    return {fill: trust * new + (1 - trust) * _chance(fill) for fill, new in chances.items()}


def _doubted(chances: dict[Candidate, float]) -> dict[Candidate, float]:
    """With no fill sure that only homologs bear out.

    They cannot see a mutation, which is one reason for a mass to disagree.
    """
    return {
        fill: chance if fill.reads or fill.spectra else min(chance, MOST_BY_MASS)
        for fill, chance in chances.items()
    }


def _reweighted(found: GapResult, chances: dict[Candidate, float]) -> GapResult:
    """The gap's fills with other probabilities, and their residues' to match."""
    remainder = max(1 - sum(chances.values()), 0.0)
    growth = remainder / max(1 - sum(map(_chance, chances)), 1e-9)
    # By a fill's length, a place in it and a residue: the listed fills' sum, before and after.
    before: dict[tuple[int, int, str], float] = defaultdict(float)
    after = before.copy()
    for fill, chance in chances.items():
        for place, residue in enumerate(fill.sequence):
            before[len(fill.sequence), place, residue] += _chance(fill)
            after[len(fill.sequence), place, residue] += chance

    def reweighted(fill: Candidate) -> Candidate:
        keys = ((len(fill.sequence), *each) for each in enumerate(fill.sequence))
        residues = (
            min(after[key] + growth * max(old - before[key], 0), 1.0)
            for key, old in zip(keys, fill.residue_probabilities, strict=False)
        )
        return replace(fill, probability=chances[fill], residue_probabilities=tuple(residues))

    ranked = sorted(chances, key=lambda fill: -chances[fill])
    return replace(found, candidates=tuple(map(reweighted, ranked)), remainder=remainder)
