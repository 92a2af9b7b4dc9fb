"""Spectra sorted by precursor mass, and their strongest peaks by the fragment each may be."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.common.ranges import within
from gapfill_gui.filling.evidence.spectra.cleavages import Precursor, precursor_mass
from gapfill_gui.filling.evidence.spectra.ions import fragment_tolerance, precursor_tolerance
from gapfill_gui.sequences.residues import PROTON, WATER
from gapfill_gui.sequences.spectra import Spectrum

# The strongest peaks of each spectrum are indexed.
_INDEXED_PEAKS = 50  # by hand
# Those tried for a spectrum whose charge is not stated.
_USUAL_CHARGES = (2, 3)  # by hand


def _charges(spectrum: Spectrum) -> tuple[int, ...]:
    return (spectrum.charge,) if spectrum.charge else spectrum.possible_charges or _USUAL_CHARGES


class SpectrumIndex:
    """A sample's precursors, in rows of rising mass, with an inverted index of their fragments.

    A spectrum whose charge is not stated has a row for each possible one. `activations` are as
    the files state them.
    """

    def __init__(self, spectra: Sequence[Spectrum]) -> None:
        precursors = [
            (precursor_mass(spectrum, charge), charge, spectrum)
            for spectrum in spectra
            for charge in _charges(spectrum)
        ]
        self._precursors = sorted(precursors, key=lambda precursor: precursor[0])
        self.masses = np.array([mass for mass, _, _ in self._precursors])
        self.activations = np.array([spectrum.activation for _, _, spectrum in self._precursors])
        peaks = [
            spectrum.mz[np.argsort(spectrum.intensity)[-_INDEXED_PEAKS:]]
            for _, _, spectrum in self._precursors
        ]
        rows = np.repeat(np.arange(len(peaks), dtype=np.int32), [*map(len, peaks)])
        seen = np.concatenate([np.empty(0, np.float32), *peaks]) - np.float32(PROTON)
        # A fragment also tells the mass of the rest of its peptide.
        fragments = np.append(seen, (self.masses + WATER).astype(np.float32)[rows] - seen)
        order = np.argsort(fragments)
        self._fragments, self._rows = fragments[order], np.tile(rows, 2)[order]
        self._asked: dict[tuple[int, str, bool], Precursor] = {}

    def precursor(self, row: int, activation: str, low_resolution: bool) -> Precursor:
        """One row, with `activation` assumed if its file states none.

        It is the same object each time, since it remembers what it has worked out.
        """
        _, charge, spectrum = self._precursors[row]
        precursor = Precursor(spectrum, charge, spectrum.activation or activation, low_resolution)
        return self._asked.setdefault((row, activation, low_resolution), precursor)

    def with_masses(
        self, masses: Doubles, slack: float, low_resolution: bool
    ) -> tuple[NDArray, NDArray]:
        """Pairs of an index into `masses` and the row of a precursor of that mass."""
        return within(self.masses, masses, precursor_tolerance(masses, low_resolution) + slack)

    def fragments_by_row(self, most_rows: int) -> tuple[NDArray[np.int32], Doubles]:
        """The rows and the uncharged masses of the fragments of an even spread of precursors."""
        taken = self._rows % (1 + len(self.masses) // most_rows) == 0
        return self._rows[taken], self._fragments[taken].astype(float)

    def count_fragments(
        self, fragments: Doubles, groups: NDArray[np.int_], low_resolution: bool
    ) -> NDArray[np.int_]:
        """[group, precursor]: how many of its uncharged fragments the precursor has a peak for."""
        tolerance = fragment_tolerance(fragments, low_resolution).astype(np.float32)
        which, found = within(self._fragments, fragments.astype(np.float32), tolerance)
        # A fragment and its complement show one bond between them.
        count = len(self.masses)
        pairs = np.sort(which * count + self._rows[found])
        which, rows = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], count)
        shape = groups.max(initial=0) + 1, count
        return np.bincount(groups[which] * count + rows, minlength=np.prod(shape)).reshape(shape)
