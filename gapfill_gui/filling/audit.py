"""Checking a scaffold's known residues against its reads, and against homologs where reads end."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.common.ranges import runs
from gapfill_gui.filling.evidence.reads.corrections import ReadCheck
from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence
from gapfill_gui.filling.flags import Audit, Flag, FlagKind
from gapfill_gui.filling.mosaic.corrections import (
    from_homologs,
    isoleucine_log_odds,
    without_overlaps,
)
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.filling.results import Correction, ScaffoldResult
from gapfill_gui.sequences.types import Scaffold

# From this many reads a residue, the reads and not homologs settle it.
_TELLING_DEPTH = 3  # by hand

_UNCOVERED = "No read bears this out"
_DISPUTED = "The reads lean to other residues here, too weakly to suggest any"
_BOTH_FORMS = "The reads leave N or D open here: a deamidated N is read as D"
_INFERRED_LEUCINE = ". They cannot tell I from L, which is inferred"


def audit(
    result: ScaffoldResult,
    filler: MosaicFiller,
    reads: ReadEvidence | None = None,
    progress: Progress = UNWATCHED,
) -> Audit:
    """What is suspect among the known residues of a filled scaffold.

    `filler` has the homologs, and the same `reads`.
    """
    scaffold = result.scaffold
    found = from_homologs(filler, scaffold, progress)
    if reads is not None:
        refill = partial(filler.fill, progress=progress)
        checked = reads.check(scaffold, result.first_sequences, refill, progress)
        found = _with_reads(found, checked, filler, reads, scaffold)
    # A flag that lies within corrections says nothing that they do not.
    corrected = _within(found.corrections, len(scaffold.residues))
    flags = (flag for flag in found.flags if not corrected[flag.start : flag.stop].all())
    return replace(found, flags=tuple(sorted(flags, key=lambda flag: (flag.start, flag.stop))))


def _with_reads(
    of_homologs: Audit,
    checked: ReadCheck,
    filler: MosaicFiller,
    reads: ReadEvidence,
    scaffold: Scaffold,
) -> Audit:
    """The reads' findings, and the homologs' where the reads are too few or blind."""

    def is_unsettled(span: Correction | Flag) -> bool:
        return bool(checked.depth[span.start : span.stop].min() < _TELLING_DEPTH)

    unseen = (c for c in of_homologs.corrections if c.replacement in ("I", "L") or is_unsettled(c))
    spelled = _spelled_out(checked.corrections, filler, reads, scaffold)
    changes = without_overlaps([*spelled, *unseen])
    of_reads = _within(checked.corrections, len(scaffold.residues))
    unusual = [
        flag
        for flag in of_homologs.flags
        if flag.kind is FlagKind.I_OR_L or is_unsettled(flag)
        if not of_reads[flag.start : flag.stop].any()
    ]
    uncovered = ~checked.covered
    gaps = [gap.position for gap in scaffold.gaps]
    flags = [
        Flag(*span, kind, reason)
        for marked, kind, reason in (
            (uncovered, FlagKind.UNCOVERED, _UNCOVERED),
            (checked.disputed & ~uncovered & ~checked.both_forms, FlagKind.DISPUTED, _DISPUTED),
            (checked.both_forms & ~uncovered, FlagKind.D_OR_N, _BOTH_FORMS),
        )
        for span in runs(marked & ~of_reads, gaps)
    ]
    # Residues that nothing bears on are flagged as uncovered.
    return Audit(changes, (*flags, *unusual))


def _spelled_out(
    changes: Sequence[Correction], filler: MosaicFiller, reads: ReadEvidence, scaffold: Scaffold
) -> Iterator[Correction]:
    """The changes with each J as I or L, as homologs and cuts have it once all are made."""
    residues, gaps = scaffold.residues, scaffold.gaps
    if any("J" in change.replacement for change in changes):
        for change in reversed(changes):
            residues = residues[: change.start] + change.replacement + residues[change.stop :]
            gaps = tuple(
                replace(gap, position=gap.position + _growth(change))
                if gap.position >= change.stop
                else gap
                for gap in gaps
            )
        log_odds = isoleucine_log_odds(filler, Scaffold(scaffold.name, residues, gaps))
        log_odds += reads.cuts(residues).log_odds(residues)
        letters = np.array([*residues])
        residues = "".join(np.where(letters == "J", np.where(log_odds > 0, "I", "L"), letters))
    grown = 0
    for change in changes:
        if "J" in change.replacement:
            text = residues[change.start + grown :][: len(change.replacement)]
            yield replace(change, replacement=text, reason=change.reason + _INFERRED_LEUCINE)
        else:
            yield change
        grown += _growth(change)


def _growth(change: Correction) -> int:
    return len(change.replacement) - (change.stop - change.start)


def _within(changes: Iterable[Correction], size: int) -> NDArray[np.bool_]:
    inside = np.zeros(size, bool)
    for change in changes:
        inside[change.start : change.stop] = True
    return inside
