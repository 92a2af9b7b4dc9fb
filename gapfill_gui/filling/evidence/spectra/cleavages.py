"""What a spectrum says of one broken bond: the log-odds of its ions against chance.

The factors and logarithms around features are set by hand, to bring each to about unit size.
Changing one forces a refit, as does any change to `FEATURES`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gapfill_gui.common.layers import stack_features
from gapfill_gui.common.model_files import shipped_path
from gapfill_gui.common.perceptron import Perceptron
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.evidence.spectra.ions import (
    B_AND_Y,
    BELOW_ANY_RESIDUE,
    ION_FORMS,
    SERIES_BY_ACTIVATION,
    SeriesPair,
    Side,
    fragment_tolerance,
    precursor_tolerance,
)
from gapfill_gui.filling.evidence.spectra.views import Ion
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.residues import ALPHABET, CARBON_MONOXIDE, PROTON, UNKNOWN, WATER, Codes
from gapfill_gui.sequences.spectra import Spectrum

MODEL_KIND = "spectra"

# Fitted to spoiled spectra as well as clean ones, the network understates what a bond shows, so
# its output is multiplied by this. Nothing records on which spectra the figure was chosen.
_SHARPNESS = 1.15  # by hand
# A peak's height falls with the log of its rank, and would reach 0 at this one.
_LAST_RANK = 400  # by hand, refit
# Peaks within so many Da of a fragment's mass crowd it.
_CROWDING_REACH = 50  # by hand, refit
# A fragment below this mass, in Da, has one residue or two light ones.
_SHORT_FRAGMENT = 190  # by hand, refit
# Peaks are also read as fragments of up to this charge, when they propose bonds.
_MOST_PROPOSING_CHARGE = 2  # by hand

# Ions of the two residues beside a bond: the internal fragment of both, and their immonium ions.
_LOCAL_IONS = ("internal_pair", "immonium_before", "immonium_after")
# Residues that favour or hinder a cleavage in like ways.
_RESIDUE_GROUPS = ("P", "G", "ILV", "DE", "KR", "H", "X")  # by hand, refit

_ION_NEARNESS = tuple(f"{ion}_nearness" for ion in ION_FORMS)
_ION_HEIGHTS = tuple(f"{ion}_height" for ion in ION_FORMS)
_LOCAL_NEARNESS = tuple(f"{ion}_nearness" for ion in _LOCAL_IONS)
_LOCAL_HEIGHTS = tuple(f"{ion}_height" for ion in _LOCAL_IONS)
_GROUP_BEFORE = tuple(f"{group}_before" for group in _RESIDUE_GROUPS)
_GROUP_AFTER = tuple(f"{group}_after" for group in _RESIDUE_GROUPS)
FEATURES = (
    *_ION_NEARNESS,
    *_ION_HEIGHTS,
    *_LOCAL_NEARNESS,
    *_LOCAL_HEIGHTS,
    *_GROUP_BEFORE,
    *_GROUP_AFTER,
    "prefix_crowding",
    "suffix_crowding",
    "prefix_share",
    "prefix_mass",
    "suffix_mass",
    "short_prefix",
    "short_suffix",
    "peaks",
    "charge_over_2",
    "charge_over_3",
    "low_resolution",
)

# The ion forms that are labelled in a plot, each with its neutral loss.
_LABELLED = {
    **dict.fromkeys(("b", "y", "b++", "y++"), ""),
    **dict.fromkeys(("b-H2O", "y-H2O"), "H2O"),
    **dict.fromkeys(("b-NH3", "y-NH3"), "NH3"),
}

# `ION_FORMS` as columns, [form, 1].
_IS_LEFT = np.array([[form.side is Side.LEFT] for form in ION_FORMS.values()])
_SHIFT = np.array([[form.shift] for form in ION_FORMS.values()])
_CHARGE = np.array([[form.charge] for form in ION_FORMS.values()], float)
_IS_ISOTOPE_BELOW = np.array([name.endswith("_isotope_below") for name in ION_FORMS])
# An ion that cannot exist has no peak near it at this m/z.
_NO_ION = -1e4
_RESIDUE_MASS = MassScale().array(unknown=_NO_ION)
_IN_GROUP = np.array(
    [[residue in group for residue in f"{ALPHABET}X"] for group in _RESIDUE_GROUPS]
)


@cache
def shipped_network() -> Perceptron:
    return Perceptron.load(shipped_path(MODEL_KIND), MODEL_KIND, FEATURES)


def precursor_mass(spectrum: Spectrum, charge: int) -> float:
    """The mass of the peptide's residues, without water, if it has that charge."""
    return (spectrum.precursor_mz - PROTON) * charge - WATER


