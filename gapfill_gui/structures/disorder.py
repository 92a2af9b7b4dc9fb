"""Which residues are folded at all."""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.ranges import long_runs
from gapfill_gui.structures.contacts import CONTACT_DISTANCE, CONTACT_MIN_SEPARATION
from gapfill_gui.structures.trace import LOOP, Trace
from gapfill_gui.structures.types import Chain

# AlphaFold's published bands: under 50 suggests disorder, and under 70 is not to be relied on.
DISORDERED_PLDDT = 50
CONFIDENT_PLDDT = 70

# The rest are set by hand. Windows, in residues, over which shape and pLDDT are averaged.
_SHAPE_WINDOW = 7
_PLDDT_WINDOW = 5
# A window is isolated if less than this share has a contact, and a coil if more than this is loop.
_ISOLATED_SHARE = 0.3
_COIL_SHARE = 0.7
# Shorter stretches, in residues, go with what surrounds them.
_SHORTEST_ISOLATED_COIL = 15
_SHORTEST_LOW_PLDDT = 5
_SHORTEST_ORDERED = 10


def _running_mean(values: NDArray, window: int) -> NDArray:
    padded = np.pad(values.astype(float), window // 2, mode="edge")
    return np.convolve(padded, np.full(window, 1 / window), "valid")


def ordered_residues(chain: Chain) -> NDArray[np.bool_]:
    """A mask of the folded residues, by a rule of our own.

    It leaves out long coils without tertiary contacts and, in a predicted model, stretches of low
    pLDDT. Contacts with other chains are not seen, so a coil that folds on a partner is left out.
    """
    trace = Trace(chain.alpha_carbons, reach=CONTACT_DISTANCE)
    tertiary = trace.second - trace.first >= CONTACT_MIN_SEPARATION
    in_contact = np.zeros(len(chain), bool)
    in_contact[trace.first[tertiary]] = in_contact[trace.second[tertiary]] = True
    isolated = _running_mean(in_contact, _SHAPE_WINDOW) < _ISOLATED_SHARE
    coil = _running_mean(trace.kinds == LOOP, _SHAPE_WINDOW) > _COIL_SHARE
    disordered = long_runs(isolated & coil, _SHORTEST_ISOLATED_COIL)
    if chain.plddt is not None:
        plddt = _running_mean(chain.plddt, _PLDDT_WINDOW)
        doubtful = (plddt < DISORDERED_PLDDT) | (isolated & (plddt < CONFIDENT_PLDDT))
        disordered |= long_runs(doubtful, _SHORTEST_LOW_PLDDT)
    return long_runs(~disordered, _SHORTEST_ORDERED) if disordered.any() else ~disordered
