"""Spectra of peptides that reach into a gap, found by precursor mass and by the flanks' ions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.filling.evidence.spectra.cleavages import (
    B_AND_Y,
    C_AND_Z,
    ChargedSpectrum,
    precursor_tolerance,
)
from gapfill_gui.filling.evidence.spectra.index import SpectrumIndex
from gapfill_gui.filling.mass_target import Doubles
from gapfill_gui.sequences.alphabet import seen_codes
from gapfill_gui.sequences.residues import UNKNOWN

FLANK = 30
_SIFTED, _KEPT, _KEPT_ALIKE = 40, 8, 2
# A first sieve: log-odds for each of a flank's ions that is seen (fine, coarse) and that is not.
_SEEN, _MISSING, _ANCHORED = (3.0, 1.7), -0.4, 6.0
_UNUSUAL_END = -2.5
# The chance that a peptide with both ends as trypsin leaves them was fragmented at all.
_OBSERVED = 0.3
_HOPELESS = -12.0


@dataclass(frozen=True)
class Flanks:
    """The residues on each side of a gap and their masses, both outward from the gap.

    `closed` says whether each runs to the chain's end.
    """

    residues: tuple[str, str]
    masses: tuple[Doubles, Doubles]
    closed: tuple[bool, bool]

    def reach(self, side: int) -> Doubles:
        """The mass of none, one, two... of a flank's residues."""
        return np.append(0, np.cumsum(self.masses[side]))

    def end_odds(self, side: int) -> Doubles:
        """The log-odds that a peptide holds just none, one, two... of a flank's residues."""
        before_cut = self.residues[0] + "X" if side == 0 else "K" + self.residues[1]
        odds = np.where(np.isin(list(before_cut), ["K", "R"]), 0, _UNUSUAL_END)
        odds[-1] *= not self.closed[side]
        return odds


@dataclass(frozen=True, eq=False)
class PeptidePlacement:
    """A peptide that holds `held` residues of the flank on `side` (0: left), and goes on inward.

    Its other end is wherever the precursor's mass runs out, which depends on the fill. If it seems
    to span the gap, `gap_mass` is what it leaves for the fill. `prior` is the log-odds that a
    spectrum of the right mass is that peptide's, and `score` adds the flanks' ions.
    """

    reading: ChargedSpectrum
    side: int
    held: int
    gap_mass: float | None
    prior: float
    score: float


def flank_gains(gains: Doubles) -> Doubles:
    """Long peptides lack ions for whole stretches, so that each missing one says less."""
    return np.maximum(gains, 0.6 * gains)


def find_placements(
    index: SpectrumIndex, flanks: Flanks, gap_masses: Doubles, slack: float, coarse: bool
) -> list[PeptidePlacement]:
    """The likeliest placements, best first. `slack` is the doubt in each of `gap_masses`."""
    sifted = {}
    for electrons, skipped in ((False, "ETD"), (True, "HCD")):
        if (wanted := index.activations != skipped).any():
            anchors = [_anchors(index, flanks, side, electrons, coarse) for side in (0, 1)]
            for score, precursor, held in _sift(index, flanks, anchors, gap_masses, slack, coarse):
                if wanted[precursor]:
                    sifted[precursor, electrons, held] = score - 2 * electrons
    placements = [
        _place(index, flanks, index.reading(precursor, electrons, coarse), held)
        for precursor, electrons, held in sorted(sifted, key=lambda key: -sifted[key])[:_SIFTED]
    ]
    return _varied(sorted(placements, key=lambda placement: -placement.score))


def _anchors(
    index: SpectrumIndex, flanks: Flanks, side: int, electrons: bool, coarse: bool
) -> NDArray[np.float32]:
    """[residues held, precursor]: the log-odds that its peptide ends so in a flank."""
    shift = (C_AND_Z if electrons else B_AND_Y)[1 + side]
    reach, odds = flanks.reach(side), flanks.end_odds(side)
    anchors = np.empty((len(reach), len(index.masses)), np.float32)
    for held, mass in enumerate(reach):
        seen = index.showing(mass - reach[:held] + shift, coarse)
        anchors[held] = odds[held] + _SEEN[coarse] * seen + _MISSING * (held - seen)
        anchors[held, : np.searchsorted(index.masses, mass + 56)] = -np.inf
    return anchors


