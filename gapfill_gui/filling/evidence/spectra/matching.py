"""Scoring the peptides that fills would make against the spectra placed at their gap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.chemistry.variants import (
    ModificationPrior,
    ModifiedFill,
    ResidueForms,
    after_deamidation,
)
from gapfill_gui.filling.evidence.spectra.cleavages import Precursor
from gapfill_gui.filling.evidence.spectra.ions import Side
from gapfill_gui.filling.evidence.spectra.placements import (
    LONGEST_FLANK,
    Flank,
    Flanks,
    PeptidePlacement,
    in_flank,
)
from gapfill_gui.filling.mass_target import MassTarget
from gapfill_gui.sequences.alphabet import padded_codes, seen_codes
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.modifications import PlacedModification
from gapfill_gui.sequences.residues import ALPHABET, Codes
from gapfill_gui.sequences.types import Scaffold

# Bonds between the same residues are scored once if their masses agree to 1 / this of a Da.
_STEPS_A_DALTON = 500  # by hand
# The bits of a bond's key that a mass in those steps takes, and that a residue takes.
_MASS_BITS = 26  # derived
_RESIDUE_BITS = 5  # derived
# A fill is scored in up to so many modified forms, none with less than this share of the likeliest.
_MOST_FORMS = 6  # by hand
_LEAST_FORM_SHARE = 0.01  # by hand
# Undeclared modifications of the flanks are sought within so many residues of the gap, in up to so
# many ways.
_MODIFIED_REACH = 15  # by hand
_MOST_MODIFIED_FLANKS = 5  # by hand


class FillForms(NamedTuple):
    """Fills in each of their likely modified forms, a fill's likeliest first.

    By form: its fill's row, its residues and modifications, the log of its share of that fill's
    probability, and its [place] masses. A deamidated N or Q is written D or E: it fragments so.
    """

    rows: NDArray[np.int_]
    residues: list[str]
    modifications: list[tuple[PlacedModification, ...]]
    log_shares: Doubles
    masses: Doubles

    def by_fill(self, log_likelihoods: Doubles) -> tuple[Doubles, NDArray[np.int_]]:
        """Each fill's log-likelihood, from those of its forms, and which form is its likeliest."""
        joint = self.log_shares + log_likelihoods
        starts = np.flatnonzero(np.diff(self.rows, prepend=-1))
        shares = np.logaddexp.reduceat(self.log_shares, starts)
        return np.logaddexp.reduceat(joint, starts) - shares, np.lexsort((-joint, self.rows))[
            starts
        ]


class SpectrumMatch(NamedTuple):
    """One placement against many fills. Places count residues from the start of the left flank.

    By fill, `scores` are log-odds against chance, minus infinity where no peptide has the
    precursor's mass, and the peptide lies from `starts` to before `stops`.
    `log_odds[fill, place]` belongs to the bond before that place, and `masses[fill, place]` to the
    residue there.
    """

    placement: PeptidePlacement
    scores: Doubles
    starts: NDArray[np.int_]
    stops: NDArray[np.int_]
    log_odds: Doubles
    masses: Doubles


@dataclass(frozen=True)
class ExactMasses:
    """Monoisotopic masses of the residues at one gap, whatever scale the gap's own mass is on."""

    scaffold: Scaffold
    gap_index: int
    modifications: ModificationPrior
    target: MassTarget | None

    @cached_property
    def _scale(self) -> MassScale:
        return MassScale(cysteine=self.modifications.chemistry.cysteine)

    @cached_property
    def of_residues(self) -> Doubles:
        """By residue code."""
        return self._scale.array(unknown=0)

    @cached_property
    def residue_forms(self) -> ResidueForms:
        return self.modifications.forms(self._scale)

    @property
    def exact_target(self) -> MassTarget | None:
        """The gap's mass, unless it is nominal or average."""
        return self.target if self.target and self.target.scale == self._scale else None

    def flanks(self, left: str, right: str) -> Flanks:
        """The flanks, from `left` and `right` as in `GapSite`."""
        position = self.scaffold.gaps[self.gap_index].position
        return Flanks(
            self._flank(Side.LEFT, left[::-1], range(position)[::-1]),
            self._flank(Side.RIGHT, right, range(position, len(self.scaffold.residues))),
        )

    def modified_flanks(self, flanks: Flanks) -> list[tuple[float, Flanks]]:
        """The likeliest other masses of the flanks, with their log-odds.

        Each has one more modification, or another treatment on all of its cysteines.
        """
        forms, plain = self.residue_forms, self.of_residues
        found = []
        for form in range(len(ALPHABET), len(forms.residues)):
            code, mass = forms.residues[form], forms.masses[form]
            # By flank, the places that hold the residue with no modification written.
            bare = [(seen_codes(f.residues) == code) & (f.masses == plain[code]) for f in flanks]
            for changed in _each_alone(bare) if forms.counted[form] else [bare]:
                distance = np.concatenate([*map(np.flatnonzero, changed)]).min(
                    initial=LONGEST_FLANK
                )
                if forms.shares[form] and distance < _MODIFIED_REACH:
                    other = (
                        replace(flank, masses=np.where(places, mass, flank.masses))
                        for flank, places in zip(flanks, changed, strict=True)
                    )
                    log_odds = float(np.log(forms.shares[form] / forms.shares[code]))
                    found.append((log_odds, distance, Flanks(*other)))
        found.sort(key=lambda each: (-each[0], each[1]))
        return [(log_odds, other) for log_odds, _, other in found[:_MOST_MODIFIED_FLANKS]]

    def _flank(self, side: Side, outward: str, positions: range) -> Flank:
        """`positions` are those of the known residues, outward. An open gap, X, ends a flank."""
        text = outward[:LONGEST_FLANK].replace("x", "X").partition("X")[0]
        known = [place for place, letter in enumerate(text) if letter.isupper()]
        places = dict(zip(positions, known, strict=False))
        placed = [
            replace(one, position=places[one.position])
            for one in self.scaffold.modifications
            if one.position in places
        ]
        residues = text.upper()
        masses = self._scale.weigh_each(residues, placed)
        return Flank(side, residues, masses, len(text) == len(outward))

    def forms(self, fills: Sequence[str], most: int = _MOST_FORMS) -> FillForms:
        """Those that meet the gap's mass, if it has one. A fill with none is taken as it is."""
        variants = (self.target or self.modifications).variants(fills)
        best = np.zeros(len(fills))
        np.maximum.at(best, variants.rows, variants.weights)
        likely = variants.take(variants.weights >= _LEAST_FORM_SHARE * best[variants.rows])
        by_fill = self.modifications.modified(fills, likely, most)
        as_it_is = [ModifiedFill(1.0, ())]
        found = [(row, *form) for row, each in enumerate(by_fill) for form in each or as_it_is]
        rows, shares, modifications = zip(*found, strict=True)
        residues = [fills[row] for row in rows]
        masses = self.of_residues[padded_codes(residues)]
        for at, placed in enumerate(modifications):
            for one in placed:
                alone = [replace(one, position=0)]
                masses[at, one.position] = self._scale.weigh(residues[at][one.position], alone)
        become = [*map(after_deamidation, residues, modifications)]
        return FillForms(np.array(rows), become, [*modifications], np.log(shares), masses)


