"""The workspace once it has a scaffold: sidebar, sequence, fills and evidence."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from gapfill_gui.project.fill_review import Review
from gapfill_gui.ui.fill.chain_pages import CorrectionsPage, NotesPage, ReferencePage
from gapfill_gui.ui.fill.commands import Commands
from gapfill_gui.ui.fill.evidence_pages import HomologsPage, ReadsPage, ScoresPage, SpectraPage
from gapfill_gui.ui.fill.fills_page import FillsPage
from gapfill_gui.ui.fill.intact_page import IntactPage
from gapfill_gui.ui.fill.pages import Page
from gapfill_gui.ui.fill.sequence_card import SequenceCard
from gapfill_gui.ui.fill.session import Session
from gapfill_gui.ui.fill.sidebar import Sidebar
from gapfill_gui.ui.widgets.controls import card, row, splitter


def _tabs(name: str, pages: dict[str, Page]) -> QTabWidget:
    tabs = QTabWidget(accessibleName=name)
    for title, page in pages.items():
        page.setContentsMargins(0, 6, 0, 0)
        tabs.addTab(page, title)
    return tabs


def _tab_card(tabs: QTabWidget) -> QWidget:
    frame = card(tabs)
    frame.layout().setContentsMargins(10, 2, 10, 8)  # type: ignore[union-attr]
    return frame


class Editor(QWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session, edits, opening = session, commands.edits, commands.opening
        self.sidebar = Sidebar(
            session, commands.add_scaffolds, commands.add_evidence, commands.of_scaffold
        )
        self.sequence = SequenceCard(session, edits, [commands.accept_best, commands.classify])
        self.sequence.view.addActions(commands.of_sequence)
        self.fills = FillsPage(session, edits)
        self.corrections = CorrectionsPage(session, edits)
        self.intact = IntactPage(session, edits)
        self.reference = ReferencePage(session, opening.ask_reference, opening.paste_reference)
        self.notes = NotesPage(session)
        self.scores, self.homologs = ScoresPage(session), HomologsPage(session)
        self.reads, self.spectra = ReadsPage(session), SpectraPage(session)
        self.tabs = _tabs(
            "Results",
            {
                "Fills": self.fills,
                "Corrections": self.corrections,
                "Intact mass": self.intact,
                "Reference": self.reference,
                "Notes": self.notes,
            },
        )
        self.evidence = _tabs(
            "Evidence",
            {
                "Scores": self.scores,
                "Homologs": self.homologs,
                "Reads": self.reads,
                "Spectra": self.spectra,
            },
        )
        self._evidence_card = _tab_card(self.evidence)
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        lower = splitter(
            "fill results", across, {_tab_card(self.tabs): 59, self._evidence_card: 41}
        )
        main = splitter("fill sequence", down, {self.sequence: 50, lower: 50})
        self.sidebar.setFixedWidth(self.fontMetrics().horizontalAdvance("n") * 32)
        self.setLayout(row(self.sidebar, main))
        for tabs in (self.tabs, self.evidence):
            tabs.currentChanged.connect(lambda: session.changed.emit())

    def refresh(self, review: Review) -> None:
        """Tabs that are out of view wait, so that nothing is worked out for them."""
        session, gap = self._session, self._session.selection.gap
        self.sequence.refresh(review)
        self.sidebar.refresh(is_antibody=not self.sequence.genes.isHidden())
        suspects = session.answers.corrections(session.document.inputs, review).answer
        self.tabs.setTabText(0, "Fills" if gap is None else f"Fills of gap {gap + 1}")
        self.tabs.setTabText(1, f"Corrections ({len(suspects)})" if suspects else "Corrections")
        about_gap = self.tabs.currentWidget() is self.fills and gap is not None
        self._evidence_card.setVisible(about_gap)
        for tabs in (self.tabs, self.evidence) if about_gap else (self.tabs,):
            page = tabs.currentWidget()
            assert isinstance(page, Page)
            page.refresh(review)
