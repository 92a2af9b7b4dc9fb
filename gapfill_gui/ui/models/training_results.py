"""The leaderboard, and under it the chosen model's results with the protocols side by side."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from gapfill_gui.common.tables import Table
from gapfill_gui.filling.ensemble import reports
from gapfill_gui.filling.ensemble.reports import ModelScore
from gapfill_gui.filling.ensemble.settings import TITLES, ModelName, ValidationSplit
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.ui.models.confusion import ConfusionPlot
from gapfill_gui.ui.models.page import Figure, side_by_side
from gapfill_gui.ui.widgets.charts import BarChart, Chart, Series
from gapfill_gui.ui.widgets.controls import card, column, splitter
from gapfill_gui.ui.widgets.table_view import TableView
from gapfill_gui.ui.widgets.text import ElidedLabel

_STEPS = "Trees, rounds or epochs"


def _by_residue(table: Table) -> Table:
    """One model's class report, with each residue's protocols next to each other."""
    rows = [(row[2], row[1], *row[3:]) for row in table.rows]
    residues = list(dict.fromkeys(row[0] for row in rows))
    rows.sort(key=lambda row: residues.index(row[0]))
    return Table((*table.columns[2:0:-1], *table.columns[3:]), rows)


class TrainingResults(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._model_scores: Sequence[ModelScore] = ()
        self._names: list[ModelName | None] = []
        # The rows whose results are shown, and those whose curves are.
        self.shown: list[ModelScore] = []
        self._curved: list[ModelScore] = []
        self._picked: list[ModelName | None] = []
        self._filling = False

        self.leaderboard = TableView("leaderboard")
        self.leaderboard.current_row_changed.connect(self._pick)
        self.matrices = {
            split: ConfusionPlot(f"confusion matrix, {split}") for split in ValidationSplit
        }
        self.classes = TableView("class report")
        self.errors = BarChart("class error rates", "", "Error rate")
        self.errors.item.getAxis("bottom").setTicks([list(enumerate(ALPHABET))])
        self.top_k = Chart("top-k accuracy", "Likeliest residues allowed (k)", "Accuracy")
        self.top_k.item.getAxis("bottom").setTickSpacing(1, 1)
        self.accuracy = Chart("accuracy curves", _STEPS, "Accuracy")
        self.loss = Chart("loss curves", _STEPS, "Cross-entropy")

        self._matrix_figures = {
            split: Figure(TITLES[split], plot, lambda: reports.confusion_table(self.shown))
            for split, plot in self.matrices.items()
        }
        self._curve_figures = [
            Figure("", plot, lambda: reports.curve_table(self._curved))
            for plot in (self.accuracy, self.loss)
        ]
        self.heading = ElidedLabel(role="muted")
        self.tabs = QTabWidget()
        self.tabs.addTab(side_by_side(*self._matrix_figures.values()), "Confusion")
        self.tabs.addTab(side_by_side(Figure("Each residue", self.classes)), "Class report")
        errors = Figure("Each residue", self.errors, lambda: reports.class_table(self.shown))
        self.tabs.addTab(side_by_side(errors), "Error rates")
        top_k = Figure("Top-k accuracy", self.top_k, lambda: reports.top_k_table(self.shown))
        self.tabs.addTab(side_by_side(top_k), "Top-k")
        self.tabs.addTab(side_by_side(*self._curve_figures), "Curves")
        self.tabs.setCornerWidget(self.heading)
        title = "Accuracy on masked residues. Choose a row to see more of it below."
        panes: dict[QWidget, int] = {
            card(Figure(title, self.leaderboard), margin=6): 2,
            card(self.tabs, margin=6): 3,
        }
        self.setLayout(column(splitter("training", Qt.Orientation.Vertical, panes)))

    def show_results(self, results: Sequence[ModelScore]) -> None:
        """The row that the user chose stays chosen; until then it is the first with results."""
        same_columns = reports.splits_of(results) == reports.splits_of(self._model_scores)
        self._model_scores, self._names = results, reports.names_of(results)
        scored = reports.names_of(each for each in results if each.scores)
        name = next((n for n in (*self._picked, *scored) if n in self._names), self._names[0])
        self._filling = True
        table = reports.leaderboard(results)
        if same_columns:
            self.leaderboard.update_rows(table.rows)
        else:
            self.leaderboard.set_table(table)
        if self.leaderboard.current_row() != self._names.index(name):
            self.leaderboard.select_row(self._names.index(name))
        self._filling = False
        self._show(name)

    def _pick(self, row: int) -> None:
        if row >= 0 and not self._filling:
            self._picked = [self._names[row]]
            self._show(self._names[row])

    def _show(self, name: ModelName | None) -> None:
        shown = [each for each in self._model_scores if each.name == name and each.scores]
        self.heading.setText(f"{name or reports.ENSEMBLE}{'' if shown else ': no results'}")
        if shown and shown == self.shown:
            return
        self.shown = shown
        scores = {each.split: each.scores for each in shown if each.scores}
        for split, plot in self.matrices.items():
            plot.show_confusion(scores[split].confusion if split in scores else None)
            self._matrix_figures[split].setVisible(split in scores)
        self.classes.set_table(_by_residue(reports.class_table(shown)))
        errors, top_k = [], []
        for split, each in scores.items():
            group, found = list(ValidationSplit).index(split), each.confusion
            rates = ((1 - found.recall) * (found.support > 0)).tolist()
            errors.append(Series(TITLES[split], range(len(rates)), rates, group))
            most = reports.TOP_K[-1]
            top_k.append(Series(TITLES[split], range(1, most + 1), each.top_k[:most], group))
        self.errors.show_series(errors)
        self.top_k.show_series(top_k)
        self._show_curves(name)

    def _show_curves(self, name: ModelName | None) -> None:
        curved = [each for each in self._model_scores if each.scores and each.scores.curve]
        self._curved = [each for each in curved if each.name == name]
        none = "This model has no curves" if name else "The ensemble has no curves: pick a member"
        for figure, plot, measure in zip(
            self._curve_figures, (self.accuracy, self.loss), ("accuracy", "loss"), strict=True
        ):
            figure.title.setText(f"{name}: {measure}" if self._curved else none)
            plot.show_series(
                [
                    Series(
                        f"{TITLES[each.split]}, {side}",
                        [point.step for point in each.scores.curve],
                        [getattr(point, f"{side}_{measure}") for point in each.scores.curve],
                        list(ValidationSplit).index(each.split),
                        style,
                    )
                    for each in self._curved
                    if each.scores
                    for style, side in enumerate(("validation", "training"))
                ]
            )
