"""The one model that every view of the workspace observes: the document, and what is selected."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand

from gapfill_gui.filling.comparing import same_fill
from gapfill_gui.filling.results import Candidate, GapResult
from gapfill_gui.jobs.fill.checklist import Check
from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.jobs.fill.inputs import FillInputs
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.project.fill.document import FillDocument
from gapfill_gui.ui.fill.answers import Answers
from gapfill_gui.ui.fill.lookup import Reply
from gapfill_gui.ui.workspace import Workspace


@dataclass(frozen=True)
class Selection:
    """`stretch` spans known residues, or is a caret if empty; without one, `gap` is selected.

    The fills of `gap` stay in view either way. `fill` is the one picked among them, and `typed`
    is the user's own.
    """

    entry: int = 0
    gap: int | None = None
    stretch: tuple[int, int] | None = None
    fill: Candidate | None = None
    typed: str = ""


State = tuple[FillDocument, Selection]


class _Step(QUndoCommand):
    def __init__(self, session: "Session", text: str, after: State, merges: bool) -> None:
        super().__init__(text)
        self._session, self._merges = session, merges
        self.before: State = session.document, session.selection
        self.after = after

    def redo(self) -> None:
        self._session.show(*self.after)

    def undo(self) -> None:
        self._session.show(*self.before)

    def id(self) -> int:
        return 1 if self._merges else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        assert isinstance(other, _Step)
        same = other.text() == self.text() and other.after[1].entry == self.after[1].entry
        if same:
            self.after = other.after
        return same


class Session(QObject):
    # The document, the selection or an answer. Views compare, and redraw only what differs.
    changed = Signal()
    # An edit has added these scaffolds. Undoing, redoing and opening a project do not emit it.
    scaffolds_added = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.workspace = workspace
        self.document = FillDocument()
        self.selection = Selection()
        # Whether the fills of a gap that has no evidence are listed all the same.
        self.lists_guesses = False
        # By name: each scaffold, and the inputs, as they stood when its checklist was last in view.
        self.checked: dict[str, tuple[ScaffoldEntry, FillInputs]] = {}
        # And the lines that it had, which another chain's edits can change.
        self.checks_seen: dict[str, Sequence[Check]] = {}
        # The names of the scaffolds whose corrections have been in view.
        self.corrections_seen: set[str] = set()
        self.answers = Answers(workspace, self.changed.emit, lambda: self.document.entries)

    @property
    def entry(self) -> ScaffoldEntry | None:
        return self.document.entries[self.selection.entry] if self.document.entries else None

    @property
    def review(self) -> Review | None:
        return self.answers.review(self.document.inputs, self.entry) if self.entry else None

    @property
    def gap_result(self) -> GapResult | None:
        review, gap = self.review, self.selection.gap
        return review.result.gaps[gap] if review and review.result and gap is not None else None

    def typed_fill(self) -> Reply[Candidate]:
        gap, typed = self.selection.gap, self.selection.typed
        review = self.review if typed else None
        if not review or not review.result or gap is None:
            return Reply()
        return self.answers.rated(self.document.inputs, review.scaffold, gap, typed)

    @property
    def withholds_guesses(self) -> bool:
        """Whether the selected gap is shown as open, since nothing speaks for any of its fills."""
        review, gap = self.review, self.selection.gap
        shown = review.shown[gap] if review and gap is not None else None
        return bool(shown and shown.is_unfounded) and not (
            self.lists_guesses or self.selection.typed
        )

    def note_checked(self, entry: ScaffoldEntry, checks: Sequence[Check]) -> None:
        self.checked[entry.scaffold.name] = entry, self.document.inputs
        self.checks_seen[entry.scaffold.name] = checks

    def is_checked(self, entry: ScaffoldEntry) -> bool:
        """Whether its checklist has been in view since anything changed but its notes."""
        seen, inputs = self.checked.get(entry.scaffold.name, (None, None))
        return bool(
            seen and inputs == self.document.inputs and replace(seen, note=entry.note) == entry
        )

    def forget_what_was_seen(self) -> None:
        self.checked.clear()
        self.checks_seen.clear()
        self.corrections_seen.clear()

    def list_guesses(self) -> None:
        self.lists_guesses = True
        self.changed.emit()

    def fills(self) -> tuple[Candidate, ...]:
        """The selected gap's ranked fills, and after them any of the user's own."""
        if self.withholds_guesses:
            return ()
        review, gap = self.review, self.selection.gap
        listed = review.candidates(gap) if review and gap is not None else ()
        typed = self.typed_fill().answer
        return (
            (*listed, typed) if typed and not any(same_fill(typed, f) for f in listed) else listed
        )

    def fill(self) -> Candidate | None:
        """The fill whose evidence is in view: the picked, typed, accepted or best one."""
        fills, review, gap = self.fills(), self.review, self.selection.gap
        shown = review.shown[gap] if review and gap is not None else None
        wanted = (self.selection.fill, self.typed_fill().answer, shown.candidate if shown else None)
        return next((fill for each in wanted for fill in fills if same_fill(fill, each)), None)

    def show(self, document: FillDocument, selection: Selection) -> None:
        """Change what is in view, with no step to undo."""
        self.document = document
        self.selection = _within(document, selection)
        self.changed.emit()

    def select(self, selection: Selection) -> None:
        if selection != self.selection:
            self.show(self.document, selection)

    def select_gap(self, gap: int) -> None:
        now = self.selection
        kept = (now.fill, now.typed) if gap == now.gap else (None, "")
        self.select(Selection(now.entry, gap, None, *kept))

    def select_stretch(self, start: int, stop: int) -> None:
        """A caret where there is a gap already selects that gap."""
        now, gaps = self.selection, self.entry.scaffold.gaps if self.entry else ()
        gap = next((i for i, gap in enumerate(gaps) if gap.position == start == stop), None)
        if gap is None:
            self.select(Selection(now.entry, now.gap, (start, stop), now.fill, now.typed))
        else:
            self.select_gap(gap)

    def edit(
        self,
        text: str,
        document: FillDocument,
        selection: Selection | None = None,
        merges: bool = False,
    ) -> None:
        """One step to undo. With `merges`, it joins the last if that had the same text."""
        if document != self.document:
            step = _Step(self, text, (document, selection or self.selection), merges)
            # An edited scaffold keeps its name, and a renamed one its residues.
            old = {part for each in self.document.scaffolds for part in (each.name, each.residues)}
            added = tuple(s for s in document.scaffolds if old.isdisjoint((s.name, s.residues)))
            self.workspace.undo_stack.push(step)
            if added:
                self.scaffolds_added.emit(added)

    def edit_entry(
        self,
        text: str,
        entry: ScaffoldEntry,
        selection: Selection | None = None,
        merges: bool = False,
    ) -> None:
        self.edit(text, self.document.with_entry(self.selection.entry, entry), selection, merges)


def _within(document: FillDocument, selection: Selection) -> Selection:
    """The nearest selection that the document has; the first gap if none was named."""
    if not document.entries:
        return Selection()
    index = min(selection.entry, len(document.entries) - 1)
    scaffold = document.entries[index].scaffold
    gap = min(selection.gap or 0, len(scaffold.gaps) - 1) if scaffold.gaps else None
    stretch = selection.stretch
    if stretch and stretch[1] > len(scaffold.residues):
        stretch = None
    return Selection(index, gap, stretch, selection.fill, selection.typed)
