"""Finding stretches of the homologs by their mass, and counting them beside a gap's flanks."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.limits import MAX_GAP_DALTONS
from gapfill_gui.sequences.residues import ALPHABET, encode
from gapfill_gui.sequences.types import Record

# Whole micro-daltons, so that sums over millions of residues stay exact.
_UNITS = 1e6
# No gap is this heavy, so no stretch crosses a non-standard letter or the end of a homolog.
_BARRIER = 10 * MAX_GAP_DALTONS


class Sightings(NamedTuple):
    """How often a fill occurs in the homologs, and in how many it has both flanks."""

    anywhere: int
    after_left: int
    before_right: int
    between: int
    homologs: int = 0

    @property
    def context(self) -> int:
        """Line 18 of Algorithm 3."""
        return 6 * self.between + 3 * self.after_left + 3 * self.before_right + self.anywhere


class HomologText:
    """The homologs end to end. A J in a flank or a fill stands for I or L."""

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

    def _reads(self, residues: str, starts: NDArray[np.intp]) -> NDArray[np.bool_]:
        found = (starts >= 0) & (starts + len(residues) <= len(self._bytes))
        for offset, residue in enumerate(residues):
            letters = self._bytes.take(starts + offset, mode="clip")
            found &= np.isin(letters, list(b"IJL")) if residue == "J" else letters == ord(residue)
        return found

    def _count(
        self, starts: NDArray[np.intp], stops: NDArray[np.intp], left: str, right: str
    ) -> dict[str, Sightings]:
        numbers: dict[str, int] = defaultdict(lambda: len(numbers))
        spans = zip(starts.tolist(), stops.tolist(), strict=True)
        which = np.array([numbers[self._text[start:stop]] for start, stop in spans], np.intp)
        after, before = self._reads(left, starts - len(left)), self._reads(right, stops)
        both = after & before
        holders = self._identities[self._ends.searchsorted(starts[both])]
        held = np.unique(which[both] * len(self._identities) + holders) // len(self._identities)
        groups = (which, which[after], which[before], which[both], held)
        counts = np.array([np.bincount(group, minlength=len(numbers)) for group in groups])
        return dict(zip(numbers, map(Sightings._make, counts.T.tolist()), strict=True))

    def weighing(
        self, mass: float, window: float, scale: MassScale, left: str, right: str
    ) -> dict[str, Sightings]:
        """Every stretch within `window` of `mass`, in order of first occurrence."""
        sums = self._running_mass(scale)
        least = sums.searchsorted(sums + max(round((mass - window) * _UNITS), 1))
        heaviest = round(min(mass + window, _BARRIER - 1) * _UNITS)
        starts = np.flatnonzero(least < len(sums))
        stops = least[starts]
        found_starts, found_stops = [], []
        # A window wider than a glycine lets one start have several stops.
        while len(starts):
            fits = sums[stops] - sums[starts] <= heaviest
            found_starts.append(starts[fits])
            found_stops.append(stops[fits])
            going = fits & (stops + 1 < len(sums))
            starts, stops = starts[going], stops[going] + 1
        if not found_starts:
            return {}
        return self._count(np.concatenate(found_starts), np.concatenate(found_stops), left, right)

    def sightings(self, fill: str, left: str, right: str) -> Sightings:
        first, rest = (re.escape(part).replace("J", "[IJL]") for part in (fill[:1], fill[1:]))
        # Only the first letter is consumed, so that overlapping occurrences all count.
        matches = re.finditer(f"{first}(?={rest})", self._text)
        starts = np.array([match.start() for match in matches], np.intp)
        spellings = self._count(starts, starts + len(fill), left, right).values()
        return Sightings(*map(sum, zip(Sightings(0, 0, 0, 0), *spellings, strict=True)))
