"""What pooled peaks say of one bond, learnt from the same peaks at the chain's known bonds.

A logistic regression tells the known bonds from those that a wrong residue would put beside them.
It so learns which ions these scans have, and how often their deconvolution slips.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles, logistic
from gapfill_gui.filling.evidence.spectra.chain import SERIES, B, C, Chain, Series, Y, Z
from gapfill_gui.filling.evidence.spectra.ions import Side
from gapfill_gui.filling.evidence.spectra.top_down.peaks import PeakPool
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.residues import AMMONIA, CARBON_MONOXIDE, HYDROGEN, ISOTOPE_STEP, WATER


class Form(NamedTuple):
    """A peak `shift` Da from an ion of a series, and the `weight` that it has before the fit."""

    series: Series
    shift: float
    weight: float


# The shifts are physical, and the weights by hand. The first four are the ions themselves.
FORMS = (
    *(Form(series, 0, 0.7) for series in SERIES),
    Form(Z, HYDROGEN, 0.3),
    *(Form(series, ISOTOPE_STEP, 0.1) for series in (B, C, Y)),
    Form(Z, HYDROGEN + ISOTOPE_STEP, 0.1),
    *(Form(series, -ISOTOPE_STEP, 0.1) for series in SERIES),
    # The radical a ion, and b less water.
    Form(C, HYDROGEN - AMMONIA - CARBON_MONOXIDE, 0.1),
    Form(B, -WATER, 0.1),
)
# The weight, before the fit, of how well the known bonds nearby show in a series.
_EXPECTED_WEIGHT = -0.3  # by hand
# The standard deviation of each weight about the one that it has before the fit.
_WEIGHT_SPREAD = 0.25  # by hand
_NEWTON_STEPS = 8  # by hand
# Known bonds count as nearby for about so many Da.
_NEARBY = 800  # by hand
# The share of true bonds that show nothing, however well their neighbours do, and the most log-odds
# that one bond can earn.
_SILENT_SHARE = 0.03  # by hand
_MOST_LOG_ODDS = 8.0  # by hand
# The log-odds from which a bond is shown.
SHOWN_FROM = 2.0  # by hand
# Collisions favour the bond before a proline, whose ions so say this much more, seen or not.
_PROLINE_EFFECT = 1.5  # by hand
# In Da: a wrong residue is this much heavier or lighter at least.
_ANOTHER_MASS = 0.01  # by hand

_BY_ELECTRONS = np.array([s.by_electrons for s in (*(f.series for f in FORMS), *SERIES)])
_RESIDUE_MASSES = np.unique(MassScale().array()[:-1].round(5))
# The masses on each side of some bonds. NaN is unknown.
Halves = Mapping[Side, Doubles]


class BondModel:
    """Scores any bond of one chain, given the masses of its `ladders` at each known bond."""

    def __init__(self, chain: Chain, pool: PeakPool, ladders: Halves) -> None:
        self._pool = pool
        inner = np.arange(1, len(chain.letters))
        bonds = inner[np.any([self._in_range(ladders[side][inner]) for side in Side], axis=0)]
        halves = {side: ladders[side][bonds] for side in Side}
        proline = chain.before_proline[bonds]
        self._profiles: dict[Series, tuple[Doubles, Doubles]] = {}
        expected = np.array([self._profile(s, halves[s.side], proline) for s in SERIES])
        self.weights = np.array([*(f.weight for f in FORMS), *[_EXPECTED_WEIGHT] * len(SERIES)])
        self._fit(chain, bonds, halves, expected)

    def _in_range(self, masses: Doubles) -> NDArray[np.bool_]:
        return (masses > 0) & (masses < self._pool.masses[-1])

    def _profile(self, series: Series, masses: Doubles, proline: NDArray[np.bool_]) -> Doubles:
        """Note how well a series shows along the chain. Returns that at each bond, without it."""
        usable = self._in_range(masses) & ~(series.by_electrons & proline)
        known = masses[usable]
        surprise = self._pool.surprise(known + series.added)
        nearness = np.exp(-np.abs(known - known[:, None]) / _NEARBY)
        sums, weights = nearness @ surprise, nearness.sum(axis=1)
        order = np.argsort(known)
        self._profiles[series] = known[order], (sums / weights)[order]
        without_own = np.zeros(len(masses))
        without_own[usable] = (sums - surprise) / (weights - 1).clip(1)
        return without_own

    def _features(self, halves: Halves, expected: Doubles) -> Doubles:
        """[one of `FORMS` and then of `SERIES`, bond]."""
        seen = [
            self._pool.surprise(halves[f.series.side] + f.series.added + f.shift) for f in FORMS
        ]
        return np.vstack([seen, expected])

    def _fit(self, chain: Chain, bonds: NDArray, halves: Halves, expected: Doubles) -> None:
        # A wrong residue before the bond, or at every other bond after it, moves it by so much.
        links, signs = bonds - bonds % 2, np.where(bonds % 2, 1, -1)
        moves = signs[:, None] * (_RESIDUE_MASSES - chain.masses[links, None])
        edges = (
            np.abs(moves - chain.masses[bonds, None]),
            np.abs(moves + chain.masses[bonds - 1, None]),
        )
        is_wrong = np.min([np.abs(moves), *edges], axis=0) > _ANOTHER_MASS
        rows, columns = np.nonzero(is_wrong & (chain.errors[links, None] == 0))
        if not len(rows):
            return
        is_true = np.arange(len(bonds) + len(rows)) < len(bonds)
        moved = np.append(np.zeros(len(bonds)), moves[rows, columns])
        rows = np.append(np.arange(len(bonds)), rows)
        features = self._features(
            {
                Side.LEFT: halves[Side.LEFT][rows] + moved,
                Side.RIGHT: halves[Side.RIGHT][rows] - moved,
            },
            expected[:, rows],
        )
        features[np.ix_(_BY_ELECTRONS, chain.before_proline[bonds][rows])] = 0
        self.weights = _ridge_regression(features, is_true, self.weights)

    def log_odds(self, halves: Halves, proline: NDArray | bool = False) -> Doubles:
        """Of the peaks, if the chain has each bond against if it has not."""
        terms = self.weights[:, None] * self._features(halves, self._expected(halves))
        electrons, collisions = terms[_BY_ELECTRONS].sum(axis=0), terms[~_BY_ELECTRONS].sum(axis=0)
        total = np.where(proline, _PROLINE_EFFECT * collisions, electrons + collisions)
        # However surely b and y show a bond, c and z still tell whether a proline follows it.
        contrary = np.minimum(np.where(proline, -electrons, _tempered(electrons)), 0)
        return np.minimum(_tempered(total), _MOST_LOG_ODDS + contrary.clip(-_MOST_LOG_ODDS))

    def unseen_log_odds(self, halves: Halves) -> Doubles:
        """`log_odds`, of bonds that have no peak."""
        return _tempered(self.weights[len(FORMS) :] @ self._expected(halves))

    def _expected(self, halves: Halves) -> Doubles:
        expected = np.zeros((len(SERIES), len(halves[Side.LEFT])))
        for row, (series, (known, surprise)) in zip(expected, self._profiles.items(), strict=True):
            if len(known):
                masses = halves[series.side]
                row[:] = np.where(self._in_range(masses), np.interp(masses, known, surprise), 0)
        return expected


def _tempered(log_odds: Doubles) -> Doubles:
    mixed = np.logaddexp(np.log(_SILENT_SHARE), np.log1p(-_SILENT_SHARE) + log_odds)
    return mixed.clip(max=_MOST_LOG_ODDS)


def _ridge_regression(features: Doubles, is_true: NDArray[np.bool_], prior: Doubles) -> Doubles:
    """Weights near `prior` that give log-likelihood ratios, by Newton's method."""
    offset, precision = np.log(is_true.sum() / (~is_true).sum()), _WEIGHT_SPREAD**-2
    weights = prior
    for _ in range(_NEWTON_STEPS):
        chances = logistic(weights @ features + offset)
        slope = features @ (is_true - chances) - precision * (weights - prior)
        curvature = (features * chances * (1 - chances)) @ features.T
        step = np.linalg.solve(curvature + precision * np.eye(len(prior)), slope)
        # A full step from far off can overshoot.
        weights = weights + step / max(np.abs(step).max() / _WEIGHT_SPREAD, 1)
    return weights
