"""What spectra show along a whole chain: its cleaved bonds, its w ions, and where ladders shift."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gapfill_gui.filling.results import WIon


@dataclass(frozen=True)
class Cleavage:
    """The bond before the residue at `position`, and the `series` that show it, such as "cz"."""

    position: int
    series: str


@dataclass(frozen=True)
class LadderShift:
    """Residues from `start` to before `stop` that weigh `mass` Da more than they are written."""

    start: int
    stop: int
    mass: float


@dataclass(frozen=True)
class FileReading:
    """How a file of deconvolved spectra was read. `scans` of its `total` are the chain's."""

    name: str
    scans: int
    total: int
    protonated: bool
    ppm: float


@dataclass(frozen=True)
class FragmentMap:
    """`span` is the half-open part of the chain that the spectra are of: all of it, or an Fd."""

    span: tuple[int, int]
    cleavages: tuple[Cleavage, ...] = ()
    w_ions: tuple[WIon, ...] = ()
    shifts: tuple[LadderShift, ...] = ()
    readings: tuple[FileReading, ...] = ()

    @property
    def bonds(self) -> int:
        """How many the span has."""
        return max(self.span[1] - self.span[0] - 1, 0)

    @property
    def weighed(self) -> frozenset[int]:
        """The residues that are weighed singly and as written: both their bonds are shown."""
        ends = {*self.span, *(cleavage.position for cleavage in self.cleavages)}
        shifted = {at for shift in self.shifts for at in range(shift.start, shift.stop)}
        return frozenset(at for at in ends if at + 1 in ends and at not in shifted)

    def w_ion_at(self, position: int) -> WIon | None:
        return next((ion for ion in self.w_ions if ion.position == position), None)

    def moved(self, positions: Sequence[int]) -> "FragmentMap":
        """With each position, and the one after the last, renumbered as in `positions`."""
        return replace(
            self,
            span=(positions[self.span[0]], positions[self.span[1]]),
            cleavages=tuple(replace(c, position=positions[c.position]) for c in self.cleavages),
            w_ions=tuple(replace(ion, position=positions[ion.position]) for ion in self.w_ions),
            shifts=tuple(
                LadderShift(positions[s.start], positions[s.stop], s.mass) for s in self.shifts
            ),
        )
