"""The reads and spectra that lie along a filled chain, for showing."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gapfill_gui.jobs.fill.cells import ChainCells
from gapfill_gui.jobs.fill.prepared import PreparedInputs
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.types import Scaffold

if TYPE_CHECKING:
    from gapfill_gui.filling.evidence.spectra.views import AnnotatedSpectrum
    from gapfill_gui.reads.views import ReadStack


def read_depths(prepared: PreparedInputs, completed: Scaffold) -> list[int]:
    """How many reads cover each cell of a scaffold with its fills in place; empty with no reads."""
    if not prepared.reads:
        return []
    layout = ChainCells(completed, [None] * len(completed.gaps))
    depths = [0] * len(layout)
    for position, depth in enumerate(prepared.reads.depth(completed, [""] * len(completed.gaps))):
        depths[layout.cell(position)] = depth
    return depths


def reads_under(prepared: PreparedInputs, chain: str, start: int, stop: int) -> "ReadStack":
    """The reads that lie under some residues of a whole chain."""
    assert prepared.reads
    return prepared.reads.stack(chain, start, stop)


def spectra_across(
    prepared: PreparedInputs,
    scaffold: Scaffold,
    fills: Sequence[str],
    index: int,
    chemistry: Chemistry,
) -> "list[AnnotatedSpectrum]":
    """The spectra that match a peptide across one gap, given a fill for each."""
    assert prepared.spectra
    peptides = prepared.spectra.peptides
    return peptides.annotate(scaffold, fills, index, chemistry) if peptides else []
