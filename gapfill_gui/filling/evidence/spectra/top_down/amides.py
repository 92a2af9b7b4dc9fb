"""A residue that is about 1 Da off, such as D for N.

Deconvolution often puts heavy ions an isotope off, which looks the same. So only light ions count.
"""

from collections.abc import Mapping

import numpy as np

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.evidence.spectra.ions import Side
from gapfill_gui.filling.evidence.spectra.top_down.fit import ChainFit
from gapfill_gui.filling.evidence.spectra.top_down.ladders import LadderSearch
from gapfill_gui.filling.fragment_map import LadderShift
from gapfill_gui.sequences.residues import MONOISOTOPIC_MASS, PROTON

# Residues that weigh about 1 Da apart. Either of a pair may be written for the other.
_PAIRS = (("N", "D"), ("Q", "E"), ("K", "E"), ("L", "N"), ("I", "N"))
# In Da: the heaviest ions that count. Real files were seen to slip from about 9 kDa.
_HEAVIEST = 7000  # by hand
# In log-odds: the lead from which a shift is told, and how far behind the best place another may
# be and still lie in its stretch.
_TOLD_FROM = 12.0  # by hand
_AS_GOOD = 3.0  # by hand


def amide_shift(fit: ChainFit, written: Mapping[Side, Doubles]) -> LadderShift | None:
    """The likeliest such residue, if the peaks show one.

    `written` has, by bond, the mass on each side as the chain is written, or NaN.
    """
    searches = {side: LadderSearch(fit.chain, fit.scans, side) for side in Side}
    light = {side: np.where(held < _HEAVIEST, held, np.nan) for side, held in written.items()}
    unshifted = {side: searches[side].log_odds_by_bond(light[side]) for side in Side}

    def gains(side: Side, shift: float) -> Doubles:
        return searches[side].log_odds_by_bond(light[side] + shift) - unshifted[side]

    # A whole ladder is 1 Da off if the other made neutral masses pass for MH+, or the reverse.
    misread = max(gains(side, step).sum() for side in Side for step in (0, PROTON, -PROTON))
    letters, found = np.array(list(fit.chain.letters)), []
    for residue, other in (*_PAIRS, *(pair[::-1] for pair in _PAIRS)):
        shift = MONOISOTOPIC_MASS[other] - MONOISOTOPIC_MASS[residue]
        left, right = gains(Side.LEFT, shift), gains(Side.RIGHT, shift)
        # A residue is in the left ions of the bonds after it, and in the right ions of the others.
        leads = left.sum() - left.cumsum() + right.cumsum() - misread
        found += [(leads[at], int(at), shift) for at in np.flatnonzero(letters == residue)]
    best, _, shift = max(found, default=(0, 0, 0))
    if best < _TOLD_FROM:
        return None
    places = [at for lead, at, _ in found if lead > best - _AS_GOOD]
    return LadderShift(min(places), max(places) + 1, shift)
