"""A filled chain's fragment map as the ruler counts, and what decided each I or L, in words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gapfill_gui.filling.completion import complete
from gapfill_gui.filling.fragment_map import FileReading, FragmentMap, LadderShift
from gapfill_gui.filling.results import Candidate, ScaffoldResult, WIon
from gapfill_gui.jobs.fill.cells import ChainCells, ShownFill
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.types import Scaffold

if TYPE_CHECKING:
    from gapfill_gui.filling.evidence.spectra.sample import SampleSpectra


def map_cells(spectra: "SampleSpectra", completed: Scaffold, chemistry: Chemistry) -> FragmentMap:
    """The map of a scaffold with its fills in place, by cell."""
    layout = ChainCells(completed, [None] * len(completed.gaps))
    known = map(layout.cell, range(len(completed.residues)))
    cells = sorted([*known, *(slot.start for slot in layout.slots), len(layout)])
    return spectra.fragment_map(completed, chemistry).moved(cells)


def w_ions_of_known(
    spectra: "SampleSpectra", result: ScaffoldResult, chemistry: Chemistry
) -> dict[int, WIon]:
    """By the position of a known residue, with the best fills in place."""
    fills = [gap.candidates[0] if gap.candidates else None for gap in result.gaps]
    shown = [ShownFill(fill, accepted=False, guess=False) if fill else None for fill in fills]
    layout = ChainCells(result.scaffold, shown)
    ions = map_cells(spectra, complete(result.scaffold, fills), chemistry).w_ions
    return {layout.position(ion.position): ion for ion in ions if not layout.slot_at(ion.position)}


def coverage_words(found: FragmentMap, size: int) -> str:
    """How much of a chain of `size` cells the spectra show.

    >>> from gapfill_gui.filling.fragment_map import Cleavage
    >>> coverage_words(FragmentMap((0, 5), (Cleavage(2, "cz"),)), 9)
    'Spectra show 1 of 4 bonds (25%) in residues 1–5'
    """
    if not found.cleavages:
        return "Spectra show no bond"
    (start, stop), count = found.span, len(found.cleavages)
    part = f" in residues {start + 1}–{stop}" if stop - start < size else ""
    return f"Spectra show {count:,} of {found.bonds:,} bonds ({count / found.bonds:.0%}){part}"


def reading_words(reading: FileReading) -> str:
    """How a file was read.

    >>> reading_words(FileReading("fd.mgf", 1, 1, True, 6.3))
    'fd.mgf fits as MH+ masses, +6.3 ppm off (1 of 1 scans)'
    """
    kind = "MH+" if reading.protonated else "neutral"
    scans = f"{reading.scans:,} of {reading.total:,} scans"
    return f"{reading.name} fits as {kind} masses, {reading.ppm:+z.1f} ppm off ({scans})"


def map_words(found: FragmentMap, size: int) -> str:
    return ". ".join([coverage_words(found, size), *map(reading_words, found.readings)]) + "."


def shift_words(shift: LadderShift) -> str:
    # A shift of one dalton is found among light ions, which are not an isotope off.
    doubt = "" if round(abs(shift.mass)) == 1 else ", give or take an isotope"
    return (
        f"Fragments that hold this weigh {abs(shift.mass):.3f} Da "
        f"{'more' if shift.mass > 0 else 'less'} than is written{doubt}: "
        "a residue is wrong or modified."
    )


def w_ion_words(ion: WIon) -> str:
    return f"Residue {ion.position + 1:,} is measured as {ion.residue} by {ion.words}"


def leucine_ground(fill: Candidate, offset: int) -> str:
    """What decided an I or L of a fill."""
    if ion := fill.w_ion_at(offset):
        return ion.words
    return "how common each is" if offset in fill.open_leucines else "homologs"


def leucine_grounds(fill: Candidate) -> Iterator[str]:
    """Each I or L of a fill, counted from 1, with what decided it."""
    for offset, residue in enumerate(fill.sequence):
        if residue in "IL":
            yield f"{residue}{offset + 1} by {leucine_ground(fill, offset)}"
