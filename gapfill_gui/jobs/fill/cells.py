"""A scaffold spelled out with its fills, one cell a residue, and how firm each residue is."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from gapfill_gui.filling.results import Candidate, ResidueSource
from gapfill_gui.sequences.types import Gap, Scaffold

MEAN_RESIDUE_MASS = 110.0
# Set by hand: a residue that is more likely wrong than right is a guess, whatever it came from.
GUESS_BELOW = 0.5
# Set by hand: how wide a gap of unknown size is drawn.
_UNKNOWN_LENGTH_CELLS = 3


class ResidueConfidence(StrEnum):
    MEASURED = "measured"
    INFERRED = "inferred"
    GUESSED = "guessed"


def residue_confidences(fill: Candidate, guess: bool) -> tuple[ResidueConfidence, ...]:
    """How firm each residue of a fill is. Only a w ion tells I from L."""
    assumed = ResidueSource.GUESS if guess else ResidueSource.HOMOLOGS
    sources = fill.sources or (assumed,) * len(fill.sequence)
    chances = fill.residue_probabilities or (1.0,) * len(fill.sequence)

    def of_residue(place: int, source: ResidueSource, chance: float) -> ResidueConfidence:
        if source is ResidueSource.GUESS or chance < GUESS_BELOW:
            return ResidueConfidence.GUESSED
        is_told = fill.sequence[place] not in "IL" or fill.w_ion_at(place)
        if source in (ResidueSource.READS, ResidueSource.SPECTRA) and is_told:
            return ResidueConfidence.MEASURED
        return ResidueConfidence.GUESSED if guess else ResidueConfidence.INFERRED

    return tuple(map(of_residue, range(len(sources)), sources, chances))


def spelled(residue: str, confidence: ResidueConfidence) -> str:
    """Only what was measured is written in capitals."""
    return residue if confidence is ResidueConfidence.MEASURED else residue.lower()


def _likely_length(gap: Gap) -> int:
    length = round(gap.mass.value / MEAN_RESIDUE_MASS) if gap.mass else _UNKNOWN_LENGTH_CELLS
    least, most = gap.lengths or (1, max(length, 1))
    return max(1, least, min(length, most))


@dataclass(frozen=True)
class ShownFill:
    """A gap's accepted fill or, until there is one, its best. `fault` says why it cannot fit."""

    candidate: Candidate
    accepted: bool
    guess: bool
    fault: str = ""

    @property
    def is_unfounded(self) -> bool:
        """Whether nothing speaks for it: no evidence, no mass that all but names it, no user."""
        return self.guess and not self.accepted and (self.candidate.probability or 0) < GUESS_BELOW

    @cached_property
    def confidences(self) -> tuple[ResidueConfidence, ...]:
        if self.fault:
            return (ResidueConfidence.GUESSED,) * len(self.candidate.sequence)
        return residue_confidences(self.candidate, self.guess)


@dataclass(frozen=True)
class Slot:
    """The cells of one gap."""

    index: int
    gap: Gap
    start: int
    stop: int
    fill: ShownFill | None


class ChainCells:
    """A scaffold and its fills as a row of cells, which positions and gaps are mapped onto.

    `letters` has a letter a cell, and X where a gap has no fill.

    >>> layout = ChainCells(Scaffold("s", "ACDE", (Gap(2, (3, 3)),)), [None])
    >>> layout.letters, layout.cell(2), layout.position(5), layout.slot_at(4).index
    ('ACXXXDE', 5, 2, 0)
    """

    def __init__(self, scaffold: Scaffold, fills: Sequence[ShownFill | None]) -> None:
        self.scaffold = scaffold
        self.slots: list[Slot] = []
        parts, done, cells = [], 0, 0
        for index, (gap, fill) in enumerate(zip(scaffold.gaps, fills, strict=True)):
            letters = fill.candidate.sequence if fill else "X" * _likely_length(gap)
            start = cells + gap.position - done
            parts += [scaffold.residues[done : gap.position], letters]
            done, cells = gap.position, start + len(letters)
            self.slots.append(Slot(index, gap, start, cells, fill))
        self.letters = "".join([*parts, scaffold.residues[done:]])

    def __len__(self) -> int:
        return len(self.letters)

    def cell(self, position: int) -> int:
        """The cell of a known residue."""
        count = bisect_right(self.slots, position, key=lambda slot: slot.gap.position)
        last = self.slots[count - 1] if count else None
        return last.stop + position - last.gap.position if last else position

    def position(self, cell: int) -> int:
        """How many known residues come before a cell."""
        last = self._last_slot_from(cell)
        return last.gap.position + max(0, cell - last.stop) if last else cell

    def slot_at(self, cell: int) -> Slot | None:
        last = self._last_slot_from(cell)
        return last if last and cell < last.stop else None

    def slots_between(self, start: int, stop: int) -> list[Slot]:
        first = bisect_right(self.slots, start, key=lambda slot: slot.stop)
        return self.slots[first : bisect_right(self.slots, stop - 1, key=lambda slot: slot.start)]

    def _last_slot_from(self, cell: int) -> Slot | None:
        count = bisect_right(self.slots, cell, key=lambda slot: slot.start)
        return self.slots[count - 1] if count else None
