"""The workspace once it has a scaffold: sidebar, sequence, fills and evidence."""

from collections.abc import Iterator
from typing import TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLineEdit, QTabWidget, QWidget

from gapfill_gui.jobs.fill.checklist import Check, CheckKind
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.ui.fill.commands import Commands
from gapfill_gui.ui.fill.sequence.card import SequenceCard
from gapfill_gui.ui.fill.session import Session
from gapfill_gui.ui.fill.sidebar import Sidebar
from gapfill_gui.ui.fill.tabs.chain_pages import CorrectionsPage, NotesPage, ReferencePage
from gapfill_gui.ui.fill.tabs.checklist_page import ChecklistPage
from gapfill_gui.ui.fill.tabs.evidence_pages import HomologsPage, ReadsPage, ScoresPage, SpectraPage
from gapfill_gui.ui.fill.tabs.fills_page import FillsPage
from gapfill_gui.ui.fill.tabs.hits_page import HitsPage
from gapfill_gui.ui.fill.tabs.intact_page import IntactPage
from gapfill_gui.ui.fill.tabs.page import TabPage
from gapfill_gui.ui.widgets.controls import card, row, splitter

AnyPage = TypeVar("AnyPage", bound=TabPage)


def _tab(tabs: QTabWidget, title: str, page: AnyPage) -> AnyPage:
    page.setContentsMargins(0, 6, 0, 0)
    tabs.addTab(page, title)
    return page


class Editor(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        # The evidence tab to go back to, while only the reads are on offer.
        self._tab_for_gaps: QWidget | None = None

    def build(self, commands: Commands) -> Iterator[None]:
        """Make the parts one by one, from the outside in, so that the window can run between."""
        session, edits, opening = self._session, commands.edits, commands.opening
        searching = commands.searching
        self.tabs, self.evidence = QTabWidget(), QTabWidget()
        self.tabs.tabBar().setAccessibleName("Results")
        self.evidence.tabBar().setAccessibleName("Evidence for the fill")
        cards = card(self.tabs), card(self.evidence)
        for each in cards:
            each.layout().setContentsMargins(10, 2, 10, 8)  # type: ignore[union-attr]
        self._evidence_card = cards[1]
        lower = splitter("fill results", Qt.Orientation.Horizontal, {cards[0]: 67, cards[1]: 33})
        yield
        steps = [commands.accept_best, commands.check, commands.classify]
        self.sequence = SequenceCard(session, edits, steps)
        self.sequence.view.addActions(commands.of_sequence)
        main = splitter("fill sequence", Qt.Orientation.Vertical, {self.sequence: 50, lower: 50})
        yield
        self.sidebar = Sidebar(
            session, commands.add_scaffolds, commands.add_evidence, commands.of_scaffold
        )
        self.sidebar.setFixedWidth(self.fontMetrics().horizontalAdvance("n") * 32)
        yield
        self.setLayout(row(self.sidebar, main))
        yield
        self.fills = _tab(self.tabs, "Fills", FillsPage(session, edits, searching.find))
        yield
        self.corrections = _tab(self.tabs, "Corrections", CorrectionsPage(session, edits))
        self.intact = _tab(self.tabs, "Intact mass", IntactPage(session))
        yield
        self.hits = _tab(self.tabs, "Hits", HitsPage(session, searching))
        reference = ReferencePage(session, opening.ask_reference, opening.paste_reference)
        self.reference = _tab(self.tabs, "Reference", reference)
        self.notes = _tab(self.tabs, "Notes", NotesPage(session))
        checklist = ChecklistPage(session, commands.exports, self._look_into)
        self.checklist = _tab(self.tabs, "Checklist", checklist)
        self.scores = _tab(self.evidence, "Scores", ScoresPage(session))
        self.homologs = _tab(self.evidence, "Homologs", HomologsPage(session))
        self.reads = _tab(self.evidence, "Reads", ReadsPage(session))
        self.spectra = _tab(self.evidence, "Spectra", SpectraPage(session))
        for tabs in (self.tabs, self.evidence):
            tabs.currentChanged.connect(lambda: session.changed.emit())
        yield
        QWidget.setTabOrder(self.checklist.export_button, self.evidence.tabBar())
        # A file dropped on a field is for the window to open, not for the field to spell out.
        for field in (*self.findChildren(QLineEdit), self.notes.text, self.notes.text.viewport()):
            field.setAcceptDrops(False)
        self.ensurePolished()
        yield

    def refresh(self, review: Review) -> None:
        """Tabs that are out of view wait, so that nothing is worked out for them."""
        gap = self._session.selection.gap
        self.sequence.refresh(review)
        self.sidebar.refresh(is_antibody=not self.sequence.genes.isHidden())
        suspects = review.corrections
        self.tabs.setTabText(0, "Fills" if gap is None else f"Fills of gap {gap + 1}")
        self.tabs.setTabText(1, f"Corrections ({len(suspects)})" if suspects else "Corrections")
        checks = self.checklist.checks(review)
        title = f"Checklist ({len(checks)})" if checks else "Checklist"
        self.tabs.setTabText(self.tabs.indexOf(self.checklist), title)
        has_evidence = self._offer_evidence()
        self._evidence_card.setVisible(has_evidence)
        for tabs in (self.tabs, self.evidence) if has_evidence else (self.tabs,):
            page = tabs.currentWidget()
            assert isinstance(page, TabPage)
            page.refresh(review)

    def _offer_evidence(self) -> bool:
        """Offer all the evidence for a gap's fill, or the reads under known residues, if either."""
        selection, page = self._session.selection, self.tabs.currentWidget()
        reads_only = (
            bool(self._session.document.inputs.reads)
            and (selection.stretch is not None or selection.gap is None)
            and page in (self.fills, self.corrections, self.checklist)
        )
        if reads_only != (self._tab_for_gaps is not None):
            with QSignalBlocker(self.evidence):
                wanted = self._tab_for_gaps or self.reads
                self._tab_for_gaps = self.evidence.currentWidget() if reads_only else None
                for other in (self.scores, self.homologs, self.spectra):
                    self.evidence.setTabVisible(self.evidence.indexOf(other), not reads_only)
                self.evidence.setCurrentWidget(wanted)
        return reads_only or (page is self.fills and selection.gap is not None)

    def show_checklist(self) -> None:
        self.tabs.setCurrentWidget(self.checklist)
        self.checklist.table.setFocus()

    def _look_into(self, check: Check) -> None:
        """Turn to where a line of the checklist can be settled. Its place is selected already."""
        if check.about_mass:
            self.tabs.setCurrentWidget(self.intact)
        elif check.gap is not None:
            self.tabs.setCurrentWidget(self.fills)
        elif check.kind is CheckKind.MISREAD:
            self.tabs.setCurrentWidget(self.corrections)
        else:
            self.sequence.view.setFocus()
