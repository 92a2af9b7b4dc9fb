"""The selected gap's ranked fills, and accepting one."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.tables import Cell, Column, Table
from gapfill_gui.filling.results import Candidate, GapResult, check_fill
from gapfill_gui.project.fill_review import Review, same_fill
from gapfill_gui.project.fill_tables import mass_groups
from gapfill_gui.project.fill_words import (
    LONG_FILL,
    SOMETHING_ELSE,
    Chance,
    differences,
    misfit,
    percent,
    spell_fill,
)
from gapfill_gui.sequences.types import Gap
from gapfill_gui.ui.fill.edits import Edits
from gapfill_gui.ui.fill.pages import Page
from gapfill_gui.ui.fill.session import Selection, Session
from gapfill_gui.ui.widgets.controls import button, column, row
from gapfill_gui.ui.widgets.messages import MessageArea
from gapfill_gui.ui.widgets.table_model import cell_text
from gapfill_gui.ui.widgets.table_view import TableView
from gapfill_gui.ui.widgets.text import ElidedLabel, tooltip

_MOST_HINTS = 2
_ROWS_MEASURED = 40
_COLUMNS = (
    Column("rank", "#", tooltip="The rank. ✓ marks the accepted fill."),
    Column("sequence", "Fill"),
    Column(
        "differences", "Differs", tooltip="From the first fill: K5R has R for its fifth residue"
    ),
    Column("probability", "Probability", ".1%", "The chance that this is exactly right"),
    Column("score", "Score", ".2f", "For ranking only: a score is not a probability"),
    Column("support", "Homologs", ",", "Distinct near homologs that hold this fill"),
    Column("reads", "Reads", ",", "Distinct reads that agree with this fill"),
    Column("spectra", "Spectra", ",", "Spectra that support this fill"),
    Column("error_da", "Error (Da)", "+z.4f", "The fill's mass less the gap's"),
    Column("error_ppm", "ppm", "+z.1f", "The error in parts per million of the gap's mass"),
    Column("mass", "Mass (Da)", ".3f", "The sum of the residues' masses, without water"),
    Column("mass_group", "Group", tooltip="Mass cannot tell apart the fills of one group"),
)


def _letters(number: int) -> str:
    """
    >>> _letters(1), _letters(28)
    ('A', 'AB')
    """
    return _letters((number - 1) // 26) + chr(ord("A") + (number - 1) % 26) if number else ""


def fills_table(
    gap: Gap, fills: Sequence[Candidate], ranked: int, accepted: Candidate | None
) -> Table:
    """The first `ranked` fills are the method's. Columns with nothing to tell are left out."""
    has_reads, has_spectra = any(f.reads for f in fills), any(f.spectra for f in fills)
    groups, is_long = mass_groups(fills), any(len(fill.sequence) > LONG_FILL for fill in fills)
    rows: list[dict[str, Cell]] = []
    for rank, (fill, group) in enumerate(zip(fills, groups, strict=True), 1):
        exact = gap.mass and gap.mass.decimals
        rows.append(
            {
                "rank": f"{rank if rank <= ranked else 'own'}{' ✓' * same_fill(fill, accepted)}",
                "sequence": spell_fill(fill),
                "differences": differences(fills[0], fill) if is_long else None,
                "probability": None if fill.probability is None else Chance(fill.probability),
                "score": fill.score,
                "error_da": fill.error,
                "error_ppm": 1e6 * fill.error / fill.mass
                if exact and fill.error is not None
                else None,
                "mass": None if gap.mass else fill.mass,
                "support": fill.support,
                "reads": fill.reads if has_reads else None,
                "spectra": fill.spectra if has_spectra else None,
                "mass_group": _letters(group) if max(groups) > 1 else None,
                **dict(fill.terms),
            }
        )
    terms = [
        Column(name, name.capitalize(), ".2f", "A term of the score")
        for name in dict.fromkeys(name for fill in fills for name, _ in fill.terms)
    ]
    columns = [c for c in (*_COLUMNS, *terms) if any(row.get(c.name) is not None for row in rows)]
    return Table(columns, [[row.get(each.name) for each in columns] for row in rows])


