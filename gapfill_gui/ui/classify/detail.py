"""The lower half of Classify: one chain in sequence and in 3D, and one domain's probabilities."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QWidget

from gapfill_gui.cath.names import label as cath_label
from gapfill_gui.jobs.classify.rows import DomainRow, Status
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES
from gapfill_gui.ui.classify.bar_chart import Bar, LabelledBars
from gapfill_gui.ui.classify.chain_view import ChainView
from gapfill_gui.ui.classify.selection import ChainSelection
from gapfill_gui.ui.classify.trace_view import TraceView
from gapfill_gui.ui.widgets.controls import (
    Slot,
    action_button,
    button,
    card,
    column,
    row,
    scrolling,
    splitter,
)
from gapfill_gui.ui.widgets.text import ElidedLabel, label, tooltip

_EXPLANATIONS = {
    Status.UNCERTAIN: "Uncertain: take this as a best guess.",
    Status.TOO_SHORT: (
        f"Too short to classify: a domain has {MIN_DOMAIN_RESIDUES} residues or more."
    ),
    Status.DISORDERED: "Disordered: too few residues are folded for it to have an architecture.",
}
_RANKS_DRAWN = 3


def _percent(probability: float) -> str:
    return (
        ">99%" if probability >= 0.995 else "<1%" if probability < 0.005 else f"{probability:.0%}"
    )


class Detail(QStackedWidget):
    def __init__(
        self, selection: ChainSelection, edits: list[QAction], ask_language_model: Slot
    ) -> None:
        """The first two of `edits` get buttons; all are in the sequence's context menu."""
        super().__init__()
        self._selection = selection
        self.notice = label(role="muted", wrap=True)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(card(self.notice))

        self._title, self._place = ElidedLabel(role="heading"), ElidedLabel(role="muted")
        self.map, self.sequence = ChainView(selection, False), ChainView(selection, True)
        self.map.addActions(edits)
        self.sequence.addActions(edits)
        heading = row(self._title, None, *map(action_button, edits[:2]))
        chain_card = card(heading, self.map, self.sequence, spacing=4)

        self.trace = TraceView(selection)
        self._trace_card = card(self.trace, margin=4)

        self._domain_title = ElidedLabel(role="section")
        self.probabilities = LabelledBars("Probabilities")
        self.verdict = label(role="warning", wrap=True)
        self._facts = label(role="muted", wrap=True)
        self.offer = button(
            "Ask the language model…",
            ask_language_model,
            tip="ESM-2 recognises far more distant relatives. It runs on this computer.",
        )
        answer = QWidget()
        answer.setLayout(column(self.probabilities, self.verdict, self.offer, self._facts, None))
        answer_card = card(self._domain_title, scrolling(answer), self._place)
        answer_card.setMinimumWidth(230)

        shares = {chain_card: 26, self._trace_card: 12, answer_card: 12}
        self._panes = splitter("classify detail", Qt.Orientation.Horizontal, shares)
        self.addWidget(self._panes)
        selection.changed.connect(self._follow_cursor)

    def show_notice(self, text: str) -> None:
        self.notice.setText(text)
        self.setCurrentIndex(0)

    def show_row(self, row: DomainRow, title: str, is_current: bool, offer: bool) -> None:
        name = f"{title}, chain {row.chain or '_'}" if row.from_structure else row.chain or title
        self._title.setText(name)
        self._title.setToolTip(tooltip(f"{name}\n{row.source.label}"))
        self._domain_title.setText(f"Domain {row.number} · {row.residues.rpartition(':')[2]}")
        guesses = row.architectures[:_RANKS_DRAWN] if is_current else ()
        bars = [Bar(cath_label(code), _percent(p), p) for code, p in guesses]
        self.probabilities.set_bars(bars)
        self.probabilities.setFixedHeight(self.probabilities.minimumHeight())
        verdict = _EXPLANATIONS.get(row.status, "") if is_current else "Not classified again yet."
        self.verdict.setText(verdict)
        self.verdict.setVisible(bool(verdict))
        self.offer.setVisible(offer and is_current)
        facts = []
        if row.superfamily:
            code, probability = row.superfamily
            facts.append(f"Likely superfamily: {cath_label(code)} ({_percent(probability)})")
        if row.method:
            facts.append(f"Method: {row.method}")
        if row.note:
            facts.append(row.note)
        self._facts.setText("\n".join(facts) if is_current else "")
        self._trace_card.setVisible(row.from_structure)
        self.setCurrentWidget(self._panes)

    def _follow_cursor(self) -> None:
        selection = self._selection
        self._place.setText(selection.describe(selection.cursor) if selection.depiction else "")
