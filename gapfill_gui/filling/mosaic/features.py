"""The network's inputs for one gap: how near each homolog is, and what it holds there.

The factors and logarithms around features are set by hand, to bring each to about unit size.
Changing one forces a refit, as does any change to `FEATURES`.
"""

from enum import IntEnum
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.layers import Array, stack_features
from gapfill_gui.filling.mosaic.homolog_features import (
    FAULT_SIGNALS,
    LIKENESS_SIGNALS,
    OVERALL_FEATURES,
    SIGNALS,
    HomologFeatures,
    behind_best,
    divergence,
    kriging_feature,
    rarity,
)
from gapfill_gui.filling.mosaic.kriging import Floats, Kernel
from gapfill_gui.homologs.segments import Segments, Threading, tally
from gapfill_gui.sequences.lengths import LONGEST_FILL
from gapfill_gui.sequences.residues import UNKNOWN

# How many homologs the network sees, and how many residues before and after each place.
SEEN_HOMOLOGS = 128  # by hand, refit
PRECEDING = 3  # by hand, refit
FOLLOWING = 2  # by hand, refit
# A homolog that is more residues longer or shorter than the fill counts as this many.
MOST_SURPLUS = 2  # by hand, refit

# A window weighs a flank's columns by exp(-distance / reach), in residues. Likewise, a place in
# the gap is told how near each flank is.
_FLANK_REACHES = {"near": 1.5, "mid": 5, "far": 18}  # by hand, refit
_PLACE_REACHES = {"near": 1, "mid": 3, "far": 8}  # by hand, refit
# Columns further from the gap count as this far, which keeps the weights from underflowing.
_FURTHEST = 100  # by hand, refit
# Kriging on the flanks alone, as far as this many residues from the gap.
_LOCAL_KERNEL = Kernel(falloff=2.5, noise=0.2)  # by hand, refit
_LOCAL_COLUMNS = 30  # by hand, refit
# A homolog's merit is a weighted sum. It chooses the homologs that the network sees, and
# exp(sharpness x merit) is their weight in placing indels.
_MERIT = {
    "match_mid_behind_best": 1,
    "match_far_behind_best": 2,
    "mean_match_behind_best": 1,
}  # by hand, refit
_KRIGING_MERIT = 2  # by hand, refit
_MERIT_SHARPNESS = 3  # by hand, refit
# Longer fills are described as this long.
_LONGEST_DESCRIBED = 30  # by hand, refit

_SIDES = ("left", "right")
_WINDOWS = tuple(f"{side}_{reach}" for side, reach in product(_SIDES, _FLANK_REACHES))


class Reliability(IntEnum):
    """How surely a homolog's residue belongs at a place: less so, the nearer its indel is."""

    NO_INDEL = 0
    BESIDE_INDEL = 1
    ONE_FROM_INDEL = 2
    NEAR_INDEL = 3
    FAR_FROM_INDEL = 4
    NO_RESIDUE = 5


# The distances at which the four classes about an indel begin.
_INDEL_DISTANCES = (0, 1, 2, 4)  # by hand, refit

HOMOLOG_FEATURES = (
    "is_homolog",
    *OVERALL_FEATURES,
    *(f"{signal}_{window}" for signal, window in product(LIKENESS_SIGNALS, _WINDOWS)),
    *(f"{signal}_{side}_mid" for signal, side in product(FAULT_SIGNALS, _SIDES)),
    *(f"{s}_{reach}_behind_best" for s, reach in product(LIKENESS_SIGNALS, _FLANK_REACHES)),
    "local_kriging",
    "other_masses_met",
    "rare_other_masses_met",
    "other_mass_gaps",
)
SUMMARY_FEATURES = (
    "best_coverage",
    "least_divergence",
    "homologs",
    "near_homologs",
    "mean_agreement",
    "opens_chain",
    "ends_chain",
    *(f"known_{window}" for window in _WINDOWS),
    *(f"agreement_{window}" for window in _WINDOWS),
    *(f"best_match_{window}" for window in _WINDOWS),
)
PLACE_FEATURES = (
    *(f"{side}_{reach}" for side, reach in product(_SIDES, _PLACE_REACHES)),
    "length",
)
# Residue frequencies at each place: among the homologs, weighted in four ways, and in the scaffold.
PROFILES = ("broad_kriging", "sharp_kriging", "local_kriging", "diversity", "composition")

FEATURES = {
    "homolog": HOMOLOG_FEATURES,
    "summary": SUMMARY_FEATURES,
    "place": PLACE_FEATURES,
    "profile": PROFILES,
    "reliability": tuple(kind.name.lower() for kind in Reliability),
}