class FillsPage(Page):
    def __init__(self, session: Session, edits: Edits) -> None:
        self._edits = edits
        self._shown: object = None
        self._said: object = None
        self._fills: Sequence[Candidate] = ()
        self._following = False
        self.messages = MessageArea()
        self.table = TableView("fills")
        self.table.show_bars("probability")
        self.table.setSelectionMode(TableView.SelectionMode.ExtendedSelection)
        self.own = QLineEdit(placeholderText="Try your own fill", clearButtonEnabled=True)
        self.own.setAccessibleName("Your own fill")
        self.own.setToolTip(tooltip("Type residues and press Enter to see how they score"))
        self.own.setMaximumWidth(190)
        self.remainder = ElidedLabel(role="muted")
        self.accept_button = button("Accept", self._accept_or_reopen, primary=True)
        self.accept_button.setMinimumWidth(90)
        footer = row(self.own, self.remainder, self.accept_button)
        footer.setStretchFactor(self.remainder, 1)
        super().__init__(session, column(self.messages, self.table, footer, spacing=6))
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
        gap, accepted = review.entry.scaffold.gaps[index], review.entry.fills[index]
        self._fills, fill = session.fills(), session.fill()
        self._following = True
        if self._shown != (gap, self._fills, accepted):
            self._shown = gap, self._fills, accepted
            self.table.set_table(fills_table(gap, self._fills, len(found.candidates), accepted))
            self._fit_columns()
            self.own.setText(session.selection.typed)
        if fill and self.table.current_row() != self._fills.index(fill):
            self.table.select_row(self._fills.index(fill))
        self._following = False
        self.accept_button.setEnabled(fill is not None)
        self.accept_button.setText("Reopen" if same_fill(fill, accepted) else "Accept")
        self.remainder.setText(
            "Scores rank the fills. They are not probabilities."
            if found.remainder is None and found.candidates
            else f"{SOMETHING_ELSE}: {percent(found.remainder)}" * (found.remainder is not None)
        )
        fault = misfit(gap, fill, review.chemistry) if fill else ""
        self._explain(found, session.typed_fill().failure or fault)
        self.show_content()

    def _fit_columns(self) -> None:
        """Tighter than a table's own fit, so that every column is in view on a small screen."""
        table, header = self.table, self.table.horizontalHeader()
        table.fit_columns()
        is_long = any(len(fill.sequence) > LONG_FILL for fill in self._fills)
        most = table.fontMetrics().horizontalAdvance("G") * (11 if is_long else LONG_FILL + 6)
        for place, each in enumerate(table.shown_table().columns):
            if each.name != "probability":
                texts = [cell_text(row[place], each) for row in table.rows[:_ROWS_MEASURED]]
                title = header.fontMetrics().horizontalAdvance(each.title) * 1.06 + 15
                widest = max(map(table.fontMetrics().horizontalAdvance, texts)) + 14
                table.setColumnWidth(place, round(min(max(title, widest), most)))

    def _explain(self, found: GapResult, fault: str) -> None:
        inputs = self.session.document.inputs
        if self._said == (found, fault):
            return
        self._said = found, fault
        self.messages.clear()
        if fault:
            self.messages.error(fault, "own")
        for hint in found.hints[:_MOST_HINTS]:
            action = {"Use this": partial(self._edits.take_hint, hint)}
            self.messages.warning(hint.message, hint.message, action)
        if found.note and not found.hints:
            bare = found.guess and not inputs.homologs
            self.messages.warning(found.note + " Drop a file of homologs or reads." * bare, "note")
        elif inputs.settings.method == "ensemble" and (inputs.reads or inputs.spectra):
            self.messages.info("This method uses neither reads nor spectra.", "note")

    def _pick(self, row: int) -> None:
        if row >= 0 and not self._following:
            now = self.session.selection
            self.session.select(Selection(now.entry, now.gap, None, self._fills[row], now.typed))

    def _rate_own(self) -> None:
        now = self.session.selection
        self.messages.clear("own")
        try:
            typed = check_fill(self.own.text()) if self.own.text().strip() else ""
        except InputError as error:
            self.messages.error(str(error), "own")
        else:
            self._said = None
            self.session.show(self.session.document, Selection(now.entry, now.gap, typed=typed))

    def _accept_or_reopen(self) -> None:
        entry, index = self.session.entry, self.session.selection.gap
        if entry and index is not None and same_fill(self.session.fill(), entry.fills[index]):
            self._edits.reopen()
        else:
            self._edits.accept()
