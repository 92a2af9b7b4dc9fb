"""The workspace once it has a scaffold: sidebar, sequence, the step's page and its evidence."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QStackedWidget, QTabWidget, QWidget

from gapfill_gui.jobs.fill.checklist import Check, CheckKind
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.ui.fill.commands import Commands
from gapfill_gui.ui.fill.path import Page, Step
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

# The least height of the lower half, in lines of text: its controls and four rows of a table.
_LEAST_LINES = 13


def _tab(tabs: QTabWidget, title: str, page: AnyPage) -> AnyPage:
    page.setContentsMargins(0, 2, 0, 0)
    tabs.addTab(page, title)
    return page


def _offer(tabs: QTabWidget, offered: Mapping[TabPage, bool], current: TabPage) -> None:
    with QSignalBlocker(tabs):
        for page, is_offered in offered.items():
            if tabs.isTabVisible(tabs.indexOf(page)) != is_offered:
                tabs.setTabVisible(tabs.indexOf(page), is_offered)
        tabs.setCurrentWidget(current)


class Editor(QWidget):
    """A tab is offered only while it has something to say, or has been asked for."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.page = Page.FILLS
        self._has_corrections = False

    def build(self, commands: Commands) -> Iterator[None]:
        """Make the parts one by one, from the outside in, so that the window can run between."""
        session, edits, opening = self._session, commands.edits, commands.opening
        searching = commands.searching
        self._steps, self.checks, self.evidence = QStackedWidget(), QTabWidget(), QTabWidget()
        self.checks.tabBar().setAccessibleName("Checks")
        self.evidence.tabBar().setAccessibleName("Evidence for the fill")
        self._steps.addWidget(self.checks)
        self._steps.setMinimumWidth(self.fontMetrics().horizontalAdvance("n") * 55)
        cards = card(self._steps), card(self.evidence)
        for each in cards:
            each.layout().setContentsMargins(10, 4, 6, 4)  # type: ignore[union-attr]
        self._evidence_card = cards[1]
        shares: dict[QWidget, int] = {cards[0]: 62, cards[1]: 38}
        self._lower = splitter("fill results", Qt.Orientation.Horizontal, shares)
        yield
        self.sequence = SequenceCard(session, edits)
        self.sequence.view.addActions(commands.of_sequence)
        main = splitter("fill chain", Qt.Orientation.Vertical, {self.sequence: 65, self._lower: 35})
        yield
        self.sidebar = Sidebar(
            session, commands.add_scaffolds, commands.add_evidence, commands.of_scaffold
        )
        self.sidebar.setFixedWidth(self.fontMetrics().horizontalAdvance("n") * 32)
        yield
        self.setLayout(row(self.sidebar, main, spacing=6))
        yield
        self.fills = FillsPage(session, edits, searching.find)
        self._steps.addWidget(self.fills)
        yield
        self.hits = HitsPage(session, searching)
        self._steps.addWidget(self.hits)
        checklist = ChecklistPage(session, self._look_into)
        self.checklist = _tab(self.checks, "Checklist", checklist)
        self.corrections = _tab(self.checks, "Corrections", CorrectionsPage(session, edits))
        yield
        self.intact = _tab(self.checks, "Intact mass", IntactPage(session))
        yield
        reference = ReferencePage(session, opening.ask_reference, opening.paste_reference)
        self.reference = _tab(self.checks, "Reference", reference)
        self.notes = _tab(self.checks, "Notes", NotesPage(session))
        self.more_checks = QPushButton("More", flat=True)
        self.more_checks.setMenu(QMenu(self.more_checks))
        self.more_checks.menu().addActions(commands.more_checks)
        self.checks.setCornerWidget(self.more_checks)
        self.pages: dict[Page, TabPage] = {
            Page.HITS: self.hits,
            Page.FILLS: self.fills,
            Page.CHECKLIST: self.checklist,
            Page.CORRECTIONS: self.corrections,
            Page.INTACT: self.intact,
            Page.REFERENCE: self.reference,
            Page.NOTES: self.notes,
        }
        self.checks.currentChanged.connect(self._choose_check)
        yield
        self.scores = _tab(self.evidence, "Scores", ScoresPage(session))
        self.homologs = _tab(self.evidence, "Homologs", HomologsPage(session))
        self.reads = _tab(self.evidence, "Reads", ReadsPage(session))
        self.spectra = _tab(self.evidence, "Spectra", SpectraPage(session))
        # The one to show whenever it is on offer.
        self._chosen_evidence: QWidget = self.scores
        self.evidence.currentChanged.connect(self._choose_evidence)
        yield
        # A file dropped on a field is for the window to open, not for the field to spell out.
        for field in (*self.findChildren(QLineEdit), self.notes.text, self.notes.text.viewport()):
            field.setAcceptDrops(False)
        self.ensurePolished()
        yield

    def turn_to(self, page: Page) -> None:
        self.page = page
        self._session.changed.emit()
        first_to_use: dict[Page, QWidget] = {
            Page.CHECKLIST: self.checklist.table,
            Page.INTACT: self.intact.form.mass,
            Page.NOTES: self.notes.text,
        }
        if page in first_to_use:
            # For any other reason, a table would pick its first row.
            first_to_use[page].setFocus(Qt.FocusReason.MouseFocusReason)

    def refresh(self, review: Review) -> None:
        """Pages that are out of view wait, so that nothing is worked out for them."""
        self.sequence.refresh(review)
        self.sidebar.refresh(self.sequence.is_antibody)
        self._offer_checks(review)
        page = self.pages[self.page]
        self._steps.setCurrentWidget(self.checks if self.page.step is Step.CHECK else page)
        page.refresh(review)
        evidence = self._offer_evidence()
        self._evidence_card.setVisible(evidence is not None)
        if evidence:
            evidence.refresh(review)
        # Only the page in view may take room from the sequence.
        line = self.fontMetrics().height()
        form = self.intact.form.sizeHint().height() + 3 * line if page is self.intact else 0
        self._lower.setMinimumHeight(max(_LEAST_LINES * line, form))

    def _offer_checks(self, review: Review) -> None:
        checks, suspects = self._session.answers.checks(review), review.corrections
        for page, title, lines in (
            (self.checklist, "Checklist", checks),
            (self.corrections, "Corrections", suspects),
        ):
            title += f" ({len(lines)})" if lines else ""
            self.checks.setTabText(self.checks.indexOf(page), title)
        if review.audited:
            self._has_corrections = bool(suspects)
            if self.page is Page.CORRECTIONS and not suspects:
                self.page = Page.CHECKLIST
        offered: dict[TabPage, bool] = {
            self.corrections: self._has_corrections,
            self.reference: bool(review.entry.reference) or self.page is Page.REFERENCE,
            self.notes: bool(review.entry.note) or self.page is Page.NOTES,
        }
        _offer(
            self.checks,
            offered,
            self.pages[self.page if self.page.step is Step.CHECK else Page.CHECKLIST],
        )

    def _offer_evidence(self) -> TabPage | None:
        """Offer a fill's evidence or, for known residues, the reads. Returns the page to show."""
        session = self._session
        selection, inputs = session.selection, session.document.inputs
        is_fills = self.page is Page.FILLS
        has_reads = bool(inputs.reads) and (
            is_fills or self.page in (Page.CHECKLIST, Page.CORRECTIONS)
        )
        is_of_gap = is_fills and selection.gap is not None and not (has_reads and selection.stretch)
        has_homologs = bool(inputs.homologs) or self.sequence.is_antibody
        offered: dict[TabPage, bool] = {
            self.scores: is_of_gap,
            self.homologs: is_of_gap and has_homologs,
            self.reads: has_reads,
            self.spectra: is_of_gap and bool(inputs.spectra),
        }
        pages = [page for page in offered if offered[page]]
        current = max(pages, key=lambda page: page is self._chosen_evidence, default=None)
        if current:
            _offer(self.evidence, offered, current)
        return current

    def _choose_check(self) -> None:
        chosen = self.checks.currentWidget()
        self.page = next(page for page, widget in self.pages.items() if widget is chosen)
        self._session.changed.emit()

    def _choose_evidence(self) -> None:
        self._chosen_evidence = self.evidence.currentWidget()
        self._session.changed.emit()

    def _look_into(self, check: Check) -> None:
        """Turn to where a line of the checklist can be settled. Its place is selected already."""
        if check.about_mass:
            self.turn_to(Page.INTACT)
        elif check.gap is not None:
            self.turn_to(Page.FILLS)
        elif check.kind is CheckKind.MISREAD and self._has_corrections:
            self.turn_to(Page.CORRECTIONS)
        else:
            self.sequence.view.setFocus()
