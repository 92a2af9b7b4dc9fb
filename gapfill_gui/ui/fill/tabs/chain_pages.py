"""The tabs about the whole scaffold: corrections, the reference and notes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QPlainTextEdit

from gapfill_gui.common.tables import Column, Table
from gapfill_gui.filling.results import Correction
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.jobs.fill.words import Chance
from gapfill_gui.ui.fill.edits import Edits
from gapfill_gui.ui.fill.session import Session
from gapfill_gui.ui.fill.tabs.page import TabPage
from gapfill_gui.ui.widgets.controls import Slot, button, column, row
from gapfill_gui.ui.widgets.table_view import TableView
from gapfill_gui.ui.widgets.text import ElidedLabel

_CORRECTION_COLUMNS = (
    Column("residue", "Residue"),
    Column("written", "Written"),
    Column("suggested", "Suggested"),
    Column("probability", "Probability", ".1%"),
    Column("reason", "Reason"),
)


class CorrectionsPage(TabPage):
    def __init__(self, session: Session, edits: Edits) -> None:
        self._suspects: Sequence[Correction] = ()
        self._shown: Table | None = None
        self._following = False
        self.table = TableView("corrections")
        self.table.show_bars("probability")
        self.accept_button = button("Accept", lambda: edits.correct(self._selected()))
        self.reopen_button = button(
            "Reopen as a gap", lambda: self._on_current(edits.reopen_suspect)
        )
        self.accept_all = button("Accept all", lambda: edits.correct(self._suspects))
        words = ElidedLabel(
            "Known residues that may be misread. Nothing changes until you accept.", "muted"
        )
        footer = row(words, self.accept_all, self.reopen_button, self.accept_button)
        footer.setStretchFactor(words, 1)
        super().__init__(session, column(self.table, footer, spacing=6))
        self.table.current_row_changed.connect(self._pick)
        self.table.row_activated.connect(lambda row: edits.correct([self._suspects[row]]))

    def refresh(self, review: Review) -> None:
        reply = self.session.answers.audit(self.session.document.inputs, review)
        if self.waits_for_fills(review) or self.waits_for(reply, "Checking the known residues…"):
            return
        if not reply.answer or not reply.answer.corrections:
            self.say("No correction is suggested.")
            return
        self._suspects, residues = reply.answer.corrections, review.entry.scaffold.residues
        rows = [
            (
                review.layout.cell(each.start) + 1,
                residues[each.start : each.stop],
                each.replacement,
                Chance(each.probability),
                each.reason,
            )
            for each in self._suspects
        ]
        self._following = True
        place = min(max(self.table.current_row(), 0), len(rows) - 1)
        if (table := Table(_CORRECTION_COLUMNS, rows)) != self._shown:
            self._shown = table
            self.table.set_table(table)
        spans = [(each.start, each.stop) for each in self._suspects]
        if self.session.selection.stretch in spans:
            place = spans.index(self.session.selection.stretch)
        if place != self.table.current_row():
            self.table.select_row(place)
        self._following = False
        self.show_content()
        self.session.corrections_seen.add(review.scaffold.name)

    def _selected(self) -> list[Correction]:
        return [self._suspects[row] for row in self.table.selected_rows()]

    def _on_current(self, act: Callable[[Correction], None]) -> None:
        if self.table.current_row() >= 0:
            act(self._suspects[self.table.current_row()])

    def _pick(self, row: int) -> None:
        if row >= 0 and not self._following:
            self.session.select_stretch(self._suspects[row].start, self._suspects[row].stop)


class ReferencePage(TabPage):
    def __init__(self, session: Session, choose: Slot, paste: Slot) -> None:
        self._shown: Table | None = None
        self.table = TableView("comparison with the reference")
        self.words = ElidedLabel(role="muted")
        self.remove_button = button("Remove", self._remove)
        self._result = TabPage(session, column(self.table))
        heading = row(
            self.words, button("Open…", choose), button("Paste", paste), self.remove_button
        )
        heading.setStretchFactor(self.words, 1)
        super().__init__(session, column(heading, self._result, spacing=6))
        self.table.row_activated.connect(self._go_to)
        self.show_content()

    def refresh(self, review: Review) -> None:
        reference, result = review.entry.reference, self._result
        self.remove_button.setEnabled(reference is not None)
        self.words.setText(
            f"With its accepted or first fills, against {reference.name}"
            if reference
            else "No reference"
        )
        if not reference:
            result.say("Open the true sequence, or another tool's, to list where this one differs.")
        elif not result.waits_for_fills(review):
            reply = self.session.answers.comparisons.ask(review)
            if not result.waits_for(reply, "Comparing…") and reply.answer:
                if reply.answer is not self._shown:
                    self._shown = reply.answer
                    self.table.set_table(reply.answer)
                result.show_content()

    def _go_to(self, row: int) -> None:
        """Select a row's gap, or the residues that differ."""
        review, cells = self.session.review, self._shown.records()[row] if self._shown else {}
        if isinstance(gap := cells.get("gap"), int):
            self.session.select_gap(gap - 1)
        elif review and isinstance(position := cells.get("position"), int):
            ends = position - 1, position - 1 + len(str(cells["fill"]))
            self.session.select_stretch(*map(review.layout.position, ends))

    def _remove(self) -> None:
        if entry := self.session.entry:
            self.session.edit_entry("remove the reference", replace(entry, reference=None))


class NotesPage(TabPage):
    def __init__(self, session: Session) -> None:
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setAccessibleName("Notes")
        self.text.setPlaceholderText("Notes on this scaffold, for the project and the report.")
        super().__init__(session, column(self.text))
        self.text.textChanged.connect(self._store)
        self.show_content()

    def refresh(self, review: Review) -> None:
        if review.entry.note != self.text.toPlainText():
            self.text.blockSignals(True)
            self.text.setPlainText(review.entry.note)
            self.text.blockSignals(False)

    def _store(self) -> None:
        if entry := self.session.entry:
            noted = replace(entry, note=self.text.toPlainText())
            self.session.edit_entry("edit the notes", noted, merges=True)
