"""A fragment spectrum, without any peptide that its file may claim for it."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

# A limit of the product: docs/using/limits.md.
MAX_SPECTRA = 500_000
# Set by hand: the peaks kept of a spectrum. Weaker ones are mostly noise.
MAX_PEAKS = 300
# Set by hand: those kept of a deconvolved one, which may be the sum of many scans.
MAX_MASSES = 20_000


class Activation(StrEnum):
    """How a precursor was fragmented, which decides the series of ions to look for."""

    UNSTATED = ""
    HCD = "HCD"  # Any collision: b and y ions.
    ETD = "ETD"  # Any electrons: c and z ions.
    ETHCD = "EThcD"  # Both: all four.

    @classmethod
    def of(cls, electrons: bool, collisions: bool) -> "Activation":
        """The activation that uses electrons, collisions, both or neither."""
        if electrons:
            return cls.ETHCD if collisions else cls.ETD
        return cls.HCD if collisions else cls.UNSTATED


@dataclass(frozen=True, slots=True, eq=False)
class Spectrum:
    """An MS2 spectrum, as centroided peaks in rising m/z.

    `charge` is 0 if unknown; the file may then state some `possible_charges`. If it is
    `deconvolved`, `mz` holds the fragments' masses as they are listed: neutral, or as MH+.
    """

    title: str
    precursor_mz: float
    charge: int
    mz: NDArray[np.float32]
    intensity: NDArray[np.float32]
    activation: Activation = Activation.UNSTATED
    possible_charges: tuple[int, ...] = ()
    deconvolved: bool = False


def strongest_peaks(
    mz: NDArray[np.floating], intensity: NDArray[np.floating], deconvolved: bool = False
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The most intense real peaks, as many as are kept, in rising m/z."""
    most = MAX_MASSES if deconvolved else MAX_PEAKS
    kept = np.flatnonzero((intensity > 0) & (mz > 0) & np.isfinite(mz + intensity))
    if len(kept) > most:
        kept = kept[np.argpartition(intensity[kept], -most)[-most:]]
    kept = kept[np.argsort(mz[kept], kind="stable")]
    return mz[kept].astype(np.float32), intensity[kept].astype(np.float32)
