"""Checking a scaffold's known residues against its reads, and against homologs where reads end."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.common.ranges import runs
from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence
from gapfill_gui.filling.flags import Audit, Flag, FlagKind
from gapfill_gui.filling.mosaic.corrections import from_homologs, without_overlaps
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.filling.results import Correction, ScaffoldResult

# From this many reads a residue, the reads and not homologs settle it.
_TELLING_DEPTH = 3  # by hand

_UNCOVERED = "No read holds this as it is written"


def audit(
    result: ScaffoldResult,
    filler: MosaicFiller,
    reads: ReadEvidence | None = None,
    progress: Progress = UNWATCHED,
) -> Audit:
    """What is suspect among the known residues of a filled scaffold. `filler` has the homologs."""
    scaffold, fills = result.scaffold, result.first_sequences
    changes = from_homologs(filler, scaffold, progress)
    if reads is None:
        return Audit(changes)
    depth = np.array(reads.depth(scaffold, fills))
    unseen = [
        change
        for change in changes
        if change.replacement in ("I", "L")
        or depth[change.start : change.stop].min() < _TELLING_DEPTH
    ]
    changes = without_overlaps([*reads.corrections(scaffold, fills), *unseen])
    uncovered = (depth == 0) & ~_within(changes, len(depth))
    edges = [gap.position for gap in scaffold.gaps]
    flags = [Flag(*span, FlagKind.UNCOVERED, _UNCOVERED) for span in runs(uncovered, edges)]
    return Audit(changes, tuple(flags))


def _within(spans: Iterable[Correction | Flag], size: int) -> NDArray[np.bool_]:
    inside = np.zeros(size, bool)
    for span in spans:
        inside[span.start : span.stop] = True
    return inside
