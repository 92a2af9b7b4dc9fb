"""Scoring the peptides that fills would make against the spectra placed at their gap."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.filling.evidence.spectra.cleavages import precursor_tolerance
from gapfill_gui.filling.evidence.spectra.placements import (
    FLANK,
    Flanks,
    PeptidePlacement,
    flank_gains,
)
from gapfill_gui.filling.mass_target import Doubles, MassTarget
from gapfill_gui.sequences.alphabet import padded_codes
from gapfill_gui.sequences.chemistry import Chemistry, MassScale
from gapfill_gui.sequences.modifications import PlacedModification
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.sequences.types import Scaffold


class SpectrumMatch(NamedTuple):
    """One placement against many fills. Places count residues from the start of the left flank.

    `scores` are log-odds against chance, minus infinity where no peptide has the precursor's mass.
    `gains[fill, place]` belongs to the bond before that place.
    """

    placement: PeptidePlacement
    scores: Doubles
    starts: NDArray[np.int_]
    stops: NDArray[np.int_]
    gains: Doubles


@dataclass(frozen=True)
class Weigher:
    """Exact masses at one gap, whatever scale the gap's own mass is on."""

    scaffold: Scaffold
    gap_index: int
    chemistry: Chemistry

    def _masses(self, residues: str, placed: Sequence[PlacedModification] = ()) -> Doubles:
        scale = MassScale(cysteine=self.chemistry.cysteine)
        plain = scale.residue_masses()
        masses = np.array([plain[residue] for residue in residues])
        for position in {one.position for one in placed}:
            own = [
                PlacedModification(0, p.modification, p.terminus)
                for p in placed
                if p.position == position
            ]
            masses[position] = scale.weigh(residues[position], own)
        return masses

    def flanks(self, left: str, right: str) -> Flanks:
        """`left` and `right` are as in `GapSite`; X, for a gap left open, ends a flank."""
        position = self.scaffold.gaps[self.gap_index].position
        texts, masses = [], []
        for outward, first, step in ((left[::-1], position - 1, -1), (right, position, 1)):
            text = outward[:FLANK].replace("x", "X").partition("X")[0]
            known = [place for place, letter in enumerate(text) if letter.isupper()]
            places = {first + step * count: place for count, place in enumerate(known)}
            placed = [
                PlacedModification(places[one.position], one.modification, one.terminus)
                for one in self.scaffold.modifications
                if one.position in places
            ]
            texts.append(text.upper())
            masses.append(self._masses(text.upper(), placed))
        closed = len(texts[0]) == len(left), len(texts[1]) == len(right)
        return Flanks((texts[0], texts[1]), (masses[0], masses[1]), closed)

    def fills(self, fills: Sequence[str]) -> Doubles:
        """[fill, place] residue masses, with any modifications that the gap's mass calls for."""
        masses = np.append(self._masses(ALPHABET), 0)[padded_codes(list(fills))]
        gap = self.scaffold.gaps[self.gap_index]
        if gap.mass and self.chemistry.variable:
            target = MassTarget(gap.mass, self.chemistry, opens_chain=not gap.position)
            for row, fill in enumerate(fills):
                masses[row, : len(fill)] = self._masses(fill, target.modifications(fill))
        return masses


class Chains:
    """Each fill between the flanks, as [fill, place] residues and masses."""

    def __init__(self, flanks: Flanks, fills: Sequence[str], fill_masses: Doubles) -> None:
        left, right = flanks.residues[0][::-1], flanks.residues[1]
        self.texts = [left + fill + right for fill in fills]
        self.first, self._sizes = len(left), np.array([*map(len, fills)])
        self._codes = padded_codes(self.texts)
        self.masses = np.zeros(self._codes.shape)
        self.masses[:, : self.first] = flanks.masses[0][::-1]
        self.masses[:, self.first : self.first + fill_masses.shape[1]] = fill_masses
        beyond = self.first + self._sizes[:, None] + np.arange(len(right))
        np.put_along_axis(self.masses, beyond, flanks.masses[1][None], axis=1)
        self._edges = np.pad(np.cumsum(self.masses, axis=1), ((0, 0), (1, 0)))

    def match(self, placement: PeptidePlacement) -> SpectrumMatch:
        reading, edges, rows = placement.reading, self._edges, np.arange(len(self.texts))
        if placement.side:
            anchor, direction = self.first + self._sizes + placement.held, -1
        else:
            anchor, direction = np.full(len(rows), self.first - placement.held), 1
        errors = np.abs(edges - (edges[rows, anchor] + direction * reading.mass)[:, None])
        other = errors.argmin(axis=1)
        fits = errors[rows, other] <= precursor_tolerance(reading.mass, reading.coarse)
        starts, stops = np.minimum(anchor, other), np.maximum(anchor, other)
        places = np.arange(edges.shape[1])
        fill, place = np.nonzero(
            fits[:, None] & (places > starts[:, None]) & (places < stops[:, None])
        )
        prefix = edges[fill, place] - edges[fill, starts[fill]]
        suffix = edges[fill, stops[fill]] - edges[fill, place]
        before, after = self._codes[fill, place - 1], self._codes[fill, place]
        # Most fills share most bonds.
        keys = (
            np.rint(prefix * 500).astype(np.int64) << 36
            | np.rint(suffix * 500).astype(np.int64) << 10
        )
        keys |= before.astype(np.int64) << 5 | after
        _, one, each = np.unique(keys, return_index=True, return_inverse=True)
        gains = np.zeros(edges.shape)
        gains[fill, place] = reading.gains(prefix[one], suffix[one], before[one], after[one])[each]
        outside = (places < self.first) | (places > self.first + self._sizes[:, None])
        gains = np.where(outside, flank_gains(gains), gains)
        scores = np.where(fits, placement.prior + gains.sum(axis=1), -np.inf)
        return SpectrumMatch(placement, scores, starts, stops, gains)
