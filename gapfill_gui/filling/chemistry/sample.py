"""The chemistry of a whole sample, from all its gaps, known residues, reads and spectra."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.chemistry.counts import ChemistryCounts
from gapfill_gui.filling.chemistry.gap_masses import log_likelihoods
from gapfill_gui.filling.chemistry.rates import LEVELS, TREATMENT_PRIORS, Rates, Treatment
from gapfill_gui.filling.chemistry.variants import ModificationPrior
from gapfill_gui.filling.mass_target import MassTarget
from gapfill_gui.filling.results import CysteineFinding
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.modifications import CYSTEINE_CHEMISTRIES
from gapfill_gui.sequences.types import Gap, GapMass, Scaffold

# The log-odds that one counted cysteine gives its treatment.
_LOG_ODDS_A_CYSTEINE = 2.5  # by hand
# Reads repeat the same few residues, so a source counts as at most this many sites.
_MOST_SITES = 10  # by hand
# The prior of a reagent that is in no table.
_UNLISTED_REAGENT = 0.005  # by hand
# Alkylation may be incomplete, and a file may mix samples: the common treatments keep this chance.
_LEAST_COMMON = 0.005  # by hand
# Other treatments are dropped below this chance.
_LEAST_KEPT = 0.001  # by hand
# A gap is said to show a treatment that it favours by these log-odds over every other.
_TELLING = 1.0  # by hand

# A scaffold, the index of one of its gaps, and the weight of each segment that homologs hold there.
SurveyedGap = tuple[Scaffold, int, Mapping[str, float]]


@dataclass(frozen=True)
class SampleChemistry:
    """The settings, with a detected treatment in place, and the rates to expect at the gaps.

    A gap whose mass went into `rates` has its own in `rates_without`, worked out from all else:
    its mass must not count twice. `cysteine` is None if the user chose the treatment.
    """

    chemistry: Chemistry
    rates: Rates
    rates_without: tuple[tuple[GapMass, Rates], ...] = ()
    cysteine: CysteineFinding | None = None

    @cached_property
    def _by_mass(self) -> dict[GapMass | None, Rates]:
        return dict(self.rates_without)

    def rates_at(self, gap: Gap) -> Rates:
        # What a mass worked out from an intact mass may hide is weighed with that mass.
        if gap.mass and gap.mass.uncertainty:
            return Rates()
        return self._by_mass.get(gap.mass, self.rates)


def infer_chemistry(
    chemistry: Chemistry, gaps: Iterable[SurveyedGap], counts: Sequence[ChemistryCounts]
) -> SampleChemistry:
    """Bayes' rule over a grid: the cysteine treatment, by the level of each rate."""
    usual = Rates.usual(chemistry)
    if usual.treatments:
        reagents = {t: _UNLISTED_REAGENT for each in counts for t in each.treatments}
        priors = TREATMENT_PRIORS | reagents | TREATMENT_PRIORS
        usual = replace(usual, treatments=tuple(priors.items()))
    by_mass: dict[GapMass, Doubles] = {}
    for scaffold, index, segments in gaps:
        # Scaffolds that repeat a mass repeat one measurement.
        if (mass := scaffold.gaps[index].mass) and mass not in by_mass and segments:
            target = MassTarget(mass, ModificationPrior(scaffold, index, chemistry, usual))
            if (found := log_likelihoods(target, segments)) is not None:
                by_mass[mass] = found
    grid = sum(by_mass.values(), _log_prior(usual, counts))
    rates = _expected(usual, grid)
    without = tuple((mass, _expected(usual, grid - own)) for mass, own in by_mass.items())
    if not usual.treatments:
        return SampleChemistry(chemistry, rates, without)
    treatments, chances = [t for t, _ in usual.treatments], _marginals(grid)[0]
    best = int(chances.argmax())
    telling = sum(_favours(grid, own, best) for own in by_mass.values())
    reason = _reason(treatments[best], telling, counts)
    finding = CysteineFinding(treatments[best], _rounded(chances[best]), reason)
    return SampleChemistry(replace(chemistry, cysteine=finding.treatment), rates, without, finding)


def _log_prior(usual: Rates, counts: Sequence[ChemistryCounts]) -> Doubles:
    """The grid before any gap's mass is seen."""
    priors = dict(usual.treatments) or {None: 1.0}
    of_treatments = np.log([*priors.values()])
    for each in counts:
        if total := each.treatments.total():
            worth = min(_LOG_ODDS_A_CYSTEINE * total, each.most_log_odds)
            of_treatments += [worth * each.treatments[t] / total for t in priors]
    axes = [of_treatments]
    for name, levels in LEVELS.items():
        axis, rates = np.log(levels.priors), np.array(levels.rates)
        for each in counts:
            share, sites = each.shares.get(name, 0), min(each.sites.get(name, 0), _MOST_SITES)
            axis += sites * (share * np.log(rates) + (1 - share) * np.log1p(-rates))
        axes.append(axis)
    return reduce(np.add.outer, axes)


def _marginals(grid: Doubles) -> list[Doubles]:
    """The probabilities along each axis of a grid of log-weights."""
    weights = np.exp(grid - grid.max())
    weights /= weights.sum()
    return [np.einsum(weights, range(grid.ndim), [axis]) for axis in range(grid.ndim)]


def _rounded(rate: float) -> float:
    """To two digits, so that a small edit seldom changes what the other gaps expect."""
    return float(f"{rate:.2g}")


def _expected(usual: Rates, grid: Doubles) -> Rates:
    """The posterior means of whichever rates are inferred."""
    of_treatments, *of_levels = _marginals(grid)
    means = {
        name: _rounded(float(chances @ levels.rates))
        for (name, levels), chances in zip(LEVELS.items(), of_levels, strict=True)
        if getattr(usual, name)
    }
    common = CYSTEINE_CHEMISTRIES.values()
    treatments = tuple(
        (treatment, _rounded(max(chance, _LEAST_COMMON * (treatment in common))))
        for (treatment, _), chance in zip(usual.treatments, of_treatments.tolist(), strict=False)
        if treatment in common or chance >= _LEAST_KEPT
    )
    return replace(usual, treatments=treatments, **means)  # type: ignore[arg-type]


def _favours(grid: Doubles, own: Doubles, treatment: int) -> bool:
    """Whether one gap's log-likelihoods, `own`, tell for a treatment at the likeliest rates."""
    by_treatment = own.reshape(len(own), -1)[:, grid.argmax() % grid[0].size]
    return bool(by_treatment[treatment] - np.delete(by_treatment, treatment).max() > _TELLING)


def _reason(treatment: Treatment, gaps: int, counts: Sequence[ChemistryCounts]) -> str:
    """What shows a treatment, in words; empty if nothing does."""
    parts = [
        f"{count:,} {'cysteine' if count == 1 else 'cysteines'} in {each.source}"
        for each in counts
        if (count := each.treatments[treatment])
    ]
    if gaps:
        parts.append("the mass of 1 gap" if gaps == 1 else f"the masses of {gaps} gaps")
    return " and ".join(parts)
