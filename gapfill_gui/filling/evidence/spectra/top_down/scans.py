"""Which deconvolved scans are a chain's own, and how their masses are to be read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.common.ranges import within
from gapfill_gui.filling.evidence.spectra.top_down.peaks import PeakPool, neighbourhoods
from gapfill_gui.sequences.residues import PROTON
from gapfill_gui.sequences.spectra import Activation, Spectrum

# As shares of a mass: the worst calibration that is put right, how near to the commonest error a
# match must be, and the standard error that is assumed of few matches and is never undercut.
_WORST_CALIBRATION = 30e-6  # by hand
_MATCHED_WITHIN = 8e-6  # by hand
_USUAL_ERROR = 4e-6  # by hand
_LEAST_ERROR = 1e-6  # by hand
# The usual error counts for so many matched ions.
_USUAL_ERROR_WEIGHT = 5  # by hand
# The standard deviation of a normal distribution, in median absolute deviations.
_DEVIATIONS = 1.4826  # derived
# Chance matches are counted this far from the true ions, in Da: whole steps of peptide masses, by
# which no common loss or isotope differs.
_DECOY_STEPS = np.array([-11, -9, -7, -5, 5, 7, 9, 11]) * 1.0005  # by hand
# The log-odds against chance from which a scan is the chain's own, if it is the only one.
_OWN_FROM = 7.0  # by hand
# Precursors within so many Da are taken for one protein's: they are often an isotope or two off.
_SAME_PRECURSOR = 2.2  # by hand


class Reading(NamedTuple):
    """How one file is read for a chain: which `scans`, whether as MH+, and how many ppm too high.

    `evidence` is the log-odds of its matches against chance. At 0 nothing was recognised, and the
    scans are merely those of the commonest precursor.
    """

    name: str
    scans: tuple[int, ...]
    total: int
    protonated: bool
    ppm: float
    relative_error: float
    evidence: float


class ScanFile:
    """The deconvolved scans of one file, with all their masses in one rising row."""

    def __init__(self, name: str, spectra: Sequence[Spectrum]) -> None:
        self.name = name
        self._activations = [spectrum.activation for spectrum in spectra]
        self._precursors = np.array([(s.precursor_mz - PROTON) * (s.charge or 1) for s in spectra])
        masses = np.concatenate([spectrum.mz for spectrum in spectra]).astype(float)
        scans = np.repeat(np.arange(len(spectra)), [len(spectrum.mz) for spectrum in spectra])
        order = np.argsort(masses)
        self._masses, self._scans = masses[order], scans[order]
        self._weights = np.concatenate([_weights(s.intensity) for s in spectra])[order]

    def read(self, ions: Doubles) -> Reading:
        """The reading that best fits some of a chain's ions: as neutral masses, or as MH+."""
        readings = (self._read(ions, protonated) for protonated in (False, True))
        return max(readings, key=lambda reading: reading.evidence)

    def _read(self, ions: Doubles, protonated: bool) -> Reading:
        listed = ions + protonated * PROTON
        which, found = within(self._masses, listed, _WORST_CALIBRATION * listed)
        errors = self._masses[found] / listed[which] - 1
        bias = _commonest(errors, _MATCHED_WITHIN / 2)
        listed = listed * (1 + bias)
        chance = np.mean([self._matches(listed + step) for step in _DECOY_STEPS], axis=0)
        log_odds = _excess_log_odds(self._matches(listed), chance + 1 / len(_DECOY_STEPS))
        own = log_odds > _OWN_FROM + np.log(len(log_odds))
        near = own[self._scans[found]] & (np.abs(errors - bias) < 2 * _MATCHED_WITHIN)
        bias = float(np.median(errors[near])) if near.any() else 0.0
        scatter = _DEVIATIONS * np.median(np.abs(errors[near] - bias)) if near.any() else 0
        weights = [len(set(which[near].tolist())), _USUAL_ERROR_WEIGHT]
        error = max(float(np.average([scatter, _USUAL_ERROR], weights=weights)), _LEAST_ERROR)
        scans = tuple(np.flatnonzero(self._with_fellows(own)).tolist())
        evidence = float(log_odds[own].sum())
        return Reading(self.name, scans, len(own), protonated, bias * 1e6, error, evidence)

    def _matches(self, listed: Doubles) -> NDArray[np.int_]:
        """By scan, how many of these masses it holds."""
        which, found = within(self._masses, listed, _MATCHED_WITHIN * listed)
        count = len(self._precursors)
        return np.bincount(np.unique(which * count + self._scans[found]) % count, minlength=count)

    def _with_fellows(self, own: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Those scans, and the poorer ones of their commonest precursor."""
        precursors = self._precursors
        usual = _commonest(precursors[own] if own.any() else precursors, _SAME_PRECURSOR)
        return own | (np.abs(precursors - usual) <= _SAME_PRECURSOR)

    def fragments(self, reading: Reading) -> tuple[Doubles, Doubles]:
        """The neutral, recalibrated masses of the scans that were chosen, and their weights."""
        taken = np.isin(self._scans, reading.scans)
        masses = self._masses[taken] / (1 + reading.ppm * 1e-6) - reading.protonated * PROTON
        return masses, self._weights[taken]

    def activations(self, reading: Reading) -> set[Activation]:
        return {self._activations[scan] for scan in reading.scans}


@dataclass(frozen=True, eq=False)
class PooledScans:
    """The peaks of a chain's scans, from all files. `by_electrons` is False of collisions alone."""

    pool: PeakPool
    readings: tuple[Reading, ...]
    by_electrons: bool

    @classmethod
    def of(cls, chosen: Sequence[tuple[ScanFile, Reading]]) -> "PooledScans":
        masses, weights = zip(*(file.fragments(reading) for file, reading in chosen), strict=True)
        readings = tuple(reading for _, reading in chosen)
        error = np.average([r.relative_error for r in readings], weights=[*map(len, masses)])
        stated = set().union(*(file.activations(reading) for file, reading in chosen))
        pool = PeakPool(np.concatenate(masses), np.concatenate(weights), float(error))
        return cls(pool, readings, stated != {Activation.HCD})


def _weights(intensity: NDArray[np.float32]) -> Doubles:
    """From 0.5 to 1.5, by rank: intensities differ too much between scans."""
    ranked = np.sort(intensity)
    ranks = ranked.searchsorted(intensity) + ranked.searchsorted(intensity, "right")
    return 0.5 + ranks / (2 * len(intensity))


def _commonest(values: Doubles, reach: float) -> float:
    """The value with the most others within `reach`; 0 if there is none."""
    if not len(values):
        return 0.0
    values = np.sort(values)
    starts, stops = neighbourhoods(values, reach)
    return float(values[np.argmax(stops - starts)])


def _excess_log_odds(seen: NDArray[np.int_], expected: Doubles) -> Doubles:
    """Poisson's log-likelihood ratio of counts above what is expected."""
    above = np.maximum(seen, expected)
    return above * np.log(above / expected) - (above - expected)
