"""The upper half of Classify: the tables of domains and of proteins, and a chart."""

from collections import Counter, defaultdict
from operator import itemgetter

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from gapfill_gui.common.tables import Table
from gapfill_gui.jobs.classify.chains import SHOWN_COLUMNS, ChainKey, key_of
from gapfill_gui.jobs.classify.rows import DomainRow, Status
from gapfill_gui.ui.classify.bar_chart import Bar, LabelledBars
from gapfill_gui.ui.classify.proteins import ProteinTable
from gapfill_gui.ui.classify.results import ARCHITECTURE, Results, place_of
from gapfill_gui.ui.widgets.controls import card, column, row, scrolling, splitter
from gapfill_gui.ui.widgets.table_view import TableView
from gapfill_gui.ui.widgets.text import counted, label

_TALLY_MS = 250
# The columns that come first, with the most width that each takes. All but the last two fit a
# screen 1,366 pixels wide.
_LEADING = {
    "protein": 240,
    "chain": 62,
    "domain": 72,
    "residues": 96,
    "architecture": 180,
    "probability": 98,
    "deepest": 250,
    "status": 84,
    "method": 150,
    "file": 220,
}


class BatchPanel(QWidget):
    # Carries the table's `DomainRow`, or None.
    row_chosen = Signal(object)
    summarised = Signal(str)

    def __init__(self, results: Results) -> None:
        super().__init__()
        self._results = results
        self.table = TableView("domains")
        self.table.widest = _LEADING
        self.table.unsearched = ("second", "third", "residues")
        self.table.show_bars("probability")
        self.table.set_table(Table(SHOWN_COLUMNS, []))
        header = self.table.horizontalHeader()
        for place, name in enumerate(_LEADING):
            header.moveSection(header.visualIndex(place_of(name)), place)
        self.proteins = ProteinTable(results)
        self.filter = self.table.filter_box()
        self.filter.textChanged.connect(self.proteins.set_filter)
        self.views = QTabBar(expanding=False)
        self.views.setAccessibleName("One row for each of")
        self._tables = QStackedWidget()
        for title, table in {"Domains": self.table, "Proteins": self.proteins}.items():
            self.views.addTab(title)
            self._tables.addWidget(table)
        self._having = QWidget(visible=False)
        first, second = self.proteins.wanted
        self._having.setLayout(row(label("With", "muted"), first, label("and", "muted"), second))
        self.chart = LabelledBars("Architectures in the batch")
        self.chart.setCursor(Qt.CursorShape.PointingHandCursor)
        chart_card = card(label("Architectures in this batch", "section"), scrolling(self.chart))
        chart_card.setMinimumWidth(230)
        tables = card(row(self.views, None, self._having), self._tables, margin=4, spacing=2)
        shares = {tables: 41, chart_card: 9}
        self.setLayout(column(splitter("classify batch", Qt.Orientation.Horizontal, shares)))

        self._follow_arrival = False
        self._chosen: DomainRow | None = None
        self._counts: list[str] = []
        self._tally = QTimer(self, singleShot=True, interval=_TALLY_MS)
        self._tally.timeout.connect(self.summarise)
        self.chart.clicked.connect(self._toggle_filter)
        self.table.current_row_changed.connect(self._announce)
        self.table.arranged.connect(self._after_arranging)
        self.views.currentChanged.connect(self._switch_view)
        self.proteins.current_row_changed.connect(self._announce_protein)
        for box in self.proteins.wanted:
            box.activated.connect(self.summarise)
        self.proteins.domain_clicked.connect(self.row_chosen)
        self.proteins.arranged.connect(self._announce_counts)
        results.extended.connect(self._extend)
        self.row_chosen.connect(self._remember)

    @property
    def in_view(self) -> TableView:
        return self.proteins if self.views.currentIndex() else self.table

    def shown_rows(self) -> list[int]:
        """The domains that pass the filters of the table in view, in its order."""
        return self._as_domains(self.in_view.shown_rows)

    def selected_rows(self) -> list[int]:
        return self._as_domains(self.in_view.selected_rows())

    def _as_domains(self, places: list[int]) -> list[int]:
        if self.in_view is self.table:
            return places
        rows = defaultdict(list)
        for place, each in enumerate(self._results.rows):
            rows[key_of(each)].append(place)
        return [row for place in places for row in rows[self.proteins.chains[place].key]]

    def rebuild(self, key: ChainKey | None, index: int) -> None:
        """Show the rows as they now are, still on the same chain if it is left."""
        self.table.blockSignals(True)
        self.table.update_rows(self._results.shown)
        self.select(key, index)
        self.table.blockSignals(False)
        self._announce(self.table.current_row())
        self._after_arranging()
        self._refresh_proteins()

    def select(self, key: ChainKey | None, index: int) -> None:
        if chain := self._results.chain(key):
            wanted = chain.rows[min(index, len(chain.rows) - 1)]
            place = next(i for i, row in enumerate(self._results.rows) if row is wanted)
            if place != self.table.current_row():
                self.table.select_row(place)
            if place != self.table.current_row():
                # The filter hides that row; the detail shows it all the same.
                self.row_chosen.emit(wanted)

    def show_next_arrival(self) -> None:
        """What the user has just added should come into view."""
        self._follow_arrival = True

    def summarise(self) -> None:
        self._tally.stop()
        architectures = map(itemgetter(ARCHITECTURE), self._results.shown)
        tally = Counter(zip(architectures, self._results.statuses(), strict=True))
        sure, unsure, unanswered = Counter[str](), Counter[str](), Counter[Status]()
        for (architecture, status), count in tally.items():
            if status is Status.OK:
                sure[str(architecture)] += count
            elif status is Status.UNCERTAIN:
                unsure[str(architecture)] += count
            else:
                unanswered[status] += count
        totals = (sure + unsure).most_common()
        self.chart.set_bars(
            [
                Bar(
                    name,
                    f"{count:,}",
                    count / totals[0][1],
                    unsure[name] / totals[0][1],
                    f"{unsure[name]:,} of them uncertain (pale). Click to show only these.",
                )
                for name, count in totals
            ]
        )
        parts = [f"{counted(sure.total() + unsure.total(), 'domain')} classified"]
        if unsure:
            parts[0] += f" ({unsure.total():,} uncertain)"
        parts += [f"{count:,} {status}" for status, count in unanswered.items()]
        self._counts = parts if tally else []
        self._refresh_proteins()
        self._announce_counts()

    def _announce_counts(self) -> None:
        parts, shown = list(self._counts), len(self.in_view.shown_rows)
        if parts and self.in_view is self.proteins:
            parts.append(f"{counted(shown, 'chain')} shown")
        elif parts and self.filter.text():
            parts.append(f"{counted(shown, 'row')} shown")
        self.summarised.emit(" · ".join(parts))

    def _switch_view(self, index: int) -> None:
        self._tables.setCurrentIndex(index)
        self._having.setVisible(self.in_view is self.proteins)
        if self._chosen and self.in_view is self.table:
            self.select(key_of(self._chosen), (self._chosen.number or 1) - 1)
        self.summarise()

    def _refresh_proteins(self) -> None:
        """Only while they are in view, since it reads the whole batch."""
        if self.in_view is not self.proteins:
            return
        self.proteins.blockSignals(True)
        self.proteins.refresh()
        wanted = key_of(self._chosen) if self._chosen else None
        keys = (chain.key for chain in self.proteins.chains)
        place = next((place for place, key in enumerate(keys) if key == wanted), -1)
        if place != self.proteins.current_row():
            self.proteins.clearSelection()
            self.proteins.select_row(place)
        self.proteins.blockSignals(False)

    def _remember(self, row: DomainRow | None) -> None:
        self._chosen = row

    def _announce_protein(self, index: int) -> None:
        if index >= 0:
            self.row_chosen.emit(self.proteins.chains[index].first)

    def _extend(self, start: int) -> None:
        self.table.append_rows(self._results.shown[start:])
        if self._follow_arrival and start < len(self.table.rows):
            self._follow_arrival = False
            self.table.select_row(start)

    def _after_arranging(self) -> None:
        is_adrift = self.table.current_row() < 0 and self.table.shown_rows
        if is_adrift and self.in_view is self.table:
            self.table.select_row(self.table.shown_rows[0])
        if not self._tally.isActive():
            self._tally.start()

    def _announce(self, index: int) -> None:
        self.row_chosen.emit(self._results.rows[index] if index >= 0 else None)

    def _toggle_filter(self, architecture: str) -> None:
        self.filter.setText("" if self.filter.text() == architecture else architecture)
