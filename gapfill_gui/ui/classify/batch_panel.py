"""The upper half of Classify: the table of domains and the chart of their architectures."""

from collections import Counter
from operator import itemgetter

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from gapfill_gui.common.tables import Table
from gapfill_gui.jobs.classify.chains import ChainKey
from gapfill_gui.jobs.classify.rows import COLUMNS, Status
from gapfill_gui.ui.classify.bar_chart import Bar, LabelledBars
from gapfill_gui.ui.classify.results import ARCHITECTURE, METHOD, STATUS, Results
from gapfill_gui.ui.widgets.controls import card, column, scrolling, splitter
from gapfill_gui.ui.widgets.table_view import TableView
from gapfill_gui.ui.widgets.text import counted, label

_TALLY_MS = 250


class BatchPanel(QWidget):
    # Carries the table's `DomainRow`, or None.
    row_chosen = Signal(object)
    summarised = Signal(str)

    def __init__(self, results: Results) -> None:
        super().__init__()
        self._results = results
        self.table = TableView("domains")
        self.table.widest = {
            "file": 220,
            "chain": 150,
            "residues": 140,
            "status": 120,
            "method": 150,
        }
        self.table.unsearched = ("second", "third", "residues")
        self.table.show_bars("probability")
        self.table.set_table(Table(COLUMNS, []))
        # Whether an answer comes from the sequence alone must be in sight.
        self.table.horizontalHeader().moveSection(METHOD, STATUS + 1)
        self.filter = self.table.filter_box()
        self.chart = LabelledBars("Architectures in the batch")
        self.chart.setCursor(Qt.CursorShape.PointingHandCursor)
        chart_card = card(label("Architectures in this batch", "section"), scrolling(self.chart))
        chart_card.setMinimumWidth(230)
        shares = {card(self.table, margin=4): 38, chart_card: 12}
        self.setLayout(column(splitter("classify batch", Qt.Orientation.Horizontal, shares)))

        self._follow_arrival = False
        self._tally = QTimer(self, singleShot=True, interval=_TALLY_MS)
        self._tally.timeout.connect(self.summarise)
        self.chart.clicked.connect(self._toggle_filter)
        self.table.current_row_changed.connect(self._announce)
        self.table.arranged.connect(self._after_arranging)
        results.extended.connect(self._extend)

    def rebuild(self, key: ChainKey | None, index: int) -> None:
        """Show the rows as they now are, still on the same chain if it is left."""
        self.table.blockSignals(True)
        self.table.update_rows(self._results.shown)
        self.select(key, index)
        self.table.blockSignals(False)
        self._announce(self.table.current_row())
        self._after_arranging()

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
        if self.filter.text():
            parts.append(f"{counted(len(self.table.shown_rows), 'row')} shown")
        self.summarised.emit(" · ".join(parts) if tally else "")

    def _extend(self, start: int) -> None:
        self.table.append_rows(self._results.shown[start:])
        if self._follow_arrival and start < len(self.table.rows):
            self._follow_arrival = False
            self.table.select_row(start)

    def _after_arranging(self) -> None:
        if self.table.current_row() < 0 and self.table.shown_rows:
            self.table.select_row(self.table.shown_rows[0])
        if not self._tally.isActive():
            self._tally.start()

    def _announce(self, index: int) -> None:
        self.row_chosen.emit(self._results.rows[index] if index >= 0 else None)

    def _toggle_filter(self, architecture: str) -> None:
        self.filter.setText("" if self.filter.text() == architecture else architecture)
