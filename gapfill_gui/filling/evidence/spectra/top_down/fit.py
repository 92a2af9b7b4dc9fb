"""A sample's deconvolved scans laid along one scaffold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from gapfill_gui.filling.chemistry.rates import TREATMENT_PRIORS
from gapfill_gui.filling.evidence.spectra.chain import SERIES, Chain
from gapfill_gui.filling.evidence.spectra.ions import BELOW_ANY_RESIDUE, Side
from gapfill_gui.filling.evidence.spectra.top_down.bonds import BondModel, Halves
from gapfill_gui.filling.evidence.spectra.top_down.ladders import Ladder, LadderSearch, Run
from gapfill_gui.filling.evidence.spectra.top_down.scans import PooledScans, Reading, ScanFile
from gapfill_gui.filling.evidence.spectra.top_down.w_ions import WIonReader
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.types import GapMass, Scaffold

# The log-odds from which a shifted run alone shows that scans are the scaffold's.
_OWN_FROM = 40.0  # by hand
# The margin of a run from which it measures a gap, and the most bonds by which it may stop short.
_MEASURING_FROM = 4.0  # by hand
_SHORT_OF_GAP = 8  # by hand
# A measured mass is good to so many standard errors of one of the fragments behind it.
_MEASURED_WITHIN = 2  # by hand
_MEASURED_DECIMALS = 4  # by hand
# The reagent on the cysteines changes for one that fits this many times better.
_BETTER_TREATMENT = 1.1  # by hand


@dataclass(frozen=True, eq=False)
class ChainFit:
    """The scans that are a chain's own, and where its two ladders lie among their peaks."""

    chain: Chain
    scans: PooledScans
    ladders: Mapping[Side, Ladder]

    @cached_property
    def _halves(self) -> Halves:
        return {side: ladder.masses for side, ladder in self.ladders.items()}

    @cached_property
    def model(self) -> BondModel:
        return BondModel(self.chain, self.scans.pool, self._halves)

    @cached_property
    def w_ions(self) -> WIonReader:
        return WIonReader(self.chain, self.scans, self._halves)

    def gap_mass(self, gap_index: int) -> GapMass | None:
        """What a gap weighs by the ladder that shows it best, if one shows both of its flanks."""
        link, found = self.chain.gap_links[gap_index], []
        for ladder in self.ladders.values():
            inner, outer = sorted(map(ladder.bond, (link, link + 1)))
            before = [run for run in ladder.runs if inner - _SHORT_OF_GAP < run.stop <= outer]
            after = [run for run in ladder.runs if inner < run.start <= outer + _SHORT_OF_GAP]
            if after and (before or inner < _SHORT_OF_GAP):
                margin = min(run.margin for run in (after[0], *before[-1:]))
                masses = ladder.masses[[ladder.bond(inner), ladder.bond(outer)]]
                if margin > _MEASURING_FROM and masses[1] - masses[0] > BELOW_ANY_RESIDUE:
                    found.append((margin, masses[1] - masses[0], masses[1]))
        if not found:
            return None
        _, mass, heavier = max(found)
        error = _MEASURED_WITHIN * self.scans.pool.error(heavier)
        return GapMass(round(float(mass), _MEASURED_DECIMALS), _MEASURED_DECIMALS, float(error))

    @property
    def runs(self) -> list[Run]:
        return [run for ladder in self.ladders.values() for run in ladder.runs]


def fit_chain(
    files: Sequence[ScanFile], scaffold: Scaffold, chemistry: Chemistry
) -> ChainFit | None:
    """None if no scans are the scaffold's own."""
    chain, readings = _best_treated(files, scaffold, chemistry)
    pairs = list(zip(files, readings, strict=True))
    # With gaps of no mass near both termini, only the ladders can tell whose the scans are.
    recognised = [pair for pair in pairs if pair[1].evidence]
    for chosen in [recognised] if recognised else [[pair] for pair in pairs]:
        scans = _pooled(tuple(chosen))
        fit = ChainFit(chain, scans, {s: LadderSearch(chain, scans, s).ladder() for s in Side})
        if recognised or any(run.score > _OWN_FROM for run in fit.runs):
            return fit
    return None


@lru_cache(maxsize=1)
def _pooled(chosen: tuple[tuple[ScanFile, Reading], ...]) -> PooledScans:
    return PooledScans.of(chosen)


def _best_treated(
    files: Sequence[ScanFile], scaffold: Scaffold, chemistry: Chemistry
) -> tuple[Chain, list[Reading]]:
    """A whole chain is often sprayed without the reagent that its digest was given."""
    others = TREATMENT_PRIORS if chemistry.detect_cysteine else [None]
    treatments = [chemistry.cysteine, *(others if "C" in scaffold.residues else [])]
    tried: list[tuple[float, Chain, list[Reading]]] = []
    for treatment in dict.fromkeys(treatments):
        chain = Chain.of(scaffold, replace(chemistry, cysteine=treatment))
        ions = np.concatenate([chain.ions_of(series) for series in SERIES])
        readings = [file.read(ions) for file in files]
        evidence = np.sum([reading.evidence for reading in readings])
        tried.append((evidence / (_BETTER_TREATMENT if tried else 1), chain, readings))
    return max(tried, key=lambda each: each[0])[1:]
