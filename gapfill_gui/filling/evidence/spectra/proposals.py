"""Runs of residues that follow a spectrum's peaks, out of all that have the right mass."""

from collections.abc import Sequence

import numpy as np

from gapfill_gui.filling.evidence.lattice import Lattice
from gapfill_gui.filling.evidence.spectra.cleavages import (
    ChargedSpectrum,
    fragment_tolerance,
    precursor_tolerance,
)
from gapfill_gui.filling.evidence.spectra.placements import Flanks, PeptidePlacement
from gapfill_gui.filling.mass_target import Doubles
from gapfill_gui.sequences.residues import UNKNOWN

# About what a bond earns that no peak shows, and what a peptide's end is worth.
UNSEEN_BOND, PEPTIDE_END = -1.2, 5.0
_MOST_GAIN, _NULL_WINDOW = 7.0, 0.04


def spell_peaks(
    lattice: Lattice,
    mass: float,
    flanks: Flanks,
    placements: Sequence[PeptidePlacement],
    count: int,
) -> list[str]:
    for rank, placement in enumerate(placements, 1):
        reading, flank = placement.reading, flanks.reach(placement.side)[placement.held]
        origin = reading.mass - flank if placement.side else mass + flank
        painted = _painted(lattice, mass, reading, origin)
        if placement.gap_mass is None:
            end = origin if placement.side else origin - reading.mass
            width = float(precursor_tolerance(reading.mass, reading.coarse)) + lattice.step
            painted[lattice.between(end - width, end + width)] = PEPTIDE_END
        lattice.gains += painted / rank
    lattice.gains.clip(max=_MOST_GAIN, out=lattice.gains)
    return lattice.likeliest(mass, count)


def chance_score(reading: ChargedSpectrum, masses: Doubles) -> float:
    """What a spectrum scores anyway, as that of some other peptide: the mean over all of its mass.

    Any real spectrum has a ladder, and some fill out of thousands will climb it.
    """
    window = max(float(precursor_tolerance(reading.mass, reading.coarse)), _NULL_WINDOW)
    lattice = Lattice(masses, reading.mass, window, np.zeros(1))
    lattice.gains += _painted(lattice, reading.mass, reading, reading.mass).clip(max=_MOST_GAIN)
    return float(np.logaddexp(0, lattice.log_mean_gain(reading.mass)))


def _painted(lattice: Lattice, mass: float, reading: ChargedSpectrum, origin: float) -> Doubles:
    """A bond's gain at each point. `origin` is what remains of `mass` where the peptide starts."""
    painted = np.zeros_like(lattice.gains)
    painted[lattice.between(max(origin - reading.mass, 0) + 30, min(origin, mass) - 30)] = (
        UNSEEN_BOND
    )
    prefixes = reading.prefixes()
    prefixes = prefixes[(origin - prefixes > 56) & (origin - prefixes < mass - 56)]
    unknown = np.full(len(prefixes), UNKNOWN, np.uint8)
    gains = reading.gains(prefixes, reading.mass - prefixes, unknown, unknown)
    widths = fragment_tolerance(prefixes, reading.coarse) + min(2 * lattice.step, 0.008)
    for bond in np.argsort(gains):
        remaining, width = origin - prefixes[bond], widths[bond]
        painted[lattice.between(remaining - width, remaining + width)] = gains[bond]
    return painted
