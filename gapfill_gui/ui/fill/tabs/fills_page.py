"""The selected gap's ranked fills, and accepting one."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from gapfill_gui.common.errors import InputError
from gapfill_gui.filling.comparing import misfit, same_fill
from gapfill_gui.filling.results import Candidate, GapResult, check_fill
from gapfill_gui.jobs.fill.intact_words import effect_on_gap
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.jobs.fill.unused import UnusedEvidence
from gapfill_gui.jobs.fill.words import SOMETHING_ELSE, percent
from gapfill_gui.ui.fill.edits import Edits
from gapfill_gui.ui.fill.session import Selection, Session
from gapfill_gui.ui.fill.tabs.fills_table import FillsTable
from gapfill_gui.ui.fill.tabs.page import TabPage
from gapfill_gui.ui.fill.topics import FillTopic
from gapfill_gui.ui.widgets.controls import Slot, button, column, icon_button, row
from gapfill_gui.ui.widgets.messages import MessageArea
from gapfill_gui.ui.widgets.text import ElidedLabel, label, tooltip

_MOST_HINTS = 2
_NO_EVIDENCE = "No homolog or read reaches this gap, so it stays open."


def _remainder_words(found: GapResult) -> str:
    if found.remainder is not None:
        return f"{SOMETHING_ELSE}: {percent(found.remainder)}"
    return "Scores rank the fills. They are not probabilities." if found.candidates else ""


class FillsPage(TabPage):
    def __init__(self, session: Session, edits: Edits, find_homologs: Slot) -> None:
        self._edits, self._find_homologs = edits, find_homologs
        self._shown: object = None
        self._said: object = None
        self._fills: Sequence[Candidate] = ()
        self._following = False
        self.messages = MessageArea()
        self.table = FillsTable()
        self.own = QLineEdit(placeholderText="Try your own fill", clearButtonEnabled=True)
        self.own.setAccessibleName("Your own fill")
        self.own.setToolTip(tooltip("Type residues and press Enter to see how they score"))
        self.own.setMaximumWidth(190)
        self.remainder = ElidedLabel(role="muted")
        self.accept_button = button("Accept", self._accept_or_reopen)
        self.accept_button.setMinimumWidth(90)
        self.title = label(role="section")
        self.title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.title.setMinimumWidth(self.title.fontMetrics().horizontalAdvance("Gap 000 of 000"))
        self.previous = icon_button("back", "Previous gap (Shift+F3)")
        self.next = icon_button("forward", "Next gap (F3)")
        self.previous.clicked.connect(lambda: edits.step(-1))
        self.next.clicked.connect(lambda: edits.step(1))
        stepper = row(self.previous, self.title, self.next, spacing=0)
        controls = row(stepper, self.own, self.remainder, self.accept_button)
        controls.setStretchFactor(self.remainder, 1)
        super().__init__(session, column(controls, self.table, self.messages, spacing=2))
        self.table.current_row_changed.connect(self._pick)
        self.table.row_activated.connect(lambda row: edits.accept(self._fills[row]))
        self.own.returnPressed.connect(self._rate_own)

    def refresh(self, review: Review) -> None:
        session, index = self.session, self.session.selection.gap
        if index is None:
            self.say(
                "There is no gap yet.\nDrag across residues, or click between two, to mark one."
            )
            return
        if self.waits_for_fills(review) or not (found := session.gap_result):
            return
        gap, accepted = review.scaffold.gaps[index], review.entry.fills[index]
        self._fills, fill = session.fills(), session.fill()
        self._following = True
        if self._shown != (gap, self._fills, accepted):
            self._shown = gap, self._fills, accepted
            self.table.show_fills(gap, self._fills, len(found.candidates), accepted)
            self.own.setText(session.selection.typed)
        if fill and self.table.current_row() != self._fills.index(fill):
            self.table.select_row(self._fills.index(fill))
        self._following = False
        self.title.setText(f"Gap {index + 1} of {len(review.gaps)}")
        self.accept_button.setEnabled(fill is not None)
        self.accept_button.setText("Reopen" if same_fill(fill, accepted) else "Accept")
        self.remainder.setText("" if session.withholds_guesses else _remainder_words(found))
        fault = misfit(gap, fill, review.chemistry) if fill else ""
        self._explain(
            review, found, session.typed_fill().failure or fault, effect_on_gap(review, index)
        )
        self.show_content()

    def _explain(self, review: Review, found: GapResult, fault: str, intact_effect: str) -> None:
        inputs = self.session.document.inputs
        unused = UnusedEvidence(inputs)
        unused.look_at(review.gaps)
        is_open = self.session.withholds_guesses
        if self._said == (found, fault, intact_effect, unused.notes, is_open):
            return
        self._said = found, fault, intact_effect, unused.notes, is_open
        self.messages.clear()
        if fault:
            self.messages.error(fault, FillTopic.TYPED_FILL)
        if intact_effect:
            self.messages.info(intact_effect, FillTopic.INTACT)
        for hint in found.hints[:_MOST_HINTS]:
            action = {"Use this": partial(self._edits.take_hint, hint)}
            self.messages.warning(hint.message, (FillTopic.HINT, hint.message), action)
        if unused.notes:
            words = " ".join([f"{review.scaffold.name}:", *unused.notes])
            self.messages.warning(words, FillTopic.UNUSED)
        offers = {"Find homologs": self._find_homologs} if found.guess else {}
        if is_open:
            offers["List guesses"] = self.session.list_guesses
            self.messages.info(_NO_EVIDENCE, FillTopic.GAP_NOTE, offers)
        elif found.note and not found.hints:
            self.messages.warning(found.note, FillTopic.GAP_NOTE, offers)
        elif (inputs.reads or inputs.spectra) and not inputs.settings.filler_type.uses_evidence:
            self.messages.info("This method uses neither reads nor spectra.", FillTopic.GAP_NOTE)

    def _pick(self, row: int) -> None:
        if row >= 0 and not self._following:
            now = self.session.selection
            self.session.select(Selection(now.entry, now.gap, None, self._fills[row], now.typed))

    def _rate_own(self) -> None:
        now = self.session.selection
        self.messages.clear(FillTopic.TYPED_FILL)
        try:
            typed = check_fill(self.own.text()) if self.own.text().strip() else ""
        except InputError as error:
            self.messages.error(str(error), FillTopic.TYPED_FILL)
        else:
            self._said = None
            self.session.show(self.session.document, Selection(now.entry, now.gap, typed=typed))

    def _accept_or_reopen(self) -> None:
        entry, index = self.session.entry, self.session.selection.gap
        if entry and index is not None and same_fill(self.session.fill(), entry.fills[index]):
            self._edits.reopen()
        else:
            self._edits.accept()