def _each_alone(masks: Sequence[NDArray[np.bool_]]) -> Iterator[list[NDArray[np.bool_]]]:
    """Masks like these, once for each place that they mark, marking that place alone."""
    for which, mask in enumerate(masks):
        for place in np.flatnonzero(mask):
            yield [(np.arange(len(m)) == place) & (at == which) for at, m in enumerate(masks)]


class FlankedFills:
    """Each fill between the flanks: `texts`, and `masses` as [fill, place].

    Every fill starts at the place `first`.
    """

    def __init__(self, flanks: Flanks, fills: Sequence[str], fill_masses: Doubles) -> None:
        left, right = flanks.left.residues[::-1], flanks.right.residues
        self.texts = [left + fill + right for fill in fills]
        self.first = len(left)
        self._fill_stops = self.first + np.array([*map(len, fills)])
        self._codes = padded_codes(self.texts)
        self.masses = np.zeros(self._codes.shape)
        self.masses[:, : self.first] = flanks.left.masses[::-1]
        self.masses[:, self.first : self.first + fill_masses.shape[1]] = fill_masses
        beyond = self._fill_stops[:, None] + np.arange(len(right))
        np.put_along_axis(self.masses, beyond, flanks.right.masses[None], axis=1)
        self._mass_before = np.pad(np.cumsum(self.masses, axis=1), ((0, 0), (1, 0)))

    def _peptides(self, placement: PeptidePlacement) -> tuple[NDArray, NDArray, NDArray]:
        """For each fill: where the peptide starts and stops, and whether it has the right mass."""
        precursor, before, rows = placement.precursor, self._mass_before, np.arange(len(self.texts))
        if placement.flank.side is Side.LEFT:
            anchor = np.full(len(rows), self.first - placement.held)
            wanted = before[rows, anchor] + precursor.mass
        else:
            anchor = self._fill_stops + placement.held
            wanted = before[rows, anchor] - precursor.mass
        errors = np.abs(before - wanted[:, None])
        other = errors.argmin(axis=1)
        fits = errors[rows, other] <= precursor.tolerance
        return np.minimum(anchor, other), np.maximum(anchor, other), fits

    def match(self, placement: PeptidePlacement) -> SpectrumMatch:
        """Score every bond of the peptide that each fill makes of a placement."""
        starts, stops, fits = self._peptides(placement)
        before, places = self._mass_before, np.arange(self._mass_before.shape[1])
        bonds = fits[:, None] & (places > starts[:, None]) & (places < stops[:, None])
        fill, place = np.nonzero(bonds)
        log_odds = np.zeros(before.shape)
        log_odds[fill, place] = _log_odds_once_each(
            placement.precursor,
            before[fill, place] - before[fill, starts[fill]],
            before[fill, stops[fill]] - before[fill, place],
            self._codes[fill, place - 1],
            self._codes[fill, place],
        )
        outside = (places < self.first) | (places > self._fill_stops[:, None])
        log_odds = np.where(outside, in_flank(log_odds), log_odds)
        scores = np.where(fits, placement.prior + log_odds.sum(axis=1), -np.inf)
        return SpectrumMatch(placement, scores, starts, stops, log_odds, self.masses)


def _log_odds_once_each(
    precursor: Precursor, prefix: Doubles, suffix: Doubles, before: Codes, after: Codes
) -> Doubles:
    """`Precursor.log_odds`, for bonds that repeat: most fills share most of theirs."""
    keys = np.rint(prefix * _STEPS_A_DALTON).astype(np.int64)
    keys = keys << _MASS_BITS | np.rint(suffix * _STEPS_A_DALTON).astype(np.int64)
    keys = (keys << _RESIDUE_BITS | before) << _RESIDUE_BITS | after
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return precursor.log_odds(prefix[first], suffix[first], before[first], after[first])[which]
