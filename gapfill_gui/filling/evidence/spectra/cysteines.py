"""The treatment of a sample's cysteines, read from the ladders of peaks in its spectra."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.chemistry.rates import Treatment
from gapfill_gui.filling.evidence.spectra.index import SpectrumIndex
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.modifications import CYSTEINE_CHEMISTRIES
from gapfill_gui.sequences.residues import ALPHABET, MONOISOTOPIC_MASS

# A spectrum shows a cysteine if its mass is one step in a ladder of this many residues, with at
# least so many on each side. Each step is right to within so many Da.
_LADDER = 6  # by hand
_EACH_SIDE = 1  # by hand
_STEP_TOLERANCE = 0.005  # by hand
# Ladders also arise by chance, so a treatment needs this many times the count of every other, and
# at least so many spectra.
_OVER_CHANCE = 3  # by hand
_LEAST_SPECTRA = 3  # by hand
# An even spread of at most so many precursors is searched.
_MOST_ROWS = 10_000  # by hand
# Their fragments are laid end to end on one axis, on which each precursor takes this many Da.
_ROW_SPAN = 100_000  # by hand

_OTHER_RESIDUES = np.array([MONOISOTOPIC_MASS[r] for r in ALPHABET if r not in "CI"])


class _Ladders:
    """The fragments of many spectra, in which the steps from many to others are found at once."""

    def __init__(self, index: SpectrumIndex) -> None:
        rows, masses = index.fragments_by_row(_MOST_ROWS)
        self._points = np.sort(np.append(rows * float(_ROW_SPAN) + masses.clip(0), np.inf))

    def _step(self, starts: NDArray[np.int_], steps: Doubles) -> tuple[NDArray, NDArray]:
        """Pairs of an index into `starts`, and the point that one of the steps leads to."""
        wanted = self._points[starts, None] + steps
        nearest = np.searchsorted(self._points, wanted - _STEP_TOLERANCE)
        found = self._points[nearest] <= wanted + _STEP_TOLERANCE
        return np.nonzero(found)[0], nearest[found]

    def _longest(self, starts: NDArray[np.int_], steps: Doubles) -> NDArray[np.int_]:
        """The most steps that can be taken in turn from each start, as far as that matters."""
        lengths, origins = np.zeros(len(starts), int), np.arange(len(starts))
        for length in range(1, _LADDER - _EACH_SIDE):
            going, starts = self._step(starts, steps)
            origins, starts = np.unique([origins[going], starts], axis=1)
            lengths[origins] = length
        return lengths

    def count(self, mass: float) -> int:
        """The number of precursors with a residue of that mass in a ladder."""
        below, above = self._step(np.arange(len(self._points) - 1), np.array([mass]))
        before, after = (
            self._longest(below, -_OTHER_RESIDUES),
            self._longest(above, _OTHER_RESIDUES),
        )
        shown = (before + 1 + after >= _LADDER) & (np.minimum(before, after) >= _EACH_SIDE)
        return len(np.unique(self._points[below[shown]] // _ROW_SPAN))


def count_treatments(index: SpectrumIndex) -> Counter[Treatment]:
    """The number of spectra that show one common treatment, if one stands out."""
    ladders = _Ladders(index)
    counts = Counter(
        {t: ladders.count(MassScale(cysteine=t).weigh("C")) for t in CYSTEINE_CHEMISTRIES.values()}
    )
    (treatment, most), (_, next_most) = counts.most_common(2)
    stands_out = most >= max(_OVER_CHANCE * next_most, _LEAST_SPECTRA)
    return Counter({treatment: most} if stands_out else {})
