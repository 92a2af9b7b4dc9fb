"""Which residues are folded at all."""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.structures.trace import LOOP, Trace
from gapfill_gui.structures.types import Chain, Domain

# AlphaFold's bands: under 50 suggests disorder, and under 70 is not to be relied on.
DISORDERED_PLDDT = 50
CONFIDENT_PLDDT = 70
_SHORTEST_STRETCH = 5
_SHORTEST_LOOSE_STRETCH = 15


def _running_mean(values: NDArray, reach: int) -> NDArray:
    window = np.full(2 * reach + 1, 1 / (2 * reach + 1))
    return np.convolve(np.pad(values.astype(float), reach, mode="edge"), window, "valid")


def _long_runs(marked: NDArray[np.bool_], shortest: int) -> NDArray[np.bool_]:
    spans = Domain.of(np.flatnonzero(marked)).spans
    kept = np.zeros(len(marked), bool)
    kept[Domain(tuple(s for s in spans if s[1] - s[0] >= shortest)).positions] = True
    return kept


def ordered_residues(chain: Chain) -> NDArray[np.bool_]:
    """False along stretches of low confidence, and along long loops that touch nothing."""
    trace = Trace(chain.alpha_carbons, reach=9.0)
    distant = trace.second - trace.first > 5
    touching = np.zeros(len(chain), bool)
    touching[trace.first[distant]] = touching[trace.second[distant]] = True
    alone = _running_mean(touching, 3) < 0.3
    loose = alone & (_running_mean(trace.kinds == LOOP, 3) > 0.7)
    disordered = _long_runs(loose, _SHORTEST_LOOSE_STRETCH)
    if chain.plddt is not None:
        confidence = _running_mean(chain.plddt, 2)
        doubtful = (confidence < DISORDERED_PLDDT) | (alone & (confidence < CONFIDENT_PLDDT))
        disordered |= _long_runs(doubtful, _SHORTEST_STRETCH)
    return _long_runs(~disordered, 2 * _SHORTEST_STRETCH) if disordered.any() else ~disordered
