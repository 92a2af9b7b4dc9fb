"""The one path from reads to an export: its steps, how far each has come, and what to do next."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from gapfill_gui.jobs.fill.checklist import Check
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.project.fill.document import FillDocument


class Step(StrEnum):
    ASSEMBLE = "Assemble"
    HOMOLOGS = "Homologs"
    FILL = "Fill"
    CHECK = "Check"
    EXPORT = "Export"


class Page(Enum):
    """What can stand under the sequence."""

    HITS = auto()
    FILLS = auto()
    CHECKLIST = auto()
    CORRECTIONS = auto()
    INTACT = auto()
    REFERENCE = auto()
    NOTES = auto()

    @property
    def step(self) -> Step:
        return {Page.HITS: Step.HOMOLOGS, Page.FILLS: Step.FILL}.get(self, Step.CHECK)


class State(StrEnum):
    """Of a step. The values name its icon."""

    TO_DO = "to do"
    NOT_NEEDED = "not needed"
    DONE = "success"
    IN_DOUBT = "warning"


class Next(StrEnum):
    """The action that leads on. The values are its button's words."""

    FIND = "Find homologs"
    ACCEPT = "Accept best fills"
    CORRECT = "Review corrections"
    CHECK = "Check before ordering"
    OTHER_SCAFFOLD = "Next scaffold"
    EXPORT = "Export sequences…"


@dataclass(frozen=True)
class ScaffoldStatus:
    """How far the scaffold in view has come. `checks` is None while they are being worked out."""

    document: FillDocument
    review: Review
    checks: Sequence[Check] | None
    is_antibody: bool
    is_searched: bool
    corrections_are_seen: bool
    is_checked: bool
    others_are_checked: bool
    is_exported: bool

    def next(self) -> Next:
        if self._wants_homologs() and not self.is_searched:
            return Next.FIND
        if self.review.has_fills_to_accept:
            return Next.ACCEPT
        if self.review.corrections and not self.corrections_are_seen:
            return Next.CORRECT
        if not self.is_checked:
            return Next.CHECK
        return Next.EXPORT if self.others_are_checked else Next.OTHER_SCAFFOLD

    def steps(self) -> dict[Step, tuple[State, str]]:
        """Each step's state, and a few words on it."""
        assembled = State.DONE if self.review.entry.assembled else State.NOT_NEEDED
        return {
            Step.ASSEMBLE: (assembled, ""),
            Step.HOMOLOGS: self._homologs(),
            Step.FILL: self._fills(),
            Step.CHECK: self._checks(),
            Step.EXPORT: (State.DONE if self.is_exported else State.TO_DO, ""),
        }

    @property
    def _has_germlines(self) -> bool:
        return self.is_antibody and self.document.settings.germlines

    def _wants_homologs(self) -> bool:
        """Whether an open gap has no evidence, or has only the sample's own."""
        entry, files = self.review.entry, self.document.inputs.homologs
        if all(entry.fills) or self._has_germlines or any(file.database for file in files):
            return False
        is_unfounded = any(fill and fill.is_unfounded for fill in self.review.shown)
        return is_unfounded or not (files or entry.assembled)

    def _homologs(self) -> tuple[State, str]:
        count = sum(len(file.records) for file in self.document.inputs.homologs)
        words = f"{count:,}" if count else "germlines" if self._has_germlines else ""
        if self._wants_homologs():
            return State.TO_DO, words
        return State.DONE if words else State.NOT_NEEDED, words

    def _fills(self) -> tuple[State, str]:
        fills = self.review.entry.fills
        if not fills:
            return State.NOT_NEEDED, "no gaps"
        words = f"{sum(map(bool, fills))} of {len(fills)}"
        return State.DONE if all(fills) else State.TO_DO, words

    def _checks(self) -> tuple[State, str]:
        """A tick is earned by a list that has been seen and holds no grave line."""
        grave = sum(check.kind.is_grave for check in self.checks or ())
        words = f"{grave:,} in doubt" if grave else ""
        if not self.is_checked or self.checks is None:
            return State.TO_DO, words
        return State.IN_DOUBT if grave else State.DONE, words
