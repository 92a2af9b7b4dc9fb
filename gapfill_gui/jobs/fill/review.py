"""The user's accepted fills, held against the results as they now stand."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gapfill_gui.common.tables import Cell, Column, Table
from gapfill_gui.filling.comparing import misfit, same_fill
from gapfill_gui.filling.completion import complete
from gapfill_gui.filling.results import Candidate, GapResult, ScaffoldResult
from gapfill_gui.jobs.exports.fills import COLUMNS, candidate_rows
from gapfill_gui.jobs.fill.cells import ChainCells, ShownFill
from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.types import Scaffold

_NAMES = [column.name for column in COLUMNS]
_GAP, _RANK, _SEQUENCE = (_NAMES.index(name) for name in ("gap", "rank", "sequence"))


def unlisted(entry: ScaffoldEntry, result: ScaffoldResult) -> tuple[tuple[int, str], ...]:
    """The gap index and the residues of each accepted fill that is not among the results."""
    return tuple(
        (index, fill.sequence)
        for index, (fill, found) in enumerate(zip(entry.fills, result.gaps, strict=True))
        if fill and not any(same_fill(fill, each) for each in found.candidates)
    )


@dataclass(frozen=True)
class Review:
    """`result` is None until it is known; `rated` has the `unlisted` fills, by gap index."""

    entry: ScaffoldEntry
    chemistry: Chemistry
    result: ScaffoldResult | None = None
    rated: tuple[tuple[int, Candidate], ...] = ()

    @cached_property
    def shown(self) -> list[ShownFill | None]:
        return [self._shown(index) for index in range(len(self.entry.states))]

    @cached_property
    def layout(self) -> ChainCells:
        return ChainCells(self.entry.scaffold, self.shown)

    def fills(self, best: bool = True) -> list[Candidate | None]:
        """The accepted fills and, with `best`, the first of each other gap."""
        return [each.candidate if each and (best or each.accepted) else None for each in self.shown]

    def completed(self, best: bool = True) -> Scaffold:
        return complete(self.entry.scaffold, self.fills(best))

    def candidates(self, index: int) -> tuple[Candidate, ...]:
        """A gap's ranked fills, and after them the accepted one if it is not among them."""
        listed = self.result.gaps[index].candidates if self.result else ()
        shown = self.shown[index]
        if not self.result or not shown or shown.candidate in listed:
            return listed
        return (*listed, shown.candidate)

    def _shown(self, index: int) -> ShownFill | None:
        found = self.result.gaps[index] if self.result else GapResult()
        accepted = self.entry.states[index].accepted
        if not accepted:
            return ShownFill(found.candidates[0], False, found.guess) if found.candidates else None
        fill, gap = accepted.candidate, self.entry.scaffold.gaps[index]
        fault = misfit(gap, fill, self.chemistry)
        fresh = [*found.candidates, *(each for at, each in self.rated if at == index)]
        if current := next((each for each in fresh if same_fill(each, fill)), None):
            return ShownFill(current, True, found.guess, fault)
        # Its figures are those of the day it was accepted, and must not pass for today's.
        bare = Candidate(fill.sequence, fill.mass, modifications=fill.modifications)
        return ShownFill(bare, True, accepted.guess or self.result is not None, fault)


def _rows(review: Review) -> Iterator[list[Cell]]:
    assert review.result is not None
    listed = review.result.gaps
    gaps = tuple(replace(gap, candidates=review.candidates(i)) for i, gap in enumerate(listed))
    for row in candidate_rows(replace(review.result, gaps=gaps)):
        index, place = int(row[_GAP] or 0) - 1, int(row[_RANK] or 0) - 1
        shown = review.shown[index] if row[_SEQUENCE] else None
        chosen = shown and shown.accepted and gaps[index].candidates[place] == shown.candidate
        if shown and place >= len(listed[index].candidates):
            row[_RANK] = None
        yield [*row, "yes" if chosen else ""]


def reviews_table(reviews: Iterable[Review]) -> Table:
    """The candidates table, with the accepted fills marked. One that was typed has no rank."""
    rows = (row for review in reviews for row in _rows(review))
    return Table((*COLUMNS, Column("accepted", "Accepted")), rows)


@dataclass(frozen=True)
class Doubts:
    """Gaps by name: with no accepted fill; with a doubtful accepted one; with a doubtful best.

    `unsettled` names the scaffolds with residues in unknown order, or J for either I or L.
    """

    open: Sequence[str]
    accepted: Sequence[str]
    best: Sequence[str]
    unsettled: Sequence[str]


def doubts(reviews: Sequence[Review]) -> Doubts:
    gaps = [
        (f"{review.entry.scaffold.name} " * (len(reviews) > 1) + f"gap {number}", shown)
        for review in reviews
        for number, shown in enumerate(review.shown, 1)
    ]
    scaffolds = [review.entry.scaffold for review in reviews]
    return Doubts(
        [name for name, shown in gaps if not shown or not shown.accepted],
        [name for name, shown in gaps if shown and shown.accepted and shown.doubtful],
        [name for name, shown in gaps if not shown or (not shown.accepted and shown.doubtful)],
        [each.name for each in scaffolds if each.unordered or "J" in each.residues],
    )
