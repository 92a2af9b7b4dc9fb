"""Spectra sorted by precursor mass, and their strongest peaks by the fragment each may be."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.ranges import within
from gapfill_gui.filling.evidence.spectra.cleavages import (
    ChargedSpectrum,
    fragment_tolerance,
    precursor_tolerance,
)
from gapfill_gui.filling.mass_target import Doubles
from gapfill_gui.sequences.residues import PROTON, WATER
from gapfill_gui.sequences.spectra import Spectrum

_INDEXED_PEAKS = 50
_USUAL_CHARGES = (2, 3)


class SpectrumIndex:
    """A precursor is a spectrum at one charge; one whose charge is unknown gives two."""

    def __init__(self, spectra: Sequence[Spectrum]) -> None:
        precursors = [
            ((spectrum.precursor_mz - PROTON) * charge - WATER, charge, spectrum)
            for spectrum in spectra
            for charge in ((spectrum.charge,) if spectrum.charge else _USUAL_CHARGES)
        ]
        self._precursors = sorted(precursors, key=lambda precursor: precursor[0])
        self.masses = np.array([mass for mass, _, _ in self._precursors])
        self.activations = np.array([spectrum.activation for _, _, spectrum in self._precursors])
        peaks = [
            spectrum.mz[np.argsort(spectrum.intensity)[-_INDEXED_PEAKS:]]
            for _, _, spectrum in self._precursors
        ]
        owners = np.repeat(np.arange(len(peaks), dtype=np.int32), [*map(len, peaks)])
        seen = np.concatenate([np.empty(0, np.float32), *peaks]) - np.float32(PROTON)
        # A fragment also tells the mass of the rest of its peptide.
        fragments = np.append(seen, (self.masses + WATER).astype(np.float32)[owners] - seen)
        order = np.argsort(fragments)
        self._fragments, self._owners = fragments[order], np.tile(owners, 2)[order]

    def reading(self, precursor: int, electrons: bool, coarse: bool) -> ChargedSpectrum:
        _, charge, spectrum = self._precursors[precursor]
        activation = spectrum.activation or ("ETD" if electrons else "HCD")
        return ChargedSpectrum(spectrum, charge, activation, coarse)

    def weighing(self, masses: Doubles, slack: float, coarse: bool) -> tuple[NDArray, NDArray]:
        """Pairs of an index into `masses` and a precursor of that mass."""
        return within(self.masses, masses, precursor_tolerance(masses, coarse) + slack)

    def showing(self, fragments: Doubles, coarse: bool) -> NDArray[np.int_]:
        """For each precursor, how many of these uncharged fragments it has a strong peak for."""
        tolerance = fragment_tolerance(fragments, coarse).astype(np.float32)
        which, found = within(self._fragments, fragments.astype(np.float32), tolerance)
        # A fragment and its complement show one bond between them.
        pairs = np.sort(which * len(self.masses) + self._owners[found])
        distinct = pairs[np.diff(pairs, prepend=-1) > 0]
        return np.bincount(distinct % len(self.masses), minlength=len(self.masses))
