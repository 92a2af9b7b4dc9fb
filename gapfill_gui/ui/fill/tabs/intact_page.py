"""A measured intact mass, and the fills and ordinary changes that would explain it."""

from dataclasses import replace

from gapfill_gui.common.tables import Cell, Column, Table
from gapfill_gui.jobs.fill.intact import applied
from gapfill_gui.jobs.fill.intact_words import Verdict, fills_words, mass_check, undeclared_words
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.jobs.fill.weighing import Weighing
from gapfill_gui.jobs.fill.words import Chance, basis_words
from gapfill_gui.ui.fill.session import Session
from gapfill_gui.ui.fill.tabs.intact_form import IntactForm
from gapfill_gui.ui.fill.tabs.page import TabPage
from gapfill_gui.ui.fill.topics import FillTopic
from gapfill_gui.ui.widgets.controls import button, column, row
from gapfill_gui.ui.widgets.messages import Level, MessageArea
from gapfill_gui.ui.widgets.table_view import TableView
from gapfill_gui.ui.widgets.text import label

_COLUMNS = (
    Column("probability", "Probability", ".1%", "Of these fills, or any that weigh the same"),
    Column("error_da", "Error (Da)", "+z.2f", "The molecule's mass less the measured one, in Da"),
    Column("carries", "If it had", tooltip="What was not declared"),
    Column("fills", "With the fills"),
)


def _explanations_table(review: Review, weighing: Weighing) -> Table:
    rows: list[list[Cell]] = [
        [
            Chance(each.probability),
            each.error,
            undeclared_words(each.form, weighing.intact) or "nothing more",
            fills_words(review, each) or "as they are",
        ]
        for each in weighing.explanations
    ]
    return Table(_COLUMNS, rows)


class IntactPage(TabPage):
    def __init__(self, session: Session) -> None:
        self._review: Review | None = None
        self.form = IntactForm(session)
        self.verdict = MessageArea()
        self.table = TableView("explanations of the intact mass")
        self.table.show_bars("probability")
        self.table.widest = {"carries": 330, "fills": 100}
        self.apply_button = button(
            "Apply",
            self._apply,
            tip="Declare what it had, and accept any fill that is not a gap's first",
        )
        self.assumed = label(role="muted", wrap=True)
        footer = row(self.assumed, self.apply_button)
        footer.setStretchFactor(self.assumed, 1)
        self.ranking = TabPage(session, column(self.table, footer, spacing=6))
        layout = row(self.form, column(self.verdict, self.ranking, spacing=4), spacing=16)
        layout.setStretch(0, 33)
        layout.setStretch(1, 67)
        super().__init__(session, layout)
        self.table.row_activated.connect(lambda: self._apply())
        self.show_content()

    def refresh(self, review: Review) -> None:
        self.form.refresh()
        if self._has_nothing_to_show(review):
            self._review = None
            self.verdict.clear()
        elif review is not self._review:
            self._review = review
            self._explain(review)

    def _has_nothing_to_show(self, review: Review) -> bool:
        """Says why, if so."""
        ranking, session = self.ranking, self.session
        reply = session.answers.filled(session.document.inputs, review.entry)
        if ranking.waits_for_fills(review) or ranking.waits_for(reply, "Weighing…"):
            return True
        if not review.weighing:
            ranking.say("Type a measured mass to check the fills against it.")
        return not review.weighing

    def _explain(self, review: Review) -> None:
        check, weighing = mass_check(review), review.weighing
        assert check and weighing
        is_met = check.verdict in (Verdict.AGREES, Verdict.CHOSEN)
        level = Level.INFO if is_met else Level.WARNING
        self.verdict.post(level, f"{check.summary}.", FillTopic.INTACT)
        if not weighing.explanations:
            self.ranking.say(check.detail)
            return
        self.assumed.setText(check.detail if is_met else "Ways to meet the mass, likeliest first.")
        self.table.set_table(_explanations_table(review, weighing))
        self.table.fit_columns()
        self.table.select_row(0)
        self.ranking.show_content()

    def _apply(self) -> None:
        review, document = self._review, self.session.document
        if review and (weighing := review.weighing) and self.table.current_row() >= 0:
            chosen = weighing.explanations[self.table.current_row()]
            basis = f"the intact mass, {basis_words(document.inputs, review.cysteine)}"
            entries = tuple(applied(each, weighing, chosen, basis) for each in document.entries)
            self.session.edit("apply an explanation", replace(document, entries=entries))
