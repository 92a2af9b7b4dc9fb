"""De novo sequencing of a gap: the runs of its mass that best follow some spectra's peaks."""

from collections.abc import Sequence

import numpy as np

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.chemistry.variants import ResidueForms
from gapfill_gui.filling.evidence.lattice import Lattice
from gapfill_gui.filling.evidence.spectra.cleavages import Precursor
from gapfill_gui.filling.evidence.spectra.ions import BELOW_ANY_RESIDUE, Side, fragment_tolerance
from gapfill_gui.filling.evidence.spectra.placements import PeptidePlacement
from gapfill_gui.sequences.residues import UNKNOWN

# In log-odds: about what a bond earns that no peak shows, what a peptide's end is worth, and the
# most that one bond can earn.
UNSEEN_BOND = -1.2  # by hand
PEPTIDE_END = 5.0  # by hand
_MOST_LOG_ODDS = 7.0  # by hand
# In Da: no bond is expected this near an end of the peptide or of the gap.
_END_MARGIN = 30  # by hand
# In Da: a peak is widened by two steps of the lattice for their rounding, but by at most this.
_MOST_WIDENING = 0.008  # by hand
# In Da: the least tolerance of the lattice over a whole peptide, which keeps it small.
_NULL_WINDOW = 0.04  # by hand


def spell_peaks(
    lattice: Lattice, mass: float, placements: Sequence[PeptidePlacement], count: int
) -> list[str]:
    """Up to `count` fills of `mass`, best first. Each further placement counts for less."""
    for rank, placement in enumerate(placements, 1):
        precursor, held = placement.precursor, placement.flank.held_masses[placement.held]
        # What remains of the gap's mass at the peptide's start, and at its end inside the gap.
        if placement.flank.side is Side.LEFT:
            start = mass + held
            inner_end = start - precursor.mass
        else:
            start = inner_end = precursor.mass - held
        log_odds = _log_odds_at_points(lattice, mass, precursor, start)
        if placement.gap_mass is None:
            width = precursor.tolerance + lattice.step
            log_odds[lattice.between(inner_end - width, inner_end + width)] = PEPTIDE_END
        lattice.log_odds += log_odds / rank
    lattice.log_odds.clip(max=_MOST_LOG_ODDS, out=lattice.log_odds)
    return lattice.likeliest(mass, count)


def null_score(precursor: Precursor, residue_masses: Doubles) -> float:
    """What a spectrum scores anyway, as that of some other peptide: the mean over all of its mass.

    Any real spectrum has a ladder of peaks, and some fill out of thousands will match it.
    """
    mass = precursor.mass
    lattice = Lattice(
        ResidueForms.plain(residue_masses), mass, max(precursor.tolerance, _NULL_WINDOW)
    )
    lattice.log_odds += _log_odds_at_points(lattice, mass, precursor, mass).clip(max=_MOST_LOG_ODDS)
    return float(np.logaddexp(0, lattice.log_mean_odds(mass)))


def _log_odds_at_points(
    lattice: Lattice, mass: float, precursor: Precursor, start: float
) -> Doubles:
    """Of a bond at each point. `start` is what remains of `mass` where the peptide starts."""
    at_points = np.zeros_like(lattice.log_odds)
    least, most = max(start - precursor.mass, 0), min(start, mass)
    at_points[lattice.between(least + _END_MARGIN, most - _END_MARGIN)] = UNSEEN_BOND
    prefixes = precursor.prefixes()
    remaining = start - prefixes
    inside = (remaining > BELOW_ANY_RESIDUE) & (remaining < mass - BELOW_ANY_RESIDUE)
    prefixes, remaining = prefixes[inside], remaining[inside]
    unknown = np.full(len(prefixes), UNKNOWN, np.uint8)
    log_odds = precursor.log_odds(prefixes, precursor.mass - prefixes, unknown, unknown)
    widening = min(2 * lattice.step, _MOST_WIDENING)
    widths = fragment_tolerance(prefixes, precursor.low_resolution) + widening
    # Where peaks overlap, the best is written last.
    for bond in np.argsort(log_odds):
        points = lattice.between(remaining[bond] - widths[bond], remaining[bond] + widths[bond])
        at_points[points] = log_odds[bond]
    return at_points