class GapInputs(NamedTuple):
    """The inputs that hold for a fill of any length. Homolog 0 stands for no homolog at all."""

    homologs: Array  # [homolog, one of HOMOLOG_FEATURES]
    lengths: Array  # [homolog]: its residues between the flanks
    summary: Array  # [one of SUMMARY_FEATURES]


class LengthInputs(NamedTuple):
    """The inputs for fills of one length."""

    residues: Array  # [place, homolog]
    reliability: Array  # [place, homolog]: a Reliability
    surplus: Array  # [homolog]: its length less the fill's, clipped, plus MOST_SURPLUS
    profiles: Array  # [place, one of PROFILES, residue]
    places: Array  # [place, one of PLACE_FEATURES]
    following: Array  # [place, FOLLOWING]: the next residues, where they are known


class _FlankWindows:
    """Weights over the known columns that fade with distance from a gap.

    `weights` is [one of `_WINDOWS`, column]. A window on a long flank adds up to 1.
    """

    def __init__(self, known: NDArray[np.bool_], start: int, stop: int) -> None:
        column = np.arange(len(known), dtype=np.float32)
        self._distance = np.maximum(start - 1 - column, column - stop).clip(0, _FURTHEST)
        reaches = np.array([*_FLANK_REACHES.values()], np.float32)[:, None]
        fading = np.where(known, np.exp(-self._distance / reaches) * -np.expm1(-1 / reaches), 0)
        sides = {"left": column < start, "right": column >= stop}
        self.weights = np.vstack([np.where(sides[side], fading, 0) for side in _SIDES])

    def named(self, prefix: str, values: NDArray) -> dict[str, NDArray]:
        """Features from an array whose first axis is the window."""
        return {f"{prefix}_{name}": row for name, row in zip(_WINDOWS, values, strict=True)}

    def for_kriging(self) -> Floats:
        """One weight a column: the middle and far windows together, close to the gap."""
        window = dict(zip(_WINDOWS, self.weights, strict=True))
        total = window["left_mid"] + window["right_mid"] + window["left_far"] + window["right_far"]
        return np.where(self._distance < _LOCAL_COLUMNS, total, 0)


