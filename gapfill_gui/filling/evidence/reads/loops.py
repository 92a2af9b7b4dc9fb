"""Loops that the reads dispute, but do not spell in one piece, filled afresh as gaps.

A gap's fills join the reads from its two sides, and have the homologs behind them. That finds a
whole CDR3 where the scaffold has a germline's short cut.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.ranges import runs
from gapfill_gui.filling.results import SUGGESTED_FROM, ScaffoldResult
from gapfill_gui.reads.changes import LONGEST_CHANGE, Change, trimmed
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.reads.support import agreeing_reads
from gapfill_gui.reads.survey import SCORED_FLANK, Survey
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Gap, Scaffold

# Fills a scaffold's gaps from the same reads.
Refill = Callable[[Scaffold], ScaffoldResult]

# So many residues on each side of the unconfirmed ones are opened with them.
_MARGIN = 3  # by hand
# Smaller changes are left to `change_model`, which knows the errors that all reads share.
_SHORTEST_LOOP = 4  # by hand
# So many reads must agree with the new loop at each residue.
_LEAST_READS = 2  # by hand
# For speed, at most so many loops of a chain are tried: those with the most reads beside them.
_MOST_LOOPS = 6  # by hand


def reread_loops(
    index: ReadIndex, sequence: str, found: Survey, is_fixed: NDArray[np.bool_], refill: Refill
) -> dict[Change, float]:
    """Each loop that the reads hold, where they do not hold what is written, with its chance."""
    spans = sorted(_disputed_spans(index, sequence, found, is_fixed))
    if not spans:
        return {}
    residues, gaps, done = "", [], 0
    for start, stop in spans:
        residues, done = residues + sequence[done:start], stop
        gaps.append(Gap(len(residues), (1, LONGEST_CHANGE)))
    result = refill(Scaffold("", residues + sequence[done:], tuple(gaps)))
    return dict(_likely_loops(sequence, spans, result))


def _disputed_spans(
    index: ReadIndex, sequence: str, found: Survey, is_fixed: NDArray[np.bool_]
) -> list[tuple[int, int]]:
    depth, disputed = index.depth(sequence), found.disputed
    is_open = np.zeros(len(sequence), bool)
    for start, stop in runs(~found.confirmed | (depth == 0)):
        is_open[max(start - _MARGIN, 0) : stop + _MARGIN] = True
    beside = {
        (start, stop): min(depth[start - 1], depth[stop])
        for start, stop in runs(is_open)
        if start and stop < len(sequence) and stop - start <= LONGEST_CHANGE
        if disputed[start:stop].any() and not is_fixed[start:stop].any()
        if not _is_held(index, sequence, start, stop)
    }
    anchored = (span for span, reads in beside.items() if reads >= _LEAST_READS)
    return sorted(anchored, key=lambda span: -beside[span])[:_MOST_LOOPS]


def _is_held(index: ReadIndex, sequence: str, start: int, stop: int) -> bool:
    left, right = sequence[:start][-SCORED_FLANK:], sequence[stop:][:SCORED_FLANK]
    return agreeing_reads(index, left, sequence[start:stop], right) > 0


def _likely_loops(
    sequence: str, spans: list[tuple[int, int]], result: ScaffoldResult
) -> Iterator[tuple[Change, float]]:
    for (start, stop), gap in zip(spans, result.gaps, strict=True):
        if not gap.candidates or gap.candidates[0].reads < _LEAST_READS:
            continue
        fills = [merge_isoleucine(fill.sequence) for fill in gap.candidates]
        chance = sum(
            candidate.probability or 0
            for candidate, fill in zip(gap.candidates, fills, strict=True)
            if fill == fills[0]
        )
        change = trimmed(Change(start, stop, fills[0]), sequence)
        old, new = sequence[change.start : change.stop], change.replacement
        if (
            chance >= SUGGESTED_FROM
            and max(len(old), len(new)) >= _SHORTEST_LOOP
            # A cysteine's chemistry often misleads every read.
            and new.count("C") >= old.count("C")
        ):
            yield change, chance
