"""A fragment spectrum, without any peptide that its file may claim for it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MAX_SPECTRA = 500_000
MAX_PEAKS = 300


@dataclass(frozen=True, slots=True, eq=False)
class Spectrum:
    """Centroided peaks in rising m/z. `charge` is 0 if unknown.

    `activation` is "HCD" (any collision: b and y ions), "ETD" (c and z), "EThcD" (all four), or
    "" if the file does not say.
    """

    title: str
    precursor_mz: float
    charge: int
    mz: NDArray[np.float32]
    intensity: NDArray[np.float32]
    activation: str = ""


def strongest_peaks(
    mz: NDArray[np.floating], intensity: NDArray[np.floating]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The `MAX_PEAKS` most intense real peaks, in rising m/z."""
    kept = np.flatnonzero((intensity > 0) & (mz > 0) & np.isfinite(mz + intensity))
    if len(kept) > MAX_PEAKS:
        kept = kept[np.argpartition(intensity[kept], -MAX_PEAKS)[-MAX_PEAKS:]]
    kept = kept[np.argsort(mz[kept], kind="stable")]
    return mz[kept].astype(np.float32), intensity[kept].astype(np.float32)