@dataclass(frozen=True, eq=False)
class Precursor:
    """A spectrum taken at one charge and kind of activation, which scores the bonds of peptides.

    A bond is given by the masses of the residues on each side, `prefix` and `suffix`, and by the
    codes of the two residues beside it, which may be `UNKNOWN`. `low_resolution` is an ion trap's.
    Fitting passes its own `network` in place of the shipped one.
    """

    spectrum: Spectrum
    charge: int
    activation: str
    low_resolution: bool
    network: Perceptron | None = None

    @cached_property
    def mass(self) -> float:
        return precursor_mass(self.spectrum, self.charge)

    @cached_property
    def tolerance(self) -> float:
        """Of `mass`, in Da."""
        return float(precursor_tolerance(self.mass, self.low_resolution))

    @property
    def _series(self) -> tuple[SeriesPair, ...]:
        return SERIES_BY_ACTIVATION[self.activation]

    @cached_property
    def _mz(self) -> Doubles:
        return self.spectrum.mz.astype(float)

    @cached_property
    def _midpoints(self) -> Doubles:
        return (self._mz[1:] + self._mz[:-1]) / 2

    @cached_property
    def _heights(self) -> Doubles:
        """0 to 1, by rank: intensities differ too much between instruments."""
        ranks = np.argsort(np.argsort(-self.spectrum.intensity, kind="stable"))
        return 1 - np.log(ranks + 2) / np.log(_LAST_RANK)

    def _nearest(self, mz: Doubles) -> tuple[NDArray[np.int_], Doubles]:
        """The nearest peak, and how near: 1 if exact, 0 at the tolerance and beyond."""
        nearest = self._midpoints.searchsorted(mz)
        off = np.abs(self._mz[nearest] - mz) / fragment_tolerance(mz, self.low_resolution)
        return nearest, np.maximum(1 - off, 0)

    def _match(self, mz: Doubles) -> tuple[Doubles, Doubles]:
        """The nearness and the height of the peak at each m/z; both 0 if there is none."""
        nearest, nearness = self._nearest(mz)
        return nearness, np.where(nearness > 0, self._heights[nearest], 0)

    def _ion_mz(self, prefix: Doubles, suffix: Doubles, series: SeriesPair) -> Doubles:
        """[one of `ION_FORMS`, bond]. No fragment has more charge than its precursor."""
        masses = np.where(_IS_LEFT, prefix + series.left_mass, suffix + series.right_mass)
        return np.where(self.charge >= _CHARGE, (masses + _SHIFT) / _CHARGE + PROTON, _NO_ION)

    def features(
        self, prefix: Doubles, suffix: Doubles, before: Codes, after: Codes
    ) -> NDArray[np.float32]:
        """[bond, one of `FEATURES`]."""
        matches = [self._match(self._ion_mz(prefix, suffix, series)) for series in self._series]
        nearness, heights = np.max(matches, axis=0)
        if self.activation != "HCD":
            # Electrons move hydrogen atoms about, and favour other bonds than collisions do.
            nearness[_IS_ISOTOPE_BELOW] = heights[_IS_ISOTOPE_BELOW] = 0
            before = after = np.full_like(before, UNKNOWN)
        features = {
            **dict(zip(_ION_NEARNESS, nearness, strict=True)),
            **dict(zip(_ION_HEIGHTS, heights, strict=True)),
            **self._residue_features(before, after),
            "prefix_crowding": self._crowding(prefix),
            "suffix_crowding": self._crowding(suffix + WATER),
            "prefix_share": prefix / (prefix + suffix),
            "prefix_mass": np.log(prefix / 500),
            "suffix_mass": np.log(suffix / 500),
            "short_prefix": prefix < _SHORT_FRAGMENT,
            "short_suffix": suffix < _SHORT_FRAGMENT,
            "peaks": np.log(len(self._mz) / 80),
            "charge_over_2": self.charge > 2,
            "charge_over_3": self.charge > 3,
            "low_resolution": self.low_resolution,
        }
        return stack_features(features, FEATURES, prefix.shape).T

    def _residue_features(self, before: Codes, after: Codes) -> dict[str, ArrayLike]:
        first, second = _RESIDUE_MASS[before], _RESIDUE_MASS[after]
        masses = {
            "internal_pair": first + second,
            "immonium_before": first - CARBON_MONOXIDE,
            "immonium_after": second - CARBON_MONOXIDE,
        }
        nearness, heights = self._match(np.array([masses[ion] for ion in _LOCAL_IONS]) + PROTON)
        return {
            **dict(zip(_LOCAL_NEARNESS, nearness, strict=True)),
            **dict(zip(_LOCAL_HEIGHTS, heights, strict=True)),
            **dict(zip(_GROUP_BEFORE, _IN_GROUP[:, before], strict=True)),
            **dict(zip(_GROUP_AFTER, _IN_GROUP[:, after], strict=True)),
        }

    def _crowding(self, masses: Doubles) -> Doubles:
        """How many peaks lie about each mass, on a log scale: more of them match more by chance."""
        below = self._mz.searchsorted(masses - _CROWDING_REACH)
        return np.log1p(self._mz.searchsorted(masses + _CROWDING_REACH) - below) / 2

    def log_odds(self, prefix: Doubles, suffix: Doubles, before: Codes, after: Codes) -> Doubles:
        """Of each bond's peaks, if the peptide has that bond against if it has not."""
        network = self.network or shipped_network()
        return _SHARPNESS * network(self.features(prefix, suffix, before, after)).astype(float)

    def prefixes(self) -> Doubles:
        """The masses before a bond that some peak may stand for."""
        found = []
        for charge in range(1, min(self.charge, _MOST_PROPOSING_CHARGE) + 1):
            masses = (self._mz - PROTON) * charge
            for series in self._series:
                found += [masses - series.left_mass, self.mass - masses + series.right_mass]
        prefixes = np.concatenate(found)
        return prefixes[(prefixes > BELOW_ANY_RESIDUE) & (prefixes < self.mass - BELOW_ANY_RESIDUE)]

    def ions(self, masses: Doubles) -> tuple[Ion, ...]:
        """The peaks that a peptide with these residue masses explains, each by one ion."""
        prefix = np.cumsum(masses)[:-1]
        expected = {
            series: dict(
                zip(ION_FORMS, self._ion_mz(prefix, masses.sum() - prefix, series), strict=True)
            )
            for series in self._series
        }
        found: dict[int, Ion] = {}
        for name, loss in _LABELLED.items():
            for series in self._series:
                if series == B_AND_Y or not loss:
                    for ion in self._matched_ions(series, name, expected[series][name]):
                        found.setdefault(ion.peak, ion)
        return tuple(found[peak] for peak in sorted(found))

    def _matched_ions(self, series: SeriesPair, name: str, mz: Doubles) -> Iterator[Ion]:
        """The ions of one form that have a peak, given their m/z at each bond."""
        side, _, charge = ION_FORMS[name]
        peaks, nearness = self._nearest(mz)
        for bond in np.flatnonzero(nearness).tolist():
            peak, cleavage = int(peaks[bond]), bond + 1
            number = cleavage if side is Side.LEFT else len(mz) - bond
            error = float(self._mz[peak] / mz[bond] - 1) * 1e6
            yield Ion(series.letter(side), number, charge, _LABELLED[name], cleavage, peak, error)
