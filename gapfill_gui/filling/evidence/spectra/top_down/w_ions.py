"""The w ions among a chain's pooled peaks."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.evidence.spectra.chain import Chain, Z
from gapfill_gui.filling.evidence.spectra.ions import Side
from gapfill_gui.filling.evidence.spectra.top_down.bonds import FORMS, Halves
from gapfill_gui.filling.evidence.spectra.top_down.scans import PooledScans
from gapfill_gui.filling.evidence.spectra.w_ions import W_LOSSES, log_odds_of_isoleucine
from gapfill_gui.filling.results import WIon
from gapfill_gui.sequences.residues import HYDROGEN

# The odds against chance from which a z ion is seen, without which no peak is taken for its w ion.
_Z_SEEN_FROM = 15  # by hand
# A w ion is seen in one scan of so many, but need not be seen more than so many times.
_ONE_SCAN_IN = 15  # by hand
_ENOUGH_SCANS = 3  # by hand
# Before the chain's other residues are looked at, one z ion in so many has each loss by chance.
_CHANCE_LOSS_IN = 20  # by hand


class WIonReader:
    """Tells I from L at any bond of one chain, given its `ladders` at the known bonds."""

    def __init__(self, chain: Chain, scans: PooledScans, ladders: Halves) -> None:
        self._pool = scans.pool
        count = sum(len(reading.scans) for reading in scans.readings)
        self._least_count = min(count / _ONE_SCAN_IN, _ENOUGH_SCANS)
        self._taken = self._peaks_of(ladders)
        # A side chain further along a z ion can lose the same radical. The z ions that start with
        # neither I nor L show how often a peak is there for such a reason.
        others = ladders[Side.RIGHT][:-1][[letter not in "IJLX" for letter in chain.letters]]
        others = others[self._has_z(others)]
        self._most_odds = {}
        for residue, loss in W_LOSSES.items():
            peaks, odds = self._pool.match(others + Z.added - loss)
            is_like = (odds > _Z_SEEN_FROM) & (self._pool.counts[peaks] >= self._least_count)
            self._most_odds[residue] = (len(others) + _CHANCE_LOSS_IN) / (is_like.sum() + 1)

    def _peaks_of(self, halves: Halves) -> set[int]:
        ions = [halves[form.series.side] + form.series.added + form.shift for form in FORMS]
        peaks, odds = self._pool.match(np.concatenate(ions))
        return set(peaks[odds > 1].tolist())

    def _has_z(self, suffixes: Doubles) -> NDArray[np.bool_]:
        ions = suffixes + Z.added + np.array([[0], [HYDROGEN]])
        return self._pool.match(ions).odds.max(axis=0) > _Z_SEEN_FROM

    def read(self, residues: Sequence[str], halves: Halves) -> Iterator[WIon]:
        """What the peaks say of each I or L, given the halves of the bond before each residue."""
        suffixes, pool = halves[Side.RIGHT], self._pool
        with_z = np.flatnonzero(self._has_z(suffixes)).tolist()
        places = [at for at in with_z if residues[at] in "IJL"]
        taken = self._taken | self._peaks_of(halves) if places else set()
        for place in places:
            masses = suffixes[place] + Z.added - np.array([*W_LOSSES.values()])
            peaks, found = pool.match(masses)
            odds = {
                residue: 0 if peak in taken else min(each, self._most_odds[residue])
                for residue, peak, each in zip(W_LOSSES, peaks, found, strict=True)
            }
            log_odds = log_odds_of_isoleucine(odds)
            which = int(log_odds < 0)
            residue, peak, mass = [*W_LOSSES][which], peaks[which], float(masses[which])
            if log_odds and pool.counts[peak] >= self._least_count:
                error = float(pool.masses[peak] / mass - 1) * 1e6
                yield WIon(place, residue, abs(log_odds), mass, error, int(pool.counts[peak]))
