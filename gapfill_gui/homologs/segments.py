"""Laying what each homolog holds between two flanks onto a gap of a given length."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.homologs.alignment import Alignment
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.residues import SYMBOLS, UNKNOWN, Codes
from gapfill_gui.sequences.types import GapMass

# In the profile that places indels, the weight of a homolog whose length is not the gap's.
_OTHER_LENGTH_FACTOR = 0.1  # by hand, refit
# A residue scores log(1 + this x its share of the profile).
_PROFILE_CONTRAST = 50  # by hand, refit


def tally(residues: Codes, weights: NDArray[np.floating]) -> NDArray[np.float64]:
    """Weighted counts, [column, symbol], of [row, column] residues; weights by row or by cell."""
    columns = residues.shape[1]
    cells = (residues + np.arange(columns) * SYMBOLS).ravel()
    each = np.broadcast_to(weights if weights.ndim == 2 else weights[:, None], residues.shape)
    return np.bincount(cells, each.ravel(), columns * SYMBOLS).reshape(-1, SYMBOLS).astype(float)


@dataclass(frozen=True)
class Threading:
    """Homologs' residues at each place of a gap, [row, place].

    `surplus` is how many more residues than places a row has, and `from_indel` how far each
    place is from where that difference was put.
    """

    residues: Codes
    surplus: NDArray[np.int_]
    from_indel: NDArray[np.int_]


class Segments:
    """What each homolog holds between the flanks of the columns `start` to `stop`.

    A row's segment is its residues from `first` to before `last`.
    """

    def __init__(self, alignment: Alignment, start: int, stop: int) -> None:
        self.alignment = alignment
        self.opens_chain = start == 0
        self.ends_chain = stop == alignment.index.shape[1]
        self.at_terminus = self.opens_chain or self.ends_chain
        self.first, self.last = alignment.between(start, stop)

    @cached_property
    def lengths(self) -> NDArray[np.int_]:
        return np.maximum(self.last - self.first, 0)

    @cached_property
    def spans(self) -> list[list[int]]:
        return np.maximum([self.first, self.last], 0).T.tolist()

    def text(self, row: int) -> str:
        first, last = self.spans[row]
        return self.alignment.records[row].residues[first:last]

    def have_mass(self, mass: GapMass, chemistry: Chemistry) -> NDArray[np.bool_]:
        """Which rows' segments have that mass."""
        masses = chemistry.scale(mass).array(unknown=0)
        places = np.arange(self.lengths.max(initial=0))
        held = masses[self.alignment.residues_at(self.first[:, None] + places)]
        totals = np.where(places < self.lengths[:, None], held, 0).sum(axis=1)
        return np.abs(totals - mass.value) <= chemistry.window(mass)

    def thread(self, length: int, weights: NDArray[np.floating]) -> Threading:
        """Anchor each row on both flanks, with one indel where the rows' profile likes it best."""
        place = np.arange(length)
        from_left = self.alignment.residues_at(self.first[:, None] + place)
        from_right = self.alignment.residues_at(self.last[:, None] - length + place)
        surplus = self.lengths - length
        if self.at_terminus:
            # A chain may start or end anywhere, so only the inner flank anchors.
            residues = from_right if self.opens_chain else from_left
            return Threading(residues, surplus, np.full(residues.shape, length))
        fit = _profile_scores(from_left, from_right, weights, surplus)
        deleted = np.maximum(-surplus, 0)[:, None]
        split = _best_split(fit[place, from_left], fit[place, from_right], deleted)
        before, after = split - 1 - place, place - split - deleted
        residues = np.where(before >= 0, from_left, np.where(after >= 0, from_right, UNKNOWN))
        return Threading(residues.astype(np.uint8), surplus, np.maximum(before, after).clip(0))


def _profile_scores(
    from_left: Codes, from_right: Codes, weights: NDArray[np.floating], surplus: NDArray[np.int_]
) -> Doubles:
    """[place, symbol]: how well each residue suits each place. The nearer flank counts for more."""
    weights = np.where(surplus == 0, weights, _OTHER_LENGTH_FACTOR * weights)[:, None]
    length = from_left.shape[1]
    rightward = (np.arange(length) + 0.5) / length
    profile = tally(from_left, weights * (1 - rightward)) + tally(from_right, weights * rightward)
    profile[:, UNKNOWN] = 0
    return np.log1p(_PROFILE_CONTRAST * profile / (profile.sum(axis=1, keepdims=True) + 1e-12))


def _best_split(left_scores: Doubles, right_scores: Doubles, deleted: NDArray) -> NDArray[np.int_]:
    """[row, 1]: how many places to take from the left anchor.

    The `deleted` places after them stay empty, and the rest are taken from the right anchor.
    """
    rows, length = left_scores.shape
    heads, tails = np.zeros((2, rows, length + 1))
    np.cumsum(left_scores, axis=1, out=heads[:, 1:])
    np.cumsum(right_scores[:, ::-1], axis=1, out=tails[:, -2::-1])
    resume = np.arange(length + 1) + deleted
    total = heads + np.take_along_axis(tails, np.minimum(resume, length), axis=1)
    return np.where(resume <= length, total, -np.inf).argmax(axis=1)[:, None]