def _sift(
    index: SpectrumIndex,
    flanks: Flanks,
    anchors: Sequence[NDArray[np.float32]],
    gap_masses: Doubles,
    slack: float,
    coarse: bool,
) -> Iterator[tuple[float, int, tuple[int, int]]]:
    """Scores, precursors and the residues held on each side, -1 for an end inside the gap."""
    reaches = flanks.reach(0), flanks.reach(1)
    spans = gap_masses[:, None, None] + reaches[0][:, None] + reaches[1]
    which, precursors = index.weighing(spans.ravel(), slack, coarse)
    _, left, right = np.unravel_index(which, spans.shape)
    scores = anchors[0][left, precursors] + anchors[1][right, precursors] + _ANCHORED
    for row in _best(scores, _HOPELESS):
        yield scores[row], precursors[row], (left[row], right[row])

    held = [side.argmax(axis=0) for side in anchors]
    best = [side.max(axis=0) for side in anchors]
    if len(gap_masses) > 1:
        # Ions of both flanks make a spanning peptide, and tell the mass between them.
        for row in _best(np.minimum(*best), _ANCHORED / 3)[:_KEPT]:
            for ends in product(*(_best(side[:, row], 0)[:2] for side in anchors)):
                if index.masses[row] - reaches[0][ends[0]] - reaches[1][ends[1]] > 56:
                    score = anchors[0][ends[0], row] + anchors[1][ends[1], row]
                    yield score + _ANCHORED, row, (ends[0], ends[1])
    for side in (0, 1):
        inside = index.masses - reaches[side][held[side]] < gap_masses.max() - 50
        for row in _best(best[side] * inside, _ANCHORED):
            yield best[side][row], row, (-1, held[1][row]) if side else (held[0][row], -1)


def _best(scores: NDArray, least: float) -> NDArray[np.int_]:
    rows = np.flatnonzero(scores > least)
    return rows[np.argsort(-scores[rows], kind="stable")[:_SIFTED]]


def _place(
    index: SpectrumIndex, flanks: Flanks, reading: ChargedSpectrum, held: tuple[int, int]
) -> PeptidePlacement:
    rivals = np.diff(np.searchsorted(index.masses, reading.mass + np.array([-25, 25])))[0]
    # Peptide masses bunch into about a quarter of each dalton.
    window = min(2 * float(precursor_tolerance(reading.mass, reading.coarse)) / 0.25, 1.5)
    prior = score = float(np.log(_OBSERVED / (0.05 + window * rivals / 50)))
    remaining = reading.mass
    for side, count in enumerate(held):
        end = flanks.end_odds(side)[count] if count >= 0 else _UNUSUAL_END / 2
        prior, score = prior + end, score + end
        if count > 0:
            reach = flanks.reach(side)[: count + 1]
            codes = np.append(np.uint8(UNKNOWN), seen_codes(flanks.residues[side][:count]))
            outer, inner = reach[-1] - reach[:-1], reading.mass - reach[-1] + reach[:-1]
            bonds = (
                (inner, outer, codes[:-1], codes[1:])
                if side
                else (outer, inner, codes[1:], codes[:-1])
            )
            score += flank_gains(reading.gains(*bonds)).sum()
            remaining -= reach[-1]
    side = int(held[0] < 0)
    gap_mass = remaining if min(held) >= 0 else None
    return PeptidePlacement(reading, side, int(held[side]), gap_mass, prior, score)


def _varied(placements: Sequence[PeptidePlacement]) -> list[PeptidePlacement]:
    """One placement a spectrum, and few spectra a peptide: repeats share their blind spots."""
    kept: list[PeptidePlacement] = []
    for one in placements:
        alike = sum(abs(other.reading.mass - one.reading.mass) < 0.5 for other in kept)
        seen = [o.score for o in kept if o.reading.spectrum is one.reading.spectrum]
        if (
            one.score > _HOPELESS
            and alike < _KEPT_ALIKE
            and one.score > max(seen, default=-np.inf) - 3
        ):
            kept.append(one)
    return kept[:_KEPT]
