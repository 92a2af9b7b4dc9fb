"""Finding stretches of the homologs by their mass, and counting them beside a gap's flanks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.ranges import spread
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.limits import MAX_GAP_DALTONS
from gapfill_gui.sequences.residues import ALPHABET, encode
from gapfill_gui.sequences.types import Record

Indices = NDArray[np.intp]

# Whole micro-daltons, so that sums over millions of residues stay exact.
_UNITS_A_DALTON = 1e6
# No gap is this heavy, so no stretch crosses a non-standard letter or the end of a homolog.
_BARRIER_DA = 10 * MAX_GAP_DALTONS


class Occurrences(NamedTuple):
    """How often a fill occurs in the homologs: anywhere, beside either flank, and between both.

    `homologs` counts the distinct ones that hold it between both flanks.
    """

    anywhere: int
    after_left: int
    before_right: int
    between: int
    homologs: int


def _is_residue(letters: NDArray[np.uint8], residue: str) -> NDArray[np.bool_]:
    return np.isin(letters, list(b"IJL")) if residue == "J" else letters == ord(residue)


class HomologText:
    """The homologs joined end to end, to be searched. A J in a flank stands for I or L."""

    def __init__(self, homologs: Sequence[Record]) -> None:
        self._text = "-".join(homolog.residues for homolog in homologs)
        self._bytes = np.frombuffer(self._text.encode("ascii"), np.uint8)
        self._ends = np.flatnonzero(self._bytes == ord("-"))
        # Homologs with the same sequence share a number, and count as one.
        distinct: dict[str, int] = {}
        self._sequence_numbers = np.array(
            [distinct.setdefault(h.residues, len(distinct)) for h in homologs]
        )
        self._sums: dict[MassScale, NDArray[np.int64]] = {}

    def _running_mass(self, scale: MassScale) -> NDArray[np.int64]:
        """The mass of all the text before each position."""
        if scale not in self._sums:
            masses = [*map(scale.residue_masses().get, ALPHABET), _BARRIER_DA]
            units = np.round(np.array(masses) * _UNITS_A_DALTON).astype(np.int64)
            self._sums[scale] = np.r_[0, units[encode(self._text.replace("J", "X"))].cumsum()]
        return self._sums[scale]

    def _matches(self, residues: str, starts: Indices) -> NDArray[np.bool_]:
        """Whether the text has `residues` at each of `starts`."""
        found = (starts >= 0) & (starts + len(residues) <= len(self._bytes))
        for offset, residue in enumerate(residues):
            found &= _is_residue(self._bytes.take(starts + offset, mode="clip"), residue)
        return found

    def _count(
        self, starts: Indices, stops: Indices, which: Indices, fills: int, left: str, right: str
    ) -> list[Occurrences]:
        """The occurrences of `fills` fills, from stretches of the text and `which` fill each is."""
        after, before = self._matches(left, starts - len(left)), self._matches(right, stops)
        both = after & before
        # At a chain's end there is no flank to be seen beside, though an empty one always matches.
        after, before = after & bool(left), before & bool(right)
        holders = self._sequence_numbers[self._ends.searchsorted(starts[both])]
        # Each pair of a fill and a homolog counts once.
        homolog_count = len(self._sequence_numbers)
        held = np.unique(which[both] * homolog_count + holders) // homolog_count
        # In the order of the fields of `Occurrences`.
        groups = (which, which[after], which[before], which[both], held)
        counts = np.array([np.bincount(group, minlength=fills) for group in groups])
        return list(map(Occurrences._make, counts.T.tolist()))

    def with_mass(
        self, mass: float, window: float, scale: MassScale, left: str, right: str
    ) -> dict[str, Occurrences]:
        """Every stretch within `window` of `mass`, in order of first occurrence."""
        sums = self._running_mass(scale)
        lightest = max(round((mass - window) * _UNITS_A_DALTON), 1)
        heaviest = round(min(mass + window, _BARRIER_DA - 1) * _UNITS_A_DALTON)
        first, last = (
            sums.searchsorted(sums + lightest),
            sums.searchsorted(sums + heaviest, "right"),
        )
        # A window wider than a glycine lets one start have several stops.
        stop_counts = np.maximum(last - first, 0)
        starts = np.flatnonzero(stop_counts)
        stops = spread(first[starts], stop_counts[starts])
        starts = starts.repeat(stop_counts[starts])
        numbers: dict[str, int] = {}
        spans = zip(starts.tolist(), stops.tolist(), strict=True)
        stretches = (self._text[start:stop] for start, stop in spans)
        which = np.array([numbers.setdefault(fill, len(numbers)) for fill in stretches], np.intp)
        counted = self._count(starts, stops, which, len(numbers), left, right)
        return dict(zip(numbers, counted, strict=True))

    def occurrences(self, fill: str, left: str, right: str) -> Occurrences:
        """How often one fill occurs, given the residues `left` and `right` of its gap."""
        starts = np.flatnonzero(_is_residue(self._bytes, fill[0]))
        for offset in range(1, len(fill)):
            starts = starts[self._matches(fill[offset], starts + offset)]
        return self._count(starts, starts + len(fill), np.zeros_like(starts), 1, left, right)[0]
