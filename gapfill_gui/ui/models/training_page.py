"""Training the published method's models, and keeping or using their ensemble."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from gapfill_gui.common.errors import InputError
from gapfill_gui.filling.ensemble.reports import ModelScore, notes_of
from gapfill_gui.filling.ensemble.settings import (
    EXPLANATIONS,
    TITLES,
    WINNERS,
    Learner,
    SearchSettings,
    TrainingSettings,
    ValidationSplit,
    WindowEncoding,
)
from gapfill_gui.formats.kinds import MODEL_SUFFIX
from gapfill_gui.sequences.types import Record
from gapfill_gui.ui.models.materials import HomologPage, HomologPicker, Materials
from gapfill_gui.ui.models.page import Stage, sidebar
from gapfill_gui.ui.models.topics import ModelsTopic
from gapfill_gui.ui.runner import TaskProgress
from gapfill_gui.ui.widgets import dialogs
from gapfill_gui.ui.widgets.controls import button, column, row
from gapfill_gui.ui.widgets.empty_state import EmptyState
from gapfill_gui.ui.widgets.knob_forms import Folded, KnobForm, Ticks
from gapfill_gui.ui.widgets.table_view import TableView
from gapfill_gui.ui.widgets.text import counted, label

if TYPE_CHECKING:
    from gapfill_gui.filling.ensemble.training import TrainedModel


def _train(
    homologs: tuple[Record, ...], settings: TrainingSettings, progress: TaskProgress
) -> "TrainedModel":
    from gapfill_gui.jobs.train.ensemble import train_ensemble

    return train_ensemble(homologs, settings, progress, progress.publish)


def _results() -> QWidget:
    from gapfill_gui.ui.models.training_results import TrainingResults

    return TrainingResults()


def _ticks(choices: Iterable, ticked: tuple) -> Ticks:
    return Ticks({choice: TITLES[choice] for choice in choices}, ticked, EXPLANATIONS)


class TrainingPage(HomologPage):
    def __init__(self, materials: Materials) -> None:
        super().__init__(materials)
        self._model_scores: dict[object, ModelScore] = {}
        # What the results in view were made from.
        self._asked: tuple[tuple[Record, ...], TrainingSettings] | None = None
        default = TrainingSettings()
        self.classifiers = _ticks(Learner, default.classifiers)
        self.features = _ticks(WindowEncoding, default.features)
        self.splits = _ticks(ValidationSplit, tuple(ValidationSplit))
        self.knobs, self.search = KnobForm(default), KnobForm(SearchSettings())
        self.train_button = button("Train", self.train_or_cancel, primary=True)
        self.save_button = button("Save model…", self.save)
        self.use_button = button("Fill with it", self.use, tip="Use this ensemble in Fill gaps")
        self.stale = label(
            "These results are for other homologs or settings. Train again.", "warning", wrap=True
        )
        self.stage = Stage(
            EmptyState(
                "Drop homologs, then train",
                "The published method learns to predict a masked residue from its ten neighbours. "
                "Compare its models here; the best three make an ensemble that can fill gaps.",
                {"Open the example": self.open_example, "Open a model…": self.ask_and_open},
                "Or train on the homologs of Fill gaps, once it has some.",
            ),
            _results,
        )
        settings = sidebar(
            label("Homologs", "section"),
            HomologPicker(materials),
            label("Models", "section"),
            self.classifiers,
            label("Features", "section"),
            self.features,
            row(
                button("Three winners", partial(self._preset, WINNERS, [WindowEncoding.RAW])),
                button("All 24", partial(self._preset, list(Learner), list(WindowEncoding))),
            ),
            label("Protocols", "section"),
            self.splits,
            label(
                "Random windows, the paper's protocol, measures recall of the homologs. Unseen "
                "proteins holds whole clusters out, and is what to expect on a new protein.",
                "muted",
                wrap=True,
            ),
            Folded("Training settings", self.knobs),
            Folded("Search settings", self.search),
            footer=column(self.stale, self.train_button, row(self.save_button, self.use_button)),
        )
        self.setLayout(row(settings, self.stage))
        for source in (materials, self.classifiers, self.features, self.splits, self.knobs):
            source.changed.connect(self._refresh)
        self.search.changed.connect(self._change_search)

    def settings(self) -> TrainingSettings:
        choices = self.classifiers.value(), self.features.value(), self.splits.value()
        return TrainingSettings(*choices, **self.knobs.values())

    def main_table(self) -> TableView | None:
        return self.stage.results().leaderboard if self.stage.has_results else None

    def has_unsaved_work(self) -> bool:
        if self.materials.trained:
            return self.materials.trained_file() is None
        return super().has_unsaved_work()

    def open_example(self) -> None:
        if self.may_replace_results("Train on the example?"):
            self.materials.open_example()
            self.train()

    def ask_and_open(self) -> None:
        if path := dialogs.ask_open_path(self, "Open a model", f"Models (*{MODEL_SUFFIX})"):
            self.workspace.shell.open_paths([path])

    def train_or_cancel(self) -> None:
        if self.workspace.is_running(ModelsTopic.TRAIN):
            self.workspace.cancel(ModelsTopic.TRAIN)
        else:
            self.train()

    def train(self) -> None:
        try:
            if not self.materials.homologs:
                raise InputError("There are no homologs to train on. Drop a FASTA file of them.")
            self._asked = self.materials.homologs, self.settings()
        except InputError as error:
            self.workspace.messages.error(str(error), ModelsTopic.TRAIN)
            return
        self._model_scores = {}
        self.workspace.run(
            ModelsTopic.TRAIN,
            "Training",
            partial(_train, *self._asked),
            self._adopt,
            on_partial=self._update_rows,
            on_error=self._fail,
            on_cancel=self._stop,
        )
        self.stage.set_working(True)
        self.materials.set_trained(None)

    def show_model(self, model: "TrainedModel", path: Path) -> None:
        """A model from a file, with the homologs and settings that it was trained with."""
        if not self.may_replace_results(f"Open {path.name}?"):
            return
        self.workspace.cancel(ModelsTopic.TRAIN)
        self.classifiers.set_value(model.settings.classifiers)
        self.features.set_value(model.settings.features)
        self.splits.set_value(model.settings.splits)
        self.knobs.set_values(model.settings)
        self.search.set_values(model.search)
        self.materials.take(path.name, model.homologs)
        self._asked = model.homologs, self.settings()
        self._adopt(model, path)

    def save(self, then: Callable[[Path], object] = lambda _: None) -> None:
        from gapfill_gui.filling.ensemble.storage import save_ensemble

        model, formats = self.materials.trained, {"GapFill model": MODEL_SUFFIX}
        if not (
            model and (answer := dialogs.ask_save_path(self, "Save the model", "ensemble", formats))
        ):
            return
        path = answer[0]

        def finish() -> None:
            if self.materials.trained is model:
                self.materials.set_trained(model, path)
            then(path)

        self.workspace.export_to(path, lambda _: save_ensemble(model, path), finish)

    def use(self) -> None:
        """A project names its model by its file, so the model is saved first."""
        if path := self.materials.trained_file():
            self.workspace.shell.fill_with(path)
        else:
            self.save(then=self.workspace.shell.fill_with)

    def _preset(self, classifiers: Iterable[Learner], features: list[WindowEncoding]) -> None:
        self.classifiers.set_value(list(classifiers))
        self.features.set_value(features)

    def _change_search(self) -> None:
        if model := self.materials.trained:
            self.materials.set_trained(
                replace(model, search=SearchSettings(**self.search.values()))
            )

    def _update_rows(self, results: Iterable[ModelScore]) -> None:
        self._model_scores.update((result.key, result) for result in results)
        if self._model_scores:
            self.stage.results().show_results(list(self._model_scores.values()))

    def _adopt(self, model: "TrainedModel", path: Path | None = None) -> None:
        self._model_scores = {}
        self._update_rows(model.results)
        self.stage.results().leaderboard.fit_columns()
        self.materials.set_trained(
            replace(model, search=SearchSettings(**self.search.values())), path
        )
        if notes := notes_of(model.results):
            self.workspace.messages.warning("\n".join(notes), ModelsTopic.TRAIN)
        members = ", ".join(str(member.name) for member in model.ensemble.members)
        self.workspace.set_status(
            f"Trained on {counted(len(model.homologs), 'homolog')}: {members}"
        )

    def _stop(self) -> None:
        """The models that finished keep their rows."""
        unfinished = [
            each for each in self._model_scores.values() if not (each.scores or each.note)
        ]
        self._update_rows(replace(each, status="Stopped") for each in unfinished)
        self.stage.set_working(False)
        self._refresh()

    def _fail(self, message: str) -> None:
        self.workspace.messages.error(message, ModelsTopic.TRAIN)
        self._stop()

    def _is_stale(self) -> bool:
        try:
            return bool(self._model_scores) and self._asked != (
                self.materials.homologs,
                self.settings(),
            )
        except InputError:
            return bool(self._model_scores)

    def _refresh(self) -> None:
        count = len(self.classifiers.value()) * len(self.features.value())
        running = self.workspace.is_running(ModelsTopic.TRAIN)
        self.train_button.setText("Cancel" if running else f"Train {counted(count, 'model')}")
        for each in (self.save_button, self.use_button):
            each.setEnabled(self.materials.trained is not None)
        self.stale.setVisible(self._is_stale())
