"""What a spectrum says of one broken bond: the log-odds of its ions against chance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.perceptron import shipped
from gapfill_gui.filling.evidence.spectra.views import Ion
from gapfill_gui.filling.mass_target import Doubles
from gapfill_gui.sequences.residues import (
    ALPHABET,
    ISOTOPE_STEP,
    MONOISOTOPIC_MASS,
    PROTON,
    WATER,
)
from gapfill_gui.sequences.spectra import Spectrum

Codes = NDArray[np.uint8]

AMMONIA, _CARBONYL, _HYDROGEN = 17.026549, 27.994915, 1.007825
# The names of each pair of series, and what they add to the residues on either side of the bond.
B_AND_Y, C_AND_Z = ("by", 0.0, WATER), ("cz", AMMONIA, WATER - AMMONIA + _HYDROGEN)
_C_AND_HEAVY_Z = ("cz", AMMONIA, C_AND_Z[2] + _HYDROGEN)

# Side of the bond (0: N-terminal), mass shift and charge. A peak one isotope below says that the
# ion's own peak may be another's isotope.
_SIDE, _SHIFT, _CHARGE = np.array(
    [
        (side, shift, charge)
        for shift, charge in (
            (0, 1), (0, 2), (-WATER, 1), (-AMMONIA, 1), (ISOTOPE_STEP, 1), (-ISOTOPE_STEP, 1)
        )
        for side in (0, 1)
    ]
    + [(0, -_CARBONYL, 1), (1, ISOTOPE_STEP, 2), (1, 0, 3)]
).T[..., None]  # fmt: skip
_BELOW = slice(10, 12)
_DRAWN = [(0, ""), (1, ""), (2, ""), (3, ""), (4, "H2O"), (5, "H2O"), (6, "NH3"), (7, "NH3")]

# Fitted to spoiled spectra as well as clean ones, the network understates what a bond shows.
_SHARPNESS = 1.15

_RESIDUE_MASS = np.array([*(MONOISOTOPIC_MASS[residue] for residue in ALPHABET), -1e4])
_CLASSES = np.array(
    [[r in group for r in ALPHABET + "X"] for group in ("P", "G", "ILV", "DE", "KR", "H", "X")]
)


def fragment_tolerance(mz: Doubles, coarse: bool) -> Doubles:
    return np.full_like(mz, 0.5) if coarse else np.maximum(25e-6 * mz, 0.01)


def precursor_tolerance(mass: Doubles | float, coarse: bool) -> Doubles:
    return 20e-6 * np.asarray(mass) + 0.6 * coarse


@dataclass(frozen=True, eq=False)
class ChargedSpectrum:
    """A spectrum at one charge and kind of activation. `coarse` is an ion trap's accuracy."""

    spectrum: Spectrum
    charge: int
    activation: str
    coarse: bool

    @property
    def mass(self) -> float:
        """Of the peptide's residues, without water."""
        return (self.spectrum.precursor_mz - PROTON) * self.charge - WATER

    @property
    def _series(self) -> list[tuple[str, float, float]]:
        electrons = [C_AND_Z, _C_AND_HEAVY_Z]
        return {"ETD": electrons, "EThcD": [B_AND_Y, *electrons]}.get(self.activation, [B_AND_Y])

    @cached_property
    def _heights(self) -> Doubles:
        """0 to 1, by rank: intensities differ too much between instruments."""
        ranks = np.argsort(np.argsort(-self.spectrum.intensity, kind="stable"))
        return 1 - np.log(ranks + 2) / np.log(400)

    def _nearest(self, mz: Doubles) -> tuple[NDArray[np.int_], Doubles]:
        """The nearest peak, and how near: 1 if exact, 0 at the tolerance and beyond."""
        peaks = self.spectrum.mz.astype(float)
        nearest = np.searchsorted((peaks[1:] + peaks[:-1]) / 2, mz)
        off = np.abs(peaks[nearest] - mz) / fragment_tolerance(mz, self.coarse)
        return nearest, (1 - off).clip(0)

    def _ion_mz(
        self, prefix: Doubles, suffix: Doubles, series: tuple[str, float, float]
    ) -> Doubles:
        masses = np.where(_SIDE, suffix + series[2], prefix + series[1])
        return np.where(self.charge >= _CHARGE, (masses + _SHIFT) / _CHARGE + PROTON, -1)

    def _matches(self, mz: Doubles) -> Doubles:
        nearest, nearness = self._nearest(mz)
        return np.stack([nearness, self._heights[nearest] * (nearness > 0)])

    def features(self, prefix: Doubles, suffix: Doubles, before: Codes, after: Codes) -> NDArray:
        """[bond, feature], from the masses and the residues (or `UNKNOWN`) on either side."""
        ions = np.max(
            [self._matches(self._ion_mz(prefix, suffix, s)) for s in self._series], axis=0
        )
        if len(self._series) > 1:
            # Electrons move hydrogen atoms about, and favour other bonds than collisions do.
            ions[:, _BELOW] = 0
            before = after = np.full_like(before, len(ALPHABET))
        beside = _RESIDUE_MASS[before], _RESIDUE_MASS[after]
        inner = np.stack([beside[0] + beside[1], beside[0] - _CARBONYL, beside[1] - _CARBONYL])
        peaks = self.spectrum.mz
        crowding = [
            np.log1p(np.diff(np.searchsorted(peaks, [mass - 50, mass + 50]), axis=0)[0]) / 2
            for mass in (prefix, suffix + WATER)
        ]
        place = [prefix / (prefix + suffix), np.log(prefix / 500), np.log(suffix / 500)]
        setting = [np.log(len(peaks) / 80), self.charge > 2, self.charge > 3, self.coarse]
        planes = (
            *ions,
            *self._matches(inner + PROTON),
            _CLASSES[:, before],
            _CLASSES[:, after],
            crowding,
            place,
            [prefix < 190, suffix < 190],
            np.repeat(np.array(setting, float)[:, None], len(prefix), axis=1),
        )
        return np.vstack(planes).T.astype(np.float32)

    def gains(self, prefix: Doubles, suffix: Doubles, before: Codes, after: Codes) -> Doubles:
        features = self.features(prefix, suffix, before, after)
        return _SHARPNESS * shipped("spectra")(features).astype(float)

    def prefixes(self) -> Doubles:
        """The masses before a bond that some peak may stand for."""
        found = []
        for charge in range(1, min(self.charge, 2) + 1):
            masses = (self.spectrum.mz.astype(float) - PROTON) * charge
            for _, first, second in self._series:
                found += [masses - first, self.mass - masses + second]
        prefixes = np.concatenate(found)
        return prefixes[(prefixes > 56) & (prefixes < self.mass - 56)]

    def ions(self, masses: Doubles) -> tuple[Ion, ...]:
        """The peaks that a peptide with these residue masses explains, each by one ion."""
        prefix = np.cumsum(masses)[:-1]
        found: dict[int, Ion] = {}
        expected = [(s[0], self._ion_mz(prefix, masses.sum() - prefix, s)) for s in self._series]
        for row, loss in _DRAWN:
            side, charge = int(_SIDE[row, 0]), int(_CHARGE[row, 0])
            for names, mz in expected:
                peaks, nearness = self._nearest(mz[row])
                for bond in np.flatnonzero(nearness * (not loss or names == "by")).tolist():
                    peak, number = int(peaks[bond]), len(prefix) - bond if side else bond + 1
                    error = float(self.spectrum.mz[peak] / mz[row, bond] - 1) * 1e6
                    ion = Ion(names[side], number, charge, loss, bond + 1, peak, error)
                    found.setdefault(peak, ion)
        return tuple(found[peak] for peak in sorted(found))