class GapView:
    """The homologs as seen from the columns `start` to `stop`: a gap, or residues to be checked.

    `rows` are the homologs that the network sees, best first. `weights` has one value for every
    aligned homolog. `preceding` are the residues just before `start`, where they are known.
    """

    def __init__(self, homologs: HomologFeatures, start: int, stop: int) -> None:
        self.homologs, self.start, self.stop = homologs, start, stop
        self.segments = Segments(homologs.alignment, start, stop)
        self._threadings: dict[int, Threading] = {}
        layout = homologs.layout
        windows = _FlankWindows(layout.known, start, stop)
        # By signal: [window, homolog].
        local = dict(zip(SIGNALS, (homologs.signals @ windows.weights.T).mT, strict=True))
        features = homologs.overall | _flank_features(windows, local)

        merit = sum(weight * features[name] for name, weight in _MERIT.items())
        merit = merit + _KRIGING_MERIT * homologs.broad_kriging
        self.weights = np.exp(_MERIT_SHARPNESS * merit)
        self.rows = np.argsort(-merit, kind="stable")[:SEEN_HOMOLOGS]
        self._local_kriging = self._krige(windows)

        features |= self._mass_features()
        features["local_kriging"] = kriging_feature(self._local_kriging)
        stacked = stack_features({"is_homolog": 1, **features}, HOMOLOG_FEATURES, merit.shape)
        self.inputs = GapInputs(
            np.vstack([np.zeros(len(HOMOLOG_FEATURES), np.float32), stacked.T[self.rows]]),
            np.append(0, np.minimum(self.segments.lengths[self.rows], LONGEST_FILL)),
            self._summary(windows, local["match"]),
        )
        known = np.where(layout.known, layout.codes, UNKNOWN)
        self.preceding = np.append(np.full(PRECEDING, UNKNOWN, np.uint8), known[:start])[
            -PRECEDING:
        ]
        self._following = np.append(known[stop:], np.full(FOLLOWING, UNKNOWN))[:FOLLOWING]

    def _krige(self, windows: _FlankWindows) -> Floats:
        """Kriging weights from the flanks alone, and 0 for homologs that are not seen."""
        scaffold_and_seen = np.append(0, self.rows + 1)
        distances = self.homologs.distances.weighted(scaffold_and_seen, windows.for_kriging())
        weights = np.zeros(len(self.weights), np.float32)
        weights[self.rows] = _LOCAL_KERNEL.weights(distances)
        return weights

    def _mass_features(self) -> dict[str, NDArray]:
        """A homolog that has the masses of the other gaps is nearer than its flanks can show."""
        own = self.start, self.stop
        others = [fits for span, fits in self.homologs.mass_fits.items() if span != own]
        fits = np.array(others, np.float32).reshape(len(others), len(self.weights))
        gaps = len(others) + 1
        return {
            "other_masses_met": fits.sum(axis=0) / gaps,
            "rare_other_masses_met": rarity(fits @ self.homologs.diversity) @ fits / gaps,
            "other_mass_gaps": np.array(len(others) / gaps),
        }

    def _summary(self, windows: _FlankWindows, matches: Floats) -> Floats:
        homologs = self.homologs
        features = {
            "best_coverage": homologs.coverage.max(initial=0),
            "least_divergence": divergence(homologs.identity.max(initial=0)),
            "homologs": np.log1p(len(self.weights)) / 4,
            "near_homologs": np.log1p(homologs.nearness.sum()) / 3,
            "mean_agreement": homologs.agreement[homologs.layout.known].mean(),
            "opens_chain": self.segments.opens_chain,
            "ends_chain": self.segments.ends_chain,
            **windows.named("known", windows.weights.sum(axis=1)),
            **windows.named("agreement", windows.weights @ homologs.agreement),
            **windows.named("best_match", matches.max(axis=1, initial=0)),
        }
        return stack_features(features, SUMMARY_FEATURES)

    def threading(self, length: int) -> Threading:
        """Every aligned homolog, laid onto a fill of that length."""
        if length not in self._threadings:
            self._threadings[length] = self.segments.thread(length, self.weights)
        return self._threadings[length]

    def at_length(self, length: int) -> LengthInputs:
        threading = self.threading(length)
        residues = np.vstack([np.full(length, UNKNOWN, np.uint8), threading.residues[self.rows]])
        surplus = np.append(0, threading.surplus[self.rows])
        reliability = np.zeros(residues.shape, np.uint8)
        reliability[1:] = np.digitize(threading.from_indel[self.rows], _INDEL_DISTANCES)
        reliability[surplus == 0] = Reliability.NO_INDEL
        reliability[residues == UNKNOWN] = Reliability.NO_RESIDUE
        ahead = np.append(np.full(length - 1, UNKNOWN), self._following)
        return LengthInputs(
            residues.T,
            reliability.T,
            surplus.clip(-MOST_SURPLUS, MOST_SURPLUS) + MOST_SURPLUS,
            self._profiles(threading),
            _place_features(length),
            ahead[np.arange(length)[:, None] + np.arange(FOLLOWING)],
        )

    def _profiles(self, threading: Threading) -> Floats:
        def profile(weights: NDArray) -> NDArray:
            # Kriging weights may be negative, and need not add up to 1.
            counts = tally(threading.residues, weights)[:, :UNKNOWN].clip(0)
            return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

        profiles = {
            "broad_kriging": profile(self.homologs.broad_kriging),
            "sharp_kriging": profile(self.homologs.sharp_kriging),
            "local_kriging": profile(self._local_kriging),
            "diversity": profile(self.homologs.diversity),
            "composition": self.homologs.composition,
        }
        stacked = stack_features(profiles, PROFILES, (threading.residues.shape[1], UNKNOWN))
        return np.ascontiguousarray(stacked.swapaxes(0, 1))


def _flank_features(windows: _FlankWindows, local: dict[str, Floats]) -> dict[str, NDArray]:
    """Each homolog's signals beside the gap, and how far they are behind the best homolog's."""
    features: dict[str, NDArray] = {}
    for signal in FAULT_SIGNALS:
        means = windows.named(signal, local[signal])
        features |= {name: mean for name, mean in means.items() if name.endswith("_mid")}
    for signal in LIKENESS_SIGNALS:
        features |= windows.named(signal, local[signal])
        for reach in _FLANK_REACHES:
            both = features[f"{signal}_left_{reach}"] + features[f"{signal}_right_{reach}"]
            features[f"{signal}_{reach}_behind_best"] = behind_best(both)
    return features


def _place_features(length: int) -> Floats:
    features = {"length": np.log(min(length, _LONGEST_DESCRIBED)) / 2}
    for name, reach in _PLACE_REACHES.items():
        fading = np.exp(-np.arange(length, dtype=np.float32) / reach)
        features |= {f"left_{name}": fading, f"right_{name}": fading[::-1]}
    return np.ascontiguousarray(stack_features(features, PLACE_FEATURES, (length,)).T)
