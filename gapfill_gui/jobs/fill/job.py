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
from gapfill_gui.filling.results import Candidate, Correction, ScaffoldResult
from gapfill_gui.jobs.fill.assembled import with_assembled_fills
from gapfill_gui.jobs.fill.entry import ScaffoldEntry, apply_corrections
from gapfill_gui.jobs.fill.fragments import map_cells
from gapfill_gui.jobs.fill.intact import with_intact_mass
from gapfill_gui.jobs.fill.numbering import cdrs_of_gaps
from gapfill_gui.jobs.fill.prepared import PreparedInputs
from gapfill_gui.jobs.fill.review import ListedCorrection, Review
from gapfill_gui.jobs.fill.weighing import partners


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
    partner: ScaffoldEntry | None = None,
) -> Review:
    """Rank the fills of each gap, and hold them against the accepted fills and the intact mass.

    `partner` is the other chain, where that mass is of two.
    """
    from gapfill_gui.antibodies.annotation import annotate

    scaffolds = [each.scaffold for each in (entry, partner) if each]
    prepared = prepared.for_scaffolds(scaffolds, progress)
    review = _rank_fills(prepared, entry, progress, correcting)
    other = _rank_fills(prepared, partner, progress, correcting) if partner else None
    review = with_intact_mass(prepared, review, other, progress)
    if antibody := annotate(review.completed()):
        cdrs = cdrs_of_gaps(review.layout, review.fills())
        review = replace(review, genes=antibody.summary, cdrs=cdrs)
    if prepared.spectra:
        found = map_cells(prepared.spectra, review.completed(), review.chemistry)
        review = replace(review, fragments=(review.layout.letters, found))
    if correcting is Correcting.SKIP or not review.result:
        return review
    return review.with_audit(prepared.audit(review.result, progress))


def fill_entries(
    prepared: PreparedInputs,
    entries: Sequence[ScaffoldEntry],
    progress: Progress = UNWATCHED,
    correcting: Correcting = Correcting.SKIP,
    batching: Batching = AUTOMATIC,
    among: Sequence[ScaffoldEntry] = (),
) -> Generator[Review, None, None]:
    """`fill_entry` for each entry in order, on more processes if it will take long.

    The entries are of one sample, unless `prepared` knows of a wider one. The other chain of a
    Fab or an IgG is sought `among` those entries, or else among these.
    """
    paired = partners(among or entries)
    items = [(entry, paired.get(entry.scaffold.name)) for entry in entries]
    prepared = prepared.for_scaffolds([entry.scaffold for entry in entries], progress)
    work = partial(_fill_on_one_thread, prepared, correcting)
    return run_batch(work, items, batching, progress, message="Filling", result_type=Review)


def _rank_fills(
    prepared: PreparedInputs, entry: ScaffoldEntry, progress: Progress, correcting: Correcting
) -> Review:
    """The entry's fills without its intact mass, after any corrections that are to be made."""
    settings = prepared.settings
    result = prepared.fill(entry.scaffold, settings.ranks, progress)
    tried: list[ListedCorrection] = []
    if correcting is Correcting.APPLY and (found := prepared.audit(result, progress).corrections):
        entry, tried = _correct(entry, found)
        result = prepared.fill(entry.scaffold, settings.ranks, progress)
    result = with_assembled_fills(result, entry, prepared.spectra is not None, prepared.rate)
    rated = tuple(_rate_unlisted(prepared, entry, result, progress))
    return Review(
        entry,
        settings.chemistry,
        result,
        rated,
        corrections=tuple(tried),
        cysteine=prepared.cysteine,
    )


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
    prepared: PreparedInputs,
    correcting: Correcting,
    item: tuple[ScaffoldEntry, ScaffoldEntry | None],
) -> Review:
    entry, partner = item
    # The matrices are small: more threads would only spin.
    with _thread_pools().limit(limits=1, user_api="blas"):
        return fill_entry(prepared, entry, correcting=correcting, partner=partner)


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
