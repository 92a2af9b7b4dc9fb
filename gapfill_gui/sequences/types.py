"""The few frozen types that carry sequences through the program."""

from dataclasses import dataclass

from gapfill_gui.sequences.modifications import PlacedModification


@dataclass(frozen=True)
class Record:
    """A named sequence in upper case, without padding. X, B, Z, J, U and O keep their places."""

    name: str
    residues: str
    description: str = ""


@dataclass(frozen=True)
class GapMass:
    """A sum of residue masses in Da, without water, and the decimals it was typed with.

    No decimals means a nominal mass. `uncertainty`, in Da, widens the tolerance of a mass that was
    worked out from a less exact measurement.
    """

    value: float
    decimals: int
    uncertainty: float = 0.0


@dataclass(frozen=True)
class Gap:
    """Missing residues that follow the first `position` known residues of a scaffold.

    `lengths` is the least and the most residues, or None if unknown.
    """

    position: int
    lengths: tuple[int, int] | None = None
    mass: GapMass | None = None

    @property
    def length(self) -> int | None:
        """The number of residues, if it is known exactly."""
        return self.lengths[0] if self.lengths and self.lengths[0] == self.lengths[1] else None


@dataclass(frozen=True)
class Scaffold:
    """Known residues (J: I or L) and the gaps between them, left to right.

    Positions count known residues from 0. `unordered` holds half-open spans of unknown order.
    """

    name: str
    residues: str
    gaps: tuple[Gap, ...] = ()
    modifications: tuple[PlacedModification, ...] = ()
    unordered: tuple[tuple[int, int], ...] = ()
    description: str = ""

    def flanks(self, gap_index: int) -> tuple[str, str]:
        """The known residues on each side of a gap, as far as the next gap or the end."""
        edges = [0, *(gap.position for gap in self.gaps), len(self.residues)]
        start, middle, stop = edges[gap_index : gap_index + 3]
        return self.residues[start:middle], self.residues[middle:stop]
