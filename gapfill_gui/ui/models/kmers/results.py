"""The k-mer method's scores: a row for each, the sweep's curves, and the selected row's detail."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from gapfill_gui.cath.kmers import tables
from gapfill_gui.cath.kmers.settings import KmerProtocol, Study
from gapfill_gui.cath.kmers.study import StudyScore
from gapfill_gui.cath.names import label
from gapfill_gui.common.metrics import Confusion
from gapfill_gui.common.tables import Table
from gapfill_gui.ui import theme
from gapfill_gui.ui.models.confusion import ConfusionPlot
from gapfill_gui.ui.models.kmers.form import choice_box
from gapfill_gui.ui.models.page import Figure, side_by_side
from gapfill_gui.ui.widgets.charts import Chart, Series
from gapfill_gui.ui.widgets.controls import column, splitter
from gapfill_gui.ui.widgets.table_view import TableView

_NOTHING = Table((), ())


def _scored(outcome: StudyScore) -> Confusion | None:
    """As in the paper, curves and reports are of the cross-validation, where there is one."""
    return outcome.validation or outcome.holdout


class SweepChart(Chart):
    """Behind the series, `others` are drawn thin and unnamed."""

    def __init__(self, name: str, y_label: str) -> None:
        self.others: Sequence[Series] = ()
        super().__init__(name, "k", y_label)
        self.item.setYRange(0, 1)

    def span(self, ks: Sequence[int]) -> None:
        self.item.setXRange(ks[0] - 0.5, ks[-1] + 0.5, padding=0)
        self.item.getAxis("bottom").setTicks([[(k, str(k)) for k in ks[:: 1 + len(ks) // 16]]])

    def redraw(self) -> None:
        super().redraw()
        faint = theme.colors().tint(theme.colors().muted, 0.45)
        for series in self.others:
            self.item.plot(series.x, series.y, pen=faint).setZValue(-1)


class KmerResults(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.outcomes: list[StudyScore] = []
        self._sweeps_blocks = False
        self.summary, self.sizes = TableView("k-mer scores"), TableView("class sizes")
        self.report, self.confusion = TableView("scores by architecture"), ConfusionPlot()
        self.overall = SweepChart("sweep over k", "Macro F1")
        self.each = SweepChart("sweep by architecture", "F1")
        self.architecture = choice_box("Architecture to pick out")
        self.sizes.show_bars("share")
        self._report = Figure("", self.report)
        self._each = Figure("", self.each, lambda: tables.architecture_table(self.outcomes))
        self._each.layout().addWidget(self.architecture)  # type: ignore[union-attr]
        self._summary = Figure("Scores", self.summary)
        self.tabs = QTabWidget()
        self._pages = {
            "Sweep over k": side_by_side(
                Figure("All architectures", self.overall, self.summary.shown_table), self._each
            ),
            "By architecture": side_by_side(self._report),
            "Confusion matrix": side_by_side(
                Figure("Holdout of the selected row", self.confusion, self._confusion_table)
            ),
            "Class sizes": side_by_side(Figure("Domains in each architecture", self.sizes)),
        }
        for title, page in self._pages.items():
            self.tabs.addTab(page, title)
        panes: dict[QWidget, int] = {self._summary: 2, self.tabs: 5}
        self.setLayout(column(splitter("kmer results", Qt.Orientation.Vertical, panes)))
        self.summary.current_row_changed.connect(self._show_detail)
        self.architecture.currentIndexChanged.connect(self._draw)

    def show_data(self, sizes: Table) -> None:
        """New data, for which there are no scores yet."""
        self.sizes.set_table(sizes)
        self._clear("Scores: none yet")
        self.tabs.setCurrentWidget(self._pages["Class sizes"])

    def begin(self, study: Study, title: str) -> None:
        first, last = study.points[0], study.points[-1]
        self._sweeps_blocks = first.block_k != last.block_k or not first.residue_k
        self._clear(title)
        ks = [point.block_k if self._sweeps_blocks else point.residue_k for point in study.points]
        for chart in (self.overall, self.each):
            chart.span(ks)
        self.tabs.setCurrentWidget(self._pages["Sweep over k" if ks[1:] else "By architecture"])

    def add(self, outcomes: Sequence[StudyScore]) -> None:
        self.outcomes += outcomes
        self.summary.append_rows(tables.summary_table(outcomes).rows)
        self.summary.fit_columns()
        scored = [row for row, outcome in enumerate(self.outcomes) if outcome.holdout]
        if scored and not self.architecture.count():
            for code in self.outcomes[scored[0]].holdout.labels:  # type: ignore[union-attr]
                self.architecture.addItem(label(code), code)
            self.summary.select_row(scored[0])
        self._draw()

    def _clear(self, title: str) -> None:
        self.outcomes = []
        self._summary.title.setText(title)
        self.summary.set_table(tables.summary_table([]))
        self.architecture.clear()
        self._show_detail()

    def _selected(self) -> StudyScore | None:
        row = self.summary.current_row()
        return self.outcomes[row] if 0 <= row < len(self.outcomes) else None

    def _confusion_table(self) -> Table:
        return tables.confusion_table(filter(None, [self._selected()]))

    def _show_detail(self) -> None:
        outcome = self._selected()
        scored = outcome and _scored(outcome)
        self.report.set_table(tables.report_table(scored) if scored else _NOTHING)
        self.confusion.show_confusion(outcome.holdout if outcome else None)
        title = "Select a row of scores"
        if outcome and scored:
            part = "five folds pooled" if outcome.validation else "holdout"
            title = f"{outcome.protocol.label}: {outcome.features.label}, {part}"
        self._report.title.setText(title)
        self._draw()

    def _curve(self, protocol: KmerProtocol, place: int | None = None) -> Series:
        """F1 against k: of the architecture at `place`, or else the macro average."""
        points = []
        for outcome in self.outcomes:
            if outcome.protocol is protocol and (scored := _scored(outcome)):
                features = outcome.features
                k = features.block_k if self._sweeps_blocks else features.residue_k
                if place is None:
                    points.append((k, outcome.f1))
                elif scored.support[place]:
                    points.append((k, float(scored.f1[place])))
        ks, values = zip(*sorted(points), strict=True) if points else ((), ())
        name = protocol.label.split()[0]
        return Series(name, ks, values, list(KmerProtocol).index(protocol))

    def _draw(self) -> None:
        outcome, place = self._selected(), self.architecture.currentIndex()
        protocol = outcome.protocol if outcome else KmerProtocol.RANDOM
        self.overall.show_series([curve for p in KmerProtocol if (curve := self._curve(p)).x])
        self.each.others = [self._curve(protocol, i) for i in range(self.architecture.count())]
        picked = [self._curve(each, place) for each in KmerProtocol] if place >= 0 else []
        self.each.show_series([curve for curve in picked if curve.x])
        self._each.title.setText(f"Each one (grey: {protocol.label.split()[0].lower()})")
