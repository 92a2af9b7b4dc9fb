"""The fills whose cleavages best follow the peaks, out of all that have the right mass."""

from collections.abc import Sequence

import numpy as np

from gapfill_gui.filling.evidence.lattice import Lattice
from gapfill_gui.filling.evidence.spectra.cleavages import fragment_tolerance
from gapfill_gui.filling.evidence.spectra.placements import Flanks, Placement
from gapfill_gui.sequences.residues import UNKNOWN

# About what a bond earns that no peak shows, and what a peptide's end is worth.
UNSEEN_BOND, PEPTIDE_END = -1.2, 5.0
_MOST_GAIN = 7.0


def spell_peaks(
    lattice: Lattice, mass: float, flanks: Flanks, placements: Sequence[Placement], count: int
) -> list[str]:
    for rank, placement in enumerate(placements, 1):
        reading, painted = placement.reading, np.zeros_like(lattice.gains)
        flank = flanks.reach(placement.side)[placement.held]
        # What remains of the fill where the peptide starts.
        origin = reading.mass - flank if placement.side else mass + flank
        painted[lattice.between(max(origin - reading.mass, 0) + 30, origin - 30)] = UNSEEN_BOND
        prefixes = reading.prefixes()
        prefixes = prefixes[(origin - prefixes > 56) & (origin - prefixes < mass - 56)]
        unknown = np.full(len(prefixes), UNKNOWN, np.uint8)
        gains = reading.gains(prefixes, reading.mass - prefixes, unknown, unknown)
        if placement.gap_mass is None:
            prefixes = np.append(prefixes, 0 if placement.side else reading.mass)
            gains = np.append(gains, PEPTIDE_END)
        widths = fragment_tolerance(prefixes, reading.coarse) + 2 * lattice.step
        for bond in np.argsort(gains):
            remaining, width = origin - prefixes[bond], widths[bond]
            painted[lattice.between(remaining - width, remaining + width)] = gains[bond]
        lattice.gains += painted / rank
    lattice.gains.clip(max=_MOST_GAIN, out=lattice.gains)
    return lattice.likeliest(mass, count)
