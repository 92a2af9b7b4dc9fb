"""How the fillers did on hidden stretches: in sum, by length, and against what they stated."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from gapfill_gui.common.tables import Table
from gapfill_gui.evaluation.simulated_gaps import GapKind
from gapfill_gui.evaluation.trials import (
    Trial,
    calibration_table,
    length_table,
    summary_table,
    trial_table,
)
from gapfill_gui.jobs.fill.fillers import METHODS
from gapfill_gui.ui.models.page import Figure, side_by_side
from gapfill_gui.ui.widgets.charts import CalibrationChart, Chart, Series
from gapfill_gui.ui.widgets.controls import card, column, splitter
from gapfill_gui.ui.widgets.table_view import TableView
from gapfill_gui.ui.widgets.text import label


def _series(table: Table, with_intervals: bool) -> list[Series]:
    """From rows of a method, a kind of gap, an x, and a tally."""
    series = []
    rows: Any = table.rows
    for (method, kind), points in groupby(rows, key=lambda row: row[:2]):
        x, _, right, low, high = zip(*(row[2:] for row in points), strict=True)
        intervals = list(zip(low, high, strict=True)) if with_intervals else []
        style = list(GapKind).index(kind)
        series.append(
            Series(f"{method}, {kind}", x, right, METHODS.index(method), style, intervals)
        )
    return series


class SelfTestResults(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.trials: Sequence[Trial] = ()
        self.summary, self.gaps = TableView("test summary"), TableView("hidden stretches")
        self.summary.show_bars("right")
        self.notes = label(role="muted", wrap=True)
        self.by_length = Chart("accuracy by gap length", "Residues hidden", "First fill right")
        self.by_length.item.setYRange(0, 1, padding=0.08)
        self.calibration = CalibrationChart(
            "calibration", "Probability given", "Share that was right"
        )
        self._calibration_figure = Figure(
            "", self.calibration, lambda: calibration_table(self.trials)
        )
        by_length = Figure("By gap length", self.by_length, lambda: length_table(self.trials))
        self.tabs = QTabWidget()
        self.tabs.addTab(side_by_side(by_length, self._calibration_figure), "Plots")
        self.tabs.addTab(side_by_side(Figure("Each hidden stretch", self.gaps)), "Gaps")
        summary = Figure("How often the first fill was the hidden stretch", self.summary)
        summary_card = card(summary, self.notes, margin=6)
        panes: dict[QWidget, int] = {summary_card: 2, card(self.tabs, margin=6): 3}
        self.setLayout(column(splitter("self test", Qt.Orientation.Vertical, panes)))

    def show_trials(self, trials: Sequence[Trial], notes: Sequence[str]) -> None:
        self.trials = trials
        self.notes.setText(" ".join(notes))
        self.summary.set_table(summary_table(trials))
        self.gaps.set_table(trial_table(trials))
        self.by_length.show_series(_series(length_table(trials), with_intervals=False))
        self.calibration.show_series(_series(calibration_table(trials), with_intervals=True))
        self._calibration_figure.title.setText(
            "Were the probabilities honest?"
            if self.calibration.series
            else "No probabilities were given"
        )
