"""The result of the fill job: an entry's ranked fills, and the one that stands in each gap."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gapfill_gui.filling.comparing import misfit, same_fill
from gapfill_gui.filling.completion import complete
from gapfill_gui.filling.flags import Audit, Flag
from gapfill_gui.filling.fragment_map import FragmentMap
from gapfill_gui.filling.results import (
    Candidate,
    Correction,
    CysteineFinding,
    GapResult,
    ScaffoldResult,
)
from gapfill_gui.jobs.fill.cells import ChainCells, ShownFill
from gapfill_gui.jobs.fill.entry import Accepted, ScaffoldEntry, accept
from gapfill_gui.jobs.fill.weighing import Weighing
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.types import Scaffold


@dataclass(frozen=True)
class ListedCorrection:
    """A correction to what was `written`: `made`, kept from being made by `fault`, or neither."""

    change: Correction
    written: str
    made: bool = False
    fault: str = ""


@dataclass(frozen=True)
class Review:
    """An entry beside its results. The window also makes one with no `result`, while it waits.

    `rated` has the accepted fills that are not among the results, by gap index. `weighing` is what
    an intact mass made of them. `genes` names an antibody's nearest germline genes, and `cdrs`
    the CDRs that each of its gaps reaches into.
    `audit` is of the known residues as they now stand: None until they have been checked.
    `corrections` lists those that were made, and then the audit's. `chemistry` has the cysteine
    treatment that was used, and `cysteine` says why, if it was detected. `fragments` is the map of
    the spectra, by cell, after the letters that it was made for.
    """

    entry: ScaffoldEntry
    chemistry: Chemistry
    result: ScaffoldResult | None = None
    rated: tuple[tuple[int, Candidate], ...] = ()
    weighing: Weighing | None = None
    corrections: tuple[ListedCorrection, ...] = ()
    genes: str = ""
    audit: Audit | None = None
    cysteine: CysteineFinding | None = None
    cdrs: tuple[str, ...] = ()
    fragments: tuple[str, FragmentMap] | None = None

    @property
    def audited(self) -> bool:
        return self.audit is not None

    @property
    def flags(self) -> tuple[Flag, ...]:
        return self.audit.flags if self.audit else ()

    @property
    def scaffold(self) -> Scaffold:
        return self.entry.scaffold

    @cached_property
    def gaps(self) -> tuple[GapResult, ...]:
        return self.result.gaps if self.result else (GapResult(),) * len(self.entry.states)

    @cached_property
    def shown(self) -> list[ShownFill | None]:
        """What stands in each gap: its accepted fill, or else its best."""
        return [
            self._accepted(index, state.accepted) if state.accepted else self._best(index)
            for index, state in enumerate(self.entry.states)
        ]

    @cached_property
    def layout(self) -> ChainCells:
        return ChainCells(self.scaffold, self.shown)

    @property
    def fragment_map(self) -> FragmentMap | None:
        """None without spectra, and from when another fill is accepted until the job has run."""
        letters, found = self.fragments or ("", None)
        return found if letters == self.layout.letters else None

    @property
    def has_fills_to_accept(self) -> bool:
        return any(fill and not (fill.accepted or fill.is_unfounded) for fill in self.shown)

    @property
    def unchecked(self) -> list[int]:
        """The known residues on which no read, homolog or germline bears, nor any fragments."""
        weighed = self.fragment_map.weighed if self.fragment_map else frozenset()
        unchecked = self.audit.unchecked if self.audit else ()
        return [at for at in unchecked if self.layout.cell(at) not in weighed]

    def is_measured_leucine(self, cell: int) -> bool:
        """Whether a w ion shows the I or L that stands there."""
        if (slot := self.layout.slot_at(cell)) and slot.fill:
            return bool(slot.fill.candidate.w_ion_at(cell - slot.start))
        ion = self.fragment_map.w_ion_at(cell) if self.fragment_map else None
        return bool(ion and ion.residue == self.layout.letters[cell])

    def fills(self, best: bool = True) -> list[Candidate | None]:
        """The accepted fills and, with `best`, the best of each other gap."""
        return [each.candidate if each and (best or each.accepted) else None for each in self.shown]

    def completed(self, best: bool = True) -> Scaffold:
        return complete(self.scaffold, self.fills(best))

    def candidates(self, index: int) -> tuple[Candidate, ...]:
        """A gap's ranked fills, and after them the shown one if it is not among them."""
        listed, shown = self.gaps[index].candidates, self.shown[index]
        if not self.result or not shown or shown.candidate in listed:
            return listed
        return (*listed, shown.candidate)

    def accepting(self, fills: Mapping[int, Candidate], basis: str) -> ScaffoldEntry:
        """The entry with these fills accepted, by gap index."""
        accepted = {i: Accepted(fill, self.gaps[i].guess, basis) for i, fill in fills.items()}
        return accept(self.entry, accepted)

    def accepting_open(self, fills: Sequence[Candidate | None], basis: str) -> ScaffoldEntry:
        """As `accepting`, from a fill a gap. Gaps that have an accepted fill keep it."""
        mine = self.entry.fills
        return self.accepting({i: f for i, f in enumerate(fills) if f and not mine[i]}, basis)

    def with_entry(self, entry: ScaffoldEntry) -> "Review":
        """These results beside other decisions about the same scaffold and intact mass."""
        return replace(self, entry=entry)

    def with_audit(self, audit: Audit) -> "Review":
        """These results with their known residues checked."""
        residues = self.entry.scaffold.residues
        tried = [each for each in self.corrections if each.made or each.fault]
        suggested = [ListedCorrection(c, residues[c.start : c.stop]) for c in audit.corrections]
        return replace(self, audit=audit, corrections=(*tried, *suggested))

    def _best(self, index: int) -> ShownFill | None:
        found = self.gaps[index]
        if self.weighing and self.weighing.best:
            return ShownFill(self.weighing.best[index], False, found.guess)
        return ShownFill(found.candidates[0], False, found.guess) if found.candidates else None

    def _accepted(self, index: int, accepted: Accepted) -> ShownFill:
        fill, found = accepted.candidate, self.gaps[index]
        fault = misfit(self.scaffold.gaps[index], fill, self.chemistry)
        rated = (each for at, each in self.rated if at == index)
        if current := _find(fill, [*found.candidates, *rated]):
            return ShownFill(current, True, found.guess, fault)
        # Its figures are those of the day it was accepted, and must not pass for today's.
        bare = Candidate(fill.sequence, fill.mass, modifications=fill.modifications)
        return ShownFill(bare, True, accepted.guess or self.result is not None, fault)


def _find(fill: Candidate, among: Iterable[Candidate]) -> Candidate | None:
    return next((each for each in among if same_fill(each, fill)), None)
