"""The lower half of Classify: one chain in sequence and in 3D, and one domain's probabilities."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from gapfill_gui.cath.names import domain_url, page_url
from gapfill_gui.cath.names import label as cath_label
from gapfill_gui.jobs.classify.rows import DomainRow, Status
from gapfill_gui.structures.types import MIN_DOMAIN_RESIDUES
from gapfill_gui.ui.classify.bar_chart import Bar, LabelledBars
from gapfill_gui.ui.classify.chain_view import ChainView
from gapfill_gui.ui.classify.selection import UNASSIGNED, ChainSelection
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
from gapfill_gui.ui.widgets.text import ElidedLabel, label, link, tooltip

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


def _facts(row: DomainRow) -> list[str]:
    """Lines of markup. Each level of CATH, and the example, links to its page there."""
    lines = [
        f"{depth.name.capitalize()}: {link(cath_label(code), page_url(code))} "
        f"({html.escape(_percent(probability))})"
        for depth, (code, probability) in reversed(row.levels.items())
    ]
    if row.example_domain:
        lines.insert(1, f"Example: {link(row.example_domain, domain_url(row.example_domain))}")
    if row.boundary_probability is not None:
        lines.append(f"Boundaries: {html.escape(_percent(row.boundary_probability))} likely")
    plain = [row.note, row.method and f"Method: {row.method}"]
    return lines + [html.escape(line) for line in plain if line]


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
        chain_card = card(heading, self.map, self.sequence, margin=8, spacing=2)

        self.trace = TraceView(selection)
        options = (action_button(option, flat=True) for option in self.trace.actions())
        self._trace_card = card(self.trace, row(*options, None, spacing=0), margin=4, spacing=2)

        self._domain_title = label(role="section")
        self.residues = QLineEdit()
        self.residues.setAccessibleName("The domain's residues")
        self.residues.setToolTip("Type other boundaries, as in 6..21, 311..459, and press Enter")
        self.probabilities = LabelledBars("Probabilities")
        self.verdict = label(role="warning", wrap=True)
        self.facts = label(role="muted", wrap=True)
        self.facts.setTextFormat(Qt.TextFormat.RichText)
        self.facts.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.facts.setOpenExternalLinks(True)
        self.offer = button(
            "Ask the language model…",
            ask_language_model,
            tip="ESM-2 recognises far more distant relatives. It runs on this computer.",
        )
        answer = QWidget()
        answer.setLayout(column(self.probabilities, self.verdict, self.offer, self.facts, None))
        answer_card = card(row(self._domain_title, self.residues), scrolling(answer), self._place)
        answer_card.setMinimumWidth(230)

        shares = {chain_card: 24, self._trace_card: 12, answer_card: 14}
        self._panes = splitter("classify detail", Qt.Orientation.Horizontal, shares)
        self.addWidget(self._panes)
        selection.changed.connect(self._follow_cursor)

    def show_notice(self, text: str) -> None:
        self.notice.setText(text)
        self.setCurrentIndex(0)

    def show_row(self, row: DomainRow, title: str, is_current: bool, offer: bool) -> None:
        name = f"{title}, chain {row.chain or '_'}" if row.from_structure else row.chain or title
        name = " · ".join(filter(None, [row.protein, name]))
        self._title.setText(name)
        self._title.setToolTip(tooltip(f"{name}\n{row.source.label}"))
        self._domain_title.setText(f"Domain {row.number}")
        guesses = row.architectures[:_RANKS_DRAWN] if is_current else ()
        bars = [Bar(cath_label(code), _percent(p), p) for code, p in guesses]
        self.probabilities.set_bars(bars)
        self.probabilities.setFixedHeight(self.probabilities.minimumHeight())
        verdict = _EXPLANATIONS.get(row.status, "") if is_current else "Not classified again yet."
        self.verdict.setText(verdict)
        self.verdict.setVisible(bool(verdict))
        self.offer.setVisible(offer and is_current)
        self.facts.setText("<br>".join(_facts(row)) if is_current else "")
        self._trace_card.setVisible(row.from_structure)
        self.setCurrentWidget(self._panes)

    def _follow_cursor(self) -> None:
        selection = self._selection
        self._place.setText(selection.describe(selection.cursor) if selection.depiction else "")
        has_domain = selection.current != UNASSIGNED
        ranges = selection.chain.ranges(selection.domains[selection.current]) if has_domain else ()
        self.residues.setText(", ".join(f"{first}..{last}" for first, last in ranges))
