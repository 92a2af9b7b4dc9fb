"""The last step before an export: all that is not measured, with each line leading to its place."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from gapfill_gui.common.tables import Cell, Table
from gapfill_gui.jobs.exports.checklist import CHECK_COLUMNS, check_cells
from gapfill_gui.jobs.fill.checklist import Check, CheckKind, tally_words
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.ui.fill.session import Session
from gapfill_gui.ui.fill.tabs.page import TabPage
from gapfill_gui.ui.widgets.controls import button, column, row
from gapfill_gui.ui.widgets.table_view import TableView
from gapfill_gui.ui.widgets.text import counted, label

# From so many, I or L lines with the same words are folded into one.
_FOLDED_FROM = 4
_CHECKING = "Checking the known residues…"


def _lines(checks: Sequence[Check]) -> list[Sequence[Check]]:
    """The checks of each line. Dozens of I and L would bury the few lines that differ."""
    alike: dict[object, list[Check]] = {}
    for check in checks:
        alike.setdefault(check.words if check.kind is CheckKind.I_OR_L else check, []).append(check)
    lines: list[Sequence[Check]] = []
    for group in alike.values():
        lines += [group] if len(group) >= _FOLDED_FROM else [[check] for check in group]
    return lines


def _cells(line: Sequence[Check]) -> list[Cell]:
    place = counted(len(line), "place") if len(line) > 1 else line[0].place
    return check_cells(replace(line[0], place=place))


class ChecklistPage(TabPage):
    """Picking a line selects its place in the sequence. Activating it calls `settle` with it."""

    def __init__(self, session: Session, settle: Callable[[Check], object]) -> None:
        self._review: Review | None = None
        self._checks: Sequence[Check] | None = None
        self._lines: list[Sequence[Check]] = []
        self._settle = settle
        self.table = TableView("checklist")
        # The picked line in full, which the table may cut short; until then, the tally.
        self.detail = label(role="muted", wrap=True)
        self.detail.setMinimumHeight(2 * self.detail.fontMetrics().lineSpacing())
        self.open_button = button(
            "Look into it",
            lambda: self._look_into(self.table.current_row()),
            tip="Open the fills, the correction or the intact mass that this line is about, "
            "or list its places one by one",
        )
        footer = row(self.detail, self.open_button)
        footer.setStretchFactor(self.detail, 1)
        super().__init__(session, column(self.table, footer, spacing=2))
        self.table.current_row_changed.connect(self._pick)
        self.table.row_activated.connect(self._look_into)

    def refresh(self, review: Review) -> None:
        reply = self.session.answers.audit(self.session.document.inputs, review)
        if self.waits_for_fills(review) or self.waits_for(reply, _CHECKING):
            return
        if (checks := self.session.answers.checks(review)) is None:
            self.say(_CHECKING)
            return
        self._review = review
        if checks != self._checks:
            self._checks = checks
            self._show(_lines(checks))
        self.show_content()
        self.session.note_checked(review.entry, checks)

    def _show(self, lines: list[Sequence[Check]]) -> None:
        self._lines = lines
        self.table.set_table(Table(CHECK_COLUMNS, [_cells(line) for line in lines]))
        self.table.fit_columns()
        self._pick(-1)

    def _look_into(self, at: int) -> None:
        lines = self._lines
        if len(lines[at]) == 1:
            self._settle(lines[at][0])
        else:
            self._show([*lines[:at], *([check] for check in lines[at]), *lines[at + 1 :]])
            self.table.select_row(at)

    def _pick(self, at: int) -> None:
        self.open_button.setEnabled(at >= 0)
        check = self._lines[at][0] if at >= 0 else None
        self.detail.setText(check.words if check else tally_words(self._checks or ()))
        if not check or not self._review:
            return
        if check.gap is not None:
            self.session.select_gap(check.gap)
        elif check.cells:
            start, stop = map(self._review.layout.position, check.cells)
            self.session.select_stretch(start, stop)
