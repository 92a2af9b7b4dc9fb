"""The chain's measured mass, which checks fills, ranks their combinations and weighs a gap."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox

from gapfill_gui.common.tables import Cell, Column, Table
from gapfill_gui.filling.intact import GLYCANS, MAX_DISULFIDES, Combination, IntactMass
from gapfill_gui.jobs.fill.intact import (
    last_open_gap,
    mass_check,
    meets_intact_mass,
    weigh_open_gap,
)
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.jobs.fill.setting_text import parse_glycans, parse_intact_mass, parse_positive
from gapfill_gui.jobs.fill.words import Chance, spell_fill
from gapfill_gui.ui.fill.edits import Edits
from gapfill_gui.ui.fill.session import Selection, Session
from gapfill_gui.ui.fill.tabs.page import TabPage
from gapfill_gui.ui.fill.topics import FillTopic
from gapfill_gui.ui.widgets.controls import button, column, row
from gapfill_gui.ui.widgets.forms import (
    LineField,
    choice,
    complaining,
    counter,
    error_label,
    form,
    set_quietly,
)
from gapfill_gui.ui.widgets.messages import Level, MessageArea
from gapfill_gui.ui.widgets.table_view import TableView
from gapfill_gui.ui.widgets.text import ElidedLabel, tooltip


def _combinations_table(review: Review, combinations: Sequence[Combination]) -> Table:
    open_gaps = [index for index, fill in enumerate(review.entry.fills) if not fill]
    columns = (
        Column("probability", "Probability", ".1%", "Given the intact mass and the accepted fills"),
        Column("error_da", "Error (Da)", "+z.2f", "The chain's mass less the measured one"),
        *(Column(f"gap_{index + 1}", f"Gap {index + 1}") for index in open_gaps),
    )
    rows: list[list[Cell]] = [
        [
            Chance(each.probability),
            each.error,
            *(spell_fill(each.fills[i]) for i in open_gaps),
        ]
        for each in combinations
    ]
    return Table(columns, rows)


class IntactPage(TabPage):
    def __init__(self, session: Session, edits: Edits) -> None:
        self._edits = edits
        self._shown: object = None
        self._review: Review | None = None
        self._combinations: Sequence[Combination] = ()
        self.mass = LineField(self._store, "Intact mass in Da", "Neutral mass")
        self.scale = choice(["Average", "Monoisotopic"], lambda _: self._store())
        self.tolerance = LineField(self._store, "Tolerance of the intact mass in Da")
        self.disulfides = counter(0, MAX_DISULFIDES, self._store, "Within the chain, when weighed")
        self.glycans = LineField(self._store, "N-glycans", "Such as G0F, G1F")
        self.glycans.setToolTip(tooltip(f"One name for each glycan: {', '.join(GLYCANS)}"))
        self.lysine_loss = QCheckBox("C-terminal lysine lost")
        self.lysine_loss.clicked.connect(lambda: self._store())
        self.error = error_label()
        fields = form(
            {
                "Measured (Da)": self.mass,
                "Mass is": self.scale,
                "Tolerance (Da)": self.tolerance,
                "Disulfides": self.disulfides,
                "N-glycans": self.glycans,
                "": self.lysine_loss,
            }
        )
        self.verdict = MessageArea()
        self.table = TableView("combinations")
        self.table.show_bars("probability")
        self.accept_button = button("Accept these fills", self._accept, primary=True)
        words = ElidedLabel("Fills of the open gaps that together meet the mass.", "muted")
        footer = row(words, self.accept_button)
        footer.setStretchFactor(words, 1)
        self.ranking = TabPage(session, column(self.table, footer, spacing=6))
        layout = row(
            column(fields, self.error, None), column(self.verdict, self.ranking), spacing=16
        )
        layout.setStretch(0, 3)
        layout.setStretch(1, 7)
        super().__init__(session, layout)
        self.table.row_activated.connect(lambda: self._accept())
        self.show_content()

    def refresh(self, review: Review) -> None:
        intact, ranking = review.entry.intact, self.ranking
        if self._shown != (self.session.selection.entry, intact):
            self._shown = self.session.selection.entry, intact
            self._show_form(intact)
        if review is not self._review:
            self._review = review
            self._judge(review)
        if not intact:
            ranking.say("Type the chain's measured mass to check the fills against it.")
        elif all(review.entry.fills):
            ranking.say("No gap is open. Reopen some to rank their fills by this mass.")
        elif not ranking.waits_for_fills(review):
            reply = self.session.answers.filled(self.session.document.inputs, review.entry)
            if not ranking.waits_for(reply, "Ranking combinations…"):
                self._show_combinations(review, review.combinations)

    def _show_form(self, intact: IntactMass | None) -> None:
        shown = intact or IntactMass(0)
        self.mass.setText(f"{intact.mass:.10g}" if intact else "")
        self.scale.setCurrentIndex(not shown.average)
        self.tolerance.setText(f"{shown.tolerance:g}")
        set_quietly(self.disulfides, shown.disulfides)
        self.glycans.setText(", ".join(shown.glycans))
        self.lysine_loss.setChecked(shown.lysine_loss)
        self.error.hide()

    def _judge(self, review: Review) -> None:
        entry, intact = review.entry, review.entry.intact
        self.verdict.clear()
        if not intact:
            return
        words = f"{mass_check(review)}."
        if all(review.fills()) and not all(entry.fills):
            words += " Open gaps count with their best fills."
        actions = {}
        if (index := last_open_gap(entry)) is not None:
            actions[f"Give gap {index + 1} its mass"] = partial(self._weigh_gap, index)
        level = Level.INFO if meets_intact_mass(review) else Level.WARNING
        self.verdict.post(level, words, FillTopic.INTACT, actions)

    def _show_combinations(self, review: Review, combinations: Sequence[Combination]) -> None:
        if not combinations:
            scored = not self.session.document.settings.filler_type.gives_probabilities
            self.ranking.say(
                "Combinations need probabilities. Choose the default method."
                if scored
                else "No combination of likely fills meets this mass.\n"
                "Check the chemistry and the known residues."
            )
            return
        if combinations is not self._combinations:
            self._combinations = combinations
            self.table.set_table(_combinations_table(review, combinations))
            self.table.select_row(0)
        self.ranking.show_content()

    def _store(self) -> None:
        if not (entry := self.session.entry):
            return
        with complaining(self.error):
            intact = None
            if self.mass.text().strip():
                intact = IntactMass(
                    parse_intact_mass(self.mass.text()),
                    not self.scale.currentIndex(),
                    parse_positive(self.tolerance.text()),
                    self.disulfides.value(),
                    self.lysine_loss.isChecked(),
                    parse_glycans(self.glycans.text()),
                )
            self.session.edit_entry("set the intact mass", replace(entry, intact=intact))

    def _accept(self) -> None:
        if self.table.current_row() >= 0:
            self._edits.accept_together(self._combinations[self.table.current_row()].fills)

    def _weigh_gap(self, index: int) -> None:
        session, entry = self.session, self.session.entry
        assert entry
        with complaining(self.error):
            chemistry = session.document.settings.chemistry
            edited = weigh_open_gap(entry, index, chemistry)
            session.edit_entry("edit a gap", edited, Selection(session.selection.entry, index))
