"""A scaffold as the masses on each side of its bonds, and the ions that those give."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.evidence.spectra.ions import B_AND_Y, C_AND_Z, Side
from gapfill_gui.sequences.chemistry import Chemistry, MassScale
from gapfill_gui.sequences.types import Scaffold

# A gap's tolerance spans so many standard errors. Beyond so many Da, its mass is as good as none.
_ERRORS_IN_TOLERANCE = 3  # by hand
_LOOSEST_TOLERANCE = 0.25  # by hand


class Series(NamedTuple):
    """Ions that hold the residues on one `side` of a bond, and weigh `added` Da more than those."""

    letter: str
    side: Side
    added: float
    by_electrons: bool


SERIES = tuple(
    Series(pair.letter(side), side, pair.added_mass(side), pair is C_AND_Z)
    for side in Side
    for pair in (B_AND_Y, C_AND_Z)
)
B, C, Y, Z = SERIES


@dataclass(frozen=True, eq=False)
class Chain:
    """Links, left to right: a scaffold's known residues, and each gap as one link, written X.

    Bond k lies before link k, so that the first and the last "bond" are the termini. `errors` are
    the standard errors of the links' `masses`: 0 for a residue, and infinite for a gap that has no
    exact mass. `gap_links` has the link of each gap.
    """

    letters: str
    masses: Doubles
    errors: Doubles
    gap_links: tuple[int, ...]

    @classmethod
    def of(cls, scaffold: Scaffold, chemistry: Chemistry) -> "Chain":
        scale = MassScale(cysteine=chemistry.cysteine)
        known = scale.weigh_each(scaffold.residues, scaffold.modifications)
        positions = np.array([gap.position for gap in scaffold.gaps], int)
        masses, errors = np.zeros(len(positions)), np.full(len(positions), np.inf)
        for index, gap in enumerate(scaffold.gaps):
            if gap.mass and chemistry.scale(gap.mass) == scale:
                masses[index] = gap.mass.value
                if (window := chemistry.window(gap.mass)) <= _LOOSEST_TOLERANCE:
                    errors[index] = window / _ERRORS_IN_TOLERANCE
        return cls(
            "".join(np.insert(np.array(list(scaffold.residues), "U1"), positions, "X")),
            np.insert(known, positions, masses),
            np.insert(np.zeros(len(known)), positions, errors),
            tuple((positions + np.arange(len(positions))).tolist()),
        )

    @cached_property
    def before_proline(self) -> NDArray[np.bool_]:
        """By bond. Electrons part no such bond, since proline's ring still holds the halves."""
        return np.array([letter == "P" for letter in self.letters] + [False])

    def held(self, side: Side) -> Doubles:
        """By bond, the mass on one side of it, with nothing for gaps that have no mass."""
        before = np.append(0, np.cumsum(self.masses))
        return before if side is Side.LEFT else before[-1] - before

    def open_gaps(self, side: Side) -> NDArray[np.int_]:
        """By bond, how many gaps without an exact mass lie on one side of it."""
        before = np.append(0, np.cumsum(np.isinf(self.errors)))
        return before if side is Side.LEFT else before[-1] - before

    def ions_of(self, series: Series) -> Doubles:
        """The masses of the ions that hold no gap without an exact mass."""
        is_exact = self.open_gaps(series.side) == 0
        return self.held(series.side)[1:-1][is_exact[1:-1]] + series.added
