"""What the user can do to the open scaffold, each as one step to undo."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.filling.results import Candidate, Correction, Hint
from gapfill_gui.jobs.fill.entry import (
    accept,
    apply_corrections,
    as_gap,
    delete_residues,
    edit_gap,
    mark_gap,
    remove_gap,
    suspect_as_gap,
)
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.jobs.fill.words import basis_words
from gapfill_gui.sequences.gap_text import check_gap
from gapfill_gui.sequences.limits import MAX_GAPS
from gapfill_gui.sequences.types import Gap
from gapfill_gui.ui.fill.session import Selection, Session
from gapfill_gui.ui.fill.topics import FillTopic


def _founded_fills(review: Review) -> list[Candidate | None]:
    """The fills that the sequence view shows. A gap that it shows as open stays open."""
    return [fill.candidate if fill and not fill.is_unfounded else None for fill in review.shown]


class Edits:
    """Each does nothing where it has nothing to act on. Refusals show in `messages`."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def proposed_gap(self, stretch: tuple[int, int] | None = None) -> Gap | None:
        """The selected gap, or the one that the selected residues would become."""
        session = self._session
        entry, stretch = session.entry, stretch or session.selection.stretch
        if stretch and (review := session.review):
            return as_gap(review.entry.scaffold, *stretch, review.chemistry)
        gap = session.selection.gap
        return entry.scaffold.gaps[gap] if entry and gap is not None else None

    def set_gap(self, gap: Gap, stretch: tuple[int, int] | None = None) -> None:
        """Mark a stretch, by default the selected one, or else edit the selected gap.

        Raises `InputError` for a gap that cannot be.
        """
        session = self._session
        entry, selection = session.entry, session.selection
        check_gap(gap)
        if entry and (stretch := stretch or selection.stretch):
            marked = mark_gap(entry, gap, stretch[1])
            if len(marked.states) > MAX_GAPS:
                raise LimitError("One more gap", MAX_GAPS, "gaps")
            index = [each.position for each in marked.scaffold.gaps].index(gap.position)
            session.edit_entry("mark a gap", marked, Selection(selection.entry, index))
        elif entry and selection.gap is not None:
            edited = edit_gap(entry, selection.gap, gap)
            session.edit_entry("edit a gap", edited, Selection(selection.entry, selection.gap))

    def remove_gap(self) -> None:
        session = self._session
        entry, index = session.entry, session.selection.gap
        if entry and index is not None:
            removed = remove_gap(entry, index)
            position = entry.scaffold.gaps[index].position
            restored = len(removed.scaffold.residues) - len(entry.scaffold.residues)
            after = Selection(session.selection.entry, index, (position, position + restored))
            session.edit_entry("remove a gap", removed, after)

    def selected_residues(self) -> tuple[int, int] | None:
        stretch = self._session.selection.stretch
        return stretch if stretch and stretch[0] < stretch[1] else None

    def delete_residues(self) -> None:
        session = self._session
        if (entry := session.entry) and (stretch := self.selected_residues()):
            after = Selection(session.selection.entry, session.selection.gap, (stretch[0],) * 2)
            self.attempt(
                lambda: session.edit_entry(
                    "delete residues", delete_residues(entry, *stretch), after
                )
            )

    def accept(self, fill: Candidate | None = None) -> None:
        session = self._session
        fill, index = fill or session.fill(), session.selection.gap
        if fill and index is not None and session.review:
            accepted = session.review.accepting({index: fill}, self._basis(session.review))
            session.edit_entry("accept a fill", accepted)

    def reopen(self) -> None:
        entry, index = self._session.entry, self._session.selection.gap
        if entry and index is not None:
            self._session.edit_entry("reopen a gap", accept(entry, {index: None}))

    def accept_best(self) -> None:
        """Gaps that have an accepted fill keep it."""
        if review := self._session.review:
            accepted = review.accepting_open(_founded_fills(review), self._basis(review))
            self._session.edit_entry("accept fills", accepted)

    def accept_best_everywhere(self) -> None:
        session, asked = self._session, self._session.document

        def finish(reviews: list[Review]) -> None:
            if session.document != asked:
                # The work changed meanwhile, and these results with it.
                self.accept_best_everywhere()
                return
            entries = tuple(
                each.accepting_open(_founded_fills(each), self._basis(each)) for each in reviews
            )
            session.edit("accept fills", replace(asked, entries=entries))

        session.answers.review_all(asked.inputs, asked.entries, finish)

    def step(self, by: int) -> None:
        """Select the next or the previous gap, going round."""
        entry, gap = self._session.entry, self._session.selection.gap
        if entry and gap is not None:
            self._session.select_gap((gap + by) % len(entry.states))

    def take_hint(self, hint: Hint) -> None:
        session = self._session
        review, index = session.review, session.selection.gap
        if hint.chemistry:
            changed = session.document.with_settings(chemistry=hint.chemistry)
            session.edit("change the chemistry", changed)
        elif review and index is not None and hint.mass is not None:
            gap = review.scaffold.gaps[index]
            assert gap.mass
            shifted = replace(gap, mass=replace(gap.mass, value=hint.mass))
            session.edit_entry("edit a gap", edit_gap(review.entry, index, shifted))

    def correct(self, corrections: Sequence[Correction]) -> None:
        session = self._session
        if entry := session.entry:
            after = Selection(session.selection.entry, session.selection.gap)
            self.attempt(
                lambda: session.edit_entry(
                    "correct residues", apply_corrections(entry, corrections), after
                )
            )

    def reopen_suspect(self, suspect: Correction) -> None:
        if review := self._session.review:
            gap = suspect_as_gap(review.entry.scaffold, suspect, review.chemistry)
            self.attempt(lambda: self.set_gap(gap, (suspect.start, suspect.stop)))

    def attempt(self, edit: Callable[[], object]) -> None:
        messages = self._session.workspace.messages
        messages.clear(FillTopic.EDIT)
        try:
            edit()
        except InputError as error:
            messages.error(str(error), FillTopic.EDIT)

    def _basis(self, review: Review) -> str:
        return basis_words(self._session.document.inputs, review.cysteine)
