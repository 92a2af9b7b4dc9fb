"""The hits that searches found for the scaffold in view, with a bar of what each covers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu, QPushButton, QStyledItemDelegate, QStyleOptionViewItem

from gapfill_gui.common.progress import Progress
from gapfill_gui.common.tables import Column, Table
from gapfill_gui.jobs.exports.hits import gap_words
from gapfill_gui.jobs.fill.cells import ChainCells
from gapfill_gui.jobs.fill.inputs import FillInputs, HomologFile
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.sequences.types import Scaffold
from gapfill_gui.ui import theme
from gapfill_gui.ui.fill.lookup import Lookup
from gapfill_gui.ui.fill.searching import Searching
from gapfill_gui.ui.fill.session import Session
from gapfill_gui.ui.fill.tabs.page import TabPage
from gapfill_gui.ui.preferences import chosen_database
from gapfill_gui.ui.widgets.controls import button, column, row
from gapfill_gui.ui.widgets.table_model import Index
from gapfill_gui.ui.widgets.table_view import TableView
from gapfill_gui.ui.widgets.text import ElidedLabel, counted
from gapfill_gui.ui.workspace import make_action

if TYPE_CHECKING:
    from gapfill_gui.homologs.hits import Hit

_COLUMNS = (
    Column("hit", "Name"),
    Column("identity", "Identity", ".0%", "Of the known residues that it covers, with I as L"),
    Column("gaps", "Covers", tooltip="A gap is a solid box where the hit reaches it, else hollow"),
    Column("description", "Description"),
)
_BAR_COLUMN = 2
_BAR_WIDTH = 340


def _hits(files: Sequence[HomologFile], scaffold: Scaffold, progress: Progress) -> list["Hit"]:
    from gapfill_gui.homologs.hits import hits_among

    return hits_among(scaffold, [record for file in files for record in file.records], progress)


def _summary(hits: Sequence["Hit"], scaffold: Scaffold) -> str:
    if not hits:
        database = chosen_database()
        return f"No hit. The database is {database.name}." if database else "No database is chosen."
    reached = {index for hit in hits for index in hit.gaps}
    bare = [str(index + 1) for index in range(len(scaffold.gaps)) if index not in reached]
    words = f"{counted(len(hits), 'hit')}."
    return f"{words} None reaches gap {', '.join(bare)}." if bare else words


def _without_hits(inputs: FillInputs) -> str:
    own = sum(len(file.records) for file in inputs.homologs if not file.database)
    held = f"Your files hold {counted(own, 'homolog')}. " if own else ""
    return (
        f"{held}Find homologs searches a protein database on this computer, and lists its hits "
        "here. An antibody needs none: its germline genes stand in."
    )


class _CoverageBars(QStyledItemDelegate):
    """The scaffold as a line, thick where a hit is aligned, with a box for each gap."""

    def __init__(self, table: TableView) -> None:
        super().__init__(table)
        self._table = table
        self.hits: Sequence[Hit] = ()
        self.layout = ChainCells(Scaffold("", ""), ())

    def displayText(self, *_: object) -> str:
        return ""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        hit, layout = self.hits[self._table.shown_rows[index.row()]], self.layout
        area, colors = QRectF(option.rect).adjusted(4, 0, -10, 0), theme.colors()

        def box(start: int, stop: int, height: int) -> QRectF:
            scale, top = area.width() / len(layout), round(area.center().y() - height / 2)
            left = round(area.left() + start * scale)
            return QRectF(left, top, max(round((stop - start) * scale), 4), height)

        painter.save()
        painter.fillRect(box(0, len(layout), 2), colors.border)
        for start, stop in hit.spans:
            aligned = box(layout.cell(start), layout.cell(stop - 1) + 1, 6)
            painter.fillRect(aligned, colors.tint(colors.accent, 0.45))
        for slot in layout.slots:
            is_reached = slot.index in hit.gaps
            painter.setPen(colors.accent if is_reached else colors.gap)
            painter.setBrush(colors.accent if is_reached else colors.surface)
            painter.drawRect(box(slot.start, slot.stop, 12).adjusted(0, 0, -1, -1))
        painter.restore()


class HitsPage(TabPage):
    def __init__(self, session: Session, searching: Searching) -> None:
        self._lookup = Lookup(session.workspace, "Aligning the hits", _hits, session.changed.emit)
        self._shown: object = None
        self.table = TableView("hits")
        self._bars = _CoverageBars(self.table)
        self.summary = ElidedLabel(role="muted")
        self.drop_button = button("Drop", self._drop, tip="Fill without the selected hits")
        self.find_button = button("Find homologs", searching.find)
        database = QPushButton("Database")
        database.setMenu(QMenu(database))
        database.menu().addActions([*searching.database_actions, searching.ncbi_action])
        controls = row(self.summary, self.drop_button, database, self.find_button)
        controls.setStretchFactor(self.summary, 1)
        self.listing = TabPage(session, column(self.table))
        super().__init__(session, column(controls, self.listing, spacing=2))
        self.show_content()
        drop = make_action(self.table, "&Drop", self._drop, "Del")
        drop.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.table.addAction(drop)
        self.table.selectionModel().selectionChanged.connect(self._follow_selection)

    def refresh(self, review: Review) -> None:
        files = tuple(file for file in self.session.document.inputs.homologs if file.database)
        scaffold, reply = review.scaffold, self._lookup.ask(files, review.scaffold)
        if self.listing.waits_for(reply, "Aligning the hits…"):
            self.summary.setText("")
            return
        hits = reply.answer or []
        if hits is not self._shown:
            self._shown = self._bars.hits = hits
            self._bars.layout = ChainCells(scaffold, [None] * len(scaffold.gaps))
            rows = [(h.record.name, h.identity, gap_words(h), h.record.description) for h in hits]
            self.table.set_table(Table(_COLUMNS, rows))
            self.table.setItemDelegateForColumn(_BAR_COLUMN, self._bars)
            self.table.setColumnWidth(_BAR_COLUMN, _BAR_WIDTH)
            self._follow_selection()
        self.summary.setText(_summary(hits, scaffold))
        if hits:
            self.listing.show_content()
        else:
            self.listing.say(_without_hits(self.session.document.inputs))

    def _follow_selection(self) -> None:
        self.drop_button.setEnabled(self.table.selectionModel().hasSelection())

    def _drop(self) -> None:
        names = {self._bars.hits[at].record.name for at in self.table.selected_rows()}
        self.session.edit("drop hits", self.session.document.without_hits(names))
