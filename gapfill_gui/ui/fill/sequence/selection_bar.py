"""The strip under the sequence that marks, edits or corrects whatever is selected."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from gapfill_gui.filling.results import Correction
from gapfill_gui.jobs.fill.audit import stretch_label
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.sequences.gap_text import parse_gap, write_gap
from gapfill_gui.sequences.types import Gap
from gapfill_gui.ui.fill.edits import Edits
from gapfill_gui.ui.fill.sequence.tracks import Tracks, suggestion
from gapfill_gui.ui.fill.session import Session
from gapfill_gui.ui.widgets.controls import button, row
from gapfill_gui.ui.widgets.forms import LineField, complaining, error_label
from gapfill_gui.ui.widgets.text import ElidedLabel, label, tooltip

_HOW = "Drag across residues to reopen them, or click between two to insert a gap."
_FORMS = "A length (5), a range (3-8), a mass (420.18 Da), both (4, 420.18 Da), or ? if unknown."


class SelectionBar(QWidget):
    # The focus should go back to the sequence.
    finished = Signal()

    def __init__(self, session: Session, edits: Edits) -> None:
        super().__init__()
        self._session, self._edits = session, edits
        self._shown: object = None
        self._suspect: Correction | None = None
        self._proposal = ""
        self.error = error_label()
        self.title = label(role="section")
        self.field = LineField(
            self.apply, "Length or mass of the gap", "Length or mass", needs_applying=True
        )
        self.field.setToolTip(tooltip(_FORMS))
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance("00 aa, 0000.0000 Da") + 24)
        self.field.returnPressed.connect(self.apply)
        self.field.textEdited.connect(lambda: self.error.hide())
        self.apply_button = button("", self.apply)
        self.mass_button = button(
            "Mark by mass", self._mark_by_mass, tip="A gap of any length that weighs what these do"
        )
        self.remove_button = button(
            "Remove gap", edits.remove_gap, tip="Residues that the gap was marked over come back"
        )
        self.delete_button = button(
            "Delete residues", edits.delete_residues, tip="Take them out, and leave no gap"
        )
        self.correct_button = button("Accept correction", self._correct)
        self.reopen_button = button("Reopen as a gap", self._reopen_suspect)
        self.hint = ElidedLabel(role="muted")
        buttons = (
            self.apply_button,
            self.mass_button,
            self.remove_button,
            self.correct_button,
            self.reopen_button,
            self.delete_button,
        )
        for each in buttons:
            # All at once, they would widen a small window.
            each.hide()
        line = row(self.title, self.field, *buttons, self.error, self.hint)
        line.setStretchFactor(self.error, 1000)
        line.setStretchFactor(self.hint, 1)
        line.addStrut(self.field.sizeHint().height() + 4)
        self.setLayout(line)

    def begin(self, text: str = "") -> None:
        """Take the focus, to type over what is proposed."""
        if self._suspect:
            self.correct_button.setFocus()
        elif self.field.isVisible():
            self.field.setFocus()
            self.field.selectAll()
            if text:
                self.field.insert(text)

    def apply(self) -> None:
        if proposed := self._edits.proposed_gap():
            with complaining(self.error):
                # Unchanged text keeps what it cannot spell, such as an uncertainty.
                unchanged = self.field.text() == write_gap(proposed)
                self._edits.set_gap(
                    proposed if unchanged else parse_gap(self.field.text(), proposed.position)
                )
                self.finished.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.field.setText(self._proposal)
            self.error.hide()
            self.finished.emit()
        else:
            super().keyPressEvent(event)

    def refresh(self, review: Review, tracks: Tracks) -> None:
        selection, scaffold = self._session.selection, review.entry.scaffold
        stretch, gap = selection.stretch, self._edits.proposed_gap()
        self._suspect = next((c for c in tracks.suspects if (c.start, c.stop) == stretch), None)
        caret = bool(stretch and stretch[0] == stretch[1])
        self.title.setText(self._name(review))
        self.apply_button.setText("Insert gap" if caret else "Mark gap" if stretch else "Apply")
        editing = gap is not None and not self._suspect
        for widget, wanted in (
            (self.title, gap is not None),
            (self.field, editing),
            (self.apply_button, editing),
            (self.mass_button, editing and bool(stretch and gap and gap.mass)),
            (self.remove_button, editing and not stretch),
            (self.correct_button, bool(self._suspect)),
            (self.reopen_button, bool(self._suspect)),
            (self.delete_button, bool(stretch) and not caret),
        ):
            widget.setVisible(wanted)
        if self._suspect:
            self.hint.setText(suggestion(scaffold, self._suspect))
        else:
            reasons = ". ".join(f.reason for f in tracks.flags if (f.start, f.stop) == stretch)
            self.hint.setText(reasons or (_FORMS if stretch else _HOW))
        # What the user is typing stays while results arrive.
        if self._shown != (selection.entry, stretch, gap):
            self._shown = selection.entry, stretch, gap
            self._proposal = (
                "" if caret or not gap else write_gap(_by_length(gap) if stretch else gap)
            )
            self.field.setText(self._proposal)
            self.error.hide()

    def _name(self, review: Review) -> str:
        layout, selection = review.layout, self._session.selection
        if not selection.stretch:
            return "" if selection.gap is None else f"Gap {selection.gap + 1}"
        start, stop = selection.stretch
        if start < stop:
            return stretch_label(layout, start, stop)
        return f"After {stretch_label(layout, start - 1, start)}" if start else "At the start"

    def _mark_by_mass(self) -> None:
        if gap := self._edits.proposed_gap():
            self.field.setText(write_gap(replace(gap, lengths=None)))
            self.apply()

    def _correct(self) -> None:
        if self._suspect:
            self._edits.correct([self._suspect])
            self.finished.emit()

    def _reopen_suspect(self) -> None:
        if self._suspect:
            self._edits.reopen_suspect(self._suspect)
            self.finished.emit()


def _by_length(gap: Gap) -> Gap:
    return replace(gap, mass=None) if gap.lengths else gap
