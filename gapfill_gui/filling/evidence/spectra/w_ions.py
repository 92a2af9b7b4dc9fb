"""I told from L by w ions: a z ion loses a part of its first residue's side chain."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.evidence.lattice import CLUSTER_WIDTH
from gapfill_gui.filling.evidence.spectra.cleavages import Precursor
from gapfill_gui.filling.evidence.spectra.ions import C_AND_Z, fragment_tolerance
from gapfill_gui.filling.results import WIon
from gapfill_gui.sequences.residues import HYDROGEN, ISOTOPE_STEP, PROTON
from gapfill_gui.sequences.spectra import Activation, Spectrum

# In Da: an ethyl radical from I, and an isopropyl radical from L.
W_LOSSES = {"I": 29.03913, "L": 43.05478}  # physical
# The chance of a w ion where its z ion is seen and some w ion is.
_SEEN = 0.7  # by hand
# The log-odds between I and L from which a residue is measured.
MEASURED_FROM = 2.5  # by hand
# In a peptide's spectrum, the most odds that a peak is a w ion. An L further along a z ion loses
# the same radical as its first residue would, so that loss says less.
_MOST_ODDS = {"I": 30, "L": 10}  # by hand
# The share of a peptide's bonds that have z ions if electrons broke it.
_Z_SHARE = 0.3  # by hand
_MOST_CHARGE = 2  # by hand
_CROWDING_REACH = 50  # by hand
# Spectra of one residue share their chance peaks, so the n-th counts for n to this power.
_REPEAT_EXPONENT = -1.0  # by hand


def log_odds_of_isoleucine(odds: Mapping[str, float]) -> float:
    """Of I against L, from the odds against chance of a peak at each one's w ion."""
    as_i, as_l = (np.log(1 - _SEEN + _SEEN * odds[residue]) for residue in "IL")
    return float(as_i - as_l)


def pooled(ions: Iterable[WIon]) -> tuple[WIon, ...]:
    """One w ion for each position at which these, all together, measure the residue."""
    by_position = defaultdict(list)
    for ion in sorted(ions, key=lambda ion: -ion.log_odds):
        by_position[ion.position].append(ion)
    found = []
    for _, each in sorted(by_position.items()):
        sides = [[ion for ion in each if ion.residue == residue] for residue in "IL"]
        totals = [
            sum(ion.log_odds * rank**_REPEAT_EXPONENT for rank, ion in enumerate(side, 1))
            for side in sides
        ]
        agreeing, margin = sides[totals[1] > totals[0]], abs(totals[0] - totals[1])
        if margin >= MEASURED_FROM:
            spectra = sum(ion.spectra for ion in agreeing)
            found.append(replace(agreeing[0], log_odds=margin, spectra=spectra))
    return tuple(found)


def peptide_w_ions(
    precursor: Precursor, residues: str, masses: Doubles, first: int = 0
) -> Iterator[WIon]:
    """What one spectrum says of each I or L of its peptide, whose positions count from `first`."""
    spectrum = precursor.spectrum
    places = [at for at, residue in enumerate(residues) if at and residue in "IJL"]
    if not places or precursor.low_resolution or spectrum.activation is Activation.HCD:
        return
    charges = range(1, min(max(precursor.charge - 1, 1), _MOST_CHARGE) + 1)
    z_ions = np.cumsum(masses[::-1])[::-1] + C_AND_Z.right_mass
    has_z = [
        any(_peak(spectrum, z + gain, c) is not None for c in charges for gain in (0, HYDROGEN))
        for z in z_ions.tolist()
    ]
    if np.mean(has_z[1:]) < _Z_SHARE:
        return
    taken = {ion.peak for ion in replace(precursor, activation=Activation.ETHCD).ions(masses)}
    for place in (at for at in places if has_z[at]):
        odds, errors = dict.fromkeys(W_LOSSES, 0.0), {}
        for residue, loss in W_LOSSES.items():
            for charge in charges:
                peak = _peak(spectrum, z_ions[place] - loss, charge)
                if peak is not None and peak not in taken and not odds[residue]:
                    odds[residue] = min(_odds(spectrum, peak), _MOST_ODDS[residue])
                    mz = (z_ions[place] - loss) / charge + PROTON
                    errors[residue] = float(float(spectrum.mz[peak]) / mz - 1) * 1e6
        if log_odds := log_odds_of_isoleucine(odds):
            residue = "I" if log_odds > 0 else "L"
            mass = float(z_ions[place] - W_LOSSES[residue])
            yield WIon(first + place, residue, abs(log_odds), mass, errors[residue], spectra=1)


def _nearest(spectrum: Spectrum, mz: float) -> int | None:
    off = np.abs(spectrum.mz - mz)
    peak = int(off.argmin())
    return peak if off[peak] <= fragment_tolerance(np.array(mz), False) else None


def _peak(spectrum: Spectrum, mass: float, charge: int) -> int | None:
    """That of an ion, unless it is the isotope of a higher one."""
    mz = mass / charge + PROTON
    if (peak := _nearest(spectrum, mz)) is None:
        return None
    below = _nearest(spectrum, mz - ISOTOPE_STEP / charge)
    is_isotope = below is not None and spectrum.intensity[below] > spectrum.intensity[peak]
    return None if is_isotope else peak


def _odds(spectrum: Spectrum, peak: int) -> float:
    """Against a peak as high lying within the tolerance by chance."""
    is_near = np.abs(spectrum.mz - spectrum.mz[peak]) < _CROWDING_REACH
    rivals = np.count_nonzero(is_near & (spectrum.intensity >= spectrum.intensity[peak]))
    tolerance = fragment_tolerance(np.array(spectrum.mz[peak]), False)
    return float(_CROWDING_REACH * CLUSTER_WIDTH / (tolerance * rivals))
