"""IMGT numbers and CDRs of an antibody chain with its fills in place."""

from collections.abc import Sequence
from dataclasses import dataclass

from gapfill_gui.filling.completion import complete
from gapfill_gui.filling.results import Candidate
from gapfill_gui.jobs.fill.cells import ChainCells
from gapfill_gui.sequences.types import Scaffold


@dataclass(frozen=True)
class Region:
    """A named span of cells."""

    name: str
    start: int
    stop: int


@dataclass(frozen=True)
class Numbering:
    """An antibody's nearest genes in words, its CDRs, and the IMGT number of each cell."""

    summary: str = ""
    regions: Sequence[Region] = ()
    numbers: Sequence[str] = ()


def cdrs_of_gaps(layout: ChainCells, fills: Sequence[Candidate | None]) -> tuple[str, ...]:
    """For each gap of a filled chain, the names of the CDRs that it reaches into."""
    regions = number_antibody(layout.scaffold, fills).regions
    return tuple(
        ", ".join(
            each.name for each in regions if each.start < slot.stop and slot.start < each.stop
        )
        for slot in layout.slots
    )


def number_antibody(scaffold: Scaffold, fills: Sequence[Candidate | None]) -> Numbering:
    """The numbering of a filled chain, which is empty if the chain is no antibody."""
    from gapfill_gui.antibodies.annotation import annotate

    completed = complete(scaffold, fills)
    if not (antibody := annotate(completed)):
        return Numbering()
    layout = ChainCells(completed, [None] * len(completed.gaps))
    numbers = [""] * len(layout)
    for position, number in antibody.numbers.items():
        numbers[layout.cell(position)] = number
    regions = []
    for cdr in (cdr for domain in antibody.domains for cdr in domain.cdrs):
        cells = [layout.cell(position) for position in range(cdr.start, cdr.stop)]
        cells += [
            cell for i in cdr.gaps for cell in (layout.slots[i].start, layout.slots[i].stop - 1)
        ]
        if cells:
            regions.append(Region(cdr.name, min(cells), max(cells) + 1))
    return Numbering(antibody.summary, regions, numbers)
