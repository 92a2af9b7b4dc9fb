"""The last step before an export: all that is not measured, with each line leading to its place."""

from collections.abc import Callable, Sequence

from gapfill_gui.common.tables import Table
from gapfill_gui.jobs.exports.checklist import CHECK_COLUMNS, check_cells
from gapfill_gui.jobs.fill.checklist import Check, checklist, tally_words
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.ui.fill.exports import FillExports
from gapfill_gui.ui.fill.session import Session
from gapfill_gui.ui.fill.tabs.page import TabPage
from gapfill_gui.ui.widgets.controls import button, column, row
from gapfill_gui.ui.widgets.table_view import TableView
from gapfill_gui.ui.widgets.text import ElidedLabel, label


class ChecklistPage(TabPage):
    """Picking a line selects its place in the sequence. Activating it calls `settle` with it."""

    def __init__(
        self, session: Session, exports: FillExports, settle: Callable[[Check], object]
    ) -> None:
        self._review: Review | None = None
        self._checks: Sequence[Check] = ()
        self._listed: Sequence[Check] | None = None
        self.table = TableView("checklist")
        self.detail = label(wrap=True)
        self.tally = ElidedLabel(role="muted")
        self.open_button = button(
            "Look into it",
            lambda: settle(self._checks[self.table.current_row()]),
            tip="Open the fills, the correction or the intact mass that this line is about",
        )
        self.export_button = button("Export sequences…", exports.checked_fasta, primary=True)
        report = button("PDF report…", lambda: exports.report(False))
        footer = row(self.tally, self.open_button, report, self.export_button)
        footer.setStretchFactor(self.tally, 1)
        super().__init__(session, column(self.table, self.detail, footer, spacing=6))
        self.table.current_row_changed.connect(self._pick)
        self.table.row_activated.connect(lambda at: settle(self._checks[at]))

    def checks(self, review: Review) -> Sequence[Check] | None:
        """The review's checklist; None while its fills or its audit are awaited."""
        if review is not self._review and review.audited:
            self._review, self._checks = review, checklist(review)
        return self._checks if review.audited else None

    def refresh(self, review: Review) -> None:
        reply = self.session.answers.audit(self.session.document.inputs, review)
        if self.waits_for_fills(review) or self.waits_for(reply, "Checking the known residues…"):
            return
        checks = self.checks(review) or ()
        if checks != self._listed:
            self._listed = checks
            self.table.set_table(Table(CHECK_COLUMNS, [check_cells(check) for check in checks]))
            self.table.fit_columns()
            self._pick(-1)
        self.tally.setText(tally_words(checks))
        self.show_content()

    def _pick(self, at: int) -> None:
        self.open_button.setEnabled(at >= 0)
        check = self._checks[at] if at >= 0 else None
        # The table cuts a long line short.
        room = self.table.columnWidth(len(CHECK_COLUMNS) - 1)
        self.detail.setText(check.words if check else "")
        self.detail.setVisible(self.fontMetrics().horizontalAdvance(self.detail.text()) > room - 20)
        if not check or not self._review:
            return
        if check.gap is not None:
            self.session.select_gap(check.gap)
        elif check.cells:
            start, stop = map(self._review.layout.position, check.cells)
            self.session.select_stretch(start, stop)
