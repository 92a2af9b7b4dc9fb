"""Finding stretches of the homologs by their mass, and counting them beside a gap's flanks."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.limits import MAX_GAP_DALTONS
from gapfill_gui.sequences.residues import ALPHABET, encode
from gapfill_gui.sequences.types import Record

Indices = NDArray[np.intp]

# Whole micro-daltons, so that sums over millions of residues stay exact.
_UNITS = 1e6
# No gap is this heavy, so no stretch crosses a non-standard letter or the end of a homolog.
_BARRIER = 10 * MAX_GAP_DALTONS


class Occurrences(NamedTuple):
    """How often a fill occurs in the homologs, and in how many it has both flanks."""

    anywhere: int
    after_left: int
    before_right: int
    between: int
    homologs: int

    @property
    def context(self) -> int:
        """Line 18 of Algorithm 3."""
        return 6 * self.between + 3 * self.after_left + 3 * self.before_right + self.anywhere


def _is(letters: NDArray[np.uint8], residue: str) -> NDArray[np.bool_]:
    return np.isin(letters, list(b"IJL")) if residue == "J" else letters == ord(residue)


class HomologText:
    """The homologs end to end. A J in a flank stands for I or L."""

    def __init__(self, homologs: Sequence[Record]) -> None:
        self._text = "-".join(homolog.residues for homolog in homologs)
        self._bytes = np.frombuffer(self._text.encode("ascii"), np.uint8)
        self._ends = np.flatnonzero(self._bytes == ord("-"))
        distinct: dict[str, int] = {}
        self._identities = np.array(
            [distinct.setdefault(h.residues, len(distinct)) for h in homologs]
        )
        self._sums: dict[MassScale, NDArray[np.int64]] = {}

    def _running_mass(self, scale: MassScale) -> NDArray[np.int64]:
        if scale not in self._sums:
            masses = [*map(scale.residue_masses().get, ALPHABET), _BARRIER]
            units = np.round(np.array(masses) * _UNITS).astype(np.int64)
            self._sums[scale] = np.r_[0, units[encode(self._text.replace("J", "X"))].cumsum()]
        return self._sums[scale]

    def _reads(self, residues: str, starts: Indices) -> NDArray[np.bool_]:
        found = (starts >= 0) & (starts + len(residues) <= len(self._bytes))
        for offset, residue in enumerate(residues):
            found &= _is(self._bytes.take(starts + offset, mode="clip"), residue)
        return found

    def _count(
        self, starts: Indices, stops: Indices, which: Indices, fills: int, left: str, right: str
    ) -> list[Occurrences]:
        """`which` says of each stretch which of the `fills` it is."""
        after, before = self._reads(left, starts - len(left)), self._reads(right, stops)
        both = after & before
        # At a chain's end there is no flank to be seen beside, though an empty one always matches.
        after, before = after & bool(left), before & bool(right)
        holders = self._identities[self._ends.searchsorted(starts[both])]
        held = np.unique(which[both] * len(self._identities) + holders) // len(self._identities)
        groups = (which, which[after], which[before], which[both], held)
        counts = np.array([np.bincount(group, minlength=fills) for group in groups])
        return list(map(Occurrences._make, counts.T.tolist()))

    def weighing(
        self, mass: float, window: float, scale: MassScale, left: str, right: str
    ) -> dict[str, Occurrences]:
        """Every stretch within `window` of `mass`, in order of first occurrence."""
        sums = self._running_mass(scale)
        lightest = max(round((mass - window) * _UNITS), 1)
        heaviest = round(min(mass + window, _BARRIER - 1) * _UNITS)
        first, last = (
            sums.searchsorted(sums + lightest),
            sums.searchsorted(sums + heaviest, "right"),
        )
        ends = np.maximum(last - first, 0)
        # A window wider than a glycine lets one start have several stops.
        starts = np.arange(len(sums)).repeat(ends)
        stops = first[starts] + np.arange(len(starts)) - starts.searchsorted(starts)
        numbers: dict[str, int] = defaultdict(lambda: len(numbers))
        spans = zip(starts.tolist(), stops.tolist(), strict=True)
        which = np.array([numbers[self._text[start:stop]] for start, stop in spans], np.intp)
        counted = self._count(starts, stops, which, len(numbers), left, right)
        return dict(zip(numbers, counted, strict=True))

    def sightings(self, fill: str, left: str, right: str) -> Occurrences:
        starts = np.flatnonzero(_is(self._bytes, fill[0]))
        for offset in range(1, len(fill)):
            starts = starts[self._reads(fill[offset], starts + offset)]
        return self._count(starts, starts + len(fill), np.zeros_like(starts), 1, left, right)[0]
