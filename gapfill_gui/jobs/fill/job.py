"""Filling a scaffold's gaps: the one function behind the window, the command line and the API."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from functools import cache, partial
from typing import Any

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.parallel.batches import AUTOMATIC, Batching, run_batch
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.filling.comparing import same_fill
from gapfill_gui.filling.results import Candidate, Correction, GapResult, ScaffoldResult
from gapfill_gui.jobs.fill.entry import ScaffoldEntry, apply_corrections
from gapfill_gui.jobs.fill.intact import meeting_intact_mass, with_lone_gap_weighed
from gapfill_gui.jobs.fill.prepared import PreparedInputs
from gapfill_gui.jobs.fill.review import ListedCorrection, Review


class Correcting(Enum):
    """What to do about known residues that may be misread."""

    SKIP = auto()
    LIST = auto()
    APPLY = auto()


def fill_entry(
    prepared: PreparedInputs,
    entry: ScaffoldEntry,
    progress: Progress = UNWATCHED,
    correcting: Correcting = Correcting.SKIP,
) -> Review:
    """Rank the fills of each gap, and hold them against the accepted fills and the intact mass."""
    from gapfill_gui.antibodies.annotation import annotate

    prepared = prepared.for_scaffolds([entry.scaffold], progress)
    result = _rank_fills(prepared, entry, progress)
    audit = None if correcting is Correcting.SKIP else prepared.audit(result, progress)
    tried: list[ListedCorrection] = []
    if correcting is Correcting.APPLY and audit and audit.corrections:
        entry, tried = _correct(entry, audit.corrections)
        result = _rank_fills(prepared, entry, progress)
        audit = prepared.audit(result, progress)
    review = Review(
        entry,
        prepared.settings.chemistry,
        result,
        rated=tuple(_rate_unlisted(prepared, entry, result, progress)),
        combinations=meeting_intact_mass(prepared, entry, result, progress),
        corrections=tuple(tried),
        cysteine=prepared.cysteine,
    )
    if antibody := annotate(review.completed()):
        review = replace(review, genes=antibody.summary)
    return review.with_audit(audit) if audit else review


def fill_entries(
    prepared: PreparedInputs,
    entries: Sequence[ScaffoldEntry],
    progress: Progress = UNWATCHED,
    correcting: Correcting = Correcting.SKIP,
    batching: Batching = AUTOMATIC,
) -> Generator[Review, None, None]:
    """`fill_entry` for each entry in order, on more processes if it will take long.

    The entries are of one sample, unless `prepared` knows of a wider one.
    """
    prepared = prepared.for_scaffolds([entry.scaffold for entry in entries], progress)
    work = partial(_fill_on_one_thread, prepared, correcting)
    return run_batch(work, entries, batching, progress, message="Filling", result_type=Review)


def _rank_fills(
    prepared: PreparedInputs, entry: ScaffoldEntry, progress: Progress
) -> ScaffoldResult:
    try:
        scaffold = with_lone_gap_weighed(entry, prepared.settings.chemistry)
    except InputError as no_room:
        return ScaffoldResult(entry.scaffold, (GapResult(note=str(no_room)),))
    return prepared.fill(scaffold, prepared.settings.ranks, progress)


def _correct(
    entry: ScaffoldEntry, changes: Sequence[Correction]
) -> tuple[ScaffoldEntry, list[ListedCorrection]]:
    """Make each correction that can be made, from the right so that positions stay true."""
    tried: list[ListedCorrection] = []
    for change in reversed(changes):
        listed = ListedCorrection(change, entry.scaffold.residues[change.start : change.stop])
        try:
            entry = apply_corrections(entry, [change])
            tried.insert(0, replace(listed, made=True))
        except InputError as error:
            tried.insert(0, replace(listed, fault=str(error)))
    return entry, tried


def _rate_unlisted(
    prepared: PreparedInputs, entry: ScaffoldEntry, result: ScaffoldResult, progress: Progress
) -> Iterator[tuple[int, Candidate]]:
    """Today's figures for the accepted fills that are not among the results, where it has any."""
    for index, (fill, found) in enumerate(zip(entry.fills, result.gaps, strict=True)):
        if fill and not any(same_fill(fill, each) for each in found.candidates):
            progress.check()
            with suppress(InputError):
                yield index, prepared.rate(result.scaffold, index, fill.sequence)


def _fill_on_one_thread(
    prepared: PreparedInputs, correcting: Correcting, entry: ScaffoldEntry
) -> Review:
    # The matrices are small: more threads would only spin.
    with _thread_pools().limit(limits=1, user_api="blas"):
        return fill_entry(prepared, entry, correcting=correcting)


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
